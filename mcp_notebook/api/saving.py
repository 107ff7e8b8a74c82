"""`save`: a server as a snapshot."""

from dataclasses import replace

from mcp_notebook.api.subjects import opened
from mcp_notebook.client.locations import usable_path
from mcp_notebook.display.html import View, remark
from mcp_notebook.display.report import Report
from mcp_notebook.errors import UsageError
from mcp_notebook.session.recording import snapshot_of
from mcp_notebook.session.server import Server
from mcp_notebook.session.session import Session
from mcp_notebook.snapshots import snapshot
from mcp_notebook.snapshots.snapshot import Snapshot
from mcp_notebook.sources.options import AnyPath
from mcp_notebook.text.doors import option
from mcp_notebook.text.phrases import counted
from mcp_notebook.text.values import JsonObject


class Saved(Report):
    """What was written. It has not passed if a tool is broken, though that is saved too."""

    def __init__(
        self, server: Server, saved: Snapshot, file: AnyPath, notes: list[str], *, with_calls: bool
    ) -> None:
        self.path = usable_path(file).absolute()
        self.tools, self.calls = len(saved.tools), len(saved.calls)
        self.problems = list(map(str, server.catalog.problems))
        self.passed = not self.problems
        content = counted(self.tools, "tool") + (f" and {counted(self.calls, 'call')}" if with_calls else "")
        self._text = " ".join([f"Saved {content} of {server.name} to {file}.", *notes])

    def to_json(self) -> JsonObject:
        return {"file": str(self.path), "tools": self.tools, "calls": self.calls, "problems": self.problems}

    def _view(self) -> View:
        return remark(self._text)


def save(session: Session, name: object, file: AnyPath, calls: bool = False, force: bool = False) -> Saved:
    """Write the tools, resources and prompts of a connected server, or any other source, to a snapshot.

    `calls` adds the calls so far, for replay. `force` overwrites a file that is not a snapshot.
    """
    path = usable_path(file)
    if recorded := session.recorded_to(path):
        raise UsageError(
            f"{recorded.name} is being recorded to {file}, which is up to date. Choose another name."
        )
    with opened(session, name) as server:
        current = session.wait(lambda handler: snapshot_of(server, handler), f"Listing {server.name}")
        current = replace(current, calls=session.recorded_calls(server) if calls else [])
    written, notes = snapshot.save(current, path, force=force), []
    if written.masked:
        notes.append(f"Masked {counted(written.masked, 'secret value')}.")
    if written.replaced and (origin := written.replaced.server.get("name")) != current.server.get("name"):
        notes.append(f"It replaces a snapshot of {origin or 'another server'}.")
    if written.replaced and written.backup:
        held = counted(len(written.replaced.calls), "call")
        notes.append(f"The old file, with {held}, is kept as {written.backup.name}.")
    if calls and (dropped := session.history.dropped[server.number]):
        limit = f"the history has a limit, and {option('record')} has none"
        notes.append(f"{dropped:,} older or larger calls are missing: {limit}.")
    return Saved(server, current, file, [*notes, *filter(None, [current.warning])], with_calls=calls)
