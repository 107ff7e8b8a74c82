"""The table of panes. An entry gives the explorer a linked pane, and a file to copy or download."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from mcp_notebook.catalog.selection import Selection
from mcp_notebook.display.tools import label, schemas_of
from mcp_notebook.errors import McpNotebookError
from mcp_notebook.explorer.json_lines import JsonLines
from mcp_notebook.explorer.links import Links, nearest
from mcp_notebook.explorer.protocol import File, Note, Pane, PaneKind, Span
from mcp_notebook.schema.properties import Properties
from mcp_notebook.targets.cache import TypeCache
from mcp_notebook.targets.exports import EXPORTS
from mcp_notebook.targets.providers.repair import mend
from mcp_notebook.targets.providers.table import PROVIDERS, Provider
from mcp_notebook.targets.python.module import PythonModule
from mcp_notebook.targets.python.rules import PYTHON_RULES
from mcp_notebook.text.names import camel
from mcp_notebook.text.values import pretty

_LOST_IN = {"typescript": "not in the type", "both": "not in OpenAPI or the type", None: None}
_RENAMING_RULES = ("camel-case", "wire-name")


class Linked(NamedTuple):
    text: str
    spans: list[Span | None]
    notes: Sequence[Note] = ()


@dataclass(frozen=True, slots=True)
class PaneTarget:
    title: str
    language: str
    suffix: str
    for_tool: Callable[[TypeCache, Selection, Links], Linked]
    for_server: Callable[[TypeCache, Selection], str]
    option: str | None = None

    def kind(self, name: str) -> PaneKind:
        return PaneKind(name=name, title=self.title, option=self.option, language=self.language)

    def pane(self, types: TypeCache, tool: Selection, links: Links) -> Pane:
        problem = None
        try:
            linked = self.for_tool(types, tool, links)
        except McpNotebookError as error:
            linked, problem = Linked("", []), str(error)
        except RecursionError:
            linked, problem = Linked("", []), "It is nested too deeply to show."
        stem = label(tool.catalog, tool.tools[0])
        stem = stem.replace(".", "_") if self.language == "python" else stem  # so that it can be imported
        file = File(name=stem + self.suffix, text=linked.text)
        return Pane(file=file, spans=linked.spans, notes=list(linked.notes), problem=problem)

    def export(self, types: TypeCache, server: Selection) -> File:
        # A `time.py` or a `github.py` would hide the package of that name.
        stem = camel(server.catalog.server) + ("_tools" if self.language == "python" else "")
        return File(name=stem + self.suffix, text=self.for_server(types, server))


def _spans(pointers: Sequence[str], known: dict[str, Span]) -> list[Span | None]:
    return [known.get(nearest(pointer, known) or "?") for pointer in pointers]


def _mapping_notes(links: Links, *, without: Sequence[str] = ()) -> list[Note]:
    return [
        Note(
            link=at,
            target="TypeScript",
            rule=note.rule.name,
            sentence=note.sentence,
            loss=_LOST_IN[note.rule.loss],
        )
        for at, notes in enumerate(links.notes)
        for note in notes
        if note.rule.name not in without
    ]


def _schema(types: TypeCache, tool: Selection, links: Links) -> Linked:
    lines = JsonLines(schemas_of(tool.tools[0]))
    return Linked(lines.text, _spans(links.schema_pointers, lines.spans))


def _tool_list(types: TypeCache, server: Selection) -> str:
    return pretty({"tools": [tool.definition for tool in server.tools]})


def _openapi(types: TypeCache, tool: Selection, links: Links) -> Linked:
    lines = JsonLines(types.document([tool]).json)
    notes = _mapping_notes(links, without=_RENAMING_RULES)
    return Linked(lines.text, _spans(links.openapi_pointers, lines.spans), notes)


def _typescript(properties: Properties, types: TypeCache, tool: Selection, links: Links) -> Linked:
    module = types.module([tool], properties)
    notes = _mapping_notes(links, without=() if properties == "camel" else _RENAMING_RULES)
    return Linked(module.declarations, _spans(links.openapi_pointers, module.lines), notes)


def _python(types: TypeCache, tool: Selection, links: Links) -> Linked:
    module = PythonModule(types.document([tool]))
    rules = [(at, note.rule.name) for at, notes in enumerate(links.notes) for note in notes]
    notes = [
        Note(
            link=at,
            target="Python",
            rule=name,
            sentence=PYTHON_RULES[name].sentence,
            loss="not in the type" if PYTHON_RULES[name].is_lost else None,
        )
        for at, name in dict.fromkeys(rules)
    ]
    return Linked(module.text, _spans(links.schema_pointers, module.lines), notes)


def _exported(name: str, properties: Properties = "wire") -> Callable[[TypeCache, Selection], str]:
    return lambda types, server: EXPORTS[name].write(types, [server], properties)


def _typescript_pane(properties: Properties, option: str) -> PaneTarget:
    for_tool, for_server = partial(_typescript, properties), _exported("typescript", properties)
    return PaneTarget("TypeScript", "typescript", EXPORTS["typescript"].suffix, for_tool, for_server, option)


def _mended(provider: Provider, types: TypeCache, tool: Selection, links: Links) -> Linked:
    mended = mend(tool.catalog.server, tool.tools[0], provider)
    lines = JsonLines(mended.definition)
    sources = [link.source for link in reversed(mended.links)]  # of several copies, the first is lit
    places = _spans([link.target for link in reversed(mended.links)], lines.spans)
    known = {source: span for source, span in zip(sources, places, strict=True) if span}
    loss = f"not enforced by {provider.title}"
    notes = [
        Note(
            link=links.around(link.source),
            target=provider.title,
            rule=rule,
            sentence=sentence,
            loss=loss if is_loss else None,
        )
        for link in mended.links
        for rule, sentence, is_loss in link.changes
    ]
    return Linked(lines.text, [known.get(pointer) for pointer in links.schema_pointers], notes)


def _mended_list(provider: Provider, types: TypeCache, server: Selection) -> str:
    return pretty([mend(server.catalog.server, t, provider).definition for t in server.tools if t.input])


TYPESCRIPT_PANES: dict[Properties, str] = {"camel": "typescript", "wire": "typescript-wire"}

PANES = {
    "schema": PaneTarget("Schema", "json", ".json", _schema, _tool_list),
    "openapi": PaneTarget("OpenAPI", "json", ".openapi.json", _openapi, _exported("openapi")),
    TYPESCRIPT_PANES["camel"]: _typescript_pane("camel", "camelCase"),
    TYPESCRIPT_PANES["wire"]: _typescript_pane("wire", "wire names"),
    "python": PaneTarget("Python", "python", EXPORTS["python"].suffix, _python, _exported("python")),
    **{
        name: PaneTarget(
            "Model", "json", f".{name}.json", partial(_mended, each), partial(_mended_list, each), name
        )
        for name, each in PROVIDERS.items()
    },
}
