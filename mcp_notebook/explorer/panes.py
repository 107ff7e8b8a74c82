"""The explorer's panes: one for each target, and for each way in which it names properties."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from mcp_notebook.catalog.selection import Selection
from mcp_notebook.display.tools import label
from mcp_notebook.errors import McpNotebookError
from mcp_notebook.explorer.protocol import File, Pane, PaneKind
from mcp_notebook.schema.properties import Properties
from mcp_notebook.targets.cache import TypeCache
from mcp_notebook.targets.links import Linked, Links
from mcp_notebook.targets.table import LANGUAGES
from mcp_notebook.targets.target import Target
from mcp_notebook.text.names import camel

TYPESCRIPT_PANES: dict[Properties, str] = {"camel": "typescript", "wire": "typescript-wire"}


@dataclass(frozen=True, slots=True)
class PaneTarget:
    target: Target
    properties: Properties
    option: str | None

    def kind(self, name: str) -> PaneKind:
        return PaneKind(name=name, title=self.target.title, option=self.option, language=self.target.syntax)

    def pane(self, types: TypeCache, tool: Selection, links: Links) -> Pane:
        problem = None
        try:
            linked = self._linked(types, tool, links)
        except McpNotebookError as error:
            linked, problem = Linked("", []), str(error)
        except RecursionError:
            linked, problem = Linked("", []), "It is nested too deeply to show."
        file = File(name=self._file_name(label(tool.catalog, tool.tools[0])), text=linked.text)
        return Pane(file=file, spans=linked.spans, notes=list(linked.notes), problem=problem)

    def _linked(self, types: TypeCache, tool: Selection, links: Links) -> Linked:
        if self.target.write_linked:
            return self.target.write_linked(types, tool, self.properties, links)
        return Linked(self.target.write(types, [tool], self.properties), [None] * len(links.all))

    def export(self, types: TypeCache, server: Selection) -> File:
        stem = camel(server.catalog.server) + "-selected" * (len(server.tools) < len(server.catalog.tools))
        # A `time.py` or a `github.py` would hide the package of that name.
        name = self._file_name(stem + "-tools" * self.target.is_imported_by_name)
        return File(name=name, text=self.target.write(types, [server], self.properties))

    def _file_name(self, stem: str) -> str:
        if self.target.has_camel_names and self.properties == "wire":
            stem += "-wire"
        return (re.sub(r"[.-]", "_", stem) if self.target.is_imported_by_name else stem) + self.target.suffix


def _panes() -> Iterator[tuple[str, PaneTarget]]:
    titles = Counter(target.title for target in LANGUAGES.values())
    for name, target in LANGUAGES.items():
        if target.has_camel_names:
            yield name, PaneTarget(target, "camel", "camelCase")
            yield f"{name}-wire", PaneTarget(target, "wire", "wire names")
        else:
            yield name, PaneTarget(target, "wire", name if titles[target.title] > 1 else None)


PANES = dict(_panes())
