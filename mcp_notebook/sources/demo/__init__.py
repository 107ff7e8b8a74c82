"""The demo: a small issue tracker that lives in memory."""

from typing import Any

from mcp_notebook.connections.targets import InProcess


async def _serve(read_stream: Any, write_stream: Any) -> None:
    from mcp_notebook.sources.demo.server import serve

    await serve(read_stream, write_stream)


DEMO = InProcess("demo", _serve)
