"""The hook on a model's calls: each is shown, allowed and noted."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from functools import partial

from mcp_notebook.catalog.selection import Selection
from mcp_notebook.catalog.tool import Tool
from mcp_notebook.catalog.visibility import is_app_only
from mcp_notebook.client.request_context import CallHandler
from mcp_notebook.display import html
from mcp_notebook.errors import McpNotebookError, UnknownName, UsageError
from mcp_notebook.masking import mask_json, printable
from mcp_notebook.models.trial import ModelCall
from mcp_notebook.session.console import ConsoleHandler
from mcp_notebook.session.result import Result
from mcp_notebook.session.server import Server
from mcp_notebook.session.session import Session
from mcp_notebook.text.doors import option
from mcp_notebook.text.values import Json, brief

MOST_CALLS = 1_000
_MOST_SHOWN = 50


class NotAllowed(UsageError):
    """The user did not let the model make a call."""


class Supervisor:
    def __init__(self, session: Session, allowed: Sequence[Selection], *, is_watched: bool) -> None:
        self.session = session
        self.timeout = session.settings.timeout
        self.is_watched = is_watched
        self.calls: list[ModelCall] = []
        self.warnings: list[str] = []
        self._allowed = {(each.catalog.server, tool.name) for each in allowed for tool in each.tools}
        self._clock: asyncio.Timeout | None = None
        self._running = 0

    def show(self, view: object) -> None:
        if self.is_watched:
            self.session.console.show(view)

    def warn(self, text: str) -> None:
        self.warnings.append(printable(text))
        if self.is_watched:
            self.session.console.tell(text)

    @contextlib.asynccontextmanager
    async def time_limit(self) -> AsyncIterator[None]:
        """Raises `TimeoutError` once no call has been under way for as long as the time-out."""
        try:
            async with asyncio.timeout(self.timeout) as self._clock:
                yield
        finally:
            self._clock = None

    def _count_running(self, change: int) -> None:
        self._running += change
        if self._clock and not self._clock.expired():
            self._clock.reschedule(
                None if self._running else asyncio.get_running_loop().time() + self.timeout
            )

    @contextlib.contextmanager
    def noting(self, server: str | None, tool: str, arguments: Json) -> Iterator[ModelCall]:
        call = ModelCall(
            server=server,
            tool=tool,
            arguments=mask_json(arguments),
            outcome="cancelled",
            error=None,
            result=None,
        )
        self.calls.append(call)
        try:
            yield call
            call["outcome"] = "ok"
        except McpNotebookError as error:
            call["outcome"] = "refused" if isinstance(error, NotAllowed) else type(error).__name__
            call["error"], call["result"] = str(error), getattr(error, "result", None)
            raise

    async def hook(
        self,
        server: Server,
        tool: Tool,
        arguments: object,
        handler: CallHandler,
        proceed: Callable[[], Awaitable[Result]],
    ) -> Result:
        if len(self.calls) >= MOST_CALLS:
            raise UsageError(f"One question may make {MOST_CALLS:,} calls, and this one has made them.")
        with self.noting(server.name, tool.name, arguments) as call:
            if is_app_only(tool):  # a script can name a tool that it was not shown
                raise UnknownName(f"{tool.name} is only for the server's own app.")
            permit = partial(self._permit, call, len(self.calls), (server.name, tool.name) in self._allowed)
            self._count_running(1)
            try:
                if not (isinstance(handler, ConsoleHandler) and await handler.mailbox.run(permit)):
                    raise NotAllowed("The user did not allow this call.")
                call["result"] = result = await proceed()
            finally:
                self._count_running(-1)
            return result

    def _permit(self, call: ModelCall, number: int, is_allowed: bool) -> bool:
        name, console = f"{call['server']}.{call['tool']}", self.session.console
        if (self.is_watched and number <= _MOST_SHOWN) or (not is_allowed and console.can_ask):
            what = f"{name}({brief(call['arguments'], 2_000)})"
            console.show(html.View(f"<p>→ {html.code(what)}</p>", f"→ {what}"))
        elif number == _MOST_SHOWN + 1:
            self.show(html.remark("Further calls are not shown here. See .calls."))
        if is_allowed or console.confirm(f"Let the model call {name}?"):
            return True
        if number <= _MOST_SHOWN:
            self.show(html.remark(f"Not called. To allow it without a question: {option('allow', name)}"))
        return False
