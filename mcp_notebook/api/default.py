"""The session of this process. Only the package itself, the magics and the command line import it."""

import atexit
import functools
import inspect
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from mcp_notebook.api.namespaces import Tools
from mcp_notebook.api.notebook_console import join_kernel
from mcp_notebook.api.servers import Servers
from mcp_notebook.client.loop import is_forked
from mcp_notebook.schema.validation_process import PROCESS
from mcp_notebook.session.session import Session
from mcp_notebook.targets.typescript.worker_process import WORKER
from mcp_notebook.text.doors import entering

P = ParamSpec("P")
T = TypeVar("T")

session = Session()
tools = Tools(session)
servers = Servers(session)
settings = session.settings
join_kernel(session)


def bound(operation: Callable[Concatenate[Session, P], T]) -> Callable[P, T]:
    """The operation as the package exports it: on this session, and with advice in Python's terms."""

    @functools.wraps(operation)
    def run(*arguments: P.args, **keywords: P.kwargs) -> T:
        with entering("python"):
            return operation(session, *arguments, **keywords)

    run.__module__ = "mcp_notebook"  # where pickle finds it
    run.__signature__ = inspect.signature(functools.partial(operation, session))  # type: ignore[attr-defined]
    return run


@atexit.register
def shut_down() -> None:
    """Stop every gateway, server and worker."""
    if not is_forked():
        session.close()
        WORKER.stop()
        PROCESS.stop()
