"""`types`, `docs`, `openapi` and `list`: text about chosen tools."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from mcp_notebook.catalog.search import ranked
from mcp_notebook.catalog.selection import Selection, nothing_connected, select
from mcp_notebook.commands.subjects import playground_or_selectors
from mcp_notebook.display.found import Found
from mcp_notebook.display.html import View, code_block
from mcp_notebook.display.reference import reference_page
from mcp_notebook.display.report import Report
from mcp_notebook.display.tools import static_view, tool_list
from mcp_notebook.errors import UsageError
from mcp_notebook.explorer.page import explorer_page
from mcp_notebook.explorer.playground import Playground
from mcp_notebook.explorer.subjects import Connected, Subject
from mcp_notebook.masking import plain
from mcp_notebook.models.model_tools import ModelTools
from mcp_notebook.schema.properties import Properties
from mcp_notebook.session.session import Session
from mcp_notebook.targets.providers.table import PROVIDERS
from mcp_notebook.targets.table import find_target
from mcp_notebook.text.doors import current_door
from mcp_notebook.text.values import JsonObject, pretty

_PAGE_SUFFIXES = (".html", ".htm", ".md")


class Listing(Report):
    """It has not passed if a tool is broken, though the others are in it."""

    def __init__(self, text: str, syntax: str, selections: Sequence[Selection]) -> None:
        self._text, self._syntax = plain(text), syntax
        self.count = sum(len(selection.tools) for selection in selections)
        wholes = [each.catalog for each in selections if each.only is None]
        parts = [tool for each in selections if each.only is not None for tool in each.tools]
        problems = [*(p for each in wholes for p in each.problems), *(p for t in parts for p in t.problems)]
        self.problems = list(map(str, problems))
        self.notices = [notice for catalog in wholes for notice in catalog.notices]
        self.passed = not self.problems

    def to_json(self) -> JsonObject:
        return {"text": self._text, "problems": self.problems}

    def _view(self) -> View:
        return code_block(self._text, self._syntax, len(self._text))

    def __repr__(self) -> str:
        return self._text


def types(
    session: Session,
    *selectors: object,
    written_in: str | None = None,
    language: str | None = None,
    form: str | None = None,
    properties: Properties | None = None,
    infer: bool = False,
    infer_from: str | None = None,
    output: Path | None = None,
    cell: str | None = None,
    line: str = "",
    variables: Mapping[str, object] | None = None,
) -> Listing | None:
    """A magic that asks for no text shows the explorer."""
    asked = playground_or_selectors(session, selectors, cell, line, variables or {}, written_in)
    subject = asked if isinstance(asked, Playground) else _connected(session, asked, infer_from)
    is_text = bool(output or language or form) or current_door() == "command"
    if isinstance(subject, Playground):
        properties = properties or subject.properties
        for message in subject.messages() if is_text or not session.console.is_notebook else ():
            session.console.tell(message)
    if is_text:
        return _exported(session, subject, infer, language, form, properties, output or Path())
    properties = properties or session.settings.properties
    if session.console.is_notebook:
        from mcp_notebook.explorer.explorer import Explorer  # ipywidgets is slow to import

        session.console.show(Explorer(session, subject, properties, infer=infer))
    else:
        session.console.show(static_view(subject.shown(infer=infer), session.types, properties))
    return None


def docs(
    session: Session,
    *selectors: str,
    properties: Properties | None = None,
    infer: bool,
    infer_from: str | None = None,
    output: Path = Path("-.md"),
) -> Listing:
    if output.suffix.lower() not in _PAGE_SUFFIXES:
        raise UsageError(f"{output} must end in .html, for the explorer, or in .md, for a page.")
    return _exported(
        session, _connected(session, selectors, infer_from), infer, None, None, properties, output
    )


def openapi(session: Session, *selectors: str, infer: bool = False, infer_from: str | None = None) -> Listing:
    subject = _connected(session, selectors, infer_from)
    return _exported(session, subject, infer, "openapi", None, None, Path())


def list_tools(
    session: Session,
    *selectors: str,
    format: str | None = None,
    search: str = "",
    provider: str | None = None,
) -> Listing:
    selections = select(session.catalogs, selectors)
    found = ranked(selections, search)
    if provider and format == "text":
        raise UsageError("--for prints JSON. Leave out --format text.")
    if provider:
        chosen = [Selection(catalog, (tool.name,)) for catalog, tool in found]
        text = pretty(ModelTools(session, chosen, PROVIDERS[provider]))
    elif format == "json":
        text = pretty({"tools": [tool.definition for _, tool in found]})
    else:
        text = repr(Found(found)) if search else tool_list(selections, limit=None).text
    return Listing(text, "text", selections)


def _connected(session: Session, selectors: Sequence[str], infer_from: str | None) -> Connected:
    select(session.catalogs, selectors)  # so that a wrong one is refused now
    return Connected(session, selectors, infer_from)


def _exported(
    session: Session,
    subject: Subject,
    infer: bool,
    language: str | None,
    form: str | None,
    properties: Properties | None,
    file: Path,
) -> Listing:
    """Without a language or a form, the file's suffix chooses."""
    selections = subject.shown(infer=infer)
    if not selections:
        raise UsageError(nothing_connected())
    spelling = properties or session.settings.properties
    if file.suffix.lower() in _PAGE_SUFFIXES and not (language or form):
        if file.suffix.lower() == ".md":
            with session.computing("Writing the page"):
                return Listing(reference_page(selections, session.types, spelling), "text", selections)
        return Listing(explorer_page(session, subject, selections, spelling), "text", selections)
    target = find_target(language, form, properties=properties, file_name=file.name)
    with session.computing(f"Generating {target.title}"):
        return Listing(target.write(session.types, selections, spelling), target.syntax, selections)
