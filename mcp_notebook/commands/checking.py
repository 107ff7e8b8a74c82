"""What `%mcp_check` and `check` have in common."""

from collections.abc import Sequence

from mcp_notebook.api import session
from mcp_notebook.commands.grammar import Options, Parser
from mcp_notebook.proxy import checks
from mcp_notebook.proxy.checks import CheckReport
from mcp_notebook.targets.providers.table import DEFAULT_PROVIDERS, PROVIDERS


def add_check_options(parser: Parser) -> None:
    defaults = ",".join(provider.name for provider in DEFAULT_PROVIDERS)
    parser.add_argument(
        "--for",
        dest="providers",
        action="append",
        default=[],
        metavar="PROVIDER,…",
        help=f"any of {', '.join(PROVIDERS)} ({defaults})",
    )
    parser.add_argument("--max-tokens", type=int, metavar="N", help="more, for all the tools, is an error")
    parser.add_argument("--fail-on", choices=("error", "warning"), help="the least severity that fails")
    parser.add_argument("--format", choices=("text", "json"), help="json has every finding, unfolded")


def check(selectors: Sequence[str], options: Options) -> CheckReport:
    return checks.check(
        session,
        selectors,
        providers=options.providers,
        max_tokens=options.max_tokens,
        fail_on=options.fail_on or "error",
    )
