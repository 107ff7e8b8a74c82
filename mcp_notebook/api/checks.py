"""Judging tools, and the report of that."""

from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import Any

from mcp_notebook.api.subjects import current_selections
from mcp_notebook.catalog.findings import Finding
from mcp_notebook.catalog.selection import nothing_connected
from mcp_notebook.display.html import View
from mcp_notebook.display.report import Report
from mcp_notebook.display.verdicts import verdict_view
from mcp_notebook.errors import SchemaError, SchemaIssue, UsageError
from mcp_notebook.results.dataframe import data_frame
from mcp_notebook.session.session import Session
from mcp_notebook.targets.providers.report import Verdict, judge
from mcp_notebook.targets.providers.table import DEFAULT_PROVIDERS, find_provider
from mcp_notebook.text.doors import option
from mcp_notebook.text.values import JsonObject
from mcp_notebook.text.words import names_in


class CheckReport(Report):
    """It displays as the report, and has `.passed`, `.findings` and `.tokens` for assertions."""

    def __init__(self, verdict: Verdict, fail_on: str) -> None:
        self._verdict = verdict
        self._fail_on = fail_on
        self.passed = not self.failing

    @property
    def findings(self) -> list[Finding]:
        """Each has `tool`, `pointer`, `rule`, `severity`, `provider`, `message` and `fix`."""
        return list(self._verdict.findings)

    @property
    def failing(self) -> list[Finding]:
        """The findings that fail the check. Having no tools to judge is one."""
        return [finding for finding in self.findings if finding.severity in ("error", self._fail_on)]

    @property
    def tokens(self) -> dict[str, int]:
        """The estimate for each tool."""
        return {tool: count for counts in self._verdict.tokens.values() for tool, count in counts.items()}

    def to_json(self) -> JsonObject:
        return {
            "tools": [{"name": name, "tokens": count} for name, count in self.tokens.items()],
            "findings": [asdict(finding) for finding in self.findings],
        }

    def to_frame(self) -> Any:
        """A row for each finding."""
        return data_frame(self.to_json()["findings"], [field.name for field in fields(Finding)])

    def _view(self) -> View:
        return verdict_view(self._verdict)

    def _failure(self, headline: str) -> SchemaError:
        issues = [SchemaIssue(each.tool or "all tools", each.pointer, each.message) for each in self.failing]
        return SchemaError(f"{headline} First, {issues[0]}", issues)


def check(
    session: Session,
    *selectors: object,
    providers: str | Sequence[str] | None = None,
    max_tokens: int | None = None,
    fail_on: str = "error",
) -> CheckReport:
    """Judge the selected tools, or all: their tokens, what `providers` refuse, and what hurts any model.

    A selector may also be a source that is not connected, such as a file.
    More than `max_tokens` in all is an error. It passes if no finding is as severe as `fail_on`.
    """
    if max_tokens is not None and max_tokens < 1:
        raise UsageError(f"{option('max_tokens')} takes a number above 0, not {max_tokens}.")
    if fail_on not in ("error", "warning"):
        raise UsageError(f"fail_on is error or warning, not {fail_on!r}.")
    names = dict.fromkeys(names_in(providers))
    chosen = [find_provider(name) for name in names if name] or DEFAULT_PROVIDERS
    if not (session.servers or selectors):
        raise UsageError(nothing_connected())
    with current_selections(session, selectors) as selections, session.computing("Checking"):
        return CheckReport(judge(selections, chosen, max_tokens), fail_on)
