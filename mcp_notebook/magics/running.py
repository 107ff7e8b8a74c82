"""Runs an entry of the table as a magic: it adds the notebook's variables, and the display."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from mcp_notebook.api.default import session
from mcp_notebook.api.saving import Saved
from mcp_notebook.commands.command import Command, add_flags, output_file, text_of
from mcp_notebook.commands.connect import connect
from mcp_notebook.commands.grammar import Options, Parser
from mcp_notebook.commands.listings import Listing
from mcp_notebook.commands.output import check_output, write_output
from mcp_notebook.commands.table import CONNECT, MAGICS
from mcp_notebook.commands.words import check_variable_name, dollar_names, held_values, split_words
from mcp_notebook.display.report import Report
from mcp_notebook.errors import ConnectError, UsageError
from mcp_notebook.text.phrases import counted

_USAGE = {"selectors": "[{}…]", "names": "[{}…]", "tool": "{} [--FLAG VALUE…]", "cell": ""}


@cache
def parser_for(name: str) -> Parser:
    """A magic's grammar, which is also its `?` help."""
    entry = MAGICS[name]
    prog = f"%%{name}" if entry.has("cell") else f"%{name}"
    words = (_USAGE.get(operand.kind, "{}").format(operand.name) for operand in entry.operands)
    usage = " ".join(filter(None, [prog, "[options]" if entry.flags else "", *words]))
    # argparse reads `%` in a usage as a format character.
    parser = Parser(prog, f"{entry.summary}\n{entry.examples}".strip(), usage=usage.replace("%", "%%"))
    parser.add_words()
    add_flags(parser, entry.flags)
    return parser


def run(name: str, line: str, cell: str | None, variables: dict[str, Any]) -> object:
    entry, parser = MAGICS[name], parser_for(name)
    for typed in dollar_names(line, variables):
        session.console.tell(f"${typed} stays as typed. For your variable, write {{{typed}}}.")
    if entry is CONNECT:
        connect(session, parser, line, cell, variables)
        return None
    held = held_values(line, variables) if entry.takes_values else {}
    words, tool_flags = split_words(line, variables, keep=held), list[str]()
    if entry.has("tool"):
        split = next((at + 1 for at in parser.positionals(words)), len(words))
        asks_help = not {"-h", "--help"}.isdisjoint(words[:split])
        words, tool_flags = [word for word in words[:split] if word not in ("-h", "--help")], words[split:]
        entry = replace(entry, fixed={"help": asks_help})
    if held:  # a flag's value, such as `-o {path}`, is text after all
        held = {words[at]: held[words[at]] for at in parser.positionals(words) if words[at] in held}
        words = split_words(line, variables, keep=held)
    options = parser.read(words)
    if variable := getattr(options, "variable", None):
        check_variable_name(variable)
    operands = _operands(entry, parser, options.words, cell, tool_flags)
    operands = [held.get(each, each) if isinstance(each, str) else each for each in operands]
    check_output(session, options, operands)
    try:
        outcome = entry.run(session, operands, options, cell=cell, line=line, variables=variables)
    except ConnectError as error:
        if variable and error.trial is not None:
            variables[variable] = error.trial
        raise
    if variable:
        variables[variable] = outcome
    return _deliver(outcome, options, name.removeprefix("mcp_")) if isinstance(outcome, Report) else outcome


def _operands(
    entry: Command, parser: Parser, words: list[str], cell: str | None, tool_flags: list[str]
) -> list[object]:
    slots = [each.name for each in entry.operands if each.kind not in ("selectors", "names", "cell")]
    given = {} if entry.has("selectors", "names") else parser.fill(slots, words)
    operands: list[object] = []
    for name, kind in entry.operands:
        if kind == "cell" and cell is None:
            raise UsageError(f"Put {name} below {parser.prog}, in the same cell. See {parser.prog}?")
        if kind in ("selectors", "names"):
            operands += words
        else:
            operands.append(cell if kind == "cell" else Path(given[name]) if kind == "file" else given[name])
            operands += [tool_flags] if kind == "tool" else []
    return operands


def _deliver(report: Report, options: Options, operation: str) -> object:
    """What the cell gives, after what only needs saying has been said."""
    if file := output_file(options):
        write_output(file, text_of(report, options))
        what = counted(report.count, "tool") if isinstance(report, Listing) else "the report"
        print(f"Wrote {what} to {file}.")
    elif isinstance(report, Listing):
        session.console.show(report._view())
    if isinstance(report, Saved):
        print(report)
        return None
    if isinstance(report, Listing):
        for problem in report.problems:
            session.console.tell(f"Problem: {problem}")
        return None
    if (level := getattr(options, "fail_on", None)) and not report.passed:
        session.console.show(report)
        raise report._failure(f"The {operation} failed, under --fail-on {level}.")
    return report.to_json() if getattr(options, "report_format", None) == "json" else report
