"""A cache for asking about every tool of a long list, alone and together."""

from collections.abc import Sequence
from functools import lru_cache

from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.selection import Selection
from mcp_notebook.schema.properties import Properties
from mcp_notebook.targets.cache import TypeCache, generate
from mcp_notebook.targets.typescript.module import Module


class BulkTypeCache(TypeCache):
    """The worker generates a server's types once in each spelling, and each tool's module is cut from that.

    It answers for one server at a time, and for no tool outside `selections`.
    """

    def __init__(self, selections: Sequence[Selection]) -> None:
        super().__init__()
        self._only = {selection.catalog.server: selection.only for selection in selections}
        self._whole = lru_cache(maxsize=2)(self._generate_whole)

    def module(self, selections: Sequence[Selection], properties: Properties = "camel") -> Module:
        [selection] = selections
        return self._whole(selection.catalog, properties).part(self.document(selections))

    def _generate_whole(self, catalog: Catalog, properties: Properties) -> Module:
        document = self.document([Selection(catalog, self._only[catalog.server])])
        return generate(document, properties, with_lines=True)
