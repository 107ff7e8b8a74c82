"""Progress bars: the one for a terminal, and the count of seconds for work that reports nothing."""

import contextvars
import math
import os
import sys
import threading
import time
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from mcp_notebook.client.request_context import Progress
from mcp_notebook.masking import plain, shorten

QUIET_SECONDS = 2
"""How long work may go on before it shows how long it has taken."""

_CELLS = 20


class ProgressBar:
    """This base shows nothing."""

    def update(self, progress: Progress) -> None:
        pass

    def close(self) -> None:
        pass


class Elapsed(Progress):
    """All that can be said of work that reports nothing: the seconds that it has taken."""


def caption(label: str, progress: Progress) -> str:
    return shorten(f"{label}: {progress.text}", 200)


class _StatusLine:
    """The terminal's last line, which all bars share. A log or a pipe gets nothing."""

    def __init__(self) -> None:
        self._is_drawn = False

    def draw(self, text: str) -> None:
        if sys.stderr and sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
            columns = os.get_terminal_size(sys.stderr.fileno()).columns or 80
            # A line that wrapped could not be erased.
            self._write(_fitted(" ".join(text.split()), columns - 1))

    def erase(self) -> None:
        if self._is_drawn:
            self._write("")

    def _write(self, line: str) -> None:
        self._is_drawn = bool(line)
        print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)


STATUS_LINE = _StatusLine()


def _fitted(text: str, columns: int) -> str:
    for at, character in enumerate(text):
        columns -= 2 if unicodedata.east_asian_width(character) in "WF" else 1
        if columns < 0:
            return text[:at]
    return text


class TerminalBar(ProgressBar):
    def __init__(self, label: str) -> None:
        self._label = label

    def update(self, progress: Progress) -> None:
        bar = ""
        if progress.total:
            share = progress.done / progress.total
            filled = int(_CELLS * min(share, 1)) if share > 0 else 0
            bar = f"[{'#' * filled:-<{_CELLS}}] "
        STATUS_LINE.draw(bar + plain(caption(self._label, progress)))

    def close(self) -> None:
        STATUS_LINE.erase()


class Stopwatch:
    """Shows the seconds since it was made, once nothing else has happened for a while."""

    def __init__(self, new_bar: Callable[[], ProgressBar]) -> None:
        self._new_bar = new_bar
        self._bar: ProgressBar | None = None
        self._started = time.monotonic()
        self._due = self._started + QUIET_SECONDS

    def tick(self) -> None:
        if (now := time.monotonic()) >= self._due:
            seconds = int(now - self._started)
            self._due = self._started + seconds + 1
            self._bar = self._bar or self._new_bar()
            self._bar.update(Elapsed(seconds, None, f"{seconds} s"))

    def hide(self) -> None:
        """Make way for other output."""
        self._due = max(self._due, time.monotonic() + QUIET_SECONDS)
        if bar := self._bar:
            self._bar = None
            bar.close()

    def stop(self) -> None:
        self._due = math.inf
        self.hide()

    @contextmanager
    def ticking(self) -> Iterator[None]:
        """Ticks on a thread, for a caller who is too busy to."""
        has_ended = threading.Event()

        def keep_ticking() -> None:
            while not has_ended.wait(0.25):
                self.tick()

        # The context tells a kernel which cell the output belongs to.
        thread = threading.Thread(target=contextvars.copy_context().run, args=[keep_ticking], daemon=True)
        thread.start()
        try:
            yield
        finally:
            has_ended.set()
            thread.join()
            self.stop()
