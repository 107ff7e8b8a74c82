"""Rewrites the strings of a JSON value, which may be nested to any depth."""

import json
from collections.abc import Mapping
from typing import Any

from mcp_notebook.masking.recognising import is_long_number, names_a_credential

# A number this long is a string of digits, such as a token, and no quantity.
_SMALLEST_TOKEN = 10**19


def strings_in(value: Any) -> tuple[list[str], list[str]]:
    """Its strings, with the digits of each number that may be a secret, and its keys."""
    found, keys, waiting = [], set[Any](), [value]
    for item in waiting:
        if isinstance(item, str):
            found.append(item)
        elif isinstance(item, dict):
            keys.update(item)
            waiting += item.values()
        elif isinstance(item, list | tuple):
            waiting += item
        elif is_long_number(item):
            found.append(str(int(item)))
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
            elif is_long_number(item) and (digits := str(int(item))) in in_values and _is_secret(key, item):
                copy[key] = in_values[digits]
    return holder[0]


def _is_secret(key: object, number: float) -> bool:
    """Elsewhere, a number that equals a password may be a mere quantity."""
    return number >= _SMALLEST_TOKEN or (isinstance(key, str) and names_a_credential(key))


def with_numbers(value: Any, numbers: Mapping[str, int]) -> Any:
    """With a number for each of these strings, where it stands under a credential's name."""

    def changed(entries: dict[str, Any]) -> dict[str, Any]:
        found = (key for key, item in entries.items() if isinstance(item, str) and item in numbers)
        return entries | {key: numbers[entries[key]] for key in found if names_a_credential(key)}

    return json.loads(json.dumps(value), object_hook=changed) if numbers else value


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
