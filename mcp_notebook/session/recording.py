"""A snapshot of an attached server, and the recordings of a session."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from mcp_notebook.catalog.listings import LISTED
from mcp_notebook.client.request_context import CallHandler
from mcp_notebook.errors import McpNotebookError
from mcp_notebook.session.server import Server
from mcp_notebook.snapshots.recorder import Recorder
from mcp_notebook.snapshots.recording_file import mask_again
from mcp_notebook.snapshots.snapshot import Snapshot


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


class Recordings:
    """Starts the recorders, and remembers every file that one has written to."""

    def __init__(self, tell: Callable[[str], None]) -> None:
        self._tell = tell
        self._paths: frozenset[Path] = frozenset()

    async def start_run(self, server: Server, handler: CallHandler, *, is_new_code: bool = False) -> None:
        """From here on, the server's answers replace those that its recording has for the same calls."""
        if (path := server.settings.record) is None:
            return
        offered = await snapshot_of(server, handler)
        if offered.warning:
            self._tell(f"Warning: {offered.warning}")
        recorder = server.recorder or Recorder(path, self._tell)
        recorder.start_run(
            replace(offered, warning=None), resume=server.settings.resume, is_new_code=is_new_code
        )
        server.recorder, self._paths = recorder, self._paths | {path}

    def mask_again(self) -> None:
        """For a secret that was just learnt. Any thread may call this."""
        for path in self._paths:
            try:
                mask_again(path)
            except (OSError, McpNotebookError, RecursionError) as error:
                self._tell(f"Warning: a new secret could not be masked in {path}. {error}")
