"""The channels to a server on this machine: a child process, or a server in this process."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

import anyio
from mcp.shared.memory import create_client_server_memory_streams
from mcp.shared.message import SessionMessage

from mcp_notebook.client.addresses import InProcess
from mcp_notebook.client.framing import Frame
from mcp_notebook.client.sdk.transport import Send, Transport, fields_of
from mcp_notebook.client.stdio import StdioServer


@contextlib.asynccontextmanager
async def stdio_channel(server: StdioServer, transport: Transport) -> AsyncIterator[Send]:
    async def send(_: SessionMessage, data: bytes) -> None:
        server.process.write(data + b"\n")

    server.deliver_to(transport.receive, transport.end)
    yield send


@contextlib.asynccontextmanager
async def memory_channel(target: InProcess, transport: Transport) -> AsyncIterator[Send]:
    async with create_client_server_memory_streams() as ((read, write), server_end):

        async def receive_all() -> None:
            with contextlib.suppress(anyio.ClosedResourceError):
                async for message in read:
                    transport.receive(
                        str(message) if isinstance(message, Exception) else Frame(fields_of(message))
                    )
            await asyncio.wait([serving], timeout=1)  # its exception is the reason for the end
            transport.end()

        def ended(_: object) -> None:
            transport.end(None if serving.cancelled() else serving.exception())
            server_end[0].close()  # or a send would wait for ever

        serving = asyncio.ensure_future(target.serve(*server_end))
        serving.add_done_callback(ended)
        receiving = asyncio.create_task(receive_all())
        try:
            yield lambda message, _: write.send(message)
        finally:
            await write.aclose()
            receiving.cancel()
            serving.cancel()
            await asyncio.wait([serving], timeout=1)
