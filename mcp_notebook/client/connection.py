"""The interface that every kind of connection has."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from typing import TypeAlias

from mcp_notebook.client.request_context import RequestContext
from mcp_notebook.client.server_log import ServerLog
from mcp_notebook.text.values import Json, JsonObject

OnTools: TypeAlias = Callable[[list[Json]], Awaitable[None]]


class Connection(ABC):
    """A server that answers requests. All of its coroutines run on the background loop."""

    is_replay = False

    def __init__(self, name: str) -> None:
        self.name = name
        self.log = ServerLog()
        self.info: JsonObject = {}
        """The server's `name`, `version`, `protocol`, `instructions` and `capabilities`."""
        self.set_aside: dict[str, str] = {}
        """The listed tools that must not be called, each with the reason."""
        self.on_other_lists_changed: Callable[[], None] = lambda: None
        """Called when the server says that its resources or prompts have changed."""

    @property
    @abstractmethod
    def state(self) -> str: ...

    @property
    @abstractmethod
    def transport(self) -> str: ...

    @abstractmethod
    async def open(self, context: RequestContext, on_tools: OnTools) -> None:
        """Connect. `on_tools` is given the tool list before this returns, and after each change."""

    @abstractmethod
    async def request(self, method: str, params: JsonObject, context: RequestContext) -> JsonObject:
        """The raw result. A list is followed to its last page."""

    @abstractmethod
    async def close(self) -> None: ...

    async def release(self) -> None:  # noqa: B027, as only a live server holds anything
        """End the process or session, and forget its handshake. The next request or `open` starts anew."""

    def freshen(self) -> None:  # noqa: B027
        """List the tools again if the server said that they would be stale by now. For any thread."""
