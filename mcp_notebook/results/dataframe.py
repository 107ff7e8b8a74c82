"""A table as a pandas DataFrame."""

import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

from mcp_notebook.errors import McpNotebookWarning
from mcp_notebook.results.dtypes import booleans, by_schema, by_sql_type, exact, import_pandas
from mcp_notebook.results.parsers import distinct_columns
from mcp_notebook.results.tables import Table
from mcp_notebook.schema.shape import Shape
from mcp_notebook.text.values import Json

_DEEPEST_COLUMN = 20


class _Column(NamedTuple):
    name: Any
    values: list[Json]
    shape: Shape | None
    sql_type: str | None = None


def data_frame(rows: Any, columns: list[Any] | None = None, dtype: object = None) -> Any:
    return import_pandas().DataFrame(rows, columns=columns, dtype=dtype)


def frame_of(table: Table, *, flatten: bool = False, dtypes: bool = False, keeps_types: bool = False) -> Any:
    """With `keeps_types`, a gap never turns a column of integers to floats, or of booleans to objects."""
    shape = table.row_shape
    names = list(table.columns or dict.fromkeys(name for row in table.rows for name in row))
    names = names or list(shape.names if shape and not any(table.rows) else ())
    columns = [
        _Column(
            name, [row.get(name) for row in table.rows], shape and shape.at_key(name), table.types.get(name)
        )
        for name in names
    ]
    if flatten:
        columns = [leaf for column in columns for leaf in _leaves(column, ())]
        names = distinct_columns(column.name for column in columns)
        cells = zip(*(column.values for column in columns), strict=True)
        frame = data_frame(list(cells) or table.rows, names)
    else:
        frame = data_frame(table.rows, names)
    for name, column in zip(names, columns, strict=True):
        better = _as_declared(column) if dtypes else None
        if better is None and frame[name].dtype.kind == "f":
            better = exact(column.values, keeps_integers=keeps_types)
        elif better is None and keeps_types and set(map(type, column.values)) == {bool, type(None)}:
            better = booleans(column.values)
        if better is not None:
            frame[name] = better
    return frame


def warn(message: str, stacklevel: int) -> None:
    """`stacklevel` counts from the caller."""
    warnings.warn(message, McpNotebookWarning, stacklevel=stacklevel + 1)


def _leaves(column: _Column, above: tuple[Shape | None, ...]) -> Iterator[_Column]:
    """The column, or if it holds only objects, one for each of their fields."""
    shape = column.shape
    present = [value for value in column.values if value is not None]
    if present:
        are_objects = all(isinstance(value, dict) for value in present)
        names = dict.fromkeys(name for value in present for name in value) if are_objects else {}
    else:
        names = shape.names if shape and shape not in above else {}
    if not names or len(above) >= _DEEPEST_COLUMN:
        yield column
        return
    for name in names:
        values = [value.get(name) if value else None for value in column.values]
        inner = _Column(f"{column.name}.{name}", values, shape and shape.at_key(name))
        yield from _leaves(inner, (*above, shape))


def _as_declared(column: _Column) -> Any:
    convert = by_sql_type(column.sql_type) if column.sql_type else None
    declared = column.sql_type if convert else "its schema"
    convert = convert or (by_schema(column.shape) if column.shape else None)
    try:
        return convert(column.values) if convert else None
    except (ValueError, OverflowError) as error:
        cause = str(error).partition(". ")[0]
        warn(f"The column {column.name} is left as it came, since it does not fit {declared}: {cause}", 4)
        return None
