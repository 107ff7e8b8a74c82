"""A call by flags."""

from collections.abc import Sequence

from mcp_notebook.api import session
from mcp_notebook.catalog.selection import select_tool
from mcp_notebook.commands.grammar import Options, Parser
from mcp_notebook.display.replies import block_text
from mcp_notebook.display.tools import label
from mcp_notebook.errors import UsageError
from mcp_notebook.masking import mask, mask_json, plain, printable
from mcp_notebook.results.reply import payload
from mcp_notebook.session.result import Result
from mcp_notebook.targets.flags import flag_help, parse_flags
from mcp_notebook.text.values import pretty


def call_by_flags(
    selector: str, words: Sequence[str], options: Options, default_format: str | None
) -> Result | None:
    """Print the help, or the result in a chosen format. With no format, return the result."""
    catalog, tool = select_tool(session.catalogs, selector)
    arguments, ours = parse_flags(tool, words, options.json)
    if "help" in ours or getattr(options, "help", False):
        print(printable(flag_help(label(catalog, tool), tool)))
        return None
    chosen = ours.get("format") or options.format or default_format
    if chosen not in (None, "text", "json"):
        raise UsageError(f"--format is text or json, not {chosen}.")
    server = session.find(catalog.server)
    result = session.wait(lambda handler: session.call(server, tool, arguments, handler), tool.name)
    if chosen is None:
        return result
    if chosen == "text" and result.content:
        print(plain(mask("\n".join(map(block_text, result.content)))))
    else:
        print(plain(pretty(mask_json(payload(result)))))
    for warning in result.warnings:
        session.console.tell(warning)
    if result.replayed:
        session.console.tell("Replayed from a snapshot.")
    return None


def add_call_options(parser: Parser) -> None:
    parser.add_argument("--json", metavar="OBJECT", help="all the arguments at once; flags are added to it")
    parser.add_argument(
        "--format", choices=("text", "json"), help="print the result's text, or its value as JSON"
    )
