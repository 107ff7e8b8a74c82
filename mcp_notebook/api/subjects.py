"""What an operation works on: a connected server, one that is started just for it, or a snapshot."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from mcp_notebook.client.addresses import LiveTarget
from mcp_notebook.client.locations import usable_path
from mcp_notebook.client.settings import ServerSettings
from mcp_notebook.errors import UsageError
from mcp_notebook.session.server import Server
from mcp_notebook.session.session import Session
from mcp_notebook.snapshots import snapshot
from mcp_notebook.snapshots.snapshot import Snapshot
from mcp_notebook.sources.source import Attached, default_name, resolve_source
from mcp_notebook.text.doors import by_door


def resolved(session: Session, source: object) -> LiveTarget | Path | Attached:
    """`servers["name"]` stands for that name."""
    server = getattr(source, "_server", None)
    return resolve_source(server.name if isinstance(server, Server) else source, attached=session.servers)


@contextmanager
def opened(session: Session, source: object) -> Iterator[Server]:
    """A source that is not connected runs until the block ends, and is never listed."""
    target = resolved(session, source)
    if isinstance(target, Attached):
        yield session.find(target.name)
        return
    settings = ServerSettings(default_name(source), target, session.settings.timeout)
    server = Server(settings, lambda _: None, session.history)
    try:
        session.wait(server.open)
        yield server
    finally:
        session.wait(lambda _: server.close())


def require_current(session: Session, server: Server) -> None:
    """Raise unless a verdict on the server would be one on its files as they are now."""
    if edited := server.edited_code():
        reload = by_door(f"servers[{server.name!r}].reload()", f"%mcp_reload {server.name}")
        raise UsageError(
            f"{edited[0].name} was edited after {server.name} started, which still has the old version. "
            + by_door(
                f"Reload it first, with {reload}.", f"Reload it first, with {reload}.", "Run this again."
            )
        )
    if server.connection.state == "lost":  # its tools are those of a process that has ended
        session.wait(lambda _: server.refresh())


def read_snapshot(session: Session, path: Path) -> Snapshot:
    loaded = snapshot.load(usable_path(path))
    if loaded.warning:
        session.console.tell(f"Warning: {loaded.warning}")
    return replace(loaded, warning=None)
