"""Times and durations as ISO 8601 text that means the same."""

import re
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from typing import Any

from mcp_notebook.errors import UsageError


def iso_text(value: datetime | time | timedelta) -> str:
    """As pydantic writes it, except where that would change it."""
    from pydantic_core import to_jsonable_python

    if getattr(value, "nanosecond", 0) or getattr(value, "nanoseconds", 0):  # from pandas
        return str(value.isoformat())  # type: ignore[union-attr]
    if isinstance(value, timedelta):  # pydantic calls 365 days a year, which a server may count as 366
        return re.sub(r"\d+Y(\d+D)?", f"{abs(value).days}D", to_jsonable_python(value))
    if isinstance(value, time) and value.tzinfo and value.utcoffset() is None:
        value = value.replace(tzinfo=_fixed_zone(value))
    if (value.utcoffset() or timedelta()) % timedelta(minutes=1):  # as Paris had before 1911
        return value.isoformat()
    return str(to_jsonable_python(value))


def _fixed_zone(value: time) -> timezone:
    """A zone such as Asia/Tokyo gives no offset without a date."""
    days = (date(date.today().year, month, 15) for month in range(1, 13))
    first, *others = {datetime.combine(day, value).utcoffset() for day in days}
    if first is None or others:
        raise UsageError(f"a time in {value.tzinfo} has an offset only on a given day. Send a datetime")
    return timezone(first)


def from_numpy(value: Any) -> object:
    """`.item()` gives a bare count for a unit that Python's own times lack, such as nanoseconds."""
    if not isinstance(value.item(), int):
        return value.item()
    coarser = value.astype(f"{value.dtype.kind}8[us]")
    if value.dtype.str.endswith(("[Y]", "[M]")) or "[" not in value.dtype.str:
        return NotImplemented
    if coarser == value and not isinstance(coarser.item(), int):
        return coarser.item()
    if value.dtype.kind == "M":
        return str(value)
    seconds = Decimal(int(value.astype("m8[ns]").item())).scaleb(-9)
    return f"{'-' if seconds < 0 else ''}PT{abs(seconds):f}S"
