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


def with_nulls_unknown(schema: JsonObject) -> JsonObject:
    """A field or item that was only ever null surely holds something else at other times."""

    def part(inner: JsonObject) -> JsonObject:
        return {} if inner == {"type": "null"} else with_nulls_unknown(inner)

    opened = dict(schema)
    if "properties" in schema:
        opened["properties"] = {name: part(inner) for name, inner in schema["properties"].items()}
    if "items" in schema:
        opened["items"] = part(schema["items"])
    if "anyOf" in schema:
        opened["anyOf"] = list(map(with_nulls_unknown, schema["anyOf"]))
    return opened


def _emptied_below(value: Json, depth: int) -> Json:
    """From `{}` comes a schema that any object fits, so the result is still true of the whole value."""
    if isinstance(value, dict):
        return {key: _emptied_below(item, depth - 1) for key, item in value.items() if depth}
    return [_emptied_below(item, depth - 1) for item in value if depth] if isinstance(value, list) else value
