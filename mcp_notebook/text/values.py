"""JSON values: their kinds, pointers into them, and their text."""

import json
from collections.abc import Hashable, Iterable
from functools import cache
from typing import Any, TypeAlias

from mcp_notebook.masking import clip, well_formed

Json: TypeAlias = Any
JsonObject: TypeAlias = dict[str, Any]
ValuePath: TypeAlias = tuple[str | int, ...]

# "number" stands for the numbers that are not whole, so that kinds never overlap.
KINDS = ("object", "array", "string", "number", "integer", "boolean", "null")
ALL_KINDS = frozenset(KINDS)
CONTAINERS = frozenset({"object", "array"})

_KIND_OF_TYPE = {
    dict: "object",
    list: "array",
    str: "string",
    int: "integer",
    bool: "boolean",
    type(None): "null",
}


def kind_of(value: Json) -> str:
    if isinstance(value, float):
        return "integer" if value.is_integer() else "number"
    return _KIND_OF_TYPE[type(value)]


@cache
def type_names(kinds: frozenset[str]) -> tuple[str, ...]:
    """The kinds as JSON Schema would list them, in a fixed order."""
    covered = {"integer"} if "number" in kinds else set()
    return tuple(kind for kind in KINDS if kind in kinds - covered)


def escape_step(step: str | int) -> str:
    return str(step).replace("~", "~0").replace("/", "~1")


def pointer_to(steps: Iterable[str | int], base: str = "") -> str:
    return "/".join([base, *map(escape_step, steps)])


def steps_of(pointer: str) -> list[str]:
    return [step.replace("~1", "/").replace("~0", "~") for step in pointer.split("/")[1:]]


def value_at(document: Json, pointer: str) -> Json:
    for step in steps_of(pointer):
        document = document[int(step) if isinstance(document, list) else step]
    return document


def entries_of(value: Json) -> Iterable[tuple[str | int, Json]]:
    """An object's keys or an array's indices, each with its value. Other values have none."""
    if isinstance(value, dict):
        return value.items()
    return enumerate(value) if isinstance(value, list) else ()


def canonical(value: Json) -> str:
    """Text that is equal for equal values, whatever the order of their keys."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def identity(value: Json) -> Hashable:
    """Equal for values that JSON Schema takes as equal: 1 and 1.0, but not 1 and true."""
    if isinstance(value, dict):
        return frozenset((key, identity(item)) for key, item in value.items())
    if isinstance(value, list):
        return ("array", *map(identity, value))
    return isinstance(value, bool), value


def pretty(value: Json) -> str:
    return strict_json(value, indent=2, ensure_ascii=False)


def strict_json(value: Json, **options: Any) -> str:
    """Text that any parser reads. A server's NaN becomes null, as JavaScript itself would write it."""
    try:
        return json.dumps(value, allow_nan=False, **options)
    except ValueError:
        return json.dumps(json.loads(json.dumps(value), parse_constant=lambda _: None), **options)


def sendable(value: Json) -> Json:
    """A copy without the NaNs and lone surrogates on which other libraries' encoders fail."""
    return json.loads(well_formed(strict_json(value, ensure_ascii=False)))


def brief(value: Json, limit: int = 60) -> str:
    """A value's JSON, cut short for use in a message."""
    return clip(json.dumps(value, ensure_ascii=False), limit)
