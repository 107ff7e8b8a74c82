import json
import shutil

import pytest

from tests.support.tools import ROOT, cli, unruly

SAMPLE = (ROOT / "tests/samples/snapshot-format-2.json").read_text()


@pytest.mark.parametrize(
    ("name", "text", "what"),
    [
        ("work.ipynb", '{"cells": [], "nbformat": 4}', "a notebook"),
        ("run.json", SAMPLE, "a snapshot"),
        ("cut-off", SAMPLE[:200], "a snapshot"),
        ("mcp.json", '{"mcpServers": {"a": {"command": "a"}}}', "a config"),
        ("vars.txt", "MODE=fast\n", "a file of the server"),
    ],
    ids=lambda value: value[:12],
)
def test_output_never_replaces_a_file_that_is_worth_keeping(tmp_path, name, text, what):
    (tmp_path / "vars.txt").touch()
    (tmp_path / name).write_text(text)
    done = cli("types", "--env-file", "vars.txt", "-o", name, "--", *unruly(), cwd=tmp_path)
    assert (bool(done.returncode), (tmp_path / name).read_text()) == (True, text)
    assert f"{name} is {what}" in done.stderr


def test_output_never_replaces_the_config_that_is_being_read(tmp_path):
    program, *arguments = unruly()
    text = json.dumps({"mcpServers": {"a": {"command": program, "args": arguments}}})
    (tmp_path / "servers").write_text(text)
    done = cli("types", "--config", "servers", "-o", "servers", cwd=tmp_path)
    assert ("is a file of the server a" in done.stderr, (tmp_path / "servers").read_text()) == (True, text)


def test_output_never_replaces_a_file_that_the_config_takes_a_value_from(tmp_path):
    entry = {"type": "local", "command": unruly(), "environment": {"API_KEY": "{file:key.txt}"}}
    (tmp_path / "opencode.json").write_text(json.dumps({"mcp": {"u": entry}}))
    (tmp_path / "key.txt").write_text("the only copy")
    done = cli("types", "--config", "opencode.json", "-o", "key.txt", cwd=tmp_path)
    assert "key.txt is a file of the server u" in done.stderr
    assert (tmp_path / "key.txt").read_text() == "the only copy"


def test_output_replaces_its_own_earlier_json(tmp_path):
    shutil.copy(ROOT / "tests/samples/snapshot-format-2.json", tmp_path / "lamp.json")
    for _ in range(2):
        assert cli("openapi", "lamp.json", "-o", "api.json", cwd=tmp_path).returncode == 0
