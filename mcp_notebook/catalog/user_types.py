"""A catalog that was made from the user's own classes or interfaces."""

from dataclasses import dataclass

from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.tool import Tool


@dataclass(frozen=True, eq=False)
class UserTypes(Catalog):
    """Its types read as their author wrote them: with no server's prefix, and with plain unions."""

    root: str | None = None
    """The tool that stands for a type, and not for a function, so that its name needs no `Params`."""

    @classmethod
    def of(cls, catalog: Catalog, root: str | None) -> "UserTypes":
        return cls(catalog.server, catalog.tools, catalog.unlisted, root=root)

    def is_root(self, tool: Tool) -> bool:
        """A recursive type's schema only refers to its definition, which has the name already."""
        return tool.name == self.root and not (tool.input and tool.input.root.ref)
