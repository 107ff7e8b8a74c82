"""Runs an entry of the table from a shell: it adds the SOURCE, and an exit status."""

import sys
from collections.abc import Sequence
from pathlib import Path

from mcp_notebook.api.default import session
from mcp_notebook.api.saving import Saved
from mcp_notebook.commands import sources
from mcp_notebook.commands.command import Command, add_flags, output_file, text_of
from mcp_notebook.commands.flags import CONNECTING
from mcp_notebook.commands.grammar import Options, Parser
from mcp_notebook.commands.listings import Listing
from mcp_notebook.commands.output import check_output, write_output
from mcp_notebook.display.report import Report
from mcp_notebook.errors import ConnectError, UsageError
from mcp_notebook.sources.source import resolve_source
from mcp_notebook.targets.typescript.worker_process import WORKER

_SOURCE = (
    "SOURCE is a file of tools, a .py file, a URL, --demo, --config FILE, or at the very end -- COMMAND…"
)
_VERDICT = "The status is 1 if it did not pass, and 2 if it could not judge."


def parser_for(entry: Command) -> Parser:
    words = " ".join(_slots(entry)).replace("TOOL", "TOOL [--FLAG VALUE…]")
    epilog = f"{_SOURCE}\n{_VERDICT}" if entry.is_verdict else _SOURCE
    parser = Parser(
        f"mcp-notebook {entry.command}", entry.summary, usage=f"%(prog)s [options] {words}", epilog=epilog
    )
    parser.stray_words_advice = "A server's command goes at the very end, after --."
    parser.add_words()
    add_flags(parser, entry.flags)
    if entry.has("selectors"):
        parser.add_argument(
            "--tool", action="append", default=[], help="only this tool; takes * and may repeat"
        )
    parser.add_argument("--name", help="the server's name (the file's stem); with --config, the one to start")
    add_flags(parser, CONNECTING, "connecting")
    return parser


def run(entry: Command, words: Sequence[str]) -> int:
    parser = parser_for(entry)
    end = words.index("--") if "--" in words else len(words)
    ours, command = list(words[:end]), list(words[end + 1 :])
    ours, tool_flags = _split_at_tool(parser, ours, bool(command)) if entry.has("tool") else (ours, [])
    options = parser.read(ours)
    for name, reason in entry.refused.items():
        if getattr(options, name):
            parser.error(reason)
    # With no word left for it either, the missing SOURCE gets a fuller message below.
    is_named = (
        options.demo
        or options.config is not None
        or command
        or _slots(entry)[len(options.words) :] == ["SOURCE"]
    )
    given = parser.fill(
        [slot for slot in _slots(entry) if not (is_named and slot == "SOURCE")], options.words
    )
    # Before any server starts, so that a wrong name costs nothing.
    others = {each.name: resolve_source(given[each.name]) for each in entry.operands if each.kind == "source"}
    if entry.needs_deno(options):
        WORKER.warm_up()
    failures = sources.attach(session, given.get("SOURCE"), command, options, given.get("TOOL", ""))
    if failures and entry.has("server"):
        raise ConnectError("\n".join(failures))
    for failure in failures:
        session.console.tell(failure)
    operands = _operands(entry, given | others, options, tool_flags)
    check_output(session, options, [*operands, *given.values(), getattr(options, "ca_file", None)])
    status = _deliver(entry.run(session, operands, options), options)
    return max(status, (2 if entry.is_verdict else 1) if failures else 0)


def _slots(entry: Command) -> list[str]:
    """The words that it takes, in order. SOURCE stands in the place of a server, or else last."""
    names = {"server": ["SOURCE"], "tool": ["SOURCE", "TOOL"], "selectors": []}
    slots = [slot for operand in entry.operands for slot in names.get(operand.kind, [operand.name])]
    return slots if "SOURCE" in slots else [*slots, "SOURCE"]


def _split_at_tool(parser: Parser, words: list[str], has_command: bool) -> tuple[list[str], list[str]]:
    """Our words end with the tool's name, but `--demo` is ours wherever it stands."""
    words = sorted(words, key=lambda word: word != "--demo")
    is_named = has_command or any(word.partition("=")[0] in ("--demo", "--config") for word in words)
    positionals = parser.positionals(words)[0 if is_named else 1 :]
    split = positionals[0] + 1 if positionals else len(words)
    return words[:split], words[split:]


def _operands(
    entry: Command, given: dict[str, object], options: Options, tool_flags: list[str]
) -> list[object]:
    operands: list[object] = []
    for operand in entry.operands:
        if operand.kind == "selectors":
            operands += [sources.qualified(session, name) for name in options.tool]
        elif operand.kind == "tool":
            operands += [sources.qualified(session, str(given["TOOL"])), tool_flags]
        elif operand.kind == "server":
            if len(session.servers) != 1:
                raise UsageError("This takes exactly one server. With --config, choose it with --name.")
            operands += session.servers
        else:
            operands.append(Path(str(given[operand.name])) if operand.kind == "file" else given[operand.name])
    return operands


def _deliver(outcome: object, options: Options) -> int:
    """Results go to stdout, and all else to stderr."""
    if not isinstance(outcome, Report):
        return 0
    if isinstance(outcome, Saved):
        session.console.tell(repr(outcome))
    elif file := output_file(options):
        write_output(file, text_of(outcome, options))
    else:
        sys.stdout.write(text_of(outcome, options))
    notices = outcome.notices if isinstance(outcome, Listing) else []
    for line in (*notices, *outcome.problems) if isinstance(outcome, Listing | Saved) else ():
        session.console.tell(line)
    return 0 if outcome.passed or outcome.is_only_a_plan else 1 if outcome.judged else 2
