"""Choosing servers and tools by selectors such as `github`, `github.createIssue` or `*.*Issue*`."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from mcp_notebook.catalog.catalog import Catalog, spellings_for
from mcp_notebook.catalog.tool import Tool
from mcp_notebook.errors import UnknownName, UsageError
from mcp_notebook.text.doors import by_door
from mcp_notebook.text.names import camel, distinct_names, snake, suggestion


def nothing_connected() -> str:
    return "Nothing is connected." + by_door(
        ' Try connect("demo", demo=True).', " Try %mcp_connect --demo.", ""
    )


@dataclass(frozen=True, slots=True)
class Selection:
    """Some or all of one server's tools."""

    catalog: Catalog
    only: tuple[str, ...] | None = None

    @property
    def tools(self) -> list[Tool]:
        names = self.catalog.tools if self.only is None else self.only
        return [self.catalog.tools[name] for name in names]


def server_identifiers(catalogs: Sequence[Catalog]) -> dict[str, str]:
    return distinct_names((catalog.server for catalog in catalogs), camel)


def _check_is_text(given: object, rule: str) -> None:
    if not isinstance(given, str):
        advice = " Unpack it with *." if isinstance(given, list | tuple) else ""
        raise UsageError(f"{rule}, not a {type(given).__name__}.{advice}")


def find_server(name: str, names: Sequence[str]) -> str:
    """The given name of the server that `name` spells."""
    _check_is_text(name, "A server is named by a string")
    if name in names:
        return name
    spellings = spellings_for(distinct_names(names, camel))
    if name not in spellings:
        advice = suggestion(name, names) if names else nothing_connected()
        raise UnknownName(f"No server is called {name}. {advice}")
    return spellings[name]


def matches(name: str, pattern: str) -> bool:
    """Whether any spelling of the name fits a pattern with `*` and `?`."""
    spellings = (name, camel(name), snake(name))
    return name == pattern or any(fnmatchcase(spelt, pattern) for spelt in spellings)


def filter_matches(pattern: str, server: str, tool: str, served: Collection[str]) -> bool:
    """Whether a tool's name or a selector, as `--include` takes them, covers one of the `served` tools."""
    if matches(tool, pattern):
        return True
    for server_part, tool_part in _readings(pattern if server == "tools" else pattern.removeprefix("tools.")):
        if not matches(server, server_part):
            continue
        if tool_part is not None and matches(tool, tool_part):
            return True
        # A word alone names the whole server only if it names no tool.
        if tool_part is None and not _is_pattern(pattern):
            return not any(matches(other, pattern) for other in served)
    return False


def select(catalogs: Sequence[Catalog], selectors: Sequence[str]) -> tuple[Selection, ...]:
    """What the selectors name, or everything if there are none. One that names nothing raises."""
    if not selectors:
        return tuple(Selection(catalog) for catalog in catalogs)
    whole: set[Catalog] = set()
    chosen: dict[Catalog, set[str]] = {}
    is_taken = any(catalog.server == "tools" for catalog in catalogs)
    for selector in selectors:
        _check_is_text(selector, 'A selector is a string, such as "github" or "github.get*"')
        for selection in _select_one(catalogs, selector if is_taken else selector.removeprefix("tools.")):
            if selection.only is None:
                whole.add(selection.catalog)
            chosen.setdefault(selection.catalog, set()).update(selection.only or ())
    return tuple(
        Selection(c) if c in whole else Selection(c, tuple(name for name in c.tools if name in chosen[c]))
        for c in catalogs
        if c in chosen
    )


def select_tool(catalogs: Sequence[Catalog], selector: str) -> tuple[Catalog, Tool]:
    """The one tool that `server.tool` names."""
    selections = [] if _is_pattern(selector) else list(select(catalogs, [selector]))
    if len(selections) != 1 or selections[0].only is None or len(selections[0].only) != 1:
        raise UnknownName(f"{selector} is not one tool. Join its server and its name by a dot: SERVER.TOOL.")
    return selections[0].catalog, selections[0].tools[0]


def _readings(selector: str) -> Iterator[tuple[str, str | None]]:
    """Each way to split a selector, since the names on both sides may hold dots."""
    yield selector, None
    for at in reversed([at for at, char in enumerate(selector) if char == "."]):
        yield selector[:at], selector[at + 1 :]


def _select_one(catalogs: Sequence[Catalog], selector: str) -> list[Selection]:
    spellings = spellings_for(server_identifiers(catalogs))
    miss: UnknownName | None = None
    for server, tool in _readings(selector):
        if server in spellings:
            found = [catalog for catalog in catalogs if catalog.server == spellings[server]]
        else:
            found = [c for c in catalogs if _is_pattern(server) and matches(c.server, server)]
        try:
            selections = [_tools_named(catalog, tool, lenient=len(found) > 1) for catalog in found]
        except UnknownName as error:
            miss = error
            continue
        if selections := [selection for selection in selections if selection.only != ()]:
            return selections
    if miss is None and not _is_pattern(server := selector.partition(".")[0]):
        if selector.endswith((".py", ".json")) or "://" in selector:
            connect = by_door("connect(NAME, FILE_OR_URL)", "%mcp_connect NAME FILE_OR_URL")
            raise UnknownName(f"That is no server's name. Connect it first: {connect}.")
        find_server(server, [catalog.server for catalog in catalogs])
    listing = by_door("Displaying tools", "%mcp_types alone", "The command list")
    raise miss or UnknownName(f"No tool matches {selector}. {listing} shows them all.")


def _is_pattern(text: str) -> bool:
    return "*" in text or "?" in text


def _tools_named(catalog: Catalog, pattern: str | None, *, lenient: bool) -> Selection:
    if pattern is None:
        return Selection(catalog)
    if pattern in catalog.spellings or not (lenient or _is_pattern(pattern)):
        return Selection(catalog, (catalog.find(pattern).name,))
    return Selection(catalog, tuple(name for name in catalog.tools if matches(name, pattern)))
