"""The inputs of `tool.map`: how they are read, kept and checked."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from mcp_notebook.catalog.tool import Tool
from mcp_notebook.errors import InvalidArguments, UsageError, ValidationIssue
from mcp_notebook.masking import note_arguments
from mcp_notebook.results.dataframe import frame_of
from mcp_notebook.results.dtypes import import_pandas
from mcp_notebook.results.tables import Table
from mcp_notebook.session.calls import CallOptions, prepared
from mcp_notebook.session.result import Result
from mcp_notebook.session.server import Server
from mcp_notebook.text.conversion import Row, fields_of, is_table, items_of, table_rows
from mcp_notebook.text.names import suggestion
from mcp_notebook.text.phrases import counted
from mcp_notebook.text.values import JsonObject

Rows = Any
"""A pandas DataFrame, or a list of dicts."""

MOST_ISSUES = 100


def read_rows(given: Any, parameters: Collection[str]) -> Rows:
    """A copy, so that a batch keeps its inputs as they were. A named Series is a frame of one column."""
    if hasattr(given, "iloc") and not is_table(given) and given.name in parameters:
        given = given.to_frame()
    if is_table(given):
        return copied(given) if hasattr(given, "iloc") else table_rows(given)
    if isinstance(given, Result):
        given = given.value
    if isinstance(given, str | Mapping) or not isinstance(given, Iterable):
        raise UsageError(f"map takes a DataFrame or a list of dicts, not a {type(given).__name__}.")
    rows = []
    for row in given:
        if (fields := fields_of(row)) is None:
            example = f'[{{"{next(iter(parameters), "name")}": each}} for each in …]'
            raise UsageError(
                f"Each row is a dict of arguments, but one is of type {type(row).__name__}. Pass {example}."
            )
        try:
            rows.append(copied(fields))
        except RecursionError:  # it is refused with its path when it is checked
            rows.append(fields)
    return rows


def copied(value: Any) -> Any:
    """With lists and dicts of its own. An iterator becomes a list, so that its row can be tried again."""
    kind = type(value)
    if kind in (dict, Row):
        return kind({key: copied(item) for key, item in value.items()})
    if kind in (list, tuple, set):
        return kind(map(copied, value))
    if isinstance(value, Iterator):
        return copied(items_of(value))
    if hasattr(kind, "iloc") and is_table(value):
        return _copied_frame(value)
    return value.copy() if hasattr(kind, "iloc") or kind.__name__ == "ndarray" else value


def _copied_frame(frame: Any) -> Any:
    """pandas copies no list that stands in a cell."""
    frame = frame.copy()
    for at, dtype in enumerate(frame.dtypes):
        if dtype.name == "object":
            cells = list(map(copied, frame.iloc[:, at]))
            frame.isetitem(at, import_pandas().Series(cells, index=frame.index, dtype=object))
    return frame


def taken(rows: Rows, places: Sequence[int]) -> Rows:
    return [rows[at] for at in places] if isinstance(rows, list) else rows.iloc[list(places)]


def as_frame(rows: Rows) -> Any:
    return frame_of(Table(rows), keeps_types=True) if isinstance(rows, list) else rows


def concatenated(first: Rows, second: Rows) -> Rows:
    if not (len(first) and len(second)):
        return first if len(first) else second
    if isinstance(first, list) and isinstance(second, list):
        return first + second
    frames = [as_frame(first), as_frame(second)]
    if not frames[0].dtypes.equals(frames[1].dtypes):  # or pandas would make floats of integers
        frames = [frame.astype(object) for frame in frames]
    return import_pandas().concat(frames)


def arguments_in(rows: Rows, parameters: Collection[str]) -> list[JsonObject]:
    """A frame's index only labels its rows, unless it is named as a parameter."""
    if isinstance(rows, list):
        return rows
    levels = [name for name in rows.index.names if name in parameters and name not in rows.columns]
    return table_rows(rows.reset_index(levels) if levels else rows, with_index=False)


def prepared_rows(
    server: Server, tool: Tool, rows: Rows, fixed: JsonObject, options: CallOptions
) -> list[JsonObject]:
    """Each row's arguments as they will be sent. If any row does not fit, raises for all that do not."""
    if options.validate and not isinstance(rows, list):
        _check_columns(tool, list(rows.columns))
    ready, issues = [], []
    for at, row in enumerate(arguments_in(rows, tool.arguments.spellings)):
        twice = (name for name in fixed if name in row)
        found = [ValidationIssue((name,), "is given twice, in the row and by keyword") for name in twice]
        try:
            ready.append(prepared(server, tool, Row({**row, **fixed}), options))
        except InvalidArguments as error:
            found += error.faults
        issues += [ValidationIssue(("rows", at, *issue.path), issue.message) for issue in found]
        if len(issues) >= MOST_ISSUES:
            break
    if issues:
        count = counted(len({issue.path[1] for issue in issues}), "row")
        count = f"At least {count}" if len(issues) >= MOST_ISSUES else count
        raise InvalidArguments(f"{count} would not fit {tool.name}, so no row was sent.", issues)
    note_arguments(ready)  # all at once, since each new secret means indexing them all again
    return ready


def _check_columns(tool: Tool, columns: list[Any]) -> None:
    """One error for the frame, where each of its rows would have the same."""
    shape = tool.arguments
    others = [name for name in columns if name not in shape.spellings]
    if not others or shape.is_open:
        return
    known = [name for name in columns if name in shape.spellings]
    advice = f"Select its parameters with frame[{known!r}]" if known else "Rename the columns that it needs"
    hints = ((name, suggestion(str(name), shape.names)) for name in others)
    raise InvalidArguments(
        f"The frame has {counted(len(others), 'column')} that {tool.name} does not take, so no row was sent. "
        f"{advice}. The batch's .to_frame() keeps the index, to join the others on.",
        [ValidationIssue((str(name),), f"no such parameter. {hint}") for name, hint in hints],
    )
