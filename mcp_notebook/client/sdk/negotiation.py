"""Agrees on a protocol version with a server.

The SDK's own handshake waits 10 s for a server that ignores `server/discover`, and refuses one whose
answer has an invalid part. So we make it here, and tell the SDK the outcome.
"""

import asyncio
import contextlib

import mcp_types as types
from mcp import ClientSession
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, LATEST_HANDSHAKE_VERSION, LATEST_MODERN_VERSION

from mcp_notebook.client.addresses import Protocol
from mcp_notebook.client.failures import ErrorAnswer, Failure, HttpRefusal, Unusable, WebPage, error_in
from mcp_notebook.client.framing import object_or_empty
from mcp_notebook.client.request_context import RequestContext, SendRequest
from mcp_notebook.installation import VERSION
from mcp_notebook.text.values import Json, JsonObject, brief

IDENTITY = {"name": "mcp-notebook", "version": VERSION}
_OLD_VERSIONS = ("2024-10-07", *HANDSHAKE_PROTOCOL_VERSIONS)
_REFUSALS = (ErrorAnswer, HttpRefusal, Unusable, WebPage)


class Negotiation:
    """`session` speaks the new protocol until this tells it otherwise."""

    def __init__(
        self, session: ClientSession, send: SendRequest, capabilities: JsonObject, context: RequestContext
    ) -> None:
        self.ignores_discover = False
        self._session = session
        self._send = send
        self._capabilities = capabilities
        self._context = context

    async def run(self, protocol: Protocol, discover_timeout: float) -> JsonObject:
        """The server's `name`, `version`, `protocol`, `instructions` and `capabilities`."""
        if protocol == "auto":
            return await self._try_both(discover_timeout)
        return await (self._initialize() if protocol == "legacy" else self._insist_on_modern())

    async def _try_both(self, discover_timeout: float) -> JsonObject:
        discovering = asyncio.create_task(self._discover())
        discovering.add_done_callback(lambda task: task.cancelled() or task.exception())  # or asyncio logs it
        try:
            await asyncio.wait([discovering], timeout=discover_timeout)
            while self._context.is_paused and not discovering.done():  # someone is signing in
                await asyncio.wait([discovering], timeout=discover_timeout)
            if discovering.done():
                with contextlib.suppress(*_REFUSALS):
                    return discovering.result()
            try:
                info = await self._initialize()
            except _REFUSALS as refusal:
                if discovering.done() and discovering.exception() and not _wants_modern(refusal):
                    raise
                return await discovering  # it was only slow, or its error says more
            self.ignores_discover = not discovering.done()
            return info
        finally:
            discovering.cancel()

    async def _insist_on_modern(self) -> JsonObject:
        try:
            return await self._discover()
        except (ErrorAnswer, HttpRefusal) as refusal:
            if isinstance(refusal, HttpRefusal) and not (refusal.error and refusal.status in (400, 404)):
                raise
            raise Unusable(f"does not speak protocol {LATEST_MODERN_VERSION}: {refusal}") from refusal

    async def _discover(self) -> JsonObject:
        try:
            found = await self._send("server/discover", {}, self._context)
        except (ErrorAnswer, HttpRefusal) as refusal:
            error = error_in(refusal)
            if not (error and error.code == types.UNSUPPORTED_PROTOCOL_VERSION and _lists_modern(error.data)):
                raise
            found = await self._send("server/discover", {}, self._context)
        if not _lists_modern(found, "supportedVersions"):
            raise Unusable(f"speaks no protocol that we know, only {brief(found.get('supportedVersions'))}")
        identity = object_or_empty(found.get("_meta")).get(types.SERVER_INFO_META_KEY)
        return _info_from(LATEST_MODERN_VERSION, found, identity or found.get("serverInfo"))

    async def _initialize(self) -> JsonObject:
        offer = {
            "protocolVersion": LATEST_HANDSHAKE_VERSION,
            "capabilities": self._capabilities,
            "clientInfo": IDENTITY,
        }
        found = await self._send("initialize", offer, self._context)
        version = found.get("protocolVersion") or LATEST_HANDSHAKE_VERSION
        if version not in _OLD_VERSIONS:
            raise Unusable(f"speaks no protocol that we know, only {brief(version)}")
        unnamed = types.Implementation(name="", version="")
        self._session.adopt(
            types.InitializeResult(
                protocol_version=version, capabilities=types.ServerCapabilities(), server_info=unnamed
            )
        )
        await self._session.send_notification(types.InitializedNotification())
        return _info_from(version, found, found.get("serverInfo"))


def _info_from(version: str, handshake: JsonObject, identity: Json) -> JsonObject:
    """No call depends on these, so an invalid one is left out."""
    offered = object_or_empty(handshake.get("capabilities"))
    return {
        "name": _text(object_or_empty(identity).get("name")),
        "version": _text(object_or_empty(identity).get("version")),
        "protocol": version,
        "instructions": _text(handshake.get("instructions")),
        "capabilities": {
            name: object_or_empty(value)
            for name, value in offered.items()
            if value is not None and value is not False
        },
    }


def _text(value: Json) -> str | None:
    return str(value) if type(value) in (str, int, float) else None


def _wants_modern(refusal: Failure) -> bool:
    error = error_in(refusal)
    return bool(error and error.code in (types.METHOD_NOT_FOUND, types.UNSUPPORTED_PROTOCOL_VERSION))


def _lists_modern(fields: Json, key: str = "supported") -> bool:
    versions = object_or_empty(fields).get(key)
    return isinstance(versions, list) and LATEST_MODERN_VERSION in versions
