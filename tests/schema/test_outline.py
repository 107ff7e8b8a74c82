import pytest

from mcp_notebook.schema.outline import outline
from tests.support.tools import INTEGER, STRING, obj, tool_of

CAT, DOG = {"$ref": "#/$defs/Cat"}, {"$ref": "#/$defs/Dog"}


@pytest.mark.parametrize(
    ("schema", "plain"),
    [
        ({}, "any"),
        ({"enum": ["a", 1]}, '"a" | 1'),
        ({"enum": ["x" * 40 + "a", "x" * 40 + "b"]}, f'"{"x" * 40}a" | "{"x" * 40}b"'),
        ({"enum": ["x" * 400, "y"]}, "string"),
        ({"type": "array", "items": {"type": ["string", "null"]}}, "(string | null)[]"),
        ({"anyOf": [CAT, {"type": "null"}]}, "Cat | null"),
        ({"type": "array", "items": {"oneOf": [CAT, DOG]}}, "(Cat | Dog)[]"),
        ({"anyOf": [CAT, obj(age=INTEGER)]}, "object"),
    ],
)
def test_a_type_is_told_in_a_few_words(schema, plain):
    definitions = {"$defs": {"Cat": obj(purr=STRING), "Dog": obj(bark=STRING)}}
    [parameter] = tool_of(obj(value=schema) | definitions).parameters
    assert outline(parameter.shape) == plain
