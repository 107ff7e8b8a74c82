"""Generated documents and modules, kept in memory by whoever owns the cache."""

import threading
from collections.abc import Sequence
from functools import lru_cache

from mcp_notebook.catalog.selection import Part
from mcp_notebook.openapi.document import Document
from mcp_notebook.openapi.operations import ServerOperations
from mcp_notebook.typescript.module import Module, Properties
from mcp_notebook.typescript.worker_process import WORKER


class TypeCache:
    """Entries go by the identity of their catalogs, so a changed tool list is simply a miss."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._operations = lru_cache(maxsize=64)(ServerOperations)
        self._documents = lru_cache(maxsize=128)(self._describe)
        self._modules = lru_cache(maxsize=128)(self._generate)

    def document(self, parts: Sequence[Part]) -> Document:
        with self._lock:
            return self._documents(tuple(parts))

    def module(self, parts: Sequence[Part], properties: Properties = "camel") -> Module:
        with self._lock:
            return self._modules(tuple(parts), properties)

    def clear(self) -> None:
        for cache in (self._operations, self._documents, self._modules):
            cache.cache_clear()

    def _describe(self, parts: tuple[Part, ...]) -> Document:
        return Document(parts, self._operations)

    def _generate(self, parts: tuple[Part, ...], properties: Properties) -> Module:
        WORKER.warm_up()
        document = self._documents(parts)
        request = {
            "document": document.json,
            "camel": properties == "camel",
            "withLines": len(document.operations) == 1,
        }
        return Module(document, properties, WORKER.request("generate", request))
