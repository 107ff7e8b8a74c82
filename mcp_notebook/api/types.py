"""Finding tools, and their types as text."""

from mcp_notebook.catalog.search import ranked
from mcp_notebook.catalog.selection import select
from mcp_notebook.display.found import Found
from mcp_notebook.errors import UsageError
from mcp_notebook.masking import plain
from mcp_notebook.schema.properties import Properties
from mcp_notebook.session.inference import Inference, for_run_typescript
from mcp_notebook.session.session import Session
from mcp_notebook.sources.options import AnyPath
from mcp_notebook.targets.table import find_target


def declarations(
    session: Session,
    *selectors: str,
    language: str = "typescript",
    compact: bool = False,
    properties: Properties | None = None,
    infer: bool = False,
    infer_from: AnyPath | None = None,
) -> str:
    """The types of the selected tools, or of all: a `.d.ts`, a compact one for a model, or Python.

    Missing result types come from the results so far with `infer`, and from a snapshot with `infer_from`.
    """
    target = find_target(language, "compact" if compact else None, properties=properties)
    catalogs = Inference.of(session, infer, infer_from).catalogs(session)
    if language == "typescript":
        catalogs = [for_run_typescript(session, catalog) for catalog in catalogs]
    selections = select(catalogs, selectors)
    with session.computing("Generating types"):
        return plain(target.write(session.types, selections, properties or session.settings.properties))


def search(session: Session, words: str, limit: int = 10) -> list[str]:
    """Selectors for the tools that best match the words, the most relevant first."""
    if not isinstance(words, str) or not isinstance(limit, int) or limit < 0:
        raise UsageError('search takes a string and a limit of 0 or more, as in search("close issue", 5).')
    return Found(ranked(select(session.catalogs, []), words)[:limit])
