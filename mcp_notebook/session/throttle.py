"""`.options(rate=…)`."""

import asyncio
import math
import time
from numbers import Real

from mcp_notebook.errors import UsageError


def check_rate(rate: object) -> None:
    if isinstance(rate, bool) or not isinstance(rate, Real) or not float(rate) > 0:
        raise UsageError(f"rate is a number of calls a second, above 0, not {rate!r}.")


class Throttle:
    """Spaces the calls of one tool, in the order in which they came."""

    def __init__(self) -> None:
        self._queue = asyncio.Lock()
        self._last = self._before_last = -math.inf

    async def wait(self, rate: float) -> None:
        async with self._queue:
            await asyncio.sleep(max(self._last + 1 / rate - time.monotonic(), 0))
            self._before_last, self._last = self._last, time.monotonic()

    def give_back(self) -> None:
        """The call that just had its turn was not sent after all."""
        self._last = self._before_last
