import pytest

from mcp_notebook.errors import UsageError
from mcp_notebook.sources.configs.config import Config

TOOLS = ("read", "read_all", "delete")
RUN = {"command": "maps"}


@pytest.fixture(autouse=True)
def home(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)


def entries(document):
    return Config(document, None, None).entries


@pytest.mark.parametrize(
    ("document", "allowed"),
    [
        ({"mcpServers": {"m": RUN | {"tools": ["read"]}}}, ["read"]),
        ({"mcpServers": {"m": RUN | {"tools": ["*"]}}}, TOOLS),
        ({"mcpServers": {"m": RUN | {"tools": "read, delete"}}}, ["read", "delete"]),
        ({"mcpServers": {"m": RUN | {"tools": []}}}, []),
        ({"mcpServers": {"m": RUN | {"tools": [{"name": "read"}]}}}, TOOLS),
        ({"mcpServers": {"m": RUN | {"blockedTools": ["delete"]}}}, ["read", "read_all"]),
        ({"mcpServers": {"m": RUN}, "tools": {"exclude": ["m__delete", "n__read"]}}, ["read", "read_all"]),
        ({"mcpServers": {"m": RUN}, "permissions": {"deny": ["mcp__m__read", "mcp__n", "Bash"]}}, TOOLS[1:]),
        ({"mcpServers": {"m": RUN}, "permissions": {"deny": ["mcp__m"]}}, []),
        ({"mcp_servers": {"m": RUN | {"enabled_tools": []}}}, []),
        ({"extensions": {"m": {"cmd": "maps", "available_tools": []}}}, TOOLS),
        ({"mcp": {"m": RUN}, "tools": {"m_read*": False, "n_delete": False}}, ["delete"]),
        ({"mcp": {"m": RUN}, "tools": {"m*": False, "m_read": True}}, ["read"]),
        ({"mcp": {"m": RUN}, "permission": {"*": "deny", "m_*": "ask", "*_delete": "deny"}}, TOOLS[:2]),
    ],
)
def test_each_clients_tool_filter_is_honoured(document, allowed):
    settings = entries(document)["m"].settings(60)
    assert [name for name in TOOLS if settings.admits({"name": name})] == list(allowed)


@pytest.mark.parametrize(
    "around", [{"mcp": {"excluded": ["b"]}}, {"mcp": {"allowed": ["a"]}}, {"excludeMCPServers": ["b"]}]
)
def test_a_server_that_the_config_lists_as_off_is_disabled(around):
    found = entries({"mcpServers": {"a": RUN, "b": RUN}} | around)
    assert (found["a"].is_disabled, found["b"].is_disabled) == (False, True)


@pytest.mark.parametrize(
    "document",
    [
        {"servers": {"m": RUN | {"sandboxEnabled": True}}},
        {"mcpServers": {"m": RUN}, "tools": {"sandbox": "docker"}},
        {"mcp_servers": {"m": RUN | {"experimental_environment": "remote"}}},
    ],
)
def test_a_restriction_that_we_cannot_honour_stops_the_server(document):
    with pytest.raises(UsageError, match="so it was not started"):
        entries(document)["m"].settings(60)
