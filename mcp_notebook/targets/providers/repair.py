"""Repairs a tool for a provider, and restores the arguments that its model writes."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from mcp_notebook.catalog.tool import Tool
from mcp_notebook.errors import SchemaError, ValidationIssue
from mcp_notebook.targets.providers.changes import Change
from mcp_notebook.targets.providers.decoding import Decoder
from mcp_notebook.targets.providers.refusals import schema_refusals
from mcp_notebook.targets.providers.sizes import subschemas
from mcp_notebook.targets.providers.table import Provider
from mcp_notebook.targets.providers.writer import Position, Writer
from mcp_notebook.text.names import fingerprint
from mcp_notebook.text.values import Json, JsonObject, sendable

LONGEST_FUNCTION_NAME = 64


class Link(NamedTuple):
    """A part of a tool's definition, where it is in the provider's, and what was done to it."""

    source: str
    target: str
    changes: list[Change]


@dataclass(frozen=True, eq=False)
class RepairedTool:
    provider: Provider
    name: str
    description: str
    schema: JsonObject
    _decoder: Decoder
    _positions: list[Position] | None
    """`None` if the schema is sent as it stands."""

    @cached_property
    def definition(self) -> JsonObject:
        """What the provider is sent."""
        return dict(sendable(self.provider.declare(self.name, self.description, self.schema)))

    @cached_property
    def links(self) -> list[Link]:
        base, parts = self.provider.schema_pointer, list(subschemas(self.schema))
        if self._positions is None:
            return [Link(f"/inputSchema{part.pointer}", base + part.pointer, []) for part in parts]
        sources = {id(position.schema): position for position in self._positions}
        found = ((part, sources[id(part.raw)]) for part in parts if id(part.raw) in sources)
        return [
            Link(f"/inputSchema{position.source}", base + part.pointer, position.changes)
            for part, position in found
            if position.source is not None
        ]

    def restore(self, arguments: Json) -> tuple[Json, list[ValidationIssue]]:
        """A model's arguments as the tool's own schema has them, and every reason why that failed."""
        issues: list[ValidationIssue] = []
        try:
            return self._decoder.decode(arguments, (), issues), issues
        except RecursionError:
            return {}, [ValidationIssue((), "is nested too deeply")]


def repair(server: str, tool: Tool, provider: Provider) -> RepairedTool:
    if tool.input is None:
        raise SchemaError(
            f"{tool.name} cannot be converted for a provider, as its schema is unsound.", tool.problems
        )
    named = (provider, _function_name(server, tool.name, provider), tool.description)
    document = tool.input.document
    must_inline = provider.inlines_references and any(part.has("$ref") for part in subschemas(document))
    if provider.takes_any_schema and isinstance(document, dict) and not must_inline:
        refused = {finding.rule for finding in schema_refusals(tool, provider)}
        if refused <= {"root-properties"} or (refused == {"root-type"} and "type" not in document):
            given = {keyword: value for keyword, value in document.items() if keyword != "$schema"}
            return RepairedTool(*named, {"type": "object", "properties": {}} | given, Decoder(), None)
    writer = Writer(provider, tool.input.shapes)
    return RepairedTool(*named, *writer.arguments(tool.arguments), writer.positions)


def _function_name(server: str, tool: str, provider: Provider) -> str:
    """`server__tool` where that is legal and can mean nothing else; or else with a fingerprint."""
    plain = f"{server}__{tool}"
    legal = re.sub(r"[^A-Za-z0-9_-]", "_", plain)
    legal = legal if re.match(provider.tool_name, legal) else f"_{legal}"  # as for a leading digit
    if legal == plain and len(plain) <= LONGEST_FUNCTION_NAME and "__" not in f"{server}_":
        return plain
    suffix = "_" + fingerprint(f"{server}\0{tool}")
    return legal[: LONGEST_FUNCTION_NAME - len(suffix)] + suffix
