"""Writes a live server's calls to a snapshot as they happen."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path

from mcp_notebook.catalog.resource_diff import LISTED
from mcp_notebook.client.request_context import CallHandler
from mcp_notebook.errors import McpNotebookError
from mcp_notebook.session.server import Server
from mcp_notebook.snapshots import snapshot
from mcp_notebook.snapshots.snapshot import RecordedCall, Snapshot
from mcp_notebook.text.phrases import counted

IS_RETEST: ContextVar[bool] = ContextVar("is retest", default=False)
"""Set while recorded calls are made again, since those must not be recorded twice."""


def tools_of(server: Server) -> Snapshot:
    """As much of a snapshot as takes no request."""
    return Snapshot(dict(server.connection.info), [tool.served for tool in server.catalog.tools.values()])


async def snapshot_of(server: Server, handler: CallHandler) -> Snapshot:
    """With no calls. A list that the server fails to give is left out, and named in the `warning`."""
    if isinstance(saved := getattr(server.connection, "snapshot", None), Snapshot):
        return replace(saved, tools=tools_of(server).tools, calls=(), warning=None)
    listings, warning = {}, None
    for kind, (noun, _) in LISTED.items():
        try:
            listings[kind] = await server.listing(kind, handler)
        except McpNotebookError as error:
            warning = f"The {noun}s of {server.name} are left out, as they could not be listed. {error}"
    return replace(tools_of(server), listings=listings, warning=warning)


class Recorder:
    """The file is the only copy of the calls, so there may be any number of them."""

    def __init__(self, path: Path, offered: Snapshot, tell: Callable[[str], None]) -> None:
        self.path = path
        self._offered = offered
        self._tell = tell
        self._is_failing = False
        saved = snapshot.save(offered, path, advice="Record to another name.")
        if saved.backup and saved.replaced:
            held = counted(len(saved.replaced.calls), "call")
            tell(f"{path.name} held {held}, now kept in {saved.backup.name}.")

    def add(self, call: RecordedCall) -> None:
        def append() -> None:
            if not self.path.exists():
                snapshot.write(self._offered, self.path)
            snapshot.append(call, self.path)

        if not IS_RETEST.get():
            self._attempt(append, f"{call.label} was not recorded, nor are later calls until this is mended")

    def update(self, offered: Snapshot) -> None:
        """Follow a change in the server. Lists that `offered` lacks stay as they were."""
        offered = replace(offered, listings={**self._offered.listings, **offered.listings}, warning=None)

        def rewrite() -> None:
            earlier = snapshot.load(self.path) if self.path.exists() else offered
            snapshot.write(offered.with_calls_of(earlier), self.path)

        if offered != self._offered:
            self._offered = offered
            self._attempt(rewrite, "The server's changes were not recorded")

    def _attempt(self, write: Callable[[], None], loss: str) -> None:
        """A call has run by now, so its caller gets the result whatever becomes of the file."""
        try:
            write()
            self._is_failing = False
        except (OSError, McpNotebookError, RecursionError) as error:
            if not self._is_failing:
                self._tell(f"Warning: {loss}. {self.path.name}: {getattr(error, 'strerror', None) or error}")
            self._is_failing = True
