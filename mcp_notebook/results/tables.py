"""The rows of one result or of many as records, whether they came as objects, lists or plain values."""

import json
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from itertools import zip_longest
from typing import Any, NamedTuple

from mcp_notebook.errors import UnknownName, UsageError
from mcp_notebook.results.parsers import distinct_columns, parse_advice
from mcp_notebook.results.paths import MISSING, Path, dotted, find, spelt_key, spelt_path, split_key
from mcp_notebook.results.reply import Reply, json_value, value_shape
from mcp_notebook.results.rows import COLUMN_KEYS, TYPE_KEYS, WHOLE, ambiguous, find_rows, is_record
from mcp_notebook.results.signals import fields_beside, shortfall
from mcp_notebook.schema.shape import Shape
from mcp_notebook.text.phrases import counted
from mcp_notebook.text.values import Json

Record = dict[Any, Json]
"""The columns of a list of lists that has no names are its positions."""


class Table(NamedTuple):
    rows: list[Record]
    path: Path = ()
    """The keys that lead to the rows."""
    columns: Sequence[Any] = ()
    """The columns, if the result names them."""
    types: Mapping[Any, str] = {}
    """The result's own type for each column, such as `DECIMAL(10,2)`."""
    row_shape: Shape | None = None
    """What the output schema says of a row."""
    is_record: bool = False
    """Whether the value is one row, and no list."""
    is_from_text: bool = False
    """Whether its numbers were read from cells of text."""


def rows_path(reply: Reply, key: str | None = None, *, is_page: bool = False) -> Path:
    """Where `to_frame(key)` finds the rows. A key that leads to an object is searched from there."""
    if not isinstance(key, str | None):
        raise UsageError(f'The key is a string, such as "items" or "data.issues", not {key!r}.')
    if key == WHOLE:
        return ()
    value, shape = _value(reply), value_shape(reply)
    path = split_key(value, key) if key else ()
    if path and path[0] == reply._decoded.wrapper and find(value, path[:1]) is MISSING:
        path = path[1:]
    if shape and len(path) == 1 and path[0] in shape.spellings and find(value, path) is MISSING:
        return (shape.spellings[path[0]],)  # left out, since it is empty
    path = spelt_path(value, path)
    return (*path, *find_rows(find(value, path), _shape_at(shape, path), is_page=is_page))


def shared_path(replies: Sequence[Reply], key: str | None) -> Path:
    """One path for results of the same tool, of which some may leave their list out."""
    paths: dict[Path, None] = {}
    misses: list[UnknownName] = []
    # The Python SDK sends a list of one as that one, whose own lists are not the rows.
    has_lists = not key and any(isinstance(reply.value, list) for reply in replies)
    for reply in (each for each in replies if not (has_lists and is_record(each.value))):
        try:
            paths[rows_path(reply, key)] = None
        except UnknownName as miss:
            misses.append(miss)
    if misses and not paths:
        raise misses[0]
    if len(found := [path for path in paths if path]) > 1:
        raise ambiguous(found)
    return found[0] if found else ()


def stray_fields(reply: Reply, path: Path, usual: Collection[str]) -> Record:
    """What a result says in place of its rows, such as an `error`. `usual` has other results' keys."""
    if not (path and isinstance(reply.value, dict)) or find(reply.value, path, None) is not None:
        return {}
    return {key: value for key, value in reply.value.items() if value and key not in usual}


def table_at(reply: Reply, path: Path, header: bool | Sequence[Any] = False) -> Table:
    """With `header`, the first of a list of lists has the names. Or `header` is the names."""
    value, decoded = _value(reply), reply._decoded
    path = () if isinstance(value, list) and path and not path[0].isdecimal() else path
    if path and isinstance(value, str) and decoded.source != "nothing":
        raise UsageError(f"The result is text, so it has no rows. {parse_advice(value)}")
    found, shape = find(value, path, None), _shape_at(value_shape(reply), path)
    name = path[-1] if path else decoded.wrapper or "result"
    if found is None or (found == "" and decoded.source == "nothing"):  # the Python SDK's empty list
        found = []
    if isinstance(found, str):
        what = f"The result's {dotted(path)}" if path else "The result"
        raise UsageError(f"{what} is text, so it has no rows. {'' if path else parse_advice(found)}".strip())
    if not isinstance(found, list | tuple):
        is_object = isinstance(found, dict)
        return Table([found if is_object else {name: found}], path, row_shape=shape, is_record=True)
    names, types = _declared_columns(find(value, path[:-1]) if path else None, path)
    table = Table([], path, names or decoded.columns, types, shape and shape.at_index(0))
    kinds = {type(row) for row in found} - {type(None)}
    if kinds <= {list, tuple} and (kinds or header):
        return _from_lists(found, table, header)
    if all(issubclass(kind, dict) for kind in kinds) and (kinds or not found):
        columns = decoded.columns or (() if found else names)
        rows = [row or {} for row in found]
        return table._replace(rows=rows, columns=columns, is_from_text=bool(decoded.columns))
    return table._replace(rows=[{name: item} for item in found], columns=(), row_shape=None)


def missing_rows(reply: Reply, table: Table) -> str | None:
    """The result's own word that the table is not whole, such as `truncated is true`."""
    if table.is_record:
        return None
    fields = fields_beside(reply, table.path)
    if table.path and is_record(find(reply.value, table.path[:-1])):
        fields.pop((*table.path[:-1], "total"), None)  # an order's total is no count of its items
    return shortfall(reply, fields, table.path, len(find(_value(reply), table.path, None) or ()))


def shown_table(reply: Reply) -> Table | None:
    """The table, if the result is one: a list of objects or of lists, or named columns."""
    with suppress(UsageError):
        path = rows_path(reply)
        rows = find(_value(reply), path, None)
        if isinstance(rows, list | tuple) and all(isinstance(row, dict | list | tuple) for row in rows):
            table = table_at(reply, path)
            return table if table.columns or any(table.rows) else None
    return None


def joined(tables: Sequence[Table]) -> Table:
    """The rows of them all. A column that one of them keeps as text is text in each."""
    model = next((table for table in tables if any(table.rows)), tables[0] if tables else Table([]))
    rows = [row for table in tables for row in table.rows]
    if any(table.is_from_text for table in tables):
        texts = {name for row in rows for name, cell in row.items() if isinstance(cell, str)}
        rows = [row | {n: as_text(row[n]) for n in texts.intersection(row)} for row in rows]
    named = dict.fromkeys(name for table in tables for name in table.columns)
    columns = named | dict.fromkeys(name for row in rows for name in row) if named else {}
    types = {name: kind for table in tables for name, kind in table.types.items()}
    agreed = {
        name: kind for name, kind in types.items() if all(t.types.get(name, kind) == kind for t in tables)
    }
    return model._replace(rows=rows, columns=list(columns), types=agreed)


def as_text(cell: Json) -> str | None:
    """The text that a number was read from."""
    return cell if cell is None or isinstance(cell, str) else json.dumps(cell)


def _value(reply: Reply) -> Json:
    return json_value(reply) if hasattr(reply.value, "shape") else reply.value


def _shape_at(shape: Shape | None, path: Path) -> Shape | None:
    for step in path:
        is_position = shape and step not in shape.names and step.isdecimal()
        shape = shape and (shape.at_index(int(step)) if is_position else shape.at_key(step))
    return shape


def _declared_columns(holder: Json, path: Path) -> tuple[list[str], dict[str, str]]:
    """The names and types beside the rows: `columns` and `columnTypes`, or a `{name, type}` for each."""

    def first_list(keys: Sequence[str]) -> list[Json]:
        found = (holder[name] for key in keys if (name := spelt_key(holder, key)) and name != path[-1])
        return next((each for each in found if isinstance(each, list)), [])

    listed = first_list(COLUMN_KEYS)
    columns = [each if isinstance(each, dict) else {"name": each} for each in listed]
    if not all(isinstance(column.get("name"), str) for column in columns):
        return [], {}
    names = distinct_columns(column["name"] for column in columns)
    types = first_list(TYPE_KEYS)
    if len(types) != len(names):
        types = [find(column, ("type",), None) or find(column, ("data_type",), None) for column in columns]
    return names, {name: kind for name, kind in zip(names, types, strict=True) if isinstance(kind, str)}


def _from_lists(lists: Sequence[Json], table: Table, header: bool | Sequence[Any]) -> Table:
    """A row may be short, since a spreadsheet leaves out the empty cells at its end."""
    rows, names = [row or () for row in lists], list(table.columns)
    width = max(map(len, rows), default=0)
    if names and width > len(names):
        sizes = f"{counted(len(names), 'column')}, but has a row of {width}"
        raise UsageError(f"The result names {sizes}. See .value.")
    if not names:  # where the result has names of its own, its first row is data
        given = (rows.pop(0) if rows else ()) if header is True else header or ()
        cells = enumerate([*given, *[None] * (width - len(given))])
        names = distinct_columns(at if cell in (None, "") else _label(cell) for at, cell in cells)
    return table._replace(rows=[dict(zip_longest(names, row)) for row in rows], columns=names, row_shape=None)


def _label(cell: Json) -> object:
    return json.dumps(cell) if isinstance(cell, dict | list | bool) else cell
