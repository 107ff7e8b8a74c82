"""The explorer's questions about tools, none of which reaches a server."""

from collections.abc import Iterable

from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.search import ranked
from mcp_notebook.catalog.selection import Selection
from mcp_notebook.catalog.tool import INFERRED_KEY, SOURCE_KEY, Tool
from mcp_notebook.display.html import markdown
from mcp_notebook.display.parameters import parameter_rows
from mcp_notebook.display.tools import badges, first_tools, label
from mcp_notebook.errors import UnknownName
from mcp_notebook.explorer.panes import PANES, TYPESCRIPT_PANES
from mcp_notebook.explorer.protocol import (
    Checks,
    Detail,
    File,
    Finding,
    Opening,
    ServerEntry,
    State,
    ToolEntry,
)
from mcp_notebook.explorer.subjects import Subject, version_of
from mcp_notebook.installation import VERSION
from mcp_notebook.masking import shorten
from mcp_notebook.results.inference import as_in_scripts
from mcp_notebook.schema.properties import Properties
from mcp_notebook.schema.schema import Schema
from mcp_notebook.targets.cache import TypeCache
from mcp_notebook.targets.form import form_of
from mcp_notebook.targets.links import Links
from mcp_notebook.targets.providers.report import findings_of
from mcp_notebook.targets.providers.table import PROVIDERS
from mcp_notebook.targets.providers.tokens import tokens_of
from mcp_notebook.text.values import strict_json


def form_text(schema: Schema) -> str:
    return strict_json(form_of(schema.shape))


def bare_opening(state: State, properties: Properties, *, infer: bool) -> Opening:
    """An opening that holds no tool's detail yet."""
    return Opening(
        id="",
        release=VERSION,
        state=state,
        paneKinds=[target.kind(name) for name, target in PANES.items()],
        firstPanes=[TYPESCRIPT_PANES[properties], "schema", "openapi"],
        infer=infer,
        details=[],
        exports={},
    )


class Browsing:
    def __init__(self, types: TypeCache, subject: Subject) -> None:
        self._types = types
        self._subject = subject

    def servers(self, most_tools: int | None = None) -> list[ServerEntry]:
        entries, selections = [], self._subject.selections()
        for selection, listed in zip(selections, first_tools(selections, most_tools), strict=True):
            catalog = selection.catalog
            entries.append(
                ServerEntry(
                    name=catalog.server,
                    version=version_of(catalog),
                    isConnected=self._subject.is_connected(catalog.server),
                    count=len(selection.tools),
                    total=len(catalog.tools),
                    tools=[_entry(catalog, tool) for tool in listed],
                    offers=self._subject.offers(selection),
                    instructionsHtml=markdown(catalog.instructions) if selection.only is None else "",
                    problems=[str(problem) for problem in catalog.unlisted[:20] if selection.only is None],
                )
            )
        return entries

    def search(self, query: str) -> list[tuple[str, str]]:
        return [(catalog.server, tool.name) for catalog, tool in ranked(self._subject.selections(), query)]

    def details(self, server: str, tools: list[str], infer: bool) -> list[Detail]:
        return [self.detail(server, tool, infer, PANES, with_checks=True) for tool in tools]

    def detail(
        self, server: str, name: str, infer: bool, panes: Iterable[str], *, with_checks: bool
    ) -> Detail:
        served = self._selection(server)
        catalog = self._typed(served, infer)
        tool = catalog.find(name)
        alone = Selection(catalog, (tool.name,))
        links = Links(self._types.document([alone]))
        source, samples = tool.meta(SOURCE_KEY), tool.meta(INFERRED_KEY)
        return Detail(
            server=server,
            tool=tool.name,
            version=version_of(served.catalog),
            label=label(catalog, tool),
            title=shorten(tool.title, 200),
            descriptionHtml=markdown(tool.description),
            badges=badges(tool),
            problems=[str(problem) for problem in tool.problems],
            parameters=parameter_rows(tool.arguments),
            resultFields=parameter_rows(tool.output.shape) if tool.output else None,
            inferredFrom=samples if isinstance(samples, int) else None,
            source=source if isinstance(source, str) else None,
            form=form_text(tool.input) if tool.input else None,
            links=links.all,
            panes={pane: PANES[pane].pane(self._types, alone, links) for pane in panes},
            checks=_checks(served.catalog.find(name)) if with_checks else None,
        )

    def export(self, server: str, pane: str, infer: bool, whole: bool = False) -> File:
        """For the server's tools that this explorer lists, or with `whole` for all that it has."""
        listed = self._selection(server)
        return PANES[pane].export(
            self._types, Selection(self._typed(listed, infer), None if whole else listed.only)
        )

    def _typed(self, selection: Selection, infer: bool) -> Catalog:
        return as_in_scripts(self._subject.typed(selection, infer=infer).catalog)

    def _selection(self, server: str) -> Selection:
        for selection in self._subject.selections():
            if selection.catalog.server == server:
                return selection
        raise UnknownName(f"{server} has none of this explorer's tools any more.")


def _entry(catalog: Catalog, tool: Tool) -> ToolEntry:
    return ToolEntry(
        name=tool.name,
        identifier=catalog.identifiers[tool.name],
        title=shorten(tool.title, 100),
        summary=shorten(tool.summary, 100),
        badges=badges(tool),
    )


def _checks(tool: Tool) -> Checks:
    findings = [
        Finding(severity=f.severity, provider=f.provider, pointer=f.pointer, message=f.message, fix=f.fix)
        for f in findings_of(tool, list(PROVIDERS.values()))
    ]
    return Checks(tokens=tokens_of(tool), findings=findings)
