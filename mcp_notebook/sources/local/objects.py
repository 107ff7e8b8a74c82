"""A server object of the SDK or of FastMCP, served in this process."""

import asyncio
import contextlib
import sys
import threading
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from mcp_notebook.client.addresses import InProcess

T = TypeVar("T")

# Each kind of server by its class, and where it keeps the SDK's low-level server.
_KINDS = (
    ("mcp.server.mcpserver", "MCPServer", "_lowlevel_server"),
    ("fastmcp", "FastMCP", "_mcp_server"),
    ("mcp.server", "Server", None),
)


def in_process(server: object) -> InProcess | None:
    """The target for a server object, or `None` for anything else."""
    for module, name, attribute in _KINDS:
        if module in sys.modules and isinstance(server, getattr(sys.modules[module], name)):
            return InProcess("object", _Serving(server, getattr(server, attribute) if attribute else server))
    return None


@cache
def _servers_loop() -> asyncio.AbstractEventLoop:
    """A loop apart from the client's, so that a tool which blocks still times out."""
    loop = getattr(asyncio, "ProactorEventLoop", asyncio.SelectorEventLoop)()
    threading.Thread(target=loop.run_forever, name="mcp-notebook-objects", daemon=True).start()
    return loop


async def _on(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, T]) -> T:
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))


async def _forward(receive: Callable[[], Awaitable[Any]], send: Callable[[Any], Awaitable[None]]) -> None:
    import anyio

    with contextlib.suppress(anyio.EndOfStream, anyio.ClosedResourceError, anyio.BrokenResourceError):
        while True:
            await send(await receive())


@dataclass(frozen=True)
class _Serving:
    """Equal for the same object, so that connecting it again keeps the connection."""

    server: Any
    low_level: Any

    async def __call__(self, read_stream: Any, write_stream: Any) -> None:
        async with write_stream:
            await _on(_servers_loop(), self._serve(asyncio.get_running_loop(), read_stream, write_stream))

    async def _serve(self, client: asyncio.AbstractEventLoop, read_stream: Any, write_stream: Any) -> None:
        import anyio
        from mcp.shared.memory import create_client_server_memory_streams

        # FastMCP enters its lifespan outside of the low-level server.
        lifespan = getattr(self.server, "_lifespan_manager", contextlib.nullcontext)
        try:
            async with (
                lifespan(),
                create_client_server_memory_streams() as ((answers, requests), server_end),
                anyio.create_task_group() as tasks,
            ):
                tasks.start_soon(_forward, lambda: _on(client, read_stream.receive()), requests.send)
                tasks.start_soon(_forward, answers.receive, lambda sent: _on(client, write_stream.send(sent)))
                await self.low_level.run(*server_end, self.low_level.create_initialization_options())
                tasks.cancel_scope.cancel()
        except* anyio.BrokenResourceError:
            pass  # disconnected while a message was in flight
