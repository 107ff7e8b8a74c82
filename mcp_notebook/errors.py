"""The exception tree. Every message is masked, and shows in IPython without a traceback."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from mcp_notebook.masking import printable


@dataclass(frozen=True, slots=True)
class ValidationIssue:
    """One thing wrong with a value, and where in the value."""

    path: tuple[str | int, ...]
    message: str

    def __str__(self) -> str:
        steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.path)
        return f"{''.join(steps).removeprefix('.') or 'arguments'}: {self.message}"


@dataclass(frozen=True, slots=True)
class SchemaIssue:
    """Something wrong with a tool's definition, and where in the definition."""

    tool: str
    pointer: str
    message: str

    def __str__(self) -> str:
        where = f"{self.tool} at {self.pointer}" if self.pointer else self.tool
        return printable(f"{where}: {self.message}")


class McpNotebookError(Exception):
    """The base of every error that mcp-notebook raises."""

    did_not_run = False
    """True only if it is certain that the server did not start on the request."""
    is_transient = False
    """Whether the same request may well succeed later."""
    retry_after: float | None = None
    """The seconds that the server asked us to wait, if it did."""

    def __init__(self, message: str) -> None:
        super().__init__(printable(message))

    def __str__(self) -> str:
        # Masked once more, for a secret that became known after the error was made.
        return printable(str(self.args[0]))

    def add_note(self, note: str) -> None:
        super().add_note(printable(note))

    def _render_traceback_(self) -> list[str]:
        return _in_brief(self, str(self))


def _in_brief(error: BaseException, text: str) -> list[str]:
    return [f"\x1b[31m{type(error).__name__}\x1b[39m{text and ': '}{text}"]


def without_traceback(interrupt: BaseException, note: str = "") -> None:
    """Have IPython show an interrupt or a cancellation in one line. It keeps its class."""
    interrupt._render_traceback_ = partial(_in_brief, interrupt, printable(note))  # type: ignore[attr-defined]


class ConnectError(McpNotebookError):
    """A server could not be started, reached or read."""

    trial: Any = None
    """If the endpoint failed after the first step of `ask`, the `Trial` so far."""


class ConnectionLost(McpNotebookError):
    """The server went away during a request, which may or may not have run."""

    is_transient = True


class CallTimeout(McpNotebookError, TimeoutError):
    """The server neither answered nor reported progress in time."""

    is_transient = True


class InvalidArguments(McpNotebookError, ValueError):
    """The arguments do not fit the tool's schema, so nothing was sent. `faults` lists why."""

    MOST_SHOWN = 12
    did_not_run = True

    def __init__(
        self, headline: str, faults: Sequence[ValidationIssue] = (), arguments: object = None
    ) -> None:
        lines = [headline, *(f"  {fault}" for fault in faults[: self.MOST_SHOWN])]
        if len(faults) > self.MOST_SHOWN:
            lines.append(f"  … and {len(faults) - self.MOST_SHOWN} more")
        super().__init__("\n".join(lines))
        self.faults = tuple(faults)
        self.arguments = arguments or {}


class ToolError(McpNotebookError):
    """The server answered that the request failed. `result` is its `Result`, if it sent one."""

    def __init__(self, message: str, result: Any = None) -> None:
        super().__init__(message)
        self.result = result


class SchemaError(McpNotebookError):
    """A schema cannot be used. `problems` lists why."""

    def __init__(self, message: str, problems: Sequence[SchemaIssue] = ()) -> None:
        super().__init__(message)
        self.problems = tuple(problems)


class GenerationError(McpNotebookError):
    """TypeScript could not be generated, did not compile, or failed when it ran."""


class UsageError(McpNotebookError, ValueError):
    """A magic, command or function was given something that it cannot work with."""


class UnknownName(McpNotebookError, AttributeError, KeyError):
    """No server, tool or key has that name."""


class McpNotebookWarning(UserWarning):
    """Something worth knowing that did not stop the work."""

    def __init__(self, message: str) -> None:
        super().__init__(printable(message))
