"""The options that say which types to make."""

from collections.abc import Sequence
from pathlib import Path

from mcp_notebook.api import session
from mcp_notebook.catalog.selection import Selection
from mcp_notebook.commands.grammar import Options, Parser
from mcp_notebook.masking import plain
from mcp_notebook.targets.exports import FORMS, LANGUAGES, find_target


def add_type_options(parser: Parser) -> None:
    parser.add_argument(
        "--properties", choices=("camel", "wire"), help="how TypeScript names properties (camel)"
    )
    parser.add_argument(
        "--infer", action="store_true", help="infer missing result types from recorded results"
    )


def add_export_options(parser: Parser) -> None:
    parser.add_argument(
        "--language", choices=list(LANGUAGES), help="what to write (as the suffix of -o says, or typescript)"
    )
    forms = parser.add_mutually_exclusive_group()
    for form, target in FORMS.items():
        forms.add_argument(f"--{form}", dest="form", action="store_const", const=form, help=target.about)


def exported(options: Options, selections: Sequence[Selection]) -> tuple[str, str]:
    """The text that the options and the name of the output file ask for, and its syntax."""
    from mcp_notebook.explorer.page import PAGES  # late, so that the extension loads quickly

    properties, file = options.properties or session.properties, options.output or Path()
    if (page := PAGES.get(file.suffix.lower())) and not (options.language or options.form):
        return plain(page(selections, session.types, properties)), "text"
    target = find_target(options.language, options.form, properties=options.properties, file_name=file.name)
    text = plain(target.write(session.types, selections, properties))
    return text.removesuffix("\n") + "\n", target.syntax
