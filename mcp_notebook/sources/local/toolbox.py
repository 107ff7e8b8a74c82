"""A real MCP server in this process, whose tools can be replaced while it runs."""

from collections.abc import Awaitable, Callable, Iterable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from mcp_notebook.client.addresses import InProcess
from mcp_notebook.installation import VERSION
from mcp_notebook.results.reply import failure
from mcp_notebook.text.values import JsonObject

_context: ContextVar[Any] = ContextVar("request context")


@dataclass(frozen=True, slots=True)
class ServedTool:
    definition: JsonObject
    run: Callable[[JsonObject], Awaitable[JsonObject]]
    """From arguments to a raw result."""


class ToolFailure(Exception):
    """An expected failure. The result holds its message alone, without the exception's name."""


async def report_progress(done: float, total: float, message: str) -> None:
    await _context.get().session.report_progress(done, total, message)


class Toolbox:
    """`handlers` are further request handlers for the SDK's `Server`."""

    def __init__(self, name: str, kind: str, instructions: str | None = None, **handlers: Any) -> None:
        self.tools: dict[str, ServedTool] = {}
        self.target = InProcess(kind, self.serve)
        self._name = name
        self._instructions = instructions
        self._handlers = handlers
        self._bus: Any = None

    def put(self, tools: Iterable[ServedTool], *, keep_others: bool = True) -> None:
        added = {tool.definition["name"]: tool for tool in tools}
        self.tools = self.tools | added if keep_others else added

    async def announce(self) -> None:
        """Tell the client that the list of tools has changed."""
        from mcp.server.subscriptions import ToolsListChanged

        if self._bus:
            await self._bus.publish(ToolsListChanged())

    async def serve(self, read_stream: Any, write_stream: Any) -> None:
        from mcp.server import Server
        from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler

        self._bus = InMemorySubscriptionBus()
        server = Server(
            self._name,
            version=VERSION,
            instructions=self._instructions,
            on_list_tools=self._list,
            on_call_tool=self._call,
            on_subscriptions_listen=ListenHandler(self._bus),
            **self._handlers,
        )
        await server.run(read_stream, write_stream, server.create_initialization_options())

    def definitions(self, context: Any) -> list[JsonObject]:
        """As they are listed for this request."""
        return [tool.definition for tool in self.tools.values()]

    async def _list(self, context: Any, params: Any) -> Any:
        from mcp_types import ListToolsResult

        return ListToolsResult.model_validate({"tools": self.definitions(context)})

    async def _call(self, context: Any, params: Any) -> Any:
        from mcp_types import CallToolResult

        _context.set(context)
        try:
            if params.name not in self.tools:
                raise ToolFailure(f"There is no tool {params.name} any more.")
            raw = await self.tools[params.name].run(params.arguments or {})
        except ToolFailure as error:
            raw = failure(str(error))
        except Exception as error:
            raw = failure(f"{type(error).__name__}: {error}")
        return CallToolResult.model_validate(raw)
