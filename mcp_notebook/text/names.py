"""How a name on the wire becomes an identifier in TypeScript and in Python."""

import difflib
import keyword
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache

from mcp_notebook.masking import clip

_SEPARATORS = re.compile(r"[-_./\\\s]+")
_CASE_BOUNDARIES = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_LEADING_CAPITALS = re.compile(r"^[A-Z]+(?=[A-Z][a-z]{2})|^[A-Z]+|^.")
_FIRST_LETTER = re.compile(r"[^\W\d_]")


def is_identifier(name: str) -> bool:
    """Whether TypeScript allows the name after a dot."""
    return name.replace("$", "_").isidentifier()


def _words(name: str) -> list[str]:
    parts = _SEPARATORS.split(name)
    words = ("".join(char for char in part if is_identifier(f"_{char}")) for part in parts)
    return [word for word in words if word]


def words_of(name: str) -> list[str]:
    """`getHTTPStatus` and `get_HTTP-Status` both have the words `get`, `HTTP` and `Status`."""
    return [part for word in _words(name.replace("$", "")) for part in _CASE_BOUNDARIES.split(word)]


def _legal(identifier: str) -> str:
    return identifier if is_identifier(identifier) else f"_{identifier}"


@lru_cache(maxsize=16384)
def camel(name: str) -> str:
    """`create_issue`, `create-issue` and `CreateIssue` are all `createIssue`."""
    words = [word.lower() if word.isupper() else word for word in _words(name)] or [""]
    first = _LEADING_CAPITALS.sub(lambda match: match[0].lower(), words[0])
    return _legal(first + "".join(word[0].upper() + word[1:] for word in words[1:]))


def pascal(name: str) -> str:
    """`create_issue` is `CreateIssue`, and `123test` is `_123Test`."""
    return _FIRST_LETTER.sub(lambda match: match[0].upper(), camel(name), count=1)


@lru_cache(maxsize=16384)
def camel_property(name: str) -> str:
    """As `camel`, but `_id` keeps its underscore, and `404` and `+1` stay as they are."""
    bare = name.lstrip("_")
    converted = camel(bare)
    return name if converted.startswith("_") else name.removesuffix(bare) + converted


@lru_cache(maxsize=16384)
def snake(name: str) -> str:
    """The name as a Python keyword argument: `pageSize` is `page_size`, and `from` is `from_`."""
    converted = _legal(name.removesuffix(name.lstrip("_")) + "_".join(words_of(name)).lower())
    return f"{converted}_" if keyword.iskeyword(converted) else converted


def kebab(name: str) -> str:
    """The name as a command-line flag, without its dashes."""
    return snake(name).strip("_").replace("_", "-")


def is_python_name(name: str) -> bool:
    return name.isidentifier() and not keyword.iskeyword(name)


def fingerprint(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='surrogatepass')):08x}"


def distinct_names(names: Iterable[str], convert: Callable[[str], str]) -> dict[str, str]:
    """Convert each name, and resolve collisions such as `get_user` with `get-user`.

    A colliding name keeps its own spelling or gets a hash of it, never a position, so adding or
    reordering names cannot make an identifier mean another name.
    """
    colliding: dict[str, list[str]] = defaultdict(list)
    for name in names:
        colliding[convert(name)].append(name)
    chosen = {group[0]: wanted for wanted, group in colliding.items() if len(group) == 1}
    taken = set(colliding)
    for wanted, group in sorted(item for item in colliding.items() if len(item[1]) > 1):
        for name in sorted(group):
            candidate = name if is_identifier(name) else f"{wanted}_{fingerprint(name)[:4]}"
            while name != wanted and candidate in taken:
                candidate += "_"
            taken.add(candidate)
            chosen[name] = candidate
    return chosen


def spelling_table(names: Iterable[str], *spellings: Callable[[str], str]) -> dict[str, str]:
    """Every way to spell one of the names, leaving out ambiguous spellings."""
    names = list(names)
    meanings: dict[str, set[str]] = defaultdict(set)
    for name in names:
        for spell in spellings:
            meanings[spell(name)].add(name)
    table = {spelt: meant.pop() for spelt, meant in meanings.items() if len(meant) == 1}
    return table | {name: name for name in names}


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists a few."""
    known = list(known)
    by_letters: dict[str, list[str]] = defaultdict(list)
    for candidate in known:
        by_letters[camel(candidate).lower().strip("_")].append(candidate)
    wanted = camel(name[:200]).lower().strip("_")
    if close := difflib.get_close_matches(wanted, by_letters, n=1, cutoff=0.65):
        return f"Did you mean {' or '.join(by_letters[close[0]])}?"
    return f"Choose from: {clip(', '.join(known), 200)}" if known else "There are none."
