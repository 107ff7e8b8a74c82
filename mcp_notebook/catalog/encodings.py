"""Arguments whose JSON depends on the schema: a DataFrame as a list of lists, and bytes as base64."""

import base64
from typing import Any

from mcp_notebook.errors import UsageError
from mcp_notebook.schema.shape import Shape
from mcp_notebook.text.conversion import is_table, table_rows
from mcp_notebook.text.names import snake

_ENCODERS = {"base64": base64.b64encode, "byte": base64.b64encode, "base64url": base64.urlsafe_b64encode}
_NAMES_OF_COLUMNS = frozenset({"columns", "column_names", "header", "headers", "fields"})


def encoded(value: object, name: str, shape: Shape, holder: Shape) -> object:
    """`NotImplemented` if the schema asks for nothing special. `holder` is the object that has the name."""
    if isinstance(value, bytes | bytearray | memoryview):
        return _as_base64(bytes(value), name, shape)
    cells = shape.at_index(0).kinds
    if is_table(value) and "array" in shape.kinds and "array" in cells and "object" not in cells:
        return _as_lists(value, shape, holder)
    return NotImplemented


def _as_base64(content: bytes, name: str, shape: Shape) -> object:
    keywords = ("contentEncoding", "format")
    stated = [str(each).lower() for v in shape.non_null for keyword in keywords for each in v.every(keyword)]
    stated += ["base64"] if "base64" in name.lower() or "b64" in name.lower() else []
    if encode := next((_ENCODERS[each] for each in stated if each in _ENCODERS), None):
        return encode(content).decode()
    if "base64" in shape.description.lower().replace("-", "").replace(" ", ""):
        advice = "Send base64.b64encode(…).decode() or .decode(), whichever it means"
        raise UsageError(f"is bytes, and only its description speaks of base64. {advice}")
    return NotImplemented


def _as_lists(table: Any, shape: Shape, holder: Shape) -> list[list[object]]:
    """The names go first, as in a sheet, unless they are positions or have no place among the rows."""
    rows = table_rows(table)
    names = list(rows[0] if rows else getattr(table, "column_names", table.columns))
    row = shape.at_index(0)
    has_own_place = not _NAMES_OF_COLUMNS.isdisjoint(map(snake, holder.names))
    takes_names = not row.slot_count and "string" in row.at_index(0).kinds and not has_own_place
    header = [names] if takes_names and any(isinstance(name, str) for name in names) else []
    return header + [list(each.values()) for each in rows]
