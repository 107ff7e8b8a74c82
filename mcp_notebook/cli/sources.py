"""The SOURCE of a command: a file, a URL, `--demo`, `--config FILE` or `-- COMMAND…`."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

from mcp_notebook.api import session
from mcp_notebook.api.attaching import attach_config, attach_source
from mcp_notebook.client.locations import expand_home, is_location, is_url
from mcp_notebook.commands.connecting import add_connection_options, connect_options
from mcp_notebook.commands.grammar import Options, Parser
from mcp_notebook.errors import UsageError
from mcp_notebook.sources.configs.config import Config
from mcp_notebook.sources.local.demo import DEMO
from mcp_notebook.text.names import camel

_COMMAND_ADVICE = "A server's command goes at the very end, after --."


def add_source(parser: Parser) -> None:
    parser.add_argument("--name", help="the server's name (the file's stem); with --config, the one to start")
    add_connection_options(parser)
    parser.stray_words_advice = _COMMAND_ADVICE
    parser.epilog = (
        "SOURCE is a file of tools, a .py file, a URL, --demo, --config FILE, or at the very end -- COMMAND…"
    )


def has_source(options: Options) -> bool:
    """Whether the options name a source, so that no positional word does."""
    return bool(options.demo or options.config is not None or options.command)


def connect_source(location: str | None, options: Options, selector: str = "") -> list[str]:
    """Returns what failed without stopping the rest. Of a config, `selector` may need just one server."""
    given = [location, options.demo, options.config, options.command]
    if sum(map(bool, given)) != 1:
        raise UsageError("Give one SOURCE: a file, a URL, --demo, --config FILE, or -- COMMAND…")
    if options.config:
        path = expand_home(options.config)
        names = [options.name] if options.name else _servers_needed(path, selector)
        outcomes = attach_config(path, names, connect_options(options))
        for line in outcomes.skipped:
            session.console.tell(line)
        return outcomes.failed
    if location and not is_location(location) and not location.endswith(".py") and shutil.which(location):
        raise UsageError(f"{location} is a program, not a file of tools. {_COMMAND_ADVICE}")
    source = location or options.command or DEMO
    attach_source(options.name or _default_name(location, options), source, connect_options(options))
    return []


def _servers_needed(config: Path, selector: str) -> list[str]:
    names = Config.read(config, session.console.ask).entries if "." in selector else ()
    return [name for name in names if selector.startswith((f"{name}.", f"{camel(name)}."))]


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


def read_words(parser: Parser, words: Sequence[str]) -> Options:
    """Parse our words, leaving those after `--` as the server's command."""
    end = words.index("--") if "--" in words else len(words)
    options = parser.read(words[:end])
    options.command = list(words[end + 1 :])
    return options


def connect_words(parser: Parser, words: Sequence[str]) -> tuple[Options, list[str]]:
    parser.add_argument("source", nargs="?", metavar="SOURCE")
    add_source(parser)
    options = read_words(parser, words)
    return options, connect_source(options.source, options)


def qualified(name: str) -> str:
    """With one server, a tool's name needs no server before it."""
    if len(session.servers) != 1:
        return name
    [catalog] = session.catalogs
    is_bare = name in catalog.spellings or "." not in name
    return f"{catalog.server}.{name}" if is_bare else name


def status_of(failures: list[str]) -> int:
    for failure in failures:
        session.console.tell(failure)
    return 1 if failures else 0
