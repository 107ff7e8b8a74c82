"""The schema of a Python type or function, made as `@tool` makes it."""

import functools
import inspect
import typing
from typing import Any

from mcp_notebook.errors import SchemaError
from mcp_notebook.sources.local.annotations import UNSUPPORTED, adapter_for, schema_of
from mcp_notebook.sources.local.functions import FunctionTool
from mcp_notebook.text.values import JsonObject


def is_function(value: object) -> bool:
    return inspect.isroutine(value) or isinstance(value, functools.partial)


def is_type(value: object) -> bool:
    """A class, or an annotation such as `list[Pet]`, `Cat | Dog` or a `type` alias."""
    is_from_typing = type(value).__module__ in ("typing", "typing_extensions")
    return isinstance(value, type) or typing.get_origin(value) is not None or is_from_typing


def name_of_type(annotation: object) -> str:
    """`list[Pet]` answers to the name `list`, which is not its own."""
    is_named = typing.get_origin(annotation) is None
    return getattr(annotation, "__name__", "Schema") if is_named else "Schema"


def function_definition(function: Any) -> JsonObject:
    return FunctionTool(function).served().definition


def type_schema(annotation: object) -> JsonObject:
    try:
        return schema_of(adapter_for(annotation), "validation")
    except UNSUPPORTED as error:
        cause = str(error).partition("\n")[0].partition(". ")[0].removesuffix(".")
        raise SchemaError(
            f"{inspect.formatannotation(annotation)} has no JSON Schema: {cause}. "
            "Use JSON types, enums, dataclasses, TypedDicts and pydantic models."
        ) from error
