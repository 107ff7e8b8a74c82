import copy
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from mcp_notebook.catalog.arguments import prepare
from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.changes import compare, is_unsafe
from tests.support.strategies import SCHEMAS, SUBSCHEMAS, sample
from tests.support.tools import INTEGER, NUMBER, STRING, catalog_of, obj

TREE = obj(name=STRING, below={"type": "array", "items": {"$ref": "#"}})
BOX, BAG = (obj(["kind"], kind={"const": kind}) for kind in ("box", "bag"))


def told(old, new):
    return [f"{c.verdict} {c.where}: {c.message}" for c in compare(old, new)]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (obj(a=STRING), obj(["a"], a=STRING), "breaking arguments.a: is now required"),
        (obj(["a"], a=STRING), obj(a=STRING), "safe arguments.a: is now optional"),
        (
            obj(a=STRING),
            obj(["b"], a=STRING, b=STRING),
            "breaking arguments.b: was added, and is now required",
        ),
        (obj(a=STRING), obj(a=STRING, b=STRING), "safe arguments.b: was added"),
        (
            obj(a=STRING),
            obj(a=NUMBER),
            "breaking arguments.a: no longer accepts a string, and now accepts a number",
        ),
        (
            obj(a=INTEGER | {"default": 1}),
            obj(a=INTEGER),
            "wording arguments.a: no longer has its default, 1",
        ),
        (obj(a={}), obj(a={"default": None}), "wording arguments.a: now has the default null"),
        (obj(a=STRING, b=STRING), obj(a=STRING), "breaking arguments.b: was removed"),
        (obj(a=NUMBER), obj(a=INTEGER), "breaking arguments.a: no longer accepts a fraction"),
        (
            obj(a=STRING),
            obj(a=STRING | {"minLength": 1}),
            "breaking arguments.a: no longer accepts empty text",
        ),
        (obj(a={"enum": [1, 2]}), obj(a={"enum": [1]}), "breaking arguments.a: no longer accepts 2"),
        (obj(a={"enum": [1]}), obj(a={"enum": [1, 2]}), "safe arguments.a: now accepts 2"),
        (
            obj(a=NUMBER),
            obj(a=NUMBER | {"maximum": 9}),
            "breaking arguments.a: no longer accepts a number above 9",
        ),
        (obj(a={"oneOf": [BOX]}), obj(a={"oneOf": [BOX, BAG]}), 'safe arguments.a.kind: now accepts "bag"'),
        (
            obj(a=STRING | {"pattern": "a"}),
            obj(a=STRING | {"pattern": "b"}),
            'undecided arguments.a: may no longer accept text that does not match "b"',
        ),
        (TREE, TREE | {"required": ["name"]}, "breaking arguments.name: is now required"),
    ],
)
def test_changes_to_arguments(old, new, expected):
    assert told(catalog_of(old), catalog_of(new)) == [expected]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (obj(a=STRING, b=STRING), obj(a=STRING), "breaking result.b: was removed"),
        (obj(a=STRING), obj(a=STRING, b=STRING), "safe result.b: was added"),
        (obj(a=STRING), obj(a={"type": ["string", "null"]}), "breaking result.a: may now be null"),
        (obj(a=NUMBER), obj(a=INTEGER), "safe result.a: can no longer be a fraction"),
        (obj(["a"], a=STRING), obj(a=STRING), "breaking result.a: may now be absent"),
        (obj(a=STRING), None, "breaking result: no longer has a schema"),
        (None, obj(a=STRING), "safe result: now has a schema"),
    ],
)
def test_changes_to_results(old, new, expected):
    assert told(catalog_of(obj(), old), catalog_of(obj(), new)) == [expected]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (obj(a={"type": ["string", "null"]}), obj(a={"anyOf": [{"type": "null"}, STRING]})),
        (obj(a={"const": 1}), obj(a={"enum": [1]})),
        (obj(a=obj(b=STRING)), obj(a={"$ref": "#/$defs/A"}) | {"$defs": {"A": obj(b=STRING)}}),
        (obj(a=INTEGER | {"minimum": 1}), obj(a=INTEGER | {"exclusiveMinimum": 0})),
        (obj(["a", "b"], a=STRING, b=STRING), {"allOf": [obj(["b"], b=STRING), obj(["a"], a=STRING)]}),
    ],
)
def test_another_spelling_is_only_a_change_of_wording(old, new):
    assert {change.verdict for change in compare(catalog_of(old, old), catalog_of(new, new))} == {"wording"}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ({"const": 1}, {"enum": [1]}, 'arguments.a: is rewritten: {"const": 1} → {"enum": [1]}'),
        (STRING | {"format": "date"}, STRING, 'arguments.a: format removed: "date"'),
        ({"items": {"examples": [0]}}, {"items": {"examples": [2]}}, "arguments.a[]: examples: [0] → [2]"),
        ({"anyOf": [{"x-unit": "m"}]}, {"anyOf": [{"x-unit": "s"}]}, 'arguments.a: x-unit: "m" → "s"'),
        ({"title": "A"}, {"title": "A\u200b\ufe01"}, r'arguments.a: title: "A" → "A\u200b\ufe01"'),
        ({"title": "a b"}, {"title": "a  b"}, r'arguments.a: title: "a b" → "a \u0020b"'),
    ],
)
def test_an_edit_that_refuses_no_value_gets_a_line_beside_other_changes(old, new, expected):
    changes = told(catalog_of(obj(a=old, b=STRING)), catalog_of(obj(a=new)))
    assert changes == ["breaking arguments.b: was removed", f"wording {expected}"]


def test_every_field_of_a_tool_is_compared():
    old, new = (catalog_of(obj(), execution={"taskSupport": need}) for need in ("optional", "required"))
    assert told(old, new) == [
        'wording : execution: {"taskSupport": "optional"} → {"taskSupport": "required"}'
    ]


def test_a_repaired_schema_is_not_called_unsound():
    old, new = (
        Catalog.read("s", [{"name": "t", "inputSchema": obj(a={"type": t})}]) for t in ("str", "string")
    )
    assert told(old, new) == [
        "undecided arguments: now has a sound schema, but the old one cannot be compared",
        'wording arguments.a: is rewritten: {"type": "str"} → {"type": "string"}',
    ]


def test_removed_and_added_tools():
    changes = compare(catalog_of(obj(), name="old"), catalog_of(obj(), name="new"))
    assert [(c.verdict, c.tool, c.message) for c in changes] == [
        ("breaking", "old", "was removed"),
        ("safe", "new", "was added"),
    ]


def test_wording_is_listed_on_its_own_and_breaks_nothing():
    old = catalog_of(obj(a=STRING | {"description": "x"}), description="Reads.")
    new = catalog_of(
        obj(a=STRING | {"description": "y"}), description="Deletes.", annotations={"readOnlyHint": False}
    )
    assert told(old, new) == [
        'wording : description: "Reads." → "Deletes."',
        'wording : annotations: null → {"readOnlyHint": false}',
        'wording arguments.a: description: "x" → "y"',
    ]
    assert not is_unsafe(compare(old, new))


def test_what_cannot_be_decided_is_never_safe():
    conditional = obj(a=STRING) | {"if": {"required": ["a"]}, "then": {"minProperties": 2}}
    assert [c.verdict for c in compare(catalog_of(obj(a=STRING)), catalog_of(conditional))] == ["undecided"]
    broken = Catalog.read("s", [{"name": "t", "inputSchema": {"type": 3}}])
    assert told(catalog_of(obj()), broken)[0] == "undecided arguments: changed, and its schema is unsound"


def test_a_name_that_is_only_required_still_counts_as_sent():
    old = obj(["b"], a=STRING)
    assert is_unsafe(compare(catalog_of(old), catalog_of(old | {"additionalProperties": STRING})))


def mutated(schema, replacement, rng):
    """A copy with one subschema replaced or widened, or with one keyword dropped."""
    changed = copy.deepcopy(schema)
    holders = [(changed["properties"], "value"), (changed["$defs"], "Node")]
    for holder, key in holders:
        node = holder[key] if isinstance(holder[key], dict) else {}
        holders += [(node["properties"], name) for name in node.get("properties", {})]
        holders += [(node, k) for k in ("items", "additionalProperties") if k in node]
        holders += [
            (node[k], at)
            for k in ("anyOf", "oneOf", "allOf", "prefixItems")
            for at in range(len(node.get(k, [])))
        ]
    holder, key = rng.choice(holders)
    if isinstance(holder[key], dict) and holder[key] and rng.random() < 0.5:
        del holder[key][rng.choice(list(holder[key]))]
    else:
        holder[key] = rng.choice([replacement, {"anyOf": [holder[key], replacement]}])
    return changed


@given(SCHEMAS, SUBSCHEMAS, st.randoms(use_true_random=False))
def test_a_change_that_is_called_safe_refuses_no_value_that_was_valid(first, replacement, rng):
    second = mutated(first, replacement, rng)
    for writer, reader in ((first, second), (second, first)):
        as_arguments = compare(catalog_of(writer), catalog_of(reader))
        as_results = compare(catalog_of(obj(), reader), catalog_of(obj(), writer))
        if not (is_unsafe(as_arguments) and is_unsafe(as_results)):
            values = (sample(rng, writer, writer) for _ in range(15))
            for value in filter(Draft202012Validator(writer).is_valid, values):
                assert Draft202012Validator(reader).is_valid(value)


@given(SCHEMAS, SUBSCHEMAS, st.randoms(use_true_random=False))
def test_there_is_no_change_only_if_the_definitions_are_the_same(first, replacement, rng):
    second = mutated(first, replacement, rng)
    is_same = json.dumps(first, sort_keys=True) == json.dumps(second, sort_keys=True)
    assert (compare(catalog_of(first), catalog_of(second)) == []) == is_same


def test_a_free_form_input_that_starts_to_list_its_keys_breaks_callers():
    changes = told(catalog_of({"type": "object"}), catalog_of(obj(a=STRING)))
    assert "breaking arguments.*: no longer accepts keys that it does not list" in changes


def test_a_new_property_that_takes_anothers_camel_case_name_breaks_callers():
    assert told(catalog_of(obj(order_by=STRING)), catalog_of(obj(order_by=STRING, orderBy=INTEGER))) == [
        "breaking arguments.order_by: is now called order_by in TypeScript",
        "safe arguments.orderBy: was added",
    ]


@pytest.mark.parametrize(
    ("around", "where"),
    [
        (lambda said: obj() | said, "arguments"),
        (lambda said: obj(a={"type": "array", "items": STRING | said}), "arguments.a"),
        (lambda said: obj(a={"oneOf": [{"const": 1} | said, {"const": 2}]}), "arguments.a"),
        (lambda said: obj(a={"type": "object", "additionalProperties": STRING | said}), "arguments.a"),
        (lambda said: obj(a={"type": "array", "items": obj(b=STRING | said)}), "arguments.a[].b"),
    ],
)
def test_a_description_is_compared_wherever_it_stands(around, where):
    old, new = (catalog_of(around({"description": text})) for text in ("Old.", "New."))
    assert told(old, new) == [f'wording {where}: description: "Old." → "New."']


def test_an_object_with_empty_properties_is_as_open_as_one_with_none():
    assert not is_unsafe(compare(catalog_of(obj()), catalog_of({"type": "object"})))
    assert is_unsafe(compare(catalog_of(obj()), catalog_of(obj(a=STRING))))


def test_a_change_to_a_shared_definition_is_told_once():
    def doubling(leaf):
        nexts = [{"$ref": f"#/$defs/D{n + 1}"} for n in range(40)]
        steps = {f"D{n}": obj(a=each, b=each) for n, each in enumerate(nexts)}
        return catalog_of(obj(x={"$ref": "#/$defs/D0"}) | {"$defs": steps | {"D40": leaf}})

    [change] = compare(doubling(NUMBER), doubling(INTEGER))
    assert change.message == "no longer accepts a fraction"


def test_a_huge_enum_is_compared():
    old, new = (catalog_of(obj(a={"enum": list(range(size))})) for size in (100_000, 100_001))
    assert told(old, new) == ["safe arguments.a: now accepts 100000"]


@given(SCHEMAS, SUBSCHEMAS, st.randoms(use_true_random=False))
def test_a_change_that_is_called_safe_refuses_no_call_that_passed(first, replacement, rng):
    """Calls are stricter than schemas, as they refuse a key that nothing lists."""
    catalogs = catalog_of(first), catalog_of(mutated(first, replacement, rng))
    for old, new in (catalogs, catalogs[::-1]):
        if not is_unsafe(compare(old, new)):
            schema = old.tools["t"].input.document
            for value in (sample(rng, schema, schema) for _ in range(15)):
                if isinstance(value["value"], dict) and rng.random() < 0.3:
                    value = {"value": value["value"] | {"unlisted": 1}}
                before, after = (
                    prepare(c.tools["t"], value, validate=True, respell=False) for c in (old, new)
                )
                assert before[1] or not after[1]
