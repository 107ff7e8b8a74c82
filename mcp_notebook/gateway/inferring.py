"""The result types that a gateway has inferred."""

import threading

from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.tool import APPLIED_KEY, Tool
from mcp_notebook.results.inference import with_applied_types
from mcp_notebook.session.session import Session


class InferredTypes:
    """They change only by `learn`, so a program's values keep the form that it was compiled against."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._lock = threading.Lock()
        self._typed: dict[Catalog, Catalog] = {}
        """By the catalog as it was served."""

    def learn(self) -> list[Catalog]:
        """Every server's tools, with types that fit the results so far."""
        with self._lock:
            servers = {server.catalog: server for server in self._session.servers.values()}
            self._typed = {
                served: with_applied_types(
                    served, self._session.recorded_replies(server), self._typed.get(served)
                )
                for served, server in servers.items()
            }
            return list(self._typed.values())

    def find(self, server: str, tool: str) -> Tool | None:
        """The tool with its inferred result type, if it has one."""
        found = next((each.tools.get(tool) for each in self._typed.values() if each.server == server), None)
        return found if found and found.meta(APPLIED_KEY) else None
