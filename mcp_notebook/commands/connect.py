"""`%mcp_connect` and `%%mcp_connect`, whose line may hold a server's own command."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from mcp_notebook import masking
from mcp_notebook.api.attaching import (
    Outcomes,
    attach_config,
    attach_source,
    raise_or_tell_failures,
    replays,
    suggesting_replay,
)
from mcp_notebook.api.servers import Servers, problem_lines
from mcp_notebook.client.locations import expand_home, is_location, is_python_script, is_url
from mcp_notebook.commands.grammar import Options, Parser
from mcp_notebook.commands.greeting import greeting, known_configs
from mcp_notebook.commands.sources import connect_options
from mcp_notebook.commands.words import held_values, split_words
from mcp_notebook.errors import UsageError
from mcp_notebook.masking import printable
from mcp_notebook.session.server import Server
from mcp_notebook.session.session import Session
from mcp_notebook.sources.local.definitions import holds_definitions
from mcp_notebook.sources.local.demo import DEMO
from mcp_notebook.sources.local.objects import in_process
from mcp_notebook.targets.typescript.worker_process import WORKER
from mcp_notebook.text.documents import parse_document

_warned_about: set[str] = set()


def connect(
    session: Session, parser: Parser, line: str, cell: str | None, variables: Mapping[str, object]
) -> None:
    parser.stray_words_advice = "A name comes first, then our options, and then the command."
    objects = _server_objects(parser, line, variables)
    words = split_words(line, variables, keep_unset=True, keep=objects)
    unset = _unset_variable(line, variables, objects)
    secrets = masking.note_words(["" if unset and "{" in word else word for word in words])
    _warn_of_literals(session, [secret for secret in secrets if secret in line])
    parsed, command = _parse(session, parser, words, objects, is_config=cell is not None)
    options = connect_options(parsed)
    if unset and not replays(session, options):
        with suggesting_replay(options):
            raise unset
    if (cell is not None or parsed.config) and (parsed.demo or command):
        raise UsageError("A config names its own servers, so it takes no --demo and no command.")
    # The explorer usually comes next. But a server's program has the first claim on the processor.
    is_first = session.console.is_notebook and not session.servers and bool(words or cell)
    if is_first and not (command or cell or parsed.config):
        WORKER.warm_up()
    if cell is not None:
        try:
            document = parse_document(cell, "The cell", is_config=True)
            _report_config(session, attach_config(session, document, parsed.words, options))
        finally:
            _warn_of_literals(session, masking.secrets_within(cell))
    elif parsed.config:
        _report_config(session, attach_config(session, expand_home(parsed.config), parsed.words, options))
    elif parsed.config == "":
        session.console.show(known_configs())
    elif words:
        name, source = _name_and_source(parsed, command, objects)
        _report(session, *attach_source(session, name, source, options))
    else:
        session.console.show(Servers(session))
    if is_first:
        WORKER.warm_up()


def _server_objects(parser: Parser, line: str, variables: Mapping[str, object]) -> dict[str, object]:
    """The word after the name, if it is one such as `{server}`, with the server or tools that it names."""
    held = held_values(line, variables)
    words = split_words(line, variables, keep_unset=True, keep=held)
    named = {words[at]: held.get(words[at]) for at in parser.positionals(words)[1:2]}
    return {word: value for word, value in named.items() if in_process(value) or holds_definitions(value)}


def _unset_variable(
    line: str, variables: Mapping[str, object], objects: Collection[str]
) -> UsageError | None:
    """It is still in the words as it was typed, since a replay can do without it."""
    try:
        split_words(line, variables, keep=objects)
    except UsageError as error:
        return error
    return None


def _parse(
    session: Session, parser: Parser, words: list[str], objects: Collection[str], *, is_config: bool
) -> tuple[Options, list[str]]:
    """Our options, and the server's command, which argparse must never see."""
    positionals = parser.positionals(words)
    start = next((at for at in positionals[:2] if words[at] == "--"), None)
    if start is not None:
        return parser.read(words[:start]), words[start + 1 :]
    start = positionals[1] if positionals[1:] else 0
    has_config = is_config or any(word.partition("=")[0] == "--config" for word in words[:start])
    if not start or has_config or words[start] in objects or is_location(words[start]):
        return parser.read(words), []
    ours, command = words[:start], words[start:]
    trailing = _trailing_options(parser, command[1:])
    if trailing == command[1:] and is_python_script(command[0]):  # a file, which our options may follow
        return parser.read(words), []
    if trailing:
        session.console.tell(
            f"Warning: {trailing[0].partition('=')[0]} comes after the command, so it goes to the server. "
            "Put our options before the command, or -- before the command to say that you mean this."
        )
    return parser.read(ours), command


def _trailing_options(parser: Parser, words: list[str]) -> list[str]:
    """The longest run of last words that would all have been options of ours."""
    for start in (at for at, word in enumerate(words) if word.partition("=")[0] in parser.options):
        try:
            parsed = parser.read(words[start:])
        except UsageError:
            continue
        if not parsed.words and parsed.config is None and not parsed.demo:  # which cannot go with a command
            return words[start:]
    return []


def _name_and_source(parsed: Options, command: list[str], objects: dict[str, object]) -> tuple[str, object]:
    name, *locations = parsed.words or ["demo"]
    if not (parsed.demo or locations or command) and is_python_script(name):
        raise UsageError(f"Give it a name first, as in: %mcp_connect {Path(name).stem} {name}")
    if parsed.demo + len(locations) + bool(command) != 1 or is_url(name):
        raise UsageError(
            "Give a name, and then one of: a command, a URL, a file, or --demo. For example:\n"
            "  %mcp_connect docs https://example.com/mcp\n"
            "For another client's config, use --config FILE."
        )
    return name, DEMO if parsed.demo else command or objects.get(locations[0], locations[0])


def _report_config(session: Session, outcomes: Outcomes) -> None:
    for server, is_new in outcomes.connected:
        _report(session, server, is_new)
    for line in outcomes.skipped:
        print(printable(line))
    for name, value in outcomes.config.model_settings().items() if outcomes.config else ():
        try:
            setattr(session.settings, name, value)
        except UsageError as error:
            raise UsageError(
                f"The config's llmConfig has an unusable {name}. See %config McpNotebook."
            ) from error
    raise_or_tell_failures(session, outcomes)


def _report(session: Session, server: Server, is_new: bool) -> None:
    print(printable(greeting(server, is_new)), flush=True)
    for line in problem_lines(server) if is_new else ():
        session.console.tell(line)


def _warn_of_literals(session: Session, secrets: Sequence[str]) -> None:
    if not _warned_about.issuperset(secrets):
        _warned_about.update(secrets)
        session.console.tell(
            "Warning: a secret is typed into this cell, and will be saved with the notebook. "
            "Pass it by variable instead: --env NAME, ${NAME} from the environment, or {name} from Python."
        )
