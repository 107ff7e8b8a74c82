"""What `%mcp_test` and `test` have in common."""

from pathlib import Path

from mcp_notebook.api import session
from mcp_notebook.commands.grammar import Options, Parser
from mcp_notebook.proxy.retests import Retest, retest
from mcp_notebook.session.server import Server


def run(path: Path, server: Server, options: Options) -> Retest:
    return retest(
        session,
        path,
        server,
        ignore=options.ignore,
        allow=options.allow,
        update=options.update,
        force=options.force,
    )


def add_test_options(parser: Parser) -> None:
    add = parser.add_argument
    add(
        "--ignore",
        action="append",
        default=[],
        metavar="PATH",
        help="a field that may differ, as items[*].id",
    )
    add(
        "--allow",
        action="append",
        default=[],
        metavar="TOOL",
        help="run this tool though it is not read-only",
    )
    add("--update", action="store_true", help="write the new results to the snapshot")
    add("--force", action="store_true", help="with --update, write a failure over a recorded success")
