"""What an explorer looks at."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from weakref import WeakKeyDictionary

from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.selection import Selection, select
from mcp_notebook.client.sdk import skills
from mcp_notebook.errors import UnknownName
from mcp_notebook.explorer.protocol import OfferKind
from mcp_notebook.session.inference import Inference
from mcp_notebook.session.server import Server
from mcp_notebook.session.session import Session
from mcp_notebook.sources.options import AnyPath

_versions: WeakKeyDictionary[Catalog, int] = WeakKeyDictionary()
_numbers = itertools.count(1)


def version_of(catalog: Catalog) -> int:
    return _versions.setdefault(catalog, next(_numbers))


class Subject(ABC):
    @abstractmethod
    def selections(self) -> Sequence[Selection]: ...

    def typed(self, selection: Selection, *, infer: bool) -> Selection:
        """The same tools, with result types from any snapshot, and with `infer` from the calls so far."""
        return selection

    def shown(self, *, infer: bool) -> list[Selection]:
        return [self.typed(each, infer=infer) for each in self.selections()]

    def is_connected(self, server: str) -> bool:
        return True

    def offers(self, selection: Selection) -> list[OfferKind]:
        return []


class Fixed(Subject):
    def __init__(self, selections: Sequence[Selection]) -> None:
        self._selections = selections

    def selections(self) -> Sequence[Selection]:
        return self._selections


class Connected(Subject):
    """The connected servers that some selectors name, and after them those that they named earlier."""

    def __init__(self, session: Session, selectors: Sequence[str], infer_from: AnyPath | None = None) -> None:
        self._session = session
        self._selectors = selectors
        self._catalogs: dict[str, Catalog] = {}
        self._last_typed: dict[tuple[str, bool], tuple[Catalog, Catalog]] = {}
        """By server and `infer`: its catalog as served, and with result types. These outlast the server."""
        self._from_file = Inference.of(session, infer_from=infer_from)
        from_both = replace(self._from_file, from_history=True)
        self._inferred = lru_cache(maxsize=16)(lambda server, *_: from_both.catalog(session, server))

    def selections(self) -> Sequence[Selection]:
        self._catalogs = self._catalogs | {catalog.server: catalog for catalog in self._session.catalogs}
        catalogs = sorted(self._catalogs.values(), key=lambda catalog: not self.is_connected(catalog.server))
        present = [selector for selector in self._selectors if _names_something(catalogs, selector)]
        return select(catalogs, present) if present or not self._selectors else ()

    def typed(self, selection: Selection, *, infer: bool) -> Selection:
        served, key = selection.catalog, (selection.catalog.server, infer)
        server = self._session.servers.get(served.server)
        if server and server.catalog is served:
            self._last_typed[key] = served, self._with_types(server, infer=infer)
        source, typed = self._last_typed.get(key, (served, served))
        return Selection(typed if source is served else served, selection.only)

    def _with_types(self, server: Server, *, infer: bool) -> Catalog:
        if not infer:
            return self._from_file.catalog(self._session, server)
        calls = [call.number for call in self._session.history.calls() if call.server == server.name]
        return self._inferred(server, server.catalog, *calls[-1:])

    def is_connected(self, server: str) -> bool:
        return server in self._session.servers

    def offers(self, selection: Selection) -> list[OfferKind]:
        """Resources and prompts show only beside the whole of a connected server."""
        server = self._session.servers.get(selection.catalog.server)
        needs: dict[OfferKind, str] = {
            "resource": "resources",
            "prompt": "prompts",
            "skill": skills.EXTENSION,
        }
        return [kind for kind in needs if server and selection.only is None and server.offers(needs[kind])]


def _names_something(catalogs: Sequence[Catalog], selector: str) -> bool:
    """The tool that a selector named may have been removed since."""
    try:
        return bool(select(catalogs, [selector]))
    except UnknownName:
        return False
