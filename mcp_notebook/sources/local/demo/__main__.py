"""The demo over stdio, for any MCP client: `python -m mcp_notebook.sources.local.demo`."""

import asyncio

from mcp.server.stdio import stdio_server

from mcp_notebook.sources.local.demo.server import serve


async def main() -> None:
    async with stdio_server() as streams:
        await serve(*streams)


asyncio.run(main())
