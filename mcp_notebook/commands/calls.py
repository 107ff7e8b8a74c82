"""`call` and `log`."""

from collections.abc import Sequence
from typing import Any

from mcp_notebook.api import logs
from mcp_notebook.catalog.selection import select_tool
from mcp_notebook.display.replies import block_text
from mcp_notebook.display.tools import label
from mcp_notebook.errors import UsageError
from mcp_notebook.masking import mask, mask_json, plain, printable
from mcp_notebook.results.reply import payload
from mcp_notebook.session.result import Result
from mcp_notebook.session.session import Session
from mcp_notebook.targets.flags import flag_help, parse_flags
from mcp_notebook.text.doors import current_door
from mcp_notebook.text.values import pretty


def call(
    session: Session,
    selector: str,
    flags: Sequence[str],
    *,
    json: str | None = None,
    format: str | None = None,
    help: bool = False,
) -> Result | None:
    """Print the help, or the result in a chosen format. With no format, a magic returns the result."""
    catalog, tool = select_tool(session.catalogs, selector)
    arguments, ours = parse_flags(tool, flags, json)
    if help or "help" in ours:
        print(printable(flag_help(label(catalog, tool), tool)))
        return None
    chosen = ours.get("format") or format or ("text" if current_door() == "command" else None)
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


def log(session: Session, *servers: str, result: str | None = None, **options: Any) -> logs.Log | Result:
    found = logs.log(session, *servers, **options)
    return found if result is None else found.result(result)
