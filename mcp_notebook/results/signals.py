"""What a result says beside its rows: whether there are more, how many in all, and where they go on.

Names are compared in snake_case, and each list has the likeliest first.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from mcp_notebook.results.decoding import extra_fields
from mcp_notebook.results.paths import Path, dotted, find, keys_of
from mcp_notebook.results.reply import Reply
from mcp_notebook.text.names import snake
from mcp_notebook.text.values import Json, brief

TOKENS = ["cursor", "page_token", "pagination_token", "continuation_token", "continuation", "marker"]
_MORE = ["has_more", "has_next_page", "has_next", "has_more_results", "more_results", "more"]
_LAST = ["is_last", "is_last_page"]
_LINKS = ["next", "next_url", "next_link", "odata_next_link", "next_page"]
INCOMPLETE = ["incomplete_results", "partial"]
_CUT = ["truncated", "is_truncated", "was_truncated", "results_truncated", *INCOMPLETE]
_TOTALS = [
    *(f"total_{what}" for what in ("count", "items", "results", "rows", "records", "elements", "hits")),
    "total",
]
_NEXT = [*(f"next_{name}" for name in (*TOKENS, "token", "page", "offset", "range")), "next"]
_PAGING_WORDS = frozenset(
    {
        "meta",
        "metadata",
        "page",
        "paging",
        "pagination",
        "cursor",
        "cursors",
        "links",
        "next",
        "info",
        "response",
    }
)
"""An object whose name has only these words, as `pageInfo` has, speaks of the rows."""
_OF_A_LISTING = frozenset(
    {*_MORE[:-1], *_LAST, *_NEXT[:-1], *_TOTALS[:-1], "page_info", "pagination", "paging"}
)
RESULT = ""
"""The first step of a path that starts at the whole result, and not at its value."""

Fields = dict[Path, Json]


def is_about_paging(word: str) -> bool:
    """Whether a field of this name shows that its object is a listing, and not a record."""
    return word in _OF_A_LISTING


def fields_beside(reply: Reply, rows: Path) -> Fields:
    """The plain values that may speak of the rows, the nearest first.

    They are in the objects on the way to the rows, in such objects as `pageInfo` within those, and in the
    result itself. A field of any other object, such as `owner.more`, is about something else.
    """
    holders = [(rows[:end], find(reply.value, rows[:end])) for end in reversed(range(len(rows) or 1))]
    holders.append(((RESULT,), extra_fields(reply.raw) | {"_meta": reply.raw.get("_meta")}))
    return dict(field for path, holder in holders for field in _own_fields(holder, path, 2))


def _own_fields(holder: Json, path: Path, depth: int) -> Iterator[tuple[Path, Json]]:
    for key in keys_of(holder):
        if not isinstance(holder[key], dict | list | tuple):
            yield (*path, key), holder[key]
        elif depth and _PAGING_WORDS.issuperset(snake(key).strip("_").split("_")):
            yield from _own_fields(holder[key], (*path, key), depth - 1)


def scalars(value: Json, path: Path, depth: int) -> Iterator[tuple[Path, Json]]:
    if not isinstance(value, dict | list | tuple):
        yield path, value
    for key in keys_of(value) if depth else ():
        yield from scalars(value[key], (*path, key), depth - 1)


def field_at(reply: Reply, path: Path | None, default: Json = None) -> Json:
    if path is None:
        return default
    return find(reply.raw, path[1:], default) if path[0] == RESULT else find(reply.value, path, default)


def named(paths: Iterable[Path], names: Sequence[str]) -> Path | None:
    """The first path that ends in the likeliest name."""
    fitting = (path for path in paths if snake(path[-1]) in names)
    return min(fitting, key=lambda path: names.index(snake(path[-1])), default=None)


def is_link(value: Json) -> bool:
    return isinstance(value, str) and value.startswith(("http://", "https://"))


class Signals(NamedTuple):
    """Where a result has each signal, if it has it."""

    more: Path | None = None
    total: Path | None = None

    @classmethod
    def among(cls, fields: Fields, rows: Path) -> "Signals":
        flags = [path for path, value in fields.items() if type(value) is bool]
        links = [path for path, value in fields.items() if is_link(value)]
        counts = [path for path, value in fields.items() if as_count(value) is not None]
        totals = [*(f"total_{snake(key)}" for key in rows[-1:]), *_TOTALS, "count"]
        return cls(named(flags, [*_MORE, *_LAST]) or named(links, _LINKS), named(counts, totals))

    def has_more(self, reply: Reply) -> bool | None:
        said = field_at(reply, self.more)
        if self.more is None or not (isinstance(said, bool) or is_link(said)):
            return None
        return not said if snake(self.more[-1]) in _LAST else bool(said)

    def total_in(self, reply: Reply) -> int:
        """0 if it does not say."""
        return as_count(field_at(reply, self.total)) or 0


def as_count(value: Json) -> int | None:
    """Servers that fear rounding write a count as text."""
    if isinstance(value, str) and value.isascii() and value.isdecimal() and len(value) < 19:
        return int(value)
    return value if type(value) is int and value >= 0 else None


def truncation(fields: Fields, names: Sequence[str] = _CUT) -> str | None:
    """The field that says that the rows were cut short, as it reads in a sentence."""
    path = named((path for path, value in fields.items() if value is True), names)
    return f"{dotted(path)} is true" if path else None


def shortfall(reply: Reply, fields: Fields, rows: Path, count: int) -> str | None:
    """What shows that one result's `count` rows are not all."""
    signals = Signals.among(fields, rows)
    if cut := truncation(fields):
        return cut
    has_more = signals.has_more(reply)
    following = named((path for path, value in fields.items() if value and value != -1), _NEXT)
    path = signals.more if has_more else following if has_more is None else None
    path = path or (signals.total if signals.total_in(reply) > count else None)
    return f"{dotted(path)} is {brief(fields[path])}" if path else None
