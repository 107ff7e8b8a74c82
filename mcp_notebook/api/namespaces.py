"""`tools` and `tools.github`. Each step looks its name up anew, so it follows every change."""

from collections.abc import Iterator

from mcp_notebook.api.tools import ToolProxy
from mcp_notebook.catalog.selection import Selection, select, server_identifiers
from mcp_notebook.display import tools as render
from mcp_notebook.errors import UnknownName
from mcp_notebook.session.session import Session

# Python and IPython look such names up, and call what they find. A tool must never be run that way.
_HOOK_PREFIXES = ("__", "_ipython_", "_repr_", "_Tools_", "_ServerTools_")


class ServerTools:
    """A server's tools, and no other attribute, so that no tool's name can clash with one of ours."""

    __slots__ = ("__name", "__session")

    def __init__(self, session: Session, name: str) -> None:
        self.__session = session
        self.__name = name

    def __getitem__(self, name: str) -> ToolProxy:
        tool = self.__session.find(self.__name).catalog.find(name)
        return ToolProxy(self.__session, self.__name, tool.name)

    def __getattr__(self, name: str) -> ToolProxy:
        if name.startswith(_HOOK_PREFIXES):
            raise AttributeError(name)
        return self[name]

    def __dir__(self) -> list[str]:
        return list(self.__session.find(self.__name).catalog.identifiers.values())

    def __iter__(self) -> Iterator[str]:
        return iter(self.__session.find(self.__name).catalog.tools)

    def __len__(self) -> int:
        return len(self.__session.find(self.__name).catalog.tools)

    def __contains__(self, name: str) -> bool:
        return name in self.__session.find(self.__name).catalog.spellings

    def __repr__(self) -> str:
        try:
            return repr(render.tool_list([Selection(self.__session.find(self.__name).catalog)]))
        except UnknownName:
            return f"<the tools of {self.__name}, which is disconnected>"

    def _repr_html_(self) -> str:
        return render.tool_list([Selection(self.__session.find(self.__name).catalog)])._repr_html_()

    def _ipython_key_completions_(self) -> list[str]:
        return list(self)


class Tools:
    """The tools of every connected server: `tools.SERVER.TOOL(...)`, or `tools["SERVER"]["TOOL"](...)`."""

    __slots__ = ("__session",)

    def __init__(self, session: Session) -> None:
        self.__session = session

    def __getitem__(self, name: str) -> ServerTools:
        return ServerTools(self.__session, self.__session.find(name).name)

    def __getattr__(self, name: str) -> ServerTools:
        if name.startswith(_HOOK_PREFIXES):
            raise AttributeError(name)
        return self[name]

    def __dir__(self) -> list[str]:
        return list(server_identifiers(self.__session.catalogs).values())

    def __iter__(self) -> Iterator[str]:
        return iter(self.__session.servers)

    def __contains__(self, name: str) -> bool:
        return name in self.__session.servers or name in dir(self)

    def __repr__(self) -> str:
        return repr(render.tool_list(select(self.__session.catalogs, [])))

    def _repr_html_(self) -> str:
        return render.tool_list(select(self.__session.catalogs, []))._repr_html_()

    def _ipython_key_completions_(self) -> list[str]:
        return list(self)
