"""Repairs the mistakes that are common in real servers' schemas, such as `properties: []`."""

from mcp_notebook.errors import SchemaIssue
from mcp_notebook.schema import keywords
from mcp_notebook.schema.reader import DEEPEST_SCHEMA, issue_at
from mcp_notebook.text.values import Json, JsonObject, pointer_to

_MAY_BE_NULL = {"const", "default", "example"}
_KNOWN = keywords.CONSTRAINTS | keywords.ANNOTATIONS | set(keywords.DEFINITIONS)
_EMPTY_LIST = "is [], which is read as {}. Send an object"  # PHP and Lua write the two alike


def repaired(schema: Json, issues: list[SchemaIssue], pointer: str = "") -> Json:
    """A repaired copy, in which every part keeps its pointer. Each mistake is added to `issues`."""
    if schema == []:
        issues.append(issue_at(pointer, _EMPTY_LIST))
        return {}
    if not isinstance(schema, dict) or pointer.count("/") > 2 * DEEPEST_SCHEMA:
        return schema
    out: JsonObject = {}
    for keyword, value in schema.items():
        here = pointer_to([keyword], pointer)
        if value is None and keyword in _KNOWN - _MAY_BE_NULL:
            issues.append(issue_at(here, "is null, which is read as absent. Leave it out"))
        elif keyword == "required" and isinstance(value, bool):
            meant = "required" if value else "optional"
            issues.append(
                issue_at(here, f"is read as {meant}. List required names in the object's own required")
            )
        elif keyword == "required" and value == {}:
            issues.append(issue_at(here, "is {}, which is read as []. Send a list"))
        else:
            out[keyword] = _repaired_within(keyword, value, issues, here)
    listed, required = schema.get("properties"), out.get("required", [])
    if isinstance(listed, dict) and isinstance(required, list):
        marked = [n for n, sub in listed.items() if isinstance(sub, dict) and sub.get("required") is True]
        if marked:
            out["required"] = required + [name for name in marked if name not in required]
    return out


def _repaired_within(keyword: str, value: Json, issues: list[SchemaIssue], pointer: str) -> Json:
    if keyword in keywords.SUBSCHEMAS_BY_NAME and isinstance(value, dict):
        return {
            name: sub
            if keyword == "dependencies" and sub == []
            else repaired(sub, issues, pointer_to([name], pointer))
            for name, sub in value.items()
        }
    if keyword in {*keywords.SUBSCHEMAS_IN_A_LIST, "items"} and isinstance(value, list) and value:
        return [repaired(sub, issues, f"{pointer}/{at}") for at, sub in enumerate(value)]
    is_schema = keyword in keywords.ONE_SUBSCHEMA or (keyword in keywords.SUBSCHEMAS_BY_NAME and value == [])
    return repaired(value, issues, pointer) if is_schema else value
