"""A server with an app that does whatever a test tells it. Its argument is a domain to declare."""

import sys
from pathlib import Path

from mcp.server.apps import Apps, ResourceCsp
from mcp.server.mcpserver import Context, MCPServer
from mcp_types import ToolAnnotations
from pydantic import BaseModel

PAGE = "ui://pad/page.html"
READ_ONLY = ToolAnnotations(read_only_hint=True)


class Sure(BaseModel):
    reason: str


def pad(*domains):
    apps, notes = Apps(), []
    csp = ResourceCsp(connect_domains=list(domains))
    apps.add_html_resource(PAGE, Path(__file__).with_name("puppet_app.html").read_text(), csp=csp)

    @apps.tool(resource_uri=PAGE, annotations=READ_ONLY)
    def show(title: str = "Notes") -> str:
        return f"{title}: {', '.join(notes) or 'none'}"

    @apps.tool(resource_uri=PAGE, visibility=["app"])
    def write(text: str, password: str = "") -> int:
        notes.append(text)
        return len(notes)

    @apps.tool(resource_uri=PAGE, visibility=["model"], annotations=READ_ONLY)
    def summarise() -> str:
        return "for models"

    server = MCPServer("pad", extensions=[apps])

    @server.tool(annotations=ToolAnnotations(destructive_hint=True))
    def erase() -> None:
        notes.clear()

    @server.tool(annotations=READ_ONLY)
    async def explain(ctx: Context) -> str:
        return (await ctx.elicit("Why?", Sure)).data.reason

    return server


if __name__ == "__main__":
    pad(*sys.argv[1:]).run()
