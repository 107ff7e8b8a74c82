"""Judging tools, and the report of that."""

from collections.abc import Sequence
from dataclasses import asdict

from mcp_notebook.catalog.findings import Finding
from mcp_notebook.catalog.selection import NOTHING_CONNECTED, select
from mcp_notebook.display.verdicts import verdict_view
from mcp_notebook.errors import UsageError
from mcp_notebook.proxy.subjects import require_current
from mcp_notebook.session.session import Session
from mcp_notebook.targets.providers.report import Verdict, judge
from mcp_notebook.targets.providers.table import DEFAULT_PROVIDERS, find_provider
from mcp_notebook.text.values import JsonObject


class CheckReport:
    """It displays as the report, and has `.passed`, `.findings` and `.tokens` for assertions."""

    def __init__(self, verdict: Verdict, fail_on: str) -> None:
        self._verdict = verdict
        self._fail_on = fail_on

    @property
    def findings(self) -> list[Finding]:
        """Each has `tool`, `pointer`, `rule`, `severity`, `provider`, `message` and `fix`."""
        return list(self._verdict.findings)

    @property
    def failing(self) -> list[Finding]:
        """The findings that fail the check. Having no tools to judge is one."""
        return [finding for finding in self.findings if finding.severity in ("error", self._fail_on)]

    @property
    def passed(self) -> bool:
        return not self.failing

    @property
    def tokens(self) -> dict[str, int]:
        """The estimate for each tool."""
        return {tool: count for counts in self._verdict.tokens.values() for tool, count in counts.items()}

    def to_json(self) -> JsonObject:
        return {
            "tools": [{"name": name, "tokens": count} for name, count in self.tokens.items()],
            "findings": [asdict(finding) for finding in self.findings],
        }

    def __repr__(self) -> str:
        return repr(verdict_view(self._verdict))

    def _repr_html_(self) -> str:
        return verdict_view(self._verdict)._repr_html_()


def check(
    session: Session,
    selectors: Sequence[str] = (),
    *,
    providers: Sequence[str] = (),
    max_tokens: int | None = None,
    fail_on: str = "error",
) -> CheckReport:
    """Judge the selected tools, or all. An entry of `providers` may hold several names, with commas."""
    if max_tokens is not None and max_tokens < 1:
        raise UsageError(f"--max-tokens takes a number above 0, not {max_tokens}.")
    if fail_on not in ("error", "warning"):
        raise UsageError(f"fail_on is error or warning, not {fail_on!r}.")
    names = dict.fromkeys(name.strip() for given in providers for name in given.split(","))
    chosen = [find_provider(name) for name in names if name] or DEFAULT_PROVIDERS
    if not (session.servers or selectors):
        raise UsageError(NOTHING_CONNECTED)
    for selection in select(session.catalogs, selectors):
        require_current(session, session.servers[selection.catalog.server])
    # Selected again, since a server that was started anew may have other tools.
    return CheckReport(judge(select(session.catalogs, selectors), chosen, max_tokens), fail_on)
