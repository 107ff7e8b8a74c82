"""One MCP session with one server, in either protocol, on the SDK's `Client`."""

import asyncio
import contextlib
import logging
from collections.abc import Callable
from functools import partial
from typing import Any

import mcp_types as types
from mcp import Client, ClientSession
from mcp.client import MCPMessage, NotificationFilter
from mcp.shared import inbound
from mcp_types.version import LATEST_MODERN_VERSION

from mcp_notebook.client import pagination, tasks
from mcp_notebook.client.addresses import Protocol
from mcp_notebook.client.elicitation import Responder
from mcp_notebook.client.failures import ErrorAnswer, HttpRefusal, Unusable
from mcp_notebook.client.framing import object_or_empty
from mcp_notebook.client.loop import THREAD_NAME, keep
from mcp_notebook.client.request_context import RequestContext
from mcp_notebook.client.sdk.changes import LISTS, ChangeListener, ResourceListener
from mcp_notebook.client.sdk.negotiation import IDENTITY, Negotiation
from mcp_notebook.client.sdk.transport import Channel, Transport
from mcp_notebook.client.server_log import CURRENT_LOG, ServerLog
from mcp_notebook.client.settings import ServerSettings
from mcp_notebook.text.values import Json, JsonObject, brief

_CHANGES = {f"notifications/{kind}/list_changed": kind for kind in LISTS}
_SETUP_TIMEOUT = 1.0
_Request = types.Request[dict[str, Any], str]

# The SDK would print a traceback in the cell for each invalid notification.
logging.getLogger("client").addFilter(lambda record: record.threadName != THREAD_NAME)


class McpSession:
    """Single-use. `on_change` is told which list has changed: `tools`, `resources` or `prompts`."""

    def __init__(self, settings: ServerSettings, log: ServerLog, on_change: Callable[[str], None]) -> None:
        self.info: JsonObject = {}
        self.ignores_discover = False
        self.set_aside: dict[str, str] = {}
        """Why each of these tools must not be called."""
        self._settings = settings
        self._log = log
        self._on_change = on_change
        self._responder = Responder(settings.name, settings.roots, hosts_apps=settings.apps)
        self._transport = Transport(log, self._responder, self._assume_changes)
        self._listener = ChangeListener(on_change)
        self.on_resource_updated: Callable[[str], None] = lambda uri: None
        self._resources = ResourceListener(lambda uri: self.on_resource_updated(uri))
        self._client: Client
        self._session: ClientSession
        self._tools: dict[str, JsonObject] = {}
        self._header_maps: dict[str, dict[tuple[str, ...], str]] = {}
        self._owner: asyncio.Future[None] | None = None

    @property
    def has_ended(self) -> bool:
        return self._transport.ended.is_set()

    @property
    def is_modern(self) -> bool:
        return self.info.get("protocol") == LATEST_MODERN_VERSION

    async def start(
        self, channel: Channel, protocol: Protocol, context: RequestContext, discover_timeout: float
    ) -> None:
        self._client = Client(
            self._transport.over(channel),
            mode=LATEST_MODERN_VERSION,  # so that it makes no handshake of its own
            client_info=types.Implementation.model_validate(IDENTITY),
            log_level="debug",
            middleware=[NotificationFilter(self._notified)],
            cache=None,
        )
        opened: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._owner = keep(asyncio.create_task(self._own(opened)))
        try:
            await opened
        except asyncio.CancelledError:
            self._owner.cancel()
            raise
        negotiation = Negotiation(self._session, self._send, self._responder.capabilities, context)
        self.info = await negotiation.run(protocol, discover_timeout)
        self.ignores_discover = negotiation.ignores_discover
        with contextlib.suppress(TimeoutError, ErrorAnswer, HttpRefusal, Unusable):  # neither is needed
            async with asyncio.timeout(_SETUP_TIMEOUT):
                await (self._subscribe() if self.is_modern else self._ask_for_logs(context))

    async def stop(self) -> None:
        self._transport.end()
        if self._owner:
            await asyncio.wait([self._owner], timeout=3)
            self._owner.cancel()

    async def _own(self, opened: asyncio.Future[None]) -> None:
        """The SDK's client must be entered and left by one task."""
        CURRENT_LOG.set(self._log)
        try:
            async with self._client:
                self._session = self._client.session
                opened.set_result(None)
                await self._transport.ended.wait()
        except Exception as error:
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            if opened.done():
                self._log.add("client", f"The connection ended: {error!r}")
            else:
                opened.set_exception(error)
        finally:
            self._resources.stop_all()

    async def _ask_for_logs(self, context: RequestContext) -> None:
        if "logging" in self.info["capabilities"]:
            await self._send("logging/setLevel", {"level": "debug"}, context)

    # Changes

    def announces_changes(self, kind: str) -> bool:
        return bool(self.info.get("capabilities", {}).get(kind, {}).get("listChanged"))

    @property
    def misses_tool_changes(self) -> bool:
        """Whether the server announces changed tools, but no subscription is there to hear it."""
        return self.is_modern and self.announces_changes("tools") and not self._listener.covers_tools

    async def _subscribe(self) -> None:
        if self._owner and (kinds := [kind for kind in LISTS if self.announces_changes(kind)]):
            listening = keep(asyncio.create_task(self._listener.run(self._client, kinds)))
            self._owner.add_done_callback(lambda _: listening.cancel())
            await self._listener.has_started.wait()

    def _assume_changes(self) -> None:
        for kind in filter(self.announces_changes, LISTS):
            self._on_change(kind)

    def _notified(self, message: MCPMessage[Any]) -> MCPMessage[Any] | None:
        """Runs before any later answer is handled, which the SDK's callbacks do not."""
        if message.method in _CHANGES:
            self._on_change(_CHANGES[message.method])
        elif message.method == "notifications/resources/updated":
            self.on_resource_updated(str(message.params.get("uri")))
        elif message.method == "notifications/message":
            level, data = message.params.get("level"), message.params.get("data")
            self._log.add("log", f"{level}: {data if isinstance(data, str) else brief(data, 2_000)}")
        else:
            return message
        return None

    # Requests

    async def request(self, method: str, params: JsonObject, context: RequestContext) -> JsonObject:
        """The final result, after any elicitations, and at the end of its task if it has one.

        `tasks/get` follows a task to its result. Subscribing is asked for as in the old protocol.
        """
        is_call, ended = method == "tools/call", self._transport.ended
        if method == "tasks/get" and self.is_modern:
            return await tasks.ModernTask(params, self._send, context, ended, self._responder).picked_up()
        if method == "tasks/get":
            return await tasks.LegacyTask(params, self._send, context, ended).picked_up()
        if method == "resources/subscribe" and self.is_modern:
            await self._resources.listen(self._client, params["uri"])
            return {}
        if method == "resources/unsubscribe" and self.is_modern:
            self._resources.stop(params["uri"])
            return {}
        tool, is_wanted = self._tools.get(params.get("name", "")), context.task is not None
        as_task = is_call and not self.is_modern
        as_task = as_task and tasks.asks_for_task(tool, self.info["capabilities"], is_wanted=is_wanted)
        result = await self._responder.resolve_input_required(
            partial(self._round, method, context), params | {"task": {}} if as_task else params, context
        )
        if is_call and self.is_modern and result.get("resultType") == "task":
            return await tasks.ModernTask(result, self._send, context, ended, self._responder).result()
        if as_task and (created := tasks.task_in(result)):
            return await tasks.LegacyTask(created, self._send, context, ended).result()
        return result

    async def _round(self, method: str, context: RequestContext, params: JsonObject) -> JsonObject:
        headers = self._argument_headers(method, params)
        try:
            result = await self._send(method, params, context)
        except HttpRefusal as refusal:
            if not (self.is_modern and refusal.error and refusal.error.code == types.HEADER_MISMATCH):
                raise
            await self.listing("tools/list", context)  # its schema may have changed since we listed it
            if self._argument_headers(method, params) == headers:
                raise
            self._on_change("tools")
            result = await self._send(method, params, context)
        kind = result.get("resultType")
        is_known = kind in (None, "complete", "input_required") or (
            (kind, method) == ("task", "tools/call") if self.is_modern else result.get("content")
        )
        if not is_known:
            raise Unusable(
                f"sent a result of the type {brief(kind)}, which we do not know: {brief(result, 300)}"
            )
        return result

    async def listing(self, method: str, context: RequestContext) -> pagination.Listing:
        listed = await pagination.every_page(
            self._settings.name, method, partial(self._round, method, context)
        )
        if listed.is_circular:
            count = len(listed.entries)
            warning = f"The pages of {method} repeat, so only the first {count:,} entries are used."
            self._log.add("client", warning)
            context.handler.tell(f"{self._settings.name}: {warning}")
        if method == "tools/list":
            self._note_tools(listed.entries)
        return listed

    def _note_tools(self, tools: list[Json]) -> None:
        named = (tool for tool in reversed(tools) if isinstance(object_or_empty(tool).get("name"), str))
        self._tools, self._header_maps = {tool["name"]: tool for tool in named}, {}
        if self._settings.protocol != "legacy":
            faults = {
                name: inbound.find_invalid_x_mcp_header(tool.get("inputSchema"))
                for name, tool in self._tools.items()
            }
            self.set_aside = {name: fault for name, fault in faults.items() if fault}

    def _argument_headers(self, method: str, params: JsonObject) -> dict[str, str]:
        """The arguments that a tool's schema asks to have mirrored into HTTP headers."""
        if not (self.is_modern and method == "tools/call") or (name := params["name"]) in self.set_aside:
            return {}
        if name not in self._header_maps:
            self._header_maps[name] = inbound.x_mcp_header_map(self._tools.get(name, {}).get("inputSchema"))
        return inbound.mcp_param_headers(self._header_maps[name], params["arguments"])

    async def _send(self, method: str, params: JsonObject, context: RequestContext) -> JsonObject:
        send = partial(self._session.send_request, _Request(method=method, params=params), types.Result)
        headers = self._argument_headers(method, params)
        if self.is_modern and method.startswith("tasks/"):  # so that a gateway routes it to the task's server
            headers = {inbound.MCP_NAME_HEADER: inbound.encode_header_value(params["taskId"])}
        return await self._transport.raw_result(send, context, headers)
