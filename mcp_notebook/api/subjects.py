"""What an operation works on: a connected server, one that is started just for it, or a snapshot."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

from mcp_notebook.catalog.selection import Selection, select
from mcp_notebook.catalog.tool import Tool
from mcp_notebook.client.addresses import LiveTarget
from mcp_notebook.client.locations import expand_home, is_url, usable_path
from mcp_notebook.client.settings import ServerSettings
from mcp_notebook.errors import UnknownName, UsageError
from mcp_notebook.session.server import Server
from mcp_notebook.session.session import Session
from mcp_notebook.snapshots import snapshot
from mcp_notebook.snapshots.snapshot import Snapshot
from mcp_notebook.sources.source import Attached, default_name, resolve_source
from mcp_notebook.text.doors import by_door


def resolved(session: Session, source: object) -> LiveTarget | Path | Attached:
    """`servers["name"]` stands for that name."""
    server = getattr(source, "__dict__", {}).get("_server")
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
        session.wait(server.open, f"Connecting to {server.name}")
        yield server
    finally:
        session.wait(lambda _: server.close())


@contextmanager
def current_selections(session: Session, selectors: Sequence[object]) -> Iterator[list[Selection]]:
    """The selected tools, or all, of servers that run their present code. Any source selects all its own."""
    sources = [each for each in selectors if _is_source(session, each)]
    names = [cast(str, each) for each in selectors if not any(each is source for source in sources)]
    with ExitStack() as stack:
        others = [stack.enter_context(opened(session, source)) for source in sources]
        chosen = partial(select, selectors=names) if names or not sources else lambda _: ()
        for server in others:
            require_current(session, server)
        for each in chosen(session.catalogs):
            require_current(session, session.servers[each.catalog.server], each.tools)
        # Selected again, since a server that was started anew may have other tools.
        yield [*chosen(session.catalogs), *(Selection(server.catalog) for server in others)]


def _is_source(session: Session, selector: object) -> bool:
    if not isinstance(selector, str):
        return not isinstance(selector, list | tuple)  # which would be run as a command
    try:
        select(session.catalogs, [selector])
    except UnknownName:
        return is_url(selector) or os.path.isfile(expand_home(selector))  # noqa: PTH113, which can raise
    return False


def require_current(session: Session, server: Server, tools: Iterable[Tool] | None = None) -> None:
    """Raise unless a verdict on these tools, or all, would be one on their files as they are now."""
    _require_current_code(session, server)
    names = list(server.forwards) if tools is None else [tool.name for tool in tools]
    steps = [step for name in names for step in session.origins(server, name)]
    for source in dict.fromkeys(source for _, source in steps):
        _require_current_code(session, source)
    for forward, _ in steps:
        forward.require_unchanged()


def _require_current_code(session: Session, server: Server) -> None:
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
