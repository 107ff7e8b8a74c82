"""The values in earlier results, and which of them a parameter may be asking for."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import TypeAlias

from mcp_notebook.masking import is_sensitive, mask
from mcp_notebook.text.values import Json
from mcp_notebook.text.words import singular_words

Words: TypeAlias = tuple[str, ...]

_MOST_PER_NAME = 20
_MOST_NAMES = 5_000
_MOST_PARTS = 50
_DEEPEST = 6
_LONGEST_VALUE = 500
_MOST_TEXT = 20_000
# These say nothing until one knows whose they are.
_IDENTIFYING = frozenset({"id", "name", "number", "key", "slug", "title"})
# Keys such as `items`, under which the things are those that the tool is named for.
_HOLDERS = frozenset({"item", "result", "data", "row", "value", "record", "entry", "content"})
_CELLS: Words = ("", "item")
"""The key of what is in a list of lists, which no parameter is named for."""
_IN_TEXT: dict[Words, re.Pattern[str]] = {
    ("path",): re.compile(
        r"^(?:/|[A-Za-z]:\\)[^\n:*?]{1,300}$|^[\w./\\-]{1,300}\.[A-Za-z]\w{1,4}$", re.MULTILINE
    ),
    ("commit",): re.compile(r"\b[0-9a-f]{40}\b"),
}
_ALSO_CALLED = {
    **dict.fromkeys(("file", "filename", "filepath", "directory", "dir", "folder"), "path"),
    **dict.fromkeys(("revision", "sha", "ref", "target"), "commit"),
    **dict.fromkeys(("query", "search", "keyword"), "name"),
}


class Seen:
    """One server's values. None is ever offered to another server."""

    def __init__(self) -> None:
        self._values: dict[tuple[Words, Words], list[Json]] = defaultdict(list)
        """By the words for what holds them, and those of their key."""
        self._hints: dict[Words, list[Json]] = defaultdict(list)
        """What looks like a path or a commit in text, and the arguments that other tools accepted."""
        self._invented: list[Json] = []

    def take_result(self, tool: str, value: Json, invented: list[Json]) -> None:
        """`invented` has the call's made-up arguments, which are no more real for being repeated."""
        self._invented = invented
        self._walk(value, _subject(tool), (), 0)

    def take_argument(self, name: str, value: Json) -> None:
        if not is_sensitive(name):
            _keep(self._hints[singular_words(name)], value)

    def _walk(self, value: Json, owner: Words, key: Words, depth: int) -> None:
        if depth > _DEEPEST or len(self._values) > _MOST_NAMES:
            return
        if isinstance(value, list):
            # Bare items under no telling key, as from `list_tables`, are what the tool is named for.
            is_bare = not key or key[-1] in _HOLDERS
            for item in value[:_MOST_PARTS]:
                is_subject = is_bare and isinstance(item, str | int) and key != _CELLS
                self._walk(
                    item, owner, _CELLS if isinstance(item, list) else owner if is_subject else key, depth + 1
                )
        elif isinstance(value, dict):
            owner = key if key and key[-1] not in _HOLDERS else owner
            for name, item in islice(value.items(), _MOST_PARTS):
                if not is_sensitive(name):
                    self._take_text(name)
                    self._walk(item, owner, singular_words(name), depth + 1)
        elif value not in self._invented:
            _keep(self._values[owner, key], value)
            self._take_text(value)

    def _take_text(self, text: Json) -> None:
        for name, pattern in _IN_TEXT.items() if isinstance(text, str) else ():
            for found in pattern.findall(text[:_MOST_TEXT]):
                _keep(self._hints[name], found)

    def named_for(self, tool: str, parameter: str) -> Iterator[tuple[Json, bool]]:
        """Values whose place names the parameter, as `issues[].number` names `issue_number`.

        Each comes with whether only a bare key does so: a folder's `path` is not the `path` of a file.
        """
        wanted = singular_words(parameter) or (parameter,)
        if len(wanted) == 1 and wanted[0] in _IDENTIFYING:
            wanted = (*_subject(tool)[-1:], *wanted)
        for (owner, key), values in self._values.items():
            is_its_name = key == ("name",) and owner[-1:] == wanted
            if is_its_name or wanted in (key, owner + key, owner[-1:] + key):
                is_bare = len(key) == 1 and wanted == key and owner[-1:] not in (key, _subject(tool)[-1:])
                yield from ((value, is_bare) for value in values)

    def resembling(self, parameter: str) -> Iterator[Json]:
        """Values that share only a last word with the parameter."""
        wanted = singular_words(parameter)
        last = "".join(wanted[-1:])
        endings = [(word,) for word in (last, _ALSO_CALLED.get(last)) if word]
        for name in (wanted, *endings):
            yield from self._hints.get(name, ())
        for (owner, key), values in self._values.items():
            identifies_it = owner[-1:] == (last,) and len(key) == 1 and key[0] in _IDENTIFYING
            is_identified = last in _IDENTIFYING and key and key == wanted[:-1]
            if key[-1:] in endings or identifies_it or is_identified:
                yield from values


def _subject(tool: str) -> Words:
    """`list_issues` and `get_issue_by_id` are both about an `issue`."""
    words = singular_words(tool)
    words = words[: words.index("by")] if "by" in words else words
    return tuple(word for word in words if word not in ("list", "get", "search", "find", "read"))


def _keep(values: list[Json], value: Json) -> None:
    is_usable = isinstance(value, str | int | float) and not isinstance(value, bool) and value != ""
    if is_usable and len(values) < _MOST_PER_NAME and value not in values:
        text = str(value)
        if len(text) <= _LONGEST_VALUE and mask(text) == text:
            values.append(value)
