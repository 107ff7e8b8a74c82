"""Reads the slips that real servers make in a schema as they were meant."""

from mcp_notebook.schema import keywords
from mcp_notebook.schema.reader import DEEPEST_SCHEMA, Flaw
from mcp_notebook.text.values import Json, JsonObject, pointer_to

_MAY_BE_NULL = {"const", "default", "example"}
_KNOWN = keywords.CONSTRAINTS | keywords.ANNOTATIONS | set(keywords.DEFINITIONS)
_EMPTY_LIST = "is [], which is read as {}. Send an object"  # PHP and Lua write the two alike


def mended(schema: Json, flaws: list[Flaw], pointer: str = "") -> Json:
    """A copy without the slips, each of which is added to `flaws`. All that stays keeps its pointer."""
    if schema == []:
        flaws.append(Flaw(pointer, _EMPTY_LIST))
        return {}
    if not isinstance(schema, dict) or pointer.count("/") > 2 * DEEPEST_SCHEMA:
        return schema
    out: JsonObject = {}
    for keyword, value in schema.items():
        here = pointer_to([keyword], pointer)
        if value is None and keyword in _KNOWN - _MAY_BE_NULL:
            flaws.append(Flaw(here, "is null, which is read as absent. Leave it out"))
        elif keyword == "required" and isinstance(value, bool):
            meant = "required" if value else "optional"
            flaws.append(Flaw(here, f"is read as {meant}. List required names in the object's own required"))
        elif keyword == "required" and value == {}:
            flaws.append(Flaw(here, "is {}, which is read as []. Send a list"))
        else:
            out[keyword] = _mended_within(keyword, value, flaws, here)
    listed, required = schema.get("properties"), out.get("required", [])
    if isinstance(listed, dict) and isinstance(required, list):
        marked = [n for n, sub in listed.items() if isinstance(sub, dict) and sub.get("required") is True]
        if marked:
            out["required"] = required + [name for name in marked if name not in required]
    return out


def _mended_within(keyword: str, value: Json, flaws: list[Flaw], pointer: str) -> Json:
    if keyword in keywords.SUBSCHEMAS_BY_NAME and isinstance(value, dict):
        return {
            name: sub
            if keyword == "dependencies" and sub == []
            else mended(sub, flaws, pointer_to([name], pointer))
            for name, sub in value.items()
        }
    if keyword in {*keywords.SUBSCHEMAS_IN_A_LIST, "items"} and isinstance(value, list) and value:
        return [mended(sub, flaws, f"{pointer}/{at}") for at, sub in enumerate(value)]
    is_schema = keyword in keywords.ONE_SUBSCHEMA or (keyword in keywords.SUBSCHEMAS_BY_NAME and value == [])
    return mended(value, flaws, pointer) if is_schema else value
