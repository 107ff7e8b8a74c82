"""The SOURCE of a command: a file, a URL, `--demo`, `--config FILE` or `-- COMMAND…`."""

from pathlib import Path

from mcp_notebook.api.attaching import attach_config, attach_source
from mcp_notebook.client.locations import expand_home
from mcp_notebook.commands.grammar import Options
from mcp_notebook.errors import ConnectError, UsageError
from mcp_notebook.session.session import Session
from mcp_notebook.sources.configs.config import Config
from mcp_notebook.sources.local.demo import DEMO
from mcp_notebook.sources.options import ConnectOptions
from mcp_notebook.sources.source import default_name
from mcp_notebook.text.names import camel
from mcp_notebook.text.words import names_in


def connect_options(options: Options) -> ConnectOptions:
    variables, headers = options.env or [], options.header or []
    if not all(":" in header for header in headers):
        raise UsageError(
            'A header needs a colon and quotes, as in --header "Authorization: Bearer ${TOKEN}".'
        )
    lists = {
        "env": dict(each.split("=", 1) for each in variables if "=" in each),
        "passed_env": [each for each in variables if "=" not in each],
        "headers": {name.strip(): value for name, value in (each.split(":", 1) for each in headers)},
        "include": names_in(options.include),
        "exclude": names_in(options.exclude),
    }
    return ConnectOptions.among(vars(options) | lists)


def attach(
    session: Session, location: str | None, command: list[str], options: Options, selector: str
) -> list[str]:
    """Returns what failed without stopping the rest. Of a config, `selector` may need just one server."""
    if sum(map(bool, (location, options.demo, options.config, command))) != 1:
        raise UsageError("Give one SOURCE: a file, a URL, --demo, --config FILE, or -- COMMAND…")
    if not options.config:
        name = options.name or ("demo" if options.demo else default_name(location))
        attach_source(session, name, location or command or DEMO, connect_options(options))
        return []
    path = expand_home(options.config)
    names = [options.name] if options.name else _servers_needed(session, path, selector)
    outcomes = attach_config(session, path, names, connect_options(options))
    for line in outcomes.skipped:
        session.console.tell(line)
    if outcomes.failed and not outcomes.connected:
        raise ConnectError("\n".join(outcomes.failed))
    return outcomes.failed


def _servers_needed(session: Session, config: Path, selector: str) -> list[str]:
    names = Config.read(config, session.console.ask).entries if "." in selector else ()
    return [name for name in names if selector.startswith((f"{name}.", f"{camel(name)}."))]


def qualified(session: Session, name: str) -> str:
    """With one server, a tool's name needs no server before it."""
    if len(session.servers) != 1:
        return name
    [catalog] = session.catalogs
    is_bare = name in catalog.spellings or "." not in name
    return f"{catalog.server}.{name}" if is_bare else name
