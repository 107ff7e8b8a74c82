"""The connected servers, and how a cell waits for them."""

import asyncio
import os
import threading
from collections.abc import Callable, Coroutine, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from mcp_notebook import masking
from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.selection import find_server
from mcp_notebook.catalog.tool import Tool
from mcp_notebook.client.addresses import Command, Url
from mcp_notebook.client.request_context import NOBODY, CallHandler
from mcp_notebook.client.settings import ServerSettings
from mcp_notebook.client.waiting import Mailbox, wait, wait_async
from mcp_notebook.collector import collecting_rarely
from mcp_notebook.errors import UsageError
from mcp_notebook.results.reply import Reply
from mcp_notebook.session import calls
from mcp_notebook.session.batch import InterruptedBatches
from mcp_notebook.session.calls import DEFAULT_OPTIONS, CallOptions
from mcp_notebook.session.console import Console, ConsoleHandler
from mcp_notebook.session.history import Call, History
from mcp_notebook.session.progress import Stopwatch
from mcp_notebook.session.recording import Recordings, tools_of
from mcp_notebook.session.result import Result
from mcp_notebook.session.server import Forward, Server
from mcp_notebook.session.settings import McpNotebook
from mcp_notebook.snapshots.calls import RecordedCall
from mcp_notebook.snapshots.replay import SavedConnection
from mcp_notebook.snapshots.samples import replies_in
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
        self.settings = McpNotebook()
        self.closing = ExitStack()
        """Stops what was started beside the servers, such as a gateway."""
        self._listeners: list[Callable[[], None]] = []
        self._recordings = Recordings(lambda text: self.console.tell(text))
        self.redactor = masking.activate(masking.Redactor())
        self.redactor.subscribe(self._recordings.mask_again)

    @property
    def is_replaying(self) -> bool:
        """Whether a connection that names a recording is answered from it."""
        switch = os.environ.get(REPLAY_VARIABLE, "").lower()
        return self.settings.replay or switch not in ("", "0", "false", "no", "off")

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
        """Block until `work` ends, showing its progress and asking its questions on this thread.

        With a label, work that reports no progress shows how long it has taken.
        """
        stopwatch = self.console.stopwatch(label)
        with self._attending(work, label, stopwatch) as attended:
            return wait(attended, on_idle=stopwatch.tick, before_job=stopwatch.hide)

    async def wait_async(self, work: Work[T], label: str = "") -> T:
        with self._attending(work, label, self.console.stopwatch(label)) as attended:
            return await wait_async(attended)

    @contextmanager
    def computing(self, label: str) -> Iterator[None]:
        """Around work on this thread that grows with the number of tools. It shows how long it has taken."""
        with self.console.stopwatch(label).ticking(), collecting_rarely():
            yield

    @contextmanager
    def _attending(
        self, work: Work[T], label: str, stopwatch: Stopwatch
    ) -> Iterator[Callable[[Mailbox], Coroutine[Any, Any, T]]]:
        handlers: list[ConsoleHandler] = []

        def start(mailbox: Mailbox) -> Coroutine[Any, Any, T]:
            can_answer = threading.current_thread() is threading.main_thread() and self.console.can_ask
            handlers.append(ConsoleHandler(self.console, mailbox, label, stopwatch, can_answer=can_answer))
            return work(handlers[0])

        try:
            yield start
        finally:
            for handler in handlers:
                handler.close()

    async def attach(
        self,
        settings: ServerSettings,
        handler: CallHandler = NOBODY,
        *,
        restart: bool = False,
        check: Callable[[Server], None] = lambda server: None,
    ) -> tuple[Server, bool]:
        """The server, and whether it is new. One that is replaced stays until its successor is up.

        `check` may refuse a new server by raising, before anything can call it.
        """
        old = self.servers.get(settings.name)
        if old and old.settings == settings and not isinstance(settings.target, Path):
            return old, await self._reattach(old, handler, restart=restart)
        server = await self._start(settings, old, handler, check)
        old = self.servers.get(settings.name)
        self.servers = self.servers | {settings.name: server}
        self._changed()
        if old:
            await old.connection.close()
        return server, True

    async def _reattach(self, server: Server, handler: CallHandler, *, restart: bool) -> bool:
        """Returns whether it had to be started again."""
        if restart or server.connection.state != "connected":
            number, is_edited = server.number, bool(server.edited_code())
            await self.restart(server, handler)
            if not is_edited:
                server.number = number  # so that the calls so far count as its own
            return True
        if server.connection.transport == "object":  # which a cell may have given more tools
            await server.refresh()
        await self._recordings.start_run(server, handler)
        return False

    async def _start(
        self,
        settings: ServerSettings,
        old: Server | None,
        handler: CallHandler,
        check: Callable[[Server], None],
    ) -> Server:
        if settings.record and (other := self.recorded_to(settings.record)) and other is not old:
            raise UsageError(
                f"{other.name} is being recorded to {settings.record.name}. Choose another file."
            )
        server = Server(settings, self._server_changed, self.history)
        is_edited = bool(old and old.edited_code())
        if old and old.recorder:
            old.recorder.finish_run()  # before its successor reads the file
        if old and _is_same_server(old.settings, settings):
            server.number = server.number if is_edited else old.number
            server.recorder = old.recorder if settings.record == old.settings.record else None
        if old and _is_same_command(old.settings, settings):
            await old.connection.release()  # two copies could fight over a port or a lock file
        try:
            await server.open(handler)
            check(server)
            await self._recordings.start_run(server, handler, is_new_code=is_edited)
        except BaseException:
            await server.connection.close()
            raise
        if isinstance(server.connection, SavedConnection) and server.connection.snapshot.warning:
            self.console.tell(f"Warning: {server.connection.snapshot.warning}")
        return server

    async def restart(self, server: Server, handler: CallHandler) -> None:
        """With the same settings. If that fails, the server stays attached, and its next call tries again."""
        is_edited = bool(server.edited_code())
        await server.restart(handler)
        await self._recordings.start_run(server, handler, is_new_code=is_edited)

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
        await asyncio.shield(asyncio.gather(*(server.close() for server in leaving)))

    def close(self) -> None:
        self.closing.close()
        if self.servers:
            self.wait(lambda _: self.detach(*self.servers))

    def _server_changed(self, server: Server) -> None:
        if self.servers.get(server.name) is server:
            if server.recorder:
                server.recorder.update(tools_of(server))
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
        proceed = partial(calls.call, self.history, server, tool, arguments, handler, options)
        return await (options.hook(server, tool, arguments, handler, proceed) if options.hook else proceed())

    def origins(self, server: Server, tool: str) -> Iterator[tuple[Forward, Server]]:
        """Each step from an adapted tool to the server that answers it, as far as those are connected."""
        while (forward := server.forwards.get(tool)) and (source := self.servers.get(forward.origin[0])):
            yield forward, source
            server, tool = source, forward.origin[1]

    def recorded_calls(self, server: Server) -> list[RecordedCall]:
        """The calls that a snapshot of this server would replay."""
        if isinstance(server.connection, SavedConnection):
            return list(server.connection.snapshot.calls)
        made = (call for call in self.history.calls() if call.connection == server.number)
        last_tries = {call.turn: call for call in made if _is_replayable(call)}
        return [last_tries[turn].recorded() for turn in sorted(last_tries)]

    def recorded_replies(self, server: Server) -> dict[str, list[Reply]]:
        """Each tool's successful results, read with the last `parse=` that it was called with."""
        made = [call for call in self.history.calls() if call.connection == server.number]
        parsers = {call.name: call.parse for call in made if call.parse}
        return replies_in(self.recorded_calls(server), server.catalog, parsers)


def _is_replayable(call: Call) -> bool:
    return call.was_sent and call.outcome != "cancelled"


def _is_same_command(old: ServerSettings, new: ServerSettings) -> bool:
    match old.target, new.target:
        case Command() as before, Command() as after:
            return (before.argv, before.container) == (after.argv, after.container)
    return False


def _is_same_server(old: ServerSettings, new: ServerSettings) -> bool:
    """Whether only the options differ, and not the command, its folder, the URL or the object."""
    match old.target, new.target:
        case Command() as before, Command() as after:
            return _is_same_command(old, new) and before.cwd == after.cwd
        case Url() as before, Url() as after:
            return before.url == after.url
    return old.target == new.target and not isinstance(new.target, Path)
