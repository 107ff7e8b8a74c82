"""Saving a server, and opening what was saved."""

from dataclasses import replace
from pathlib import Path

from mcp_notebook.api import session
from mcp_notebook.client.locations import usable_path
from mcp_notebook.commands.grammar import Options, Parser
from mcp_notebook.errors import UsageError
from mcp_notebook.masking import printable
from mcp_notebook.session.recording import snapshot_of
from mcp_notebook.session.server import Server
from mcp_notebook.snapshots import snapshot
from mcp_notebook.snapshots.snapshot import Snapshot
from mcp_notebook.text.phrases import counted


def save(server: Server, path: Path, options: Options) -> str:
    """Returns what to tell the user."""
    file = usable_path(path)
    if recorded := session.recorded_to(file):
        raise UsageError(
            f"{recorded.name} is being recorded to {path}, which is up to date. Choose another name."
        )
    calls = session.recorded_calls(server) if options.calls else []
    offered = current(server)
    saved = snapshot.save(replace(offered, calls=calls), file, force=options.force)
    content = counted(len(offered.tools), "tool") + (
        f" and {counted(len(calls), 'call')}" if options.calls else ""
    )
    told = [f"Saved {content} of {server.name} to {path}."]
    if saved.masked:
        told.append(f"Masked {counted(saved.masked, 'secret value')}.")
    if saved.replaced and (origin := saved.replaced.server.get("name")) != offered.server.get("name"):
        told.append(f"It replaces a snapshot of {origin or 'another server'}.")
    if saved.replaced and saved.backup:
        held = counted(len(saved.replaced.calls), "call")
        told.append(f"The old file, with {held}, is kept as {saved.backup.name}.")
    if options.calls and (dropped := session.history.dropped[server.number]):
        told.append(
            f"{dropped:,} older or larger calls are missing: the history has a limit, and --record has none."
        )
    return printable(" ".join([*told, *filter(None, [offered.warning])]))


def current(server: Server) -> Snapshot:
    return session.wait(lambda handler: snapshot_of(server, handler))


def add_save_options(parser: Parser) -> None:
    parser.add_argument("--calls", action="store_true", help="add the recorded calls, for replay")
    parser.add_argument("--force", action="store_true", help="overwrite a file that is not a snapshot")
