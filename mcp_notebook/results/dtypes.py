"""The dtype of a frame's column: one that rounds nothing, or the one that its declared type asks for."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from mcp_notebook.errors import UsageError
from mcp_notebook.schema.shape import Shape
from mcp_notebook.text.conversion import LARGEST_EXACT
from mcp_notebook.text.values import Json, kind_of

Converter = Callable[[list[Json]], Any]
"""Makes a Series of the values, or raises `ValueError` if one does not fit."""

_ZONE = re.compile(r"[Tt ].*[Zz+-]")


def import_pandas() -> Any:
    try:
        import pandas
    except ImportError as error:
        raise UsageError("to_frame() needs pandas. Run: pip install pandas") from error
    return pandas


def exact(values: list[Json], *, keeps_integers: bool) -> Any:
    """The values that pandas made floats of, in a dtype that rounds none. `None` if floats will do."""
    present = [value for value in values if value is not None]
    integers = [value for value in present if type(value) is int]
    is_long = any(abs(value) > LARGEST_EXACT for value in integers)
    if integers and len(integers) == len(present) and (keeps_integers or is_long):
        return _integers(values)
    return import_pandas().Series(values, dtype=object) if is_long else None


def _decimal(value: Json) -> Decimal | None:
    """A database server sends as text the numbers that JSON might round."""
    if value is not None and type(value) not in (int, float, str):
        raise ValueError("a value is of another type")
    try:
        return None if value is None else Decimal(str(value))
    except ArithmeticError:
        raise ValueError("a value is not a number") from None


def _integers(values: list[Json]) -> Any:
    numbers = [value if type(value) is int else _whole(_decimal(value)) for value in values]
    fits = all(number is None or -(2**63) <= number < 2**63 for number in numbers)
    return import_pandas().Series(numbers, dtype="Int64" if fits else object)


def _whole(number: Decimal | None) -> int | None:
    if number is None:
        return None
    if not number.is_finite() or number.adjusted() > 100 or number != number.to_integral_value():
        raise ValueError("a value is not a whole number")
    return int(number)


def _floats(values: list[Json]) -> Any:
    floats = [None if number is None else float(number) for number in map(_decimal, values)]
    return import_pandas().Series(floats, dtype="float64")


def _numbers(values: list[Json]) -> Any:
    found = exact(values, keeps_integers=False)
    return _floats(values) if found is None else found


def _decimals(values: list[Json]) -> Any:
    """Floats if they have every digit, since pandas computes and plots with those."""
    numbers = list(map(_decimal, values))
    finite = (number for number in numbers if number is not None and number.is_finite())
    if all(Decimal(repr(float(number))) == number for number in finite):
        return _floats(values)
    return import_pandas().Series(numbers, dtype=object)


def booleans(values: list[Json]) -> Any:
    if any(value not in (None, True, False) for value in values):
        raise ValueError("a value is of another type")
    return import_pandas().Series([None if v is None else bool(v) for v in values], dtype="boolean")


def _times(texts: list[Json]) -> Any:
    """In UTC if they name their zones, since a column can have only one."""
    if any(not isinstance(text, str | None) for text in texts):
        raise ValueError("a value is not text")
    zoned = {bool(_ZONE.search(text)) for text in texts if text}
    if len(zoned) > 1:
        raise ValueError("only some of its times have a zone")
    pandas = import_pandas()
    return pandas.to_datetime(pandas.Series(texts, dtype=object), format="ISO8601", utc=True in zoned)


_BY_KINDS: dict[frozenset[str], Converter] = {
    frozenset({"integer"}): _integers,
    frozenset({"boolean"}): booleans,
    frozenset({"integer", "number"}): _numbers,
}
_BY_SQL_TYPE: dict[str, Converter] = {
    r"u?(tiny|small|medium|big|huge)?int(eger|\d+)?( unsigned)?|long": _integers,
    r"(big)?(decimal|numeric)|number": _decimals,
    r"(float|double)(\d+| precision)?|real": _floats,
    r"bool(ean)?": booleans,
    r"date(time\d*)?|timestamp(_?[a-z]{1,3}| with(out)? time zone)?": _times,
}


def by_schema(shape: Shape) -> Converter | None:
    kinds = shape.kinds - {"null"}
    formats = {str(each) for v in shape.non_null for each in v.every("format") or [None]}
    convert = _times if kinds == {"string"} and formats <= {"date", "date-time"} else _BY_KINDS.get(kinds)
    if convert is None:
        return None

    def checked(values: list[Json]) -> Any:
        if any(value is not None and kind_of(value) not in kinds for value in values):
            raise ValueError("a value is of another type")
        return convert(values)

    return checked


def by_sql_type(name: str) -> Converter | None:
    """For a type such as `DECIMAL(10,2)`."""
    bare = re.sub(r"\s*\([\d, ]*\)", "", name.strip().lower())
    return next((convert for pattern, convert in _BY_SQL_TYPE.items() if re.fullmatch(pattern, bare)), None)
