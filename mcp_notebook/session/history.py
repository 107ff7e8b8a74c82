"""The calls that are running, and those that were made, within a fixed amount of memory."""

import contextlib
import itertools
import json
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from typing import Literal

from mcp_notebook.catalog.apps import AppCall
from mcp_notebook.client import framing
from mcp_notebook.client.request_context import Message, TaskWatch
from mcp_notebook.errors import McpNotebookError
from mcp_notebook.masking import mask_json
from mcp_notebook.results.parsers import Parser
from mcp_notebook.schema.schema import Schema
from mcp_notebook.session.result import Result
from mcp_notebook.snapshots.calls import RecordedCall
from mcp_notebook.snapshots.turns import Turn, next_turn
from mcp_notebook.text.values import JsonObject

MOST_CALLS = 1_000
MOST_BYTES = 64_000_000

_numbers = itertools.count(1)


@dataclass(slots=True, repr=False, eq=False)
class Call:
    """A tool call, a resource read or a prompt get.

    Values are kept as text: their size is known, and the caller cannot change them later.
    """

    server: str
    connection: int
    """Tells apart servers that had the same name at different times."""
    kind: Literal["tool", "resource", "prompt"]
    name: str
    """Of the tool or the prompt, or the resource's URI."""
    messages: Sequence[Message]
    number: int = field(default_factory=partial(next, _numbers))
    started: datetime = field(default_factory=partial(datetime.now, UTC))
    seconds: float = 0
    outcome: str = "running"
    """Later `ok`, `cancelled`, or the name of the exception."""
    error: str | None = None
    was_sent: bool = False
    """Whether it may have reached its server."""
    arguments_text: str = "{}"
    turn: Turn = field(default_factory=next_turn)
    answers: Sequence[JsonObject] = ()
    """To the questions that the server asked on the way."""
    task: TaskWatch | None = None
    parse: Parser | None = None
    failed: Callable[[Result], object] | None = None
    _answer_text: str | None = None
    _rest: tuple[tuple[str, ...], bool, Schema | None] = ((), False, None)
    """What its `Result` is made of, besides the answer."""
    _app_call: AppCall | None = None

    @property
    def arguments(self) -> JsonObject:
        return dict(mask_json(json.loads(self.arguments_text)))

    @property
    def size(self) -> int:
        texts = (self.arguments_text, self._answer_text or "", *(m.text for m in self.messages))
        return sum(map(len, texts))

    @property
    def has_result(self) -> bool:
        return self._answer_text is not None

    def keep(self, result: Result, answer_text: str | None) -> None:
        """`answer_text` is the message that held exactly this result, which saves encoding it again."""
        with contextlib.suppress(RecursionError):
            self._answer_text = answer_text or json.dumps({"result": result.raw})
            warnings = tuple(each for each in result.warnings if each != result._decoded.warning)
            self._rest = (warnings, result.replayed, result._output)
            self._app_call = result._app_call

    def _raw(self) -> JsonObject | None:
        return None if self._answer_text is None else dict(framing.parse(self._answer_text)["result"])

    def result(self) -> Result | None:
        """A copy of what its caller got, as it was then."""
        if (raw := self._raw()) is None:
            return None
        result: Result = Result(raw, *self._rest, self.parse)
        result._app_call = self._app_call
        return result

    def recorded(self) -> RecordedCall:
        """As it happened. Whoever stores or shows it masks it."""
        arguments = json.loads(self.arguments_text)
        task = self.task.id if self.task else None
        asked = RecordedCall(self.name, arguments, kind=self.kind, answers=tuple(self.answers), task=task)
        if (raw := self._raw()) is None:
            error = {"kind": self.outcome, "message": self.error or ""}
            return replace(asked, error=error)
        # The `content` of a resource or a prompt is our own copy of what the server sent.
        sent = {key: value for key, value in raw.items() if self.kind == "tool" or key != "content"}
        return replace(asked, result=sent, is_rejected=self.outcome != "ok")


class History:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._running: dict[int, Call] = {}
        self._calls: deque[tuple[Call, int]] = deque()
        self._bytes = 0
        self.dropped: Counter[int] = Counter()
        """How many of each connection's calls made room for newer ones."""
        self._listeners: list[Callable[[Call], None]] = []

    def subscribe(self, listener: Callable[[Call], None]) -> Callable[[], None]:
        """Give `listener` each call that ends, on the background loop. Returns the way to stop that."""
        self._listeners = [*self._listeners, listener]

        def unsubscribe() -> None:
            self._listeners = [other for other in self._listeners if other is not listener]

        return unsubscribe

    @contextlib.contextmanager
    def logging(self, call: Call, on_end: Callable[[Call], None]) -> Iterator[None]:
        """List the call as running, and then with how the block ended."""
        started = time.perf_counter()
        self._running[call.number] = call
        try:
            yield
            call.outcome = "ok"
        except Exception as error:
            call.outcome, call.error = type(error).__name__, str(error)
            call.was_sent &= not (isinstance(error, McpNotebookError) and error.did_not_run)
            raise
        except BaseException:
            call.outcome = "cancelled"
            raise
        finally:
            call.seconds = time.perf_counter() - started
            self._add(call)
            for listener in (on_end, *self._listeners):
                listener(call)

    def _add(self, call: Call) -> None:
        size = call.size
        with self._lock:
            del self._running[call.number]
            if size > MOST_BYTES:
                self.dropped[call.connection] += 1
                return
            self._calls.append((call, size))
            self._bytes += size
            while len(self._calls) > MOST_CALLS or self._bytes > MOST_BYTES:
                oldest, freed = self._calls.popleft()
                self._bytes -= freed
                self.dropped[oldest.connection] += 1

    def calls(self, *, with_running: bool = False) -> list[Call]:
        """In the order in which they ended."""
        with self._lock:
            ended = [call for call, _ in self._calls]
            return ended + list(self._running.copy().values()) if with_running else ended

    def find(self, number: int) -> Call | None:
        return next((call for call in self.calls(with_running=True) if call.number == number), None)
