"""Finds where secrets stand in a text."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import compress, count
from typing import Literal, NamedTuple, TypeAlias

from mcp_notebook.masking.randomness import SHORTEST_PIECE, is_number, is_ordinary

Reading: TypeAlias = Literal["data", "sentence", "name", "code"]
"""What a text is. That decides where a password such as `postgres` is masked in it:

| data | wherever it stands alone |
| sentence | the same, but as in a name if a server, tool, property or choice is called so |
| name | only in `me:postgres@host` and `password=postgres` |
| code | only in `me:postgres@host` |
"""

_ESCAPE_LETTERS = {"\n": "n", "\r": "r", "\t": "t", "\b": "b", "\f": "f"}
_NEVER_ESCAPED = re.compile(r"[A-Za-z\d_.-]+")
_LONGEST_ESCAPE = 18  # a surrogate pair, escaped three times over

_CONTEXT = 16
_IN_A_WORD_BEFORE = re.compile(r"(?:\w(?<!\\[nrt])(?<!%[\dA-F]{2})|\d\.|\*\*\*<)\Z")
_IN_A_WORD_AFTER = re.compile(r"\w|\.\d")
_KEY_AFTER = re.compile(r'\\*"\s*:')
_JSON_NUMBER_BEFORE = re.compile(r'(?:"\s*:|[\[,])(?:\s|\\n)*-?\Z')
_JSON_NUMBER_AFTER = re.compile(r"(?:\s|\\n)*[,\]}]")
_BEFORE_A_HOST = re.compile("@")
_CREDENTIAL_AFTER = re.compile(r"[@&;\s]|\Z")

# Any 12 characters cover four bytes that start at a multiple of eight, so only those are looked at.
_SAMPLE, _STRIDE = 4, 8
# What a logger puts between the parts of a folded word: its margin, a box's edge, a file and line.
_FOLD = re.compile(r"[^\n]{0,120}\n[ │|]{0,120}")


class Found(NamedTuple):
    start: int
    end: int
    secret: str
    piece: range | None = None
    """Which of the secret's characters stand here, if not all of them."""


class Finder:
    """Never changed, so any thread may use it."""

    def __init__(
        self, spellings: Mapping[str, str], random: Mapping[str, str], in_names: frozenset[str]
    ) -> None:
        """`spellings` and `random` give the secret for each way to write it, and for each random part."""
        self._spellings = [(text, secret, is_ordinary(text)) for text, secret in spellings.items()]
        self._in_names = in_names
        self._random = random
        self._pieces = {
            part[at : at + SHORTEST_PIECE]: (part, at)
            for part in random
            for at in reversed(range(len(part) - SHORTEST_PIECE + 1))
        }
        self._samples = {sample for part in random for at in range(_SAMPLE) for sample in _words(part[at:])}
        self.margin = max(map(len, spellings), default=0) * _LONGEST_ESCAPE
        """The most characters that one secret can take up."""

    def find(self, text: str, reading: Reading) -> list[Found]:
        """In order, with the longest first of those that start together. They may overlap."""
        found: list[Found] = []
        has_escapes = "\\" in text
        for spelling, secret, is_word in self._spellings:
            if spelling in text or (has_escapes and not _NEVER_ESCAPED.fullmatch(spelling)):
                spans = (match.span() for match in _pattern(spelling, has_escapes).finditer(text))
                if reading != "data" and (secret in self._in_names or (is_word and reading != "sentence")):
                    after = _BEFORE_A_HOST if reading == "code" else _CREDENTIAL_AFTER
                    spans = (
                        s for s in spans if text.endswith((":", "="), 0, s[0]) and after.match(text, s[1])
                    )
                elif is_word or secret in self._in_names:
                    spans = (span for span in spans if _stands_alone(text, *span))
                found += (Found(start, end, secret) for start, end in spans)
        return sorted([*found, *self._pieces_in(text)], key=lambda each: (each.start, -each.end))

    def suspects(self, text: str) -> bool:
        """Whether a secret stands in it at all, be it in a place where it would be left alone."""
        has_escapes = "\\" in text
        patterns = (_pattern(spelling, has_escapes) for spelling, _, _ in self._spellings)
        return any(pattern.search(text) for pattern in patterns) or any(self._pieces_in(text))

    def _pieces_in(self, text: str) -> Iterator[Found]:
        if not self._samples or len(text) < SHORTEST_PIECE:
            return
        samples = _words(text)[:: _STRIDE // _SAMPLE]
        for hit in compress(count(0, _STRIDE), map(self._samples.__contains__, samples)):
            for start in range(max(hit - SHORTEST_PIECE + _SAMPLE, 0), hit + 1):
                if known := self._pieces.get(text[start : start + SHORTEST_PIECE]):
                    yield from self._whole_piece(text, start, *known)

    def _whole_piece(self, text: str, start: int, part: str, first: int) -> Iterator[Found]:
        """The piece that starts at `part[first]`, and the rest if a logger put that on the next line."""
        secret, end, last = self._random[part], start + SHORTEST_PIECE, first + SHORTEST_PIECE
        if start and first and text[start - 1] == part[first - 1]:
            return  # it was found where it starts
        while last < len(part) and text.startswith(part[last], end):
            end, last = end + 1, last + 1
        yield Found(start, end, secret, _within(secret, part, first, last))
        if last < len(part) and (fold := _FOLD.match(text, end)) and text.startswith(part[last:], fold.end()):
            yield Found(
                fold.end(), fold.end() + len(part) - last, secret, _within(secret, part, last, len(part))
            )


def _within(secret: str, part: str, first: int, last: int) -> range | None:
    offset = max(secret.find(part), 0)
    return None if last - first == len(secret) else range(offset + first, offset + last)


def _words(text: str) -> memoryview:
    """The text as 32-bit numbers. Each character is one byte, so that positions carry over."""
    data = text.encode("latin-1", "replace")
    return memoryview(data)[: len(data) - len(data) % _SAMPLE].cast("I")


@cache
def _pattern(spelling: str, with_escapes: bool) -> re.Pattern[str]:
    """With escapes, it matches however an encoder wrote it, in JSON that is itself in JSON too."""

    def forms(char: str) -> str:
        if _NEVER_ESCAPED.match(char):
            return re.escape(char)
        units = char.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
        coded = "".join(rf"\\{{1,4}}u(?i:{unit})" for unit in units)
        lettered = rf"|\\{{1,4}}{_ESCAPE_LETTERS[char]}" if char in _ESCAPE_LETTERS else ""
        return rf"(?:{coded}{lettered}|\\{{0,7}}{re.escape(char)})"

    return re.compile("".join(map(forms, spelling)) if with_escapes else re.escape(spelling))


def _stands_alone(text: str, start: int, end: int) -> bool:
    """Not part of a word or a number, and in JSON text neither a key nor a number."""
    before = text[max(start - _CONTEXT, 0) : start]
    if _IN_A_WORD_BEFORE.search(before) or _IN_A_WORD_AFTER.match(text, end):
        return False
    if before.endswith('"'):
        return not _KEY_AFTER.match(text, end)
    is_in_json = _JSON_NUMBER_BEFORE.search(before) and _JSON_NUMBER_AFTER.match(text, end)
    return not (is_in_json and is_number(text[start:end]))
