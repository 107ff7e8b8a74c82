"""For a constraint that a type loses, a value that shows the loss."""

from mcp_notebook.catalog.tool import Tool
from mcp_notebook.schema.examples.edges import counterexamples
from mcp_notebook.text.values import brief

_LONGEST_SHOWN = 120


def counterexample(tool: Tool, pointer: str, keyword: str) -> str | None:
    """JSON that the type accepts and the schema refuses. `pointer` leads into the tool's definition."""
    _, field, *_ = pointer.split("/")
    schema = tool.input if field == "inputSchema" else tool.output
    within = pointer.removeprefix(f"/{field}")
    node = next((node for node in schema.nodes if node.pointer == within), None) if schema else None
    for value in counterexamples(schema.shapes.of(node), keyword) if schema and node else ():
        if isinstance(value, str | list) and len(value) > _LONGEST_SHOWN // 4:
            return (
                f"{brief(value, 20)} ({len(value):,} {'characters' if isinstance(value, str) else 'items'})"
            )
        return brief(value, _LONGEST_SHOWN)
    return None
