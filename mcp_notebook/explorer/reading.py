"""Reads the playground's text, a schema or TypeScript, as tools."""

import re
from typing import NamedTuple

from mcp_notebook.api.schemas import Described
from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.tool_lists import is_bare_schema, tools_in
from mcp_notebook.catalog.user_types import UserTypes
from mcp_notebook.errors import SchemaError, UsageError
from mcp_notebook.explorer.protocol import SyntaxIssue
from mcp_notebook.masking import mask
from mcp_notebook.targets.typescript.to_schema import (
    ABOUT_ZOD,
    SourceError,
    declares_a_type,
    is_zod,
    to_schema,
)
from mcp_notebook.text.documents import parse_document
from mcp_notebook.text.doors import by_door
from mcp_notebook.text.values import Json, pointer_to

_SERVER = "my"


class Reading(NamedTuple):
    catalog: Catalog | None
    """`None` if an issue is fatal."""
    issues: list[SyntaxIssue]


def read_typescript(text: str) -> Reading:
    try:
        name, schema, warnings = to_schema(text)
    except SourceError as error:
        return Reading(None, [_issue(*each, is_fatal=True) for each in error.issues[:5]])
    catalog = UserTypes.of(Catalog.read(_SERVER, [{"name": name, "inputSchema": schema}]), name)
    return Reading(catalog, [_issue(*each) for each in warnings])


def read_schema(text: str, origin: str, made_from: Described | None, shown: Catalog | None) -> Reading:
    """An edit that breaks a tool which is sound in `shown` is fatal, so that its types stay in view."""
    from mcp_notebook.explorer.outline import Outline  # PyYAML is slow to import

    outline = Outline(text)
    hints = [_issue(*each) for each in outline.hints()]
    try:
        document = parse_document(text, origin)
        definitions = tools_in(document, origin)
        root = made_from.type_name if made_from and is_bare_schema(document) else None
        catalog = Catalog.read(_SERVER, [definitions[0] | {"name": root}] if root else definitions)
    except (UsageError, SchemaError) as error:
        if outline.is_no_mapping and hints and not is_source_code(text):  # YAML blames a later line, or none
            return Reading(None, [_issue(*each, is_fatal=True) for each in outline.hints()])
        return Reading(None, [_unreadable(text, str(error)), *([] if outline.is_no_mapping else hints)])

    problems = []
    explained = {hint["line"] for hint in hints}
    is_fatal = shown is not None and _unsound(catalog) > _unsound(shown)
    for tool in catalog.tools.values():
        for problem in tool.problems:
            line = outline.line_of(_pointer_in(document, tool.served, problem.pointer))
            if is_fatal or line not in explained:
                where = problem.pointer.removeprefix("/inputSchema")
                problems.append(
                    _issue(line, f"at {where or 'the top'}, {problem.message}.", is_fatal=is_fatal)
                )
    if made_from and made_from.is_code:
        catalog = UserTypes.of(catalog, root)
    return Reading(None if is_fatal else catalog, [*problems, *hints])


def _unsound(catalog: Catalog) -> int:
    return sum(tool.input is None for tool in catalog.tools.values())


def is_source_code(text: str) -> bool:
    return declares_a_type(text) or is_zod(text)


def _unreadable(text: str, error: str) -> SyntaxIssue:
    if is_zod(text):
        return _issue(None, ABOUT_ZOD, is_fatal=True)
    if declares_a_type(text):
        advice = by_door('Pass language="typescript".', "Start the cell with %%mcp_types --from typescript.")
        return _issue(None, f"This is TypeScript, not a schema. {advice}", is_fatal=True)
    # A quote that is never closed is noticed only at the end of the text, so its start is marked.
    line = re.search(r"quoted scalar that starts on line (\d+)", error) or re.search(r" at line (\d+)", error)
    return SyntaxIssue(line=int(line[1]) if line else None, message=error, isFatal=True)


def _pointer_in(document: Json, definition: Json, pointer: str) -> str:
    """From a pointer into a tool's definition, one into the document that holds the tool."""
    if is_bare_schema(document):
        return pointer.removeprefix("/inputSchema")
    steps: list[str | int] = []
    while isinstance(document, dict) and document is not definition:
        steps.append("tools" if isinstance(document.get("tools"), list) else "result")
        document = document[steps[-1]]
    if isinstance(document, list):
        steps.append(next(at for at, each in enumerate(document) if each is definition))
    return pointer_to(steps) + pointer


def _issue(line: int | None, message: str, *, is_fatal: bool = False) -> SyntaxIssue:
    return SyntaxIssue(
        line=line, message=mask(f"Line {line}: {message}" if line else message), isFatal=is_fatal
    )
