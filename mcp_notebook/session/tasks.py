"""`tool.start()` and `servers[name].task(id)`: a call that goes on while the notebook does."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from typing import Generic

from mcp_notebook.client.loop import keep
from mcp_notebook.client.request_context import (
    Answer,
    CallHandler,
    Elicitation,
    Progress,
    RequestContext,
    TaskWatch,
)
from mcp_notebook.display.replies import reason_of
from mcp_notebook.errors import CallTimeout, ToolError
from mcp_notebook.masking import printable
from mcp_notebook.results.dataframe import warn
from mcp_notebook.results.reply import Data, Keys, Value, is_error
from mcp_notebook.session.result import Result
from mcp_notebook.session.server import Server
from mcp_notebook.session.session import Session

NO_DEADLINE = 365 * 24 * 3600.0
"""Only a wait for a task has a time-out. The task itself has none."""


class Task(Generic[Data, Value, Keys]):
    """It has `.id`, `.status`, `.result(timeout)` and `.cancel()`. Its questions wait for `.result()`."""

    def __init__(
        self,
        session: Session,
        server: Server,
        name: str,
        work: Callable[[CallHandler, TaskWatch], Awaitable[Result[Data, Value, Keys]]],
    ) -> None:
        self._session = session
        self._timeout = server.settings.timeout
        self._name = name
        self._watch = TaskWatch()
        self._relay = _Relay()

        async def run() -> Result[Data, Value, Keys]:
            return await work(self._relay, self._watch)

        async def start(_: CallHandler) -> asyncio.Future[Result[Data, Value, Keys]]:
            running = keep(asyncio.create_task(run()))
            running.add_done_callback(lambda _: self._watch.is_known.set())
            running.add_done_callback(lambda done: done.cancelled() or done.exception())  # or asyncio logs it
            return running

        self._running = session.wait(start)

    @property
    def id(self) -> str | None:
        """It waits for the server to say. `None` if the server made no task, and answered the call itself."""
        if not self._watch.is_known.is_set():
            self._wait_for(self._watch.is_known.wait, self._timeout)
        if self._watch.id is None and self._running.done() and not self._running.cancelled():
            with contextlib.suppress(ToolError):
                self._running.result()  # a call that never reached its server says why
        return self._watch.id

    @property
    def status(self) -> str:
        """`working`, `input_required`, `completed`, `failed` or `cancelled`, as of the last poll."""
        if self._running.cancelled() or self._watch.status == "cancelled":
            return "cancelled"
        if self._running.done():
            return "failed" if self._running.exception() else "completed"
        return "input_required" if self._relay.questions else "working"

    def result(self, timeout: float | None = None) -> Result[Data, Value, Keys]:
        """Wait for it, with its progress and its questions. It goes on after a time-out or an interrupt."""
        self._wait_for(lambda: asyncio.wait([self._running]), timeout)
        if self._running.cancelled():
            raise ToolError(f"{self._name} was cancelled.")
        for warning in (result := self._running.result()).warnings:
            warn(warning, 2)
        return result

    def cancel(self) -> None:
        """Tell the server to stop it. One that has ended stays as it is."""

        async def cancel(_: CallHandler) -> None:
            with contextlib.suppress(TimeoutError):  # a task can be cancelled only by its id
                await asyncio.wait_for(self._watch.is_known.wait(), 1)
            self._watch.is_cancelled = True
            self._running.cancel()
            await asyncio.wait([self._running])

        self._session.wait(cancel)

    def _wait_for(self, event: Callable[[], Awaitable[object]], timeout: float | None) -> None:
        async def wait(handler: CallHandler) -> None:
            self._relay.attend(handler)
            try:
                if not self._running.done():
                    await asyncio.wait_for(event(), timeout)
            except TimeoutError:
                raise CallTimeout(f"{self._name} has not ended after {timeout:g} s. It goes on.") from None
            finally:
                self._relay.attend(None)

        self._session.wait(wait, self._name)

    def __repr__(self) -> str:
        known = f" {self._watch.id}" if self._watch.id else ""
        return printable(f"<task{known} of {self._name}, {self.status}>")


def picked_up(session: Session, server: Server, task_id: str) -> Task:
    """Raises if the server does not know the id."""

    async def follow(handler: CallHandler, watch: TaskWatch) -> Result:
        context = RequestContext(NO_DEADLINE, handler, task=watch)
        result: Result = Result(
            await server.follow_task(task_id, context), context.warnings, context.is_replayed
        )
        if is_error(result):
            raise ToolError(f"The task failed: {reason_of(result)}", result)
        return result

    task: Task = Task(session, server, server.name, follow)
    if task.id is None:
        task.result()
    return task


class _Relay(CallHandler):
    """Passes a task's progress and questions on to whoever waits for it, once someone does."""

    can_answer = True

    def __init__(self) -> None:
        self.questions = 0
        self._handler: CallHandler | None = None
        self._is_attended = asyncio.Event()
        self._asking: set[asyncio.Future[Answer]] = set()

    def attend(self, handler: CallHandler | None) -> None:
        self._handler = handler
        if handler:
            self._is_attended.set()
        else:
            self._is_attended.clear()
            for asking in self._asking:
                asking.cancel()

    def progress(self, progress: Progress) -> None:
        if self._handler:
            self._handler.progress(progress)

    def tell(self, text: str) -> None:
        if self._handler:
            self._handler.tell(text)

    async def answer(self, question: Elicitation) -> Answer:
        """If the wait ends before the answer is given, the next wait asks again."""
        self.questions += 1
        try:
            while True:
                await self._is_attended.wait()
                if self._handler is None:
                    continue
                self._asking.add(asking := asyncio.ensure_future(self._handler.answer(question)))
                try:
                    await asyncio.wait([asking])
                finally:
                    self._asking.remove(asking)
                    asking.cancel()
                if not (asking.cancelled() or asking.exception()):
                    return asking.result()
                self._is_attended.clear()
        finally:
            self.questions -= 1
