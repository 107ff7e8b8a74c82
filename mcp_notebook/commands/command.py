"""What an entry in the table of commands is, and the part of running one that every door shares."""

import argparse
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any, Literal, NamedTuple

from mcp_notebook.commands.grammar import Options, Parser
from mcp_notebook.display.report import Report
from mcp_notebook.masking import plain
from mcp_notebook.session.session import Session
from mcp_notebook.text.values import strict_json


class Operand(NamedTuple):
    """A word that is no flag. On the command line, the first three kinds come from its SOURCE.

    | Kind | In a magic | The function gets |
    |---|---|---|
    | `selectors` | any number of selectors | each |
    | `server` | any source | that |
    | `tool` | a selector, and the tool's own flags | the selector, and the list of flags |
    | `source`, `file` | any source; a path | that |
    | `names` | any number of words | each |
    | `cell` | nothing: it is the cell's body | that |
    """

    name: str
    kind: Literal["selectors", "server", "tool", "source", "file", "names", "cell"]


class Flag:
    """As argparse takes it. The function gets it as a keyword, unless it is the door's own."""

    def __init__(self, *names: str, is_doors: bool = False, exclusive: bool = False, **settings: Any) -> None:
        self.names = names
        self.settings = settings
        self.keyword: str = settings.get("dest") or names[-1].removeprefix("--").replace("-", "_")
        self.is_doors = is_doors
        self.exclusive = exclusive
        """Whether it rules out the command's other exclusive flags."""


@dataclass(frozen=True, kw_only=True)
class Command:
    function: str
    """Its path in the package. It is imported when it is first run, so that loading stays quick."""
    summary: str
    magic: str | None = None
    """With `%%` if it takes a cell."""
    command: str | None = None
    examples: str = ""
    """For the magic's help."""
    operands: Sequence[Operand] = ()
    flags: Sequence[Flag] = ()
    takes: Sequence[str] = ()
    """What else the function gets: a door's own flag, or a magic's `cell`, `line` or `variables`."""
    fixed: Mapping[str, object] = field(default_factory=dict)
    takes_values: bool = False
    """Whether a magic's `{name}` passes the variable's value itself, such as a class, and not its text."""
    counts_lines: bool = False
    """Whether its errors name lines of the cell, so that blank lines above the magic must count."""
    is_verdict: bool = False
    """Whether status 1 says that it did not pass, so that an error must give 2."""
    needs_deno: Callable[[Options], bool] = lambda _: False
    """If so, Deno is started while the server is."""
    refused: Mapping[str, str] = field(default_factory=dict)
    """Connecting options that the command line must not pass over in silence, each with the reason."""

    def has(self, *kinds: str) -> bool:
        return any(operand.kind in kinds for operand in self.operands)

    def run(
        self, session: Session, operands: Sequence[object], options: Options, **context: object
    ) -> object:
        """A flag that was not given is left to the function's default."""
        module, _, name = self.function.rpartition(".")
        function = getattr(import_module(f"mcp_notebook.{module}"), name)
        known = vars(options) | context
        wanted = [*(flag.keyword for flag in self.flags if not flag.is_doors), *self.takes]
        keywords = {keyword: known[keyword] for keyword in wanted if known.get(keyword) is not None}
        return function(session, *operands, **keywords, **self.fixed)


def add_flags(parser: Parser, flags: Sequence[Flag], title: str | None = None) -> None:
    group: argparse._ActionsContainer = parser.add_argument_group(title) if title else parser
    exclusive = parser.add_mutually_exclusive_group() if any(flag.exclusive for flag in flags) else group
    for flag in flags:
        settings: dict[str, Any] = ({"action": _Once} if "-o" in flag.names else {}) | flag.settings
        (exclusive if flag.exclusive else group).add_argument(*flag.names, **settings)


class _Once(argparse.Action):
    """argparse would keep the last, and the first output would never be made."""

    def __call__(
        self, parser: argparse.ArgumentParser, options: Options, value: object, flag: str | None = None
    ) -> None:
        if (earlier := getattr(options, self.dest)) is not None:
            parser.error(f"there is one output, but {flag} names both {earlier} and {value}")
        setattr(options, self.dest, value)


def text_of(report: Report, options: Options) -> str:
    """JSON is in ASCII, so that a hidden character in it shows."""
    is_json = getattr(options, "report_format", None) == "json"
    text = strict_json(report.to_json(), indent=2) if is_json else repr(report)
    return plain(text).removesuffix("\n") + "\n"


def output_file(options: Options) -> Path | None:
    file = getattr(options, "output", None)
    return file if isinstance(file, Path) else None
