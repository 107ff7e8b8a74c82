"""A failed request did not run, ran and failed, or may have run. Only the first is ever sent again."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from mcp_notebook import ConnectError, ConnectionLost, McpNotebookError, ToolError, connect, tools
from mcp_notebook.api.default import session
from tests.support.flaky import LOST_SESSIONS, storm
from tests.support.scripted import Status, error, result, scripted_over
from tests.support.tools import eventually

HTML = (("content-type", "text/html"),)


@pytest.fixture
def with_sessions():
    with scripted_over("json") as server:
        connect("s", server.source)
        yield server


@pytest.mark.parametrize(
    ("status", "kind", "did_not_run"),
    [
        (Status(400, error("its reason")), ToolError, False),
        (Status(404, error("its reason")), ToolError, False),
        (Status(500, error("its reason")), ToolError, False),
        (Status(401, error("its reason")), ConnectError, False),
        (Status(429, error("its reason")), ConnectError, False),
        (Status(400, b"its reason"), ToolError, False),
        (Status(422, b'{"detail": "its reason"}'), ToolError, False),
        (Status(502, b"<h1>its <b>reason</b></h1>", HTML), ConnectionLost, False),
        (Status(303, b"its reason", (("location", "/mcp"),)), ConnectionLost, False),
        (Status(403, b"its reason"), ConnectError, True),
        (Status(413, b"its reason"), ConnectError, True),
        (Status(429, b"its reason"), ConnectError, True),
    ],
)
def test_a_status_keeps_its_reason_and_repeats_nothing(web, status, kind, did_not_run):
    connect("s", web.source)
    web.answers["tools/call"] = status
    reason = "its reason" if status.code >= 400 else "a redirect"  # whose body may repeat a secret address
    with pytest.raises(kind, match=reason) as raised:
        tools.s.echo()
    assert (raised.value.did_not_run, len(web.params_of("tools/call"))) == (did_not_run, 1)
    assert raised.value.__cause__ is not None


def test_a_refusal_to_connect_keeps_its_reason_and_guesses_no_other(web):
    web.answers = dict.fromkeys(["server/discover", "initialize"], Status(403, b"Your trial has ended."))
    with pytest.raises(ConnectError) as raised:
        connect("s", web.source)
    assert str(raised.value) == "s answered HTTP 403: Your trial has ended."


def test_a_wait_that_the_server_asks_for_is_passed_on(web):
    connect("s", web.source)
    web.answers["tools/call"] = Status(429, headers=(("retry-after", "7"),))
    with pytest.raises(ConnectError) as raised:
        tools.s.echo()
    assert (raised.value.is_transient, raised.value.retry_after) == (True, 7)


@pytest.mark.parametrize("refusal", LOST_SESSIONS)
def test_every_call_outlives_an_expired_session_and_runs_once(with_sessions, refusal):
    async def many():
        return await asyncio.gather(*(tools.s.echo.aio(n=n) for n in range(20)))

    with_sessions.unknown_session = refusal
    with_sessions.sessions.clear()
    assert [answer["n"] for answer in asyncio.run(many())] == list(range(20))
    assert (len(with_sessions.params_of("tools/call")), len(with_sessions.sessions)) == (20, 1)


def test_a_call_that_is_running_when_its_session_expires_still_gets_its_answer(with_sessions):
    finish = threading.Event()
    with_sessions.answers["tools/call"] = lambda params: result(
        structuredContent=bool(params["arguments"]) and finish.wait(20)
    )
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(tools.s.echo, wait=True)
        eventually(lambda: with_sessions.params_of("tools/call"))
        with_sessions.sessions.clear()
        assert tools.s.echo().data is False
        finish.set()
        assert slow.result(20).data is True


@pytest.mark.parametrize("status", [Status(400, error("row 3 was refused")), Status(404, b"row 3 is gone")])
def test_a_tool_that_fails_and_takes_its_session_with_it_is_not_run_again(with_sessions, status):
    with_sessions.answers["tools/call"] = lambda _: with_sessions.sessions.clear() or status
    with pytest.raises(McpNotebookError, match="row 3") as raised:
        tools.s.echo()
    assert (raised.value.did_not_run, len(with_sessions.params_of("tools/call"))) == (False, 1)


def test_a_server_that_forgets_every_session_is_not_tried_for_ever(with_sessions):
    listed = with_sessions.answers["tools/list"]
    with_sessions.answers["tools/list"] = lambda params: with_sessions.sessions.clear() or listed(params)
    with_sessions.sessions.clear()
    with pytest.raises(ConnectError, match="keeps forgetting its session") as raised:
        tools.s.echo()
    assert (raised.value.did_not_run, with_sessions.params_of("tools/call")) == (True, [])


def test_a_call_that_is_refused_in_its_second_round_has_begun():
    with scripted_over("json", "new") as server:
        server.answers["tools/call"] = lambda params: (
            Status(429) if "requestState" in params else result(resultType="input_required", requestState="a")
        )
        connect("s", server.source)
        with pytest.raises(ConnectError, match="had begun") as raised:
            tools.s.echo()
        assert not raised.value.did_not_run


def test_an_error_that_names_no_request_waits_until_only_one_can_be_meant(piped):
    finish = threading.Event()
    piped.answers["tools/call"] = lambda params: (
        finish.wait(20) and result(structuredContent="fine")
        if params["arguments"]
        else error("locked") | {"id": None}
    )
    connect("s", piped.source)
    with ThreadPoolExecutor(2) as pool:
        innocent = pool.submit(tools.s.echo, wait=True)
        eventually(lambda: piped.params_of("tools/call"))
        meant = pool.submit(tools.s.echo)
        eventually(lambda: len(piped.params_of("tools/call")) == 2)
        with pytest.raises(TimeoutError):
            innocent.result(0.3)
        finish.set()
        assert (innocent.result(20).data, "locked" in str(meant.exception(20))) == ("fine", True)


def test_a_missing_method_under_404_means_no_templates(web):
    web.capabilities["resources"] = {}
    web.answers["resources/templates/list"] = Status(404, error("Method not found", -32601))
    assert connect("s", web.source).resources.templates() == []


def test_a_redirect_to_another_origin_is_named_and_gets_no_headers(web):
    with scripted_over("json") as other:
        moved = Status(307, headers=(("location", other.source),))
        web.answers = dict.fromkeys(["server/discover", "initialize"], moved)
        with pytest.raises(ConnectError, match=f"HTTP 307.*redirects to {other.source}"):
            connect("s", web.source, headers={"X-Key": "private"})
        assert other.received == []


def test_a_reconnect_that_fails_leaves_the_server_that_worked(piped, tmp_path):
    connect("s", piped.source)
    with pytest.raises(ConnectError, match="does not exist"):
        connect("s", piped.source, cwd=tmp_path / "gone")
    assert tools.s.echo(a=1).data == {"a": 1}


def test_a_call_that_did_not_run_is_not_saved_for_replay(web):
    connect("s", web.source)
    web.answers["tools/call"] = lambda params: Status(params["arguments"]["status"])
    for status in (429, 502):
        with pytest.raises(McpNotebookError):
            tools.s.echo(status=status)
    assert [call.arguments for call in session.recorded_calls(session.find("s"))] == [{"status": 502}]


def test_under_random_failures_no_call_runs_twice_and_each_did_not_run_is_true():
    assert set(storm("json", "old", 200)) == {"answered", "did not run", "failed or may have run", "expiries"}
