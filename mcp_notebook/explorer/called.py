"""Tells the browser which tools have new results, whoever called them, so that inferred types follow."""

from collections.abc import Callable

from mcp_notebook.client.loop import background_loop
from mcp_notebook.explorer.protocol import Called
from mcp_notebook.session.history import Call

_SECONDS_BETWEEN_MESSAGES = 0.5


class CallNotifier:
    """It runs on the background loop. The many calls of a batch share a few messages."""

    def __init__(self, send: Callable[[Called], None]) -> None:
        self._send = send
        self._unsent: set[tuple[str, str]] = set()

    def add(self, call: Call) -> None:
        if call.kind != "tool" or not call.has_result:
            return
        if not self._unsent:
            background_loop().call_later(_SECONDS_BETWEEN_MESSAGES, self._flush)
        self._unsent.add((call.server, call.name))

    def _flush(self) -> None:
        tools, self._unsent = sorted(self._unsent), set()
        self._send(Called(kind="called", tools=tools))
