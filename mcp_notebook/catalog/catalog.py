"""The tools of one server at one moment, and the names that reach them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

from mcp_notebook.catalog.prose import names_in, with_masked_prose
from mcp_notebook.catalog.tool import Tool
from mcp_notebook.collector import collecting_rarely
from mcp_notebook.errors import SchemaError, SchemaIssue, UnknownName
from mcp_notebook.masking import current, mask
from mcp_notebook.text.names import camel, distinct_names, snake, spelling_table, suggestion
from mcp_notebook.text.values import Json, brief

MOST_TOOLS = 20_000
LONGEST_NAME = 512


@dataclass(frozen=True, eq=False)
class Catalog:
    """Never changed: a new tool list makes a new catalog, so caches can go by identity."""

    server: str
    tools: dict[str, Tool]
    unlisted: tuple[SchemaIssue, ...] = ()
    """Entries of the tool list that could not be taken as tools at all."""
    instructions: str = ""
    """What the server says of how to use it, masked."""

    @classmethod
    @collecting_rarely()
    def read(
        cls,
        server: str,
        definitions: Sequence[Json],
        set_aside: Mapping[str, str] = {},
        instructions: str = "",
    ) -> Catalog:
        """`set_aside` has the tools that must not be called, each with the reason."""
        if len(definitions) > MOST_TOOLS:
            raise SchemaError(f"{server} lists {len(definitions):,} tools, over the limit of {MOST_TOOLS:,}.")
        current().spare(chain([server], names_in(list(definitions))))
        tools: dict[str, Tool] = {}
        unlisted = []
        for number, definition in enumerate(definitions, start=1):
            name = definition.get("name") if isinstance(definition, dict) else None
            if not isinstance(name, str) or not 0 < len(name) <= LONGEST_NAME:
                cause = f"expected a name of 1 to {LONGEST_NAME} characters, got {brief(name)}"
                unlisted.append(SchemaIssue(f"tool number {number}", "/name", cause))
            elif not name.isprintable():
                cause = f"{name!a} holds a character that cannot be printed"
                unlisted.append(SchemaIssue(f"tool number {number}", "/name", cause))
            elif name in set_aside:
                unlisted.append(SchemaIssue(name, "/inputSchema", f"is set aside: {set_aside[name]}"))
            elif name in tools:
                unlisted.append(SchemaIssue(name, "/name", "is listed twice. The first one is used"))
            else:
                tools[name] = Tool.read(definition)
        return cls(server, tools, tuple(unlisted), mask(instructions))

    def masked_again(self) -> Catalog:
        """This catalog, or a new one if its prose holds a secret that has become known since."""
        served = [tool.served for tool in self.tools.values()]
        current().spare(chain([self.server], names_in(served)))
        instructions = mask(self.instructions)
        is_same = all(with_masked_prose(tool.served) == tool.definition for tool in self.tools.values())
        if is_same and instructions == self.instructions:
            return self
        return replace(self, tools=Catalog.read(self.server, served).tools, instructions=instructions)

    @cached_property
    def problems(self) -> tuple[SchemaIssue, ...]:
        return (*self.unlisted, *(p for tool in self.tools.values() for p in tool.problems))

    @cached_property
    def identifiers(self) -> dict[str, str]:
        """What each tool is called in code, by its wire name."""
        return distinct_names(self.tools, camel)

    @cached_property
    def notices(self) -> list[str]:
        """A sentence for each tool whose name had to give way to another's."""
        return [
            f"{name} is called {identifier} in code, since another tool also becomes {camel(name)}."
            for name, identifier in sorted(self.identifiers.items())
            if identifier != camel(name)
        ]

    @cached_property
    def spellings(self) -> dict[str, str]:
        return spellings_for(self.identifiers)

    def find(self, name: str) -> Tool:
        """The tool, by its wire, camelCase or snake_case name."""
        if name not in self.spellings:
            advice = suggestion(name, self.identifiers.values())
            raise UnknownName(f"{self.server} has no tool {name}. {advice}")
        return self.tools[self.spellings[name]]


def spellings_for(identifiers: dict[str, str]) -> dict[str, str]:
    """The wire name for each way to spell it, given each wire name's identifier."""
    table = spelling_table(identifiers, camel, snake)
    chosen = {identifier: name for name, identifier in identifiers.items()}
    return table | chosen | {name: name for name in identifiers}
