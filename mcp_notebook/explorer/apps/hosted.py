"""One call's app: the host's side of its JSON-RPC, and what the user sees around its frame."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable
from functools import partial
from typing import cast

from mcp_notebook.client.failures import METHOD_NOT_FOUND
from mcp_notebook.client.framing import object_or_empty
from mcp_notebook.client.request_context import NOBODY
from mcp_notebook.display.replies import reply_view
from mcp_notebook.errors import UsageError
from mcp_notebook.explorer.apps.access import Access
from mcp_notebook.explorer.apps.exchange import Exchange
from mcp_notebook.explorer.apps.page import Page
from mcp_notebook.explorer.apps.protocol import AppPage, HostContext
from mcp_notebook.explorer.protocol import AppState
from mcp_notebook.explorer.run import explained
from mcp_notebook.installation import VERSION
from mcp_notebook.masking import mask
from mcp_notebook.session.result import Result, app_call_of
from mcp_notebook.session.session import Session
from mcp_notebook.text.values import Json, JsonObject, brief

PROTOCOL_VERSION = "2026-01-26"
MOST_MODEL_MESSAGES = 10
_REFUSED = -32000
_CAPABILITIES: JsonObject = {
    "openLinks": {},
    "serverTools": {},
    "serverResources": {},
    "logging": {},
    "message": {"text": {}, "image": {}},
    "updateModelContext": {"text": {}, "image": {}, "structuredContent": {}},
}


class HostedApp:
    """It lives on the background loop, and publishes the whole of its state at each change."""

    def __init__(
        self, session: Session, id: str, result: Result, publish: Callable[[AppState], None], *, is_open: bool
    ) -> None:
        call = app_call_of(result)
        self.state = AppState(
            id=id,
            revision=1,
            server=call.server,
            tool=call.tool.name,
            isOpen=is_open,
            domains=[],
            allowed=[],
            ignored=[],
            consent=None,
            runs=[],
            link=None,
            messagesHtml=[],
            contextHtml=None,
            refusal=None,
        )
        self.access = access = Access(session, call, self._show_calls)
        self.exchange = Exchange()
        self.result = result
        self._call = call
        self._publish = publish
        self._page = Page("", {}, [])
        self._context: HostContext
        self._requests: dict[str, asyncio.Future[Json]] = {}
        self._handlers: dict[str, Callable[[JsonObject], Awaitable[Json]]] = {
            "ui/initialize": self._initialize,
            "ui/open-link": self._offer_link,
            "ui/message": self._show_message,
            "ui/update-model-context": self._show_context,
            "ui/request-display-mode": partial(_constant, {"mode": "inline"}),
            "ping": partial(_constant, {}),
            "tools/list": access.list_tools,
            "tools/call": access.call_tool,
            "resources/list": partial(access.listing, "resources"),
            "resources/templates/list": partial(access.listing, "resourceTemplates"),
            "resources/read": access.read_resource,
        }

    def change(self, **changes: object) -> None:
        if (state := self.state | changes) != self.state:
            self.state = cast(AppState, state | {"revision": self.state["revision"] + 1})
            self._publish(self.state)

    async def open(self) -> AppPage:
        """The resource is read each time, so that its author sees an edit."""
        resource = await self.access.server.read_resource(self._call.uri, {}, NOBODY)
        self._page = page = Page.read(self._call.uri, resource.raw)
        self.change(isOpen=True, domains=page.domains, ignored=page.ignored, refusal=None)
        return AppPage(html=page.html, policy=page.policy(self.state["allowed"]))

    def close(self) -> None:
        """What the user allowed ends with it. A call that was sent goes on to its end."""
        self.access.consents.withdraw()
        self.access.consents.revoke()
        self.change(isOpen=False, allowed=[], link=None, refusal=None)

    async def receive(self, message: JsonObject, context: HostContext) -> list[JsonObject]:
        """What the host sends the app in return. An open app's request always gets an answer."""
        if not self.state["isOpen"]:
            return []
        self._context = context
        self.exchange.add(message, is_from_app=True)
        method, params = message.get("method"), object_or_empty(message.get("params"))
        if not isinstance(method, str):  # an answer, to `ui/resource-teardown`
            return []
        if "id" in message:
            replies = [{"id": message["id"], **await self._answer(json.dumps(message["id"]), method, params)}]
        else:
            replies = self._notified(method, params)
        replies = [{"jsonrpc": "2.0", **reply} for reply in replies]
        for reply in replies:
            self.exchange.add(reply, is_from_app=False)
        return replies

    def _notified(self, method: str, params: JsonObject) -> list[JsonObject]:
        if method == "ui/notifications/initialized":
            arguments = self.access.masked(json.loads(self._call.arguments_text))
            return [
                {"method": "ui/notifications/tool-input", "params": {"arguments": arguments}},
                {"method": "ui/notifications/tool-result", "params": self.access.masked(self.result.raw)},
            ]
        named = self._requests.get(json.dumps(params.get("requestId")))
        if method == "notifications/cancelled" and named:
            named.cancel()
        return []

    async def _answer(self, key: str, method: str, params: JsonObject) -> JsonObject:
        if method not in self._handlers:
            return {"error": {"code": METHOD_NOT_FOUND, "message": f"This host lacks {brief(method)}."}}
        self._requests[key] = request = asyncio.ensure_future(self._handlers[method](params))
        await asyncio.wait([request])
        if self._requests.get(key) is request:  # a reloaded app uses the same ids again
            del self._requests[key]
        if request.cancelled():
            return {"error": {"code": _REFUSED, "message": "The request was cancelled."}}
        if error := request.exception():
            self.change(refusal=explained(error))
            return {"error": {"code": _REFUSED, "message": explained(error)}}
        if method == "tools/call":
            self.change(refusal=None)
        return {"result": request.result()}

    async def _initialize(self, params: JsonObject) -> JsonObject:
        self.access.consents.withdraw()
        return {
            "protocolVersion": PROTOCOL_VERSION,
            "hostInfo": {"name": "mcp-notebook", "version": VERSION},
            "hostCapabilities": _CAPABILITIES
            | {"sandbox": {"csp": self._page.granted(self.state["allowed"])}},
            "hostContext": {
                **self._context,
                "toolInfo": {"tool": self._call.tool.definition},
                "displayMode": "inline",
                "availableDisplayModes": ["inline"],
                "platform": "web",
            },
        }

    async def _offer_link(self, params: JsonObject) -> JsonObject:
        if not (isinstance(url := params.get("url"), str) and re.match(r"https?://", url)):
            raise UsageError(f"An app may offer only an http or https link, not {brief(url)}.")
        self.change(link=mask(url))
        return {}

    async def _show_message(self, params: JsonObject) -> JsonObject:
        self.change(messagesHtml=[*self.state["messagesHtml"], _html(params)][-MOST_MODEL_MESSAGES:])
        return {}

    async def _show_context(self, params: JsonObject) -> JsonObject:
        self.change(contextHtml=_html(params))
        return {}

    def _show_calls(self) -> None:
        """A call shows only once it has progress or a question, so that an app which polls stays still."""
        runs = [each.state for each in self.access.running.values()]
        shown = [run for run in runs if run["progress"] or run["question"]]
        self.change(consent=self.access.consents.oldest(), runs=shown)


async def _constant(result: JsonObject, params: JsonObject) -> JsonObject:
    return result


def _html(params: JsonObject) -> str:
    """What is meant for a model has the fields of a result, though `content` may be a single block."""
    content = params.get("content")
    fields = params | {"content": [content]} if isinstance(content, dict) else params
    return reply_view(Result(fields))._repr_html_()
