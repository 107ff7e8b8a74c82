"""The SOURCE of a command: a file, a URL, `--demo`, `--config FILE` or `-- COMMAND…`."""

import re
import shutil
from pathlib import Path
from urllib.parse import urlsplit

from mcp_notebook.api import session
from mcp_notebook.catalog.names import camel
from mcp_notebook.commands.connecting import connect_config, plan_for
from mcp_notebook.commands.grammar import Options, Parser, add_connection_options
from mcp_notebook.errors import UsageError
from mcp_notebook.sources.configs.config import Config
from mcp_notebook.sources.locations import is_location, is_url

_COMMAND_ADVICE = "A server's command goes at the very end, after --."


def add_source(parser: Parser) -> None:
    parser.add_argument("--name", help="the server's name (the file's stem); with --config, the one to start")
    add_connection_options(parser)
    parser.stray_words_advice = _COMMAND_ADVICE
    parser.epilog = "SOURCE is a file, a URL, --demo, --config FILE, or at the very end -- COMMAND…"


def has_source(options: Options) -> bool:
    """Whether the options name a source, so that no positional word does."""
    return bool(options.demo or options.config is not None or options.command)


def connect_source(location: str | None, options: Options, selector: str = "") -> list[str]:
    """Returns what failed without stopping the rest. Of a config, `selector` may need just one server."""
    given = [location, options.demo, options.config, options.command]
    if sum(map(bool, given)) != 1:
        raise UsageError("Give one SOURCE: a file, a URL, --demo, --config FILE, or -- COMMAND…")
    if options.config:
        config = Config.read(Path(options.config).expanduser(), session.console.ask)
        needed = [name for name in config.entries if selector.startswith((f"{name}.", f"{camel(name)}."))]
        outcomes = connect_config(config, [options.name] if options.name else needed, options)
        for line in outcomes.skipped:
            session.console.tell(line)
        return outcomes.failed
    if location and not is_location(location) and shutil.which(location):
        raise UsageError(f"{location} is a program, not a file of tools. {_COMMAND_ADVICE}")
    plan = plan_for(
        options.name or _default_name(location, options), location or options.command or None, options
    )
    session.wait(lambda user: session.attach(plan, user))
    return []


def _default_name(location: str | None, options: Options) -> str:
    if location is None:
        return "demo" if options.demo else "server"
    if not is_url(location):
        return Path(location).stem or "server"
    try:
        labels = (urlsplit(location).hostname or "").split(".")
    except ValueError:
        return "server"
    return labels[-2] if labels[1:] and re.match("[a-z]", labels[-2]) else "server"
