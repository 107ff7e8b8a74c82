"""The connected servers, and how a cell waits for them."""

import asyncio
import os
import threading
from collections import defaultdict
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.selection import find_server
from mcp_notebook.catalog.tool import Tool
from mcp_notebook.client.addresses import Command, Url
from mcp_notebook.client.request_context import NOBODY, CallHandler
from mcp_notebook.client.settings import DEFAULT_TIMEOUT, ServerSettings
from mcp_notebook.client.waiting import Mailbox, wait, wait_async
from mcp_notebook.errors import UsageError
from mcp_notebook.results.inference import with_shown_types
from mcp_notebook.results.reply import Reply, is_error
from mcp_notebook.schema.properties import Properties
from mcp_notebook.session import calls
from mcp_notebook.session.batch import InterruptedBatches
from mcp_notebook.session.calls import DEFAULT_OPTIONS, CallOptions
from mcp_notebook.session.console import Console, ConsoleHandler
from mcp_notebook.session.history import Call, History
from mcp_notebook.session.recording import Recorder, snapshot_of, tools_of
from mcp_notebook.session.result import Result
from mcp_notebook.session.server import Server
from mcp_notebook.snapshots.replay import SavedConnection
from mcp_notebook.snapshots.snapshot import RecordedCall
from mcp_notebook.targets.cache import TypeCache

REPLAY_VARIABLE = "MCP_NOTEBOOK_REPLAY"

T = TypeVar("T")
Work = Callable[[ConsoleHandler], Coroutine[Any, Any, T]]


class Session:
    """Coroutines run on the background loop. Everything else may be used from any thread."""

    def __init__(self) -> None:
        self.servers: dict[str, Server] = {}
        """Replaced, never changed, so that other threads can read it safely."""
        self.history = History()
        self.interrupted = InterruptedBatches()
        self.types = TypeCache()
        self.console = Console()
        self.timeout = DEFAULT_TIMEOUT
        self.properties: Properties = "camel"
        self.replay = False
        self._listeners: list[Callable[[], None]] = []
        self._recorders: dict[int, Recorder] = {}
        """By the number of the server."""

    @property
    def is_replaying(self) -> bool:
        """Whether a connection that names a recording is answered from it."""
        switch = os.environ.get(REPLAY_VARIABLE, "").lower()
        return self.replay or switch not in ("", "0", "false", "no", "off")

    @property
    def catalogs(self) -> list[Catalog]:
        return [server.catalog for server in self.servers.values()]

    def find(self, name: str) -> Server:
        servers = self.servers
        return servers[find_server(name, list(servers))]

    def subscribe(self, listener: Callable[[], None]) -> Callable[[], None]:
        """Call `listener` on the background loop after each change. Returns the way to stop that."""
        self._listeners = [*self._listeners, listener]

        def unsubscribe() -> None:
            self._listeners = [other for other in self._listeners if other is not listener]

        return unsubscribe

    def wait(self, work: Work[T], label: str = "") -> T:
        """Block until `work` ends, showing its progress and asking its questions on this thread."""
        with self._attending(work, label) as attended:
            return wait(attended)

    async def wait_async(self, work: Work[T], label: str = "") -> T:
        with self._attending(work, label) as attended:
            return await wait_async(attended)

    @contextmanager
    def _attending(self, work: Work[T], label: str) -> Iterator[Callable[[Mailbox], Coroutine[Any, Any, T]]]:
        handlers: list[ConsoleHandler] = []

        def start(mailbox: Mailbox) -> Coroutine[Any, Any, T]:
            can_answer = threading.current_thread() is threading.main_thread() and self.console.can_ask
            handlers.append(ConsoleHandler(self.console, mailbox, label, can_answer=can_answer))
            return work(handlers[0])

        try:
            yield start
        finally:
            for handler in handlers:
                handler.close()

    async def attach(
        self, settings: ServerSettings, handler: CallHandler = NOBODY, *, restart: bool = False
    ) -> tuple[Server, bool]:
        """The server, and whether it is new. One that is replaced stays until its successor is up."""
        old = self.servers.get(settings.name)
        if old and old.settings == settings and not isinstance(settings.target, Path):
            is_kept = old.connection.state == "connected" and not restart
            if not is_kept:
                await self.restart(old, handler)
            elif old.connection.transport == "object":  # which a cell may have given more tools
                await old.refresh()
            return old, not is_kept
        server = await self._start(settings, old, handler)
        old = self.servers.get(settings.name)
        self.servers = self.servers | {settings.name: server}
        self._changed()
        if old:
            await old.connection.close()
        return server, True

    async def _start(self, settings: ServerSettings, old: Server | None, handler: CallHandler) -> Server:
        if settings.record and (other := self.recorded_to(settings.record)) and other is not old:
            raise UsageError(
                f"{other.name} is being recorded to {settings.record.name}. Choose another file."
            )
        server = Server(settings, self._server_changed, self.history)
        server.on_call = self._record_call
        if old and _is_same_server(old.settings, settings):
            server.number = old.number  # so that the calls so far count as its own
            if isinstance(settings.target, Command):  # two copies could fight over a port or a lock file
                await old.connection.release()
        try:
            await server.open(handler)
            if settings.record:
                await self._record(server, settings.record, handler)
        except BaseException:
            await server.connection.close()
            raise
        if isinstance(server.connection, SavedConnection) and server.connection.snapshot.warning:
            self.console.tell(f"Warning: {server.connection.snapshot.warning}")
        if old and not (settings.record and old.number == server.number):
            self._recorders.pop(old.number, None)
        return server

    async def restart(self, server: Server, handler: CallHandler) -> None:
        """With the same settings. If that fails, the server stays attached, and its next call tries again."""
        await server.connection.release()
        await server.open(handler)
        if server.settings.record:
            await self._record(server, server.settings.record, handler)

    async def _record(self, server: Server, path: Path, handler: CallHandler) -> None:
        offered = await snapshot_of(server, handler)
        if offered.warning:
            self.console.tell(f"Warning: {offered.warning}")
        if (recorder := self._recorders.get(server.number)) and recorder.path == path:
            recorder.update(offered)
        else:
            self._recorders[server.number] = Recorder(path, offered, lambda text: self.console.tell(text))

    def _record_call(self, call: Call) -> None:
        if (recorder := self._recorders.get(call.connection)) and _is_replayable(call):
            recorder.add(call.recorded())

    def recorded_to(self, path: Path) -> Server | None:
        for server in self.servers.values():
            if server.settings.record and server.settings.record.resolve() == path.resolve():
                return server
        return None

    async def detach(self, *names: str) -> None:
        leaving = [self.find(name) for name in names]
        self.servers = {name: server for name, server in self.servers.items() if server not in leaving}
        self.types.clear()
        self._changed()
        await asyncio.shield(asyncio.gather(*(server.connection.close() for server in leaving)))
        for server in leaving:
            self._recorders.pop(server.number, None)

    def _server_changed(self, server: Server) -> None:
        if self.servers.get(server.name) is server:
            if recorder := self._recorders.get(server.number):
                recorder.update(tools_of(server))
            self._changed()

    def _changed(self) -> None:
        for listener in self._listeners:
            listener()

    async def call(
        self,
        server: Server,
        tool: Tool,
        arguments: object,
        handler: CallHandler,
        options: CallOptions = DEFAULT_OPTIONS,
    ) -> Result:
        return await calls.call(self.history, server, tool, arguments, handler, options)

    def recorded_calls(self, server: Server) -> list[RecordedCall]:
        """The calls that a snapshot of this server would replay."""
        if isinstance(server.connection, SavedConnection):
            return list(server.connection.snapshot.calls)
        made = (call for call in self.history.calls() if call.connection == server.number)
        return [call.recorded() for call in made if _is_replayable(call)]

    def recorded_replies(self, server: Server) -> dict[str, list[Reply]]:
        """Each tool's successful results, read with the last `parse=` that it was called with."""
        made = [call for call in self.history.calls() if call.connection == server.number]
        parsers = {call.name: call.parse for call in made if call.parse}
        tools, replies = server.catalog.tools, defaultdict[str, list[Reply]](list)
        for call in self.recorded_calls(server):
            if (
                call.kind == "tool"
                and call.name in tools
                and call.result is not None
                and not call.is_rejected
            ):
                reply = Reply(call.result, output=tools[call.name].output, parser=parsers.get(call.name))
                replies[call.name] += [] if is_error(reply) else [reply]
        return replies

    def inferred_catalog(self, server: Server) -> Catalog:
        """The server's tools, with result types inferred from its recorded results."""
        return with_shown_types(server.catalog, self.recorded_replies(server))


def _is_replayable(call: Call) -> bool:
    return call.was_sent and call.outcome != "cancelled"


def _is_same_server(old: ServerSettings, new: ServerSettings) -> bool:
    """Whether only the options differ, and not the command, the URL or the object."""
    match old.target, new.target:
        case Command() as before, Command() as after:
            return (before.argv, before.container) == (after.argv, after.container)
        case Url() as before, Url() as after:
            return before.url == after.url
    return old.target == new.target and not isinstance(new.target, Path)
