"""How a Python value becomes JSON: in arguments, `{name}`, a script's inputs, records and results.

pandas, NumPy, Polars and Arrow are optional, so their values are known by their attributes.
"""

import contextlib
import dataclasses
import datetime
import decimal
import json
import math
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, MappingView
from itertools import islice
from typing import Any, TypeAlias

from mcp_notebook.errors import McpNotebookWarning, UsageError, ValidationIssue
from mcp_notebook.masking import add_secret
from mcp_notebook.text.times import from_numpy, iso_text
from mcp_notebook.text.values import ALL_KINDS, Json, JsonObject, ValuePath

DEEPEST_VALUE = 100
LONGEST_ITERATOR = 1_000_000
LARGEST_EXACT = 2**53 - 1
"""Past this, a float no longer tells one integer from the next."""
# Python itself refuses to write or read a longer integer.
_MOST_DIGITS = 4_300
_TOO_LONG = 10**_MOST_DIGITS
_INFINITE = "inf cannot be sent as JSON. Use None or a number"
_ENDLESS = f"gives over {LONGEST_ITERATOR:,} items, and may never end"

Wanted: TypeAlias = Callable[[ValuePath], frozenset[str]]
"""The kinds of JSON that may stand at a path. It is asked only about a value with two readings."""


Special: TypeAlias = Callable[[object, ValuePath], object]
"""What a table or bytes become at a path, or `NotImplemented` for the usual. It may raise `UsageError`."""


class EndlessIterator(UsageError):
    """An iterator that is too long to send."""


class Convertible:
    """One of our own values, which says what it stands for."""

    def _as_json(self) -> Json:
        raise NotImplementedError


class Row(dict[str, Any]):
    """A row of a table, in which NaN is a gap."""


def plain_json(
    value: object,
    issues: list[ValidationIssue],
    path: ValuePath = (),
    *,
    wanted: Wanted = lambda _: ALL_KINDS,
    special: Special = lambda *_: NotImplemented,
    is_row: bool = False,
) -> Json:
    """A copy made of JSON's own types. What JSON cannot hold is added to `issues`.

    A gap becomes `None`. NaN is a gap in a table, a column or a row, and where no fraction is wanted.
    """
    conversion = _Conversion(issues, wanted, special)
    try:
        return conversion.convert(value, path, is_row)
    except RecursionError:
        issues.append(
            ValidationIssue(conversion.too_deep or path, f"is nested more than {DEEPEST_VALUE} levels deep")
        )
        return None


def fields_of(record: Any) -> dict[str, Any] | None:
    """The fields of a dict, a Series, a named tuple, a dataclass or a model, as they are. Else `None`."""
    if isinstance(record, Mapping):
        return Row(record) if isinstance(record, Row) else dict(record)
    if _is_series(record):
        return Row(record.items()) if record.index.is_unique else None
    if isinstance(record, tuple) and hasattr(record, "_asdict"):
        return Row(record._asdict())
    fields = _unpacked(record)
    return fields if isinstance(fields, dict) else None


def items_of(iterator: Iterable[Any]) -> list[Any]:
    items = list(islice(iterator, LONGEST_ITERATOR + 1))
    if len(items) > LONGEST_ITERATOR:
        raise EndlessIterator(f"An iterator {_ENDLESS}.")
    return items


def _unpacked(record: Any) -> object:
    """What a model or a dataclass holds, still as Python values, or a Decimal would turn to text."""
    if serializer := getattr(type(record), "__pydantic_serializer__", None):
        return serializer.to_python(record, by_alias=True, round_trip=True)
    if dataclasses.is_dataclass(type(record)):
        return {field.name: getattr(record, field.name) for field in dataclasses.fields(record)}
    return NotImplemented


def _is_series(value: Any) -> bool:
    return hasattr(type(value), "iloc") and not is_table(value)


def is_table(value: Any) -> bool:
    return hasattr(type(value), "columns") and hasattr(value, "shape")


def table_rows(table: Any, *, with_index: bool = True) -> list[Any]:
    """A DataFrame's rows as dicts, with its index if that says something that no column does."""
    names = table.column_names if hasattr(type(table), "to_pylist") else table.columns
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise UsageError(f"The table has two columns called {twice[0]}")
    if hasattr(type(table), "to_dicts"):
        return list(table.to_dicts())
    if hasattr(type(table), "to_pylist"):
        return list(table.to_pylist())
    if with_index and table.index.names == [None]:
        table = table if table.index.dtype.kind in "iu" else table.reset_index()  # numbers are positions
    elif with_index and (levels := [n for n, name in enumerate(table.index.names) if name not in names]):
        table = table.reset_index(levels)
    return list(table.to_dict("records")) if len(table.columns) else [{} for _ in table.index]


def rows_of(table: Any, name: str) -> list[JsonObject]:
    """Rows to serve, from a DataFrame or from a list of dicts, dataclasses or models."""
    if not is_table(table):
        if isinstance(table, str | Mapping) or not isinstance(table, Iterable):
            kind = type(table).__name__
            raise UsageError(f"{name} must be a DataFrame or a list of records, not a {kind}.")
        # As a record, a model has its computed fields.
        table = [row.model_dump(by_alias=True) if hasattr(row, "model_dump") else row for row in table]
    found: list[ValidationIssue] = []
    rows: list[JsonObject] = plain_json(table, found, (name,), is_row=True)
    issues = [issue for issue in found if not issue.message.endswith(_INFINITE)] or [
        ValidationIssue((name, at), "is not a record")
        for at, row in enumerate(rows)
        if not isinstance(row, dict)
    ]
    if issues:
        raise UsageError(f"{issues[0]}. Convert it, or leave it out.")
    if found:
        first = ValidationIssue(found[0].path, "is infinite")
        note = f"{first}, which JSON cannot say. Each such value became null."
        warnings.warn(note, McpNotebookWarning, stacklevel=2)
    return rows


class _Conversion:
    def __init__(self, issues: list[ValidationIssue], wanted: Wanted, special: Special) -> None:
        self._issues = issues
        self._wanted = wanted
        self._special = special
        self.too_deep: ValuePath = ()

    def convert(self, value: Any, path: ValuePath, in_table: bool) -> Json:
        if len(path) > DEEPEST_VALUE:
            self.too_deep = path[:3]
            raise RecursionError
        if value is None or type(value) in (bool, int, str):
            return self._scalar(value, path)
        if type(value) is float:
            return self._float(value, path, in_table)
        if isinstance(value, Convertible):
            return self.convert(value._as_json(), path, in_table)
        if isinstance(value, Mapping):
            return self._object(value.items(), path, in_table or isinstance(value, Row))
        if self._is_row(value, path) and (fields := fields_of(value)) is not None:
            return self._object(fields.items(), path, True)
        if isinstance(value, list | tuple | set | frozenset | range | Iterator | MappingView):
            return self._list(value, path, in_table)
        if isinstance(value, decimal.Decimal):
            return self._decimal(value, path, in_table)
        try:
            simpler = self._special(value, path)
            simpler = _simplify(value) if simpler is NotImplemented else simpler
        except UsageError as error:
            return self._refuse(path, str(error))
        if simpler is NotImplemented:
            return self._refuse(path, f"a {type(value).__name__} cannot be sent as JSON")
        return self.convert(simpler, path, in_table or bool(getattr(value, "shape", ())))

    def _refuse(self, path: ValuePath, message: str) -> Json:
        self._issues.append(ValidationIssue(path, message))

    def _scalar(self, value: Any, path: ValuePath) -> Json:
        if type(value) is str and not value.isascii() and not _is_unicode(value):
            self._refuse(path, "holds a lone surrogate, which is not valid Unicode")
        elif type(value) is int and abs(value) >= _TOO_LONG:
            return self._refuse(path, f"has over {_MOST_DIGITS:,} digits")
        return value

    def _float(self, value: float, path: ValuePath, in_table: bool) -> Json:
        if not math.isfinite(value):
            # On its own, where a fraction is wanted, NaN is as likely to be a sum that went wrong.
            if math.isinf(value) or (not in_table and "number" in self._wanted(path)):
                self._refuse(path, f"{value} cannot be sent as JSON. Use None or a number")
            return None
        # One gap turns a column of integers to floats, and many servers refuse 7.0 for an integer.
        if not value.is_integer() or self._wanted(path) & {"integer", "number"} != {"integer"}:
            return value
        if abs(value) > LARGEST_EXACT:
            advice = 'Use int or dtype "Int64", or in TypeScript a bigint'
            self._refuse(path, f"{value} is a float, so it may have been rounded. {advice}")
        return int(value)

    def _list(self, items: Any, path: ValuePath, in_table: bool) -> Json:
        if isinstance(items, set | frozenset):
            with contextlib.suppress(TypeError):  # in order, so that a recorded call is the same next time
                items = sorted(items)
        elif isinstance(items, range | Iterator):
            try:
                items = items_of(items)
            except EndlessIterator:
                return self._refuse(path, _ENDLESS)
        return [self.convert(item, (*path, at), in_table) for at, item in enumerate(items)]

    def _object(self, entries: Iterable[tuple[Any, Any]], path: ValuePath, in_table: bool) -> JsonObject:
        converted: JsonObject = {}
        for key, item in entries:
            plain = self.convert(key, path, in_table)
            name = plain if isinstance(plain, str) else json.dumps(plain)
            if name in converted:
                self._refuse((*path, name), "is the JSON name of two different keys")
            converted[name] = self.convert(item, (*path, name), in_table)
        return converted

    def _decimal(self, value: decimal.Decimal, path: ValuePath, in_table: bool) -> Json:
        """A number if one holds it exactly. Else its digits, where text is welcome."""
        if not value.is_finite():
            return self._float(math.nan if value.is_nan() else float(value), path, in_table)
        wanted = self._wanted(path)
        if "string" in wanted and "integer" not in wanted:
            return str(value)
        if value.adjusted() < _MOST_DIGITS and value == value.to_integral_value():
            return int(value)
        if decimal.Decimal(repr(float(value))) == value:
            return float(value)
        if "string" in wanted:
            return str(value)
        return self._refuse(path, f"{value} would be rounded to {float(value)}. To allow that, use float()")

    def _is_row(self, value: Any, path: ValuePath) -> bool:
        """A Series whose labels are names is a row, unless only a list will do. Any other is a column."""
        if isinstance(value, tuple):
            return hasattr(value, "_asdict") and "array" not in self._wanted(path)
        if not _is_series(value):
            return False
        wanted, labels = self._wanted(path), value.index
        if ("object" in wanted) != ("array" in wanted):
            return "object" in wanted and (value.empty or labels.dtype.kind not in "iu")
        return len(labels) > 0 and labels.is_unique and all(isinstance(label, str) for label in labels)


def _is_unicode(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


_BY_NAME: dict[tuple[str, str], Callable[[Any], object]] = {
    ("pandas", "NAType"): lambda _: None,
    ("pandas", "NaTType"): lambda _: None,
    ("pandas", "Period"): str,
    ("pandas", "Interval"): str,
    ("numpy", "datetime64"): from_numpy,
    ("numpy", "timedelta64"): from_numpy,
    ("numpy", "void"): lambda record: list(record) if record.dtype.names else record.item(),
    ("numpy", "MaskedConstant"): lambda _: None,
}


def _simplify(value: Any) -> object:
    """One step from a common Python value towards JSON."""
    kind = type(value)
    if special := _BY_NAME.get((kind.__module__.partition(".")[0], kind.__name__)):
        return special(value)
    if isinstance(value, datetime.datetime | datetime.time | datetime.timedelta):
        return iso_text(value)
    if hasattr(kind, "get_secret_value"):  # pydantic's SecretStr and its kin
        if isinstance(secret := value.get_secret_value(), str | bytes):
            add_secret(secret if isinstance(secret, str) else secret.decode(errors="replace"))
        return secret
    if (unpacked := _unpacked(value)) is not NotImplemented:
        return unpacked
    if is_table(value):
        return table_rows(value)
    if kind.__module__.startswith("numpy") and hasattr(value, "dtype") and value.dtype.kind in "MmV":
        return list(value) if value.shape else value[()]  # `tolist` would turn nanoseconds into counts
    for method in ("tolist", "to_list", "to_pylist"):
        if hasattr(kind, method) and type(simpler := getattr(value, method)()) is not kind:
            return simpler
    return _by_pydantic(value)


def _by_pydantic(value: Any) -> object:
    from pydantic_core import to_jsonable_python

    try:
        simpler = to_jsonable_python(value, by_alias=True)
    except ValueError:
        return NotImplemented
    return simpler if type(simpler) is not type(value) else NotImplemented
