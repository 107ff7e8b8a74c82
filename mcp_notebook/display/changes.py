"""A diff as a report, with each changed tool's TypeScript before and after."""

import difflib
from collections import Counter
from collections.abc import Sequence

from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.changes import VERDICTS, Change
from mcp_notebook.catalog.selection import Selection
from mcp_notebook.display import html
from mcp_notebook.display.html import View, details, highlighted_lines, joined, remark
from mcp_notebook.schema.properties import Properties
from mcp_notebook.targets.cache import TypeCache
from mcp_notebook.text.phrases import visible

MOST_COMPARED = 15
_TITLES = {
    "breaking": "Breaks callers",
    "undecided": "Cannot be decided",
    "safe": "Safe",
    "wording": "Wording, which models read",
}


def summary(changes: Sequence[Change]) -> str:
    counts = Counter(change.verdict for change in changes)
    told = (f"{counts[v]} {'reworded' if v == 'wording' else v}" for v in VERDICTS)
    return f"{', '.join(told)}." if changes else "No change."


def report(changes: Sequence[Change]) -> View:
    views = [html.heading(summary(changes))]
    for verdict in VERDICTS:
        if rows := [(c.tool, visible(c.where), visible(c.message)) for c in changes if c.verdict == verdict]:
            table = html.table(("Tool", "Where", "Change"), rows)
            title, is_open = (f"{_TITLES[verdict]} ({len(rows)})", len(rows) <= 20 or verdict == "breaking")
            views.append(View(details(title, table.html, is_open=is_open), f"\n{title}\n{table.text}"))
    return joined(views)


def typescript_changes(
    changes: Sequence[Change], old: Catalog, new: Catalog, types: TypeCache, properties: Properties
) -> View:
    """The two catalogs should have one server name, so that only real changes show."""
    names = [
        name
        for name in dict.fromkeys(change.tool for change in changes if change.verdict != "wording")
        if name in old.tools and name in new.tools
    ]
    blocks = [html.heading("TypeScript, before and after").html] if names else []
    for name in names[:MOST_COMPARED]:
        texts = [
            types.module([Selection(c, (name,))], properties).declarations.partition("\n\n")[2]
            for c in (old, new)
        ]
        blocks.append(details(html.code(name), _side_by_side(*texts), is_open=len(names) <= 3))
    if names[MOST_COMPARED:]:
        blocks.append(remark(f"… and {len(names) - MOST_COMPARED} more tools.").html)
    return View("".join(blocks), "")


def _side_by_side(before: str, after: str) -> str:
    sides = [highlighted_lines(text[:10_000], "typescript") for text in (before, after)]
    for tag, *ends in difflib.SequenceMatcher(None, sides[0], sides[1], autojunk=False).get_opcodes():
        marks = ((sides[0], ends[:2], "del", "#f443362e"), (sides[1], ends[2:], "ins", "#4caf502e"))
        for lines, (start, end), element, colour in marks if tag != "equal" else ():
            style = f"background:{colour};text-decoration:none"
            lines[start:end] = [f'<{element} style="{style}">{line}</{element}>' for line in lines[start:end]]
    panes = [
        '<div class="highlight"><pre style="white-space:pre-wrap">' + "\n".join(s) + "</pre></div>"
        for s in sides
    ]
    return html.html_table(("Before", "After"), [panes])
