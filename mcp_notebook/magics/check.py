"""`%mcp_check`."""

from mcp_notebook.api import session
from mcp_notebook.commands import checking
from mcp_notebook.errors import SchemaError, SchemaIssue
from mcp_notebook.magics.magic import Invocation, Magic, magic_parser

CHECK = magic_parser(
    "%mcp_check",
    "[SELECTOR…] [options]",
    """
Judge tools: what they cost in tokens, what each provider would refuse, and what hurts any model.

  %mcp_check github
  report = %mcp_check github --for openai-strict,gemini
  %mcp_check --max-tokens 5000 --fail-on error

With --fail-on, a finding of that severity or worse fails the cell.
""",
)
CHECK.add_argument("selectors", nargs="*", metavar="SELECTOR")
checking.add_check_options(CHECK)


def check(given: Invocation) -> object:
    options = CHECK.read(given.words)
    report = checking.check(options.selectors, options)
    if options.fail_on and not report.passed:
        session.console.show(report)
        problems = [
            SchemaIssue(found.tool or "all tools", found.pointer, found.message) for found in report.failing
        ]
        raise SchemaError(
            f"The check failed, under --fail-on {options.fail_on}. First, {problems[0]}", problems
        )
    return report.to_json() if options.format == "json" else report


MAGICS = [Magic(CHECK, check, "selectors")]
