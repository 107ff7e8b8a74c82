import json

import pytest

from mcp_notebook import (
    CallTimeout,
    ConnectError,
    InvalidArguments,
    McpNotebookError,
    ToolError,
    check,
    connect,
    disconnect,
    evaluate,
    model_tools,
    servers,
    tool,
    tools,
)
from mcp_notebook.errors import UnknownName, UsageError
from tests.support.endpoints import in_turn
from tests.support.shop_server import write_shop
from tests.support.tools import INTEGER, STRING, obj


def echo(schema):
    @tool(server="theirs", input_schema=schema)
    def echo(**arguments):
        return arguments

    return tools.theirs.echo


def test_the_new_tool_has_the_new_words_and_calls_the_original(github):
    bug = github.createIssue.adapt(
        name="file_bug",
        description="File a bug.",
        fixed={"labels": ["bug"]},
        hide=["milestone", "assignee"],
        describe={"title": "The symptom."},
    )
    assert (bug.description, bug.schema["properties"]["title"]["description"]) == (
        "File a bug.",
        "The symptom.",
    )
    assert (list(bug.schema["properties"]), "$defs" in bug.schema) == (["title", "body", "priority"], False)
    assert (bug.output_schema, bug.annotations) == (
        github.createIssue.output_schema,
        github.createIssue.annotations,
    )
    assert tools.local.fileBug(title="a")["labels"] == ["bug"]
    assert [each["number"] for each in bug.map([{"title": "b"}])] == [5]
    assert model_tools("local").call("local__file_bug", '{"title": "c"}')["labels"] == ["bug"]
    assert (github.listIssues()["total_count"], "labels" in github.createIssue.schema["properties"]) == (
        6,
        True,
    )


@pytest.mark.parametrize("name", ["per_page", "perPage", "secret"])
@pytest.mark.parametrize("validate", [True, False])
def test_no_caller_can_give_what_is_fixed_or_hidden(name, validate):
    schema = obj(per_page=INTEGER, secret=INTEGER) | {"additionalProperties": True}
    adapted = echo(schema).adapt(fixed={"perPage": 1}, hide="secret").options(validate=validate)
    with pytest.raises(McpNotebookError, match=name):
        adapted({name: 2})
    assert adapted(other=3) == {"other": 3, "per_page": 1}


BRANCHES = [obj(["a", "b"], a=STRING, b=INTEGER), obj(["a", "c"], a=STRING, c=INTEGER)]


@pytest.mark.parametrize(
    "schema",
    [
        {"$ref": "#/$defs/P", "$defs": {"P": BRANCHES[0]}},
        {"allOf": [obj(["a"], a=STRING), obj(b=INTEGER)]},
        {"oneOf": BRANCHES},
        BRANCHES[0] | {"dependentRequired": {"b": ["a"]}, "minProperties": 2},
        obj(a={"anyOf": [STRING, INTEGER]}, b={"$ref": "#/properties/a/anyOf/1"}),
    ],
    ids=["reference", "allOf", "oneOf", "conditions", "reference into it"],
)
def test_a_parameter_is_fixed_wherever_the_schema_lists_it(schema):
    adapted = echo(schema | {"type": "object"}).adapt(fixed={"a": "x"})
    assert ('"a"' in json.dumps(adapted.schema), adapted(b=1).value) == (False, {"a": "x", "b": 1})
    with pytest.raises(InvalidArguments):
        adapted(b="one")


def test_a_recursive_schema_keeps_the_parameter_below_the_top():
    adapted = echo(obj(["a"], a=STRING, child={"$ref": "#"})).adapt(fixed={"a": "x"})
    assert adapted(child={"a": "y"}) == {"a": "x", "child": {"a": "y"}}


def test_failures_media_progress_and_parsers_come_through(github):
    with pytest.raises(ToolError, match="There is no issue 99"):
        github.getIssue.adapt()(issue_number=99)
    assert github.chartLabels.adapt()().files[0].mime_type == "image/png"
    assert github.rebuildIndex.options(parse=str.split).adapt(fixed={"seconds": 0})() == [
        "Indexed",
        "3",
        "issues.",
    ]


def test_adapting_again_replaces_it_and_adapting_the_new_tool_adds_to_it(github):
    github.listIssues.adapt(fixed={"label": "ui"})
    chained = github.listIssues.adapt(fixed={"label": "bug"}).adapt(fixed={"per_page": 1})
    assert ([issue["number"] for issue in chained()["issues"]], list(tools.local)) == ([1], ["list_issues"])


def test_it_follows_the_original_to_a_new_connection(github):
    adapted = github.createIssue.adapt()
    adapted(title="a")
    connect("github", demo=True, restart=True)
    assert adapted(title="b")["number"] == 4


def test_what_breaks_the_protocol_is_named_and_spoils_no_other_tool(tmp_path):
    listed = [{"name": "odd", "annotations": {"readOnlyHint": "maybe"}}, {"name": "t"}]
    saved = {"format": "mcp-notebook-snapshot", "version": 1, "server": {}}
    saved["tools"] = [each | {"inputSchema": obj()} for each in listed]
    saved["calls"] = [{"tool": "t", "arguments": {}, "result": {"content": [{"type": "hologram"}]}}]
    (tmp_path / "s.json").write_text(json.dumps(saved))
    connect("s", tmp_path / "s.json")
    adapted = tools.s.t.adapt()
    with pytest.raises(McpNotebookError, match=r"annotations\.readOnlyHint"):
        tools.s.odd.adapt()
    assert (adapted().content, adapted().replayed) == ([{"type": "hologram"}], True)


def test_it_never_takes_the_place_of_another_tool(github):
    first = github.getIssue.adapt(name="read")
    with pytest.raises(McpNotebookError, match=r"local\.read is already another tool"):
        github.getComments.adapt(name="read")
    assert first(issue_number=2)["title"] == "Add a dark theme"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"fixed": {"titel": "a"}}, "Did you mean title"),
        ({"fixed": {"priority": "urgent"}}, "a fixed value does not fit"),
        ({"fixed": ["title"]}, "are dicts"),
        ({"hide": "title"}, "title is required"),
        ({"hide": "body", "describe": {"body": "More."}}, "nobody would see"),
        ({"description": 5}, "are strings"),
        ({"server": "github"}, "another kind of server"),
    ],
)
def test_a_change_that_cannot_work_is_refused(github, changes, message):
    with pytest.raises(McpNotebookError, match=message):
        github.createIssue.adapt(**changes)
    assert list(tools) == ["github"]


def test_a_replaced_version_never_sends_what_a_later_one_fixed():
    original = echo(obj(owner=STRING))
    first = original.adapt(fixed={"owner": "alice"})
    built_on_it = first.adapt(name="other")
    original.adapt(fixed={"owner": "alice"}, description="Reworded.")
    assert first() == {"owner": "alice"}
    second = original.adapt(fixed={"owner": "bob"})
    for outdated in (first, built_on_it):
        with pytest.raises(UnknownName, match=r"was replaced|has changed"):
            outdated()
    assert second() == tools.local.echo() == {"owner": "bob"}


def test_a_notebooks_own_tool_can_be_adapted_in_its_place():
    adapted = echo(obj(a=STRING, b=STRING)).adapt(server="theirs", fixed={"a": "x"})
    assert adapted.adapt(server="theirs", fixed={"b": "y"})() == {"a": "x", "b": "y"}


def test_the_callers_time_out_governs_the_original_whose_error_comes_back():
    connect("github", demo=True, timeout=5)
    slow = tools.github.rebuildIndex.options(timeout=0.01).adapt(fixed={"seconds": 0.6})
    with pytest.raises(CallTimeout):
        slow()
    assert slow.options(timeout=30)().text == slow.start().result(30).text == "Indexed 3 issues."


def test_replay_comes_through_with_its_misses(tmp_path):
    connect("github", demo=True, record=tmp_path / "run.json")
    adapted = tools.github.getIssue.adapt()
    adapted(issue_number=1)
    disconnect("github")
    connect("github", tmp_path / "run.json")
    assert adapted(issue_number=1).replayed
    with pytest.raises(ConnectError, match="no recording"):
        adapted(issue_number=2)


def test_an_edit_of_the_original_is_never_passed_over(tmp_path):
    connect("shop", write_shop(tmp_path / "shop.py"))
    adapted = tools.shop.price.adapt()
    write_shop(tmp_path / "shop.py", {"count: int = 1": "count: int = 1, amount: int = 0"})
    with in_turn() as model, pytest.raises(UsageError, match=r"shop\.py was edited"):
        evaluate([{"prompt": "Hi.", "tool": None}], "local", base_url=model.url)
    servers["shop"].reload()
    for use in (lambda: check("local"), lambda: adapted.schema, lambda: adapted(item="hat")):
        with pytest.raises(UnknownName, match=r"shop\.price has changed since it was adapted"):
            use()
    assert "amount" in tools.shop.price.adapt().schema["properties"]
