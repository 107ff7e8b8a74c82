"""What a running script prints: its lines, its default export, and the error that ended it."""

import re
import secrets
from collections import deque
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import NamedTuple

from mcp_notebook.client.process import STDERR
from mcp_notebook.gateway.deno_run import DenoRun, Line
from mcp_notebook.masking import shorten

LAUNCHER = Path(__file__).with_name("launcher.ts")
MOST_LINES = 10_000
MOST_CHARACTERS = 500_000
_LAST_LINES = 20
_LONGEST_LAST_LINE = 1_000
_UNCAUGHT = re.compile(r"^error: (Uncaught (\(in promise\) )?)?")
_FATAL = ("error: Uncaught", "error: it ran, but")
_LONGEST_REPORT = 200
# Below the message, Deno quotes a line with a caret under it, and then gives the stack.
_QUOTED_LINE = re.compile(r"\n.*\n\s*\^+(?=\n    at )")


class Screen(NamedTuple):
    """Where a script's masked lines go."""

    show: Callable[[list[Line]], Awaitable[object]]
    is_limited: bool
    """Whether the middle of a flood is left out, as in a notebook."""


class Output:
    def __init__(self, run: DenoRun, screen: Screen) -> None:
        self.marker = secrets.token_hex(16)
        """What the launcher prints in front of the default export."""
        self.export: str | None = None
        self._error: list[str] = []
        self._run = run
        self._show, self._is_limited = screen
        self._launcher = LAUNCHER.as_uri()
        self._lines = self._characters = self._held = 0
        self._last: deque[Line] = deque(maxlen=_LAST_LINES)

    @property
    def error(self) -> str:
        """What was thrown, with its causes, and the frames of its stack that are the user's."""
        report = _UNCAUGHT.sub("", _QUOTED_LINE.sub("", "\n".join(self._error)))
        return "\n".join(self._run.tidy(line) for line in report.splitlines() if self._is_users(line))

    def _is_users(self, line: str) -> bool:
        return not line.startswith("    at ") or ("file:" in line and self._launcher not in line)

    @property
    def _is_fatal(self) -> bool:
        return bool(self._error) and self._error[0].startswith(_FATAL)

    async def take(self, lines: list[Line]) -> None:
        shown = []
        for stream, line in lines:
            if self.marker in line:
                line, _, self.export = line.partition(self.marker)
                if not line:
                    continue
            if stream == STDERR and line.startswith("error:"):
                shown += self._withheld()
                self._error = []
            most = _LONGEST_REPORT if self._is_fatal else _LAST_LINES
            if stream == STDERR and (line.startswith("error:") or 0 < len(self._error) < most):
                self._error.append(line)
                if self._is_fatal:  # it is raised instead
                    continue
            if self._launcher in line:
                continue
            self._lines, self._characters = self._lines + 1, self._characters + len(line)
            if not (self._is_limited and (self._lines > MOST_LINES or self._characters > MOST_CHARACTERS)):
                shown.append((stream, self._run.tidy(line)))
                continue
            if not self._held:
                limit = f"{MOST_LINES:,} lines or {MOST_CHARACTERS:,} characters"
                shown.append((STDERR, f"… Output past {limit} is not shown. The script runs on."))
            self._held += 1
            self._last.append((stream, line))
        if shown:
            await self._show(shown)

    def _withheld(self) -> list[Line]:
        return [(STDERR, self._run.tidy(line)) for line in self._error] if self._is_fatal else []

    async def finish(self, *, has_failed: bool) -> None:
        if not has_failed and (lines := self._withheld()):  # the script itself printed them
            await self._show(lines)
        if self._held:
            last = [
                (stream, shorten(self._run.tidy(line), _LONGEST_LAST_LINE)) for stream, line in self._last
            ]
            await self._show([(STDERR, f"… It ended after {self._lines:,} lines, with:"), *last])
