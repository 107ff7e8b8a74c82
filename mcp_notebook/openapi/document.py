"""The OpenAPI 3.0 document for a selection of tools. It describes the gateway's POST routes."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from urllib.parse import quote

from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.names import distinct_names, pascal
from mcp_notebook.catalog.selection import Part
from mcp_notebook.catalog.values import Json, JsonObject, pointer_to
from mcp_notebook.openapi.findings import Note, locate
from mcp_notebook.openapi.operations import SCHEMAS, Operation, ServerOperations, component_key
from mcp_notebook.version import VERSION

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
        parts: Sequence[Part],
        operations_of: Callable[[Catalog, str], ServerOperations] = ServerOperations,
    ) -> None:
        self.parts = sorted(parts, key=lambda part: part.catalog.server)
        prefixes = distinct_names((part.catalog.server for part in self.parts), pascal)
        self.servers: dict[str, list[Operation]] = {}
        self.prefixes: dict[str, str] = {}
        taken: set[str] = set()
        for part in self.parts:
            server = operations_of(part.catalog, prefixes[part.catalog.server])
            if len(parts) > 1:
                while not taken.isdisjoint(server.type_names):  # `a` with `b_c`, and `a_b` with `c`
                    server = operations_of(part.catalog, f"{server.prefix}_")
                taken |= server.type_names
            tools = sorted(part.tools, key=lambda tool: tool.name)
            self.servers[part.catalog.server] = [server.operation(tool) for tool in tools]
            self.prefixes[part.catalog.server] = server.prefix
        self.operations = [op for operations in self.servers.values() for op in operations]

    @cached_property
    def json(self) -> JsonObject:
        paths: JsonObject = {}
        schemas: JsonObject = {}
        for operation in self.operations:
            for name, body in operation.schemas.items():
                schemas.setdefault(component_key(name), body)
            if operation.inputs:
                path = route(operation.server, operation.tool.name)
                if path in paths:
                    path = route(operation.server, operation.tool.name, exact=True)
                paths[path] = {"post": _post(operation, path.removeprefix("/tools/"))}
        return {
            "openapi": "3.0.3",
            "info": {"title": ", ".join(self.servers) or "No servers", "version": VERSION},
            "paths": paths,
            "components": {"schemas": schemas, "responses": {"Failure": _FAILURE}},
        }

    def notes(self, operation: Operation) -> list[Note]:
        """What each rule did for one tool."""
        notes = []
        for field, side in (("inputSchema", operation.inputs), ("outputSchema", operation.outputs)):
            for component, name in side.items():
                root = SCHEMAS[1:] + component_key(name)
                places = dict(_objects(component.body, root))
                notes += locate(component.findings, field, places, root)
        return notes


def _objects(value: Json, pointer: str) -> Iterator[tuple[int, str]]:
    """The identity and the pointer of each object in a value."""
    if isinstance(value, dict):
        yield id(value), pointer
    if isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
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
        "requestBody": {
            "required": operation.tool.needs_arguments,
            "content": body(operation.params_name),
        },
        "responses": {
            "200": {"description": "The tool's result.", "content": body(result)},
            "4XX": {"$ref": "#/components/responses/Failure"},
            "5XX": {"$ref": "#/components/responses/Failure"},
        },
    }
