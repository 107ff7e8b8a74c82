"""Resources that the explorer reads again whenever their server says that they changed."""

import asyncio
from collections.abc import Callable, Coroutine

from mcp_notebook.client.loop import background_loop
from mcp_notebook.client.request_context import NOBODY
from mcp_notebook.explorer.protocol import Target
from mcp_notebook.explorer.resources import Offers
from mcp_notebook.session.session import Session
from mcp_notebook.session.subscriptions import Subscription


class Watching:
    def __init__(
        self, session: Session, offers: Offers, read: Callable[[Target], Coroutine[None, None, None]]
    ) -> None:
        self._session = session
        self._offers = offers
        self._read = read

    async def watch(self, target: Target, on: bool) -> bool:
        """Starting to watch reads it once. Returns whether it is watched now."""
        server, uri = self._session.find(target["server"]), self._offers.true_name(target)
        if earlier := self._offers.watched.pop((server, uri), None):
            await earlier.end(NOBODY)
        if on:

            def read_again(_: str) -> None:
                """It waits, so that one read ends before the next begins."""
                asyncio.run_coroutine_threadsafe(self._read(target), background_loop()).result()

            subscription = Subscription(self._session, server, uri, read_again)
            await subscription.start(NOBODY)
            self._offers.watched[server, uri] = subscription
            subscription.notify(uri)
        return on

    def close(self) -> None:
        while self._offers.watched:
            asyncio.run_coroutine_threadsafe(self._offers.watched.popitem()[1].end(NOBODY), background_loop())
