"""The interface that every kind of connection has."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeAlias

from mcp_notebook.client.request_context import RequestContext
from mcp_notebook.client.server_log import ServerLog
from mcp_notebook.errors import McpNotebookError
from mcp_notebook.text.values import Json, JsonObject

OnTools: TypeAlias = Callable[[list[Json]], Awaitable[None]]
OnUpdate: TypeAlias = Callable[[str], None]
"""Is given the URI that changed, on the background loop."""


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
        self.subscribers: dict[str, list[OnUpdate]] = {}
        """By the URI of a resource."""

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

    async def subscribe(self, uri: str, on_update: OnUpdate, context: RequestContext) -> None:
        """A snapshot never changes, so its subscribers are never told."""
        if uri not in self.subscribers and not self.is_replay:
            await self.request("resources/subscribe", {"uri": uri}, context)
        self.subscribers.setdefault(uri, []).append(on_update)

    async def unsubscribe(self, uri: str, on_update: OnUpdate, context: RequestContext) -> None:
        if on_update not in self.subscribers.get(uri, ()):
            return
        self.subscribers[uri].remove(on_update)
        if not self.subscribers[uri]:
            del self.subscribers[uri]
            if self.state == "connected" and not self.is_replay:
                with suppress(McpNotebookError):  # nobody is told of its updates any more, in any case
                    await self.request("resources/unsubscribe", {"uri": uri}, context)

    async def sign_out(self, context: RequestContext) -> None:  # noqa: B027
        """Forget the tokens of a sign-in, if there was one."""

    async def release(self) -> None:  # noqa: B027, as only a live server holds anything
        """End the process or session, and forget its handshake. The next request or `open` starts anew."""

    def freshen(self) -> None:  # noqa: B027
        """List the tools again if the server said that they would be stale by now. For any thread."""
