"""`%mcp_types` and `%%mcp_types`."""

import re
from collections.abc import Sequence
from pathlib import Path

from mcp_notebook.api import session
from mcp_notebook.catalog.selection import NOTHING_CONNECTED, Selection, select
from mcp_notebook.commands.grammar import Options
from mcp_notebook.commands.output import write_output
from mcp_notebook.commands.types import add_export_options, add_type_options, exported
from mcp_notebook.display.html import code_block
from mcp_notebook.display.tools import static_view
from mcp_notebook.errors import UsageError
from mcp_notebook.explorer.playground import Playground
from mcp_notebook.explorer.subjects import Connected, Subject
from mcp_notebook.magics.magic import Invocation, Magic, magic_parser
from mcp_notebook.magics.words import split_words
from mcp_notebook.text.phrases import counted

TYPES = magic_parser(
    "%mcp_types",
    "[SELECTOR…] [options]",
    """
Explore tools: their schemas, OpenAPI, TypeScript and Python, and a form to call them.

  %mcp_types
  %mcp_types github.createIssue
  %mcp_types github.*Issue*

With a language or a form it shows that text instead, and with -o it writes a file.

  %mcp_types github --compact
  %mcp_types -o mytools.py
  %mcp_types -o tools.html

As %%mcp_types, the cell's body is selectors, or a JSON or YAML schema, tool or tool list to edit.
""",
)
TYPES.add_argument("selectors", nargs="*", metavar="SELECTOR")
add_type_options(TYPES)
add_export_options(TYPES)
TYPES.add_argument(
    "-o", "--output", metavar="FILE", type=Path, help="write the types, or docs as .html or .md, to a file"
)

# No selector starts like JSON, a fence or a YAML list, or holds YAML's `key: value`.
_DOCUMENT_LINE = re.compile(r"^[{\[`-]|:(\s|$)|^(true|false)$")


def types(given: Invocation) -> None:
    options = TYPES.read(given.words)
    lines = [line.strip() for line in (given.cell or "").splitlines() if not line.strip().startswith("#")]
    subject: Subject
    if given.cell is not None and any(map(_DOCUMENT_LINE.search, lines)):
        subject = Playground(session.types, f"%%mcp_types {given.line}".strip(), given.cell)
    else:
        selectors = options.selectors + split_words(" ".join(lines), given.variables)
        select(session.catalogs, selectors)
        subject = Connected(session, selectors)
    properties = options.properties or session.properties
    if options.output or options.language or options.form:
        _export(options, subject.shown(infer=options.infer))
    elif session.console.is_notebook:
        from mcp_notebook.explorer.explorer import Explorer  # ipywidgets is slow to import

        session.console.show(Explorer(session, subject, properties, infer=options.infer))
    else:
        session.console.show(static_view(subject.shown(infer=options.infer), session.types, properties))


def _export(options: Options, selections: Sequence[Selection]) -> None:
    if not selections:
        raise UsageError(NOTHING_CONNECTED)
    text, syntax = exported(options, selections)
    if options.output:
        write_output(options.output, text)
        count = sum(len(selection.tools) for selection in selections)
        session.console.tell(f"Wrote {counted(count, 'tool')} to {options.output}.")
    else:
        session.console.show(code_block(text, syntax, len(text)))
    for problem in (problem for each in selections for tool in each.tools for problem in tool.problems):
        session.console.tell(f"Problem: {problem}")


MAGICS = [Magic(TYPES, types, "selectors")]
