"""The rows in a result, however the server laid them out."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mcp_notebook.errors import UsageError
from mcp_notebook.results.reply import Reply, key_in, spelt_key, wrapper_key
from mcp_notebook.schema.shape import Shape
from mcp_notebook.text.phrases import either
from mcp_notebook.text.values import Json, JsonObject, brief

_COLUMN_KEYS = ("columns", "column_names", "columnNames", "fields", "headers", "cols")
_ROW_KEYS = ("rows", "data", "values", "records", "results")
_ENVELOPE_KEYS = ("data", "result")
_RECORD_KEYS = frozenset({"id", "key", "number", "name", "title"})


class Table(NamedTuple):
    rows: list[JsonObject]
    path: tuple[str, ...] = ()
    """The keys that lead to the rows."""
    columns: Sequence[str] = ()
    """The columns, if the answer names them."""
    beside: JsonObject = {}  # noqa: RUF012
    """The answer's other fields."""
    row_shape: Shape | None = None
    """What the output schema says of a row."""


def table_of(reply: Reply, shape: Shape | None, key: str | None = None) -> Table:
    """The rows that `to_frame(key)` shows. `shape` is that of the tool's output."""
    value: Json = reply.value
    shape = value_shape(reply, shape)
    if key is None or (key == wrapper_key(reply) and spelt_key(value, key) is None):
        table = _empty_by_schema(value, shape) or _whole(value, wrapper_key(reply), not reply.content)
    elif (whole := table_in(value)) and whole.path == (key_in(value, key),):
        table = whole
    else:
        name = key_in(value, key)
        table = _whole(value[name], None, is_blank=False)
        table = table._replace(path=(name, *table.path))
    for step in table.path:
        value, shape = value[step], shape and shape.at_key(step)
    is_one_row = isinstance(value, dict)
    return table._replace(row_shape=shape if is_one_row else shape and shape.at_index(0))


def value_shape(reply: Reply, shape: Shape | None) -> Shape | None:
    """The shape of `.value`, given that of the tool's output."""
    key = wrapper_key(reply)
    return shape.at_key(key) if shape and key is not None else shape


def _whole(value: Json, wrapper: str | None, is_blank: bool) -> Table:
    if table := table_in(value):
        return table
    if value is None or (value == "" and is_blank):  # how the Python SDK sends an empty list
        return Table([])
    if isinstance(value, dict) and value and all(map(is_rows, value.values())):
        raise several_lists(value)
    if isinstance(value, dict | list):
        return Table([value] if isinstance(value, dict) else value)
    if wrapper is not None and not isinstance(value, str):
        return Table([{wrapper: value}])
    raise UsageError("The result is not a list or an object, so it has no rows. See .text.")


def several_lists(names: Iterable[str]) -> UsageError:
    choices = either(f"to_frame({brief(name)})" for name in names)
    return UsageError(f"The result has several lists. Choose one: {choices}.")


def _empty_by_schema(value: Json, shape: Shape | None) -> Table | None:
    """`{"query": "x", "hits": []}` has no rows if its schema says that the hits would have been them."""
    if shape is None or not isinstance(value, dict) or not _RECORD_KEYS.isdisjoint(value):
        return None
    listed = (f for f in shape.fields if "array" in f.shape.kinds and f.shape.at_index(0).names)
    names = [field.name for field in listed if field.name in value]
    return Table([], (names[0],)) if len(names) == 1 and value[names[0]] in ([], None) else None


def is_rows(value: Json) -> bool:
    return isinstance(value, list) and all(isinstance(row, dict) for row in value)


def are_counts(fields: JsonObject) -> bool:
    """Whether the fields beside some rows look like paging, so that the rows are the point."""
    return all(
        value is None or type(value) in (int, bool) or any(w in name.lower() for w in ("cursor", "token"))
        for name, value in fields.items()
    )


def table_in(value: Json) -> Table | None:
    """The value itself if it is a list of objects; else its columns and rows; else its only such list."""
    if is_rows(value):
        return Table(value)
    if not isinstance(value, dict):
        return None
    return _columns_and_rows(value) or _only_list(value) or _in_envelope(value)


def _without(fields: JsonObject, *names: str) -> JsonObject:
    return {name: value for name, value in fields.items() if name not in names}


def _columns_and_rows(value: JsonObject) -> Table | None:
    column_key = next((key for key in _COLUMN_KEYS if isinstance(value.get(key), list)), None)
    row_key = next((key for key in _ROW_KEYS if isinstance(value.get(key), list)), None)
    if column_key is None or row_key is None:
        return None
    names: list[Json] = [
        column.get("name") if isinstance(column, dict) else column for column in value[column_key]
    ]
    if not all(isinstance(name, str) for name in names):
        return None
    rows, beside = value[row_key], _without(value, column_key, row_key)
    if rows and is_rows(rows):
        return Table(rows, (row_key,), (), beside)
    if not all(isinstance(row, list) and len(row) == len(names) for row in rows):
        return None
    columns = distinct_columns(names)
    return Table([dict(zip(columns, row, strict=True)) for row in rows], (row_key,), columns, beside)


def distinct_columns(names: Sequence[str]) -> list[str]:
    """A join may name two columns `id`. The second becomes `id.1`, as it does in pandas."""
    taken: dict[str, None] = {}
    repeats: dict[str, int] = {}
    for name in names:
        column = name
        while column in taken:
            repeats[name] = repeats.get(name, 0) + 1
            column = f"{name}.{repeats[name]}"
        taken[column] = None
    return list(taken)


def _only_list(value: JsonObject) -> Table | None:
    lists = [key for key, item in value.items() if is_rows(item)]
    filled = [key for key in lists if value[key]]
    # An empty list may be a page with no rows, or just a record's `labels: []`.
    if lists and not filled and are_counts(_without(value, *lists)):
        filled = lists[:1]
    return Table(value[filled[0]], (filled[0],), (), _without(value, filled[0])) if len(filled) == 1 else None


def _in_envelope(value: JsonObject) -> Table | None:
    """As in `{"success": true, "data": {"rows": […]}}`."""
    for key in _ENVELOPE_KEYS:
        inner = value.get(key)
        if isinstance(inner, dict) and isinstance(inner.get("rows"), list):
            table = _columns_and_rows(inner)
            if table is None and is_rows(inner["rows"]):
                table = Table(inner["rows"], ("rows",), (), _without(inner, "rows"))
            if table:
                return table._replace(path=(key, *table.path), beside=_without(value, key) | table.beside)
    return None
