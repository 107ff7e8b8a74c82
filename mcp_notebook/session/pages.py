"""`tool.pages`: one call after another, each asking for what follows the last."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Generic, NamedTuple

from mcp_notebook.errors import McpNotebookWarning, UsageError
from mcp_notebook.masking import clip, printable
from mcp_notebook.results.dataframe import frame_of
from mcp_notebook.results.paging import Notes, Paging, Path, with_value
from mcp_notebook.results.reply import Data, is_structured, spelt_key
from mcp_notebook.results.rows import Table, is_rows, several_lists, table_in, table_of
from mcp_notebook.session.result import Result
from mcp_notebook.text.phrases import counted
from mcp_notebook.text.values import Json, JsonObject, brief, canonical

MOST_IDLE_PAGES = 100
"""How many pages in a row may have a new cursor but no new rows."""
ADVICE = (
    'Name the argument and the result\'s field, as in .options(cursor=("page_token", "next_page_token")).'
)


class _Step(NamedTuple):
    paging: Paging
    value: Json


class Pages(Generic[Data]):
    """Each page's `Result`. A page is fetched when it is first needed, and then kept.

    So a second pass repeats no call, and one that follows an error or an interrupt goes on from there.
    """

    def __init__(
        self,
        name: str,
        call: Callable[[JsonObject], Result[Data]],
        arguments: JsonObject,
        pagings: Sequence[Paging],
    ) -> None:
        self._name = name
        self._call = call
        self._arguments = arguments
        self._pagings = pagings
        self._read: list[Result[Data]] = []
        self._step: _Step | None = None
        """How the last page was asked for, unless it was the first."""
        self._is_complete = False
        self._cursors = {canonical(_at(arguments, each.argument)) for each in pagings}
        self._digests: set[int] = set()
        self._rows_path: Path | None = None
        self._row_count = self._last_count = self._idle = 0

    def __iter__(self) -> Iterator[Result[Data]]:
        at = 0
        while at < len(self._read) or not self._is_complete:
            if at < len(self._read):
                yield self._read[at]
                at += 1
            else:
                self._fetch()

    def to_frame(self, key: str | None = None, *, flatten: bool = False, dtypes: bool = False) -> Any:
        """The rows of every page in one DataFrame. The options are those of `Result.to_frame`."""
        tables = []
        for page in list(self):
            if (table := self._table(page, key)) is None and _lists_in(page.value):
                raise several_lists(_lists_in(page.value))
            tables.append(table or table_of(page, page._shape))
        model = next((table for table in tables if table.rows), tables[0])
        rows = [row for table in tables for row in table.rows]
        if not is_rows(rows) and model.path:
            rows = [{model.path[-1]: item} for item in rows]
        whole = Table(rows, columns=() if rows else model.columns, row_shape=model.row_shape)
        return frame_of(whole, flatten=flatten, dtypes=dtypes)

    def __repr__(self) -> str:
        read = f"{'all ' * self._is_complete}{len(self._read):,} read"
        return printable(f"<pages of {self._name}, {read}. Loop over them, or use .to_frame()>")

    def _fetch(self) -> None:
        step = self._next_step() if self._read else None
        if self._read and step is None:
            self._is_complete = True
            return
        page = self._call(
            with_value(self._arguments, step.paging.argument, step.value) if step else self._arguments
        )
        self._step = step
        table = self._table(page, None)
        digest = hash(canonical(table.rows if table and table.rows else page.value))
        is_repeat = digest in self._digests
        if step and is_repeat and (step.paging.style != "cursor" or page == self._read[-1]):
            # Where the first page's number was not known, page 1 was tried, and may be that page.
            if not (step.paging.style == "page" and step.value == 1):
                self._stop(f"{step.paging.argument[-1]}={brief(step.value)} gave a page that had come before")
            return
        self._read.append(page)
        self._digests.add(digest)
        self._last_count = len(table.rows) if table else 0
        self._row_count += self._last_count
        self._idle = self._idle + 1 if is_repeat or (table and not table.rows) else 0
        if table and table.rows and self._rows_path is None:
            self._rows_path = table.path

    def _stop(self, reason: str) -> None:
        self._is_complete = True
        note = (
            f"{self._name} stopped after {counted(len(self._read), 'page')}, and there may be more: {reason}."
        )
        warnings.warn(printable(note), McpNotebookWarning, stacklevel=4)

    def _next_step(self) -> _Step | None:
        page = self._read[-1]
        notes = Notes(None if self._rows_path == () else page.value)
        if notes.has_more is False:
            return None
        pagings = [self._step.paging] if self._step else self._pagings
        for paging in pagings:
            field = paging.field or notes.next_field(paging)
            if field and (value := _at(page.value, field)):
                return self._follow(_Step(paging, value))
            if field and not notes.has_more and (self._step or _has(page.value, field)):
                return None
            if paging.style != "cursor":
                return self._count_on(paging, notes)
        self._end_without_cursor(page, notes)
        return None

    def _follow(self, step: _Step) -> _Step | None:
        if self._step:
            self._cursors.add(canonical(self._step.value))
        if isinstance(step.value, int) and step.paging.shape.kinds - {"null"} == {"string"}:
            step = step._replace(value=str(step.value))
        if canonical(step.value) in self._cursors:
            self._stop(f"the cursor {brief(step.value)} came a second time")
        elif self._idle >= MOST_IDLE_PAGES:
            self._stop(f"the last {MOST_IDLE_PAGES} had no new rows")
        return None if self._is_complete else step

    def _count_on(self, paging: Paging, notes: Notes) -> _Step | None:
        """A short page is not taken for the last, since a server may give fewer rows than it is asked for."""
        if self._table(self._read[-1], None) is None:
            if self._step:  # such as "No results"
                self._stop(f"its last answer is no list of rows: {clip(self._read[-1].text, 100)}")
                return None
            raise UsageError(
                f"{self._name} gave no one list of rows, so its pages cannot be counted. {ADVICE}"
            )
        first: Json = _at(self._arguments, paging.argument)
        first = paging.start if first is None else first
        last: Json = self._step.value if self._step else first
        skipped: Json = first if paging.style == "offset" else 0
        # Some servers call the size of the page its total, so the first page is not judged by that.
        is_all_read = self._step is not None and notes.total == skipped + self._row_count
        if not self._last_count or (is_all_read and not notes.has_more):
            return None
        if paging.style == "offset":
            return _Step(paging, last + self._last_count)
        return _Step(paging, (notes.page or 0 if last is None else last) + 1)

    def _end_without_cursor(self, page: Result, notes: Notes) -> None:
        """Many servers leave the cursor out of the last page. Anything that hints at more is reported."""
        is_first = self._step is None
        is_short = is_first and not _at(self._arguments, self._pagings[0].argument)
        is_short = is_short and self._rows_path is not None and (notes.total or 0) > self._row_count
        is_unread = is_first and page.value and not isinstance(page.value, dict)
        if notes.has_more or is_short or is_unread:
            raise UsageError(f"{self._name} may have more pages, but its result shows no cursor. {ADVICE}")
        texts = [".".join(path) for path, value in notes.fields.items() if value and isinstance(value, str)]
        if is_first and texts and (self._pagings[0].field or page._shape is None):
            self._stop(
                f"it has no field known as a cursor, only {clip(', '.join(texts), 100)}. {ADVICE[:-1]}"
            )

    def _table(self, page: Result, key: str | None) -> Table | None:
        """The page's rows, from where the earlier pages had theirs. `None` if they cannot be told."""
        value, path = page.value, (key,) if key else self._rows_path
        is_known = not key or (self._read and page is not self._read[0])  # so that a wrong key is refused
        if path and is_known and not _at(value, path):
            return Table([], path)
        if path == () and isinstance(value, dict):  # the Python SDK sends a list of one as that one
            return Table([value])
        if key or (path and len(path) == 1):
            return table_of(page, page._shape, key or (path or ())[0])
        if not isinstance(value, dict):
            return table_of(page, page._shape) if isinstance(value, list) else None if value else Table([])
        if table_in(value):
            return table_of(page, page._shape)
        lists = _lists_in(value)
        if len(lists) == 1:
            return table_of(page, page._shape, lists[0])
        is_record = not lists and not is_structured(page) and self._pagings[0].style != "cursor"
        return Table([value]) if is_record and None not in value.values() else None


def _lists_in(value: Json) -> list[str]:
    return [name for name, item in value.items() if isinstance(item, list)] if isinstance(value, dict) else []


def _at(value: Json, path: Path) -> Json:
    """`None` if it is not there. A step may be a position in a list, such as -1."""
    for step in path:
        if isinstance(value, list) and step.removeprefix("-").isdecimal():
            value = value[int(step)] if -len(value) <= int(step) < len(value) else None
        else:
            value = value[key] if (key := spelt_key(value, step)) is not None else None
    return value


def _has(value: Json, path: Path) -> bool:
    parent = _at(value, path[:-1])
    return spelt_key(parent, path[-1]) is not None
