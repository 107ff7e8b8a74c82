"""The verdict on some tools: what they cost, who would refuse them, and what hurts any model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mcp_notebook.catalog.checks import list_findings, tool_findings
from mcp_notebook.catalog.findings import Finding
from mcp_notebook.catalog.selection import Selection
from mcp_notebook.catalog.tool import Tool
from mcp_notebook.targets.providers.refusals import refusals, request_refusals
from mcp_notebook.targets.providers.table import DEFAULT_PROVIDERS, Provider
from mcp_notebook.targets.providers.tokens import tokens_of


@dataclass(frozen=True, slots=True)
class Verdict:
    """A tool goes by its own name, or by `server.name` if there are several servers."""

    providers: Sequence[Provider]
    tokens: dict[str, dict[str, int]]
    """By server, and then by tool."""
    findings: list[Finding]
    """Errors first."""


def findings_of(tool: Tool, providers: Sequence[Provider] = DEFAULT_PROVIDERS) -> list[Finding]:
    return [*tool_findings(tool), *(found for provider in providers for found in refusals(tool, provider))]


def judge(selections: Sequence[Selection], providers: Sequence[Provider], most_tokens: int | None) -> Verdict:
    def label(server: str, tool: str) -> str:
        return f"{server}.{tool}" if selections[1:] else tool

    tokens = {
        each.catalog.server: {label(each.catalog.server, tool.name): tokens_of(tool) for tool in each.tools}
        for each in selections
    }
    tools = [(selection.catalog.server, tool) for selection in selections for tool in selection.tools]
    found = [(server, finding) for server, tool in tools for finding in findings_of(tool, providers)]
    found += list_findings(selections)
    findings = [replace(each, tool=each.tool and label(server, each.tool)) for server, each in found]
    schemas = [tool.input.document for _, tool in tools if tool.input]
    findings += [refusal for provider in providers for refusal in request_refusals(schemas, provider)]
    if not tools:
        fix = "Register the tools before the server runs, and see that no filter leaves them all out."
        findings.append(Finding(None, "", "no-tools", "error", None, "there are no tools to check", fix))
    total = sum(sum(counts.values()) for counts in tokens.values())
    if most_tokens is not None and total > most_tokens:
        message = f"the tools take about {total:,} tokens, over the limit of {most_tokens:,}"
        fix = "Shorten the largest tools, or offer fewer."
        findings.append(Finding(None, "", "too-many-tokens", "error", None, message, fix))
    return Verdict(providers, tokens, sorted(findings, key=lambda finding: finding.severity != "error"))
