"""A schema that fits some sample values."""

from collections.abc import Iterable

from mcp_notebook.text.values import Json, JsonObject

DEEPEST_INFERRED = 24


def infer_schema(values: Iterable[Json], earlier: JsonObject | None = None) -> JsonObject:
    """Given an `earlier` inferred schema, it widens that one."""
    from genson import SchemaBuilder

    builder = SchemaBuilder(schema_uri=None)
    if earlier:
        builder.add_schema(earlier)
    for value in values:
        builder.add_object(_emptied_below(value, DEEPEST_INFERRED))
    return dict(builder.to_schema())


def _emptied_below(value: Json, depth: int) -> Json:
    """From `{}` comes a schema that any object fits, so the result is still true of the whole value."""
    if isinstance(value, dict):
        return {key: _emptied_below(item, depth - 1) for key, item in value.items() if depth}
    return [_emptied_below(item, depth - 1) for item in value if depth] if isinstance(value, list) else value
