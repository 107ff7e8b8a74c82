"""The in-process servers that hold a notebook's own tools."""

from weakref import WeakKeyDictionary

from mcp_notebook.client.settings import ServerSettings
from mcp_notebook.errors import UsageError
from mcp_notebook.session.server import Forward, Server
from mcp_notebook.session.session import Session
from mcp_notebook.sources.local.toolbox import ServedTool, Toolbox

_toolboxes: WeakKeyDictionary[Server, Toolbox] = WeakKeyDictionary()


def served_tool(session: Session, server: str, name: str) -> ServedTool | None:
    current = session.servers.get(server)
    return _toolboxes[current].tools.get(name) if current and current in _toolboxes else None


def serve(
    session: Session, name: str, kind: str, served: list[ServedTool], forward: Forward | None = None
) -> Server:
    """Add the tools to the server of that name, which is started if there is none. `forward` answers them."""
    current = session.servers.get(name)
    if current and current.connection.transport != kind:
        raise UsageError(f"{name} is already another kind of server. Choose another name, or disconnect it.")
    toolbox = _toolboxes[current] if current else Toolbox(name, kind)
    toolbox.put(served, keep_others=kind == "functions")
    settings = current.settings if current else ServerSettings(name, toolbox.target, session.settings.timeout)

    async def publish() -> Server:
        server, is_new = await session.attach(settings)
        _toolboxes[server] = toolbox
        names = [tool.definition["name"] for tool in served]
        server.forwards = {name: each for name, each in server.forwards.items() if name not in names}
        server.forwards |= dict.fromkeys(names, forward) if forward else {}
        if not is_new:
            await toolbox.announce()
            await server.refresh()  # the announcement alone would arrive after the caller's next line
        return server

    return session.wait(lambda _: publish())
