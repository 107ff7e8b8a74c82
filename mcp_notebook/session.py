"""The connected servers, and the one path that every call takes."""

import asyncio
import itertools
import json
import threading
import time
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

from mcp_notebook.catalog.arguments import prepare
from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.inference import with_inferred_results
from mcp_notebook.catalog.names import camel
from mcp_notebook.catalog.properties import Properties
from mcp_notebook.catalog.reply import Reply, failure, is_error, is_structured, payload
from mcp_notebook.catalog.selection import find_server
from mcp_notebook.catalog.tool import Tool
from mcp_notebook.catalog.values import Json, JsonObject
from mcp_notebook.connections.exchange import NOBODY, Exchange, User
from mcp_notebook.connections.waiting import Mailbox, wait, wait_async
from mcp_notebook.console import Console, ConsoleUser
from mcp_notebook.errors import CallTimeout, InvalidArguments, SchemaError, ToolError
from mcp_notebook.history import Call, History
from mcp_notebook.masking import shorten
from mcp_notebook.results import Result
from mcp_notebook.server import Server
from mcp_notebook.sources.plan import DEFAULT_TIMEOUT, Plan
from mcp_notebook.sources.saved import SavedConnection
from mcp_notebook.sources.snapshot import RecordedCall
from mcp_notebook.typescript.cache import TypeCache

T = TypeVar("T")
UserWork = Callable[[ConsoleUser], Coroutine[Any, Any, T]]

_OLD_STYLE_QUESTION = "no back-channel"


@dataclass(frozen=True, slots=True)
class CallOptions:
    timeout: float | None = None
    validate: bool = True
    respell: bool = True
    """Whether camelCase and snake_case spellings of an argument are accepted."""


DEFAULT_OPTIONS = CallOptions()


class Session:
    """Coroutines run on the background loop. Everything else may be used from any thread."""

    def __init__(self) -> None:
        self.servers: dict[str, Server] = {}
        """Replaced, never changed, so that other threads can read it safely."""
        self.history = History()
        self.types = TypeCache()
        self.console = Console()
        self.timeout = DEFAULT_TIMEOUT
        self.properties: Properties = "camel"
        self._listeners: list[Callable[[], None]] = []
        self._call_numbers = itertools.count(1)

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

    def wait(self, work: UserWork[T], label: str = "") -> T:
        """Block until `work` ends, showing its progress and asking its questions on this thread."""
        with self._attending(work, label) as attended:
            return wait(attended)

    async def wait_async(self, work: UserWork[T], label: str = "") -> T:
        with self._attending(work, label) as attended:
            return await wait_async(attended)

    @contextmanager
    def _attending(
        self, work: UserWork[T], label: str
    ) -> Iterator[Callable[[Mailbox], Coroutine[Any, Any, T]]]:
        users: list[ConsoleUser] = []

        def start(mailbox: Mailbox) -> Coroutine[Any, Any, T]:
            can_answer = threading.current_thread() is threading.main_thread() and self.console.can_ask
            users.append(ConsoleUser(self.console, mailbox, label, can_answer=can_answer))
            return work(users[0])

        try:
            yield start
        finally:
            for user in users:
                user.close()

    async def attach(self, plan: Plan, user: User = NOBODY, *, restart: bool = False) -> tuple[Server, bool]:
        """The server, and whether it is new. One that is replaced stays until its successor is up."""
        old = self.servers.get(plan.name)
        is_same = old is not None and old.plan == plan and not isinstance(plan.target, Path)
        if old and is_same and not restart and old.connection.state == "connected":
            return old, False
        if old and not isinstance(plan.target, Path) and _same_program(old.plan, plan):
            await self.detach(plan.name)  # two copies could fight over a port or a lock file
        server = Server(plan, self._server_changed)
        try:
            await server.open(user)
        except BaseException:
            await server.connection.close()
            raise
        old = self.servers.get(plan.name)
        self.servers = self.servers | {plan.name: server}
        self._changed()
        if old:
            await old.connection.close()
        return server, True

    async def detach(self, *names: str) -> None:
        leaving = [self.find(name) for name in names]
        self.servers = {name: server for name, server in self.servers.items() if server not in leaving}
        self.types.clear()
        self._changed()
        await asyncio.shield(asyncio.gather(*(server.connection.close() for server in leaving)))

    def _server_changed(self, server: Server) -> None:
        if self.servers.get(server.name) is server:
            self._changed()

    def _changed(self) -> None:
        for listener in self._listeners:
            listener()

    async def call(
        self,
        server: Server,
        tool: Tool,
        arguments: object,
        user: User,
        options: CallOptions = DEFAULT_OPTIONS,
    ) -> Result:
        """Validate, send, check and log one call."""
        label = f"tools.{camel(server.name)}.{server.catalog.identifiers.get(tool.name, tool.name)}"
        exchange = Exchange(options.timeout or server.plan.timeout, user)
        started, clock = datetime.now(UTC), time.perf_counter()
        outcome, message, raw, was_sent = "cancelled", None, None, False
        wire: JsonObject = {}
        try:
            wire = _prepared(label, tool, arguments, options)
            was_sent = True
            raw = await _send(server, tool, wire, exchange)
            result = _checked(label, server, tool, raw, options)
            outcome = "ok"
            return result
        except Exception as error:
            outcome, message = type(error).__name__, str(error)
            wire = getattr(error, "arguments", wire)
            raise
        finally:
            call = Call(
                number=next(self._call_numbers),
                server=server.name,
                connection=server.number,
                tool=tool.name,
                started=started,
                seconds=time.perf_counter() - clock,
                outcome=outcome,
                error=message,
                arguments_text=json.dumps(wire),
                result_text=None if raw is None else json.dumps(raw),
                was_sent=was_sent,
                messages=exchange.messages,
            )
            self.history.add(call)

    def recorded_calls(self, server: Server) -> list[RecordedCall]:
        """The calls that a snapshot of this server would replay."""
        if isinstance(server.connection, SavedConnection):
            return server.connection.calls
        calls = (call for call in self.history.calls() if call.connection == server.number)
        return [call.recorded() for call in calls if call.was_sent and call.outcome != "cancelled"]

    def inferred_catalog(self, server: Server) -> Catalog:
        """The server's tools, with result types inferred from its recorded results."""
        results: dict[str, list[Json]] = {}
        for call in self.recorded_calls(server):
            if call.result is not None and not is_error(reply := Reply(call.result)):
                results.setdefault(call.tool, []).append(payload(reply))
        return with_inferred_results(server.catalog, results)


def _same_program(old: Plan, new: Plan) -> bool:
    argv = getattr(old.target, "argv", None)
    return argv is not None and argv == getattr(new.target, "argv", None)


def _prepared(label: str, tool: Tool, arguments: object, options: CallOptions) -> JsonObject:
    unchecked = "To call it unchecked, use .options(validate=False)."
    if options.validate and tool.input is None:
        causes = "".join(f"\n  {problem}" for problem in tool.problems)
        raise SchemaError(
            f"{label} was not called, as its schema is unsound:{causes}\n{unchecked}", tool.problems
        )
    try:
        wire, faults = prepare(tool, arguments, validate=options.validate, respell=options.respell)
    except SchemaError as error:
        raise SchemaError(f"{label} was not called. {error}\n{unchecked}") from None
    if faults:
        raise InvalidArguments(f"{label} was not called.", faults, wire)
    return wire


async def _send(server: Server, tool: Tool, wire: JsonObject, exchange: Exchange) -> JsonObject:
    try:
        return await server.connection.request("tools/call", {"name": tool.name, "arguments": wire}, exchange)
    except ToolError as error:  # a protocol error, which reads best as a failed result
        return failure(str(error))
    except CallTimeout as error:
        if server.connection.transport == "functions":
            note = "A notebook's tool needs the kernel's thread, so no cell may be busy with other work."
            raise CallTimeout(f"{error}\n{note}") from None
        raise


def _checked(label: str, server: Server, tool: Tool, raw: JsonObject, options: CallOptions) -> Result:
    is_replay = server.connection.is_replay
    result = Result(raw, replayed=is_replay)
    if is_error(result):
        said = shorten(result.text, 2_000) or "it gave no reason"
        if _OLD_STYLE_QUESTION in said:
            said += "\nIt asks questions in the old protocol's way. Connect with --protocol legacy."
        raise ToolError(f"{label} failed{' (replayed)' if is_replay else ''}: {said}", result)
    if tool.output is None or not options.validate:
        return result
    try:
        faults = tool.output.faults(result.data)
    except SchemaError as error:
        return Result(raw, (f"The result of {label} was not checked. {error}",), is_replay)
    if not faults:
        return result
    first = f"{faults[0]}" if faults[0].path else faults[0].message
    cause = first if is_structured(result) else "it has no structured content"
    return Result(raw, (f"The result of {label} does not fit its output schema: {cause}",), is_replay)
