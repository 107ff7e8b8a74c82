"""Which results a server's result types are inferred from."""

from dataclasses import dataclass
from pathlib import Path
from weakref import WeakKeyDictionary

from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.errors import UsageError
from mcp_notebook.results.inference import as_in_scripts, with_shown_types
from mcp_notebook.results.reply import Reply
from mcp_notebook.session.recording import tools_of
from mcp_notebook.session.server import Server
from mcp_notebook.session.session import Session
from mcp_notebook.snapshots.samples import read_samples, replies_in, samples_file
from mcp_notebook.snapshots.snapshot import Snapshot
from mcp_notebook.sources.options import AnyPath
from mcp_notebook.text.doors import option

_from_files: WeakKeyDictionary[Catalog, tuple[Snapshot, Catalog]] = WeakKeyDictionary()
"""Generated types are cached by a catalog's identity, so the same file must give the same one."""


@dataclass(frozen=True, slots=True)
class Inference:
    """What `infer` and `infer_from` ask for. A server that was connected with a file has that one anyway."""

    from_history: bool = False
    file: Path | None = None
    servers: frozenset[str] = frozenset()
    """Those that the file is a recording of."""

    @classmethod
    def of(cls, session: Session, infer: bool = False, infer_from: AnyPath | None = None) -> "Inference":
        if infer_from is None:
            return cls(infer)
        file = samples_file(infer_from)
        return cls(infer, file, _recorded_servers(session, file))

    def applies_to(self, server: Server) -> bool:
        return self.from_history or bool(self._file_for(server))

    def _file_for(self, server: Server) -> Path | None:
        return self.file if server.name in self.servers else server.settings.infer_from

    def replies(self, session: Session, server: Server) -> dict[str, list[Reply]]:
        made = session.recorded_replies(server) if self.from_history else {}
        file = self._file_for(server)
        if file is None or (self.from_history and file == server.settings.target):
            return made
        parsers = {name: parser for name, each in made.items() if each and (parser := each[0]._parser)}
        saved = replies_in(read_samples(file).calls, server.catalog, parsers)
        return {name: [*saved.get(name, ()), *made.get(name, ())] for name in saved | made}

    def catalog(self, session: Session, server: Server) -> Catalog:
        """The server's tools, with the result types to show."""
        served, file = server.catalog, self._file_for(server)
        if self.from_history:
            return with_shown_types(served, self.replies(session, server))
        if file is None:
            return served
        samples = read_samples(file)
        if served not in _from_files or _from_files[served][0] is not samples:
            _from_files[served] = samples, with_shown_types(served, self.replies(session, server))
        return _from_files[served][1]

    def catalogs(self, session: Session) -> list[Catalog]:
        return [self.catalog(session, server) for server in session.servers.values()]


def for_run_typescript(session: Session, catalog: Catalog) -> Catalog:
    """Every script gets camelCase results from a server that was connected with `infer_from`."""
    return as_in_scripts(catalog) if session.find(catalog.server).settings.infer_from else catalog


AS_CONNECTED = Inference()


def _recorded_servers(session: Session, file: Path) -> frozenset[str]:
    """Those with a tool that the file has calls of. Of several, those that call themselves what it does."""
    samples = read_samples(file)
    called = {call.name for call in samples.calls if call.kind == "tool"}
    servers = [server for server in session.servers.values() if not called.isdisjoint(server.catalog.tools)]
    if not servers:
        raise UsageError(f"{file.name} holds no call of any connected tool, so nothing can be inferred.")
    named = [
        server for server in servers if tools_of(server).server.get("name") == samples.server.get("name")
    ]
    if servers[1:] and not named:
        raise UsageError(
            f"{file.name} could be a recording of {' or of '.join(server.name for server in servers)}. "
            f"Connect the one that you mean with {option('infer_from', file.name)}."
        )
    return frozenset(server.name for server in named or servers)
