from pathlib import Path

import pytest

from mcp_notebook.client.addresses import Command, Url
from mcp_notebook.client.settings import ServerSettings
from mcp_notebook.errors import UsageError
from mcp_notebook.masking import mask
from mcp_notebook.sources.configs.config import Config
from mcp_notebook.text.documents import parse_document

URL = "https://maps.example/mcp"
KEY = "key-from-the-environment"


@pytest.fixture(autouse=True)
def _environment(monkeypatch):
    monkeypatch.setenv("MAP_KEY", KEY)


def config(text, path=None, ask=lambda *_: None):
    return Config(parse_document(text, "it"), path, ask)


def command(*argv, cwd=None, container=None, **env):
    return Command(argv, env, cwd, container)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            (
                '{"mcpServers": {"m": {"command": "${UNSET:-maps}", "args": ["$MAP_KEY", 80], '
                '"env": {"K": "${MAP_KEY}"}}}}'
            ),
            ServerSettings("m", command("maps", "$MAP_KEY", "80", K=KEY)),
        ),
        (
            f'{{"mcpServers": {{"m": {{"serverUrl": "{URL}", "headers": {{"A": "${{env:MAP_KEY}}"}}}}}}}}',
            ServerSettings("m", Url(URL, {"A": KEY})),
        ),
        (
            (
                f'{{"mcpServers": {{"m": {{"url": "{URL}", "trust": false, "timeout": 500, '
                '"excludeTools": ["x"]}}}'
            ),
            ServerSettings("m", Url(URL), 0.5, exclude=("m.x",)),
        ),
        (
            '{"mcpServers": {"m": {"command": "maps", "trust": true, "env": {"K": "a-$MAP_KEY"}}}}',
            ServerSettings("m", command("maps", K=f"a-{KEY}")),
        ),
        (
            (
                f'{{"mcpServers": {{"m": {{"type": "streamableHttp", "url": "{URL}", "autoApprove": [], '
                '"timeout": 1200}}}'
            ),
            ServerSettings("m", Url(URL, transport="http"), 1200),
        ),
        (
            (
                f'[mcp_servers.m]\nurl = "{URL}"\nbearer_token_env_var = "MAP_KEY"\n'
                "tool_timeout_sec = 5\nstartup_timeout_sec = 9"
            ),
            ServerSettings("m", Url(URL, {"Authorization": f"Bearer {KEY}"}, "http"), 5, 9),
        ),
        (
            '[mcp_servers.m]\ncommand = "maps"\nenv_vars = [{name = "MAP_KEY"}]\nenabled_tools = ["a"]',
            ServerSettings("m", command("maps", MAP_KEY=KEY), include=("m.a",)),
        ),
        (
            '{"context_servers": {"m": {"command": {"path": "maps", "args": ["${x}"]}}}}',
            ServerSettings("m", command("maps", "${x}")),
        ),
        (
            '{"mcp": {"m": {"type": "local", "command": ["maps", "{env:MAP_KEY}"], "timeout": 900}}}',
            ServerSettings("m", command("maps", KEY), 0.9),
        ),
        (
            f'{{"mcp": {{"servers": {{"m": {{"type": "remote", "url": "{URL}", "oauth": false}}}}}}}}',
            ServerSettings("m", Url(URL, oauth="off")),
        ),
        (
            "mcpServers:\n- name: My maps\n  command: maps\n  env:\n    K: ${{ secrets.MAP_KEY }}",
            ServerSettings("My maps", command("maps", K=KEY)),
        ),
        (
            "extensions:\n  m:\n    cmd: maps\n    env_keys: [MAP_KEY]\n    timeout: 3000",
            ServerSettings("m", command("maps", MAP_KEY=KEY), 3000),
        ),
        (
            (
                '{"mcpServerName": "m", "mcpServer": {"command": "maps", '
                '"connectionMethod": "docker-exec", "containerId": "c", "allowedDirectory": "/d"}}'
            ),
            ServerSettings("m", command("maps", cwd="/d", container="c")),
        ),
        (
            f'{{"mcpServers": {{"m": {{"baseUrl": "{URL}", "headers": {{"A": "$env:MAP_KEY"}}}}}}}}',
            ServerSettings("m", Url(URL, {"A": KEY})),
        ),
        (
            '{"mcp": {"servers": {"m": {"command": "maps", "timeout": {"startup": 500, "execution": 20}}}}}',
            ServerSettings("m", command("maps"), 0.02, 0.5),
        ),
        (
            f'{{"mcpServers": {{"m": {{"transport": {{"type": "sse", "url": "{URL}"}}, "timeout": 1200}}}}}}',
            ServerSettings("m", Url(URL, transport="sse"), 1200),
        ),
        (f'{{"m": {{"type": "http", "url": "{URL}"}}}}', ServerSettings("m", Url(URL))),
    ],
    ids=[
        "claude",
        "windsurf",
        "gemini-url",
        "gemini-env",
        "cline",
        "codex-url",
        "codex",
        "zed",
        "opencode",
        "opencode-2",
        "continue",
        "goose",
        "bridge",
        "mcporter",
        "opencode-timeouts",
        "cline-nested",
        "no-wrapper",
    ],
)
def test_each_format_is_told_by_its_content(text, expected):
    [entry] = config(text).entries.values()
    assert entry.settings(60) == expected


def test_vs_code_has_a_workspace_an_env_file_and_inputs_that_are_asked_once(tmp_path):
    (tmp_path / "maps.env").write_bytes('# mine\r\nexport TITLE="Old maps"\r\n'.encode("utf-16"))
    text = """{"inputs": [{"id": "pass", "description": "Passphrase", "password": true}],
        "servers": {"m": {"command": "${workspaceFolder}/maps", "args": ["${input:pass}", "${input:pass}",],
                          "envFile": "maps.env"}}} // the end"""
    asked = []
    found = config(
        text, tmp_path / ".vscode/mcp.json", lambda *question: asked.append(question) or "open sesame"
    )
    assert found.entries["m"].settings(60).target == command(
        f"{tmp_path}/maps", "open sesame", "open sesame", cwd=str(tmp_path), TITLE="Old maps"
    )
    assert (asked, mask("open sesame")) == ([("Passphrase: ", True)], "***")


@pytest.mark.parametrize(
    ("client", "expected"),
    [
        (
            {"oauth": {"clientId": "me", "callbackPort": 8123, "scopes": "a b"}},
            {"redirect_uri": "http://localhost:8123/callback"},
        ),
        (
            {"auth": {"CLIENT_ID": "me", "CLIENT_SECRET": "${env:MAP_KEY}", "scopes": ["a", "b"]}},
            {"client_secret": KEY},
        ),
        ({"oauth": {"clientId": "me", "clientSecret": KEY, "scope": "a b"}}, {"client_secret": KEY}),
        (
            {"oauth": {"client_id": "me", "callback_port": 8123, "scope": "a b"}},
            {"redirect_uri": "http://localhost:8123/callback"},
        ),
        (
            {"oauth": {"clientId": "me", "redirectUri": "http://localhost:7777/back", "scopes": ["a", "b"]}},
            {"redirect_uri": "http://localhost:7777/back"},
        ),
    ],
    ids=["claude", "cursor", "opencode", "opencode-2", "gemini"],
)
def test_a_registered_oauth_client_is_taken_from_the_config(client, expected):
    entry = Config({"mcpServers": {"m": {"url": URL} | client}}, None, None).entries["m"]
    assert entry.settings(60).target == Url(URL, client_id="me", scopes=("a", "b"), **expected)


def test_disabled_and_built_in_entries_are_known_as_such():
    entries = config(
        "extensions:\n  a: {cmd: x, enabled: no}\n  b: {cmd: x, disabled: true}\n  c: {type: builtin}"
    ).entries
    assert [(e.is_disabled, e.is_launchable) for e in entries.values()] == [
        (True, True),
        (True, True),
        (False, False),
    ]


def test_a_bridge_config_sets_the_model():
    found = config('{"llmConfig": {"model": "m", "maxTokens": 5}, "systemPrompt": "Be brief."}')
    assert found.model_settings() == {"model": "m", "max_tokens": 5, "system_prompt": "Be brief."}


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ('{"command": "${UNSET}"}', "variable UNSET is not set"),
        ('{"command": "x", "args": "a b"}', '"args" must be a list'),
        ('{"command": "${input:who}"}', "input who needs an answer"),
    ],
)
def test_an_entry_that_cannot_be_used_says_why(entry, message):
    with pytest.raises(UsageError, match=message):
        config(f'{{"servers": {{"m": {entry}}}}}').entries["m"].settings(60)


def test_a_file_that_is_no_config_says_what_was_expected():
    with pytest.raises(
        UsageError,
        match=r'package\.json is not an MCP client.s config\. Expected its servers under one of "mcpServers"',
    ):
        config('{"name": "app"}', Path("package.json"))


def test_a_null_header_is_left_out():
    entry = config(f'{{"servers": {{"m": {{"url": "{URL}", "headers": {{"A": null, "B": 1}}}}}}}}').entries[
        "m"
    ]
    assert entry.settings(60).target.headers == {"B": "1"}


def test_a_version_in_a_yaml_config_stays_as_it_was_typed(tmp_path):
    (tmp_path / "c.yaml").write_text("extensions:\n  m: {cmd: x, args: [1.10, 2.5], timeout: 1.50}\n")
    settings = Config.read(tmp_path / "c.yaml", None).entries["m"].settings(60)
    assert (settings.target.argv, settings.timeout) == (("x", "1.10", "2.5"), 1.5)
