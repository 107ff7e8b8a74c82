"""An endpoint that fails after a tool has run."""

import pytest

from mcp_notebook import ConnectError, ask
from tests.support.endpoints import calls, in_turn

REPLIES = (calls("github__create_issue", {"title": "a"}), (400, {"error": "too long"}))


def test_the_error_names_the_calls_and_carries_the_trial(github):
    with (
        in_turn(*REPLIES) as model,
        pytest.raises(ConnectError, match=r"github\.create_issue \(1 call") as raised,
    ):
        ask("File it.", allow="github", base_url=model.url)
    trial = raised.value.trial
    assert (trial.ending, trial.passed, trial.calls[0]["result"]["number"]) == ("endpoint error", False, 4)
    assert "Try again" not in str(raised.value)


def test_the_magic_binds_the_trial(kernel):
    kernel.run("%mcp_connect github --demo")
    with in_turn(*REPLIES) as model:
        kernel.run(f"%config McpNotebook.base_url = {model.url!r}")
        cell = kernel.attempt("%%mcp_ask --allow github -o trial\nFile it.")
    assert "These had run" in cell.error
    assert "endpoint error" in kernel.run("print(trial.ending)").text
