"""The explorer, for a notebook that has no magics."""

from typing import Any

from mcp_notebook.catalog.selection import select
from mcp_notebook.explorer.subjects import Connected
from mcp_notebook.schema.properties import Properties
from mcp_notebook.session.session import Session
from mcp_notebook.sources.options import AnyPath


def explore(
    session: Session,
    *selectors: str,
    properties: Properties | None = None,
    infer: bool = False,
    infer_from: AnyPath | None = None,
) -> Any:
    """The widget that `%mcp_types` shows, for the selected tools or for all."""
    from mcp_notebook.explorer.explorer import Explorer  # ipywidgets is slow to import

    select(session.catalogs, selectors)
    return Explorer(
        session,
        Connected(session, selectors, infer_from),
        properties or session.settings.properties,
        infer=infer,
    )
