"""Output schemas inferred from real results, for tools that declare none.

Both kinds describe `.value`. One is exported for programs that get results as they were sent, so its names
stay as on the wire. The other is applied, under `--infer`: the gateway renames the values to fit it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias
from weakref import WeakKeyDictionary

from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.tool import APPLIED_KEY, INFERRED_KEY, PARSED_KEY, Tool
from mcp_notebook.masking import mask_json
from mcp_notebook.results.reply import Reply, payload, value_shape
from mcp_notebook.schema.inference import infer_schema, with_nulls_unknown
from mcp_notebook.text.values import JsonObject

Replies: TypeAlias = Mapping[str, Sequence[Reply]]
"""The successful results of each tool."""

_for_scripts: WeakKeyDictionary[Catalog, Catalog | None] = WeakKeyDictionary()
"""Generated types are cached by a catalog's identity. `None` is for one with no inferred type."""


def with_shown_types(catalog: Catalog, replies: Replies) -> Catalog:
    """The catalog, with a labelled output schema for `.value`, under the names that the server sent."""
    tools = dict(catalog.tools)
    for tool in _untyped(catalog, replies):
        schema = _schema_of(replies[tool.name])
        tools[tool.name] = _typed(tool, schema, replies[tool.name])
    return replace(catalog, tools=tools)


def with_applied_types(catalog: Catalog, replies: Replies, earlier: Catalog | None = None) -> Catalog:
    """The catalog, with a labelled output schema for `.value`. A type in `earlier` is only ever widened."""
    kept = {name: tool for name, tool in (earlier.tools if earlier else {}).items() if tool.meta(APPLIED_KEY)}
    tools = dict(catalog.tools) | kept
    for tool in _untyped(catalog, replies):
        known = kept[tool.name].served["outputSchema"] if tool.name in kept else None
        schema = _schema_of(replies[tool.name], known)
        if schema != known:
            tools[tool.name] = _typed(tool, schema, replies[tool.name], is_applied=True)
    current = earlier or catalog
    return current if tools == current.tools else replace(catalog, tools=tools)


def as_in_scripts(catalog: Catalog) -> Catalog:
    """The catalog for a view, in which an inferred type has the names that a script gets."""
    if catalog not in _for_scripts:
        applied = {
            name: Tool.read(tool.served | {"_meta": tool.served["_meta"] | {APPLIED_KEY: True}})
            for name, tool in catalog.tools.items()
            if tool.has_only_shown_type
        }
        _for_scripts[catalog] = replace(catalog, tools=catalog.tools | applied) if applied else None
    return _for_scripts[catalog] or catalog


def _schema_of(samples: Sequence[Reply], earlier: JsonObject | None = None) -> JsonObject:
    return with_nulls_unknown(infer_schema((mask_json(payload(reply)) for reply in samples), earlier))


def _untyped(catalog: Catalog, replies: Replies) -> list[Tool]:
    """The tools with results whose schema is missing, or says only that their values are text."""

    def is_untyped(tool: Tool) -> bool:
        is_read_from_text = (
            value_shape(r) is None and not isinstance(r.value, str) for r in replies[tool.name]
        )
        return tool.definition.get("outputSchema") is None or (bool(tool.output) and any(is_read_from_text))

    return [tool for name, tool in catalog.tools.items() if replies.get(name) and is_untyped(tool)]


def _typed(tool: Tool, schema: JsonObject, samples: Sequence[Reply], *, is_applied: bool = False) -> Tool:
    meta = tool.definition.get("_meta")
    marks = {INFERRED_KEY: len(samples), APPLIED_KEY: is_applied, PARSED_KEY: bool(samples[0]._parser)}
    meta = (meta if isinstance(meta, dict) else {}) | {key: mark for key, mark in marks.items() if mark}
    return Tool.read(tool.served | {"outputSchema": schema, "_meta": meta})
