"""The explorer, for a notebook that has no magics."""

from typing import Any

from mcp_notebook.catalog.selection import select
from mcp_notebook.explorer.playground import playground_on
from mcp_notebook.explorer.subjects import Connected, Subject
from mcp_notebook.schema.properties import Properties
from mcp_notebook.session.session import Session
from mcp_notebook.sources.options import AnyPath


def explore(
    session: Session,
    *selectors: object,
    language: str | None = None,
    properties: Properties | None = None,
    infer: bool = False,
    infer_from: AnyPath | None = None,
) -> Any:
    """The widget that `%mcp_types` shows, for the selected tools or for all.

    A class, a function, a schema or a list of tools opens the playground, and so does source text
    with `language="typescript"`.
    """
    from mcp_notebook.explorer.explorer import Explorer  # ipywidgets is slow to import

    subject: Subject
    if playground := playground_on(session.types, selectors, language):
        subject, properties = playground, properties or playground.properties
    else:
        names = list(map(str, selectors))
        select(session.catalogs, names)
        subject = Connected(session, names, infer_from)
    return Explorer(session, subject, properties or session.settings.properties, infer=infer)
