"""Arguments for a tool, made from its schema alone."""

from mcp_notebook.catalog.tool import Tool
from mcp_notebook.errors import SchemaError
from mcp_notebook.schema.examples.values import Examples
from mcp_notebook.text.values import JsonObject, sendable


def example_arguments(tool: Tool, seed: int = 0) -> JsonObject:
    """Under wire names, and valid. Raises `SchemaError`, which names the part that has no example."""
    if tool.input is None:
        raise SchemaError("\n".join(map(str, tool.problems)), tool.problems)
    arguments = tool.input.shapes.any_of(tool.arguments.sources, frozenset({"object"}))
    try:
        return dict(sendable(Examples(seed, tool.description).one(arguments)))
    except SchemaError as error:
        raise SchemaError(f"{tool.name} has no example. {error}") from error
