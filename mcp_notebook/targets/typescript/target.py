"""TypeScript's declarations, and its three other forms, as targets."""

from dataclasses import replace

from mcp_notebook.catalog.selection import Selection
from mcp_notebook.catalog.visibility import for_models
from mcp_notebook.schema.properties import Properties
from mcp_notebook.targets.cache import TypeCache
from mcp_notebook.targets.links import Linked, Links, spans_of
from mcp_notebook.targets.target import Target
from mcp_notebook.targets.typescript.compact import compact_declarations


def _write_linked(types: TypeCache, tool: Selection, properties: Properties, links: Links) -> Linked:
    module = types.module([tool], properties)
    spans = spans_of(links.openapi_pointers, module.lines)
    return Linked(module.declarations, spans, links.mapping_notes(properties))


TYPESCRIPT = Target(
    title="TypeScript",
    syntax="typescript",
    suffix=".d.ts",
    write=lambda types, selections, properties: types.module(selections, properties).declarations,
    write_linked=_write_linked,
    has_camel_names=True,
)
_FORM = replace(TYPESCRIPT, form_of="typescript", write_linked=None)
CLIENT = replace(
    _FORM,
    about="a TypeScript module that runs, and calls through the gateway",
    suffix=".ts",
    write=lambda types, selections, properties: types.module(selections, properties).client,
)
SDK = replace(
    _FORM,
    about="a TypeScript module that runs, and calls through clients of the official SDK",
    suffix=".ts",
    write=lambda types, selections, _: types.module(selections, "wire").sdk,
    has_camel_names=False,
)
COMPACT = replace(
    _FORM,
    about="TypeScript for a model's prompt, in the fewest tokens",
    write=lambda types, selections, properties: compact_declarations(
        types.document(for_models(selections)), properties
    ),
)
