"""What `tool.map` returns."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Generic, overload

from mcp_notebook.display.html import View, joined, remark
from mcp_notebook.display.replies import MOST_ROWS, error_line, rows_view
from mcp_notebook.errors import McpNotebookError
from mcp_notebook.results import tables
from mcp_notebook.results.dataframe import data_frame, frame_of, warn
from mcp_notebook.results.parsers import distinct_columns
from mcp_notebook.results.paths import keys_of
from mcp_notebook.results.reply import Data, Keys, Value, payload, value_shape
from mcp_notebook.results.tables import Table
from mcp_notebook.session.batch_rows import Rows, arguments_in, as_frame, concatenated, copied, taken
from mcp_notebook.session.result import Result
from mcp_notebook.text.conversion import plain_json
from mcp_notebook.text.phrases import counted
from mcp_notebook.text.values import JsonObject


class Batch(Sequence[Result[Data, Value, Keys] | McpNotebookError], Generic[Data, Value, Keys]):
    """Each row's `Result` or error, in the order of the rows. It cannot change, so they stay together."""

    earlier: Batch | None = None
    """Of an interrupted batch: the one of other rows that `tool.interrupted` held before."""

    def __init__(
        self,
        outcomes: Iterable[Result[Data, Value, Keys] | McpNotebookError],
        rows: Rows,
        labels: Sequence[int] = (),
    ) -> None:
        self._outcomes = tuple(outcomes)
        self._rows = rows
        self._labels = labels or range(len(self._outcomes))
        """The index of rows that are a list: their places in the batch that this one is a part of."""

    def __len__(self) -> int:
        return len(self._outcomes)

    def __iter__(self) -> Iterator[Result[Data, Value, Keys] | McpNotebookError]:
        return iter(self._outcomes)

    @overload
    def __getitem__(self, index: int) -> Result[Data, Value, Keys] | McpNotebookError: ...
    @overload
    def __getitem__(self, index: slice) -> Batch[Data, Value, Keys]: ...
    def __getitem__(self, index: int | slice) -> object:
        return self._part(range(len(self))[index]) if isinstance(index, slice) else self._outcomes[index]

    def __add__(self, other: Batch[Data, Value, Keys]) -> Batch[Data, Value, Keys]:
        if not isinstance(other, Batch):
            return NotImplemented
        labels = [*self._labels, *other._labels]
        are_parts = len(set(labels)) == len(labels)  # of one batch
        return Batch((*self, *other), concatenated(self._rows, other._rows), labels if are_parts else ())

    def __radd__(self, other: object) -> Batch[Data, Value, Keys]:
        """For `sum(batches)` and `sum(batches, [])`."""
        return self if other in (0, []) else NotImplemented

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Batch | list | tuple) and list(self) == list(other)

    __hash__ = None  # type: ignore[assignment]

    @property
    def rows(self) -> Any:
        """The inputs: a DataFrame if they were one, else a list of dicts."""
        return copied(self._rows)

    @property
    def succeeded(self) -> Batch[Data, Value, Keys]:
        """The results, as a batch of their own."""
        return self._part([at for at, outcome in enumerate(self) if isinstance(outcome, Result)])

    @property
    def failed(self) -> Batch[Data, Value, Keys]:
        """The errors, as a batch of their own. `tool.map(batch.failed.rows)` tries those rows again."""
        return self._part(self._failures())

    def _failures(self) -> list[int]:
        return [at for at, outcome in enumerate(self) if not isinstance(outcome, Result)]

    def _part(self, places: Sequence[int]) -> Batch[Data, Value, Keys]:
        labels = [self._labels[at] for at in places]
        return Batch((self._outcomes[at] for at in places), taken(self._rows, places), labels)

    def to_frame(
        self,
        *,
        explode: bool | str = False,
        header: bool = False,
        flatten: bool = False,
        dtypes: bool = False,
    ) -> Any:
        """A row for each call: its inputs, its result's fields, and `error`.

        With `explode`, a row for each of the rows that `Result.to_frame` finds. It may be their key.
        A field that is named as an input but differs from it is called `result.NAME`.
        """
        table, places = self._exploded(explode, bool(header)) if explode else self._calls()
        inputs, outcomes = as_frame(self._rows).iloc[places], [self._outcomes[at] for at in places]
        results = frame_of(table, flatten=flatten, dtypes=dtypes, keeps_types=True)
        errors = [None if isinstance(each, Result) else error_line(each) for each in outcomes]
        shared = [name for name in results.columns if name in inputs.columns]
        results = results.drop(columns=[n for n in shared if _is_echo(inputs[n], results[n], errors)])
        names = ["input.error" if name == "error" else name for name in inputs.columns]
        names += [f"result.{name}" if name in (*shared, "error") else name for name in results.columns]
        columns = [column.reset_index(drop=True) for part in (inputs, results) for _, column in part.items()]
        columns.append(data_frame({"error": errors}, dtype=object)["error"])
        frame = data_frame(dict(zip(distinct_columns([*names, "error"]), columns, strict=True)))
        is_relabelled = isinstance(self._rows, list) and not isinstance(self._labels, range)
        return frame.set_axis([self._labels[at] for at in places] if is_relabelled else inputs.index)

    def _calls(self) -> tuple[Table, list[int]]:
        results = [each for each in self if isinstance(each, Result)]
        # Where some answers stay text, so does one that reads as a number: 20095 is a zip code beside 01001.
        as_text = any(each._decoded.source == "text" and isinstance(each.value, str) for each in results)
        rows = [_fields(each, as_text) if isinstance(each, Result) else {} for each in self]
        first = next(iter(results), None)
        if first is None or isinstance(first.value, dict):
            shape = value_shape(first) if first else None
        else:
            shape = first._output.shape if first._output and value_shape(first) else None
        return Table(rows, row_shape=shape), list(range(len(self)))

    def _exploded(self, key: bool | str, header: bool) -> tuple[Table, list[int]]:
        """All the results' rows, and the call that gave each. A call that gave none keeps one row."""
        results = {at: each for at, each in enumerate(self) if isinstance(each, Result)}
        path = tables.shared_path(list(results.values()), key if isinstance(key, str) else None)
        found = {at: tables.table_at(result, path, header) for at, result in results.items()}
        if cut := [why for at, table in found.items() if (why := tables.missing_rows(results[at], table))]:
            warn(f"The frame may lack rows of {len(cut):,} of {counted(len(self), 'call')}: {cut[0]}.", 3)
        usual = {key for at, table in found.items() if table.rows for key in keys_of(results[at].value)}
        strays = (
            {at: tables.stray_fields(result, path, usual) for at, result in results.items()} if usual else {}
        )
        parts = [found.get(at, Table([])) for at in range(len(self))]
        parts = [
            part if part.rows else part._replace(rows=[strays.get(at, {})]) for at, part in enumerate(parts)
        ]
        return tables.joined(parts), [at for at, part in enumerate(parts) for _ in part.rows]

    def _view(self) -> View:
        failures = self._failures()
        summary = f"{counted(len(self), 'row')}, {len(failures):,} failed."
        if len(self) > MOST_ROWS:
            summary += " .to_frame() has them all."
        wanted = [*failures[: MOST_ROWS // 2], *range(min(len(self), MOST_ROWS))]
        rows = [self._shown(at) for at in sorted(list(dict.fromkeys(wanted))[:MOST_ROWS])]
        return joined([rows_view(rows), remark(summary)]) if rows else remark(summary)

    def _shown(self, at: int) -> JsonObject:
        [row], outcome = arguments_in(taken(self._rows, [at]), ()), self._outcomes[at]
        ending = (
            {"result": payload(outcome)} if isinstance(outcome, Result) else {"error": error_line(outcome)}
        )
        return {"#": at, "arguments": plain_json(row, [], is_row=True), "result": ""} | ending

    def __repr__(self) -> str:
        return repr(self._view())

    def _repr_html_(self) -> str:
        return self._view()._repr_html_()


class InterruptedBatches:
    """Each tool's last batch that was cut short. A later interrupt loses nothing of an earlier one."""

    def __init__(self) -> None:
        self._kept: dict[tuple[str, str], tuple[Batch, JsonObject]] = {}

    def find(self, server: str, tool: str) -> Batch | None:
        return self._kept.get((server, tool), (None,))[0]

    def keep(self, server: str, tool: str, batch: Batch, fixed: JsonObject) -> Batch:
        """If the batch went on with the failed rows of the last one, the two become one."""
        last, last_fixed = self._kept.get((server, tool), (None, None))
        if last and fixed == last_fixed and _as_json(last.failed) == _as_json(batch):
            later = iter(batch)
            batch = Batch((each if isinstance(each, Result) else next(later) for each in last), last._rows)
            batch.earlier = last.earlier
        else:
            batch.earlier = last
        self._kept[server, tool] = batch, fixed
        return batch


def _as_json(batch: Batch) -> object:
    return plain_json(batch._rows, [], is_row=True)


def _fields(result: Result, as_text: bool) -> JsonObject:
    value = result.value if result._decoded.source == "parser" else payload(result)
    if isinstance(value, dict):
        return value
    if as_text and result._decoded.source == "text" and not isinstance(value, list | str):
        value = result.text
    return {result._decoded.wrapper or "result": value}


def _is_echo(given: Iterable[object], answered: Iterable[object], errors: Sequence[str | None]) -> bool:
    """Whether each call that succeeded only repeats its input, so that one column says it all."""
    pairs = ((one, other) for one, other, error in zip(given, answered, errors, strict=True) if error is None)
    return all(plain_json(one, [], is_row=True) == plain_json(other, [], is_row=True) for one, other in pairs)
