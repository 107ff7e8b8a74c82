"""Which part of a result is its rows.

Only names and the output schema decide. What a list holds does not, or the same tool would give another
frame on a day when that list is empty. Names are compared in snake_case.
"""

import re
from typing import NamedTuple

from mcp_notebook.errors import UsageError
from mcp_notebook.results.paths import Path, dotted, find, keys_of
from mcp_notebook.results.signals import is_about_paging
from mcp_notebook.schema.shape import Shape
from mcp_notebook.text.names import snake
from mcp_notebook.text.phrases import either
from mcp_notebook.text.values import Json, JsonObject, brief

WHOLE = "."
"""As a key, the value itself."""
_ROWS = frozenset({"rows", "records", "results", "hits", "nodes", "edges"})
"""These name the rows wherever they stand."""
_CONTENTS = frozenset({"items", "data", "entries"})
"""These name the rows too, but in a record they may be just a field, as an order's items are."""
_ATTRIBUTES = frozenset(
    {
        "labels",
        "tags",
        "assignees",
        "aliases",
        "keywords",
        "categories",
        "roles",
        "coordinates",
        "links",
        "filters",
    }
)
"""A list whose name ends so is mostly a field of a record, though a tool may also list those."""
COLUMN_KEYS = ("columns", "column_names", "fields", "headers", "header", "cols")
TYPE_KEYS = ("column_types", "types")
_DIAGNOSTIC = re.compile(r"(.*_)?(errors|warnings|failures|diagnostics|notices|hints|error_messages)")
_IDENTIFIERS = frozenset({"id", "uuid", "key", "number", "name", "title", "slug", "sha", "login", "subject"})
"""These make an object a record. So does an `order_id` that comes first, but not a `request_id`."""
_OF_A_REQUEST = re.compile(r"(request|trace|query|search|correlation|job|run|call|session)_id")
_ENVELOPES = frozenset({"data", "result", "results", "response", "payload", "body", "output"})
_DEEPEST = 6
_MOST_FIELDS = 1_000
"""An object with more is a map, whose keys are data."""
_MOST_CHOICES = 8


class AmbiguousRows(UsageError):
    """A result may be read as rows in more than one way."""


class _Found(NamedTuple):
    paths: list[Path]
    """With none, the object is one row."""
    may_be_record: bool = False


def find_rows(value: Json, shape: Shape | None, *, is_page: bool = False) -> Path:
    """The path to the rows. It is empty for a list, and for an object that is itself one row."""
    paths, may_be_record = _search(value, shape, is_page, _DEEPEST)
    if paths[1:] or may_be_record:
        raise ambiguous(paths, may_be_record)
    return paths[0] if paths else ()


def ambiguous(paths: list[Path], may_be_record: bool = False) -> AmbiguousRows:
    choices = either(f"to_frame({brief(dotted(path), 200)})" for path in paths[:_MOST_CHOICES])
    if may_be_record:
        one_row = f'or to_frame("{WHOLE}") for one row'
        return AmbiguousRows(f"The result may be one record, or hold the rows. Choose {choices}, {one_row}.")
    return AmbiguousRows(f"The result has several lists. Choose one: {choices}.")


def _search(value: Json, shape: Shape | None, is_page: bool, depth: int) -> _Found:
    if not isinstance(value, dict) or not depth or len(value) > _MOST_FIELDS:
        return _Found([])
    words = _words(value, shape)
    lists = [
        key for key, word in words.items() if not _DIAGNOSTIC.fullmatch(word) and _is_list(value, key, shape)
    ]
    is_listing = is_page or any(map(is_about_paging, words.values()))
    is_one = not is_listing and _has_identifier(value, words)
    if named := [key for key in lists if words[key] in _ROWS | _CONTENTS]:
        if "page_info" in words.values() and {"nodes", "edges"} == set(named):
            named = ["nodes"]  # a GraphQL connection gives the same rows both ways
        return _Found([(key,) for key in named], is_one and all(words[key] in _CONTENTS for key in named))
    lists = [key for key in lists if words[key] not in COLUMN_KEYS + TYPE_KEYS or "values" not in lists]
    likely: list[Path] = [
        (key,) for key in lists if not _is_attribute(words[key]) and _may_hold_rows(key, shape)
    ]
    if is_one:
        return _Found(likely, bool(likely))
    within = {
        key: _search(value[key], shape and shape.at_key(key), is_page, depth - 1) for key in keys_of(value)
    }
    own = [
        key for key, found in within.items() if words[key] in _ENVELOPES or _is_connection(value[key], found)
    ]
    if paths := likely + [(key, *path) for key in own for path in within[key].paths]:
        return _Found(paths, any(within[key].may_be_record for key in own))
    # What is left is less likely to be the rows, so it is taken only if nothing else could be meant.
    if plain := [(key,) for key in lists if not _is_attribute(words[key])]:
        return _Found(list(plain))
    if lists:
        return _Found([(key,) for key in lists], not is_listing and len(words) > 1)
    nested = [(key, *path) for key, found in within.items() for path in found.paths]
    return _Found(nested, bool(nested) and not is_listing)


def _is_attribute(word: str) -> bool:
    return word.rpartition("_")[2] in _ATTRIBUTES


def rival_of(value: Json, path: Path) -> str | None:
    """A list beside the rows that has items, and could have been meant."""
    holder: Json = find(value, path[:-1]) if path else None
    for key in keys_of(holder):
        word = snake(key)
        is_known = _DIAGNOSTIC.fullmatch(word) or _is_attribute(word) or word in COLUMN_KEYS + TYPE_KEYS
        if isinstance(holder[key], list) and holder[key] and not is_known:
            return dotted((*path[:-1], key))
    return None


def is_record(value: Json) -> bool:
    """Whether it is an object about one thing, by its keys."""
    words = _words(value, None)
    return _has_identifier(value, words) and not any(map(is_about_paging, words.values()))


def _words(value: Json, shape: Shape | None) -> dict[str, str]:
    """Each key in snake_case. A server may leave out a list that is empty, so the schema's keys count too."""
    return {key: snake(key).strip("_") for key in [*keys_of(value), *(shape.names if shape else ())]}


def _has_identifier(value: JsonObject, words: dict[str, str]) -> bool:
    plain = [word for key, word in words.items() if not isinstance(value.get(key), dict | list)]
    first = next(iter(words.values()), "")
    return not _IDENTIFIERS.isdisjoint(plain) or (
        first.endswith("_id") and not _OF_A_REQUEST.fullmatch(first)
    )


def _is_list(value: JsonObject, key: str, shape: Shape | None) -> bool:
    """Go writes an empty list as null."""
    if value.get(key) is not None:
        return isinstance(value[key], list | tuple)
    if shape and key in shape.names and not shape.at_key(key).is_any:
        return "array" in shape.at_key(key).kinds
    return snake(key) in _ROWS | {"items", "entries"} or (key in ("data", "values") and "columns" in value)


def _may_hold_rows(key: str, shape: Shape | None) -> bool:
    """False if the schema says that it lists plain values."""
    return shape is None or bool(shape.at_key(key).at_index(0).kinds & {"object", "array"})


def _is_connection(holder: Json, found: _Found) -> bool:
    """As in `issues: {nodes, pageInfo}`. A list in any other object, such as `owner.repos`, is not rows."""
    if not found.paths:
        return False
    is_listing = any(is_about_paging(snake(key)) for key in keys_of(holder))
    last = snake(found.paths[0][-1])
    return last in ("nodes", "edges", "rows", "hits") or (last in _ROWS | _CONTENTS and is_listing)
