"""One type of record: its rows, its schema, and which fields identify it and hold its content."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from mcp_notebook.errors import UsageError
from mcp_notebook.schema.inference import infer_schema
from mcp_notebook.text.conversion import rows_of
from mcp_notebook.text.names import snake, suggestion
from mcp_notebook.text.values import JsonObject

_SETTINGS = ("records", "description", "id", "name", "content", "model")
_CONTENT_FIELDS = ("content", "body", "text", "description", "summary", "bio", "notes")
_LONG_TEXT = 200


@dataclass(frozen=True, slots=True)
class Entity:
    type: str
    description: str
    rows: list[JsonObject]
    schema: JsonObject
    id_field: str
    name_field: str | None
    content_field: str | None


def read_entity(type_name: str, given: Any) -> Entity:
    settings = dict(given) if isinstance(given, Mapping) else {"records": given}
    for key in settings:
        if key not in _SETTINGS:
            raise UsageError(f"{type_name} has no setting {key}. {suggestion(str(key), _SETTINGS)}")
    rows = rows_of(settings.get("records"), type_name)
    if settings.get("model"):
        rows, schema = _validated(type_name, rows, settings["model"])
    else:
        schema = infer_schema(rows) if rows else {"type": "object"}
    fields = schema.setdefault("properties", {})

    def field(setting: str, *usual: str) -> str | None:
        chosen = settings.get(setting)
        if chosen is not None and chosen not in fields and rows:
            raise UsageError(f"{type_name} has no field {chosen}. {suggestion(chosen, fields)}")
        found = (name for wanted in usual for name in fields if snake(name) == wanted)
        return chosen or next(found, None)

    name_field = field("name", "name", "title", f"{snake(type_name)}_name", "label", "index")
    id_field = field("id", "id", "_id", f"{snake(type_name)}_id", "key", "slug", "code")
    if id_field is None:
        id_field = name_field if name_field and _is_unique(rows, name_field) else "id"
        if id_field == "id":
            rows = [{"id": number} | row for number, row in enumerate(rows, start=1)]
            schema["properties"] = {"id": {"type": "integer"}} | fields
    if not _is_unique(rows, id_field):
        raise UsageError(
            f"The field {id_field} cannot identify a {type_name}: some values are missing or repeated. "
            'Name another with {"records": …, "id": "FIELD"}.'
        )
    long_texts = (
        n for n in fields if any(isinstance(r.get(n), str) and len(r[n]) > _LONG_TEXT for r in rows)
    )
    content_field = field("content", *_CONTENT_FIELDS) or next(long_texts, None)
    description = settings.get("description") or ""
    return Entity(type_name, description, rows, schema, id_field, name_field, content_field)


def _is_unique(rows: list[JsonObject], field: str) -> bool:
    return len({str(row[field]) for row in rows if row.get(field) is not None}) == len(rows)


def _validated(type_name: str, rows: list[JsonObject], model: Any) -> tuple[list[JsonObject], JsonObject]:
    from pydantic import ValidationError

    from mcp_notebook.sources.local.annotations import UNSUPPORTED, adapter_for, schema_of

    try:
        adapter = adapter_for(model)
        schema = schema_of(adapter, "serialization")
    except UNSUPPORTED as error:
        raise UsageError(
            f"The model of {type_name} must be a pydantic model, dataclass or TypedDict."
        ) from error
    if "$ref" in schema:
        schema |= schema["$defs"][schema.pop("$ref").rpartition("/")[2]]
    checked = []
    for number, row in enumerate(rows):
        try:
            checked.append(adapter.dump_python(adapter.validate_python(row), by_alias=True))
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"]))
            raise UsageError(
                f"{type_name}[{number}].{where} does not fit its model: {first['msg']}."
            ) from error
    return rows_of(checked, type_name), schema
