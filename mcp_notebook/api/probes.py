"""Probing tools, and the report of that."""

from collections.abc import Mapping, Sequence
from typing import Any

from mcp_notebook.api.subjects import require_current
from mcp_notebook.catalog.selection import nothing_connected, select
from mcp_notebook.display.html import View
from mcp_notebook.display.report import Report
from mcp_notebook.errors import UsageError
from mcp_notebook.masking import mask_json
from mcp_notebook.probing.prober import INTERRUPTED, MOST_CALLS, ProbeOptions, Prober
from mcp_notebook.probing.records import ToolRecord
from mcp_notebook.probing.views import call_of, medians, probe_view, result_outline
from mcp_notebook.results.dataframe import data_frame
from mcp_notebook.session.session import Session
from mcp_notebook.text.doors import option
from mcp_notebook.text.values import JsonObject
from mcp_notebook.text.words import names_in

_COLUMNS = ("server", "name", "outcome", "calls", "results", "seconds", "tokens", "bytes", "shape", "fits")


class ProbeReport(Report):
    """It passes if the probe ran to its end, a tool was `ok`, and none `failed`."""

    def __init__(self, prober: Prober) -> None:
        self._prober = prober
        outcomes = {record.outcome for record in prober.records}
        self.passed = "ok" in outcomes and "failed" not in outcomes and not prober.cut_short
        self.judged = self.passed or "failed" in outcomes
        self.is_only_a_plan = prober.options.dry_run

    @property
    def tools(self) -> list[JsonObject]:
        """For each tool: its `name`, its `outcome`, and what was measured."""
        return [_tool_entry(record) for record in self._prober.records]

    @property
    def findings(self) -> list[JsonObject]:
        """Each has `server`, `tool`, `rule`, `arguments`, `message`, and the call as `python`."""
        return [
            {
                "server": record.catalog.server,
                "tool": record.tool.name,
                "rule": found.rule,
                "arguments": mask_json(found.plan.arguments),
                "message": mask_json(found.message),
                "python": call_of(record, found.plan),
            }
            for record in self._prober.records
            for found in record.findings
        ]

    def to_json(self) -> JsonObject:
        ending = {"passed": self.passed, "cut_short": mask_json(self._prober.cut_short)}
        return {"tools": self.tools, "findings": self.findings} | ending

    def to_frame(self) -> Any:
        """A row for each tool."""
        return data_frame([{name: row[name] for name in _COLUMNS} for row in self.tools], list(_COLUMNS))

    def _view(self) -> View:
        return probe_view(self._prober)


def _tool_entry(record: ToolRecord) -> JsonObject:
    seconds, tokens, size = medians(record) or (None, None, None)
    plans = record.planned or [attempt.plan for attempt in record.attempts]
    return {
        "server": record.catalog.server,
        "name": record.tool.name,
        "outcome": record.outcome,
        "calls": len(record.attempts),
        "results": len(record.results),
        "seconds": seconds,
        "tokens": tokens,
        "bytes": size,
        "shape": result_outline(record),
        "fits": record.fits_output_schema,
        "needs": list(record.needs),
        "note": mask_json(record.note),
        "arguments": [mask_json(plan.arguments) for plan in plans],
    }


def probe(
    session: Session,
    *selectors: str,
    given: Mapping[str, object] | None = None,
    allow: str | Sequence[str] = (),
    edges: bool = False,
    dry_run: bool = False,
    seed: int = 0,
    max_calls: int = MOST_CALLS,
) -> ProbeReport:
    """Call the selected tools, or all, a few times each, and report what they really do.

    Only read-only tools run, unless `allow` names others. Arguments come from `given`, whose keys are
    `NAME` or `TOOL.NAME`, then from earlier results, then from examples. `edges` also tries valid values at
    the limits. `dry_run` lists the calls and makes none. An interrupt returns the report so far.
    """
    if given is not None and not (isinstance(given, Mapping) and all(isinstance(key, str) for key in given)):
        raise UsageError('given is a dict of values by parameter, as in given={"path": "notes.txt"}.')
    if not isinstance(max_calls, int) or max_calls < 1:
        raise UsageError(f"{option('max_calls')} takes a number above 0, not {max_calls!r}.")
    if not isinstance(seed, int):
        raise UsageError(f"{option('seed')} takes a whole number, not {seed!r}.")
    if not all(isinstance(selector, str) for selector in selectors):
        raise UsageError('Each selector is a string, as in probe("github").')
    if not (session.servers or selectors):
        raise UsageError(nothing_connected())
    for selection in select(session.catalogs, selectors):
        require_current(session, session.servers[selection.catalog.server])
    options = ProbeOptions(
        given=given or {}, allow=names_in(allow), edges=edges, dry_run=dry_run, seed=seed, max_calls=max_calls
    )
    prober = Prober(session, select(session.catalogs, selectors), options)
    try:
        session.wait(prober.run, "probe")
    except KeyboardInterrupt:
        prober.cut_short = INTERRUPTED
    return ProbeReport(prober)
