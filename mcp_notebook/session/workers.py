"""Calls that an executor's workers make, each over a connection of its own.

A worker only sends and receives. Checking, logging and retrying stay in the kernel, on the usual path.
"""

import asyncio
import os
import threading
import uuid
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial

from mcp_notebook.client.connection import Connection, OnTools
from mcp_notebook.client.loop import keep
from mcp_notebook.client.reconnect import LiveConnection
from mcp_notebook.client.request_context import RequestContext
from mcp_notebook.client.settings import ServerSettings
from mcp_notebook.client.waiting import Mailbox
from mcp_notebook.errors import ConnectError, ConnectionLost, McpNotebookError
from mcp_notebook.text.values import Json, JsonObject

IDLE_SECONDS = 30.0


@dataclass(frozen=True, repr=False)
class _Request:
    """Opaque, since Dask would look for its own keys and tasks inside a plain dict or tuple."""

    settings: ServerSettings
    batch: str
    origin: int
    method: str
    params: JsonObject
    timeout: float
    token: str = field(default_factory=lambda: uuid.uuid4().hex)
    """Dask runs two equal tasks only once."""


class ExecutorConnection(Connection):
    """Stands in for a server's connection during one batch."""

    def __init__(self, settings: ServerSettings, executor: Executor, mailbox: Mailbox) -> None:
        super().__init__(settings.name)
        self._settings = settings
        self._executor = executor
        self._mailbox = mailbox
        self._batch = uuid.uuid4().hex
        self._state = "connected"

    @property
    def state(self) -> str:
        return self._state

    @property
    def transport(self) -> str:
        return "executor"

    async def open(self, context: RequestContext, on_tools: OnTools) -> None:
        """Each worker connects at its first call."""

    async def request(self, method: str, params: JsonObject, context: RequestContext) -> JsonObject:
        request = _Request(self._settings, self._batch, os.getpid(), method, params, context.timeout)
        try:
            # On the caller's thread, since a process pool forks from the thread that submits.
            submitted = await self._mailbox.run(partial(self._executor.submit, _serve, request))
        except Exception as error:
            self._state = "lost"
            refusal = ConnectError(f"The executor did not take the call: {error}")
            refusal.did_not_run = True
            raise refusal from error
        future = asyncio.wrap_future(submitted)
        try:
            await asyncio.wait([future])
        finally:
            future.cancel()
        if future.cancelled() or future.exception():
            cause = None if future.cancelled() else future.exception()
            what = f"failed ({cause!r})" if cause else "was cancelled"
            raise ConnectionLost(f"The executor's task {what}. The call may or may not have run.") from cause
        answer, context.warnings, self._state = future.result()
        if isinstance(answer, McpNotebookError):
            raise answer
        return answer

    async def close(self) -> None:
        """Ends the connections of threads in this process. The others end when they are idle."""
        if (worker := _workers.get(os.getpid())) is not None:
            await asyncio.wrap_future(
                asyncio.run_coroutine_threadsafe(worker.close(self._batch), worker.loop)
            )


_Answer = tuple[JsonObject | McpNotebookError, tuple[str, ...], str]
_Key = tuple[str, int | None]


def _serve(request: _Request) -> _Answer:
    """What a worker runs. An error is returned, since an executor may log one that is raised, unmasked."""
    worker = _workers.get(os.getpid()) or _workers.setdefault(os.getpid(), _Worker())
    # A thread pool's workers are its threads. Elsewhere, a process's threads share its connection.
    key = (request.batch, threading.get_ident() if request.origin == os.getpid() else None)
    return asyncio.run_coroutine_threadsafe(worker.answer(key, request), worker.loop).result()


@dataclass
class _Line:
    """A connection, and who is using it."""

    connection: LiveConnection
    opening: asyncio.Lock = field(default_factory=asyncio.Lock)
    is_open: bool = False
    calls: int = 0
    idle_timer: asyncio.TimerHandle | None = None


class _Worker:
    """The connections of one process. It has its own loop, since a forked process has lost the kernel's."""

    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()
        threading.Thread(target=self.loop.run_forever, daemon=True).start()
        self._lines: dict[_Key, _Line] = {}

    async def answer(self, key: _Key, request: _Request) -> _Answer:
        if (line := self._lines.get(key)) is None:
            line = self._lines[key] = _Line(LiveConnection(request.settings.on_this_machine()))
        context = RequestContext(request.timeout)
        answer: JsonObject | McpNotebookError
        line.calls += 1
        if line.idle_timer:
            line.idle_timer.cancel()
        try:
            async with line.opening:
                if not line.is_open:
                    await line.connection.open(
                        RequestContext(request.settings.connect_timeout), _ignore_tools
                    )
                    line.is_open = True
            answer = await line.connection.request(request.method, request.params, context)
        except McpNotebookError as error:
            answer = error
        finally:
            line.calls -= 1
            if not line.calls:
                line.idle_timer = self.loop.call_later(IDLE_SECONDS, self._drop, key)
        return answer, context.warnings, line.connection.state

    async def close(self, batch: str) -> None:
        await asyncio.gather(
            *(closing for k in list(self._lines) if k[0] == batch and (closing := self._drop(k)))
        )

    def _drop(self, key: _Key) -> asyncio.Future[None] | None:
        line = self._lines.pop(key, None)
        return keep(asyncio.ensure_future(line.connection.close())) if line else None


_workers: dict[int, _Worker] = {}
"""By process, since a fork copies this."""


async def _ignore_tools(tools: list[Json]) -> None:
    pass
