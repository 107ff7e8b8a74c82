"""`%mcp_save`, `%mcp_diff` and `%mcp_test`."""

from pathlib import Path

from mcp_notebook.api import session
from mcp_notebook.client.locations import expand_home, usable_path
from mcp_notebook.commands import retesting, snapshots
from mcp_notebook.commands.snapshots import add_save_options
from mcp_notebook.errors import UnknownName
from mcp_notebook.magics.magic import Invocation, Magic, magic_parser
from mcp_notebook.proxy import diffs
from mcp_notebook.session.server import Server

SAVE = magic_parser(
    "%mcp_save",
    "NAME FILE [options]",
    """
Write a server's tools, resources and prompts to a snapshot, which %mcp_connect NAME FILE opens.

  %mcp_save github github.json --calls
""",
)
SAVE.add_argument("name", metavar="NAME")
SAVE.add_argument("file", metavar="FILE")
add_save_options(SAVE)

DIFF = magic_parser(
    "%mcp_diff",
    "OLD NEW",
    """
Show what changed between two of: a connected server, a snapshot, a tool list.

  %mcp_diff github.json github
""",
)
DIFF.add_argument("old", metavar="OLD")
DIFF.add_argument("new", metavar="NEW")

TEST = magic_parser(
    "%mcp_test",
    "SNAPSHOT NAME [options]",
    """
Make a snapshot's recorded calls again on a connected server, and compare the results.
Only read-only tools run, unless --allow names others.

  %mcp_test shop.json shop --ignore updated_at --allow add_item
""",
)
TEST.add_argument("snapshot", metavar="SNAPSHOT")
TEST.add_argument("name", metavar="NAME")
retesting.add_test_options(TEST)


def save(given: Invocation) -> None:
    options = SAVE.read(given.words)
    print(snapshots.save(session.find(options.name), Path(options.file), options))


def diff(given: Invocation) -> object:
    options = DIFF.read(given.words)
    return diffs.diff(session, _side(options.old), _side(options.new))


def _side(word: str) -> Server | Path:
    try:
        return session.find(word)
    except UnknownName:
        if Path(word).suffix or usable_path(word).is_file():
            return Path(word)
        raise


def test(given: Invocation) -> object:
    options = TEST.read(given.words)
    return retesting.run(expand_home(options.snapshot), session.find(options.name), options)


MAGICS = [Magic(SAVE, save, "files"), Magic(DIFF, diff, "files"), Magic(TEST, test, "files")]
