"""The demo: a small issue tracker that lives in memory."""

from typing import Any

from mcp_notebook.client.addresses import InProcess


async def _serve(read_stream: Any, write_stream: Any) -> None:
    from mcp_notebook.sources.local.demo.server import serve

    await serve(read_stream, write_stream)


DEMO = InProcess("demo", _serve)
