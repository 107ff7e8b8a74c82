"""A plain call to a tool that runs as a task, in both designs."""

import _thread
import itertools

import pytest

from mcp_notebook import CallTimeout, ConnectionLost, ToolError, connect, disconnect, tools
from mcp_notebook.api.default import session
from mcp_notebook.session.console import Console
from mcp_notebook.session.progress import ProgressBar
from tests.support.scripted import ECHO, Status, error, result, scripted_over
from tests.support.tools import ROOT, STRING, TASKS_PYTHON, eventually, everything, need, obj

FORM = {"message": "Who?", "requestedSchema": obj(["name"], name=STRING)}


class Person(Console, ProgressBar):
    """Types `answer` at each prompt, and keeps the progress that was shown."""

    can_ask = True

    def __init__(self):
        self.answer, self.prompts, self.shown = "Ada", [], []

    def ask(self, prompt, is_password=False):
        self.prompts.append(prompt)
        return self.answer

    def progress_bar(self, label):
        return self

    def update(self, progress):
        self.shown.append(progress.message)


@pytest.fixture
def person(monkeypatch):
    monkeypatch.setattr(session, "console", Person())
    return session.console


@pytest.fixture
def fastmcp():
    need(TASKS_PYTHON.exists(), "fastmcp-tasks, which scripts/test installs")
    command = [str(TASKS_PYTHON), str(ROOT / "tests/support/task_server.py")]
    connect("f", command, env={"FASTMCP_CHECK_FOR_UPDATES": "off"})
    return tools.f


def test_server_everything_runs_a_task_that_asks_a_question(person):
    connect("e", everything())
    person.answer = "snake"
    report = tools.e.simulateResearchQuery(topic="python", ambiguous=True)
    assert report.text.startswith("# Research Report: python (snake)")
    assert "Gathering sources..." in person.shown


def test_a_task_of_server_everything_is_cancelled_by_an_interrupt(person):
    connect("e", everything())
    person.update = lambda _: _thread.interrupt_main()
    with pytest.raises(KeyboardInterrupt):
        tools.e.simulateResearchQuery(topic="x")
    [call] = session.history.calls(with_running=True)
    eventually(lambda: any('"status":"cancelled"' in message.text for message in list(call.messages)))


def test_fastmcp_runs_tasks_to_the_end_with_a_question_and_cancelled(fastmcp, person):
    assert (fastmcp.double(n=21).value, "Doubling" in person.shown) == (42, True)
    assert fastmcp.greet().value == "Hello, Ada"
    with pytest.raises(CallTimeout):
        fastmcp.stall.options(timeout=2)()
    eventually(lambda: fastmcp.history().value == "started cancelled")


class Task:
    """Makes a scripted server run `echo` as a task. Each poll takes the next of `polls`."""

    def __init__(self, server, era):
        self.server, self.era, self.interval = server, era, 20
        self.polls = [self.state("working"), self.state("completed")]
        server.tools = [ECHO | {"execution": {"taskSupport": "required"}}]
        server.capabilities["tasks"] = {"requests": {"tools": {"call": {}}}}
        server.answers |= {
            "tools/call": self.start,
            "tasks/get": self.poll,
            "tasks/result": result(structuredContent={"a": 1}),
            "tasks/update": result(),
            "tasks/cancel": result(),
        }

    def state(self, status, **fields):
        fields["pollInterval" if self.era == "old" else "pollIntervalMs"] = self.interval
        if status == "completed" and self.era == "new":
            fields["result"] = {"structuredContent": {"a": 1}}
        return result(taskId="t1", status=status, **fields)

    def start(self, params):
        created = self.state("working")["result"]
        if self.era == "old":
            return result(task=created) if "task" in params else error("a task is required", -32601)
        declared = params["_meta"]["io.modelcontextprotocol/clientCapabilities"]["extensions"]
        assert declared["io.modelcontextprotocol/tasks"] == {}
        return result(resultType="task", **created)

    def poll(self, _):
        answer = self.polls.pop(0) if self.polls[1:] else self.polls[0]
        return answer() if callable(answer) else answer

    def call(self, **options):
        connect("s", self.server.source)
        return tools.s.echo.options(**options)()

    def count(self, method):
        return len(self.server.params_of(method))


@pytest.fixture
def task(piped, era):
    return Task(piped, era)


def test_a_task_shows_its_status_and_gives_its_result(task, person):
    def after(shown, answer):
        return lambda: eventually(lambda: shown in person.shown) or answer

    task.polls = [task.state("working", statusMessage="Step 1"), after("Step 1", task.state("completed"))]
    assert task.call().data == {"a": 1}
    assert (person.shown, task.count("tools/call"), task.count("tasks/cancel")) == (
        ["working", "Step 1"],
        1,
        0,
    )


def test_a_task_runs_for_each_row_of_a_batch(task):
    connect("s", task.server.source)
    assert [each.data for each in tools.s.echo.map([{"n": 1}, {"n": 2}])] == [{"a": 1}] * 2
    assert task.count("tools/call") == 2


def test_a_task_runs_from_typescript(task, kernel):
    kernel.run(f"import mcp_notebook; mcp_notebook.connect('s', {task.server.source!r})")
    printed = kernel.run("%%mcp_ts\nconsole.log(JSON.stringify(await tools.s.echo({})));").text
    assert '{"a":1}' in printed


def test_a_task_s_result_is_recorded_and_replayed(task, tmp_path):
    connect("s", task.server.source, record=tmp_path / "s.json")
    tools.s.echo()
    disconnect()
    connect("s", tmp_path / "s.json")
    assert tools.s.echo().data == {"a": 1}


def test_progress_under_the_call_s_token_is_shown_while_the_task_runs(task, person):
    def report():
        token = task.server.params_of("tools/call")[0]["_meta"]["progressToken"]
        task.server.notify("notifications/progress", progressToken=token, progress=1, message="Half")
        eventually(lambda: "Half" in person.shown)
        return task.state("completed")

    task.polls = [report]
    assert task.call(timeout=10).data == {"a": 1}


def test_a_stuck_task_is_polled_at_the_server_s_interval_until_it_times_out_and_is_cancelled(task):
    task.interval = 900
    task.polls = [task.state("working")]
    with pytest.raises(CallTimeout):
        task.call(timeout=2)
    assert 1 <= task.count("tasks/get") <= 3
    assert [params["taskId"] for params in task.server.params_of("tasks/cancel")] == ["t1"]


def test_a_changing_status_extends_the_time_out(task):
    task.interval = 250
    task.polls = [
        *(task.state("working", statusMessage=f"Step {n}") for n in range(10)),
        task.state("completed"),
    ]
    assert task.call(timeout=2).data == {"a": 1}


def test_an_interrupt_cancels_the_task(task):
    task.polls = [lambda: _thread.interrupt_main() or task.state("working"), task.state("working")]
    with pytest.raises(KeyboardInterrupt):
        task.call()
    eventually(lambda: task.count("tasks/cancel") == 1)


@pytest.mark.parametrize(
    ("status", "message"),
    [("failed", "The disk is full"), ("cancelled", "task t1 was cancelled on the server: The disk is full")],
)
def test_a_task_that_does_not_complete_gives_the_server_s_reason(task, status, message):
    task.polls = [task.state(status, statusMessage="The disk is full")]
    task.server.answers["tasks/result"] = error("no result is stored", -32603)
    with pytest.raises(ToolError, match=message):
        task.call()


def test_a_failed_task_gives_its_error(task):
    failure = error("no such table", -32602)
    task.polls, task.server.answers["tasks/result"] = [task.state("failed", **failure)], failure
    with pytest.raises(ToolError, match=r"failed: no such table$"):
        task.call()


def test_an_expired_task_is_named_and_not_started_again(task):
    task.polls = [error("Task not found", -32602)]
    with pytest.raises(ToolError, match="s does not know task t1, which may have expired: Task not found"):
        task.call()
    assert task.count("tools/call") == 1


def test_a_disconnection_ends_the_wait(task):
    task.polls = [lambda: disconnect()]
    with pytest.raises(ConnectionLost, match="disconnected during echo"):
        task.call()


def test_a_poll_that_fails_in_transit_is_sent_again_but_the_call_is_not(web, era):
    task = Task(web, era)
    task.polls = [Status(503), Status(429), task.state("completed")]
    assert (task.call().data, task.count("tools/call")) == ({"a": 1}, 1)


def test_a_task_is_not_started_again_in_a_new_session():
    with scripted_over("json") as server:
        task = Task(server, "old")
        task.polls = [lambda: server.sessions.clear() or task.state("working")]
        with pytest.raises(ToolError, match=r"refused tasks/get for task t1: HTTP 404.*may have run"):
            task.call()
        assert task.count("tools/call") == 1


def test_a_tool_that_only_allows_a_task_is_called_directly():
    with scripted_over("stdio") as server:
        server.capabilities["tasks"] = {"requests": {"tools": {"call": {}}}}
        server.tools = [ECHO | {"execution": {"taskSupport": "optional"}}]
        connect("s", server.source)
        tools.s.echo()
        assert "task" not in server.params_of("tools/call")[0]


def test_a_question_that_several_polls_list_is_asked_once_and_its_answer_is_delivered(person):
    with scripted_over("json", "new") as server:
        task, updates = Task(server, "new"), iter([Status(503), result()])
        asking = task.state(
            "input_required", inputRequests={"q": {"method": "elicitation/create", "params": FORM}}
        )
        task.polls = [*[asking] * 4, task.state("completed")]
        server.answers["tasks/update"] = lambda _: next(updates)
        assert task.call().data == {"a": 1}
        sent = [params["inputResponses"] for params in server.params_of("tasks/update")]
        assert sent == [{"q": {"action": "accept", "content": {"name": "Ada"}}}] * 2
        assert len(person.prompts) == 1


def test_a_task_that_keeps_asking_with_nobody_to_answer_is_cancelled():
    with scripted_over("stdio", "new") as server:
        task, keys = Task(server, "new"), itertools.count()
        question = {"method": "elicitation/create", "params": FORM}
        task.polls = [lambda: task.state("input_required", inputRequests={str(next(keys)): question})]
        with pytest.raises(ToolError, match="asked 10 times in a row"):
            task.call()
        assert task.count("tasks/cancel") == 1
