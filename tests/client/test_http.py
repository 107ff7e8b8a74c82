"""Each way in which a server at a URL can fail, and that the next call works."""

import pytest

from mcp_notebook import CallTimeout, ConnectError, ConnectionLost, connect, tools
from mcp_notebook.api.default import session
from mcp_notebook.errors import UsageError
from tests.support.http_servers import UnrulyHandler, unruly_http
from tests.support.lab import free_port
from tests.support.tools import eventually, everything_over


@pytest.fixture
def server(era):
    with unruly_http(era) as server:
        yield server


def works():
    return tools.u.echo(a=1).data == {"a": 1}


def test_headers_are_sent(server):
    connect("u", server.url, headers={"X-Team": "garden"})
    assert works()
    assert {seen["X-Team"] for seen in server.headers_seen} == {"garden"}


def test_a_header_cannot_smuggle_another():
    with pytest.raises(UsageError, match="line break"):
        connect("u", "http://127.0.0.1:9", headers={"A": "b\r\nC: d"})


@pytest.mark.parametrize(
    ("status", "advice"),
    [
        (401, "Pass a valid token"),
        (403, "lack a permission"),
        (404, "Check the URL's path"),
        (429, "Retry-After: 7"),
        (500, "try again later"),
    ],
)
def test_a_status_is_named_with_what_to_do(server, status, advice):
    server.status = status
    with pytest.raises(ConnectError, match=f"HTTP {status}.*{advice}"):
        connect("u", server.url)
    server.status = None
    connect("u", server.url)
    server.status = status
    with pytest.raises(ConnectionLost if status == 500 else ConnectError, match=f"HTTP {status}.*{advice}"):
        tools.u.echo()
    server.status = None
    assert works()


def test_nothing_listening_is_a_short_error():
    with pytest.raises(ConnectError, match=r"could not be reached: .*Check the URL"):
        connect("u", f"http://127.0.0.1:{free_port()}/mcp")


def test_a_result_over_a_mebibyte_arrives_on_an_event_stream(server):
    connect("u", server.url)
    assert len(tools.u.large(size=3_000_000).text) == 3_000_000


def test_a_hung_call_times_out(server):
    connect("u", server.url)
    with pytest.raises(CallTimeout):
        tools.u.hang.options(timeout=0.3)()
    assert works()


def test_a_broken_connection_is_reported_and_the_call_is_not_repeated(server):
    connect("u", server.url)
    with pytest.raises(ConnectionLost, match="not repeated"):
        tools.u.die()
    assert tools.u.calls().data == ["die", "calls"]


def test_a_restarted_server_is_connected_and_listed_again(era):
    port = free_port()
    with unruly_http(era, port=port) as first:
        connect("u", first.url)
    with unruly_http(era, "bad-tool", port=port):
        assert works()
        eventually(lambda: "no_schema" in tools.u)


def test_tool_changes_arrive(server):
    connect("u", server.url)
    tools.u.grow()
    eventually(lambda: "grownTool" in tools.u)


def test_arguments_are_mirrored_into_headers_where_the_schema_asks():
    with unruly_http("new") as server:
        schema = {"type": "object", "properties": {"region": {"type": "string", "x-mcp-header": "Region"}}}
        server.unruly.tools.append({"name": "route", "inputSchema": schema})
        connect("u", server.url)
        tools.u.route(region="north")
        assert server.headers_seen[-1]["Mcp-Param-Region"] == "north"


@pytest.mark.parametrize(("mode", "transport"), [("streamableHttp", "http"), ("sse", "sse")])
def test_server_everything_is_reached_by_either_transport_and_survives_a_restart(mode, transport):
    port = free_port()
    with everything_over(mode, port) as url:
        connect("e", url)
        assert tools.e.getSum(a=1, b=2).text == "The sum of 1 and 2 is 3."
        assert session.find("e").connection.transport == transport
    with everything_over(mode, port):
        assert tools.e.echo(message="again").text == "Echo: again"


class Detour(UnrulyHandler):
    """Redirects a trailing slash, and with `has_login` shows a web page in place of the server."""

    def do_POST(self):
        if self.path == "/mcp" and not self.server.has_login:
            return super().do_POST()
        self.body()
        if self.server.has_login:
            return self.reply(200, "<html>Sign in</html>", {"content-type": "text/html"})
        return self.reply(307, headers={"location": "/mcp"})


def test_a_redirect_is_followed_and_a_login_page_is_named(era):
    with unruly_http(era, handler=Detour, has_login=False) as server:
        connect("u", f"{server.url}/mcp/")
        assert works()
        server.has_login = True
        with pytest.raises(ConnectError, match="answered with a web page"):
            tools.u.echo()
        with pytest.raises(ConnectError, match="answered with a web page"):
            connect("other", f"{server.url}/mcp")
        server.has_login = False
        assert works()


class Login(UnrulyHandler):
    """Once `is_expired`, redirects to an address that holds tickets."""

    def do_POST(self):
        if not self.server.is_expired:
            return super().do_POST()
        self.body()
        place = f"http://ann:hunter@localhost:{self.server.server_port}/s/Qx7Lm2Zp9Rt4Vb8Kc3/in?next=walrus"
        return self.reply(302, f"Found. Redirecting to {place}", {"location": place})


def test_a_redirects_tickets_are_neither_shown_nor_recorded(era, tmp_path):
    with unruly_http(era, handler=Login, is_expired=False) as server:
        connect("u", server.url, record=tmp_path / "u.json")
        server.is_expired = True
        with pytest.raises(ConnectionLost, match="HTTP 302, a redirect"):
            tools.u.echo()
        with pytest.raises(ConnectError) as raised:
            connect("other", server.url)
    assert f"302. It redirects to http://localhost:{server.server_port}/s/***/in?… instead" in str(
        raised.value
    )
    recorded = (tmp_path / "u.json").read_text()
    assert "HTTP 302" in recorded
    assert "localhost" not in recorded
