"""Advice as its reader would type it: in Python, in a magic, or on the command line."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal, TypeAlias

Door: TypeAlias = Literal["python", "magic", "command"]

_usual: Door = "python"
_entered: ContextVar[Sequence[Door]] = ContextVar("door", default=())
"""A list that is emptied on leaving, since a connection keeps the context that it was made in."""


def current_door() -> Door:
    return next(iter(_entered.get()), _usual)


def set_usual_door(door: Door) -> None:
    """For the whole process, as when the extension is loaded."""
    global _usual
    _usual = door


@contextmanager
def entering(door: Door) -> Iterator[None]:
    token = _entered.set(held := [door])
    try:
        yield
    finally:
        held.clear()
        _entered.reset(token)


def by_door(python: str, magic: str, command: str | None = None) -> str:
    """With no `command`, the command line is told what a magic is."""
    return {"python": python, "magic": magic, "command": magic if command is None else command}[
        current_door()
    ]


def option(name: str, value: str | bool | None = None) -> str:
    """`protocol="legacy"` or `--protocol legacy`; `force=True` or `--force`; `timeout=` or `--timeout`."""
    written = (
        "" if value is None else json.dumps(value, ensure_ascii=False) if isinstance(value, str) else value
    )
    flag = f"--{name.replace('_', '-')}"
    return by_door(f"{name}={written}", f"{flag} {value}" if isinstance(value, str) else flag)


def setting(name: str) -> str:
    return by_door(f"mcp_notebook.settings.{name}", f"%config McpNotebook.{name}")
