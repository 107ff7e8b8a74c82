"""Listens for changes to a server's lists of tools, resources and prompts, and to single resources."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from functools import partial

from mcp import Client, MCPError

from mcp_notebook.client.failures import Unusable
from mcp_notebook.client.loop import keep
from mcp_notebook.client.request_context import CURRENT

LISTS = ("tools", "resources", "prompts")
FIRST_RETRY_DELAY, LONGEST_RETRY_DELAY = 0.5, 60.0


async def _again_and_again(listen: Callable[[], Awaitable[None]], on_end: Callable[[], None]) -> None:
    CURRENT.set(None)
    clock, delay = asyncio.get_running_loop().time, FIRST_RETRY_DELAY
    while True:
        started = clock()
        # The second is `SubscriptionLost`, or a closed client.
        with contextlib.suppress(MCPError, RuntimeError):
            await listen()
        on_end()
        delay = FIRST_RETRY_DELAY if clock() - started > delay else min(delay * 2, LONGEST_RETRY_DELAY)
        await asyncio.sleep(delay)


class ChangeListener:
    """Under 2026-07-28, a server announces changes only on a subscription that we hold open."""

    def __init__(self, on_change: Callable[[str], None]) -> None:
        self.covers_tools = False
        """Whether a subscription is open now, and the server agreed to announce changed tools on it."""
        self.has_started = asyncio.Event()
        """Set once the first subscription is acknowledged or refused."""
        self._on_change = on_change

    async def run(self, client: Client, kinds: list[str]) -> None:
        """Subscribe, and do so again whenever that ends, until cancelled."""
        await _again_and_again(partial(self._listen, client, kinds), self._ended)

    def _ended(self) -> None:
        self.has_started.set()
        self.covers_tools = False

    async def _listen(self, client: Client, kinds: list[str]) -> None:
        async with client.listen(
            tools_list_changed="tools" in kinds,
            resources_list_changed="resources" in kinds,
            prompts_list_changed="prompts" in kinds,
        ) as subscription:
            self.covers_tools = bool(subscription.honored.tools_list_changed)
            if self.has_started.is_set():
                for kind in kinds:  # they may have changed while nobody listened
                    self._on_change(kind)
            self.has_started.set()
            async for _ in subscription:
                pass  # the session acts on each notification as it arrives


class ResourceListener:
    """Under 2026-07-28, each resource that is subscribed to has a subscription of its own."""

    def __init__(self, on_gap: Callable[[str], None]) -> None:
        self._on_gap = on_gap
        self._listening: dict[str, asyncio.Future[None]] = {}

    async def listen(self, client: Client, uri: str) -> None:
        """Returns once the server has agreed."""
        agreed: asyncio.Future[bool] = asyncio.get_running_loop().create_future()

        def settle(*, is_agreed: bool = False) -> None:
            if not agreed.done():
                agreed.set_result(is_agreed)

        async def listen() -> None:
            async with client.listen(resource_subscriptions=[uri]) as subscription:
                if agreed.done():  # it may have changed while nobody listened
                    self._on_gap(uri)
                settle(is_agreed=uri in (subscription.honored.resource_subscriptions or ()))
                async for _ in subscription:
                    pass  # the session acts on each notification as it arrives

        self.stop(uri)
        self._listening[uri] = keep(asyncio.create_task(_again_and_again(listen, settle)))
        try:
            if not await agreed:
                raise Unusable("refused to announce changes to that resource")
        except BaseException:
            self.stop(uri)
            raise

    def stop(self, uri: str) -> None:
        if listening := self._listening.pop(uri, None):
            listening.cancel()

    def stop_all(self) -> None:
        for uri in list(self._listening):
            self.stop(uri)
