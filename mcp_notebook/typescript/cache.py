"""Generated documents and modules, kept in memory by whoever owns the cache."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.collector import collector_paused
from mcp_notebook.catalog.properties import Properties
from mcp_notebook.catalog.selection import Part
from mcp_notebook.typescript.worker_process import WORKER

if TYPE_CHECKING:
    from mcp_notebook.openapi.document import Document
    from mcp_notebook.openapi.operations import ServerOperations
    from mcp_notebook.typescript.module import Module

# The worker generates one slice of a long list while we convert the next.
_TOOLS_PER_SLICE = 40


class TypeCache:
    """Entries go by the identity of their catalogs, so a changed tool list is simply a miss."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._operations = lru_cache(maxsize=64)(_operations_of)
        self._documents = lru_cache(maxsize=128)(partial(_describe, self._operations))
        self._modules = lru_cache(maxsize=128)(_generate)

    def document(self, parts: Sequence[Part]) -> Document:
        with self._lock:
            return self._documents(tuple(parts))

    def module(self, parts: Sequence[Part], properties: Properties = "camel") -> Module:
        with self._lock:
            return self._modules(self._documents(tuple(parts)), properties)

    def clear(self) -> None:
        for cache in (self._operations, self._documents, self._modules):
            cache.cache_clear()


def _operations_of(catalog: Catalog, prefix: str) -> ServerOperations:
    from mcp_notebook.openapi.operations import ServerOperations

    return ServerOperations(catalog, prefix)


def _describe(operations_of: Callable[[Catalog, str], ServerOperations], parts: Sequence[Part]) -> Document:
    from mcp_notebook.openapi.document import Document

    return Document(parts, operations_of)


@collector_paused()
def _generate(document: Document, properties: Properties) -> Module:
    from mcp_notebook.typescript.module import Module

    settings = {
        "camel": properties == "camel",
        "withLines": sum(len(part.tools) for part in document.parts) == 1,
    }
    jobs = (settings | {"document": each} for each in document.slices(_TOOLS_PER_SLICE))
    return Module(document, properties, WORKER.request("generate", jobs))
