"""Generated documents and modules, kept in memory by whoever owns the cache."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from functools import lru_cache, partial

from mcp_notebook.catalog.selection import Selection
from mcp_notebook.collector import collecting_rarely
from mcp_notebook.schema.properties import Properties
from mcp_notebook.targets.openapi.document import Document
from mcp_notebook.targets.openapi.operations import ServerOperations
from mcp_notebook.targets.typescript.module import Module
from mcp_notebook.targets.typescript.worker_process import WORKER

# The worker generates one slice of a long list while we convert the next.
_TOOLS_PER_SLICE = 40


class TypeCache:
    """Entries go by the identity of their catalogs, so a changed tool list is simply a miss."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._operations = lru_cache(maxsize=64)(ServerOperations)
        self._documents = lru_cache(maxsize=128)(partial(Document, operations_of=self._operations))
        self._modules = lru_cache(maxsize=128)(generate)

    def document(self, selections: Sequence[Selection]) -> Document:
        with self._lock:
            return self._documents(tuple(selections))

    def module(self, selections: Sequence[Selection], properties: Properties = "camel") -> Module:
        with self._lock:
            return self._modules(self._documents(tuple(selections)), properties)

    def clear(self) -> None:
        for cache in (self._operations, self._documents, self._modules):
            cache.cache_clear()


@collecting_rarely()
def generate(document: Document, properties: Properties, *, with_lines: bool = False) -> Module:
    """A lone tool always gets its lines, for the explorer to light."""
    is_alone = sum(len(selection.tools) for selection in document.selections) == 1
    settings = {"camel": properties == "camel", "withLines": with_lines or is_alone}
    jobs = (settings | {"document": each} for each in document.slices(_TOOLS_PER_SLICE))
    return Module(document, properties, WORKER.request("generate", jobs))
