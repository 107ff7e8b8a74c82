"""`check`."""

from collections.abc import Sequence

from mcp_notebook.cli.selection import finish, selected
from mcp_notebook.cli.sources import qualified
from mcp_notebook.commands import checking
from mcp_notebook.commands.grammar import Parser
from mcp_notebook.text.values import strict_json


def check(parser: Parser, words: Sequence[str]) -> int:
    """Judge the tools: their tokens, what providers refuse, and what hurts any model."""
    checking.add_check_options(parser)
    options, _, failures = selected(parser, words)
    report = checking.check([qualified(name) for name in options.tool], options)
    # In ASCII, so that a hidden character in a pointer shows, and is not dropped on the way out.
    text = strict_json(report.to_json(), indent=2) if options.format == "json" else repr(report)
    if finish(text, options, (), failures):
        return 2  # a server that did not start was not judged
    return 0 if report.passed else 1


SUBCOMMANDS = {"check": check}
