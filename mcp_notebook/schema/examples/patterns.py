"""Short, readable strings that match a regular expression."""

import re
import warnings
from collections.abc import Iterator
from random import Random
from typing import Any

_TRIES = 12
_MOST_WORK = 200_000
# What JavaScript can write and Python cannot. The validator has the last word on each string.
_AS_PYTHON = (
    (r"\\p\{N\w*\}", r"\\d"),
    (r"\\p\{[^}]*\}", r"\\w"),
    (r"\\P\{[^}]*\}", r"\\W"),
    (r"\(\?<\w+>", "("),
)


class _TooMuchWork(Exception):
    pass


class _Chooser(Random):
    """Prefers letters and digits, and repeats a part about `repeats` times."""

    repeats = 1
    work = 0

    def choice(self, seq: Any) -> Any:
        self._spend(len(seq))
        if isinstance(seq[0], str):  # sorted, since the library takes some of them from a set
            seq = sorted([char for char in seq if char.isascii() and char.isalnum()] or seq)
        return super().choice(seq)

    def randint(self, a: int, b: int) -> int:
        count = max(a, min(b, self.repeats))
        self._spend(count)
        return count

    def _spend(self, work: int) -> None:
        self.work += work
        if self.work > _MOST_WORK:
            raise _TooMuchWork


def strings_matching(pattern: str, shortest: int, seed: int) -> Iterator[str]:
    """Some may not match, as when the pattern looks ahead. There are none if it cannot be read."""
    from rstr.xeger import Xeger

    for javascript, python in _AS_PYTHON:
        pattern = re.sub(javascript, python, pattern)
    chooser = _Chooser(seed)
    writer = Xeger(chooser, star_plus_limit=max(shortest, 8))
    for attempt in range(_TRIES):
        chooser.repeats = (3, max(shortest, 1), 1, 0, 8, shortest // 2)[attempt % 6]
        try:
            with warnings.catch_warnings(action="ignore"):  # `re` warns of classes such as `[[a]`
                text = writer.xeger(pattern)
        except (re.error, LookupError, OverflowError, RecursionError, ValueError, _TooMuchWork):
            return
        yield text
