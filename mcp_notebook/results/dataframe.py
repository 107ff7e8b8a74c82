"""Rows of JSON as a pandas DataFrame."""

import re
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

from mcp_notebook.errors import McpNotebookWarning, UsageError
from mcp_notebook.masking import printable
from mcp_notebook.results.rows import Table, distinct_columns, is_rows
from mcp_notebook.schema.shape import Shape
from mcp_notebook.text.conversion import LARGEST_EXACT
from mcp_notebook.text.values import Json, kind_of

_DEEPEST_COLUMN = 20
_DTYPES = {
    frozenset({"integer"}): "Int64",
    frozenset({"boolean"}): "boolean",
    frozenset({"integer", "number"}): "float64",
}
_ZONE = re.compile(r"[Tt ].*[Zz+-]")


class Column(NamedTuple):
    name: str
    values: list[Json]
    shape: Shape | None


def _pandas() -> Any:
    try:
        import pandas
    except ImportError as error:
        raise UsageError("to_frame() needs pandas. Run: pip install pandas") from error
    return pandas


def data_frame(rows: Any, columns: list[str] | None = None, dtype: object = None) -> Any:
    return _pandas().DataFrame(rows, columns=columns, dtype=dtype)


def frame_of(table: Table, *, flatten: bool, dtypes: bool, keeps_types: bool = False) -> Any:
    """With `keeps_types`, a gap never turns a column of integers to floats, or of booleans to objects."""
    if not is_rows(table.rows):
        return data_frame(table.rows)
    shape = table.row_shape
    names = list(table.columns or dict.fromkeys(name for row in table.rows for name in row))
    names = names or list(shape.names if shape and not any(table.rows) else ())
    columns = [Column(n, [row.get(n) for row in table.rows], shape and shape.at_key(n)) for n in names]
    if flatten:
        columns = [leaf for column in columns for leaf in _leaves(column, ())]
        names = distinct_columns([column.name for column in columns])
        cells = zip(*(column.values for column in columns), strict=True)
        frame = data_frame(list(cells) or table.rows, names)
    else:
        frame = data_frame(table.rows, names)
    for name, column in zip(names, columns, strict=True):
        better = _by_schema(column) if dtypes else None
        if better is None and frame[name].dtype.kind == "f":
            better = _exact(column.values, keeps_types)
        elif better is None and keeps_types and set(map(type, column.values)) == {bool, type(None)}:
            better = _pandas().Series(column.values, dtype="boolean")
        if better is not None:
            frame[name] = better
    return frame


def _leaves(column: Column, above: tuple[Shape | None, ...]) -> Iterator[Column]:
    """The column, or if it holds only objects, one for each of their fields."""
    shape = column.shape
    present = [value for value in column.values if value is not None]
    if present:
        names = dict.fromkeys(name for value in present for name in value) if is_rows(present) else {}
    else:
        names = shape.names if shape and shape not in above else {}
    if not names or len(above) >= _DEEPEST_COLUMN:
        yield column
        return
    for name in names:
        values = [value.get(name) if value else None for value in column.values]
        inner = Column(f"{column.name}.{name}", values, shape and shape.at_key(name))
        yield from _leaves(inner, (*above, shape))


def _exact(values: list[Json], keeps_integers: bool) -> Any:
    """The values that pandas made floats of, in a dtype that rounds none. `None` if floats will do."""
    present = [value for value in values if value is not None]
    integers = [value for value in present if type(value) is int]
    if len(integers) == len(present) and keeps_integers and integers:
        return _integers(values)
    if any(abs(value) > LARGEST_EXACT for value in integers):
        return _integers(values) if len(integers) == len(present) else _pandas().Series(values, dtype=object)
    return None


def _integers(values: list[Json]) -> Any:
    fits = all(value is None or -(2**63) <= value < 2**63 for value in values)
    return _pandas().Series([v if v is None else int(v) for v in values], dtype="Int64" if fits else object)


def _by_schema(column: Column) -> Any:
    if column.shape is None:
        return None
    kinds = column.shape.kinds - {"null"}
    formats = {str(each) for v in column.shape.non_null for each in v.every("format") or [None]}
    is_time = kinds == {"string"} and formats <= {"date", "date-time"}
    if not is_time and kinds not in _DTYPES:
        return None
    try:
        if any(value is not None and kind_of(value) not in kinds for value in column.values):
            raise ValueError("a value is of another type")
        if is_time:
            return _times(column.values)
        if _DTYPES[kinds] == "Int64":
            return _integers(column.values)
        exact = _exact(column.values, keeps_integers=False)
        return _pandas().Series(column.values, dtype=_DTYPES[kinds]) if exact is None else exact
    except (ValueError, OverflowError) as error:
        cause = str(error).partition(". ")[0]
        note = f"The column {column.name} is left as it came, since it does not fit its schema: {cause}"
        warnings.warn(printable(note), McpNotebookWarning, stacklevel=4)
        return None


def _times(texts: list[str | None]) -> Any:
    """In UTC if they name their zones, since a column can have only one."""
    zoned = {bool(_ZONE.search(text)) for text in texts if text}
    if len(zoned) > 1:
        raise ValueError("only some of its times have a zone")
    pandas = _pandas()
    return pandas.to_datetime(pandas.Series(texts, dtype=object), format="ISO8601", utc=True in zoned)
