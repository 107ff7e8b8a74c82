"""Listens for changes to a server's lists of tools, resources and prompts."""

import asyncio
import contextlib
from collections.abc import Callable

from mcp import Client, MCPError

from mcp_notebook.client.request_context import CURRENT

LISTS = ("tools", "resources", "prompts")
FIRST_RETRY_DELAY, LONGEST_RETRY_DELAY = 0.5, 60.0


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
        CURRENT.set(None)
        clock, delay = asyncio.get_running_loop().time, FIRST_RETRY_DELAY
        while True:
            started = clock()
            with contextlib.suppress(
                MCPError, RuntimeError
            ):  # the last is `SubscriptionLost`, or a closed client
                await self._listen(client, kinds)
            self.has_started.set()
            self.covers_tools = False
            delay = FIRST_RETRY_DELAY if clock() - started > delay else min(delay * 2, LONGEST_RETRY_DELAY)
            await asyncio.sleep(delay)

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
