"""Opens a session with a server, finding out on the way which protocol and transport it takes."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, cast

from mcp_notebook.client import diagnosis
from mcp_notebook.client.addresses import Command, InProcess, LiveTarget, Protocol, Url
from mcp_notebook.client.failures import (
    Broken,
    HttpRefusal,
    NoEventStream,
    NotSent,
    SignInFailed,
    Unreachable,
)
from mcp_notebook.client.loop import keep
from mcp_notebook.client.request_context import RequestContext
from mcp_notebook.client.server_log import ServerLog
from mcp_notebook.client.settings import ServerSettings
from mcp_notebook.client.stdio import StdioServer
from mcp_notebook.collector import import_large

if TYPE_CHECKING:
    from mcp_notebook.client.sdk.session import McpSession
    from mcp_notebook.client.sdk.sign_in import SignIn
    from mcp_notebook.client.sdk.transport import Channel

# After this long with no answer to `server/discover`, we send `initialize` too.
DISCOVER_TIMEOUT = 2.0
_OLD_SERVER_NOTE = (
    "This server does not know the newest handshake, server/discover, so we used initialize. "
    "If it complains above of an unknown or invalid request, that is harmless."
)
_WRONG_ENDPOINT = (400, 404, 405)


@dataclass(frozen=True, slots=True)
class Handshake:
    """One way to open a session."""

    protocol: Protocol
    is_sse: bool = False


KNOWN_HANDSHAKES: dict[object, Handshake] = {}
"""The handshake that worked for each server, so that a fallback costs time only once."""


@dataclass(eq=False)
class OpenSession:
    """A session, the process behind it, and what its requests have shown of its health."""

    session: McpSession
    stdio: StdioServer | None = None
    requests: int = 0
    is_broken: bool = False
    """Its connection broke, so the server may have been restarted."""
    may_be_stuck: bool = False
    expiry: Exception | None = None
    """The error with which the server said that it no longer knows the session."""
    was_stopped: bool = False

    @property
    def is_lost(self) -> bool:
        return self.expiry is not None or self.session.has_ended

    def stop(self, *, grace: float) -> asyncio.Future[None]:
        """In a task of its own, so that an interrupt leaves no process behind."""

        async def stop() -> None:
            await self.session.stop()
            if self.stdio:
                await self.stdio.process.stop(grace)

        self.was_stopped = not self.session.has_ended
        return keep(asyncio.create_task(stop()))


class Opener:
    def __init__(self, settings: ServerSettings, log: ServerLog, on_change: Callable[[str], None]) -> None:
        self._settings = settings
        self._target = target = cast(LiveTarget, settings.target)
        self._log = log
        self._on_change = on_change
        self._sign_in: SignIn | None = None
        self._key = (settings.protocol, _identity(target))
        is_sse = isinstance(target, Url) and target.transport == "sse"
        self._given = Handshake("legacy", is_sse=True) if is_sse else Handshake(settings.protocol)
        self.handshake = KNOWN_HANDSHAKES.get(self._key, self._given)

    def forget(self) -> None:
        """Drop the remembered handshake, since the server's code may have changed."""
        KNOWN_HANDSHAKES.pop(self._key, None)
        self.handshake = self._given

    async def sign_out(self, timeout: float) -> None:
        if self._sign_in:
            await self._sign_in.sign_out(timeout)

    async def open(
        self, context: RequestContext, finish: Callable[[OpenSession, RequestContext], Awaitable[None]]
    ) -> OpenSession:
        """`finish` counts as part of connecting. Raises `ConnectError`."""
        attempts: list[OpenSession] = []
        first_program: StdioServer | None = None

        async def attempt(handshake: Handshake) -> OpenSession:
            from mcp_notebook.client.sdk.session import McpSession

            if attempts:
                await asyncio.shield(attempts[-1].stop(grace=0))
            attempts.append(opened := OpenSession(McpSession(self._settings, self._log, self._on_change)))
            opened.stdio = await self._start_program() if attempts[1:] else first_program
            channel = await self._channel(handshake, opened.stdio)
            discover_timeout = DISCOVER_TIMEOUT * (5 if isinstance(self._target, Url) else 1)
            await opened.session.start(channel, handshake.protocol, context, discover_timeout)
            return opened

        is_open, tried = False, self.handshake.protocol
        try:
            first_program = await self._start_program()  # now, so that it loads while the SDK does
            # On a thread, so that other servers are served meanwhile.
            await asyncio.to_thread(import_large, f"{__package__}.sdk.session")
            async with context.deadline():
                opened = await self._try_handshakes(attempt)
                await finish(opened, context)
            is_open = True
            self._settle_output(opened, tried)
            return opened
        except Exception as error:
            stdio = attempts[-1].stdio if attempts else None
            raise diagnosis.connect_error(self._settings.name, error, context, stdio) from error
        finally:
            if first_program and not attempts:
                await asyncio.shield(keep(asyncio.create_task(first_program.process.stop(grace=0))))
            if attempts and not is_open:
                await asyncio.shield(attempts[-1].stop(grace=0))

    def _settle_output(self, opened: OpenSession, tried: Protocol) -> None:
        if opened.stdio:
            opened.stdio.forget_output()
        if self._log.lines and tried == "auto" and not opened.session.is_modern:
            self._log.add("client", _OLD_SERVER_NOTE)

    async def _try_handshakes(self, attempt: Callable[[Handshake], Awaitable[OpenSession]]) -> OpenSession:
        handshake, errors = self.handshake, dict[Handshake, Exception]()
        while True:
            try:
                opened = await attempt(handshake)
                break
            except Exception as error:
                errors[handshake] = error
                if (following := self._next_handshake(handshake, error)) not in errors:
                    handshake = following
                    continue
            last = errors[handshake]
            # If the fallback to SSE failed too, the first error says more.
            raise errors.get(self._given, last) if handshake.is_sse and _is_no_endpoint(last) else last
        if opened.session.ignores_discover:
            handshake = replace(handshake, protocol="legacy")
        self.handshake = KNOWN_HANDSHAKES[self._key] = handshake
        return opened

    def _next_handshake(self, failed: Handshake, error: Exception) -> Handshake:
        """What the failure suggests, or else the user's choice, as the remembered one may be out of date."""
        may_be_sse = isinstance(self._target, Url) and self._target.transport == "auto" and not failed.is_sse
        if may_be_sse and isinstance(error, HttpRefusal) and error.status in _WRONG_ENDPOINT:
            return Handshake("legacy", is_sse=True)
        if failed.protocol == "auto" and isinstance(error, Broken | NotSent):
            return replace(failed, protocol="legacy")  # it may have crashed on `server/discover`
        return failed if isinstance(error, SignInFailed) else self._given

    async def _start_program(self) -> StdioServer | None:
        if not isinstance(self._target, Command):
            return None
        stdio = StdioServer(self._settings.name, self._log)
        await stdio.start(self._target)
        return stdio

    async def _channel(self, handshake: Handshake, stdio: StdioServer | None) -> Channel:
        from mcp_notebook.client.sdk import local

        if stdio:
            return partial(local.stdio_channel, stdio)
        if isinstance(self._target, Url):
            return await self._http_channel(self._target, handshake)
        return partial(local.memory_channel, cast(InProcess, self._target))

    async def _http_channel(self, target: Url, handshake: Handshake) -> Channel:
        from mcp_notebook.client.sdk.http import http_channel
        from mcp_notebook.client.sdk.sign_in import sign_in_for

        self._sign_in = self._sign_in or sign_in_for(self._settings.name, target)
        if self._sign_in:
            await self._sign_in.begin()
        return partial(http_channel, target, self._sign_in, handshake.is_sse)


def _is_no_endpoint(error: Exception) -> bool:
    if isinstance(error, HttpRefusal):
        return error.status != 401
    return isinstance(error, NoEventStream | Broken | NotSent | Unreachable)


def _identity(target: LiveTarget) -> object:
    """All that tells one server from another. The same command in another folder is another program."""
    if isinstance(target, Command):
        return (
            target.argv,
            target.cwd or os.path.realpath(os.curdir),
            target.container,
            frozenset(target.env.items()),
        )
    return (
        (target.url, target.transport, frozenset(target.headers.items())) if isinstance(target, Url) else None
    )
