"""Replacing the known secrets in values, prose and messages."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from mcp_notebook.masking.known import KNOWN

MASK = "***"

_ESCAPE_LETTERS = {"\n": "n", "\r": "r", "\t": "t", "\b": "b", "\f": "f"}
_LONGEST_ESCAPE = 18  # a surrogate pair, escaped three times over
_TERMINAL_CONTROLS = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_SURROGATES = re.compile("[\ud800-\udfff]")


@cache
def _escaped(spelling: str) -> re.Pattern[str]:
    """Matches it however an encoder escaped it, in JSON that is itself in JSON too."""

    def forms(char: str) -> str:
        if char.isascii() and char.isalnum():
            return char
        units = char.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
        coded = "".join(rf"\\{{1,4}}u(?i:{unit})" for unit in units)
        lettered = rf"|\\{{1,4}}{_ESCAPE_LETTERS[char]}" if char in _ESCAPE_LETTERS else ""
        return rf"(?:{coded}{lettered}|\\{{0,7}}{re.escape(char)})"

    return re.compile("".join(map(forms, spelling)))


def secrets_within(text: str) -> list[str]:
    """The known secrets that stand in a text."""
    return [spelling for spelling in KNOWN.spellings if _escaped(spelling).search(text)]


def _replaced(text: str, surroundings: str) -> str:
    """A secret that is also part of a name is replaced only in these `surroundings`, a pattern with `{}`."""
    for spelling in KNOWN.spellings:
        if spelling in KNOWN.in_names:
            text = re.sub(surroundings.format(_escaped(spelling).pattern), MASK, text)
        else:
            text = _escaped(spelling).sub(MASK, text) if "\\" in text else text.replace(spelling, MASK)
    return text


def mask(text: str) -> str:
    """A value or some prose, with every known secret replaced. A name stays as it is."""
    return text if text in KNOWN.names else _replaced(text, r"(?:(?<!\w)|(?<=\\[nrt])){}(?!\w)")


def _mask_among_names(text: str) -> str:
    """With the password `postgres`, `tools.postgres.query` stays, and `me:postgres@host` does not."""
    return _replaced(text, r"(?<=[:=]){}(?=[@&;\s]|$)")


def mask_json(value: Any) -> Any:
    """A JSON value with every known secret replaced. It may be nested to any depth."""
    if not KNOWN.spellings:
        return value
    holder = [value]
    waiting: list[Any] = [holder]
    for copy in waiting:
        for key, item in copy.items() if isinstance(copy, dict) else enumerate(copy):
            if isinstance(item, str):
                copy[key] = mask(item)
            elif isinstance(item, dict | list | tuple):
                copy[key] = _with_masked_keys(item) if isinstance(item, dict) else list(item)
                waiting.append(copy[key])
            elif type(item) is int and item.bit_length() < 1_000 and str(item) in KNOWN.spellings:
                copy[key] = MASK
    return holder[0]


def _with_masked_keys(entries: dict[Any, Any]) -> dict[Any, Any]:
    masked = {}
    for key, item in entries.items():
        shown = _mask_among_names(key) if isinstance(key, str) else key
        while shown in masked:  # two secrets as keys are still two entries
            shown += "*"
        masked[shown] = item
    return masked


def well_formed(text: str) -> str:
    """The text without lone surrogates, which no encoder takes."""
    return _SURROGATES.sub("\ufffd", text)


def plain(text: str) -> str:
    """Text that any encoder takes, and that cannot steer a terminal. Nothing is masked."""
    return well_formed(_TERMINAL_CONTROLS.sub("", text))


def printable(text: str) -> str:
    """A sentence of ours, made plain and masked. The names in it stay as they are."""
    return _mask_among_names(plain(text))


def shorten(text: str, limit: int) -> str:
    """A value or some prose, masked, in at most `limit` characters."""
    return _cut(text, limit, mask)


def clip(text: str, limit: int) -> str:
    """As `shorten`, for text in which names stand."""
    return _cut(text, limit, _mask_among_names)


def _cut(text: str, limit: int, masked: Callable[[str], str]) -> str:
    """Masking comes first, or the cut could split a secret and leave its start."""
    margin = len(KNOWN.spellings[0]) * _LONGEST_ESCAPE if KNOWN.spellings else 0
    if len(text) > limit + 2 * margin:  # a huge text is not searched to its end
        head = masked(text[: limit + 2 * margin])
        return head[: min(limit - 1, max(len(head) - margin, 0))] + "…"
    whole = masked(text)
    return whole if len(whole) <= limit else whole[: limit - 1] + "…"
