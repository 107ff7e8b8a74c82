"""Small pieces of English that messages share."""

import difflib
import re
from collections.abc import Iterable

_WORDS_AROUND = 4
_MOST_PLACES = 5
# Python calls these printable, but they take no room: variation selectors, a joiner and Hangul fillers.
_BLANK = re.compile("[\u034f\u115f\u1160\u180b-\u180f\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]")


def a_kind(name: str) -> str:
    return name if name == "null" else f"{'an' if name[0] in 'aeiou' else 'a'} {name}"


def either(words: Iterable[str]) -> str:
    *most, last = words
    return f"{', '.join(most)} or {last}" if most else last


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def visible(text: str) -> str:
    """The text with each hidden character written as its escape, such as `\\u200b`."""
    return "".join(
        char if char.isprintable() and not _BLANK.match(char) else char.encode("unicode_escape").decode()
        for char in text
    )


def differing_words(before: str, after: str, limit: int = 200) -> tuple[str, str]:
    """Two texts, whole if they are short, or else each cut down to where they differ."""
    if max(len(before), len(after)) <= limit:
        return before, after
    old, new = (re.findall(r"\s*\S{1,40}|\s+", text) for text in (before, after))
    runs = list(difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(_WORDS_AROUND))[:_MOST_PLACES]
    if not runs:
        return before[:limit], after[:limit]
    return (
        _excerpt(old, [(run[0][1], run[-1][2]) for run in runs], limit),
        _excerpt(new, [(run[0][3], run[-1][4]) for run in runs], limit),
    )


def _excerpt(words: list[str], spans: list[tuple[int, int]], limit: int) -> str:
    pieces = ("".join(words[start:end]).strip() for start, end in spans)
    shown = " … ".join(p if len(p) <= 2 * limit else f"{p[:limit]} … {p[-limit:]}" for p in pieces)
    return "… " * (spans[0][0] > 0) + shown + " …" * (spans[-1][1] < len(words))
