"""What `%mcp_types` is asked to show: connected tools, or something to edit in the playground."""

import re
from collections.abc import Mapping, Sequence

from mcp_notebook.catalog.selection import select
from mcp_notebook.commands.words import split_words
from mcp_notebook.errors import UnknownName, UsageError
from mcp_notebook.explorer.playground import Playground, playground_on
from mcp_notebook.explorer.reading import is_source_code
from mcp_notebook.session.session import Session
from mcp_notebook.text.doors import current_door

# No selector starts like JSON, a fence or a YAML list, or holds YAML's `key: value`.
_DOCUMENT_LINE = re.compile(r"^[{\[`-]|:(\s|$)|^(true|false|type:\w+)$")


def playground_or_selectors(
    session: Session,
    given: Sequence[object],
    cell: str | None,
    line: str,
    variables: Mapping[str, object],
    written_in: str | None,
) -> Playground | list[str]:
    """`given` are the line's selectors, or the values of its variables."""
    lines = [each.strip() for each in (cell or "").splitlines() if not each.strip().startswith("#")]
    if cell is not None and (written_in or is_source_code(cell) or any(map(_DOCUMENT_LINE.search, lines))):
        if not all(isinstance(each, str) for each in given):
            raise UsageError("Give a variable or a cell's body, not both.")
        return Playground(session.types, f"%%mcp_types {line}".strip(), cell, is_typescript=bool(written_in))
    if written_in and (not given or current_door() == "command"):
        raise UsageError("--from reads the body of a notebook's cell that starts with %%mcp_types.")
    given = [*given, *split_words(" ".join(lines), variables)]
    return playground_on(session.types, given, written_in) or _selectors(session, given, variables)


def _selectors(session: Session, given: Sequence[object], variables: Mapping[str, object]) -> list[str]:
    selectors = list(map(str, given))
    try:
        select(session.catalogs, selectors)
    except UnknownName as error:
        if len(selectors) == 1 and callable(variables.get(selectors[0])):
            raise UsageError(
                f"No tool is called {selectors[0]}. For yours, write {{{selectors[0]}}}."
            ) from error
        raise
    return selectors
