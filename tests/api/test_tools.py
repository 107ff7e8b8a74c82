import asyncio
import inspect
import json

import pandas
import pytest

import mcp_notebook
from mcp_notebook import InvalidArguments, Result, ToolError, connect, servers, tools
from mcp_notebook.api.default import session
from mcp_notebook.errors import UnknownName, UsageError
from mcp_notebook.session import history
from tests.support.tools import STRING, obj


def test_a_tool_has_three_spellings_and_three_ways_to_be_called(github):
    assert github.createIssue(title="a")["number"] == 4
    assert github.create_issue({"title": "b"})["number"] == 5
    assert asyncio.run(tools["github"]["create_issue"].aio(title="c"))["number"] == 6


def test_a_server_answers_to_its_given_and_its_camel_case_name():
    connect("my-tracker", demo=True)
    assert tools.myTracker.listIssues().data == tools["my-tracker"].listIssues().data
    assert servers["myTracker"].name == "my-tracker"


def test_a_server_has_only_tools_as_attributes(tmp_path):
    names = ["keys", "name", "options", "_server"]
    (tmp_path / "t.json").write_text(json.dumps([{"name": name, "inputSchema": {}} for name in names]))
    connect("t", tmp_path / "t.json")
    assert dir(tools.t) == ["keys", "name", "options", "server"]
    assert [getattr(tools.t, name).schema for name in names] == [{}] * 4


def test_an_unknown_name_suggests_and_is_an_attribute_error(github):
    with pytest.raises(AttributeError, match=r"github has no tool createIsue\. Did you mean createIssue\?"):
        github.createIsue  # noqa: B018
    assert not hasattr(tools, "gitlab")


def test_wrong_arguments_read_like_a_colleagues_reply_and_nothing_is_sent(github):
    with pytest.raises(InvalidArguments) as raised:
        github.createIssue(titel="x", labels=[7])
    assert str(raised.value) == (
        "tools.github.createIssue was not called.\n"
        "  titel: no such parameter. Did you mean title?\n"
        "  labels[0]: expected a string, got 7"
    )
    assert github.listIssues()["totalCount"] == 3


def test_a_tool_has_a_real_signature_and_docstring(github):
    assert str(inspect.signature(github.listIssues)) == (
        '(*, state: Literal["open", "closed"] | None = None, label: str | None = None, '
        "per_page: int = 30) -> Result[ListIssuesResult]"
    )
    assert "per_page : int, optional\n    The most to return. (default 30" in github.listIssues.__doc__


def test_awkward_parameters_get_python_spellings(tmp_path):
    schema = obj(**dict.fromkeys(["from", "self", "page-size", "+1"], STRING))
    (tmp_path / "t.json").write_text(json.dumps({"name": "t", "inputSchema": schema}))
    connect("s", tmp_path / "t.json")
    assert list(inspect.signature(tools.s.t).parameters) == ["from_", "self", "page_size", "_1"]


def test_a_tool_shows_its_schema_document_and_types(github):
    tool = github.getIssue
    assert (tool.schema["required"], github.chartLabels.output_schema) == (["issue_number"], None)
    assert list(tool.openapi["paths"]) == ["/tools/github__get_issue"]
    assert "issueNumber: number;" in tool.typescript
    assert "    issue_number: int\n" in tool.python
    assert all(
        f"<summary>{pane}</summary>" in tool._repr_mimebundle_()["text/html"]
        for pane in ("Schema", "OpenAPI", "TypeScript")
    )


def test_a_results_data_is_structured_content_then_json_then_text():
    def result(text, **more):
        return Result({"content": [{"type": "text", "text": text}], **more})

    assert [result("[1]", structuredContent=0).data, result("[1]").data, result("NaN").data] == [
        0,
        [1],
        "NaN",
    ]


def test_a_result_takes_three_spellings_and_makes_a_frame(github):
    result = github.listIssues(label="ui")
    assert result["totalCount"] == result["total_count"] == 2
    assert list(result.to_frame()["number"]) == [2, 3]
    with pytest.raises(UnknownName, match="Did you mean issues"):
        result["isues"]


def test_resources_templates_and_prompts(github):
    server = servers["github"]
    assert "not GitHub" in server.resources.read(server.resources.list()[0]["uri"]).text
    assert (
        server.resources.read(server.resources.templates()[0]["uriTemplate"], number=2)["title"]
        == "Add a dark theme"
    )
    assert server.prompts.get(server.prompts.list()[0]["name"], label="feature").text.endswith(
        "- Add a dark theme"
    )
    with pytest.raises(UsageError, match="is a template"):
        server.resources.read("demo://issues/{number}")
    with pytest.raises(ToolError, match="no resource"):
        server.resources.read("demo://nothing")


def test_the_log_has_each_call_its_messages_and_its_code(github):
    github.getIssue(issueNumber=1)
    with pytest.raises(InvalidArguments):
        github.getIssue(issue_number="one")
    log = mcp_notebook.log(messages=True)
    assert list(log.to_frame()["outcome"]) == ["ok", "InvalidArguments"]
    assert log[0]["arguments"] == {"issue_number": 1}
    for shown in (
        '→ {"jsonrpc":"2.0"',
        '← {"jsonrpc"',
        "tools.github.getIssue(issue_number=1)",
        'await tools.github.getIssue({"issueNumber": 1})',
    ):
        assert shown in repr(log)


def test_the_history_is_bounded(github, monkeypatch):
    monkeypatch.setattr(history, "MOST_BYTES", 20_000)
    for _ in range(30):
        github.listIssues()
    assert 0 < sum(call.size for call in session.history.calls()) <= 20_000


def test_a_setting_that_does_not_suit_the_server_is_refused():
    with pytest.raises(UsageError, match="env is for a command"):
        connect("u", "http://127.0.0.1:9", env={"A": "1"})


def test_every_exported_name_exists():
    assert all(getattr(mcp_notebook, name) is not None for name in mcp_notebook.__all__)


def test_ipython_cannot_mistake_a_tool_for_a_display_hook():
    mcp_notebook.tool(name="_ipython_display_")(lambda: 1)
    assert not hasattr(tools.local, "_ipython_display_")
    assert tools.local["_ipython_display_"]().data == 1


def test_a_frame_can_be_an_argument():
    mcp_notebook.tool(name="same")(lambda rows: rows)
    assert tools.local.same(rows=pandas.DataFrame({"a": [1, 2]})).data == [{"a": 1}, {"a": 2}]


def test_a_frame_keeps_its_labels_as_an_argument_too():
    mcp_notebook.tool(name="same")(lambda rows: rows)
    heights = pandas.DataFrame({"metres": [23]}, index=["Oslo"])
    assert tools.local.same(rows=heights).data == [{"index": "Oslo", "metres": 23}]
