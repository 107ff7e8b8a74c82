"""`schema_of`, and how a value that is held in Python becomes a schema or tools."""

from typing import NamedTuple

from mcp_notebook.api.tools import ToolProxy
from mcp_notebook.errors import UsageError
from mcp_notebook.session.session import Session
from mcp_notebook.sources.local.definitions import as_json, holds_definitions
from mcp_notebook.targets.typescript.to_schema import to_schema
from mcp_notebook.text.doors import option
from mcp_notebook.text.values import Json, JsonObject


class Described(NamedTuple):
    document: Json
    """A schema, a tool or a list of tools."""
    is_code: bool = False
    """Whether it was made from classes or functions, whose names the types should keep."""
    type_name: str | None = None


def describe(source: object) -> Described:
    from mcp_notebook.sources.local import python_types  # pydantic is slow to import

    def definition(each: object) -> object:
        if isinstance(each, ToolProxy):
            return each._current()[1].served
        if not python_types.is_function(each):
            return each
        return {k: v for k, v in python_types.function_definition(each).items() if k != "_meta"}

    if isinstance(source, ToolProxy) or python_types.is_function(source):
        return Described(as_json(definition(source)), python_types.is_function(source))
    if python_types.is_type(source):
        return Described(python_types.type_schema(source), True, python_types.name_of_type(source))
    if isinstance(source, list | tuple) and holds_definitions(tools := list(map(definition, source))):
        return Described(as_json(tools), all(map(python_types.is_function, source)))
    if isinstance(source, dict | bool) or holds_definitions(source):
        return Described(as_json(source))
    raise UsageError(
        f"A value of type {type(source).__name__} has no schema. Give a class, a type annotation, "
        "a function, a schema as a dict, or a list of tools."
    )


def schema_of(
    session: Session, source: object, language: str | None = None, name: str | None = None
) -> JsonObject:
    """The JSON Schema of a Python type, or of a function's parameters, as `@tool` makes it.

    With `language="typescript"`, `source` is text, and the schema is that of the type `name` in it,
    or of the last exported type. What the schema cannot hold is printed, and noted in its `$comment`.
    """
    if language not in (None, "python", "typescript"):
        raise UsageError(f"language is python or typescript, not {language!r}.")
    if language == "typescript":
        if not isinstance(source, str):
            raise UsageError("TypeScript is given as text. For a file, pass Path(file).read_text().")
        _, schema, warnings = to_schema(source, name)
        for warning in warnings:
            session.console.tell(f"Warning: {warning}")
        return schema | ({"$comment": "\n".join(map(str, warnings))} if warnings else {})
    if isinstance(source, str):
        raise UsageError(
            f"For TypeScript source, add {option('language', 'typescript')}. "
            "A Python type is given as itself, not as text."
        )
    if name is not None:
        raise UsageError("name chooses among the types in TypeScript source. Leave it out for Python.")
    document = describe(source).document
    found = document.get("inputSchema", document) if isinstance(document, dict) else None
    if not isinstance(found, dict) or (found is document and holds_definitions(document)):
        raise UsageError("schema_of takes one type, function or tool.")
    return found
