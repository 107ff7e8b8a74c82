"""What a config's URL is sent."""

import pytest

from mcp_notebook import ConnectError, connect
from tests.support.http_servers import UnrulyHandler, unruly_http

KEY = "key-from-the-environment"


class Noting(UnrulyHandler):
    def do_POST(self):
        self.server.seen.append(self.headers)
        super().do_POST()


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("MAP_KEY", KEY)
    with unruly_http("old", handler=Noting, seen=[]) as running:
        yield running


@pytest.mark.parametrize(
    ("under", "entry", "sent"),
    [
        ("mcpServers", {"headers": {"X-Key": "${MAP_KEY}"}, "env": {"MAP_KEY": "its own"}}, "its own"),
        ("mcpServers", {"requestOptions": {"headers": {"X-Key": "${MAP_KEY}"}}}, KEY),
        ("mcp_servers", {"env_http_headers": {"X-Key": "MAP_KEY"}}, KEY),
        ("mcp_servers", {"env_http_headers": {"X-Key": "UNSET"}}, None),
        ("extensions", {"headers": {"X-Key": "${MAP_KEY}"}, "env_keys": ["MAP_KEY"]}, KEY),
        ("extensions", {"headers": {"X-Key": "$A$MAP_KEY"}, "envs": {"A": "a"}}, "a$MAP_KEY"),
    ],
)
def test_each_clients_headers_are_sent(server, under, entry, sent):
    connect(config={under: {"m": {"url": server.url} | entry}})
    assert {headers["X-Key"] for headers in server.seen} == {sent}


@pytest.mark.parametrize(
    ("entry", "key"),
    [
        ({"apiKey": KEY}, "apiKey"),
        ({"auth": KEY}, "auth"),
        ({"auth": {"type": "bearer", "token": KEY}}, "token"),
        ({"authProviderType": "google_credentials"}, "authProviderType"),
        ({"requestOptions": {"clientCertificate": {"cert": "me.pem"}}}, "clientCertificate"),
        ({"requestOptions": {"proxy": "http://127.0.0.1:1"}}, "proxy"),
        ({"oauth_resource": "urn:other"}, "oauth_resource"),
        ({"oauth": {"clientId": "me", "clientSecret": KEY, "tokenUrl": "http://127.0.0.1:1"}}, "tokenUrl"),
    ],
)
def test_credentials_that_we_cannot_use_are_refused_before_anything_is_sent(server, entry, key):
    with pytest.raises(ConnectError, match=f'"{key}".*not started') as raised:
        connect(config={"mcpServers": {"m": {"url": server.url} | entry}})
    assert (server.seen, KEY in str(raised.value)) == ([], False)


def test_a_headers_helper_is_told_its_server_and_overrides_static_headers(server):
    helper = """printf '{"x-key": "%s %s"}' $CLAUDE_CODE_MCP_SERVER_NAME $CLAUDE_CODE_MCP_SERVER_URL"""
    entry = {"url": server.url, "headers": {"X-Key": "static", "X-Team": "maps"}, "headersHelper": helper}
    connect(config={"mcpServers": {"m": entry}})
    sent = {(*headers.get_all("X-Key"), headers["X-Team"]) for headers in server.seen}
    assert sent == {(f"m {server.url}", "maps")}


@pytest.mark.parametrize(
    ("helper", "message"),
    [("echo $MAP_KEY", "must print a JSON object"), ("echo no login >&2; exit 3", "status 3. no login")],
)
def test_a_headers_helper_that_fails_stops_its_server(server, helper, message):
    with pytest.raises(ConnectError, match=message) as raised:
        connect(config={"mcpServers": {"m": {"url": server.url, "headersHelper": helper}}})
    assert (server.seen, KEY in str(raised.value)) == ([], False)


def test_a_denied_servers_headers_helper_is_not_run(server, tmp_path):
    entry = {"url": server.url, "headersHelper": "touch ran"}
    with pytest.raises(ConnectError, match="denied"):
        connect(config={"mcpServers": {"m": entry}, "deniedMcpServers": [{"serverUrl": server.url}]})
    assert not (tmp_path / "ran").exists()
