"""`save`, `diff` and `test`."""

import json
from collections.abc import Sequence
from pathlib import Path

from mcp_notebook.api import session
from mcp_notebook.cli.sources import add_source, connect_source, has_source, read_words, status_of
from mcp_notebook.client.locations import expand_home, is_url, usable_path
from mcp_notebook.commands import retesting, snapshots
from mcp_notebook.commands.grammar import Options, Parser
from mcp_notebook.commands.snapshots import add_save_options
from mcp_notebook.errors import ConnectError, UsageError
from mcp_notebook.proxy import diffs, retests
from mcp_notebook.session.server import Server
from mcp_notebook.snapshots import snapshot


def save(parser: Parser, words: Sequence[str]) -> int:
    """Write a server's tools, resources and prompts to a snapshot."""
    parser.add_argument("names", nargs="*", metavar="[SOURCE] FILE")
    parser.add_argument("-o", "--output", metavar="FILE", help="another way to give FILE")
    add_save_options(parser)
    add_source(parser)
    options = read_words(parser, words)
    names = [*options.names, options.output] if options.output else options.names
    if len(names) != (1 if has_source(options) else 2):
        parser.error("name a SOURCE and the FILE to write")
    server = _the_server(None if has_source(options) else names[0], options)
    session.console.tell(snapshots.save(server, Path(names[-1]), options))
    return status_of([str(problem) for problem in server.catalog.problems])


def diff(parser: Parser, words: Sequence[str]) -> int:
    """Compare two servers or files. Exits 1 if a change breaks callers or is undecided, and 2 on an error."""
    parser.add_argument("old", type=Path, metavar="OLD", help="a snapshot or a tool list")
    parser.add_argument("new", nargs="?", metavar="NEW", help="any SOURCE")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    parser.add_argument(
        "--fail-on",
        choices=tuple(diffs.FAIL_ON),
        default="undecided",
        help="exit 1 on this verdict or a worse one",
    )
    add_source(parser)
    options = read_words(parser, words)
    snapshot.load(usable_path(options.old))  # so that a wrong name fails before a server starts
    is_file = options.new and not (is_url(options.new) or options.new.endswith(".py") or has_source(options))
    new = Path(options.new) if is_file else _the_server(options.new, options)
    return _finish(diffs.diff(session, options.old, new, fail_on=options.fail_on), options)


def test(parser: Parser, words: Sequence[str]) -> int:
    """Make a snapshot's calls again. Exits 1 if a result differs, and 2 if it cannot test."""
    parser.add_argument("snapshot", type=expand_home, metavar="SNAPSHOT")
    parser.add_argument("source", nargs="?", metavar="SOURCE")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    retesting.add_test_options(parser)
    add_source(parser)
    options = read_words(parser, words)
    if options.record:
        parser.error("a test records nothing. To keep the new results, use --update")
    retests.check_testable(options.snapshot, update=options.update)  # before a server starts
    return _finish(retesting.run(options.snapshot, _the_server(options.source, options), options), options)


def _finish(report: diffs.Diff | retests.Retest, options: Options) -> int:
    print(json.dumps(report.to_json(), indent=2) if options.format == "json" else repr(report))
    if not report.judged:
        return 2
    return 0 if report.passed else 1


def _the_server(location: str | None, options: Options) -> Server:
    if failures := connect_source(location, options):
        raise ConnectError("\n".join(failures))
    if len(session.servers) != 1:
        raise UsageError("This takes exactly one server. With --config, choose it with --name.")
    return next(iter(session.servers.values()))


SUBCOMMANDS = {"save": save, "diff": diff, "test": test}
