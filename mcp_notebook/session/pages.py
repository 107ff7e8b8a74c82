"""`tool.pages`: one call after another, each asking for what follows the last."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, Generic

from mcp_notebook.errors import UnknownName, UsageError
from mcp_notebook.masking import clip, printable
from mcp_notebook.results.dataframe import frame_of, warn
from mcp_notebook.results.paging import ADVICE, NEXT_FIELDS, PageArgument, Paginator, with_value
from mcp_notebook.results.paths import MISSING, dotted, find, keys_of
from mcp_notebook.results.reply import Data, Keys, Value, is_structured, json_value, value_shape
from mcp_notebook.results.rows import is_record
from mcp_notebook.results.signals import (
    INCOMPLETE,
    Signals,
    as_count,
    field_at,
    fields_beside,
    named,
    scalars,
    truncation,
)
from mcp_notebook.results.tables import joined, rows_path, shared_path, stray_fields, table_at
from mcp_notebook.session.result import Result
from mcp_notebook.text.names import snake
from mcp_notebook.text.phrases import counted
from mcp_notebook.text.values import Json, JsonObject, brief, canonical

MOST_IDLE_PAGES = 100
"""How many pages in a row may have a new cursor but no new rows."""
_ZERO = (0, "0")


class _End(Exception):
    """There is no next page. `doubt` is why there may be more rows all the same."""

    def __init__(self, doubt: str | None = None) -> None:
        self.doubt = doubt


class _Repeats:
    """Counts the rows that an earlier page had too. Equal rows with no `id` may well be different ones."""

    def __init__(self) -> None:
        self.count = 0
        self._seen: set[int] = set()

    def add(self, rows: Json, *, is_repeat: bool) -> None:
        digests = {hash(canonical(row)) for row in rows} if _ids_in(rows) else set()
        self.count += len(rows) if is_repeat and isinstance(rows, list) else len(digests & self._seen)
        self._seen |= digests


def _ids_in(rows: Json) -> list[Json]:
    """By these a page is known again, even if a field such as an age has changed."""
    has_ids = isinstance(rows, list) and all(isinstance(row, dict) and "id" in row for row in rows)
    return [row["id"] for row in rows] if has_ids else []


class Pages(Generic[Data, Value, Keys]):
    """Each page's `Result`. A page is fetched when it is first needed, and then kept.

    So a second pass repeats no call, and one that follows an error or an interrupt goes on from there.
    """

    def __init__(
        self,
        name: str,
        call: Callable[[JsonObject], Result[Data, Value, Keys]],
        given: JsonObject,
        candidates: Sequence[PageArgument],
        *,
        is_known_to_page: bool,
    ) -> None:
        self._name = name
        self._call = call
        self._given = given
        self._candidates = candidates
        self._is_known_to_page = is_known_to_page
        self._read: list[Result[Data, Value, Keys]] = []
        self._paginator: Paginator | None = None
        self._asked: list[Json] = []
        """The cursor, offset or number of each page after the first."""
        self._digests: set[int] = set()
        self._counts: list[int] = []
        self._idle = 0
        self._repeats = _Repeats()
        self._end: _End | None = None

    def __iter__(self) -> Iterator[Result[Data, Value, Keys]]:
        at = 0
        while at < len(self._read) or not self._end:
            if at < len(self._read):
                yield self._read[at]
                at += 1
            else:
                self._fetch()
        if doubt := self._end.doubt:
            pages = counted(len(self._read), "page")
            warn(f"{self._name} stopped after {pages}, and there may be more: {doubt}", 2)
        if repeated := self._repeats.count:
            warn(f"{self._name} gave {counted(repeated, 'row')} on more than one page. They are all kept.", 2)

    def to_frame(
        self, key: str | None = None, *, header: bool = False, flatten: bool = False, dtypes: bool = False
    ) -> Any:
        """The rows of every page in one DataFrame. The options are those of `Result.to_frame`."""
        first = next(iter(self))
        if key and len(self._read) == 1:  # the key may tell which of several connections goes on
            with suppress(UnknownName):  # an empty list may be left out
                self._start(first, key)
        pages = list(self)
        path = self._paginator.rows if self._paginator and not key else None
        path = path or shared_path(pages, key)
        paginator = self._paginator
        if (
            header
            and pages[1:]
            and paginator
            and paginator.argument.style == "offset"
            and not paginator.next_field
        ):
            warn(
                "The header was counted into the offset. If the server does not count it, rows are missing.",
                2,
            )
        tables = [table_at(first, path, bool(header))]
        tables += [table_at(page, path, header and tables[0].columns) for page in pages[1:]]
        # Some servers repeat the header on each page.
        names = {name: name for name in tables[0].columns} if header else None
        tables[1:] = [t._replace(rows=t.rows[1:]) if t.rows[:1] == [names] else t for t in tables[1:]]
        return frame_of(joined(tables), flatten=flatten, dtypes=dtypes)

    def __repr__(self) -> str:
        how = f" {self._paginator}" if self._paginator else ""
        read = f"{'all ' if self._end and not self._end.doubt else ''}{len(self._read):,} read"
        return printable(f"<pages of {self._name}{how}, {read}. Loop over them, or use .to_frame()>")

    def _fetch(self) -> None:
        if self._paginator is None:
            self._start(self._call(self._given), None)
            return
        try:
            value = self._next_value(self._paginator)
            page = self._call(with_value(self._given, self._paginator.argument.path, value))
            self._take(self._paginator, page, value)
        except _End as end:
            self._end = _End(end.doubt or self._shortfall(self._paginator))

    def _start(self, first: Result[Data, Value, Keys], key: str | None) -> None:
        self._paginator = Paginator.of(self._candidates, self._given, first, key)
        self._read, self._asked, self._digests, self._counts, self._end = [], [], set(), [], None
        self._repeats = _Repeats()
        self._take(self._paginator, first, None)

    def _take(self, paginator: Paginator, page: Result[Data, Value, Keys], asked: Json) -> None:
        """Keep the page, unless it shows that the pages have ended."""
        argument, value = paginator.argument, json_value(page)
        if self._read and value and isinstance(value, str) and not isinstance(self._read[0].value, str):
            raise _End(f"its last answer is no list of rows: {clip(value, 100)}")  # such as "No results"
        rows = None if paginator.rows is None else find(value, paginator.rows, None) or []
        if self._read and (stray := self._in_place_of_rows(paginator, page)):
            raise _End(f"its last answer has no rows, but {brief(stray, 200)}.")
        is_first_try = argument.style == "page" and asked == 1
        digest = hash(canonical(rows or value))
        is_repeat = digest in self._digests
        if is_repeat and asked in _ZERO:  # a cursor that ends where it began, as Redis's does
            raise _End
        self._asked += [asked] if self._read else []
        if is_first_try and (
            is_repeat or [] != _ids_in(rows) == _ids_in(find(self._read[0].value, paginator.rows or ()))
        ):
            return  # the first page's number was not known, and was 1
        if is_repeat and (argument.style != "cursor" or page == self._read[-1]):
            raise _End(f"{argument.path[-1]}={brief(asked)} gave a page that had come before.")
        page._is_page = True
        self._repeats.add(rows, is_repeat=is_repeat)
        self._read.append(page)
        self._digests.add(digest)
        self._counts.append(len(rows) if isinstance(rows, list) else int(bool(rows)))
        self._idle = self._idle + 1 if is_repeat or rows == [] else 0

    def _in_place_of_rows(self, paginator: Paginator, page: Result) -> Json:
        """What a later page says that is unlike the first, such as an `error`."""
        first, value = self._read[0], page.value
        if page._decoded.columns and not value and page._decoded.columns != first._decoded.columns:
            return page.text
        if paginator.rows == () and isinstance(value, dict):  # a list of one, unless it is like no row
            row = first.value[0] if isinstance(first.value, list) and first.value else first.value
            return value if value.keys().isdisjoint(keys_of(row)) else None
        return stray_fields(page, paginator.rows or (), keys_of(first.value))

    def _next_value(self, paginator: Paginator) -> Json:
        page, field = self._read[-1], paginator.next_field
        has_more, value = paginator.signals.has_more(page), field_at(page, field)
        is_cursor = paginator.argument.style == "cursor"
        endings = (None, "") if paginator.argument.field else (None, "", -1)
        if field and value not in endings and value is not False and (value or is_cursor):
            if has_more is not False:
                return self._follow(paginator.argument, value)
            # An `endCursor` stands on the last page too, but a `nextCursor` should not.
            is_odd = snake(field[-1]).startswith("next") and value not in _ZERO
            is_odd = is_odd and not 0 < paginator.signals.total_in(page) <= sum(self._counts)
            raise _End(f"it says that there are none, but gives {dotted(field)}." if is_odd else None)
        if has_more is False:
            raise _End
        if not is_cursor and (has_more or not field):
            return self._count_on(paginator, has_more)
        if not self._asked and (not field or field_at(page, field, MISSING) is MISSING):
            self._check_single_page(paginator, page)
        raise _End("it says that there are, but gives no cursor." if has_more else None)

    def _follow(self, argument: PageArgument, value: Json) -> Json:
        if isinstance(value, int) and argument.shape.kinds - {"null"} == {"string"}:
            value = str(value)
        if value == find(self._given, argument.path, argument.start) or value in self._asked:
            raise _End(None if value in _ZERO else f"the cursor {brief(value)} came a second time.")
        if self._idle >= MOST_IDLE_PAGES:
            raise _End(f"the last {MOST_IDLE_PAGES} had no new rows.")
        return value

    def _count_on(self, paginator: Paginator, has_more: bool | None) -> int:
        """A short page is not taken for the last, since a server may give fewer rows than it is asked for."""
        argument, page, first = paginator.argument, self._read[-1], self._read[0]
        if paginator.rows is None:
            rows_path(first)  # which raises, with the keys to choose from
        is_object = paginator.rows == () and isinstance(first.value, dict) and is_structured(first)
        if is_object or (first.value and not isinstance(first.value, dict | list | tuple)):
            raise UsageError(f"{self._name} gave no list of rows, so its pages cannot be counted. {ADVICE}")
        # Some servers call the size of the page its total, so the first page is not judged by that.
        is_all_read = self._read[1:] and paginator.signals.total_in(page) == self._rows_so_far(argument)
        if not self._counts[-1] or (is_all_read and not has_more):
            raise _End("it says that there are, but gave an empty page." if has_more else None)
        last = self._asked[-1] if self._asked else self._first_value(argument)
        if argument.style == "offset":
            return int(last) + self._counts[-1]
        return int(field_at(page, paginator.page_field) or 0 if last is None else last) + 1

    def _first_value(self, argument: PageArgument) -> Json:
        given = find(self._given, argument.path, None)
        return argument.start if given is None else given

    def _rows_so_far(self, argument: PageArgument) -> int | None:
        """With those before the first page. `None` if it began at a cursor or a page in the middle."""
        first = self._first_value(argument)
        if argument.style == "offset":
            return int(first) - (argument.start or 0) + sum(self._counts)
        return sum(self._counts) if first in (argument.start, "") else None

    def _check_single_page(self, paginator: Paginator, page: Result) -> None:
        """Many servers leave the cursor out of the last page. Anything that hints at more is reported."""
        is_text = page.value and isinstance(page.value, str)
        if is_text or paginator.signals.has_more(page) or self._shortfall(paginator):
            raise UsageError(f"{self._name} may have more pages, but its result shows no cursor. {ADVICE}")
        if not self._is_known_to_page:
            raise UsageError(
                f"The schemas and the result of {self._name} show no way to a next page. {ADVICE}"
            )
        is_unknown = paginator.argument.field or value_shape(page) is None
        texts = [
            dotted(path)
            for path, value in scalars(page.value, (), 5)
            if path and value and isinstance(value, str)
            if is_unknown or snake(path[-1]) in NEXT_FIELDS["cursor"]
        ]
        if texts:
            raise _End(f"it has no field known as a cursor, only {clip(', '.join(texts), 100)}. {ADVICE}")
        if isinstance(page.value, list) and page.value:
            raise _End(f"its result is a list, with no cursor beside it. {ADVICE}")

    def _shortfall(self, paginator: Paginator) -> str | None:
        """The last page is read afresh, since a signal may stand only there."""
        if paginator.rows is None:
            return None
        last, count = self._read[-1], self._rows_so_far(paginator.argument)
        fields = fields_beside(last, paginator.rows) if not is_record(last.value) or paginator.rows else {}
        latest = Signals.among(fields, paginator.rows)
        total = max(latest.total_in(last), *map(paginator.signals.total_in, self._read))
        if count is not None and count < total:
            name = dotted(paginator.signals.total or latest.total or ())
            return f"it gave {counted(count, 'row')}, but {name} is {total:,}."
        if self._asked and latest.has_more(last):
            return f"{dotted(latest.more or ())} says so."
        pages = as_count(field_at(last, named(fields, ["total_pages", "page_count"]))) or 0
        if count is not None and (filled := sum(map(bool, self._counts))) < pages > 1:
            return f"it gave {counted(filled, 'page')} of rows, but says that it has {pages:,}."
        earlier = (truncation(fields_beside(page, paginator.rows), INCOMPLETE) for page in self._read)
        cut = truncation(fields) or next(filter(None, earlier), None)
        return f"{cut}." if cut else None
