"""What `%mcp_connect` says of a connection, and of the configs that it could use."""

from mcp_notebook.api.servers import identity
from mcp_notebook.display.html import View, remark, table
from mcp_notebook.errors import UsageError
from mcp_notebook.session.server import Server
from mcp_notebook.snapshots.replay import SavedConnection
from mcp_notebook.sources.configs.config import Config, is_config
from mcp_notebook.sources.configs.projects import usual_places
from mcp_notebook.text.documents import read_document
from mcp_notebook.text.phrases import counted


def greeting(server: Server, is_new: bool) -> str:
    tools = counted(len(server.catalog.tools), "tool")
    if not is_new:
        advice = "--restart starts it afresh."
        if edited := server.edited_code():
            advice = f"It still runs the old {edited[0].name}, until you use %mcp_reload or --restart."
        return f"{server.name} is already connected, with {tools}. {advice}"
    source = identity(server)
    saved = ", read from a file" if server.connection.is_replay else ""
    if isinstance(server.connection, SavedConnection) and not server.connection.snapshot.is_tool_list:
        saved += f" with {counted(len(server.connection.snapshot.calls), 'call')}"
    told = f"Connected {server.name}: {tools}{f' from {source}' if source else ''}{saved}."
    if server.settings.include == ():
        told += " Its config allows none of its tools."
    if recorder := server.recorder:
        held = f", which holds {counted(recorder.count, 'call')}" if recorder.count else ""
        told += f" {'Resuming' if server.settings.resume else 'Recording to'} {recorder.path.name}{held}."
    return told


def known_configs() -> View:
    """What the usual places hold. Nothing is expanded, asked or started."""
    rows = []
    for path in usual_places():
        try:
            document = read_document(path)
            if not is_config(document):  # most settings files have no servers
                continue
            entries = Config(document, path, lambda *_: None).entries.values()
        except UsageError as error:
            rows.append((str(path), str(error)))
        else:
            names = (
                entry.name + (" (denied)" if entry.denied_by else " (disabled)" if entry.is_disabled else "")
                for entry in entries
            )
            rows.append((str(path), ", ".join(names) or "none"))
    if not rows:
        return remark("No client's config is in its usual place. Name one with --config FILE.")
    return table(("Config, for --config FILE [NAME…]", "Servers"), rows)
