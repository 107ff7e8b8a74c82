"""JSON Schemas from Python annotations, by pydantic."""

import dataclasses
import sys
import typing
import warnings
from typing import Any

import pydantic
import typing_extensions
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode

from mcp_notebook.text.values import JsonObject

UNSUPPORTED = (pydantic.PydanticUserError, pydantic.PydanticUndefinedAnnotation, NameError, TypeError)


class _PlainSchemas(GenerateJsonSchema):
    """Leaves out titles that repeat a name, and describes a Decimal as a number."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def decimal_schema(self, schema: Any) -> JsonObject:
        bounds = {key: float(schema[key]) for key in ("le", "ge", "lt", "gt", "multiple_of") if key in schema}
        return self.float_schema({"type": "float", **bounds})  # type: ignore[typeddict-item]

    def literal_schema(self, schema: Any) -> JsonObject:
        generated = super().literal_schema(schema)
        if "const" in generated:
            generated["enum"] = [generated.pop("const")]
        return generated

    def default_schema(self, schema: Any) -> JsonObject:
        generated = super().default_schema(schema)
        if generated.get("type") == "number" and isinstance(generated.get("default"), str):
            generated["default"] = float(generated["default"])
        return generated

    def sort(self, value: JsonObject, parent_key: str | None = None) -> JsonObject:
        first = {key: value[key] for key in ("type", "description", "properties") if key in value}
        return first | {key: value[key] for key in sorted(value, reverse=True)}


def adapter_for(annotation: Any) -> pydantic.TypeAdapter[Any]:
    _backport_typed_dicts(annotation, set())
    with warnings.catch_warnings():
        # pydantic warns of `Field(alias=…)` outside a model, and we check each annotation on its own.
        warnings.filterwarnings("ignore", message=".*attribute with value")
        return pydantic.TypeAdapter(annotation)


def schema_of(adapter: pydantic.TypeAdapter[Any], mode: JsonSchemaMode) -> JsonObject:
    schema = adapter.json_schema(mode=mode, schema_generator=_PlainSchemas)
    schema.pop("title", None)
    if set(schema) == {"$ref", "$defs"}:  # a recursive model; older protocols need a top-level `type`
        definition = schema["$defs"][schema["$ref"].rpartition("/")[2]]
        schema |= {"type": definition["type"]} if "type" in definition else {}
    return schema


def _backport_typed_dicts(annotation: Any, seen: set[type]) -> None:
    """Before Python 3.12 pydantic refuses `typing.TypedDict`, so each gets a `typing_extensions` copy."""
    for argument in typing.get_args(annotation):
        _backport_typed_dicts(argument, seen)
    is_typed_dict = typing.is_typeddict(annotation)
    is_record = isinstance(annotation, type) and (is_typed_dict or dataclasses.is_dataclass(annotation))
    if not is_record or annotation in seen:
        return
    seen.add(annotation)
    hints = typing.get_type_hints(annotation, localns={annotation.__name__: annotation}, include_extras=True)
    for hint in hints.values():
        _backport_typed_dicts(hint, seen)
    if is_typed_dict and sys.version_info < (3, 12):
        required = annotation.__required_keys__
        optional: Any = typing.NotRequired
        is_marked = {k: typing.get_origin(v) in (typing.Required, optional) for k, v in hints.items()}
        fields = {k: v if k in required or is_marked[k] else optional[v] for k, v in hints.items()}
        copy = typing_extensions.TypedDict(annotation.__name__, fields)  # type: ignore[misc]
        copy.__doc__ = annotation.__doc__
        annotation.__get_pydantic_core_schema__ = staticmethod(
            lambda _, handler: handler.generate_schema(copy)
        )
