"""Keys and paths into a result's value, which a caller may spell as on the wire, camelCase or snake_case."""

from typing import Any, TypeAlias

from mcp_notebook.errors import UnknownName
from mcp_notebook.text.names import camel_property, snake, spelling_table, suggestion
from mcp_notebook.text.values import Json

Path: TypeAlias = tuple[str, ...]
"""A step may be a position in a list, such as `-1`."""

MISSING: Any = object()


def spelt_key(value: Json, key: str) -> str | None:
    """The key as the value spells it, if it is an object that has it."""
    if not isinstance(value, dict):
        return None
    return key if key in value else spelling_table(keys_of(value), camel_property, snake).get(key)


def keys_of(value: Json) -> list[str]:
    """An object's keys. One from `parse=` may also have keys that are not text."""
    return [key for key in value if isinstance(key, str)] if isinstance(value, dict) else []


def key_in(value: Json, key: str, what: str = "The result") -> str:
    """As `spelt_key`, but a miss raises."""
    if not isinstance(value, dict):
        kind = "a list" if isinstance(value, list) else "not an object"
        raise UnknownName(f"{what} is {kind}, so it has no key {key}. See .value or .text.")
    if (name := spelt_key(value, key)) is None:
        raise UnknownName(f"{what} has no key {key}. {suggestion(key, keys_of(value))}")
    return name


def find(value: Json, path: Path, default: Json = MISSING) -> Json:
    for step in path:
        if isinstance(value, list) and step.removeprefix("-").isdecimal():
            value = value[int(step)] if -len(value) <= int(step) < len(value) else MISSING
        else:
            value = MISSING if (key := spelt_key(value, step)) is None else value[key]
    return default if value is MISSING else value


def split_key(value: Json, key: str) -> Path:
    """`a.b` is two steps, unless the value has that very key."""
    return (key,) if spelt_key(value, key) else tuple(key.split("."))


def spelt_path(value: Json, path: Path) -> Path:
    """The path as the value spells it. A miss raises, and names the step."""
    steps: list[str] = []
    for step in path:
        if isinstance(value, dict) or find(value, (step,)) is MISSING:
            step = key_in(value, step, f"The result's {dotted(tuple(steps))}" if steps else "The result")
        steps.append(step)
        value = find(value, (step,))
    return tuple(steps)


def dotted(path: Path) -> str:
    return ".".join(filter(None, path))
