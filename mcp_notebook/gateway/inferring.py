"""The result types that a gateway has inferred."""

import threading

from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.tool import APPLIED_KEY, Tool
from mcp_notebook.results.inference import with_applied_types
from mcp_notebook.results.parsers import Parser
from mcp_notebook.session.inference import Inference
from mcp_notebook.session.session import Session


class InferredTypes:
    """They change only by `learn`, so a program's values keep the form that it was compiled against."""

    def __init__(self, session: Session, inference: Inference) -> None:
        self._session = session
        self._inference = inference
        self._lock = threading.Lock()
        self._typed: dict[Catalog, Catalog] = {}
        """By the catalog as it was served."""
        self._parsers: dict[tuple[str, str], Parser | None] = {}

    def learn(self) -> list[Catalog]:
        """Every server's tools, with types that fit the results so far."""
        with self._lock:
            typed = {}
            for server in self._session.servers.values():
                served, replies = server.catalog, self._inference.replies(self._session, server)
                typed[served] = with_applied_types(served, replies, self._typed.get(served))
                self._parsers |= {(server.name, t): each[0]._parser for t, each in replies.items() if each}
            self._typed = typed
            return list(typed.values())

    def parser(self, server: str, tool: str) -> Parser | None:
        """The `parse=` that the tool's inferred type takes for granted."""
        return self._parsers.get((server, tool))

    def find(self, server: str, tool: str) -> Tool | None:
        """The tool with its inferred result type, if it has one."""
        found = next((each.tools.get(tool) for each in self._typed.values() if each.server == server), None)
        return found if found and found.meta(APPLIED_KEY) else None
