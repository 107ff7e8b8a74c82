"""The messages between an app and its host, within a fixed amount of memory."""

import itertools
import json
from collections import deque
from typing import NamedTuple

from mcp_notebook.explorer.apps.protocol import Exchanged
from mcp_notebook.masking import mask_json, shorten
from mcp_notebook.text.values import JsonObject, pretty, strict_json

MOST_MESSAGES = 1_000
MOST_BYTES = 16_000_000
LONGEST_SHOWN = 10_000


class _Entry(NamedTuple):
    number: int
    is_from_app: bool
    text: str

    def masked(self) -> JsonObject:
        return dict(mask_json(json.loads(self.text)))


class Exchange:
    """A message is masked as it is read, since a secret may be learnt later."""

    def __init__(self) -> None:
        self._entries: deque[_Entry] = deque()
        self._numbers = itertools.count(1)
        self._bytes = 0

    def add(self, message: JsonObject, *, is_from_app: bool) -> None:
        self._entries.append(entry := _Entry(next(self._numbers), is_from_app, strict_json(message)))
        self._bytes += len(entry.text)
        while len(self._entries) > MOST_MESSAGES or self._bytes > MOST_BYTES:
            self._bytes -= len(self._entries.popleft().text)

    def whole(self) -> list[JsonObject]:
        return [
            {"from": "app" if entry.is_from_app else "host", "message": entry.masked()}
            for entry in self._entries.copy()
        ]

    def shown(self, after: int) -> list[Exchanged]:
        return [_shown(entry) for entry in self._entries.copy() if entry.number > after]


def _shown(entry: _Entry) -> Exchanged:
    message = entry.masked()
    kind = message.get("method") or ("error" if "error" in message else "result")
    title = f"{kind} #{message['id']}" if "id" in message else str(kind)
    return Exchanged(
        number=entry.number,
        isFromApp=entry.is_from_app,
        title=shorten(title, 80),
        text=shorten(pretty(message), LONGEST_SHOWN),
    )
