"""`%mcp_connect` and `%%mcp_connect`."""

from collections.abc import Sequence
from pathlib import Path

from traitlets import TraitError

from mcp_notebook import masking
from mcp_notebook.api import servers, session
from mcp_notebook.catalog.documents import parse_document
from mcp_notebook.commands import connecting
from mcp_notebook.commands.grammar import Options
from mcp_notebook.errors import ConnectError, UsageError, printable
from mcp_notebook.magics.parsers import CONNECT
from mcp_notebook.magics.settings import McpNotebook
from mcp_notebook.proxy.servers import problem_lines
from mcp_notebook.server import Server
from mcp_notebook.sources.configs.config import Config
from mcp_notebook.sources.locations import is_location, is_url

_warned_about: set[str] = set()


def connect(words: list[str], typed: str, cell: str | None, settings: McpNotebook) -> None:
    """`typed` is the line before its variables were filled in."""
    secrets = masking.secrets_in_words(words)
    for secret in secrets:
        masking.add_secret(secret)
    _warn_of_literals([secret for secret in secrets if secret in typed])
    options, command = _parse(words, is_config=cell is not None)
    if cell is not None:
        try:
            document = parse_document(cell, "The cell", is_config=True)
            _connect_config(Config(document, None, session.console.ask), options, settings)
        finally:
            _warn_of_literals(masking.secrets_within(cell))
    elif options.config:
        _connect_config(
            Config.read(Path(options.config).expanduser(), session.console.ask), options, settings
        )
    elif options.config == "":
        session.console.show(connecting.known_configs())
    elif words:
        _connect_one(options, command)
    else:
        session.console.show(servers)


def _parse(words: list[str], *, is_config: bool) -> tuple[Options, list[str]]:
    """Our options, and the server's command, which argparse must never see."""
    positionals = CONNECT.positionals(words)
    start = next((at for at in positionals[:2] if words[at] == "--"), None)
    if start is not None:
        return CONNECT.read(words[:start]), words[start + 1 :]
    if positionals[1:]:
        start = positionals[1]
        has_config = any(word.partition("=")[0] == "--config" for word in words[:start])
        if not (is_config or has_config or is_location(words[start])):
            return CONNECT.read(words[:start]), words[start:]
    return CONNECT.read(words), []


def _connect_one(options: Options, command: list[str]) -> None:
    name, *locations = options.names or ["demo"]
    if options.demo + len(locations) + bool(command) != 1 or is_url(name):
        raise UsageError(
            "Give a name, and then one of: a command, a URL, a file, or --demo. For example:\n"
            "  %mcp_connect docs https://example.com/mcp\n"
            "For another client's config, use --config FILE."
        )
    plan = connecting.plan_for(name, command or next(iter(locations), None), options)
    _report(*session.wait(lambda user: session.attach(plan, user, restart=options.restart)))


def _connect_config(config: Config, options: Options, settings: McpNotebook) -> None:
    outcomes = connecting.connect_config(config, options.names, options, restart=options.restart)
    for server, is_new in outcomes.connected:
        _report(server, is_new)
    for line in outcomes.skipped if config.entries else ["The config lists no servers."]:
        print(printable(line))
    for name, value in config.model_settings().items():
        try:
            setattr(settings, name, value)
        except TraitError:
            raise UsageError(
                f"The config's llmConfig has an unusable {name}. See %config McpNotebook."
            ) from None
    if outcomes.failed and not outcomes.connected:
        raise ConnectError("\n".join(outcomes.failed))
    for failure in outcomes.failed:
        session.console.tell(f"Failed: {failure}")


def _report(server: Server, is_new: bool) -> None:
    print(printable(connecting.greeting(server, is_new)), flush=True)
    for line in problem_lines(server) if is_new else ():
        session.console.tell(line)


def _warn_of_literals(secrets: Sequence[str]) -> None:
    if not _warned_about.issuperset(secrets):
        _warned_about.update(secrets)
        session.console.tell(
            "Warning: a secret is typed into this cell, and will be saved with the notebook. "
            "Pass it by variable instead: --env NAME, ${NAME} from the environment, or {name} from Python."
        )
