"""`%mcp_reload` and `%mcp_disconnect`."""

from mcp_notebook.api import connecting, diffs
from mcp_notebook.api.servers import problem_lines
from mcp_notebook.errors import ConnectError, McpNotebookError
from mcp_notebook.masking import printable
from mcp_notebook.session.session import Session
from mcp_notebook.targets.typescript.worker_process import WORKER
from mcp_notebook.text.phrases import counted


def reload(session: Session, *names: str) -> diffs.Diff | diffs.Diffs:
    """Returns the diff, or with several servers each one's diff by its name."""
    changed, failures = diffs.Diffs(), []
    for server in dict.fromkeys([session.find(name) for name in names or session.servers]):
        try:
            changed[server.name] = diffs.reload(session, server)
        except McpNotebookError as error:
            failures.append(str(error))
            continue
        print(printable(f"Reloaded {server.name}: {counted(len(server.catalog.tools), 'tool')}."), flush=True)
        for line in problem_lines(server):
            session.console.tell(line)
    if failures and changed:
        session.console.show(changed)
    if failures:
        raise ConnectError("\n".join(failures))
    return next(iter(changed.values())) if len(changed) == 1 else changed


def disconnect(session: Session, *names: str) -> None:
    leaving = [session.find(name).name for name in names or session.servers]
    connecting.disconnect(session, *leaving)
    if not session.servers:
        WORKER.stop_if_unused()
    print(f"Disconnected {', '.join(leaving)}." if leaving else "Nothing was connected.")
