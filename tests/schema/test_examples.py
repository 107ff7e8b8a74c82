import json
import subprocess
import sys
from functools import reduce

import jsonschema_rs
import pytest
from hypothesis import given, reject, settings

from mcp_notebook import SchemaError, connect, tools
from mcp_notebook.schema.examples.edges import counterexamples, edges_of
from mcp_notebook.schema.examples.values import Examples
from mcp_notebook.schema.reader import Malformed
from mcp_notebook.schema.schema import Schema
from tests.support.strategies import SCHEMAS, VALUES

STRING, INTEGER = {"type": "string"}, {"type": "integer"}


@pytest.fixture
def example(tmp_path):
    """The example for a tool whose one parameter has this schema."""

    def of(schema, name="value"):
        arguments = {"type": "object", "properties": {name: schema}, "required": [name]}
        (tmp_path / "s.json").write_text(json.dumps([{"name": "t", "inputSchema": arguments}]))
        connect("s", tmp_path / "s.json")
        return tools.s.t.example()[name]

    return of


@pytest.mark.parametrize(
    ("name", "schema", "expected"),
    [
        ("value", STRING | {"examples": [7, "Crash"], "default": "x"}, "Crash"),
        ("value", INTEGER | {"default": 30}, 30),
        ("value", INTEGER | {"default": 0, "minimum": 5}, 5),
        ("value", {"enum": ["open", "closed"]}, "open"),
        ("value", {"type": ["null", "string"], "default": None}, "example"),
        ("value", STRING | {"format": "date"}, "2025-01-15"),
        ("value", STRING | {"description": "The key, e.g. 'PROJ-1'."}, "PROJ-1"),
        ("value", STRING | {"format": "uri"}, "https://example.invalid/"),
        ("site", STRING | {"description": "Such as 'https://example.com'."}, "example"),
        ("image_urls", {"type": "array", "items": STRING}, ["https://example.invalid/"]),
        ("replyEmail", STRING, "ada@example.invalid"),
        ("site", STRING | {"description": "The site, e.g. 'bbc.co.uk' or 'docs.rs'."}, "example"),
        ("server", STRING | {"description": "Such as 'db.acme.cloud:5432'."}, "example"),
        ("value", STRING | {"description": "Such as 'notes.txt'."}, "notes.txt"),
        ("script", STRING | {"description": "Such as 'run.sh'."}, "run.sh"),
        ("value", STRING | {"pattern": r"^[a-z]+\.[a-z]+$"}, "example.invalid"),
        ("link_id", STRING, "1"),
        ("email_subject", STRING, "example"),
        ("email_address", STRING, "ada@example.invalid"),
        ("host_id", STRING | {"pattern": "^h-7{4}$"}, "h-7777"),
        ("cc_number", STRING | {"pattern": "^4{16}$"}, "4" * 16),
        ("endpoint", STRING | {"pattern": "^/v1$"}, "/v1"),
        ("limit", INTEGER | {"maximum": 100}, 10),
        ("value", INTEGER | {"exclusiveMinimum": 10, "multipleOf": 5}, 15),
    ],
)
def test_an_example_is_what_a_person_might_give(example, name, schema, expected):
    assert example(schema, name) == expected


@pytest.mark.parametrize(
    "kind", ["date", "date-time", "time", "duration", "email", "uri", "hostname", "ipv4", "ipv6", "uuid"]
)
def test_unique_items_each_have_their_format(example, kind):
    schema = {"type": "array", "items": STRING | {"format": kind}, "minItems": 5, "uniqueItems": True}
    assert jsonschema_rs.is_valid(schema, example(schema), validate_formats=True)


def having(*required, **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


@pytest.mark.parametrize(
    "schema",
    [
        STRING | {"pattern": r"^[A-Z]{2,4}-\d+$"},
        STRING | {"pattern": r"^\p{L}+$", "minLength": 20},
        STRING | {"pattern": r"^(?<year>\d{4})/[^/]+$"},
        STRING | {"pattern": r"^v?\d+\.\d+@\w+$"},
        STRING | {"minLength": 12, "maxLength": 12},
        {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 0.0001},
        INTEGER | {"maximum": -3, "multipleOf": 7},
        INTEGER | {"not": {"enum": [1, 2]}},
        {"type": "array", "items": INTEGER, "minItems": 4, "uniqueItems": True},
        {"type": "array", "prefixItems": [STRING, INTEGER], "items": False, "minItems": 2},
        {"type": "array", "items": INTEGER, "contains": {"const": 9}},
        {"type": "object", "minProperties": 1, "propertyNames": {"pattern": "^x-"}},
        having("a", a=STRING, b=INTEGER) | {"dependentRequired": {"a": ["b"]}},
        having("a", a={"const": 1}, b=STRING) | {"if": {"required": ["a"]}, "then": {"required": ["b"]}},
        having(a=STRING, b=STRING) | {"oneOf": [{"required": ["a"]}, {"required": ["b"]}]},
        {"$id": "urn:tree", **having("children", children={"type": "array", "items": {"$ref": "urn:tree"}})},
    ],
)
def test_a_hard_schema_gets_a_valid_example(example, schema):
    assert jsonschema_rs.is_valid(schema, example(schema))


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        (
            having("code", code=STRING | {"pattern": "^a{9}$", "maxLength": 3}),
            r"code \(at .*/code\).*maxLength: 3",
        ),
        (STRING | {"minLength": 10**9}, "minLength"),
        (STRING | {"format": "uri", "pattern": r"^https://example\.com/$"}, "pattern"),
        (
            reduce(lambda inner, _: {"type": "array", "items": inner, "minItems": 999}, range(5), INTEGER),
            "minItems",
        ),
        (STRING | {"pattern": r"^[a-z]{3,5}\.(ai|edu)$"}, "pattern"),
        (False, "allows no value"),
    ],
)
def test_the_error_names_the_part_that_has_no_example(example, schema, message):
    with pytest.raises(SchemaError, match=f"t has no example.*{message}"):
        example(schema)


@pytest.mark.parametrize(
    ("schema", "usual", "expected"),
    [
        (INTEGER | {"minimum": -2, "exclusiveMaximum": 9}, 1, [0, -2, 8]),
        ({"type": ["string", "null"], "maxLength": 3}, "a", ["", "xxx", None]),
        (STRING | {"format": "uri"}, "https://example.invalid/", []),
        ({"type": "array", "items": INTEGER, "maxItems": 2}, [5], [[], [5, 5], [0]]),
        (
            having("a", a=STRING, b=INTEGER),
            {"a": "x", "b": 1},
            [{"a": "x"}, {"a": "", "b": 1}, {"a": "x", "b": 0}],
        ),
    ],
)
def test_edges_are_the_valid_values_at_the_limits(schema, usual, expected):
    assert edges_of(Schema(schema).shape, "value", usual) == expected


@pytest.mark.parametrize(
    ("schema", "keyword", "expected"),
    [
        (INTEGER | {"minimum": 3}, "integer", 3.5),
        (INTEGER | {"minimum": 3}, "minimum", 2),
        (INTEGER | {"multipleOf": 5}, "multipleOf", 2),
        (STRING | {"maxLength": 2}, "maxLength", "xxx"),
        (STRING | {"pattern": "^[a-z]+$"}, "pattern", "?"),
        ({"type": "array", "items": INTEGER, "uniqueItems": True}, "uniqueItems", [1, 1]),
        (
            having("a", a=INTEGER, b=INTEGER) | {"dependentRequired": {"a": ["b"]}},
            "dependentRequired",
            {"a": 1},
        ),
    ],
)
def test_a_counterexample_has_the_type_and_breaks_the_keyword(schema, keyword, expected):
    assert next(counterexamples(Schema(schema).shape, keyword)) == expected


def test_the_reference_page_has_an_example_call():
    command = [sys.executable, "-m", "mcp_notebook", "docs", "--demo", "--tool", "getIssue"]
    page = subprocess.run(command, capture_output=True, text=True, timeout=100, check=True).stdout
    assert "### Example\n\n```python\ntools.demo.getIssue(issue_number=1)\n```" in page


@settings(max_examples=100)
@given(SCHEMAS, VALUES)
def test_any_schema_gives_valid_values_or_a_schema_error(document, usual):
    try:
        shape = Schema(document).shape.at_key("value")
    except Malformed:
        reject()
    for keyword in ("integer", "minimum", "maxLength", "minItems", "uniqueItems", "one-of"):
        assert not any(map(shape.fits, counterexamples(shape, keyword)))
    values = Examples().some(shape, "value", 3) + edges_of(shape, "value", usual)
    assert all(jsonschema_rs.is_valid(document, {"value": value}) for value in values)
