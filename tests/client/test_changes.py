"""The tool list stays current when the stream of changes fails, and a list is never cut."""

import itertools
import json

import pytest

from mcp_notebook import ConnectError, SchemaError, connect, tools
from tests.support import scripted
from tests.support.http_servers import serving
from tests.support.scripted import ECHO, error, result, scripted_over
from tests.support.tools import eventually

NEWER = [ECHO, ECHO | {"name": "newer"}]


@pytest.fixture
def announcing():
    with scripted_over("stdio", "new") as server:
        server.capabilities["tools"] = {"listChanged": True}
        yield server


def acknowledge(server, **honoured):
    """Gives the subscription's id."""
    number = [each["id"] for each in server.received if each.get("method") == "subscriptions/listen"][-1]
    meta = {"io.modelcontextprotocol/subscriptionId": number}
    server.notify("notifications/subscriptions/acknowledged", notifications=honoured, _meta=meta)
    return number


@pytest.mark.parametrize("ending", ["cancelled", "closed"])
def test_a_subscription_that_ends_is_opened_again_and_the_tools_are_listed(announcing, ending):
    def listen(_):
        number = acknowledge(announcing, toolsListChanged=True)
        if len(announcing.params_of("subscriptions/listen")) > 1:
            announcing.tools = NEWER
            return None
        return (
            result() if ending == "closed" else announcing.notify("notifications/cancelled", requestId=number)
        )

    announcing.answers["subscriptions/listen"] = listen
    announcing.answers["tools/list"] = lambda _: result(tools=announcing.tools, ttlMs=600_000)
    connect("s", announcing.source)
    eventually(lambda: "newer" in list(tools.s))


@pytest.mark.parametrize("lifetime", [{"ttlMs": 0}, {}])
@pytest.mark.parametrize("how", ["refused", "without tools"])
def test_without_a_subscription_to_tools_their_list_expires(announcing, how, lifetime):
    announcing.answers["subscriptions/listen"] = (
        error("too many subscriptions") if how == "refused" else lambda _: acknowledge(announcing) and None
    )
    announcing.answers["tools/list"] = lambda _: result(tools=announcing.tools, **lifetime)
    connect("s", announcing.source)
    announcing.tools = NEWER
    eventually(lambda: "newer" in list(tools.s))


@pytest.mark.parametrize("failure", ["refused", "cut"])
def test_an_old_server_s_stream_is_opened_again_after_any_number_of_failures(failure):
    server, attempts = scripted.Scripted(), itertools.count(1)
    server.capabilities["tools"] = {"listChanged": True}

    class Deploying(scripted.Streamable):
        def do_GET(self):
            self.session = None
            if (attempt := next(attempts)) == 3:
                server.tools = NEWER  # and nobody is told
            if attempt <= 3 and failure == "refused":
                return self.reply(503)
            self.begin(200, {"content-type": "text/event-stream", "content-length": 999})
            self.wfile.write(
                b"retry: 20\ndata: " + json.dumps({"jsonrpc": "2.0", "method": "a"}).encode() + b"\n\n"
            )
            return attempt > 3 and self.server.stopping.wait(60)

    with serving(Deploying, scripted=server, transport="json") as web:
        connect("s", f"{web.url}/mcp")
        eventually(lambda: "newer" in list(tools.s))


def endless(key, size):
    def page(params):
        at = int(params.get("cursor", 0))
        return result(
            **{key: [ECHO | {"name": f"t{at + n}"} for n in range(size)]}, nextCursor=str(at + (size or 1))
        )

    return page


@pytest.mark.parametrize(("size", "limit"), [(5_000, "20,000 entries"), (0, "5,000 pages")])
def test_a_list_of_tools_past_its_limit_is_refused_even_if_few_are_included(size, limit):
    with scripted_over("stdio") as server:
        server.answers["tools/list"] = endless("tools", size)
        with pytest.raises(ConnectError, match=f"s lists tools past the limit of {limit}"):
            connect("s", server.source, include=["t1"])


def test_a_list_of_prompts_past_its_limit_is_refused(piped):
    piped.capabilities["prompts"] = {}
    piped.answers["prompts/list"] = endless("prompts", 5_000)
    with pytest.raises(SchemaError, match="s lists prompts past the limit of 20,000 entries"):
        connect("s", piped.source).prompts.list()
