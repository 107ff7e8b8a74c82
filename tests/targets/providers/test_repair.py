"""What each provider is sent, written out."""

import json

import pytest

from mcp_notebook.targets.providers.refusals import refusals
from mcp_notebook.targets.providers.repair import repair
from mcp_notebook.targets.providers.table import PROVIDERS
from mcp_notebook.text.values import value_at
from tests.support.models import JUDGES
from tests.support.tools import INTEGER, STRING, obj, tool_of

TREE = obj(["a"], a={"$ref": "#/$defs/Tree"}) | {
    "$defs": {"Tree": {"type": "array", "items": {"$ref": "#/$defs/Tree"}}}
}


def repaired(schema, provider):
    return repair("s", tool_of(schema), PROVIDERS[provider])


@pytest.mark.parametrize(
    ("provider", "given", "wanted", "rule"),
    [
        (
            "claude-strict",
            INTEGER | {"maximum": 5, "description": "Tries."},
            INTEGER | {"description": "Tries.\nmaximum: 5."},
            "limit",
        ),
        ("openai-strict", INTEGER | {"default": 3}, INTEGER | {"description": "Default: 3."}, "default"),
        ("gemini", {"enum": [1, 2]}, INTEGER | {"description": "enum: [1, 2]."}, "limit"),
        ("gemini", {"type": ["string", "null"]}, STRING | {"nullable": True}, None),
        ("gemini", {"enum": ["", "a"]}, STRING | {"description": 'enum: ["", "a"].'}, "limit"),
        (
            "gemini",
            {"type": ["string", "integer", "null"], "description": "An id.", "default": 1},
            {
                "anyOf": [
                    each | {"nullable": True, "description": "An id.\nDefault: 1."}
                    for each in (STRING, INTEGER)
                ]
            },
            "default",
        ),
        ("openai", STRING | {"pattern": r"\p{L}"}, STRING | {"description": r'pattern: "\\p{L}".'}, "limit"),
        ("ollama", INTEGER | {"maximum": 5}, INTEGER | {"description": "maximum: 5."}, "limit"),
        ("gemini", {"const": "a"}, STRING | {"enum": ["a"]}, None),
        (
            "openai-strict",
            {"type": "object"},
            STRING | {"description": "JSON text of an object."},
            "json-text",
        ),
        (
            "openai-strict",
            STRING | {"pattern": "^(?!x)"},
            STRING | {"description": 'pattern: "^(?!x)".'},
            "limit",
        ),
        (
            "openai",
            {"type": "array", "prefixItems": [STRING, STRING], "maxItems": 2},
            {
                "type": "array",
                "items": STRING,
                "maxItems": 2,
                "description": "Items in order: string, string, and no more.",
            },
            "tuple",
        ),
    ],
)
def test_a_property_is_repaired_and_the_change_is_told(provider, given, wanted, rule):
    found = repaired(obj(["a"], a=given), provider)
    link = next(link for link in found.links if link.source == "/inputSchema/properties/a")
    assert value_at(found.definition, link.target) == wanted
    assert [change.rule for change in link.changes] == ([rule] if rule else [])


def test_a_schema_that_is_taken_is_sent_as_it_stands():
    schema = obj(a={"oneOf": [STRING, INTEGER], "x-note": 1})
    assert (
        repaired(schema | {"$schema": "http://json-schema.org/draft-07/schema#"}, "claude").schema == schema
    )


def test_a_union_at_the_top_becomes_one_object_that_says_what_goes_together():
    assert repaired({"anyOf": [obj(["url"], url=STRING), obj(["path"], path=STRING)]}, "openai").schema == {
        **obj(url=STRING, path=STRING),
        "description": "Give one of these: url; path.",
    }


def test_recursion_stays_where_it_is_taken_and_travels_as_text_elsewhere():
    assert repaired(TREE, "openai-strict").schema["$defs"] == TREE["$defs"]
    found = repaired(TREE, "gemini")
    assert found.schema["properties"]["a"]["items"]["type"] == "string"
    assert found.restore({"a": ["[[]]"]}) == ({"a": [[[]]]}, [])


def test_a_name_that_the_provider_refuses_is_changed_and_changed_back():
    found = repaired(obj(**{"a-b": STRING, "a_b": INTEGER}), "gemini")
    assert found.restore({"a_b2": "x", "a_b": 1}) == ({"a-b": "x", "a_b": 1}, [])


def test_a_key_given_both_in_place_and_among_the_others_is_refused():
    found = repaired(obj(a=STRING) | {"additionalProperties": STRING}, "gemini")
    _, faults = found.restore({"a": "x", "other_properties": '{"a": "y"}'})
    assert list(map(str, faults)) == ["a: is given twice. Give it once"]


def doubling(levels):
    definitions = {
        f"L{at}": obj(["a", "b"], a={"$ref": f"#/$defs/L{at + 1}"}, b={"$ref": f"#/$defs/L{at + 1}"})
        for at in range(levels)
    }
    return {"$ref": "#/$defs/L0", "$defs": definitions | {f"L{levels}": STRING}}


@pytest.mark.parametrize("provider", JUDGES)
@pytest.mark.parametrize(
    "schema",
    [
        obj(**{f"p{at}": {"type": ["string", "null"]} for at in range(60)}),
        obj(**{f"p{at}": {"enum": [f"value {n}" for n in range(600)]} for at in range(3)}),
        doubling(40),
    ],
    ids=["many optional", "long enums", "references that double"],
)
def test_a_large_schema_is_brought_within_the_providers_limits(provider, schema):
    found = repaired(schema, provider)
    JUDGES[provider](found.definition)
    assert list(refusals(tool_of(found.schema), PROVIDERS[provider])) == []
    assert len(json.dumps(found.definition)) < 3_000_000
