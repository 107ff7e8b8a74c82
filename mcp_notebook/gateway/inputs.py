"""Python values on their way into a script, and their types there."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.selection import Selection
from mcp_notebook.errors import UsageError, ValidationIssue
from mcp_notebook.schema.inference import infer_schema
from mcp_notebook.session.result import Result
from mcp_notebook.targets.cache import TypeCache
from mcp_notebook.text.conversion import is_table, plain_json, rows_of
from mcp_notebook.text.names import is_python_name
from mcp_notebook.text.values import JsonObject

_SAMPLED_ITEMS = 2_000
_MOST_LITERALS = 300
_LONGEST_LITERAL = 200
_ANY_STRINGS = "type Loose<T> = T extends string ? any : { [K in keyof T]: Loose<T[K]> };"


def as_inputs(values: Mapping[str, object]) -> JsonObject:
    """A result passes as its `.value`, and a DataFrame as its rows."""
    inputs = {}
    issues: list[ValidationIssue] = []
    for name, given in values.items():
        if not is_python_name(name):
            raise UsageError(f"{name} cannot be a variable's name. An input needs a plain one.")
        value = given.value if isinstance(given, Result) else given
        inputs[name] = rows_of(value, name) if is_table(value) else plain_json(value, issues, (name,))
    if issues:
        raise UsageError(f"A script takes JSON values only. {issues[0]}")
    return inputs


def input_types(inputs: JsonObject, *, literal: bool = False) -> str:
    """A module that exports `Inputs`. With `literal`, a string's type is the values that it has there."""
    sample = {name: v[:_SAMPLED_ITEMS] if isinstance(v, list) else v for name, v in inputs.items()}
    if literal:
        builder = _literal_builder()(schema_uri=None)
        builder.add_object(sample)
        schema = builder.to_schema()
    else:
        schema = infer_schema([sample])
    catalog = Catalog.read("cell", [{"name": "inputs", "inputSchema": schema}])
    declarations = TypeCache().module([Selection(catalog)], "wire").declarations
    # An empty list has no item type. Whether a cell compiles should not turn on that.
    declarations = re.sub(r"(?<=[ (])unknown\[\]", "any[]", declarations)
    return f"{declarations}export type Inputs = CellInputsParams;"


def with_any_strings(types: str) -> str:
    """Such a module, in which no use of a string is an error."""
    return f"{types.removesuffix('CellInputsParams;')}Loose<CellInputsParams>;\n{_ANY_STRINGS}"


@cache
def _literal_builder() -> Any:
    from genson import SchemaBuilder
    from genson.schema.strategies import String

    class Literals(String):  # type: ignore[misc]
        def __init__(self, node_class: object) -> None:
            super().__init__(node_class)
            self._seen: dict[str, None] = {}

        def add_object(self, text: str) -> None:
            self._seen[text] = None

        def to_schema(self) -> JsonObject:
            are_few = len(self._seen) <= _MOST_LITERALS and max(map(len, self._seen)) <= _LONGEST_LITERAL
            return {"type": "string"} | ({"enum": list(self._seen)} if are_few else {})

    class Builder(SchemaBuilder):  # type: ignore[misc]
        EXTRA_STRATEGIES = (Literals,)

    return Builder
