from concurrent.futures import ThreadPoolExecutor

import pytest

import mcp_notebook
from mcp_notebook import ConnectionLost, ToolError, connect, disconnect, tools
from mcp_notebook.errors import McpNotebookWarning, UsageError
from tests.support.kernel import running_kernel
from tests.support.tools import eventually, unruly


def log():
    return mcp_notebook.log(messages=True)


def test_a_running_call_is_listed():
    connect("u", unruly())
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(tools.u.hang, a=1)
        eventually(lambda: [(row["outcome"], row["arguments"]) for row in log()] == [("running", {"a": 1})])
        with pytest.raises(UsageError, match="Its outcome is: running"):
            log().result(log()[0]["number"])
        disconnect()
        assert isinstance(waiting.exception(20), ConnectionLost)
    assert [row["outcome"] for row in log()] == ["ConnectionLost"]


def test_a_logged_result_is_as_it_came_whatever_its_caller_did_to_it():
    connect("u", unruly())
    with pytest.warns(McpNotebookWarning):
        first = tools.u.wrongResult()
    first.data["count"] = "changed"
    again = log().result(log()[0]["number"])
    assert (again.data, again.warnings) == ({"count": "many"}, first.warnings)
    assert tools.u.calls().data == ["wrong_result", "calls"]


@pytest.mark.parametrize(
    ("tool", "reason"), [("fail", "no such room"), ("refuse", "the database is on fire")]
)
def test_a_failed_call_has_its_result_too(tool, reason):
    connect("u", unruly())
    with pytest.raises(ToolError):
        tools.u[tool]()
    assert log().result(log()[0]["number"]).text == reason


def test_the_lines_in_the_log_run_as_pasted_however_long(kernel):
    kernel.run("%mcp_connect github --demo")
    kernel.run("tools.github.createIssue(title='t', body='x' * 30_000);")
    lines = kernel.run("%mcp_log --last 1 --messages").text.split("\n")
    python = "\n".join(lines[lines.index("As Python") + 1 : lines.index("As TypeScript")])
    assert kernel.run(f"len({python}['body'])").text == "30000"
    assert kernel.run(f"{lines[lines.index('Its result') + 1]}\nlen(result['body'])").text == "30000"


def test_a_copied_line_gives_no_other_calls_result_after_a_restart(tmp_path):
    start = "%load_ext mcp_notebook\n%mcp_connect github --demo\n_ = tools.github.getIssue(issue_number={})"
    with running_kernel(tmp_path, start.format(1)) as first:
        [line] = [line for line in first.run("%mcp_log --messages").text.splitlines() if "--result" in line]
        assert first.run(f"{line}\nresult['number']").text == "1"
    with running_kernel(tmp_path, start.format(2)) as second:
        assert "Call 1 was made in another kernel" in second.attempt(line).error
        assert second.run("result = %mcp_log --result 1\nresult['number']").text == "2"


@pytest.mark.parametrize(("era", "is_explained"), [("old", True), ("new", False)])
def test_an_old_servers_complaint_about_the_first_handshake_is_called_harmless(era, is_explained):
    connect("u", unruly(era, "banner"))
    assert ("unknown or invalid request, that is harmless" in repr(log())) is is_explained
