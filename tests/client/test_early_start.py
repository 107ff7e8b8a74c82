"""The first server's program starts before the SDK is imported."""

import os
import shlex
import subprocess
import sys

from mcp.client.stdio import DEFAULT_INHERITED_ENV_VARS, get_default_environment

from mcp_notebook.client.launching import inherited_variables
from tests.support.tools import unruly

# Holds up the import of the SDK until the server has written its process id to a file.
_HELD_IMPORT = """
import os, signal, sys, time, mcp_notebook
from pathlib import Path

PATIENCE = 60

class Held:
    def find_spec(self, name, *_):
        if name == "mcp":
            deadline = time.monotonic() + PATIENCE
            while not Path("pid").exists():
                assert time.monotonic() < deadline, "the server was not started"
                time.sleep(0.02)
            meanwhile()

def meanwhile(): pass
sys.meta_path.insert(0, Held())
"""


def first_connection(folder, server, program):
    """Runs the program in a new Python, in which `COMMAND` starts the shell script `server`."""
    command = ["sh", "-c", f"echo $$ > new; {server}"]
    text = f"{_HELD_IMPORT}\nCOMMAND = {command}\n{program}"
    ran = subprocess.run(
        [sys.executable, "-c", text], cwd=folder, capture_output=True, text=True, timeout=170, check=False
    )
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


def test_what_it_sends_during_the_import_is_not_lost(tmp_path):
    note = '{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"early"}}'
    server = f"echo '{note}'; mv new pid; exec {shlex.join(unruly())}"
    shown = first_connection(
        tmp_path, server, "mcp_notebook.connect('u', COMMAND)\nprint(mcp_notebook.log('u'))"
    )
    assert "info: early" in shown


def test_one_that_exits_during_the_import_is_reported_with_its_output(tmp_path):
    program = """
try: mcp_notebook.connect("u", COMMAND, protocol="legacy")
except mcp_notebook.ConnectError as error: print(error)
"""
    shown = first_connection(tmp_path, "echo no token >&2; mv new pid; exit 3", program)
    assert shown.startswith("u exited with status 3 before it answered. Its last output:\n  no token")


def test_an_interrupt_during_the_import_ends_it(tmp_path):
    program = """
signal.signal(signal.SIGINT, signal.default_int_handler)
def meanwhile(): os.kill(os.getpid(), signal.SIGINT)
try: mcp_notebook.connect("u", COMMAND)
except KeyboardInterrupt:
    import psutil
    deadline = time.monotonic() + PATIENCE
    while psutil.pid_exists(int(Path("pid").read_text())) and time.monotonic() < deadline:
        time.sleep(0.02)
    print("running" if time.monotonic() >= deadline else "ended")
"""
    assert first_connection(tmp_path, "mv new pid; exec sleep 600", program) == "ended\n"


def test_it_inherits_the_variables_that_the_sdk_would_pass(monkeypatch):
    for name in (*DEFAULT_INHERITED_ENV_VARS, "API_TOKEN"):
        monkeypatch.setenv(name, os.environ.get(name, "set"))
    monkeypatch.setenv("TERM", "() { a function; }")
    assert inherited_variables() == get_default_environment()
