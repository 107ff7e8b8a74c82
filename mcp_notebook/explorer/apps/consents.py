"""An app's calls that wait for the user's leave."""

import asyncio
import itertools
from collections.abc import Callable

from mcp_notebook.catalog.tool import Tool
from mcp_notebook.errors import UsageError
from mcp_notebook.explorer.apps.protocol import Verdict
from mcp_notebook.explorer.protocol import AppConsent
from mcp_notebook.masking import mask_json
from mcp_notebook.text.phrases import visible
from mcp_notebook.text.values import JsonObject, pretty


class Consents:
    def __init__(self, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        self._numbers = itertools.count(1)
        self._waiting: dict[int, tuple[Tool, JsonObject, asyncio.Future[bool]]] = {}
        self._always: set[str] = set()

    async def ask(self, tool: Tool, arguments: JsonObject) -> bool:
        """Whether the call may be made."""
        if tool.hint("readOnlyHint") or tool.name in self._always:
            return True
        number, is_allowed = next(self._numbers), asyncio.get_running_loop().create_future()
        self._waiting[number] = (tool, arguments, is_allowed)
        self._on_change()
        try:
            return bool(await is_allowed)
        finally:
            self._waiting.pop(number, None)
            self._on_change()

    def oldest(self) -> AppConsent | None:
        for number, (tool, arguments, _) in self._waiting.items():
            return AppConsent(
                number=number,
                tool=tool.name,
                isDestructive=tool.hint("destructiveHint"),
                arguments="\n".join(map(visible, pretty(mask_json(arguments)).split("\n"))),
                others=len(self._waiting) - 1,
            )
        return None

    def decide(self, number: int, verdict: Verdict) -> None:
        """`always` also lets through the same tool's other calls that wait."""
        if number not in self._waiting:
            raise UsageError("The app no longer waits for that call, so it was not made.")
        name = self._waiting[number][0].name
        if verdict == "always":
            self._always.add(name)
        for other, (tool, _, is_allowed) in self._waiting.items():
            if (other == number or tool.name in self._always) and not is_allowed.done():
                is_allowed.set_result(verdict in ("once", "always"))

    def withdraw(self) -> None:
        """The page that asked is gone."""
        for _, _, is_allowed in self._waiting.values():
            is_allowed.cancel()

    def revoke(self) -> None:
        self._always.clear()
