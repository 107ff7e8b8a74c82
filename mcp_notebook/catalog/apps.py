"""MCP Apps: which tools have an app, and the call that an app shows."""

from dataclasses import dataclass

from mcp_notebook.catalog.tool import Tool

EXTENSION = "io.modelcontextprotocol/ui"
MEDIA_TYPE = "text/html;profile=mcp-app"


def app_uri(tool: Tool) -> str | None:
    """The resource that holds the tool's app. Older servers name it under one flat key."""
    meta = tool.served.get("_meta")
    if not isinstance(meta, dict):
        return None
    nested = meta["ui"].get("resourceUri") if isinstance(meta.get("ui"), dict) else None
    uri = nested or meta.get("ui/resourceUri")
    return uri if isinstance(uri, str) and uri.startswith("ui://") else None


@dataclass(frozen=True, slots=True, repr=False)
class AppCall:
    """A call of a tool that has an app."""

    server: str
    connection: int
    """Tells apart servers that had the same name at different times."""
    tool: Tool
    uri: str
    arguments_text: str
    is_declared: bool
    """Whether the server had been told that we host apps."""
