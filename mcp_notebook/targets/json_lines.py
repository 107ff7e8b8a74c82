"""JSON as text for a narrow pane, with the lines on which each of its parts stands."""

import json

from mcp_notebook.targets.links import Span
from mcp_notebook.text.values import Json, entries_of, pointer_to, strict_json

_ONE_LINE = 48
_DEEPEST_UNFOLDED = 150


class JsonLines:
    def __init__(self, value: Json) -> None:
        self._lines: list[str] = []
        self.spans: dict[str, Span] = {}
        """By pointer."""
        self._add(value, "", "", "", 0)
        self.text = "\n".join(self._lines) + "\n"

    def _add(self, value: Json, pointer: str, before: str, after: str, depth: int) -> None:
        first, indent = len(self._lines), "  " * depth
        items = list(entries_of(value))
        is_flat = len(items) <= (1 if isinstance(value, dict) else 8) and not any(
            isinstance(item, dict | list) and item for _, item in items
        )
        text = strict_json(value, ensure_ascii=False) if is_flat or depth > _DEEPEST_UNFOLDED else None
        if text and (len(text) <= _ONE_LINE or not items or not is_flat):
            self._lines.append(indent + before + text + after)
        else:
            opening, closing = "{}" if isinstance(value, dict) else "[]"
            self._lines.append(indent + before + opening)
            for number, (key, item) in enumerate(items, start=1):
                label = f"{json.dumps(key, ensure_ascii=False)}: " if isinstance(value, dict) else ""
                self._add(item, pointer_to([key], pointer), label, "," * (number < len(items)), depth + 1)
            self._lines.append(indent + closing + after)
        self.spans[pointer] = (first, len(self._lines) - 1)
