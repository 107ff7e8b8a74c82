"""The user's own functions, which we call and never await."""

import inspect

from mcp_notebook.errors import UsageError


def refuse_async(function: object, role: str) -> None:
    """Its body would never run, and the coroutine that it returns would count as true."""
    if callable(function) and any(map(inspect.iscoroutinefunction, (function, type(function).__call__))):
        raise UsageError(f"{role} is never awaited, so it cannot be an async function. Use a plain def.")


def is_true(verdict: object) -> bool:
    """Of what a function returned. A lambda can return a coroutine too."""
    if inspect.iscoroutine(verdict):
        verdict.close()
        raise TypeError("it returned a coroutine, which is never awaited")
    return bool(verdict)
