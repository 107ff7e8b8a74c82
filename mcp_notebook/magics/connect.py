"""`%mcp_connect`, `%%mcp_connect`, `%mcp_reload` and `%mcp_disconnect`."""

from collections.abc import Collection, Sequence
from pathlib import Path

from traitlets import TraitError

import mcp_notebook
from mcp_notebook import masking
from mcp_notebook.api import servers, session
from mcp_notebook.api.attaching import (
    Outcomes,
    attach_config,
    attach_source,
    raise_or_tell_failures,
    replays,
    suggesting_replay,
)
from mcp_notebook.api.options import ConnectOptions
from mcp_notebook.client.locations import expand_home, is_location, is_python_script, is_url
from mcp_notebook.commands.connecting import add_connection_options, connect_options, greeting, known_configs
from mcp_notebook.commands.grammar import Options
from mcp_notebook.errors import ConnectError, McpNotebookError, UsageError
from mcp_notebook.magics.magic import Invocation, Magic, magic_parser
from mcp_notebook.magics.settings import McpNotebook
from mcp_notebook.magics.words import split_words
from mcp_notebook.masking import printable
from mcp_notebook.proxy import diffs
from mcp_notebook.proxy.servers import problem_lines
from mcp_notebook.session.server import Server
from mcp_notebook.sources.local.demo import DEMO
from mcp_notebook.sources.local.objects import in_process
from mcp_notebook.targets.typescript.worker_process import WORKER
from mcp_notebook.text.documents import parse_document
from mcp_notebook.text.phrases import counted

CONNECT = magic_parser(
    "%mcp_connect",
    "[NAME [options] (COMMAND… | URL | FILE)]",
    """
Attach an MCP server. Alone, show what is connected.

  %mcp_connect github --demo
  %mcp_connect files --env TOKEN npx -y @modelcontextprotocol/server-filesystem .
  %mcp_connect docs https://example.com/mcp --header "Authorization: Bearer ${DOCS_TOKEN}"
  %mcp_connect shop shop.py --record shop.json
  %mcp_connect shop {server_object}
  %mcp_connect saved snapshot.json
  %mcp_connect --config .vscode/mcp.json [NAME…]

As %%mcp_connect, the cell's body is a config. Our options come before a command. In any word,
${VAR} is an environment variable and {name} a Python one, except in single quotes.
""",
)
CONNECT.add_argument("names", nargs="*", metavar="NAME")
CONNECT.stray_words_advice = "A name comes first, then our options, and then the command."
CONNECT.add_argument("--restart", action="store_true", help="replace the server even if it is healthy")
add_connection_options(CONNECT)

RELOAD = magic_parser(
    "%mcp_reload", "[NAME…]", "Start the named servers afresh, or all of them, and show what changed."
)
RELOAD.add_argument("names", nargs="*", metavar="NAME")

DISCONNECT = magic_parser("%mcp_disconnect", "[NAME…]", "Detach the named servers, or all of them.")
DISCONNECT.add_argument("names", nargs="*", metavar="NAME")

_warned_about: set[str] = set()


def connect(given: Invocation) -> None:
    objects = _server_objects(given)
    unset = _unset_variable(given, objects)
    secrets = masking.note_words(["" if unset and "{" in word else word for word in given.words])
    _warn_of_literals([secret for secret in secrets if secret in given.line])
    parsed, command = _parse(given.words, objects, is_config=given.cell is not None)
    options = connect_options(parsed)
    if unset and not replays(options):
        with suggesting_replay(options):
            raise unset
    if (given.cell is not None or parsed.config) and (parsed.demo or command):
        raise UsageError("A config names its own servers, so it takes no --demo and no command.")
    if session.console.is_notebook and not session.servers and (given.words or given.cell):
        WORKER.warm_up()  # the explorer usually comes next
    if given.cell is not None:
        try:
            document = parse_document(given.cell, "The cell", is_config=True)
            _report_config(attach_config(document, parsed.names, options), given.settings)
        finally:
            _warn_of_literals(masking.secrets_within(given.cell))
    elif parsed.config:
        _report_config(attach_config(expand_home(parsed.config), parsed.names, options), given.settings)
    elif parsed.config == "":
        session.console.show(known_configs())
    elif given.words:
        _connect_one(parsed, command, objects, options)
    else:
        session.console.show(servers)


def _server_objects(given: Invocation) -> dict[str, object]:
    """The word after the name, if it is one such as `{server}`, with the server object that it names."""
    sources = (given.words[at] for at in CONNECT.positionals(given.words)[1:2])
    named = {word: given.variables.get(word[1:-1]) for word in sources if word[:1] + word[-1:] == "{}"}
    return {word: value for word, value in named.items() if in_process(value)}


def _unset_variable(given: Invocation, objects: Collection[str]) -> UsageError | None:
    """It is still in the words as it was typed, since a replay can do without it."""
    try:
        split_words(given.line, given.variables | {word[1:-1]: "" for word in objects})
    except UsageError as error:
        return error
    return None


def _parse(words: list[str], objects: Collection[str], *, is_config: bool) -> tuple[Options, list[str]]:
    """Our options, and the server's command, which argparse must never see."""
    positionals = CONNECT.positionals(words)
    start = next((at for at in positionals[:2] if words[at] == "--"), None)
    if start is not None:
        return CONNECT.read(words[:start]), words[start + 1 :]
    start = positionals[1] if positionals[1:] else 0
    has_config = is_config or any(word.partition("=")[0] == "--config" for word in words[:start])
    if not start or has_config or words[start] in objects or is_location(words[start]):
        return CONNECT.read(words), []
    ours, command = words[:start], words[start:]
    trailing = _trailing_options(command[1:])
    if trailing == command[1:] and is_python_script(command[0]):  # a file, which our options may follow
        return CONNECT.read(words), []
    if trailing:
        session.console.tell(
            f"Warning: {trailing[0].partition('=')[0]} comes after the command, so it goes to the server. "
            "Put our options before the command, or -- before the command to say that you mean this."
        )
    return CONNECT.read(ours), command


def _trailing_options(words: list[str]) -> list[str]:
    """The longest run of last words that would all have been options of ours."""
    for start in (at for at, word in enumerate(words) if word.partition("=")[0] in CONNECT.options):
        try:
            parsed = CONNECT.read(words[start:])
        except UsageError:
            continue
        if not parsed.names and parsed.config is None and not parsed.demo:  # which cannot go with a command
            return words[start:]
    return []


def _connect_one(
    parsed: Options, command: list[str], objects: dict[str, object], options: ConnectOptions
) -> None:
    name, *locations = parsed.names or ["demo"]
    if not (parsed.demo or locations or command) and is_python_script(name):
        raise UsageError(f"Give it a name first, as in: %mcp_connect {Path(name).stem} {name}")
    if parsed.demo + len(locations) + bool(command) != 1 or is_url(name):
        raise UsageError(
            "Give a name, and then one of: a command, a URL, a file, or --demo. For example:\n"
            "  %mcp_connect docs https://example.com/mcp\n"
            "For another client's config, use --config FILE."
        )
    source = DEMO if parsed.demo else command or objects.get(locations[0], locations[0])
    _report(*attach_source(name, source, options))


def _report_config(outcomes: Outcomes, settings: McpNotebook) -> None:
    for server, is_new in outcomes.connected:
        _report(server, is_new)
    for line in outcomes.skipped:
        print(printable(line))
    for name, value in outcomes.config.model_settings().items() if outcomes.config else ():
        try:
            setattr(settings, name, value)
        except TraitError as error:
            raise UsageError(
                f"The config's llmConfig has an unusable {name}. See %config McpNotebook."
            ) from error
    raise_or_tell_failures(outcomes)


def _report(server: Server, is_new: bool) -> None:
    print(printable(greeting(server, is_new)), flush=True)
    for line in problem_lines(server) if is_new else ():
        session.console.tell(line)


def _warn_of_literals(secrets: Sequence[str]) -> None:
    if not _warned_about.issuperset(secrets):
        _warned_about.update(secrets)
        session.console.tell(
            "Warning: a secret is typed into this cell, and will be saved with the notebook. "
            "Pass it by variable instead: --env NAME, ${NAME} from the environment, or {name} from Python."
        )


def reload(given: Invocation) -> object:
    """Returns the diff, or with several servers each one's diff by its name."""
    chosen = [session.find(name) for name in RELOAD.read(given.words).names or session.servers]
    changed, failures = diffs.Diffs(), []
    for server in dict.fromkeys(chosen):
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


def disconnect(given: Invocation) -> None:
    named = DISCONNECT.read(given.words).names
    names = [session.find(name).name for name in named or session.servers]
    mcp_notebook.disconnect(*names)
    if not session.servers:
        WORKER.stop_if_unused()
    print(f"Disconnected {', '.join(names)}." if names else "Nothing was connected.")


MAGICS = [
    Magic(CONNECT, connect, "files", keeps_unset=True),
    Magic(RELOAD, reload),
    Magic(DISCONNECT, disconnect),
]
