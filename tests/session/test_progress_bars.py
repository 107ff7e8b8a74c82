"""Whatever takes a while shows progress: in a cell, and on a terminal's stderr."""

import contextlib
import os
import pty
import re
import select
import termios
import threading

import pytest

from mcp_notebook import CallTimeout, connect, tools
from mcp_notebook.api.default import session
from mcp_notebook.client.request_context import Progress
from tests.support.tools import eventually, unruly

ERASE = "\r\x1b[K"


@contextlib.contextmanager
def terminal(columns=80):
    """Makes stderr a real terminal, and gives the function that reads all that was written to it."""
    screen, device = pty.openpty()
    termios.tcsetwinsize(device, (24, columns))
    seen = bytearray()

    def written():
        while select.select([screen], [], [], 0.1)[0]:
            seen.extend(os.read(screen, 4096))
        return seen.decode()

    with (
        os.fdopen(screen),
        os.fdopen(device, "w", encoding="utf-8") as file,
        contextlib.redirect_stderr(file),
    ):
        yield written


@pytest.fixture(autouse=True)
def _server(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    connect("u", unruly())


def test_a_servers_progress_is_a_bar_that_is_erased_at_the_end():
    with terminal() as written:
        tools.u.slow(steps=4)
        assert f"{ERASE}[###############-----] slow: 3 of 4{ERASE}" in written()
        assert written().endswith(ERASE)
        assert "\n" not in written()


def test_a_log_and_a_dumb_terminal_get_no_bar(capsys, monkeypatch):
    tools.u.slow(steps=2)
    assert capsys.readouterr() == ("", "")
    monkeypatch.setenv("TERM", "dumb")
    with terminal() as written:
        tools.u.slow(steps=2)
        assert written() == ""


def test_a_call_that_reports_nothing_shows_its_seconds():
    with terminal() as written:
        with pytest.raises(CallTimeout):
            tools.u.hang.options(timeout=3.5)()
        assert re.fullmatch(r"(\r\x1b\[Khang: [2-9] s)+\r\x1b\[K", written())


def test_busy_work_shows_its_seconds_and_leaves_no_thread():
    threads = threading.active_count()
    with terminal() as written:
        with session.computing("Checking"):
            eventually(lambda: re.search(r"Checking: \d+ s", written()))
        assert written().endswith(ERASE)
    assert threading.active_count() <= threads


@pytest.mark.parametrize(
    ("progress", "line"),
    [
        (Progress(1, None, "two\nlines \x1b[2Jand a wipe"), "t: two lines and a wipe"),
        (Progress(1, None, "語" * 50), "t: " + "語" * 13),
        (Progress(7, 2, "far"), "[####################] t: far"),
        (Progress(-1, 2, "-1"), "[--------------------] t: -1"),
        (Progress(float("nan"), 2, "nan"), "[--------------------] t: nan"),
    ],
)
def test_whatever_a_server_reports_stays_on_one_line(progress, line):
    with terminal(columns=30) as written, contextlib.closing(session.console.progress_bar("t")) as bar:
        bar.update(progress)
        assert written() == ERASE + line


def test_a_message_takes_the_bars_place():
    with terminal() as written:
        session.console.progress_bar("t").update(Progress(1, None, None))
        session.console.tell("A warning.")
        assert written() == f"{ERASE}t: 1{ERASE}A warning.\r\n"


@pytest.mark.parametrize(
    ("code", "label"),
    [
        (
            "%mcp_connect late --timeout 3.5 sleep 60",
            "Connecting to late",
        ),
        (
            "import time\nfrom mcp_notebook.api.default import session\n"
            "with session.computing('Checking'): time.sleep(3.5)",
            "Checking",
        ),
    ],
    ids=["waiting", "computing"],
)
def test_a_cell_shows_the_seconds_and_is_then_cleared(kernel, code, label):
    cell = kernel.attempt(code)
    [shown] = cell.of_type("display_data")
    assert re.search(rf"<progress .*{label}: \d+ s", shown["data"]["text/html"])
    assert cell.of_type("update_display_data")[-1]["data"] == {"text/plain": ""}
