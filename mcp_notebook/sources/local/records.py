"""Two tools for each type of record: `query_<type>` and `list_<type>`."""

import json
import re
from collections.abc import Mapping
from typing import Any

from mcp_notebook.errors import UsageError
from mcp_notebook.schema.schema import Schema
from mcp_notebook.sources.local.entities import Entity, read_entity
from mcp_notebook.sources.local.functions import structured
from mcp_notebook.sources.local.toolbox import ServedTool, ToolFailure
from mcp_notebook.text.names import snake, suggestion
from mcp_notebook.text.values import Json, JsonObject, type_names

DEFAULT_PAGE, LARGEST_PAGE = 25, 1_000
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_READ_ONLY = {"readOnlyHint": True, "openWorldHint": False}
_PAGING = {
    "search": {"type": "string", "description": "Words that must all occur, in any field and any case."},
    "limit": {"type": "integer", "minimum": 1, "maximum": LARGEST_PAGE, "default": DEFAULT_PAGE},
    "offset": {"type": "integer", "minimum": 0, "default": 0, "description": "How many to skip."},
}


def record_tools(types: Mapping[str, Any], aliases: Mapping[str, str]) -> list[ServedTool]:
    if not isinstance(types, Mapping):
        raise UsageError('Give the records by type, as in {"character": frame}.')
    tools: dict[str, ServedTool] = {}
    for type_name, given in types.items():
        entity = read_entity(type_name, given)
        for tool in (_query_tool(entity), _list_tool(entity)):
            if tools.setdefault(tool.definition["name"], tool) is not tool:
                raise UsageError(f"Two types would both give {tool.definition['name']}. Rename one.")
    for old, new in aliases.items():
        if new not in tools:
            raise UsageError(f"The alias {old} points at {new}, which is no tool. {suggestion(new, tools)}")
        if old in tools:
            raise UsageError(f"The alias {old} is already a tool's name. Choose another.")
        current = tools[new].definition
        deprecated = {
            "name": old,
            "description": f"Deprecated: use {new}. {current['description']}",
            "inputSchema": current["inputSchema"] | {"deprecated": True},
        }
        tools[old] = ServedTool(current | deprecated, tools[new].run)
    return list(tools.values())


def _closed_object(properties: JsonObject, required: list[str]) -> JsonObject:
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def _without(record: JsonObject, field: str | None) -> JsonObject:
    return {name: value for name, value in record.items() if name != field}


def _content_of(entity: Entity) -> str | None:
    """The long text field, which lists leave out, unless it is also the record's id or name."""
    is_separate = entity.content_field not in (entity.id_field, entity.name_field)
    return entity.content_field if is_separate else None


def _record_schema(entity: Entity) -> JsonObject:
    required = [name for name in entity.schema.get("required", []) if name != _content_of(entity)]
    return entity.schema | {"required": required}


def _text(value: Json) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _title(entity: Entity, row: JsonObject) -> str:
    name, identity = row.get(entity.name_field or ""), _text(row[entity.id_field])
    return identity if name in (None, identity) else f"{name} ({identity})"


def _query_tool(entity: Entity) -> ServedTool:
    content = _content_of(entity)
    by = " or ".join(dict.fromkeys(filter(None, (entity.id_field, entity.name_field))))
    is_numbered = any(type(row[entity.id_field]) is int for row in entity.rows)
    identity = {
        "type": ["string", "integer"] if is_numbered else "string",
        "description": f"The {entity.type}'s {by}.",
    }
    properties = {
        "id": identity | {"examples": [row[entity.id_field] for row in entity.rows[:1]]},
        "includeContent": {
            "type": "boolean",
            "default": True,
            "description": f"Whether to include {content or 'long text'}.",
        },
        "contentLimit": {
            "type": "integer",
            "minimum": 0,
            "description": f"Cut {content or 'it'} to this many characters.",
        },
    }

    async def query(arguments: JsonObject) -> JsonObject:
        row = dict(_find(entity, _text(arguments["id"])))
        if not arguments.get("includeContent", True):
            row = _without(row, content)
        elif content and isinstance(row.get(content), str) and "contentLimit" in arguments:
            row[content] = row[content][: int(arguments["contentLimit"])]
        facts = [
            f"{name}: {_text(value)}" for name, value in _without(row, content).items() if value is not None
        ]
        body = ["", _text(row[content])] if content and row.get(content) else []
        return structured(row, "\n".join([f"{entity.type}: {_title(entity, row)}", *facts, *body]))

    definition = {
        "name": f"query_{snake(entity.type).strip('_')}",
        "description": f"Get one {entity.type} by its {by}. {entity.description}".strip(),
        "inputSchema": _closed_object(properties, ["id"]),
        "outputSchema": _record_schema(entity),
        "annotations": _READ_ONLY,
    }
    return ServedTool(definition, query)


def _find(entity: Entity, wanted: str) -> JsonObject:
    fields = [field for field in (entity.id_field, entity.name_field) if field]
    for fold in (str, str.casefold):
        for field in fields:
            found = [row for row in entity.rows if fold(_text(row.get(field))) == fold(wanted)]
            if found[1:]:
                titles = ", ".join(_title(entity, row) for row in found[:10])
                raise ToolFailure(f"More than one {entity.type} is called {wanted}. Give an id: {titles}")
            if found:
                return found[0]
    known = [_text(row[field]) for field in fields[::-1] for row in entity.rows[:2_000] if row.get(field)]
    raise ToolFailure(f"There is no {entity.type} {wanted}. {suggestion(wanted, known)}")


def _filters(entity: Entity) -> dict[str, tuple[str, JsonObject]]:
    """For each filter's name, the field that it reads and its schema."""
    filters = {}
    for field, shape in ((each.name, each.shape) for each in Schema(entity.schema).shape.fields):
        is_list = shape.kinds - {"null"} == {"array"}
        values = shape.at_index(shape.slot_count) if is_list else shape
        kinds = values.kinds - {"null"}
        if field == _content_of(entity) or not kinds or kinds & {"object", "array"}:
            continue
        names = type_names(kinds)
        schema: JsonObject = {"type": names if names[1:] else names[0]}
        if values.choices:
            schema["enum"] = [choice.value for choice in values.choices]
        schema["description"] = f"Only those whose {field} {'includes' if is_list else 'is'} this."
        if not is_list and (example := next((r[field] for r in entity.rows if r.get(field)), None)):
            schema["examples"] = [example]
        filters[f"{field}_is" if field in _PAGING else field] = (field, schema)
    return filters


def _list_tool(entity: Entity) -> ServedTool:
    filters, content = _filters(entity), _content_of(entity)

    async def list_rows(arguments: JsonObject) -> JsonObject:
        wanted = {filters[name][0]: value for name, value in arguments.items() if name in filters}
        words = arguments.get("search", "").casefold().split()
        rows = [row for row in entity.rows if _matches(row, wanted, words)]
        start = int(arguments.get("offset", 0))
        end = start + int(arguments.get("limit", DEFAULT_PAGE))
        page = [_without(row, content) for row in rows[start:end]]
        following = end if end < len(rows) else None
        lines = [
            f"{len(page)} of {len(rows)} {entity.type} records",
            *(f"- {_title(entity, r)}" for r in page),
        ]
        lines += [f"For more, pass offset {following}."] if following else []
        return structured({"items": page, "total": len(rows), "nextOffset": following}, "\n".join(lines))

    record = _record_schema(entity)
    definitions = {"$defs": record.pop("$defs")} if "$defs" in record else {}
    result = {
        "items": {"type": "array", "items": record | {"properties": _without(record["properties"], content)}},
        "total": {"type": "integer", "description": "How many match, on all pages."},
        "nextOffset": {
            "type": ["integer", "null"],
            "description": "The next page's offset, if there is one.",
        },
    }
    by = f", filtered by {', '.join(list(filters)[:8])}" if filters else ""
    definition = {
        "name": f"list_{snake(entity.type).strip('_')}",
        "description": f"List or search the {entity.type} records{by}. {entity.description}".strip(),
        "inputSchema": _closed_object({name: schema for name, (_, schema) in filters.items()} | _PAGING, []),
        "outputSchema": _closed_object(result, list(result)) | definitions,
        "annotations": _READ_ONLY,
    }
    return ServedTool(definition, list_rows)


def _matches(row: JsonObject, wanted: JsonObject, words: list[str]) -> bool:
    for field, value in wanted.items():
        stored = row.get(field)
        if not any(_equals(each, value) for each in (stored if isinstance(stored, list) else [stored])):
            return False
    text = " ".join(_text(value) for value in row.values() if value is not None).casefold() if words else ""
    return all(word in text for word in words)


def _equals(stored: Json, wanted: Json) -> bool:
    """`2024-01-31` also equals any time on that day, as pandas stores a date as a timestamp."""
    is_date = isinstance(wanted, str) and _DATE.fullmatch(wanted)
    return bool(stored == wanted or (is_date and isinstance(stored, str) and stored.startswith(f"{wanted}T")))
