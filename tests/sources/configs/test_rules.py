import pytest

from mcp_notebook import ConnectError, McpNotebookError, connect, servers, tools
from tests.support.http_servers import unruly_http
from tests.support.launch_server import ENTRY, TOOLS

COMMAND = [ENTRY["command"], *ENTRY["args"]]
ONE = {"mcpServers": {"m": ENTRY}}
TWO = {"mcpServers": {"a": ENTRY, "b": ENTRY | {"args": [*ENTRY["args"], "b"]}}}
OPENCODE = {"mcp": {"servers": {"m": ENTRY}}}


def rules(*triples):
    return [dict(zip(("effect", "action", "resource"), each.split(), strict=True)) for each in triples]


@pytest.mark.parametrize(
    ("document", "allowed"),
    [
        ({"mcpServers": {"m": ENTRY | {"tools": ["read"]}}}, ["read"]),
        ({"mcpServers": {"m": ENTRY | {"tools": ["*"]}}}, TOOLS),
        ({"mcpServers": {"m": ENTRY | {"tools": "read, delete"}}}, ["read", "delete"]),
        ({"mcpServers": {"m": ENTRY | {"tools": []}}}, []),
        ({"mcpServers": {"m": ENTRY | {"tools": ["m"]}}}, []),
        (ONE | {"excludeTools": ["m"]}, TOOLS),
        ({"mcpServers": {"m": ENTRY | {"tools": [{"name": "read"}]}}}, TOOLS),
        ({"mcpServers": {"m": ENTRY | {"tools": ["read"], "includeTools": ["read*", "delete"]}}}, ["read"]),
        ({"mcpServers": {"m": ENTRY | {"blockedTools": ["delete"]}}}, ["read", "read_all"]),
        (ONE | {"tools": {"exclude": ["m__delete", "mcp_m_read_all", "n__read"]}}, ["read"]),
        (ONE | {"permissions": {"deny": ["mcp__m__read", "mcp__n", "Bash"]}}, TOOLS[1:]),
        (ONE | {"permissions": {"deny": ["mcp__m"]}}, []),
        ({"mcp_servers": {"m": ENTRY | {"enabled_tools": []}}}, []),
        ({"extensions": {"m": ENTRY | {"available_tools": []}}}, TOOLS),
        (OPENCODE | {"tools": {"m_read*": False, "n_delete": False}}, ["delete"]),
        (OPENCODE | {"tools": {"m*": False, "m_read": True}}, ["read"]),
        (OPENCODE | {"permission": "deny"}, []),
        (OPENCODE | {"permission": {"*": "deny", "m_*": "ask", "*_delete": "deny"}}, TOOLS[:2]),
        (OPENCODE | {"permission": {"?_delete": {"*": "deny"}, "m*all": "deny"}}, ["read"]),
        (OPENCODE | {"permissions": rules("deny m_delete *", "deny * *.env")}, TOOLS[:2]),
        (OPENCODE | {"permissions": rules("deny * *", "allow m_read* *")}, TOOLS[:2]),
        (OPENCODE | {"policies": rules("deny tool.use m_delete:*", "deny tool.use shell:*")}, TOOLS[:2]),
        (
            OPENCODE | {"permissions": rules("deny m_read *"), "policies": rules("allow tool.use *")},
            TOOLS[1:],
        ),
    ],
)
def test_each_clients_tool_filter_is_honoured(document, allowed):
    connect(config=document)
    assert list(tools.m) == list(allowed)


def test_a_rule_names_a_server_as_its_client_spells_it():
    connect(config={"mcpServers": {"my.db": ENTRY}, "permissions": {"deny": ["mcp__my_db__delete"]}})
    assert list(tools["my.db"]) == ["read", "read_all"]


@pytest.mark.parametrize(
    ("around", "key"),
    [
        ({"mcp": {"excluded": ["B"]}}, "mcp.excluded"),
        ({"mcp": {"allowed": ["a"]}}, "mcp.allowed"),
        ({"excludeMCPServers": ["b"]}, "excludeMCPServers"),
        ({"deniedMcpServers": [{"serverName": "b"}]}, "deniedMcpServers"),
        ({"deniedMcpServers": [{"serverCommand": [*COMMAND, "b"]}]}, "deniedMcpServers"),
        ({"allowedMcpServers": [{"serverName": "a"}, {"serverUrl": "https://*"}]}, "allowedMcpServers"),
        ({"allowedMcpServers": [{"serverName": "b"}, {"serverCommand": COMMAND}]}, "allowedMcpServers"),
        ({"policies": rules("deny mcp.use *", "allow mcp.use a")}, "policies"),
        ({"experimental": {"policies": rules("deny integration.use mcp:b")}}, "policies"),
    ],
)
def test_a_denied_server_is_not_started_even_by_name(around, key):
    assert list(connect(config=TWO | around)) == ["a"]
    with pytest.raises(ConnectError, match=f'denied by "{key}"'):
        connect("b", config=TWO | around)
    assert list(servers) == ["a"]


@pytest.mark.parametrize(
    ("pattern", "matches"),
    [
        ("http://127.0.0.1:*/*", True),
        ("HTTP://127.0.0.*", True),
        ("*", True),
        ("https://127.0.0.1:*/*", False),
        ("http://*.example.com/*", False),
        ("http://127.0.0.1:*/other", False),
    ],
)
@pytest.mark.parametrize("key", ["allowedMcpServers", "deniedMcpServers"])
def test_a_url_is_matched_part_by_part(key, pattern, matches):
    with unruly_http("old") as server:
        config = {"mcpServers": {"m": {"url": f"{server.url}/a.example.com/"}}, key: [{"serverUrl": pattern}]}
        if matches == (key == "allowedMcpServers"):
            assert list(connect(config=config)) == ["m"]
        else:
            with pytest.raises(ConnectError, match=key):
                connect(config=config)


def test_a_server_that_is_only_switched_off_starts_when_it_is_named(saved):
    saved(".gemini/mcp-server-enablement.json", {"b": {"enabled": False}})
    config = saved("app/.gemini/settings.json", TWO)
    assert list(connect(config=config)) == ["a"]
    connect("b", config=config)
    assert list(servers) == ["a", "b"]


@pytest.mark.parametrize(
    ("config", "other", "restriction"),
    [
        ("app/.mcp.json", "app/.claude/settings.local.json", {"deniedMcpServers": [{"serverName": "b"}]}),
        ("app/.mcp.json", ".claude/settings.json", {"allowedMcpServers": [{"serverName": "a"}]}),
        ("app/.gemini/settings.json", ".gemini/settings.json", {"mcp": {"excluded": ["b"]}}),
        ("app/opencode.json", ".config/opencode/opencode.jsonc", {"policies": rules("deny mcp.use b")}),
    ],
)
def test_a_clients_other_settings_files_restrict_its_servers(saved, config, other, restriction):
    saved(other, restriction)
    assert list(connect(config=saved(config, TWO | {"policies": rules("allow mcp.use *")}))) == ["a"]


def test_a_settings_file_that_cannot_be_read_stops_the_config(saved):
    saved(".claude/settings.json", {}).write_text('{"deniedMcpServers": [')
    with pytest.raises(McpNotebookError, match=r"settings\.json is not valid JSON.*none was started"):
        connect(config=saved("app/.mcp.json", ONE))


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"servers": {"m": ENTRY | {"sandboxEnabled": True}}}, "in a sandbox"),
        (ONE | {"tools": {"sandbox": "docker"}}, "in a sandbox"),
        ({"mcp_servers": {"m": ENTRY | {"experimental_environment": "remote"}}}, "remote executor"),
        ({"mcp_servers": {"m": ENTRY | {"environment_id": "build-box"}}}, "remote executor"),
        ({"mcpServers": {"m": ENTRY | {"toolDenylist": ["delete"]}}}, '"toolDenylist"'),
        ({"mcpServers": {"m": ENTRY | {"allowedPaths": ["docs"]}}}, '"allowedPaths"'),
    ],
)
def test_a_restriction_that_we_cannot_honour_stops_the_server(document, message):
    with pytest.raises(ConnectError, match=f"{message}.*so it was not started"):
        connect(config=document)


def test_keys_that_restrict_nothing_are_ignored():
    harmless = {"alwaysAllow": ["read"], "author": "me", "maxTokens": 5, "_auth": "none", "deniedTools": []}
    connect(config={"mcpServers": {"m": ENTRY | harmless}})
    assert list(tools.m) == list(TOOLS)
