"""Each provider's format as a target."""

import json
from collections.abc import Sequence
from functools import partial
from weakref import WeakKeyDictionary

from mcp_notebook.catalog.selection import Selection
from mcp_notebook.catalog.tool import Tool
from mcp_notebook.catalog.visibility import for_models
from mcp_notebook.schema.properties import Properties
from mcp_notebook.targets.cache import TypeCache
from mcp_notebook.targets.json_lines import JsonLines
from mcp_notebook.targets.links import Linked, Links, Note, spans_of
from mcp_notebook.targets.providers.repair import repair
from mcp_notebook.targets.providers.table import Provider
from mcp_notebook.targets.target import Target
from mcp_notebook.text.values import Json, pretty

_shown: WeakKeyDictionary[Tool, dict[tuple[str, str], str]] = WeakKeyDictionary()
"""The text of each tool's panes, by server and provider, so that an export need not repair it again."""


def provider_target(provider: Provider) -> Target:
    return Target(
        title="Model",
        syntax="json",
        suffix=f".{provider.name}.json",
        write=partial(_write, provider),
        write_linked=partial(_write_linked, provider),
    )


def _write(
    provider: Provider, types: TypeCache, selections: Sequence[Selection], properties: Properties
) -> str:
    offered = for_models(selections)
    tools = ((each.catalog.server, tool) for each in offered for tool in each.tools if tool.input)
    return pretty([_definition(server, tool, provider) for server, tool in tools])


def _definition(server: str, tool: Tool, provider: Provider) -> Json:
    text = _shown.get(tool, {}).get((server, provider.name))
    return json.loads(text) if text else repair(server, tool, provider).definition


def _write_linked(
    provider: Provider, types: TypeCache, tool: Selection, properties: Properties, links: Links
) -> Linked:
    repaired = repair(tool.catalog.server, tool.tools[0], provider)
    lines = JsonLines(repaired.definition)
    _shown.setdefault(tool.tools[0], {})[tool.catalog.server, provider.name] = lines.text
    sources = [link.source for link in reversed(repaired.links)]  # of several copies, the first is lit
    places = spans_of([link.target for link in reversed(repaired.links)], lines.spans)
    known = {source: span for source, span in zip(sources, places, strict=True) if span}
    loss = f"not enforced by {provider.title}"
    notes = [
        Note(
            link=links.around(link.source),
            target=provider.title,
            rule=rule,
            sentence=sentence,
            loss=loss if is_loss else None,
        )
        for link in repaired.links
        for rule, sentence, is_loss in link.changes
    ]
    return Linked(lines.text, [known.get(pointer) for pointer in links.schema_pointers], notes)
