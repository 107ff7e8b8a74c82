"""What a config's command is given."""

import pytest

from mcp_notebook import ConnectError, connect, tools
from tests.support.launch_server import ENTRY


@pytest.fixture(autouse=True)
def _environment(monkeypatch):
    monkeypatch.setenv("AUTH", "the kernel's")
    monkeypatch.setenv("REGION", "north")


def launched(*args, under="mcpServers", **entry):
    connect(config={under: {"m": ENTRY | {"args": [*ENTRY["args"], *args]} | entry}})
    return tools.m.read().value


def test_an_entrys_own_env_fills_a_variable_before_the_kernels():
    given = launched(
        "${AUTH}", "${env:AUTH}", "${ONLY_HERE}", env={"AUTH": "its own", "ONLY_HERE": "${AUTH}!"}
    )
    assert given["args"] == ["its own", "the kernel's", "its own!"]


def test_an_entrys_env_file_fills_a_variable_before_the_kernels(tmp_path):
    (tmp_path / "m.env").write_text("AUTH='from ${the} file'\nREGION=east")
    given = launched("${AUTH}", "${REGION}", envFile="m.env", env={"REGION": "south"})
    assert given["args"] == ["from ${the} file", "south"]


def test_a_variable_that_names_itself_is_the_kernels():
    given = launched("${REGION}", env={"REGION": "${REGION}-west"})
    assert (given["args"], given["env"]["REGION"]) == (["north-west"], "north-west")


def test_a_default_may_hold_variables_and_braces():
    given = launched("${UNSET:-${ALSO_UNSET:-${REGION}}/notes}", "${REGION:-${UNSET}}", '${UNSET:-{"a": 1}}')
    assert given["args"] == ["north/notes", "north", '{"a": 1}']


def test_codex_passes_on_only_the_variables_that_are_set():
    env = launched(under="mcp_servers", env_vars=["REGION", "UNSET"])["env"]
    assert (env["REGION"], "UNSET" in env) == ("north", False)


def test_goose_needs_each_of_its_keys():
    with pytest.raises(ConnectError, match="UNSET is not set"):
        launched(under="extensions", env_keys=["UNSET"])


def test_clines_command_may_be_nested_under_transport():
    connect(config={"mcpServers": {"m": {"transport": ENTRY | {"type": "stdio", "env": {"A": "b"}}}}})
    assert tools.m.read()["env"]["A"] == "b"
