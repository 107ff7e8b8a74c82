"""Each way in which a local server can fail, and that the next call works."""

import logging
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from mcp_notebook import (
    CallTimeout,
    ConnectError,
    ConnectionLost,
    SchemaError,
    ToolError,
    connect,
    disconnect,
    servers,
    tools,
)
from mcp_notebook.api.default import session
from mcp_notebook.client import request_context, stdio
from mcp_notebook.client.addresses import Command
from mcp_notebook.client.launching import launch_of
from mcp_notebook.errors import McpNotebookWarning, UsageError
from tests.support.tools import eventually, is_running, unruly


def works():
    return tools.u.echo(a=1).data == {"a": 1}


def test_both_eras_connect_and_call(era):
    server = connect("u", unruly(era))
    assert server.info["protocol"] == {"old": "2025-06-18", "new": "2026-07-28"}[era]
    assert works()


def test_a_missing_command_and_a_missing_directory_are_told_apart(tmp_path):
    with pytest.raises(ConnectError, match="the command no-such-program was not found"):
        connect("u", ["no-such-program"])
    with pytest.raises(ConnectError, match=r"the directory .*gone does not exist"):
        connect("u", unruly(), cwd=tmp_path / "gone")
    assert list(servers) == []


def test_a_server_that_exits_at_start_reports_its_status_and_stderr():
    with pytest.raises(ConnectError) as raised:
        connect("u", unruly("old", "exits"))
    assert str(raised.value) == (
        "u exited with status 1 before it answered. Its last output:\n"
        "  API_TOKEN is not set\n"
        "A server inherits only a few variables. Pass one with env={'API_TOKEN': …}."
    )


def test_a_python_file_that_starts_no_server_is_told_so(tmp_path):
    (tmp_path / "shop.py").write_text("server = object()")
    with pytest.raises(ConnectError, match=r"status 0 .*\n.*server\.run\(\)"):
        connect("u", tmp_path / "shop.py")


def test_a_server_that_never_answers_times_out():
    with pytest.raises(ConnectError, match="did not answer within 1 s"):
        connect("u", unruly("old", "silent"), timeout=1)


def test_a_server_gets_only_the_variables_and_directory_that_it_is_given(tmp_path, monkeypatch):
    monkeypatch.setenv("PRIVATE", "1")
    connect("u", unruly(), env={"GIVEN": "2"}, cwd=tmp_path)
    seen = tools.u.env().data
    assert (seen["env"]["GIVEN"], "PRIVATE" in seen["env"], seen["cwd"]) == ("2", False, str(tmp_path))


def test_a_banner_on_stdout_goes_to_our_log(era):
    connect("u", unruly(era, "banner"))
    assert works()
    assert session.find("u").connection.log.text("stdout") == "Unruly server {v1} is starting"


@pytest.mark.parametrize("habit", ["ignores-discover", "crashes-on-discover"])
def test_a_server_that_cannot_take_discover_is_spared_it_until_it_restarts_or_moves(habit, tmp_path):
    def offers_discover(name, **options):
        (tmp_path / "greetings").write_text("")
        connect(name, unruly("old", habit), env={"GREETINGS": tmp_path / "greetings"}, **options)
        assert tools[name].echo(a=1).data == {"a": 1}
        return "server/discover" in (tmp_path / "greetings").read_text()

    assert offers_discover("first")
    assert not offers_discover("second")
    assert offers_discover("second", restart=True)
    assert offers_discover("elsewhere", cwd=tmp_path)


def test_a_slow_start_is_not_taken_for_silence(era):
    server = connect("u", unruly(era, "slow-start"))
    assert server.info["protocol"] == {"old": "2025-06-18", "new": "2026-07-28"}[era]


def test_a_protocol_can_be_insisted_on():
    with pytest.raises(ConnectError, match="does not speak protocol 2026-07-28"):
        connect("u", unruly("old"), protocol="modern")
    assert (
        connect("t", [sys.executable, "-m", "mcp_server_time"], protocol="legacy").info["protocol"]
        == "2025-11-25"
    )


@pytest.mark.parametrize("tool", ["hang", "truncate"])
def test_a_call_with_no_whole_answer_times_out_and_is_cancelled(era, tool):
    connect("u", unruly(era))
    pid = tools.u.pid().data
    with pytest.raises(CallTimeout, match=r"did not answer \w+ within 0\.3 s"):
        tools.u[tool].options(timeout=0.3)()
    assert (tools.u.cancelled().data, tools.u.pid().data) == (1, pid)


def test_a_server_that_stays_frozen_is_restarted():
    connect("u", unruly())
    pid = tools.u.pid().data
    with pytest.raises(CallTimeout):
        tools.u.freeze.options(timeout=0.3)()
    assert works()
    assert not is_running(pid)


def test_progress_extends_the_deadline_but_not_for_ever(era, monkeypatch):
    connect("u", unruly(era))
    assert tools.u.slow.options(timeout=1.5)(steps=10).text == "done"
    monkeypatch.setattr(request_context, "LONGEST_CALL", 1)
    with pytest.raises(CallTimeout):
        tools.u.slow.options(timeout=1)(steps=50)


def test_a_server_that_dies_mid_call_reports_its_stderr_and_is_not_asked_again(era, tmp_path):
    connect("u", unruly(era))
    with pytest.raises(
        ConnectionLost, match=r"(?s)exited with status 3 during die.*out of cheese.*not repeated"
    ):
        tools.u.die(ledger=tmp_path / "ledger")
    assert servers["u"].state == "lost"
    assert works()
    assert (tmp_path / "ledger").read_text() == "ran\n"
    assert servers["u"].state == "connected"


def test_a_grandchild_that_holds_stdout_hides_no_death_and_is_ended_too(era):
    connect("u", unruly(era))
    with pytest.raises(ConnectionLost, match="exited with status 3") as raised:
        tools.u.dieLeavingChild()
    child = int(str(raised.value).split("child ")[-1].split()[0])
    eventually(lambda: not is_running(child))
    assert works()


def test_a_server_that_was_killed_while_idle_is_started_again():
    connect("u", unruly())
    os.kill(tools.u.pid().data, signal.SIGKILL)
    eventually(lambda: servers["u"].state == "lost")
    assert works()


def test_malformed_tools_are_set_aside(era):
    server = connect("u", unruly(era, "bad-tool"))
    assert len(server.problems) == 3
    with pytest.raises(SchemaError, match="lacks the field inputSchema"):
        tools.u.noSchema()
    assert tools.u.noSchema.options(validate=False)(a=1).data == {"a": 1}
    assert works()


@pytest.mark.parametrize("habit", ["pages", "cursor-loop"])
def test_pages_are_followed_but_not_in_circles(era, habit):
    server = connect("u", unruly(era, habit))
    assert (len(tools.u), server.problems) == (20, [])


def test_a_result_that_breaks_its_schema_is_kept_with_a_warning(era):
    connect("u", unruly(era))
    with pytest.warns(McpNotebookWarning, match='count: expected an integer, got "many"'):
        assert tools.u.wrongResult().data == {"count": "many"}


def test_an_unknown_kind_of_block_is_kept(era):
    connect("u", unruly(era))
    result = tools.u.unknownBlock()
    assert (result.content[0], result.text) == ({"type": "hologram", "depth": 3}, "beside it")


@pytest.mark.parametrize("value", [float("nan"), "\ud800"], ids=["nan", "surrogate"])
def test_what_json_cannot_hold_is_never_sent(era, value):
    connect("u", unruly(era))
    with pytest.raises(ValueError, match="was not called"):
        tools.u.echo.options(validate=False)(a=value)
    assert tools.u.calls().data == ["calls"]


@pytest.mark.parametrize(
    ("tool", "reason"), [("fail", "no such room"), ("refuse", "the database is on fire")]
)
def test_a_failure_carries_its_result(era, tool, reason):
    connect("u", unruly(era))
    with pytest.raises(ToolError, match=reason) as raised:
        tools.u[tool]()
    assert raised.value.result.text == reason


def test_a_message_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(stdio, "LARGEST_MESSAGE", 1_000_000)
    connect("u", unruly())
    with pytest.raises(ConnectionLost, match="over the limit of 1 MB"):
        tools.u.large(size=3_000_000)
    assert works()


def test_a_new_tool_is_there_on_the_next_line(era):
    connect("u", unruly(era))
    tools.u.grow()
    assert "UGrownToolParams" in tools.u.grownTool.typescript


def test_a_question_is_declined_when_nobody_can_be_asked(era):
    connect("u", unruly(era))
    assert tools.u.ask().data == {"action": "decline"}


def test_one_stuck_server_delays_no_other_and_threads_get_their_own_answers():
    connect("stuck", unruly())
    connect("u", unruly())
    with ThreadPoolExecutor(9) as pool:
        stuck = pool.submit(tools.stuck.hang)
        answers = list(pool.map(lambda n: tools.u.echo(n=n)["n"], range(200)))
        assert not stuck.done()
        disconnect("stuck")
        with pytest.raises(ConnectionLost, match="was disconnected during hang"):
            stuck.result(20)
    assert answers == list(range(200))


def test_disconnecting_ends_a_server_that_ignores_every_polite_request():
    connect("u", unruly("old", "stubborn"))
    pid = tools.u.pid().data
    disconnect("u")
    assert not is_running(pid)


def test_connecting_again_keeps_a_healthy_server_unless_something_differs():
    connect("u", unruly())
    first = tools.u.pid().data
    connect("u", unruly())
    assert tools.u.pid().data == first
    connect("u", unruly(), env={"A": "1"})
    assert not is_running(first)


def test_a_failed_replacement_leaves_the_old_server():
    connect("u", unruly())
    with pytest.raises(ConnectError):
        connect("u", ["no-such-program"])
    assert works()


def test_tools_can_be_filtered():
    connect("u", unruly(), include=["die*", "echo"], exclude=["dieLeavingChild"])
    assert list(tools.u) == ["echo", "die"]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_child_is_refused_and_does_not_hang():
    connect("u", unruly())
    if (child := os.fork()) == 0:
        signal.alarm(20)
        try:
            tools.u.echo()
        except UsageError:
            os._exit(42)
        finally:
            os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 42
    assert works()


def test_a_blocking_call_on_the_loop_thread_is_refused():
    connect("u", unruly())

    async def blocking(_):
        tools.u.echo()

    with pytest.raises(UsageError, match="would wait for itself"):
        session.wait(blocking)


def test_a_container_gets_its_secrets_by_environment_and_not_by_command_line(tmp_path, monkeypatch):
    stand_in = tmp_path / "docker"  # no Docker engine is needed: this records its words and runs the rest
    stand_in.write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/words\nshift 7\nexec "$@"\n')
    stand_in.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    connect("u", unruly(), container="box", env={"API_TOKEN": "hunter2hunter2"}, cwd="/app")
    assert tools.u.env().data["env"]["API_TOKEN"] == "hunter2hunter2"
    assert (tmp_path / "words").read_text().split() == [
        "exec",
        "-i",
        "-e",
        "API_TOKEN",
        "-w",
        "/app",
        "box",
        *unruly(),
    ]


def test_a_container_s_variables_do_not_steer_the_docker_client(tmp_path, monkeypatch):
    (tmp_path / "docker").touch(0o755)
    monkeypatch.setenv("DOCKER_HOST", "ours")
    given = {"PATH": "/app/bin", "DOCKER_HOST": "theirs", "HOME": "/app"}
    launch = launch_of(Command(("server",), given, container="box"), {"PATH": str(tmp_path)})
    assert (
        " ".join(launch.argv[1:]) == "exec -i -e PATH=/app/bin -e DOCKER_HOST=theirs -e HOME=/app box server"
    )
    assert [launch.env.get(name) for name in given] == [str(tmp_path), "ours", None]


def test_a_logger_of_the_user_s_that_is_named_client_is_left_alone():
    connect("u", unruly())
    assert (logging.getLogger("client").propagate, logging.getLogger("client").handlers) == (True, [])


@pytest.mark.parametrize(
    ("command", "advice"),
    [("A=1", "Put --env before"), ("sh -c true", "not as one quoted string"), ("./here", "starts from")],
)
def test_a_command_that_was_written_wrongly_is_told_how(command, advice, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "here").touch()
    (tmp_path / "elsewhere").mkdir()
    with pytest.raises(ConnectError, match=advice):
        connect("u", [command], cwd="elsewhere")


def test_certificate_settings_are_inherited_so_that_a_server_can_download_itself(monkeypatch):
    monkeypatch.setenv("NODE_EXTRA_CA_CERTS", "company.pem")
    connect("u", unruly())
    assert tools.u.env()["env"]["NODE_EXTRA_CA_CERTS"] == "company.pem"


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ({"result": None}, "u sent a malformed message"),
        ({"error": {"code": -5, "message": "full", "data": {"disk": 2}}}, r'full \(error -5: \{"disk": 2'),
    ],
)
def test_an_odd_answer_fails_the_call_at_once_with_its_cause(era, answer, message):
    connect("u", unruly(era))
    with pytest.raises(ToolError, match=message):
        tools.u.verbatim(answer)
    assert works()


def test_a_dead_servers_error_leaves_out_what_it_printed_at_its_start(era):
    connect("u", unruly(era, "banner"))
    with pytest.raises(ConnectionLost, match="Its last output:\n  out of cheese\n"):
        tools.u.die()
