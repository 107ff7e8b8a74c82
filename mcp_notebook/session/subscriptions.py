"""`resources.subscribe`: a function that is told when a resource changes."""

import asyncio
from collections.abc import Callable

from mcp_notebook.client.loop import keep
from mcp_notebook.client.request_context import CallHandler, RequestContext
from mcp_notebook.masking import mask
from mcp_notebook.session.server import Server
from mcp_notebook.session.session import Session


class Subscription:
    """It lasts through reconnections and reloads, until `.cancel()` or until its server is disconnected."""

    def __init__(
        self, session: Session, server: Server, uri: str, on_update: Callable[[str], object]
    ) -> None:
        self.uri = uri
        self._session = session
        self._server = server
        self._on_update = on_update
        self._due: dict[str, None] = {}
        self._delivery: asyncio.Future[None] | None = None

    async def start(self, handler: CallHandler) -> None:
        context = RequestContext(self._server.settings.timeout, handler)
        await self._server.connection.subscribe(self.uri, self.notify, context)

    async def end(self, handler: CallHandler) -> None:
        self._due.clear()
        context = RequestContext(self._server.settings.timeout, handler)
        await self._server.connection.unsubscribe(self.uri, self.notify, context)

    def cancel(self) -> None:
        self._session.wait(self.end)

    def notify(self, uri: str) -> None:
        """On the background loop. Updates that come while the function runs are told to it once, later."""
        self._due[uri] = None
        if self._delivery is None or self._delivery.done():
            self._delivery = keep(asyncio.create_task(self._deliver()))

    async def _deliver(self) -> None:
        while self._due:
            del self._due[uri := next(iter(self._due))]
            try:
                await asyncio.to_thread(self._on_update, uri)  # where it can read the resource
            except Exception as error:
                self._session.console.tell(f"The subscriber to {mask(self.uri)} raised {error!r}.")

    def __repr__(self) -> str:
        return mask(f"<subscription to {self.uri}. End it with .cancel()>")
