"""The OpenAPI 3.0 document for a selection of tools. It describes the gateway's POST routes."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from urllib.parse import quote

from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.selection import Selection
from mcp_notebook.catalog.tool import Tool
from mcp_notebook.catalog.user_types import UserTypes
from mcp_notebook.installation import VERSION
from mcp_notebook.targets.openapi.notes import Note, locate
from mcp_notebook.targets.openapi.operations import (
    SCHEMAS,
    Operation,
    ServerOperations,
    component_key,
    convert,
)
from mcp_notebook.text.names import distinct_names, pascal
from mcp_notebook.text.values import Json, JsonObject, entries_of, pointer_to

_FAILURE: JsonObject = {
    "description": (
        "400: the arguments do not fit, or hold a name that the schema neither lists nor invites. "
        "403, 404, 413: the request was refused. 409: the tool reported a failure. "
        "502, 504: the server went away, or did not answer in time."
    ),
    "content": {
        "application/json": {
            "schema": {
                "type": "object",
                "required": ["error"],
                "properties": {
                    "error": {
                        "type": "object",
                        "required": ["kind", "message", "tool", "details"],
                        "properties": {
                            "kind": {"type": "string"},
                            "message": {"type": "string"},
                            "tool": {"type": "string", "nullable": True},
                            "details": {},
                        },
                    }
                },
            }
        }
    },
}


def route(server: str, tool: str, *, exact: bool = False) -> str:
    """A tool's path. The `exact` form escapes underscores that could be taken for the separator."""
    head = quote(server, safe="")
    if exact and "__" in f"{head}_":
        head = head.replace("_", "%5F")
    return f"/tools/{head}__{quote(tool, safe='')}"


class Document:
    def __init__(
        self,
        selections: Sequence[Selection],
        operations_of: Callable[[Catalog, str], ServerOperations] = ServerOperations,
    ) -> None:
        self.selections = sorted(selections, key=lambda selection: selection.catalog.server)
        prefixes = distinct_names((selection.catalog.server for selection in self.selections), pascal)
        self._sources: list[tuple[ServerOperations, list[Tool]]] = []
        self.prefixes: dict[str, str] = {}
        taken: set[str] = set()
        for selection in self.selections:
            prefix = "" if isinstance(selection.catalog, UserTypes) else prefixes[selection.catalog.server]
            server = operations_of(selection.catalog, prefix)
            if len(selections) > 1:
                while not taken.isdisjoint(server.type_names):  # `a` with `b_c`, and `a_b` with `c`
                    server = operations_of(selection.catalog, f"{server.prefix}_")
                taken |= server.type_names
            self._sources.append((server, sorted(selection.tools, key=lambda tool: tool.name)))
            self.prefixes[selection.catalog.server] = server.prefix

    @cached_property
    def type_names(self) -> set[str]:
        """The names of all the servers' types, whether or not their tools are selected."""
        names = [server.type_names for server, _ in self._sources]
        # Not copied for one server, since each of its tools may have a document of its own.
        return names[0] if len(names) == 1 else set().union(*names)

    @cached_property
    def servers(self) -> dict[str, list[Operation]]:
        return {s.catalog.server: list(map(s.operation, tools)) for s, tools in self._sources}

    @cached_property
    def operations(self) -> list[Operation]:
        return [operation for operations in self.servers.values() for operation in operations]

    @cached_property
    def json(self) -> JsonObject:
        return self._describe(self.operations)

    def slices(self, size: int) -> Iterator[JsonObject]:
        """The same document in pieces of some tools each, converted as they are asked for."""
        operations = (s.operation(tool) for s, tools in self._sources for tool in tools)
        while batch := list(islice(operations, size)):
            yield self._describe(batch)

    def _describe(self, operations: list[Operation]) -> JsonObject:
        paths: JsonObject = {}
        schemas: JsonObject = {}
        for operation in operations:
            for name, body in operation.schemas.items():
                schemas.setdefault(component_key(name), body)
            if operation.inputs:
                path = route(operation.server, operation.tool.name)
                if path in paths:
                    path = route(operation.server, operation.tool.name, exact=True)
                paths[path] = {"post": _post(operation, path.removeprefix("/tools/"))}
        return {
            "openapi": "3.0.3",
            "info": {"title": ", ".join(self.prefixes) or "No servers", "version": VERSION},
            "paths": paths,
            "components": {"schemas": schemas, "responses": {"Failure": _FAILURE}},
        }

    def notes(self, operation: Operation) -> list[Note]:
        """What each rule did for one tool. It is converted again, since few tools are ever asked."""
        sides = (("inputSchema", operation.inputs), ("outputSchema", operation.outputs))
        explained = convert(
            operation.tool, operation.in_results, is_plain=operation.is_plain, explains=True
        ).values()
        notes = []
        for (field, names), components in zip(sides, explained, strict=True):
            for component, name in zip(components, names.values(), strict=True):
                root = SCHEMAS[1:] + component_key(name)
                places = dict(_objects(component.body, root))
                notes += locate(component.applied, field, places, root)
        return notes


def _objects(value: Json, pointer: str) -> Iterator[tuple[int, str]]:
    """The identity and the pointer of each object in a value."""
    if isinstance(value, dict):
        yield id(value), pointer
    for step, item in entries_of(value):
        yield from _objects(item, pointer_to([step], pointer))


def _post(operation: Operation, identifier: str) -> JsonObject:
    def body(type_name: str | None) -> JsonObject:
        schema = {"$ref": SCHEMAS + component_key(type_name)} if type_name else {}
        return {"application/json": {"schema": schema}}

    result = operation.result_name if operation.outputs else None
    description = operation.tool.description
    return {
        "operationId": identifier,
        **({"description": description} if description else {}),
        "requestBody": {"required": operation.tool.needs_arguments, "content": body(operation.params_name)},
        "responses": {
            "200": {"description": "The tool's result.", "content": body(result)},
            "4XX": {"$ref": "#/components/responses/Failure"},
            "5XX": {"$ref": "#/components/responses/Failure"},
        },
    }
