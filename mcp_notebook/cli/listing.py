"""`types`, `openapi` and `list`."""

from collections.abc import Sequence

from mcp_notebook.api import session
from mcp_notebook.catalog.search import ranked
from mcp_notebook.catalog.selection import Selection
from mcp_notebook.cli.selection import finish, selected
from mcp_notebook.commands.grammar import Parser
from mcp_notebook.commands.types import add_export_options, add_type_options, exported
from mcp_notebook.display.found import Found
from mcp_notebook.display.tools import tool_list
from mcp_notebook.errors import UsageError
from mcp_notebook.models.model_tools import ModelTools
from mcp_notebook.targets.providers.table import PROVIDERS
from mcp_notebook.targets.typescript.worker_process import WORKER
from mcp_notebook.text.values import pretty


def types(parser: Parser, words: Sequence[str]) -> int:
    """Print the types, in TypeScript or another --language."""
    add_type_options(parser)
    add_export_options(parser)
    if not {"python", "--compact"}.intersection(words):
        WORKER.warm_up()
    options, selections, failures = selected(parser, words)
    text, _ = exported(options, selections)
    return finish(text, options, selections, failures)


def openapi(parser: Parser, words: Sequence[str]) -> int:
    """Print the OpenAPI 3.0 document."""
    options, selections, failures = selected(parser, words)
    return finish(pretty(session.types.document(selections).json), options, selections, failures)


def list_tools(parser: Parser, words: Sequence[str]) -> int:
    """List the tools."""
    parser.add_argument("--format", choices=("text", "json"), help="json prints a tools/list answer")
    parser.add_argument("--search", metavar="WORDS", help="only the tools that match, the best first")
    parser.add_argument(
        "--for", dest="provider", choices=list(PROVIDERS), help="as JSON, repaired for this model provider"
    )
    options, selections, failures = selected(parser, words)
    found = ranked(selections, options.search or "")
    if options.provider:
        if options.format == "text":
            raise UsageError("--for prints JSON. Leave out --format text.")
        chosen = [Selection(catalog, (tool.name,)) for catalog, tool in found]
        text = pretty(ModelTools(session, chosen, PROVIDERS[options.provider]))
    elif options.format == "json":
        text = pretty({"tools": [tool.definition for _, tool in found]})
    elif options.search:
        text = repr(Found(found))
    else:
        text = tool_list(selections, limit=None).text
    return finish(text, options, selections, failures)


SUBCOMMANDS = {"types": types, "openapi": openapi, "list": list_tools}
