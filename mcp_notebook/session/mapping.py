"""`tool.map`: checks every row, then keeps a few calls running until each row has an outcome."""

import asyncio
import copy
import random
import threading
import time
from collections import deque
from concurrent.futures import Executor
from dataclasses import dataclass, fields, replace

from mcp_notebook.catalog.tool import Tool
from mcp_notebook.client.addresses import Command, Url
from mcp_notebook.client.request_context import Answer, CallHandler, Elicitation, Progress
from mcp_notebook.errors import (
    ConnectError,
    ConnectionLost,
    McpNotebookError,
    ToolError,
    UsageError,
)
from mcp_notebook.session.calls import CallOptions
from mcp_notebook.session.console import ConsoleHandler
from mcp_notebook.session.result import Result
from mcp_notebook.session.server import Server
from mcp_notebook.session.session import Session
from mcp_notebook.snapshots.turns import Turn, next_turn
from mcp_notebook.text.values import JsonObject

FIRST_PAUSE = 0.5
LONGEST_PAUSE = 30.0
LONGEST_RETRY_AFTER = 300.0
MOST_UNREACHED = 20
"""After so many rows in a row have found no server, the rest are not tried."""
_REDRAW_SECONDS = 0.1

Outcome = Result | McpNotebookError


@dataclass(frozen=True, slots=True)
class Pace:
    concurrency: int
    retries: int
    executor: Executor | None

    def __post_init__(self) -> None:
        for name, least in (("concurrency", 1), ("retries", 0)):
            if not (hasattr(value := getattr(self, name), "__index__") and value >= least):
                raise UsageError(f"{name} is a whole number from {least} up, not {value!r}.")
        if self.executor is not None and not isinstance(self.executor, Executor):
            kind = type(self.executor).__name__
            raise UsageError(
                f"A {kind} is no concurrent.futures executor. With Dask, pass client.get_executor()."
            )

    def chosen(self) -> list[str]:
        """The settings that are not at `map`'s defaults."""
        return [f.name for f in fields(self) if getattr(self, f.name) != getattr(DEFAULT_PACE, f.name)]


DEFAULT_PACE = Pace(concurrency=8, retries=0, executor=None)


class Run:
    """The calls of one batch. `outcomes` may be asked for from any thread, and ends it."""

    def __init__(
        self, session: Session, tool: Tool, rows: list[JsonObject], options: CallOptions, pace: Pace
    ) -> None:
        self._session = session
        self._tool = tool
        self._options = replace(options, is_prepared=True, rate=None)
        self._rate = options.rate
        """Kept to here, since a row that waits for its turn has not been sent."""
        self._batch = next_turn().batch
        self._pace = pace
        self._waiting = deque(enumerate(rows))
        self._outcomes: list[Outcome | None] = [None] * len(rows)
        self._in_flight: set[int] = set()
        self._lock = threading.Lock()
        self._is_over = False
        self._why_unsent = "the batch was interrupted"
        self._quiet_until = 0.0
        self._unreached = self._failures = self.finished = 0

    def outcomes(self) -> list[Outcome]:
        """A row that has none gets an error that says whether it was sent."""
        unsent = ConnectError(f"The row was not sent, as {self._why_unsent}.")
        unsent.did_not_run = True
        cut_short = ConnectionLost("The call was interrupted. It may or may not have run.")
        with self._lock:
            self._is_over = True
            known = enumerate(self._outcomes)
            return [cut_short if at in self._in_flight else unsent if o is None else o for at, o in known]

    async def through(self, server: Server, handler: ConsoleHandler) -> None:
        executor = self._pace.executor
        if executor is None or server.connection.is_replay:
            await self._run_lanes(server, handler)
        elif isinstance(server.settings.target, Command | Url):
            from mcp_notebook.session.workers import ExecutorConnection  # which brings the whole client

            stand_in = copy.copy(server)
            stand_in.connection = ExecutorConnection(server.settings, executor, handler.mailbox)
            try:
                await self._run_lanes(stand_in, handler)
            finally:
                await stand_in.connection.close()
        else:
            handler.tell(
                f"{server.name} lives in this process, so its calls are made here, without the executor."
            )
            await self._run_lanes(server, handler)

    async def _run_lanes(self, server: Server, handler: CallHandler) -> None:
        row_handler = _RowHandler(handler)
        count = min(self._pace.concurrency, len(self._waiting))
        lanes = [asyncio.create_task(self._lane(server, row_handler)) for _ in range(count)]
        try:
            while lanes and (await asyncio.wait(lanes, timeout=_REDRAW_SECONDS))[1]:
                handler.progress(self._progress())
            await asyncio.gather(*lanes)
        finally:
            for lane in lanes:
                lane.cancel()

    def _progress(self) -> Progress:
        pause = self._quiet_until - time.monotonic()
        text = f"{self.finished:,} of {len(self._outcomes):,}"
        text += f", {self._failures:,} failed" if self._failures else ""
        text += f", waiting {pause:.0f} s as the server asked" if pause >= 1 else ""
        return Progress(self.finished, len(self._outcomes), text)

    async def _lane(self, server: Server, handler: CallHandler) -> None:
        while self._waiting and not self._is_over:
            outcome = await self._settle(server, handler, *self._waiting.popleft())
            self.finished += 1
            self._failures += not isinstance(outcome, Result)
            source = self._answering(server)
            is_unreached = isinstance(outcome, ConnectError) and source.connection.state != "connected"
            self._unreached = self._unreached + 1 if is_unreached else 0
            if self._unreached >= MOST_UNREACHED:
                self._why_unsent = f"{MOST_UNREACHED} rows before it could not reach {source.name}"
                self._waiting.clear()
            if source.connection.is_replay or is_unreached:
                await asyncio.sleep(0)  # such a call never waits, and other work needs the loop too

    def _answering(self, server: Server) -> Server:
        """For an adapted tool, the server of its original."""
        return [server, *(source for _, source in self._session.origins(server, self._tool.name))][-1]

    async def _settle(
        self, server: Server, handler: CallHandler, at: int, arguments: JsonObject
    ) -> Outcome | None:
        for attempt in range(self._pace.retries + 1):
            while (pause := self._quiet_until - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            if self._rate:
                await server.pace(self._tool, self._rate)
            with self._lock:
                if self._is_over:
                    break
                self._in_flight.add(at)
            outcome = await self._attempt(server, handler, at, arguments)
            with self._lock:
                self._outcomes[at] = outcome
                self._in_flight.discard(at)
            if (
                isinstance(outcome, Result)
                or not self._pace.retries
                or self._answering(server).connection.is_replay
            ):
                break
            if outcome.retry_after is not None and outcome.retry_after <= LONGEST_RETRY_AFTER:
                # A rate limit is for the whole server, so every lane waits.
                self._quiet_until = max(self._quiet_until, time.monotonic() + outcome.retry_after)
            if attempt == self._pace.retries or not self._may_repeat(outcome):
                break
            if outcome.retry_after is None:
                await asyncio.sleep(
                    min(FIRST_PAUSE * 2 ** min(attempt, 10), LONGEST_PAUSE) * random.uniform(0.5, 1)
                )
        return self._outcomes[at]

    async def _attempt(self, server: Server, handler: CallHandler, at: int, arguments: JsonObject) -> Outcome:
        options = replace(self._options, turn=Turn(self._batch, at))
        try:
            return await self._session.call(server, self._tool, arguments, handler, options)
        except McpNotebookError as error:
            return _without_frames(error)

    def _may_repeat(self, error: McpNotebookError) -> bool:
        is_harmless = self._tool.hint("readOnlyHint") or self._tool.hint("idempotentHint")
        # A tool's own failure does not say whether it will pass. Often it is another service's rate limit.
        is_tools_own = isinstance(error, ToolError) and error.__cause__ is None
        may_pass = error.is_transient or is_tools_own
        return (
            (error.did_not_run or is_harmless)
            and may_pass
            and (error.retry_after or 0) <= LONGEST_RETRY_AFTER
        )


def _without_frames(error: McpNotebookError) -> McpNotebookError:
    """A traceback would keep each failed call's messages in memory."""
    link: BaseException | None = error
    while link is not None and link.__traceback__ is not None:
        link.__traceback__ = None
        link = link.__cause__ or link.__context__
    return error


class _RowHandler(CallHandler):
    """Passes on what a call says or asks, but not its progress, since the batch has the one bar."""

    def __init__(self, handler: CallHandler) -> None:
        self._handler = handler
        self.can_answer = handler.can_answer

    def tell(self, text: str) -> None:
        self._handler.tell(text)

    async def ask(self, prompt: str) -> str | None:
        return await self._handler.ask(prompt)

    async def answer(self, question: Elicitation) -> Answer:
        return await self._handler.answer(question)
