"""A server on the official SDK, for the benchmarks to call."""

import asyncio
import os
from functools import cache
from typing import Annotated

from mcp.server.mcpserver import MCPServer
from mcp_types import CallToolResult, TextContent
from pydantic import BaseModel

server = MCPServer("echo", log_level="CRITICAL")


class Row(BaseModel):
    id: int
    name: str
    score: float
    tags: list[str]
    note: str | None


class Rows(BaseModel):
    rows: list[Row]


@server.tool(structured_output=False)
async def echo(text: str, seconds: float = 0) -> str:
    if seconds:
        await asyncio.sleep(seconds)
    return text


@server.tool(structured_output=False)
async def pid() -> str:
    return str(os.getpid())


@server.tool()
async def rows(count: int) -> Annotated[CallToolResult, Rows]:
    return _rows(count)


@cache
def _rows(count: int) -> CallToolResult:
    made = [
        {"id": n, "name": f"row {n}", "score": n / 7, "tags": ["a", "b"], "note": None} for n in range(count)
    ]
    return CallToolResult(content=[TextContent(text="rows")], structured_content={"rows": made})


@server.tool(structured_output=False)
async def text(size: int) -> str:
    return "x" * size


if __name__ == "__main__":
    server.run()
