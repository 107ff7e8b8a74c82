"""JSON values: their kinds, pointers into them, and how Python values become them."""

import dataclasses
import decimal
import json
import math
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, TypeAlias

from mcp_notebook.errors import Fault, well_formed
from mcp_notebook.masking import shorten

Json: TypeAlias = Any
JsonObject: TypeAlias = dict[str, Any]
ValuePath: TypeAlias = tuple[str | int, ...]

# "number" stands for the numbers that are not whole, so that kinds never overlap.
KINDS = ("object", "array", "string", "number", "integer", "boolean", "null")
ALL_KINDS = frozenset(KINDS)
CONTAINERS = frozenset({"object", "array"})
DEEPEST_VALUE = 100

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


def entries_of(value: Json) -> Iterable[tuple[str | int, Json]]:
    """An object's keys or an array's indices, each with its value. Other values have none."""
    if isinstance(value, dict):
        return value.items()
    return enumerate(value) if isinstance(value, list) else ()


def canonical(value: Json) -> str:
    """Text that is equal for equal values, whatever the order of their keys."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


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
    """A value as it appears in a sentence."""
    return shorten(json.dumps(value, ensure_ascii=False), limit)


def plain_json(value: object, faults: list[Fault], path: ValuePath = ()) -> Json:
    """A copy made of JSON's own types. What JSON cannot hold is added to `faults`."""
    if len(path) > DEEPEST_VALUE:
        faults.append(Fault(path[:3], f"is nested more than {DEEPEST_VALUE} levels deep"))
        raise RecursionError
    if value is None or type(value) in (bool, int):
        return value
    if type(value) is str:
        if not value.isascii() and not _is_unicode(value):
            faults.append(Fault(path, "holds a lone surrogate, which is not valid Unicode"))
        return value
    if type(value) is float:
        if not math.isfinite(value):
            faults.append(Fault(path, f"{value} cannot be sent as JSON. Use None or a number"))
        return value
    if isinstance(value, Mapping):
        return {
            _plain_key(key, faults, path): plain_json(item, faults, (*path, str(key)))
            for key, item in value.items()
        }
    if isinstance(value, list | tuple | set | frozenset | range):
        return [plain_json(item, faults, (*path, index)) for index, item in enumerate(value)]
    simpler = _simplify(value)
    if simpler is NotImplemented:
        faults.append(Fault(path, f"a {type(value).__name__} cannot be sent as JSON"))
        return None
    return plain_json(simpler, faults, path)


def frame_records(frame: Any) -> list[Any]:
    """A pandas DataFrame's rows, with its index if that says something that no column does."""
    if frame.index.names == [None]:
        has_labels = frame.index.dtype.kind not in "iu"  # unnamed numbers are only positions
    else:
        has_labels = any(level not in frame.columns for level in frame.index.names)
    return list((frame.reset_index() if has_labels else frame).to_dict("records"))


def _is_unicode(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


def _plain_key(key: object, faults: list[Fault], path: ValuePath) -> str:
    plain = plain_json(key, faults, path)
    return plain if isinstance(plain, str) else json.dumps(plain)


def _simplify(value: Any) -> object:
    """One step from a common Python value towards JSON."""
    from pydantic_core import to_jsonable_python

    if isinstance(value, decimal.Decimal):
        return int(value) if value.is_finite() and value == int(value) else float(value)
    # Models and dataclasses keep their Python values for this step, or a Decimal would turn to text.
    if serializer := getattr(type(value), "__pydantic_serializer__", None):
        return serializer.to_python(value, by_alias=True, round_trip=True)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if hasattr(value, "columns") and hasattr(value, "iloc"):
        return frame_records(value)
    if hasattr(value, "tolist") and type(simpler := value.tolist()) is not type(value):
        return simpler  # NumPy's arrays and scalars, and a pandas column
    try:
        simpler = to_jsonable_python(value, by_alias=True)
    except ValueError:
        return NotImplemented
    return simpler if type(simpler) is not type(value) else NotImplemented
