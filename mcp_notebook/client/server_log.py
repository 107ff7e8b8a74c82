"""What a server says outside its answers, and what the SDK says about it."""

import logging
from collections import deque
from contextvars import ContextVar
from functools import cache
from typing import Literal, NamedTuple, TypeAlias

from mcp_notebook.client.loop import THREAD_NAME
from mcp_notebook.masking import mask, plain, shorten

MOST_LINES = 500
LONGEST_LINE = 2_000

Stream: TypeAlias = Literal["stderr", "stdout", "log", "client"]


class Line(NamedTuple):
    stream: Stream
    text: str


class ServerLog:
    def __init__(self) -> None:
        self._lines: deque[Line] = deque(maxlen=MOST_LINES)
        self._previous: dict[Stream, str] = {}

    def add(self, stream: Stream, text: str) -> str:
        """Returns the line as it is kept, which is masked."""
        text = plain(text).rstrip()
        if not text:
            return ""
        # Masked together with the line before, since loggers fold a long token over two.
        both = shorten(f"{self._previous.get(stream, '')}\n{text}", 2 * LONGEST_LINE)
        self._previous[stream] = text[-LONGEST_LINE // 2 :].rpartition("\n")[2]
        line = shorten(both.split("\n", 1)[-1], LONGEST_LINE)
        self._lines.append(Line(stream, line))
        return line

    @property
    def lines(self) -> list[Line]:
        # Masked once more, for a secret that became known after its line.
        return [Line(stream, mask(text)) for stream, text in self._lines.copy()]

    def text(self, stream: Stream) -> str:
        return "\n".join(line.text for line in self.lines if line.stream == stream)


CURRENT_LOG: ContextVar[ServerLog | None] = ContextVar("server log", default=None)


class _Diversion(logging.Handler):
    """Keeps what libraries log on our thread out of the cell, and passes the rest on untouched."""

    def emit(self, record: logging.LogRecord) -> None:
        if record.threadName != THREAD_NAME:
            logging.getLogger().handle(record)
        elif record.levelno >= logging.WARNING and (log := CURRENT_LOG.get()):
            cause = f": {record.exc_info[1]}" if record.exc_info else ""
            log.add("client", f"{record.getMessage()}{cause}")


@cache
def divert_library_logs() -> None:
    for name in ("mcp", "httpx2", "httpcore2", "uvicorn"):
        logger = logging.getLogger(name)
        logger.addHandler(_Diversion())
        logger.propagate = False
