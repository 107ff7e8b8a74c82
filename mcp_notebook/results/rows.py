"""Which part of a result is its rows.

Only names and the output schema decide. What a list holds does not, or the same tool would give another
frame on a day when that list is empty. Names are compared in snake_case.
"""

from typing import NamedTuple

from mcp_notebook.errors import UsageError
from mcp_notebook.results.paths import Path, dotted, keys_of
from mcp_notebook.results.signals import is_about_paging
from mcp_notebook.schema.shape import Shape
from mcp_notebook.text.names import snake
from mcp_notebook.text.phrases import either
from mcp_notebook.text.values import Json, JsonObject, brief

WHOLE = "."
"""As a key, the value itself."""
_ROWS = frozenset({"rows", "records", "results", "hits", "nodes", "edges"})
"""These name the rows wherever they stand."""
_CONTENTS = frozenset({"items", "data", "entries", "values", "value", "list", "result", "elements"})
"""These name the rows too, but in a record they may be just a field, as an order's items are."""
_ATTRIBUTES = frozenset(
    {"labels", "tags", "assignees", "aliases", "keywords", "categories", "roles", "coordinates", "links"}
)
"""These are mostly a field of a record, though a tool may also list them."""
_DIAGNOSTICS = frozenset({"errors", "warnings", "failures", "diagnostics", "notices", "hints"})
_IDENTIFIERS = frozenset({"id", "uuid", "key", "number", "name", "title", "slug", "sha", "login", "subject"})
"""These make an object a record."""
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
    lists = [key for key, word in words.items() if word not in _DIAGNOSTICS and _is_list(value, key, shape)]
    is_listing = is_page or any(map(is_about_paging, words.values()))
    is_one = not is_listing and _has_identifier(value, words)
    if named := [key for key in lists if words[key] in _ROWS | _CONTENTS]:
        if "page_info" in words.values() and {"nodes", "edges"} == set(named):
            named = ["nodes"]  # a GraphQL connection gives the same rows both ways
        may_be_record = is_one and all(words[key] in _CONTENTS for key in named)
        return _Found([(key,) for key in named], may_be_record)
    if is_one:
        parts: list[Path] = [
            (key,) for key in lists if words[key] not in _ATTRIBUTES and _may_hold_rows(key, shape)
        ]
        return _Found(parts, bool(parts))
    lists = [key for key in lists if _may_hold_rows(key, shape)] or lists
    paths: list[Path] = [(key,) for key in lists if words[key] not in _ATTRIBUTES]
    may_be_record = False
    for key in keys_of(value):
        inner = _search(value[key], shape and shape.at_key(key), is_page, depth - 1)
        if words[key] in _ENVELOPES or _is_connection(value[key], inner):
            paths += [(key, *path) for path in inner.paths]
            may_be_record |= inner.may_be_record
    if paths:
        return _Found(paths, may_be_record)
    return _Found([(key,) for key in lists], bool(lists) and not is_listing and len(words) > 1)


def is_record(value: Json) -> bool:
    """Whether it is an object about one thing, by its keys."""
    words = _words(value, None)
    return _has_identifier(value, words) and not any(map(is_about_paging, words.values()))


def _words(value: Json, shape: Shape | None) -> dict[str, str]:
    """Each key in snake_case. A server may leave out a list that is empty, so the schema's keys count too."""
    return {key: snake(key).strip("_") for key in [*keys_of(value), *(shape.names if shape else ())]}


def _has_identifier(value: JsonObject, words: dict[str, str]) -> bool:
    return any(
        word in _IDENTIFIERS and not isinstance(value.get(k), dict | list) for k, word in words.items()
    )


def _is_list(value: JsonObject, key: str, shape: Shape | None) -> bool:
    """Go writes an empty list as null."""
    if value.get(key) is not None:
        return isinstance(value[key], list | tuple)
    if shape and key in shape.names and not shape.at_key(key).is_any:
        return "array" in shape.at_key(key).kinds
    return snake(key) in _ROWS | {"items", "entries"}


def _may_hold_rows(key: str, shape: Shape | None) -> bool:
    """False if the schema says that it lists plain values."""
    return shape is None or bool(shape.at_key(key).at_index(0).kinds & {"object", "array"})


def _is_connection(holder: Json, found: _Found) -> bool:
    """As in `issues: {nodes, pageInfo}`. A list in any other object, such as `owner.repos`, is not rows."""
    if not found.paths:
        return False
    is_listing = any(is_about_paging(snake(key)) for key in keys_of(holder))
    last = snake(found.paths[0][-1])
    return last in ("nodes", "edges", "rows") or (last in _ROWS | _CONTENTS and is_listing)
