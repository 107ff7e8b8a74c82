"""Output schemas inferred from real results, for tools that declare none.

They come in two kinds. One is for showing and copying: it describes what any script gets, so its names
stay as on the wire. The other is applied, under `--infer`: the gateway makes the values fit it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.tool import APPLIED_KEY, INFERRED_KEY, Tool
from mcp_notebook.masking import clip, mask_json
from mcp_notebook.results.reply import Reply, payload, wrapper_key
from mcp_notebook.schema.inference import infer_schema
from mcp_notebook.text.values import JsonObject

Replies: TypeAlias = Mapping[str, Sequence[Reply]]
"""The successful results of each tool."""

_LONGEST_SKETCH = 400


def with_shown_types(catalog: Catalog, replies: Replies) -> Catalog:
    """The catalog, with a labelled output schema that fits what a script gets without `--infer`."""
    tools = dict(catalog.tools)
    for tool in _untyped(catalog, replies):
        samples = replies[tool.name]
        if tool.output_names and tool.output_names.to_camel(samples[0].data) != samples[0].data:
            continue  # its declared wrapper arrives renamed, which only the declared type says
        schema = infer_schema(mask_json(payload(reply)) for reply in samples)
        if all(map(_is_json_in_text, samples)):
            meant = _sketch(infer_schema(mask_json(reply.value) for reply in samples))
            schema["description"] = (
                f"Holds JSON as text, which --infer parses: {clip(meant, _LONGEST_SKETCH)}"
            )
        tools[tool.name] = _typed(tool, schema, {INFERRED_KEY: len(samples)})
    return replace(catalog, tools=tools)


def with_applied_types(catalog: Catalog, replies: Replies, earlier: Catalog | None = None) -> Catalog:
    """The catalog, with a labelled output schema for `.value`. A type in `earlier` is only ever widened."""
    kept = {name: tool for name, tool in (earlier.tools if earlier else {}).items() if tool.meta(APPLIED_KEY)}
    tools = dict(catalog.tools) | kept
    for tool in _untyped(catalog, replies):
        known = kept[tool.name].served["outputSchema"] if tool.name in kept else None
        schema = infer_schema((mask_json(payload(r, as_meant=True)) for r in replies[tool.name]), known)
        if schema != known:
            tools[tool.name] = _typed(
                tool, schema, {INFERRED_KEY: len(replies[tool.name]), APPLIED_KEY: True}
            )
    current = earlier or catalog
    return current if tools == current.tools else replace(catalog, tools=tools)


def _untyped(catalog: Catalog, replies: Replies) -> list[Tool]:
    """The tools with results whose schema is missing, or says no more than that they are text."""

    def is_untyped(tool: Tool) -> bool:
        samples = replies[tool.name]
        is_wrapped_text = all(wrapper_key(each) and _is_json_in_text(each) for each in samples)
        return tool.definition.get("outputSchema") is None or is_wrapped_text

    return [tool for name, tool in catalog.tools.items() if replies.get(name) and is_untyped(tool)]


def _is_json_in_text(reply: Reply) -> bool:
    key = wrapper_key(reply)
    carrier = payload(reply) if key is None else reply.data[key]
    return isinstance(carrier, str) and isinstance(reply.value, dict | list)


def _typed(tool: Tool, schema: JsonObject, marks: JsonObject) -> Tool:
    meta = tool.definition.get("_meta")
    meta = (meta if isinstance(meta, dict) else {}) | marks
    return Tool.read(tool.served | {"outputSchema": schema, "_meta": meta})


def _sketch(inferred: JsonObject) -> str:
    """Such as `{rows: {id: integer}[]}`."""
    if "properties" in inferred:
        return f"{{{', '.join(f'{name}: {_sketch(each)}' for name, each in inferred['properties'].items())}}}"
    if "items" in inferred:
        return f"{_sketch(inferred['items'])}[]"
    kinds = inferred.get("type") or [_sketch(each) for each in inferred.get("anyOf", ())]
    return kinds if isinstance(kinds, str) else f"({' | '.join(kinds)})"
