"""One MCP session with one server, in either protocol: the handshake, requests, and what the server asks.

The SDK's own `Client` refuses a whole answer for one slip in it, so this stands on its dispatcher instead.
"""

import asyncio
import contextlib
from collections.abc import Callable
from functools import partial

import mcp_types as types
from mcp.shared import inbound
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, LATEST_HANDSHAKE_VERSION, LATEST_MODERN_VERSION

from mcp_notebook.client import pagination
from mcp_notebook.client.addresses import Protocol
from mcp_notebook.client.elicitation import Responder
from mcp_notebook.client.failures import ErrorAnswer, Failure, HttpRefusal, Unusable, WebPage
from mcp_notebook.client.loop import keep
from mcp_notebook.client.request_context import CURRENT, RequestContext
from mcp_notebook.client.sdk.rpc import Rpc, Transport
from mcp_notebook.client.server_log import CURRENT_LOG, ServerLog
from mcp_notebook.client.settings import ServerSettings
from mcp_notebook.installation import VERSION
from mcp_notebook.text.values import Json, JsonObject, brief

_IDENTITY = {"name": "mcp-notebook", "version": VERSION}
_OLD_VERSIONS = ("2024-10-07", *HANDSHAKE_PROTOCOL_VERSIONS)
_LISTS = ("tools", "resources", "prompts")
_CHANGES = {f"notifications/{kind}/list_changed": kind for kind in _LISTS}
_REFUSALS = (ErrorAnswer, HttpRefusal, Unusable, WebPage)
_SETUP_TIMEOUT = 1.0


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
        self._responder = Responder(settings.name, settings.roots)
        self._rpc = Rpc(log, self._responder.answer_request, self._notified)
        self._version: str | None = None
        self._schemas: dict[str, Json] = {}
        self._header_maps: dict[str, dict[tuple[str, ...], str]] = {}
        self._is_subscribed = asyncio.Event()
        self._owner: asyncio.Future[None] | None = None
        self._listener: asyncio.Future[None] | None = None

    @property
    def has_ended(self) -> bool:
        return self._rpc.ended.is_set()

    @property
    def _is_modern(self) -> bool:
        return self._version == LATEST_MODERN_VERSION

    async def start(
        self, transport: Transport, protocol: Protocol, context: RequestContext, discover_timeout: float
    ) -> None:
        """After `discover_timeout` seconds with no answer to `server/discover`, it sends `initialize`."""
        opened: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._owner = keep(asyncio.create_task(self._own(transport, opened)))
        try:
            await opened
        except BaseException:
            self._owner.cancel()
            raise
        if protocol == "auto":
            await self._negotiate(context, discover_timeout)
        elif protocol == "legacy":
            await self._initialize(context)
        else:
            await self._insist_on_modern(context)
        with contextlib.suppress(TimeoutError, ErrorAnswer, HttpRefusal, Unusable):  # neither is needed
            async with asyncio.timeout(_SETUP_TIMEOUT):
                await (self._subscribe() if self._is_modern else self._ask_for_logs(context))

    async def stop(self) -> None:
        self._rpc.end()
        if self._listener:
            self._listener.cancel()
        if self._owner:
            await asyncio.wait([self._owner], timeout=3)
            self._owner.cancel()

    async def _own(self, transport: Transport, opened: asyncio.Future[None]) -> None:
        CURRENT_LOG.set(self._log)
        try:
            async with self._rpc.running(transport):
                CURRENT.set(None)
                opened.set_result(None)
                await self._rpc.ended.wait()
        except Exception as error:
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            if opened.done():
                self._log.add("client", f"The connection ended: {error!r}")
            else:
                opened.set_exception(error)

    # The handshake

    async def _negotiate(self, context: RequestContext, discover_timeout: float) -> None:
        discovering = asyncio.create_task(self._discover(context))
        discovering.add_done_callback(lambda task: task.cancelled() or task.exception())  # or asyncio logs it
        try:
            while not (await asyncio.wait([discovering], timeout=discover_timeout))[0] and context.is_paused:
                pass  # someone is signing in
            if discovering.done():
                with contextlib.suppress(*_REFUSALS):
                    return self._adopt_modern(discovering.result())
            try:
                await self._initialize(context)
            except _REFUSALS as refusal:
                if discovering.done() and discovering.exception() and not _wants_modern(refusal):
                    raise
                return self._adopt_modern(await discovering)  # it was only slow, or has the better reason
            self.ignores_discover = not discovering.done()
        finally:
            discovering.cancel()

    async def _insist_on_modern(self, context: RequestContext) -> None:
        try:
            self._adopt_modern(await self._discover(context))
        except (ErrorAnswer, HttpRefusal) as refusal:
            if isinstance(refusal, HttpRefusal) and not (refusal.error and refusal.status in (400, 404)):
                raise
            raise Unusable(f"does not speak protocol {LATEST_MODERN_VERSION}: {refusal}") from refusal

    async def _discover(self, context: RequestContext) -> JsonObject:
        send = partial(self._send, "server/discover", {}, context, LATEST_MODERN_VERSION)
        try:
            found = await send()
        except (ErrorAnswer, HttpRefusal) as refusal:
            error = _error_in(refusal)
            if not (error and error.code == types.UNSUPPORTED_PROTOCOL_VERSION and _lists_modern(error.data)):
                raise
            found = await send()
        if not _lists_modern(found, "supportedVersions"):
            raise Unusable(f"speaks no protocol that we know, only {brief(found.get('supportedVersions'))}")
        return found

    def _adopt_modern(self, found: JsonObject) -> None:
        identity = _object(found.get("_meta")).get(types.SERVER_INFO_META_KEY) or found.get("serverInfo")
        self._adopt(LATEST_MODERN_VERSION, found, identity)

    async def _initialize(self, context: RequestContext) -> None:
        offer = {
            "protocolVersion": LATEST_HANDSHAKE_VERSION,
            "capabilities": self._responder.capabilities,
            "clientInfo": _IDENTITY,
        }
        found = await self._send("initialize", offer, context, None)
        version = found.get("protocolVersion") or LATEST_HANDSHAKE_VERSION
        if version not in _OLD_VERSIONS:
            raise Unusable(f"speaks no protocol that we know, only {brief(version)}")
        self._adopt(version, found, found.get("serverInfo"))
        await self._rpc.notify("notifications/initialized", {inbound.MCP_PROTOCOL_VERSION_HEADER: version})

    def _adopt(self, version: str, handshake: JsonObject, identity: Json) -> None:
        """No call depends on the rest of a handshake, so whatever is amiss in it is left out."""
        offered = _object(handshake.get("capabilities"))
        self._version = version
        self.info = {
            "name": _text(_object(identity).get("name")),
            "version": _text(_object(identity).get("version")),
            "protocol": version,
            "instructions": _text(handshake.get("instructions")),
            "capabilities": {k: _object(v) for k, v in offered.items() if v is not None and v is not False},
        }

    async def _ask_for_logs(self, context: RequestContext) -> None:
        if "logging" in self.info["capabilities"]:
            await self._send("logging/setLevel", {"level": "debug"}, context, self._version)

    # Changes

    def announces_changes(self, kind: str) -> bool:
        return bool(self.info["capabilities"].get(kind, {}).get("listChanged"))

    async def _subscribe(self) -> None:
        """Under the new protocol, a server tells of changes only on a stream that we hold open."""
        if kinds := [kind for kind in _LISTS if self.announces_changes(kind)]:
            self._listener = keep(asyncio.create_task(self._listen(kinds)))
            await self._is_subscribed.wait()

    async def _listen(self, kinds: list[str]) -> None:
        CURRENT.set(None)
        wanted = {"notifications": {f"{kind}ListChanged": True for kind in kinds}}
        clock, delay = asyncio.get_running_loop().time, 0.5
        while not self.has_ended:
            started = clock()
            with contextlib.suppress(Failure):
                await self._send("subscriptions/listen", wanted, None, self._version)
            self._is_subscribed.set()
            delay = 0.5 if clock() - started > delay else min(delay * 2, 60)
            await asyncio.sleep(delay)

    def _notified(self, method: str, params: JsonObject) -> None:
        if method in _CHANGES:
            self._on_change(_CHANGES[method])
        elif method == "notifications/message":
            data = params.get("data")
            self._log.add(
                "log", f"{params.get('level')}: {data if isinstance(data, str) else brief(data, 2_000)}"
            )
        elif method == "notifications/subscriptions/acknowledged":
            for kind in _LISTS if self._is_subscribed.is_set() else ():
                self._on_change(kind)  # it may have changed while nobody listened
            self._is_subscribed.set()

    # Requests

    async def request(self, method: str, params: JsonObject, context: RequestContext) -> JsonObject:
        """The final result, after any questions that the server needed answered."""
        return await self._responder.resolve_input_required(
            partial(self._round, method, context), params, context
        )

    async def _round(self, method: str, context: RequestContext, params: JsonObject) -> JsonObject:
        headers = self._argument_headers(method, params)
        try:
            result = await self._send(method, params, context, self._version)
        except HttpRefusal as refusal:
            if not (self._is_modern and refusal.error and refusal.error.code == types.HEADER_MISMATCH):
                raise
            await self.listing("tools/list", context)  # its schema may have changed since we listed it
            if self._argument_headers(method, params) == headers:
                raise
            self._on_change("tools")
            result = await self._send(method, params, context, self._version)
        kind = result.get("resultType")
        is_known = kind in (None, "complete", "input_required") or (
            not self._is_modern and result.get("content")
        )
        if not is_known:
            raise Unusable(
                f"sent a result of the type {brief(kind)}, which we do not know: {brief(result, 300)}"
            )
        return result

    async def listing(self, method: str, context: RequestContext) -> pagination.Listing:
        listed = await pagination.every_page(method, lambda params: self._round(method, context, params))
        if listed.is_endless:
            count = len(listed.entries)
            warning = f"The pages of {method} never end, so only the first {count:,} entries are used."
            self._log.add("client", warning)
            context.handler.tell(f"{self._settings.name}: {warning}")
        if method == "tools/list":
            self._note_tools(listed.entries)
        return listed

    def _note_tools(self, tools: list[Json]) -> None:
        named = (tool for tool in reversed(tools) if isinstance(_object(tool).get("name"), str))
        self._schemas, self._header_maps = {tool["name"]: tool.get("inputSchema") for tool in named}, {}
        if self._settings.protocol != "legacy":
            faults = {name: inbound.find_invalid_x_mcp_header(each) for name, each in self._schemas.items()}
            self.set_aside = {name: fault for name, fault in faults.items() if fault}

    def _argument_headers(self, method: str, params: JsonObject) -> dict[str, str]:
        """The arguments that a tool's schema asks to have mirrored into HTTP headers."""
        if not (self._is_modern and method == "tools/call") or (name := params["name"]) in self.set_aside:
            return {}
        if name not in self._header_maps:
            self._header_maps[name] = inbound.x_mcp_header_map(self._schemas.get(name))
        return inbound.mcp_param_headers(self._header_maps[name], params["arguments"])

    async def _send(
        self, method: str, params: JsonObject, context: RequestContext | None, version: str | None
    ) -> JsonObject:
        headers = {inbound.MCP_PROTOCOL_VERSION_HEADER: version} if version else {}
        if version == LATEST_MODERN_VERSION:  # which has no session, so each request says who we are
            envelope = {
                types.PROTOCOL_VERSION_META_KEY: version,
                types.CLIENT_INFO_META_KEY: _IDENTITY,
                types.CLIENT_CAPABILITIES_META_KEY: self._responder.capabilities,
                types.LOG_LEVEL_META_KEY: "debug",
            }
            params = params | {"_meta": envelope}
            headers |= {inbound.MCP_METHOD_HEADER: method} | self._argument_headers(method, params)
            if key := inbound.NAME_BEARING_METHODS.get(method):
                headers[inbound.MCP_NAME_HEADER] = inbound.encode_header_value(params[key])
        return await self._rpc.request(method, params, context, headers)


def _object(value: Json) -> JsonObject:
    return value if isinstance(value, dict) else {}


def _text(value: Json) -> str | None:
    return str(value) if type(value) in (str, int, float) else None


def _error_in(refusal: Failure) -> ErrorAnswer | None:
    return refusal if isinstance(refusal, ErrorAnswer) else getattr(refusal, "error", None)


def _wants_modern(refusal: Failure) -> bool:
    error = _error_in(refusal)
    return bool(error and error.code in (types.METHOD_NOT_FOUND, types.UNSUPPORTED_PROTOCOL_VERSION))


def _lists_modern(fields: Json, key: str = "supported") -> bool:
    versions = _object(fields).get(key)
    return isinstance(versions, list) and LATEST_MODERN_VERSION in versions
