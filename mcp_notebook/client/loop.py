"""The one background event loop on which every connection lives."""

import asyncio
import os
import threading
from typing import Any, TypeVar

from mcp_notebook.errors import UsageError

T = TypeVar("T")

THREAD_NAME = "mcp-notebook"

_lock = threading.Lock()
_loop: asyncio.AbstractEventLoop | None = None
_owner_pid = 0
_background: set[asyncio.Future[Any]] = set()


def background_loop() -> asyncio.AbstractEventLoop:
    global _loop, _owner_pid
    if _loop is None:
        with _lock:
            if _loop is None:
                # Jupyter chooses the selector loop on Windows, and that one cannot start processes.
                loop = getattr(asyncio, "ProactorEventLoop", asyncio.SelectorEventLoop)()
                threading.Thread(target=loop.run_forever, name=THREAD_NAME, daemon=True).start()
                _owner_pid, _loop = os.getpid(), loop
    if is_forked():
        raise UsageError(
            "Connections do not survive a fork. Use threads, or start processes with "
            'multiprocessing.get_context("spawn") and connect in each.'
        )
    return _loop


def is_forked() -> bool:
    return _loop is not None and _owner_pid != os.getpid()


def is_loop_thread() -> bool:
    return threading.current_thread().name == THREAD_NAME


def keep(task: asyncio.Future[T]) -> asyncio.Future[T]:
    """Hold a task that nobody awaits, since the loop itself holds it only weakly."""
    _background.add(task)
    task.add_done_callback(_background.discard)
    return task
