"""A server's tools as OpenAPI operations, with every schema named."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.tool import INFERRED_KEY, PARSED_KEY, Tool
from mcp_notebook.catalog.user_types import UserTypes
from mcp_notebook.schema.node import Node
from mcp_notebook.targets.openapi.converter import Component, Converter
from mcp_notebook.targets.openapi.naming import RESERVED, as_written, name_definitions, own_name
from mcp_notebook.text.names import distinct_names, pascal
from mcp_notebook.text.phrases import counted
from mcp_notebook.text.values import JsonObject

SCHEMAS = "#/components/schemas/"
_NOT_IN_A_KEY = re.compile(r"[^A-Za-z0-9_]")


def component_key(type_name: str) -> str:
    """OpenAPI allows only ASCII in a component's key. No type name has a dash, so escapes cannot collide."""
    return _NOT_IN_A_KEY.sub(lambda match: f"-{ord(match[0]):x}-", type_name)


@dataclass(frozen=True, slots=True)
class Operation:
    server: str
    tool: Tool
    params_name: str
    result_name: str
    inputs: dict[Component, str]
    """The parameters' schema and the definitions it uses, with their type names; empty if unsound."""
    outputs: dict[Component, str]
    in_results: frozenset[str] = frozenset()
    """The definitions that its server's results use. Parameters share their types, and so their names."""
    is_plain: bool = False
    """Whether the choices of a union take none of each other's keys, in parameters as in results."""

    @property
    def schemas(self) -> dict[str, JsonObject]:
        """Every schema that the operation needs, by type name."""
        return {name: part.body for part, name in (self.inputs | self.outputs).items()}

    @property
    def caution(self) -> str | None:
        """The comment above an inferred result type."""
        count = self.tool.meta(INFERRED_KEY)
        if not isinstance(count, int):
            return None
        read = " read with parse=" if self.tool.meta(PARSED_KEY) else ""
        return f"{self.result_name} is inferred from {counted(count, 'result')}{read}, not promised."


class ServerOperations:
    """Converts each tool when it is first asked for. Names do not depend on that order."""

    def __init__(self, catalog: Catalog, prefix: str) -> None:
        self.catalog = catalog
        self.prefix = prefix
        stems = distinct_names(catalog.tools, pascal)
        self._stems = {tool: prefix + stems[name] for name, tool in catalog.tools.items()}
        self._operations: dict[Tool, Operation] = {}

    def operation(self, tool: Tool) -> Operation:
        if self._is_named_with_others(tool):
            return self._with_references[tool]
        if tool not in self._operations:
            self._operations[tool] = _named(self.catalog.server, tool, self._stems[tool], convert(tool), {})
        return self._operations[tool]

    @cached_property
    def type_names(self) -> set[str]:
        shared = (name for op in self._with_references.values() for name in op.schemas)
        return {*_root_names(self._stems), *shared}

    @cached_property
    def _with_references(self) -> dict[Tool, Operation]:
        tools = list(filter(self._is_named_with_others, self._stems))
        user_types = self.catalog if isinstance(self.catalog, UserTypes) else None
        return _together(self.catalog.server, tools, self.prefix, self._stems, user_types)

    def _is_named_with_others(self, tool: Tool) -> bool:
        return _has_references(tool) or isinstance(self.catalog, UserTypes)


def operation_alone(tool: Tool) -> Operation:
    """A tool apart from any server, so that its types have short names."""
    return _together("", [tool], "", {tool: pascal(tool.name)})[tool]


def _together(
    server: str, tools: list[Tool], prefix: str, stems: dict[Tool, str], user_types: UserTypes | None = None
) -> dict[Tool, Operation]:
    """Tools that use definitions are converted together, since they compete for names."""
    returned = (node for tool in tools if tool.output for node in tool.output.nodes)
    in_results = frozenset(own_name(node.ref) for node in returned if node.ref)
    is_plain = user_types is not None
    converted = {tool: convert(tool, in_results, is_plain=is_plain) for tool in tools}
    roots: dict[Component, str] = {}
    owners: dict[Component, str] = {}
    for tool, sides in converted.items():
        for side, components in sides.items():
            roots |= dict.fromkeys(components[:1], stems[tool] + side)
            owners |= dict.fromkeys(components[1:], stems[tool])
        if user_types and user_types.is_root(tool) and as_written(tool.name) not in RESERVED:
            roots |= dict.fromkeys(sides["Params"][:1], as_written(tool.name))
    taken = {*_root_names(stems), *roots.values()}
    names = roots | name_definitions(prefix, owners, roots, taken, as_written if user_types else pascal)
    resolve_references(names)
    return {
        tool: replace(
            _named(server, tool, stems[tool], sides, names), in_results=in_results, is_plain=is_plain
        )
        for tool, sides in converted.items()
    }


def _root_names(stems: dict[Tool, str]) -> set[str]:
    return {stem + side for stem in stems.values() for side in ("Params", "Result")}


def _named(
    server: str, tool: Tool, stem: str, sides: dict[str, list[Component]], names: dict[Component, str]
) -> Operation:
    inputs, outputs = (
        {component: names.get(component, stem + side) for component in components}
        for side, components in sides.items()
    )
    params_name = next(iter(inputs.values()), f"{stem}Params")
    return Operation(server, tool, params_name, f"{stem}Result", inputs, outputs)


def resolve_references(names: dict[Component, str]) -> None:
    """Fill in each `$ref`, now that its target has a name."""
    for component in names:
        for reference, target in component.references:
            reference["$ref"] = SCHEMAS + component_key(names[target])


def _has_references(tool: Tool) -> bool:
    return any(schema and schema.has_references for schema in (tool.input, tool.output))


def convert(
    tool: Tool, in_results: frozenset[str] = frozenset(), *, is_plain: bool = False, explains: bool = False
) -> dict[str, list[Component]]:
    """The components of the tool's parameters and of its result, always in the same order."""

    def is_shared(node: Node) -> bool:
        return is_plain or (bool(node.pointer) and own_name(node) in in_results)

    sides = {
        "Params": (tool.input, tool.input_names, is_shared),
        "Result": (tool.output, tool.output_names, lambda _: True),
    }
    return {
        side: Converter(schema, names, is_in_result=is_in_result, explains=explains).components
        if schema and names
        else []
        for side, (schema, names, is_in_result) in sides.items()
    }
