"""The secrets that this process knows, and how they are hidden in what we show or store."""

import re
import threading
from collections.abc import Sequence
from functools import cache
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

MASK = "***"
SHORTEST_SECRET = 8

_SENSITIVE_NAME = re.compile(r"token|key|secret|passw(?:or)?d|authorization|cookie", re.IGNORECASE)
_SENSITIVE_OPTION = re.compile(r"--?[\w-]*(?:token|key|secret|password)", re.IGNORECASE)
_AUTH_SCHEME = re.compile(r"(?:bearer|basic|token)\s+", re.IGNORECASE)
_URL = re.compile(r"[a-z][a-z0-9+.-]{0,30}://\S+", re.IGNORECASE)

_ESCAPE_LETTERS = {"\n": "n", "\r": "r", "\t": "t", "\b": "b", "\f": "f"}
_LONGEST_ESCAPE = 18  # a surrogate pair, escaped three times over

_lock = threading.Lock()
# Longest first, so that a secret which contains another is hidden whole.
_spellings: tuple[str, ...] = ()


def is_sensitive(name: str) -> bool:
    """Whether a header, variable or option of this name holds a secret."""
    return bool(_SENSITIVE_NAME.search(name))


def secrets_in(name: str, value: str) -> list[str]:
    """The parts of a named value that are secret: all of it, or the credentials of a URL in it."""
    found = [part for url in _URL.findall(value) for part in _credentials(url)]
    if is_sensitive(name):
        scheme = _AUTH_SCHEME.match(value)
        bare = value[scheme.end() :] if scheme else value
        found.append(bare if len(bare) >= SHORTEST_SECRET else value)
        if "cookie" in name.lower():
            found += [pair.partition("=")[2] for pair in value.split(";")]
    return [secret.strip() for secret in found if len(secret.strip()) >= SHORTEST_SECRET]


def secrets_in_words(words: Sequence[str]) -> list[str]:
    """The secrets in a command line: `--api-key VALUE`, `TOKEN=VALUE`, `Cookie: VALUE`, and URLs."""
    found = []
    for before, word in zip(("", *words), words, strict=False):
        option, is_joined, value = word.partition("=")
        if is_joined and option.startswith("-"):
            before, word = option, value
        found += secrets_in(before if _SENSITIVE_OPTION.fullmatch(before) else "", word)
        if named := re.fullmatch(r"([\w-]+)(?:=|:(?!//))\s*(.+)", word, re.DOTALL):
            found += secrets_in(named[1], named[2])
    return found


def _credentials(url: str) -> list[str]:
    try:
        parts = urlsplit(url)
    except ValueError:
        return []
    in_query = [value for name, value in parse_qsl(parts.query) if is_sensitive(name)]
    in_authority = parts.password or parts.username or ""
    return [in_authority, unquote(in_authority), *in_query]


def note_value(name: str, value: str) -> None:
    """Remember whatever is secret in a named value."""
    for secret in secrets_in(name, value):
        add_secret(secret)


def add_secret(secret: str) -> None:
    """Hide this value from now on: as it is, line by line, and as a URL spells it."""
    global _spellings
    spellings = {secret, *secret.splitlines(), quote(secret, safe="", errors="replace")}
    if len(secret) >= SHORTEST_SECRET:
        with _lock:
            known = {*_spellings, *(text for text in spellings if len(text) >= SHORTEST_SECRET)}
            _spellings = tuple(sorted(known, key=len, reverse=True))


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
    return [spelling for spelling in _spellings if _escaped(spelling).search(text)]


def mask(text: str) -> str:
    """The text with every known secret replaced."""
    for spelling in _spellings:
        text = _escaped(spelling).sub(MASK, text) if "\\" in text else text.replace(spelling, MASK)
    return text


def mask_json(value: Any) -> Any:
    """A JSON value with every known secret replaced, in keys too."""
    if not _spellings:
        return value
    if isinstance(value, str):
        return mask(value)
    if isinstance(value, dict):
        return {mask_json(key): mask_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [mask_json(item) for item in value]
    return value


def shorten(text: str, limit: int) -> str:
    """Masked text of at most `limit` characters. Masking comes first, or a cut could split a secret."""
    margin = len(_spellings[0]) * _LONGEST_ESCAPE if _spellings else 0
    if len(text) > limit + 2 * margin:  # a huge text is not searched to its end
        head = mask(text[: limit + 2 * margin])
        return head[: min(limit - 1, max(len(head) - margin, 0))] + "…"
    masked = mask(text)
    return masked if len(masked) <= limit else masked[: limit - 1] + "…"
