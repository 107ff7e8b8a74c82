"""Rewrites the strings of a JSON value, which may be nested to any depth."""

from collections.abc import Mapping
from typing import Any

# A number this long is a string of digits, such as a token, and no quantity.
_SMALLEST_TOKEN, _LARGEST_TOKEN = 10**19, 10**300


def strings_in(value: Any) -> tuple[list[str], list[str]]:
    """Its strings, and its keys."""
    found, keys, waiting = [], set[Any](), [value]
    for item in waiting:
        if isinstance(item, str):
            found.append(item)
        elif isinstance(item, dict):
            keys.update(item)
            waiting += item.values()
        elif isinstance(item, list | tuple):
            waiting += item
        elif _is_token(item):
            found.append(str(item))
    return found, [key for key in keys if isinstance(key, str)]


def replace_strings(value: Any, in_values: Mapping[str, str], in_keys: Mapping[str, str]) -> Any:
    """A copy, unless there is nothing to replace. Two keys that become equal stay two entries."""
    if not in_values and not in_keys:
        return value
    holder = [value]
    waiting: list[Any] = [holder]
    for copy in waiting:
        for key, item in copy.items() if isinstance(copy, dict) else enumerate(copy):
            if isinstance(item, str):
                copy[key] = in_values.get(item, item)
            elif isinstance(item, dict | list | tuple):
                copy[key] = _with_keys(item, in_keys) if isinstance(item, dict) else list(item)
                waiting.append(copy[key])
            elif _is_token(item):
                copy[key] = in_values.get(str(item), item)
    return holder[0]


def _is_token(item: object) -> bool:
    return type(item) is int and _SMALLEST_TOKEN <= item < _LARGEST_TOKEN


def _with_keys(entries: dict[Any, Any], in_keys: Mapping[str, str]) -> dict[Any, Any]:
    if not in_keys:
        return dict(entries)
    rewritten = {}
    for key, item in entries.items():
        new = in_keys.get(key, key)
        while new in rewritten:
            new += "*"
        rewritten[new] = item
    return rewritten
