"""A schema to a type and back."""

import pytest

import mcp_notebook
from mcp_notebook import McpNotebookError, round_trip
from tests.support.round_trips import sorted_losses
from tests.support.rule_cases import CASES
from tests.support.tools import INTEGER, STRING, obj

CLOSED = {"additionalProperties": False}
REVIEW = obj(["stars"], stars=INTEGER | {"maximum": 5}, by_line=STRING | {"description": "Who."})
TREE = {"anyOf": [INTEGER, {"type": "array", "items": {"$ref": "#"}}]}


def said(trip):
    return {(change["kind"], change["where"], change["message"]) for change in trip.changes}


def test_typescript_loses_limits_whole_numbers_and_comments_and_closes_the_object():
    trip = round_trip(REVIEW)
    assert said(trip) == {
        ("wider", "arguments.stars", "now accepts a fraction"),
        ("wider", "arguments.stars", "now accepts a number above 5"),
        ("closed", "arguments", "no longer accepts keys that it does not list"),
        ("annotation", "arguments.by_line", 'has lost its description, "Who."'),
    }
    assert (trip.passed, len(trip.to_frame())) == (False, 4)


def test_python_keeps_whole_numbers_and_opens_the_object():
    assert said(round_trip(REVIEW | CLOSED, "python")) == {
        ("wider", "arguments.stars", "now accepts a number above 5"),
        ("wider", "arguments.*", "now accepts keys that it does not list"),
        ("annotation", "arguments.by_line", 'has lost its description, "Who."'),
    }


@pytest.mark.parametrize(
    ("schema", "language"),
    [
        (obj(["a"], a={"enum": ["x", None]}, b={"type": "array", "items": STRING}) | CLOSED, "typescript"),
        ({"type": "array", "prefixItems": [STRING, {"type": "number"}], "items": False}, "typescript"),
        (obj(tree={"$ref": "#"}, never=False), "python"),
        (TREE, "python"),
    ],
)
def test_what_a_type_holds_comes_back_whole(schema, language):
    trip = round_trip(schema, language)
    assert (trip.changes, trip.passed) == ([], True)


def test_a_condition_and_a_tuples_positions_are_reported():
    schema = obj(a=STRING, b=STRING) | {"if": {"required": ["a"]}, "then": {"required": ["b"]}}
    assert ("wider", "arguments", "has lost `if`") in said(round_trip(schema))
    pair = {"type": "array", "prefixItems": [STRING], "items": INTEGER}
    assert ("wider", "arguments[0]", "now accepts an integer") in said(round_trip(pair, "python"))


def test_a_tool_is_given_by_its_selector_or_as_itself(github):
    assert said(round_trip("github.getIssue")) == said(round_trip(github.getIssue)) != set()
    assert list(round_trip("github.*Issue").schemas)[1:]


def test_an_unsound_schema_fails_alone_and_is_reported_among_others():
    broken = {"name": "broken", "inputSchema": {"type": "int"}}
    with pytest.raises(McpNotebookError, match="/inputSchema/type"):
        round_trip(broken)
    trip = round_trip([broken, {"name": "sound", "inputSchema": STRING}])
    assert (trip.passed, list(trip.schemas), trip.changes[0]["kind"]) == (False, ["sound"], "undecided")


def test_every_difference_in_meaning_is_marked_as_lost_or_is_a_closing(github):
    definitions = [{"name": rule, "inputSchema": schema} for rule, schema, *_ in CASES]
    definitions += [{"name": name, "inputSchema": mcp_notebook.tools.github[name].schema} for name in github]
    found = [(each["name"], sort, loss) for each in definitions for sort, loss in sorted_losses(each)]
    assert {"closed", "marked"} <= {sort for _, sort, _ in found}
    # A literal object or array comes back with each part fixed, which the comparison cannot see.
    others = [(name, loss.kind) for name, sort, loss in found if sort == "other"]
    assert others == [("wide-enum", "undecided"), ("array", "undecided")]
