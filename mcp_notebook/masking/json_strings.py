"""Rewrites the strings of a JSON value, which may be nested to any depth."""

from collections.abc import Callable
from functools import cache
from typing import Any

# A number this long is a string of digits, such as a token, and no quantity.
_SMALLEST_TOKEN, _LARGEST_TOKEN = 10**19, 10**300


def strings_in(value: Any) -> list[str]:
    """All that `map_strings` would rewrite."""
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
    return found + [key for key in keys if isinstance(key, str)]


def map_strings(value: Any, for_values: Callable[[str], str], for_keys: Callable[[str], str]) -> Any:
    """A copy. Two keys that become equal stay two entries."""
    for_keys = cache(for_keys)  # rows repeat their keys
    holder = [value]
    waiting: list[Any] = [holder]
    for copy in waiting:
        for key, item in copy.items() if isinstance(copy, dict) else enumerate(copy):
            if isinstance(item, str):
                copy[key] = for_values(item)
            elif isinstance(item, dict | list | tuple):
                copy[key] = _with_keys(item, for_keys) if isinstance(item, dict) else list(item)
                waiting.append(copy[key])
            elif _is_token(item):
                copy[key] = item if (text := for_values(str(item))) == str(item) else text
    return holder[0]


def _is_token(item: object) -> bool:
    return type(item) is int and _SMALLEST_TOKEN <= item < _LARGEST_TOKEN


def _with_keys(entries: dict[Any, Any], for_keys: Callable[[str], str]) -> dict[Any, Any]:
    rewritten = {}
    for key, item in entries.items():
        new = for_keys(key) if isinstance(key, str) else key
        while new in rewritten:
            new += "*"
        rewritten[new] = item
    return rewritten
