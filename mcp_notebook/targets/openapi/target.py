"""The OpenAPI document as a target."""

from mcp_notebook.catalog.selection import Selection
from mcp_notebook.schema.properties import Properties
from mcp_notebook.targets.cache import TypeCache
from mcp_notebook.targets.json_lines import JsonLines
from mcp_notebook.targets.links import Linked, Links, spans_of
from mcp_notebook.targets.openapi.rules import RULES
from mcp_notebook.targets.target import Target
from mcp_notebook.text.values import pretty


def _write_linked(types: TypeCache, tool: Selection, properties: Properties, links: Links) -> Linked:
    lines = JsonLines(types.document([tool]).json)
    notes = [
        # What only the type loses is still in the document.
        note if RULES[note["rule"]].loss == "both" else note | {"loss": None, "counterexample": None}
        for note in links.mapping_notes("wire")
    ]
    return Linked(lines.text, spans_of(links.openapi_pointers, lines.spans), notes)


OPENAPI = Target(
    title="OpenAPI",
    syntax="json",
    suffix=".openapi.json",
    write=lambda types, selections, _: pretty(types.document(selections).json),
    write_linked=_write_linked,
)
