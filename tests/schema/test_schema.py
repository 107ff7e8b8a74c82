import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from referencing import Registry

from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.errors import SchemaError
from mcp_notebook.schema.schema import Schema
from mcp_notebook.targets.typescript.bare import declarations_of
from tests.support.strategies import SCHEMAS, sample
from tests.support.tools import STRING, module_of, obj, tool_of


def nested(depth):
    schema = STRING
    for _ in range(depth):
        schema = obj(a=schema)
    return schema


@pytest.mark.parametrize(
    ("schema", "pointer", "cause"),
    [
        (obj(v={"type": "any"}), "/properties/v/type", 'got "any"'),
        (obj(v={"required": "v"}), "/properties/v/required", 'expected an array, got "v"'),
        (obj(v={"title": 3}), "/properties/v/title", "expected a string"),
        (obj(v={"$ref": "#/$defs/Gone"}), "/properties/v/$ref", "leads nowhere"),
        (obj(v={"$ref": "#nowhere"}), "/properties/v/$ref", "leads nowhere"),
        (obj(v={"$ref": "http://127.0.0.1:9/a.json"}), "/properties/v/$ref", "never fetched"),
        (obj(v={"$ref": "file:///a.json"}), "/properties/v/$ref", "never fetched"),
        ({"$ref": "#/x", "x": {"type": 1}}, "/x/type", "got 1"),
        ({"$schema": "https://example.com/mine"}, "/$schema", "unknown dialect"),
        ({"anyOf": [{"$ref": "#"}]}, "/anyOf/0", "refers back to itself"),
        ("object", "", "expected a schema"),
        ({"maximum": float("inf")}, "", "is not JSON"),
        (nested(70), "/properties/a/properties/a", "more than 64 levels"),
        ({"description": "x" * 2_000_000}, "", "over the limit"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_bad_schema_is_reported_with_its_place_and_cause(schema, pointer, cause):
    [problem] = tool_of(schema).problems
    assert (problem.tool, problem.pointer) == ("t", f"/inputSchema{pointer}")
    assert cause in problem.message


def test_bad_tools_stay_listed_and_leave_the_others_working():
    definitions = [{"name": "bare"}, {"name": "good", "inputSchema": obj()}, {"name": "good"}, 7]
    catalog = Catalog.read("s", definitions)
    assert list(catalog.tools) == ["bare", "good"]
    assert [str(problem) for problem in catalog.problems] == [
        "good at /name: is listed twice. The first one is used",
        "tool number 4 at /name: expected a name of 1 to 512 characters, got null",
        "bare: lacks the field inputSchema, which every tool needs",
    ]
    declarations = module_of(catalog).declarations
    assert "SGoodParams" in declarations
    assert "SBareParams" not in declarations


def test_too_many_tools_are_refused():
    with pytest.raises(SchemaError, match="over the limit of 20,000"):
        Catalog.read("s", [{}] * 20_001)


def test_an_unused_definition_may_be_dangling():
    schema = Schema(obj(a=STRING) | {"$defs": {"Unused": {"$ref": "https://example.com/x"}}})
    assert [str(fault) for fault in schema.validation_issues({"a": 1})] == ["a: expected a string, got 1"]


def test_a_pattern_that_only_javascript_reads_is_left_to_the_server():
    schema = Schema(obj(a={"pattern": r"^[\w-.]+$", "maxLength": 2}, b={"pattern": r"^\p{L}$"}))
    assert schema.validation_issues({"a": "!", "b": "é"}) == []
    assert [fault.path for fault in schema.validation_issues({"a": "abc", "b": "1"})] == [("a",), ("b",)]


def test_format_is_a_hint_in_every_draft():
    assert (
        Schema({"$schema": "http://json-schema.org/draft-07/schema#", "format": "email"}).validation_issues(
            "x"
        )
        == []
    )


def doubling(levels, combine):
    definitions = {f"D{n}": combine({"$ref": f"#/$defs/D{n + 1}"}) for n in range(levels)}
    return obj(v={"$ref": "#/$defs/D0"}) | {"$defs": definitions | {f"D{levels}": obj(a_b=STRING)}}


@pytest.mark.parametrize(
    "combine", [lambda r: obj(a=r, b=r), lambda r: {"allOf": [r, r]}, lambda r: {"anyOf": [r, r]}]
)
def test_references_that_double_at_each_level_do_not_blow_up(combine):
    catalog = Catalog.read("s", [{"name": "t", "inputSchema": doubling(30, combine)}])
    assert catalog.problems == ()
    assert len(module_of(catalog).declarations) < 10_000


@given(SCHEMAS, st.randoms(use_true_random=False))
def test_verdicts_agree_with_the_reference_validator(schema, rng):
    value = sample(rng, schema, schema)
    is_valid = Draft202012Validator(schema, registry=Registry()).is_valid(value)
    assert (Schema(schema).validation_issues(value) == []) == is_valid


def test_a_schema_too_deep_for_python_itself_is_refused_too():
    [problem] = tool_of(nested(3000)).problems  # its pointer depends on Python's own recursion limit
    assert problem.message == "is nested more than 64 levels deep"


@pytest.mark.parametrize(
    ("schema", "pointer", "accepted", "refused"),
    [
        ({"type": "object", "properties": []}, "/properties", {"any": 1}, []),
        (obj(a=STRING) | {"required": None}, "/required", {}, {"a": 1}),
        (obj(a=STRING | {"required": True}), "/properties/a/required", {"a": ""}, {}),
        (obj(a=STRING | {"required": False}), "/properties/a/required", {}, {"a": 1}),
        (obj(a=STRING | {"description": None}), "/properties/a/description", {"a": ""}, {"a": 1}),
    ],
)
def test_a_common_mistake_is_read_as_meant_and_reported(schema, pointer, accepted, refused):
    tool = tool_of(schema)
    assert [problem.pointer for problem in tool.problems] == [f"/inputSchema{pointer}"]
    assert (tool.input.validation_issues(accepted), bool(tool.input.validation_issues(refused))) == ([], True)
    assert tool.served["inputSchema"] == schema


def test_a_schema_needs_no_tool_to_have_types():
    assert declarations_of(Schema({"type": "array", "items": {"$ref": "#"}}), "Nest") == (
        "export type Nest = Nest[];\n"
    )
