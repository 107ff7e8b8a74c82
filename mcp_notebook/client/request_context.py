"""One request in flight: its deadline, its protocol messages, and the handler of what it shows and asks."""

import asyncio
import contextlib
import math
import time
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar

from mcp_notebook.masking import shorten
from mcp_notebook.text.values import JsonObject

T = TypeVar("T")

# Progress extends a deadline, but not for ever.
LONGEST_CALL = 3600.0
MOST_MESSAGES = 50
LONGEST_RECORDED = 4_000
_REDRAW_SECONDS = 0.05


class Progress(NamedTuple):
    done: float
    total: float | None
    message: str | None

    @property
    def text(self) -> str:
        """The server's message, or else such as `3 of 10`, `67%` or `1,250`."""
        if self.message:
            return self.message
        if not self.total:
            return f"{self.done:,.2f}".rstrip("0").removesuffix(".")
        if self.done % 1 == self.total % 1 == 0:
            return f"{self.done:,.0f} of {self.total:,.0f}"
        share = self.done / self.total
        return f"{min(share, 0.99) if share < 1 else share:.0%}"  # 100% only when it is done


class Elicitation(NamedTuple):
    """What a server asks in the middle of a call: a form to fill in, or a page to visit."""

    server: str
    message: str
    schema: JsonObject | None
    url: str | None


Answer: TypeAlias = JsonObject | Literal["decline", "cancel"] | None
"""The filled-in form, which is `{}` for a visited page. `None` declines too."""


class Message(NamedTuple):
    is_outgoing: bool
    text: str


class CallHandler:
    """Shows a request's progress and answers its elicitations. This base shows nothing, and declines."""

    can_answer = False

    def started(self, number: int) -> None:
        """Told the number that a call will have in the log, before it is sent."""

    def progress(self, progress: Progress) -> None:
        """Called on the background loop, so it must not block."""

    def tell(self, text: str) -> None:
        """Called on the background loop, so it must not block."""

    async def ask(self, prompt: str) -> str | None:
        """A line of text that is not echoed."""
        return None

    async def answer(self, question: Elicitation) -> Answer:
        """Is cancelled if the server withdraws the question, or its call ends."""
        return "decline"


NOBODY = CallHandler()


class RequestEnded(Exception):
    """The request ended while it waited for a person's input."""


@dataclass(eq=False)
class TaskWatch:
    """Of a call that nobody waits for. Its task outlives the connection, unless it is cancelled."""

    id: str | None = None
    status: str | None = None
    is_known: asyncio.Event = field(default_factory=asyncio.Event)
    """Set once the server has named the task, or the call has ended without one."""
    is_cancelled: bool = False


@dataclass(eq=False)
class RequestContext:
    timeout: float
    handler: CallHandler = NOBODY
    messages: deque[Message] = field(default_factory=lambda: deque(maxlen=MOST_MESSAGES))
    task: TaskWatch | None = None
    answer_text: str | None = None
    """The whole message that held the result, if it came as text."""
    warnings: tuple[str, ...] = ()
    """What had to be changed to read the result."""
    answers: list[JsonObject] = field(default_factory=list)
    """What the server's questions were answered with, as it was sent."""
    is_replayed: bool = False
    """Whether the result came from a snapshot."""
    progress: Progress | None = None
    null_id_error: str | None = None
    """An error with `"id": null` that came while it waited."""
    has_begun: bool = False
    """Whether the server has asked for input or started a task, so that the request has at least begun."""
    _waits: set[asyncio.Future[Any]] = field(default_factory=set)
    _clock: asyncio.Timeout | None = None
    _latest: float = 0
    _last_drawn: float = -math.inf
    _next_draw: asyncio.TimerHandle | None = None

    @contextlib.asynccontextmanager
    async def deadline(self) -> AsyncIterator[None]:
        """Raises `TimeoutError`. Within it, `CURRENT` is this context."""
        token = CURRENT.set(self)
        self._latest = asyncio.get_running_loop().time() + max(LONGEST_CALL, self.timeout)
        try:
            async with asyncio.timeout(self.timeout) as self._clock:
                yield
        finally:
            self._clock = None
            for wait in self._waits:
                wait.cancel()
            if self._next_draw:
                self._draw()
            CURRENT.reset(token)

    def record(self, text: str, *, is_outgoing: bool) -> None:
        self.messages.append(Message(is_outgoing, shorten(text, LONGEST_RECORDED)))

    def advance(self, progress: Progress) -> None:
        """Show progress, and extend the deadline."""
        self._restart_clock()
        self.progress = progress
        early = self._last_drawn + _REDRAW_SECONDS - time.monotonic()
        if early <= 0:
            self._draw()
        elif not self._next_draw:  # so that the last of several quick reports is shown too
            self._next_draw = asyncio.get_running_loop().call_later(early, self._draw)

    def _draw(self) -> None:
        if self._next_draw:
            self._next_draw.cancel()
        self._last_drawn, self._next_draw = time.monotonic(), None
        if self.progress:
            self.handler.progress(self.progress)

    @property
    def is_active(self) -> bool:
        return self._clock is not None

    @property
    def is_paused(self) -> bool:
        return bool(self._waits)

    async def waiting_for(self, person: Coroutine[Any, Any, T]) -> T:
        """Await a person's input, with the deadline paused. Raises `RequestEnded`."""
        if self._clock is None:
            person.close()
            raise RequestEnded
        clock = asyncio.get_running_loop().time
        started, wait = clock(), asyncio.create_task(person)
        self._waits.add(wait)
        self._restart_clock()
        try:
            await asyncio.wait([wait])
        finally:
            wait.cancel()
            self._waits.remove(wait)
            self._latest += clock() - started
            self._restart_clock()
        if wait.cancelled():
            raise RequestEnded
        return wait.result()

    def _restart_clock(self) -> None:
        if self._clock and not self._clock.expired():
            due = min(asyncio.get_running_loop().time() + self.timeout, self._latest)
            self._clock.reschedule(None if self._waits else due)


SendRequest: TypeAlias = Callable[[str, JsonObject, RequestContext], Awaitable[JsonObject]]
"""Sends one request, by method and params, and gives its raw result."""

CURRENT: ContextVar[RequestContext | None] = ContextVar("request context", default=None)
