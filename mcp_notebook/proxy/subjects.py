"""What `check`, `diff` and `test` judge: a server that runs its present code, or a snapshot."""

from dataclasses import replace
from pathlib import Path

from mcp_notebook.client.locations import usable_path
from mcp_notebook.errors import UsageError
from mcp_notebook.session.server import Server
from mcp_notebook.session.session import Session
from mcp_notebook.snapshots import snapshot
from mcp_notebook.snapshots.snapshot import Snapshot


def require_current(session: Session, server: Server) -> None:
    """Raise unless a verdict on the server would be one on its files as they are now."""
    if edited := server.edited_code():
        raise UsageError(
            f"{edited[0].name} was edited after {server.name} started, which still has the old version. "
            f"Reload it first, with %mcp_reload {server.name} or servers[{server.name!r}].reload()."
        )
    if server.connection.state == "lost":  # its tools are those of a process that has ended
        session.wait(lambda _: server.refresh())


def read_snapshot(session: Session, path: Path) -> Snapshot:
    loaded = snapshot.load(usable_path(path))
    if loaded.warning:
        session.console.tell(f"Warning: {loaded.warning}")
    return replace(loaded, warning=None)
