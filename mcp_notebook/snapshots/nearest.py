"""Finds the recorded call that is nearest to one that is missing, without looking at them all."""

import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from mcp_notebook.snapshots.calls import RecordedCall
from mcp_notebook.text.differences import ABSENT, differences
from mcp_notebook.text.values import Json, canonical

_NEIGHBOURS = 2
_MOST_ARGUMENTS = 8

_Column: TypeAlias = tuple[str, ...]
_Place: TypeAlias = tuple[Any, ...]


class NearestCalls:
    """Keeps the calls sorted by their names, and by each argument. Only a call's neighbours are compared."""

    def __init__(self, calls: Sequence[RecordedCall]) -> None:
        self._calls = calls
        self._columns: dict[_Column, list[tuple[_Place, int]]] = defaultdict(list)
        for at, call in enumerate(calls):
            for column, place in _places(call):
                self._columns[column].append((place, at))
        for entries in self._columns.values():
            entries.sort()

    def index_of_nearest(self, asked: RecordedCall) -> int:
        neighbours: set[int] = set()
        for column, place in _places(asked):
            entries = self._columns.get(column, [])
            middle = bisect.bisect(entries, (place,))
            neighbours.update(at for _, at in entries[max(middle - _NEIGHBOURS, 0) : middle + _NEIGHBOURS])
        # Counting the arguments that differ is cheap, and mostly leaves one call.
        counts = {at: _mismatches(self._calls[at], asked) for at in sorted(neighbours)}
        fewest = min(counts.values())
        best = [at for at, count in counts.items() if count == fewest]
        return min(best, key=lambda at: _distance(self._calls[at], asked)) if best[1:] else best[0]


def _places(call: RecordedCall) -> Iterator[tuple[_Column, _Place]]:
    """Where a call sorts in each column that it is in. All of its arguments settle a tie."""
    tie = canonical(call.arguments)
    yield (), (call.kind, call.name, tie)
    for name in sorted(call.arguments)[:_MOST_ARGUMENTS]:
        yield (call.kind, call.name, name), (*_sortable(call.arguments[name]), tie)


def _sortable(value: Json) -> tuple[bool, Any]:
    is_number = type(value) in (int, float)
    return is_number, value if is_number else canonical(value)


def _mismatches(call: RecordedCall, asked: RecordedCall) -> tuple[bool, bool, int]:
    ours, theirs = call.arguments, asked.arguments
    differing = sum(ours.get(name, ABSENT) != theirs.get(name, ABSENT) for name in ours | theirs)
    return call.kind != asked.kind, call.name != asked.name, differing


def _distance(call: RecordedCall, asked: RecordedCall) -> tuple[int, float]:
    found = list(differences([call.name, call.arguments], [asked.name, asked.arguments]))
    return len(found), sum(each.distance for each in found)
