"""`result.app`, which the package binds to its session."""

from typing import Any

from mcp_notebook.explorer.apps.access import hosted_server
from mcp_notebook.session.result import Result, app_call_of
from mcp_notebook.session.session import Session


def _app_widget(session: Session, result: Result) -> Any:
    hosted_server(session, app_call_of(result))
    from mcp_notebook.explorer.apps.widget import AppWidget  # ipywidgets is slow to import

    return AppWidget(session, result)
