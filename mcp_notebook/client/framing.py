"""From the text that a server sent to its messages. Every transport reads through here.

Whatever can be understood is taken, though it bends JSON or JSON-RPC. Nothing here raises.
"""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from mcp_notebook.text.values import Json, JsonObject

DEEPEST = 100
"""Where a message that is too deep for Python's parser is cut."""

_MOST_STARTS = 20
_START = re.compile(r'(?:\[\s*)?\{\s*"(?:jsonrpc|id|result|method|error|params)"')
_TOKEN = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?|[\[\]{}]', re.DOTALL)
_ID = re.compile(r'\s*:\s*(-?\d{1,18}\b|"[^"\\]{0,100}")')
_ANSWER_KEYS = {"id", "result", "error"}
# Not strict, so that a raw tab or line break may stand in a string.
_DECODER = json.JSONDecoder(strict=False)


class Frame(NamedTuple):
    """One JSON-RPC message."""

    fields: JsonObject
    text: str | None = None
    """What `parse` makes the same fields of, if it came as text by itself."""
    warnings: tuple[str, ...] = ()
    """What had to be changed to read it."""

    @property
    def is_answer(self) -> bool:
        """Some servers write every key of a message, with null for those that don't apply."""
        return not self.fields.get("method") or any(self.fields.get(key) for key in ("result", "error"))


class Garbled(NamedTuple):
    """An answer that cannot be read. Its request should fail now, and not wait out its time."""

    id: int | str
    text: str


def object_or_empty(value: Json) -> JsonObject:
    """For a part of a message that should be an object."""
    return value if isinstance(value, dict) else {}


def read_frames(data: bytes) -> Iterator[Frame | Garbled | str]:
    """The messages in a line or a body, and the noise around them, such as a banner."""
    text = data.decode(errors="replace")
    is_damaged = "\ufffd" in text and text.count("\ufffd") > data.count("\ufffd".encode())
    warning = "The answer is not all UTF-8, so \ufffd stands for each byte that could not be read."
    return _read_text(text, (warning,) if is_damaged else ())


def _read_text(text: str, warnings: tuple[str, ...]) -> Iterator[Frame | Garbled | str]:
    done = failures = 0
    start: int | None = len(text) - len(text.lstrip("\ufeff \t\r\n"))
    while start is not None and failures < _MOST_STARTS:
        frames, end = _frames_at(text, start, warnings)
        if frames:
            yield from _noise(text[done:start])
            yield from frames
            done = end
        else:
            failures += 1
        following = _START.search(text, end)
        start = following.start() if following else None
    yield from _noise(text[done:])


def _frames_at(text: str, start: int, warnings: tuple[str, ...]) -> tuple[list[Frame], int]:
    """The messages that start here, and where to look on."""
    try:
        value, end, changes = _decode(text, start)
    except ValueError:
        return [], start + 1
    if _is_message(value):
        return [Frame(value, text[start:end], warnings + changes)], end
    batch = value if isinstance(value, list) else []
    return [Frame(each, None, warnings + changes) for each in batch if _is_message(each)], end


def _is_message(value: Json) -> bool:
    """A line of a JSON log is none, even if it has an `id` and an `error`."""
    if not isinstance(value, dict):
        return False
    return "jsonrpc" in value or ("id" in value and len(value) > 1 and value.keys() <= _ANSWER_KEYS)


def _noise(text: str) -> Iterator[Garbled | str]:
    if text.strip("\ufeff \t\r\n"):
        yield text
        start = _START.search(text)
        if start and (answered := _answered_id(text, start.start())) is not None:
            yield Garbled(answered, text[start.start() :])


def _answered_id(text: str, start: int) -> int | str | None:
    """The `id` in what looks like an answer. Only its outermost keys count."""
    keys: dict[str, int] = {}
    for token, depth in _tokens(text, start):
        if depth == 1 and token[0] in ('"id"', '"jsonrpc"', '"method"'):
            keys.setdefault(token[0], token.end())
    is_answer = '"id"' in keys and '"jsonrpc"' in keys and '"method"' not in keys
    if not (is_answer and (found := _ID.match(text, keys['"id"']))):
        return None
    return found[1][1:-1] if found[1].startswith('"') else int(found[1])


def _tokens(text: str, start: int) -> Iterator[tuple[re.Match[str], int]]:
    """Each string and bracket of one value, with its depth. A bracket is as deep as what it holds."""
    depth = 0
    for token in _TOKEN.finditer(text, start):
        depth += token[0] in "[{"
        yield token, depth
        depth -= token[0] in "]}"
        if depth <= 0:
            return


def parse(text: str) -> Json:
    """Like `json.loads`, for any text that a `Frame` holds."""
    return _decode(text, 0)[0]


def _decode(text: str, start: int) -> tuple[Json, int, tuple[str, ...]]:
    """The value that starts here, where it ends, and what had to be changed. Raises `ValueError`."""
    try:
        return *_DECODER.raw_decode(text, start), ()
    except json.JSONDecodeError:
        raise
    except (ValueError, RecursionError):  # sound JSON that is past one of Python's limits
        pass
    warnings: set[str] = set()

    def integer(digits: str) -> int | str:
        try:
            return int(digits)
        except ValueError:
            warnings.add(
                f"An integer of {len(digits):,} digits is too long for Python, so it is kept as text."
            )
            return digits

    shallow, end = _cut_depth(text, start)
    if shallow != text[start:end]:
        warnings.add(f"What is nested deeper than {DEEPEST} levels is kept as JSON text.")
    return json.loads(shallow, strict=False, parse_int=integer), end, tuple(sorted(warnings))


def _cut_depth(text: str, start: int) -> tuple[str, int]:
    """The value's text, with each part below `DEEPEST` turned into a string, and where it ends."""
    pieces, copied = [], start
    for token, depth in _tokens(text, start):
        end = token.end()
        if depth == DEEPEST + 1 and token[0] in "[{":
            pieces.append(text[copied : token.start()])
            copied = token.start()
        elif depth == DEEPEST + 1 and token[0] in "]}":
            pieces.append(json.dumps(text[copied:end]))
            copied = end
        if depth == 1 and token[0] in "]}":
            return "".join(pieces) + text[copied:end], end
    raise ValueError("it is no whole object or array")
