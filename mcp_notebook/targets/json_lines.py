"""JSON as text for a narrow pane, with the lines on which each of its parts stands."""

import json

from mcp_notebook.targets.links import Span
from mcp_notebook.text.values import Json, entries_of, escape_step, strict_json

_ONE_LINE = 48
_DEEPEST_UNFOLDED = 150
_quoted = json.JSONEncoder(ensure_ascii=False).encode  # `dumps` would make an encoder for each string


class JsonLines:
    def __init__(self, value: Json) -> None:
        self._lines: list[str] = []
        self.spans: dict[str, Span] = {}
        """By pointer."""
        self._add(value, "", "", "", 0)
        self.text = "\n".join(self._lines) + "\n"

    def _add(self, value: Json, pointer: str, before: str, after: str, depth: int) -> None:
        first, indent = len(self._lines), "  " * depth
        if text := _on_one_line(value, depth):
            self._lines.append(indent + before + text + after)
        else:
            opening, closing = "{}" if isinstance(value, dict) else "[]"
            self._lines.append(indent + before + opening)
            for number, (key, item) in enumerate(entries_of(value), start=1):
                label = f"{_quoted(key)}: " if isinstance(value, dict) else ""
                self._add(
                    item, f"{pointer}/{escape_step(key)}", label, "," * (number < len(value)), depth + 1
                )
            self._lines.append(indent + closing + after)
        self.spans[pointer] = (first, len(self._lines) - 1)


def _on_one_line(value: Json, depth: int) -> str | None:
    """`None` for an object or an array that is to be unfolded."""
    if isinstance(value, str):
        return _quoted(value)
    if not (value and isinstance(value, dict | list)):
        return strict_json(value)
    is_flat = len(value) <= (1 if isinstance(value, dict) else 8) and not any(
        isinstance(item, dict | list) and item for _, item in entries_of(value)
    )
    if is_flat:
        text = strict_json(value, ensure_ascii=False)
        return text if len(text) <= _ONE_LINE else None
    return strict_json(value, ensure_ascii=False) if depth > _DEEPEST_UNFOLDED else None
