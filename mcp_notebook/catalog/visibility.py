"""Which tools a model may see, and which an app may call. MCP Apps lets a server say so."""

from collections.abc import Iterable

from mcp_notebook.catalog.selection import Selection
from mcp_notebook.catalog.tool import Tool
from mcp_notebook.text.values import Json


def _visibility(tool: Tool) -> Json:
    ui = tool.meta("ui")
    return ui.get("visibility") if isinstance(ui, dict) else None


def is_app_only(tool: Tool) -> bool:
    visibility = _visibility(tool)
    return isinstance(visibility, list) and "model" not in visibility


def is_for_apps(tool: Tool) -> bool:
    visibility = _visibility(tool)
    return visibility is None or (isinstance(visibility, list) and "app" in visibility)


def for_models(selections: Iterable[Selection]) -> list[Selection]:
    return [
        Selection(each.catalog, tuple(tool.name for tool in each.tools if not is_app_only(tool)))
        if any(map(is_app_only, each.tools))
        else each
        for each in selections
    ]
