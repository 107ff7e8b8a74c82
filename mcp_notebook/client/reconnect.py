"""A connection to a running server, which is made again whenever a request finds it gone."""

from __future__ import annotations

import asyncio
import contextvars
import math
import time
from typing import cast

from mcp_notebook.client import diagnosis
from mcp_notebook.client.addresses import Command, LiveTarget, Url
from mcp_notebook.client.connection import Connection, OnTools
from mcp_notebook.client.failures import Broken, ErrorAnswer, HttpRefusal, NotSent, Unreachable, Unusable
from mcp_notebook.client.handshake import Opener, OpenSession
from mcp_notebook.client.loop import background_loop, is_forked, is_loop_thread, keep
from mcp_notebook.client.pagination import KEY_OF_LIST
from mcp_notebook.client.request_context import RequestContext
from mcp_notebook.client.server_log import divert_library_logs
from mcp_notebook.client.settings import ServerSettings
from mcp_notebook.errors import ConnectError, ConnectionLost
from mcp_notebook.masking import mask
from mcp_notebook.text.values import JsonObject

_MOST_TRIES = 3
_RELIST_PAUSE = 0.05
_RELIST_TIMEOUT = 2.0
_PROBE_TIMEOUT = 5.0
# A server may say that its list is stale at once. Listing before each of many quick calls would be no use.
_SHORTEST_LIFETIME = 1.0


class LiveConnection(Connection):
    def __init__(self, settings: ServerSettings) -> None:
        super().__init__(settings.name)
        self._target = cast(LiveTarget, settings.target)
        self._start_timeout = settings.connect_timeout
        self._opener = Opener(settings, self.log, self._list_changed)
        self._on_tools: OnTools
        self._current: OpenSession | None = None
        self._retired: set[OpenSession] = set()
        """Sessions that were replaced while requests still waited in them."""
        self._connecting = asyncio.Lock()
        self._relisting: asyncio.Future[None] | None = None
        self._lifetime: float | None = None
        self._fresh_until = math.inf
        self._is_list_stale = self._is_closed = False

    @property
    def state(self) -> str:
        if self._is_closed:
            return "disconnected"
        current = self._current
        return "connected" if current and not (current.is_lost or current.is_broken) else "lost"

    @property
    def transport(self) -> str:
        if isinstance(self._target, Url):
            return "sse" if self._opener.handshake.is_sse else "http"
        if isinstance(self._target, Command):
            return "docker" if self._target.container else "stdio"
        return self._target.kind

    async def open(self, context: RequestContext, on_tools: OnTools) -> None:
        divert_library_logs()
        self._on_tools = on_tools
        await self._ready(context)

    async def release(self) -> None:
        async with self._connecting:
            self._opener.forget()
            await self._end_all()

    async def sign_out(self, context: RequestContext) -> None:
        await self.release()  # the server's session belongs to that account
        await self._opener.sign_out(context.timeout)

    async def close(self) -> None:
        self._is_closed = True
        await self._end_all()

    async def _end_all(self) -> None:
        ending, self._retired = [*self._retired, *filter(None, [self._detach()])], set()
        await asyncio.shield(asyncio.gather(*(each.stop(grace=1) for each in ending)))

    async def request(self, method: str, params: JsonObject, context: RequestContext) -> JsonObject:
        """It is sent again only when it is certain that it did not run."""
        tries = 0
        while True:
            opened, tries = await self._ready(context), tries + 1
            opened.requests += 1
            try:
                result = await self._send(opened, method, params, context)
                break
            except Exception as error:
                what = params.get("name") or method
                if opened.was_stopped and isinstance(error, Broken):
                    how = "disconnected" if self._is_closed else "restarted"
                    raise ConnectionLost(
                        f"{self.name} was {how} during {what}, which may have run."
                    ) from error
                is_expired = not context.has_begun and await self._is_expired(opened, error)
                if is_expired and tries == _MOST_TRIES:
                    raise diagnosis.lost_session_error(self.name, error) from error
                if is_expired or (
                    isinstance(error, NotSent) and not context.has_begun and tries < _MOST_TRIES
                ):
                    continue
                opened.is_broken |= isinstance(error, Broken | Unreachable)
                opened.may_be_stuck |= isinstance(error, TimeoutError) and opened.stdio is not None
                raise diagnosis.request_error(self.name, what, error, context, opened.stdio) from error
            finally:
                opened.requests -= 1
                self._end_if_retired(opened)
        if self._relisting and method == "tools/call":
            # A tool that this call added should be there on the caller's next line.
            await asyncio.wait([self._relisting], timeout=_RELIST_TIMEOUT)
        return result

    async def _send(
        self, opened: OpenSession, method: str, params: JsonObject, context: RequestContext
    ) -> JsonObject:
        async with context.deadline():
            if method not in KEY_OF_LIST:
                return await opened.session.request(method, params, context)
            return {KEY_OF_LIST[method]: (await opened.session.listing(method, context)).entries}

    async def _is_expired(self, opened: OpenSession, error: Exception) -> bool:
        """Whether the server rejected the request because it no longer knows the session."""
        if not diagnosis.may_be_lost_session(error):
            return False
        probe = opened.expiry or await self._probe(opened)
        if probe and diagnosis.may_be_lost_session(probe):
            opened.expiry = probe
        return diagnosis.is_lost_session(error, probe)

    async def _probe(self, opened: OpenSession) -> Exception | None:
        """The error, if any, of a request that has no side effect."""
        context = RequestContext(min(self._start_timeout, _PROBE_TIMEOUT))
        try:
            async with context.deadline():
                await opened.session.request("tools/list", {}, context)
        except Exception as error:
            return error
        return None

    async def _is_usable(self, opened: OpenSession) -> bool:
        if opened.is_lost:
            return False
        if opened.requests:  # starting over would fail the calls that others are waiting for
            return True
        if opened.may_be_stuck:
            opened.may_be_stuck = False
            return not (isinstance(await self._probe(opened), TimeoutError) or opened.is_lost)
        return not opened.is_broken

    async def _ready(self, context: RequestContext) -> OpenSession:
        async with self._connecting:
            if self._is_closed:
                error = ConnectError(f"{self.name} is disconnected. Connect it again.")
                error.did_not_run = True
                raise error
            if self._current and await self._is_usable(self._current):
                return self._current
            if old := self._detach():
                self.log.add("client", "The connection was lost, and is being made again.")
                if old.requests and not old.stdio:
                    self._retired.add(old)
                else:
                    await asyncio.shield(old.stop(grace=0))
            start = RequestContext(self._start_timeout, context.handler)
            self._current = await self._opener.open(start, self._first_listing)
            if self._is_list_stale:
                self._start_relisting()
            return self._current

    async def _first_listing(self, opened: OpenSession, context: RequestContext) -> None:
        self.info, self._is_list_stale = opened.session.info, False
        try:
            await self._list_tools(opened, context)
        except (ErrorAnswer, HttpRefusal, Unusable):
            if "tools" in self.info["capabilities"]:
                raise
            await self._on_tools([])
        if self._is_closed:
            raise ConnectError(f"{self.name} was disconnected while it connected.")
        await self._subscribe_again(opened, context)

    async def _subscribe_again(self, opened: OpenSession, context: RequestContext) -> None:
        opened.session.on_resource_updated = self._resource_updated
        for uri in list(self.subscribers):
            try:
                await opened.session.request("resources/subscribe", {"uri": uri}, context)
            except (ErrorAnswer, HttpRefusal, Unusable) as error:
                context.handler.tell(f"{self.name} no longer announces changes to {mask(uri)}: {error}")
            self._resource_updated(uri)  # it may have changed while nobody listened

    def _resource_updated(self, uri: str) -> None:
        """A server may name a part of the resource that was subscribed to."""
        for subscribed, subscribers in self.subscribers.items():
            if uri == subscribed or uri.startswith(tuple(subscribed.rstrip("/") + mark for mark in "/#?")):
                for on_update in subscribers:
                    on_update(uri)

    def _detach(self) -> OpenSession | None:
        current, self._current = self._current, None
        if self._relisting:
            self._relisting.cancel()
            self._relisting = None
        return current

    def _end_if_retired(self, opened: OpenSession) -> None:
        if opened in self._retired and not opened.requests:
            self._retired.remove(opened)
            opened.stop(grace=0)

    # Keeping the tool list fresh

    async def _list_tools(self, opened: OpenSession, context: RequestContext) -> None:
        listed = await opened.session.listing("tools/list", context)
        self.set_aside = opened.session.set_aside
        await self._on_tools(listed.entries)
        self._lifetime = listed.lifetime
        self._fresh_until = time.monotonic() + (max(listed.lifetime or 0, 0) or _SHORTEST_LIFETIME)

    def _can_expire(self) -> bool:
        """A lifetime of 0, or none, counts only while we would not be told of a change."""
        if not (current := self._current):
            return False
        session = current.session
        if self._lifetime is None:
            return session.misses_tool_changes
        return self._lifetime > 0 or session.misses_tool_changes or not session.announces_changes("tools")

    def freshen(self) -> None:
        if time.monotonic() < self._fresh_until or not self._can_expire() or is_forked():
            return
        self._fresh_until = time.monotonic() + self._start_timeout  # one try, even if it gets no answer

        async def relist() -> None:
            self._list_changed("tools")
            if self._relisting:
                await asyncio.wait([self._relisting], timeout=_RELIST_TIMEOUT)

        relisted = asyncio.run_coroutine_threadsafe(relist(), background_loop())
        if not is_loop_thread():
            relisted.result()

    def _list_changed(self, kind: str) -> None:
        if kind != "tools":
            self.on_other_lists_changed()
            return
        self._is_list_stale = True
        self._start_relisting()

    def _start_relisting(self) -> None:
        if self._current and not self._relisting:
            relisting = asyncio.create_task(self._relist(self._current), context=contextvars.Context())
            self._relisting = keep(relisting)

    async def _relist(self, opened: OpenSession) -> None:
        self._is_list_stale = False
        context = RequestContext(self._start_timeout)
        try:
            async with context.deadline():
                await self._list_tools(opened, context)
        except Exception as error:
            self.log.add("client", f"The changed tools could not be listed: {error!r}")
        if self._is_list_stale:
            await asyncio.sleep(_RELIST_PAUSE)
        self._relisting = None
        if self._is_list_stale:
            self._start_relisting()
