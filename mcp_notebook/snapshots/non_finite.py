"""NaN and the infinities. A server may send them, but JSON has only `null` to put in their place."""

import contextlib
import json
import math
from functools import reduce
from operator import getitem

from mcp_notebook.text.values import Json, JsonObject, entries_of

_NAMES = ("NaN", "Infinity", "-Infinity")


def find(value: Json) -> list[JsonObject]:
    """Each one's `path` and `value`, as in `{"path": ["structuredContent", "mean"], "value": "NaN"}`."""
    found = []
    waiting: list[tuple[list[str | int], Json]] = [([], value)]
    while waiting:
        path, container = waiting.pop()
        for key, item in entries_of(container):
            if isinstance(item, dict | list):
                waiting.append(([*path, key], item))
            elif isinstance(item, float) and not math.isfinite(item):
                found.append({"path": [*path, key], "value": json.dumps(item)})
    return found


def put_back(value: Json, found: Json) -> None:
    """Only over a `null`, since someone may have edited the file."""
    for _, each in entries_of(found):
        with contextlib.suppress(LookupError, TypeError, ValueError):
            *path, key = each["path"]
            container = reduce(getitem, path, value)
            if container[key] is None and each["value"] in _NAMES:
                container[key] = float(each["value"])
