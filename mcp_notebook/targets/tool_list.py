"""Tools as their server defines them."""

from collections.abc import Sequence

from mcp_notebook.catalog.selection import Selection
from mcp_notebook.catalog.tool import Tool
from mcp_notebook.schema.properties import Properties
from mcp_notebook.targets.cache import TypeCache
from mcp_notebook.targets.json_lines import JsonLines
from mcp_notebook.targets.links import Linked, Links, spans_of
from mcp_notebook.targets.target import Target
from mcp_notebook.text.values import JsonObject, pretty


def schemas_of(tool: Tool) -> JsonObject:
    fields = ("inputSchema", "outputSchema")
    return {field: tool.definition[field] for field in fields if field in tool.definition}


def _write(types: TypeCache, selections: Sequence[Selection], properties: Properties) -> str:
    return pretty({"tools": [tool.definition for selection in selections for tool in selection.tools]})


def _write_linked(types: TypeCache, tool: Selection, properties: Properties, links: Links) -> Linked:
    lines = JsonLines(schemas_of(tool.tools[0]))
    return Linked(lines.text, spans_of(links.schema_pointers, lines.spans))


SCHEMA = Target(title="Schema", syntax="json", suffix=".json", write=_write, write_linked=_write_linked)
