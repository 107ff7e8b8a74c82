"""`tool.start()` and `servers[name].task(id)`."""

import os
import subprocess
import sys

import pytest

from mcp_notebook import (
    CallTimeout,
    InvalidArguments,
    ToolError,
    connect,
    disconnect,
    log,
    model_tools,
    servers,
    tools,
)
from tests.support.lab import free_port, wait_for_port
from tests.support.tools import ROOT, TASKS_PYTHON, eventually, everything, need


@pytest.fixture(scope="module")
def url():
    """Of FastMCP over HTTP, where it keeps its tasks."""
    need(TASKS_PYTHON.exists(), "fastmcp-tasks, which scripts/test installs")
    command = [TASKS_PYTHON, ROOT / "tests/support/task_server.py", str(port := free_port())]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=os.environ | {"FASTMCP_CHECK_FOR_UPDATES": "off"}, **quiet) as server:
        try:
            wait_for_port(port)
            yield f"http://127.0.0.1:{port}/mcp"
        finally:
            server.kill()


def test_a_started_task_runs_while_the_notebook_goes_on(url):
    connect("f", url)
    task = tools.f.double.start(n=4)
    assert (task.status, isinstance(task.id, str)) == ("working", True)
    assert (task.result(60), task.status, log()[-1]["outcome"]) == (8, "completed", "ok")
    task.cancel()
    assert task.result() == 8


def test_a_wait_that_times_out_leaves_the_task_and_cancel_ends_it(url):
    connect("f", url)
    task = tools.f.stall.start()
    eventually(lambda: "started" in tools.f.history())
    with pytest.raises(CallTimeout, match="It goes on"):
        task.result(0.2)
    assert task.status == "working"
    task.cancel()
    with pytest.raises(ToolError, match="was cancelled"):
        task.result()
    assert (task.status, servers["f"].task(task.id).status) == ("cancelled", "cancelled")


def test_another_process_picks_a_task_up_and_answers_its_question(url):
    connect("f", url)
    task = tools.f.greet.start()
    eventually(lambda: task.status == "input_required")
    disconnect()
    code = (
        "from mcp_notebook import connect\n"
        f"server = connect('f', {url!r}, on_question=lambda question: {{'name': 'Ada'}})\n"
        f"print(server.task({task.id!r}).result(60).value)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True, timeout=120) == "Hello, Ada\n"


def test_a_models_call_waits_for_its_task(url):
    connect("f", url)
    assert model_tools("f.double").call("f__double", '{"n": 2}') == 4


def test_an_unknown_id_is_said_at_once(url):
    with pytest.raises(ToolError, match="does not know task nope, which may have expired"):
        connect("f", url).task("nope")


def test_the_old_design_is_started_found_by_its_id_and_cancelled():
    server = connect("e", everything(), on_question=lambda _: {"interpretation": "snake"})
    assert "task" in next(line for line in repr(tools.e).splitlines() if "simulateResearchQuery" in line)
    asking, other = (
        tools.e.simulateResearchQuery.start(topic="python", ambiguous=each) for each in (True, False)
    )
    assert server.task(other.id).result(60).text.startswith("# Research Report: python")
    assert "python (snake)" in asking.result(60).text
    (last := tools.e.simulateResearchQuery.start(topic="x")).cancel()
    assert server.task(last.id).status == "cancelled"


def test_a_server_without_tasks_answers_in_the_background(github):
    task = github.getIssue.start(issue_number=2)
    assert (task.result(60)["title"], task.id) == ("Add a dark theme", None)
    with pytest.raises(ToolError, match="no issue 99"):
        github.getIssue.start(issue_number=99).result(60)
    with pytest.raises(InvalidArguments):
        github.getIssue.start(number=2)
