"""What `tool.map` returns, and how its rows are read."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Generic

from mcp_notebook.display.html import View, joined, remark
from mcp_notebook.display.replies import MOST_ROWS, rows_view
from mcp_notebook.errors import McpNotebookError, UsageError
from mcp_notebook.results.dataframe import data_frame, frame_of
from mcp_notebook.results.reply import Data, payload, wrapper_key
from mcp_notebook.results.rows import Table, distinct_columns, is_rows, table_of, value_shape
from mcp_notebook.schema.shape import Shape
from mcp_notebook.session.result import Result
from mcp_notebook.text.conversion import fields_of, is_table, plain_json, table_rows
from mcp_notebook.text.phrases import counted
from mcp_notebook.text.values import Json, JsonObject

Rows = Any
"""A pandas DataFrame, or a list of dicts."""


def read_rows(given: Any, parameters: Collection[str]) -> Rows:
    """A copy, so that a batch keeps its inputs as they were. A named Series is a frame of one column."""
    if hasattr(given, "iloc") and not is_table(given) and given.name in parameters:
        given = given.to_frame()
    if is_table(given):
        return given.copy() if hasattr(given, "iloc") else table_rows(given)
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
        rows.append(fields)
    return rows


def arguments_in(rows: Rows, parameters: Collection[str]) -> list[JsonObject]:
    """A frame's index only labels its rows, unless it is named as a parameter."""
    if isinstance(rows, list):
        return rows
    levels = [name for name in rows.index.names if name in parameters and name not in rows.columns]
    return table_rows(rows.reset_index(levels) if levels else rows, with_index=False)


class Batch(list[Result[Data] | McpNotebookError], Generic[Data]):
    """Each row's `Result` or error, in the order of the rows."""

    def __init__(self, outcomes: Iterable[Result[Data] | McpNotebookError], rows: Rows) -> None:
        super().__init__(outcomes)
        self._outcomes = tuple(self)  # which stay beside their rows if the list is sorted
        self._rows = rows

    @property
    def rows(self) -> Any:
        """The inputs: a DataFrame if they were one, else a list of dicts."""
        return self._rows.copy()

    @property
    def failed(self) -> Batch[Data]:
        """The errors, as a batch of their own. `tool.map(batch.failed.rows)` tries those rows again."""
        places = [at for at, outcome in enumerate(self._outcomes) if not isinstance(outcome, Result)]
        rows = [self._rows[at] for at in places] if isinstance(self._rows, list) else self._rows.iloc[places]
        return Batch((self._outcomes[at] for at in places), rows)

    def to_frame(self, *, explode: bool | str = False, flatten: bool = False, dtypes: bool = False) -> Any:
        """A row for each call: its inputs, its result's fields, and `error`.

        With `explode`, a row for each record that `Result.to_frame` finds. It may be the key of the records.
        A field that is named as an input but differs from it is called `result.NAME`.
        """
        table, places = self._records(explode) if explode else self._calls()
        inputs, outcomes = self._input_frame().iloc[places], [self._outcomes[at] for at in places]
        results = frame_of(table, flatten=flatten, dtypes=dtypes, keeps_types=True)
        errors = [None if isinstance(each, Result) else _said(each) for each in outcomes]
        shared = [name for name in results.columns if name in inputs.columns]
        results = results.drop(columns=[n for n in shared if _is_echo(inputs[n], results[n], errors)])
        names = ["input.error" if name == "error" else name for name in inputs.columns]
        names += [f"result.{name}" if name in (*shared, "error") else name for name in results.columns]
        columns = [column.reset_index(drop=True) for part in (inputs, results) for _, column in part.items()]
        columns.append(data_frame({"error": errors}, dtype=object)["error"])
        frame = data_frame(dict(zip(distinct_columns([*names, "error"]), columns, strict=True)))
        return frame.set_axis(inputs.index)

    def _calls(self) -> tuple[Table, list[int]]:
        table = Table([_fields(outcome) for outcome in self._outcomes], row_shape=self._row_shape())
        return table, list(range(len(self._outcomes)))

    def _records(self, key: bool | str) -> tuple[Table, list[int]]:
        """All the results' records, and the call that gave each. A call that gave none keeps one row."""
        rows, places, model = [], [], Table([])
        for at, outcome in enumerate(self._outcomes):
            found: list[JsonObject] = []
            if isinstance(outcome, Result):
                model = table_of(outcome, outcome._shape, key if isinstance(key, str) else None)
                name = model.path[-1] if model.path else "result"
                found = model.rows if is_rows(model.rows) else [{name: item} for item in model.rows]
            rows += found or [{}]
            places += [at] * (len(found) or 1)
        return Table(rows, columns=() if any(rows) else model.columns, row_shape=model.row_shape), places

    def _input_frame(self) -> Any:
        if not isinstance(self._rows, list):
            return self._rows
        return frame_of(Table(self._rows), flatten=False, dtypes=False, keeps_types=True)

    def _row_shape(self) -> Shape | None:
        first = next((each for each in self._outcomes if isinstance(each, Result)), None)
        if first is None:
            return None
        return value_shape(first, first._shape) if isinstance(first.value, dict) else first._shape

    def _view(self) -> View:
        failures = [at for at, outcome in enumerate(self._outcomes) if not isinstance(outcome, Result)]
        summary = f"{counted(len(self._outcomes), 'row')}, {len(failures):,} failed."
        if len(self._outcomes) > MOST_ROWS:
            summary += " .to_frame() has them all."
        wanted = [*failures[: MOST_ROWS // 2], *range(min(len(self._outcomes), MOST_ROWS))]
        places = sorted(list(dict.fromkeys(wanted))[:MOST_ROWS])
        rows = [self._shown(at) for at in places]
        return joined([rows_view(rows), remark(summary)]) if rows else remark(summary)

    def _shown(self, at: int) -> JsonObject:
        row = self._rows[at] if isinstance(self._rows, list) else arguments_in(self._rows.iloc[[at]], ())[0]
        outcome = self._outcomes[at]
        ending = {"result": _meant(outcome)} if isinstance(outcome, Result) else {"error": _said(outcome)}
        return {"#": at, "arguments": plain_json(row, [], is_row=True), "result": ""} | ending

    def __repr__(self) -> str:
        return repr(self._view())

    def _repr_html_(self) -> str:
        return self._view()._repr_html_()

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.text(repr(self))

    def __reduce__(self) -> tuple[object, ...]:
        return Batch, (self._outcomes, self._rows)


def _meant(result: Result) -> Json:
    return payload(result, as_meant=True)


def _fields(outcome: Result | McpNotebookError) -> JsonObject:
    if not isinstance(outcome, Result):
        return {}
    value = _meant(outcome)
    return value if isinstance(value, dict) else {wrapper_key(outcome) or "result": value}


def _said(error: McpNotebookError) -> str:
    return f"{type(error).__name__}: {error}"


def _is_echo(given: Iterable[object], answered: Iterable[object], errors: Sequence[str | None]) -> bool:
    """Whether each call that succeeded only repeats its input, so that one column says it all."""
    pairs = ((one, other) for one, other, error in zip(given, answered, errors, strict=True) if error is None)
    return all(plain_json(one, [], is_row=True) == plain_json(other, [], is_row=True) for one, other in pairs)
