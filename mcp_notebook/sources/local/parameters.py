"""An input schema with some parameters taken out, and others described anew."""

import copy
import re
from collections.abc import Collection, Mapping
from urllib.parse import unquote

from mcp_notebook.errors import UsageError
from mcp_notebook.schema import keywords
from mcp_notebook.targets.providers.sizes import subschemas
from mcp_notebook.text.values import Json, JsonObject, value_at

# Each may depend on a parameter that is taken out. The original tool still enforces them.
_CONDITIONS = (*keywords.CONDITIONS, *keywords.DEPENDENT, "dependentRequired")
_OF_THE_WHOLE = ("minProperties", "maxProperties", "examples", "default", "const", "enum")


def edited_schema(schema: JsonObject, removed: Collection[str], described: Mapping[str, str]) -> JsonObject:
    def edited(part: Json, followed: tuple[str, ...]) -> Json:
        """`part` applies to the arguments as a whole: it is the root, or a branch of it."""
        if not isinstance(part, dict):
            return part
        dropped = (*keywords.DEFINITIONS, *((*_CONDITIONS, *_OF_THE_WHOLE) if removed else ()))
        part = {key: value for key, value in part.items() if key not in dropped}
        for keyword in part.keys() & {"allOf", "anyOf", "oneOf"}:
            part[keyword] = [edited(branch, followed) for branch in part[keyword]]
        if removed and "oneOf" in part:  # its branches may now overlap
            part = _both(part, {"anyOf": part.pop("oneOf")})
        if "properties" in part:
            part["properties"] = {
                name: _described(inner, described.get(name))
                for name, inner in part["properties"].items()
                if name not in removed
            }
        if isinstance(part.get("required"), list):
            part["required"] = [name for name in part["required"] if name not in removed]
        if (reference := part.pop("$ref", None)) and reference not in followed:
            part = _both(part, edited(_target(schema, reference), (*followed, reference)))
        return part

    return _with_definitions(copy.deepcopy(edited(schema, ("#",))), schema)


def _described(schema: Json, description: str | None) -> Json:
    if description is None:
        return schema
    return (schema if isinstance(schema, dict) else {}) | {"description": description}


def _both(first: JsonObject, second: Json) -> JsonObject:
    if isinstance(second, dict) and all(first[key] == second[key] for key in first.keys() & second.keys()):
        return first | second
    return first | {"allOf": [*first.get("allOf", ()), second]}


def _name_in(reference: str) -> str:
    return re.sub(r"[^\w.-]", "_", reference.rpartition("/")[2].strip("#"), flags=re.ASCII) or "Root"


def _target(schema: JsonObject, reference: str) -> Json:
    try:
        if reference == "#" or reference.startswith("#/"):
            return value_at(schema, unquote(reference[1:]))
    except (LookupError, TypeError, ValueError):
        pass
    raise UsageError(
        f"The parameters cannot be changed, as the schema refers to {reference}, which is no pointer into it."
    )


def _with_definitions(edited: JsonObject, original: JsonObject) -> JsonObject:
    """Each reference gets what it meant in the original. Definitions that are no longer used are left out."""
    home = "definitions" if "definitions" in original else "$defs"
    names: dict[str, str] = {}
    definitions: JsonObject = {}
    waiting = [edited]
    while waiting:
        for part in subschemas(waiting.pop()):
            if not isinstance(reference := part.get("$ref"), str):
                continue
            if reference not in names:
                name = _name_in(reference)
                name = names[reference] = f"{name}_{len(names)}" if name in definitions else name
                target = copy.deepcopy(_target(original, reference))
                for keyword in (*keywords.DEFINITIONS, "$schema", "$id") if isinstance(target, dict) else ():
                    target.pop(keyword, None)
                definitions[name] = target
                waiting.append(target)
            part.raw["$ref"] = f"#/{home}/{names[reference]}"
    return edited | ({home: definitions} if definitions else {})
