"""The connecting options of the magic and the command line, and what is said of a connection."""

from typing import get_args

from mcp_notebook.api.options import ConnectOptions
from mcp_notebook.client.addresses import HttpTransport, Protocol, SignIn
from mcp_notebook.commands.grammar import Options, Parser
from mcp_notebook.display.html import View, remark, table
from mcp_notebook.errors import UsageError
from mcp_notebook.proxy.servers import identity
from mcp_notebook.session.server import Server
from mcp_notebook.snapshots.replay import SavedConnection
from mcp_notebook.sources.configs.config import Config, is_config
from mcp_notebook.sources.configs.projects import usual_places
from mcp_notebook.text.documents import read_document
from mcp_notebook.text.phrases import counted


def connect_options(options: Options) -> ConnectOptions:
    if not all(":" in header for header in options.header):
        raise UsageError(
            'A header needs a colon and quotes, as in --header "Authorization: Bearer ${TOKEN}".'
        )
    lists = {
        "env": dict(each.split("=", 1) for each in options.env if "=" in each),
        "passed_env": [each for each in options.env if "=" not in each],
        "headers": {name.strip(): value for name, value in (each.split(":", 1) for each in options.header)},
        "roots": options.root,
        "include": _split(options.include),
        "exclude": _split(options.exclude),
    }
    return ConnectOptions.among(vars(options) | lists)


def _split(lists: list[str]) -> list[str]:
    """A comma at the end names nothing more."""
    return [name.strip() for each in lists for name in each.rstrip(", ").split(",")]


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
            names = (f"{entry.name} (disabled)" if entry.is_disabled else entry.name for entry in entries)
            rows.append((str(path), ", ".join(names) or "none"))
    if not rows:
        return remark("No client's config is in its usual place. Name one with --config FILE.")
    return table(("Config, for --config FILE [NAME…]", "Servers"), rows)


def add_connection_options(parser: Parser) -> None:
    add = parser.add_argument_group("connecting").add_argument
    add("--demo", action="store_true", help="the built-in offline issue tracker")
    add("--config", nargs="?", const="", metavar="FILE", help="the servers in another client's config")
    add(
        "--env",
        action="append",
        default=[],
        metavar="K[=V]",
        help="a variable for a command; K alone passes yours on",
    )
    add("--env-file", metavar="FILE", help="variables for a command, from a .env file")
    add("--cwd", metavar="DIR", help="where a command runs")
    add("--container", metavar="NAME", help="run the command in this container, by docker exec -i")
    add("--header", action="append", default=[], metavar='"K: V"', help="an HTTP header for a URL")
    add("--transport", choices=get_args(HttpTransport), default="auto", help="auto tries http, then sse")
    add("--oauth", choices=get_args(SignIn), default="auto", help="how to sign in to a URL")
    add("--keep-tokens", action="store_true", help="keep OAuth tokens on disk, for later kernels")
    add("--client-id", metavar="ID", help="sign in as this OAuth client, registered beforehand")
    add("--client-secret", metavar="SECRET", help="that client's secret, as ${VAR}")
    add("--client-metadata-url", metavar="URL", help="sign in as the OAuth client that this page describes")
    add("--root", action="append", default=[], metavar="DIR", help="a folder to offer a server that asks")
    add("--protocol", choices=get_args(Protocol), default="auto", help="legacy is 2025-11-25 or older")
    add("--timeout", type=float, metavar="SECONDS", help="for connecting, and for each call (60)")
    add("--include", action="append", default=[], metavar="TOOL", help="only these tools; takes * and commas")
    add("--exclude", action="append", default=[], metavar="TOOL", help="not these tools")
    add("--record", metavar="FILE", help="write each call to a snapshot; MCP_NOTEBOOK_REPLAY=1 replays it")
    add("--resume", action="store_true", help="with --record, make only the calls that it lacks")
