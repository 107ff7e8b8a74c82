"""A file reads alike however it was saved."""

import json

import pytest
import yaml

from mcp_notebook import McpNotebookError, connect, tools
from tests.support.launch_server import ENTRY

TEXT = "Привет,\xa0café 🌍"
COMMAND = [ENTRY["command"], *ENTRY["args"]]
CONFIG = {"mcpServers": {"m": ENTRY | {"env": {"GREETING": f"{TEXT}\n{TEXT}"}}}}
CONFIGS = {
    "config.json": json.dumps(CONFIG, indent=2, ensure_ascii=False),
    "config.yaml": yaml.safe_dump(CONFIG, allow_unicode=True),
    "config.toml": (
        f"[mcp_servers.m]\ncommand = {json.dumps(ENTRY['command'])}\nargs = {json.dumps(ENTRY['args'])}\n"
        f"env.GREETING = '''{TEXT}\n{TEXT}'''\n"
    ),
}
SCHEMA = {"title": "Pet", "type": "object", "description": f"{TEXT}\n{TEXT}"}
SCHEMAS = {
    "pet.json": json.dumps(SCHEMA, indent=2, ensure_ascii=False),
    "pet.yaml": f"title: Pet\ntype: object\ndescription: |-\n  {TEXT}\n  {TEXT}\n",
}


@pytest.fixture(
    params=[("utf-8", "\n"), ("utf-8", "\r\n"), ("utf-8-sig", "\n"), ("utf-16", "\r\n"), ("utf-16-be", "\n")],
    ids=["plain", "crlf", "bom", "utf-16", "utf-16-be"],
)
def saved(request, tmp_path):
    def save(name, text):
        encoding, newline = request.param
        (tmp_path / name).write_text(text, encoding=encoding, newline=newline)
        return tmp_path / name

    return save


@pytest.mark.parametrize("name", CONFIGS)
def test_a_config_reads_alike(saved, name):
    connect(config=saved(name, CONFIGS[name]))
    assert tools.m.read()["env"]["GREETING"] == f"{TEXT}\n{TEXT}"


@pytest.mark.parametrize("name", SCHEMAS)
def test_a_schema_reads_alike(saved, name):
    connect("pets", saved(name, SCHEMAS[name]))
    assert tools.pets["Pet"].schema == SCHEMA


def test_an_env_file_reads_alike(saved):
    connect("m", COMMAND, env_file=saved(".env", f'FIRST={TEXT}\n# two lines\nLAST="{TEXT}\n{TEXT}"\n'))
    env = tools.m.read()["env"]
    assert (env["FIRST"], env["LAST"]) == (TEXT, f"{TEXT}\n{TEXT}")


@pytest.mark.parametrize(
    ("text", "encoding"), [("Привет", "cp1251"), ("café", "cp1252"), ("猫", "shift_jis")]
)
def test_a_file_in_another_encoding_is_refused(tmp_path, text, encoding):
    (tmp_path / ".env").write_text(f"PASSWORD={text}\n", encoding=encoding)
    with pytest.raises(McpNotebookError, match="Save it as UTF-8"):
        connect("m", COMMAND, env_file=tmp_path / ".env")
