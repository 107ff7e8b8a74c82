"""Which tools a model may see. MCP Apps lets a server keep a tool for its own app."""

from collections.abc import Iterable

from mcp_notebook.catalog.selection import Selection
from mcp_notebook.catalog.tool import Tool


def is_app_only(tool: Tool) -> bool:
    ui = tool.meta("ui")
    visibility = ui.get("visibility") if isinstance(ui, dict) else None
    return isinstance(visibility, list) and "model" not in visibility


def for_models(selections: Iterable[Selection]) -> list[Selection]:
    return [
        Selection(each.catalog, tuple(tool.name for tool in each.tools if not is_app_only(tool)))
        if any(map(is_app_only, each.tools))
        else each
        for each in selections
    ]
