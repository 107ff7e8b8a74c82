"""The report of `%mcp_check`."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from mcp_notebook.catalog.findings import Finding
from mcp_notebook.display import html
from mcp_notebook.display.html import View, details, escape, heading, joined, remark
from mcp_notebook.masking import clip, printable
from mcp_notebook.targets.providers.report import Verdict
from mcp_notebook.targets.providers.table import PROVIDERS, Provider
from mcp_notebook.targets.providers.tokens import HOW_COUNTED
from mcp_notebook.text.doors import by_door
from mcp_notebook.text.phrases import counted

_MOST_KINDS = 40
_MOST_PLACES = 3
_MOST_BARS = 10
_MOST_FOLDED = 200
_BAR_CHARACTERS = 24
_MARKS = {
    "error": ("✗", "var(--jp-error-color1,#d32f2f)"),
    "warning": ("!", "var(--jp-warn-color0,#e65100)"),
    "neither": ("·", "inherit"),
    "fine": ("✓", "var(--jp-success-color1,#388e3c)"),
}


def verdict_view(verdict: Verdict) -> View:
    by_tool = {tool: count for counts in verdict.tokens.values() for tool, count in counts.items()}
    views = [heading(headline(verdict))]
    if not by_tool:
        return joined([*views, *_findings(verdict.findings)])
    views += [_acceptance(provider, verdict.findings, by_tool) for provider in verdict.providers]
    views += _findings(verdict.findings)
    if len(verdict.tokens) > 1:
        by_server = {server: sum(counts.values()) for server, counts in verdict.tokens.items()}
        views += [_section("Tokens by server"), _chart(by_server, "server")]
    views += [_section("Tokens by tool"), _chart(by_tool, "tool"), remark(f"Tokens are {HOW_COUNTED}.")]
    if any(finding.provider and finding.tool for finding in verdict.findings):
        views.append(remark("model_tools(provider=…) repairs what a provider refuses in a tool."))
    return joined(views)


def headline(verdict: Verdict) -> str:
    """Such as `shop: 5 tools, about 412 tokens. 1 error and 3 warnings.`"""
    counts = [count for each in verdict.tokens.values() for count in each.values()]
    severities = Counter(finding.severity for finding in _by_place(verdict.findings))
    found = " and ".join(counted(count, severity) for severity, count in severities.items())
    size = f"{counted(len(counts), 'tool')}, about {counted(sum(counts), 'token')}"
    return f"{clip(', '.join(verdict.tokens), 100)}: {size}. {found or 'Nothing found'}."


def _section(title: str) -> View:
    return View(heading(title).html, f"\n{title}")


def marked(mark: str, text: str, inner: str = "") -> View:
    sign, colour = _MARKS[mark]
    signed = f'<strong style="color:{colour};display:inline-block;width:1.2em">{sign}</strong>'
    return View(f"<div>{signed}{inner or escape(text)}</div>", printable(f"{sign} {text}"))


def _acceptance(provider: Provider, findings: list[Finding], tools: Iterable[str]) -> View:
    errors = [f for f in findings if f.severity == "error" and _stops(f, provider)]
    with_errors = {finding.tool for finding in errors}
    refused = [tool for tool in tools if tool in with_errors]
    said = [f"refuses {counted(len(refused), 'tool')}: {clip(', '.join(refused), 120)}"] if refused else []
    said += ["refuses these tools all in one request"] * (None in with_errors)
    return marked(
        "error" if said else "fine", f"{provider.title} {'; and '.join(said) or 'takes every tool'}"
    )


def _stops(finding: Finding, provider: Provider) -> bool:
    is_malformed = (
        finding.rule in ("unsound-schema", "schema-slip") and "/outputSchema" not in finding.pointer
    )
    return is_malformed or finding.provider == provider.name


def _by_place(findings: Sequence[Finding]) -> dict[Finding, list[str]]:
    """Each finding once, with the providers that agree on it."""
    agreeing: dict[Finding, list[str]] = defaultdict(list)
    for f in findings:
        shared = Finding(f.tool, f.pointer, f.rule, f.severity, None, f.message, f.fix)
        agreeing[shared] += [PROVIDERS[f.provider].title] if f.provider else []
    return agreeing


def _findings(findings: Sequence[Finding]) -> list[View]:
    """One entry for each kind of finding, however many places have it."""
    kinds: dict[tuple[str, ...], list[Finding]] = defaultdict(list)
    for finding, providers in _by_place(findings).items():
        kinds[finding.rule, finding.message, finding.fix, *providers].append(finding)
    views = [_kind(alike, key[3:]) for key, alike in list(kinds.items())[:_MOST_KINDS]]
    if len(kinds) > _MOST_KINDS:
        whole = by_door(".findings", "--format json")
        views.append(remark(f"And {len(kinds) - _MOST_KINDS:,} more kinds. {whole} has them all."))
    return views


def _kind(alike: list[Finding], providers: Sequence[str]) -> View:
    first, places = alike[0], [clip(f"{f.tool} {f.pointer}".strip(), 200) for f in alike if f.tool]
    said = f"{', '.join(providers)}: {first.message}" if providers else first.message
    title = marked(
        first.severity,
        f"{said}  [{first.rule}]",
        f'<strong>{escape(said)}</strong> <small style="opacity:.6">{first.rule}</small>',
    )
    shown, folded = places[:_MOST_PLACES], places[_MOST_PLACES:]
    lines = [View(f"<div>{html.code(place)}</div>", place) for place in shown]
    if folded:
        more = f"and {len(folded):,} more, in {counted(len({f.tool for f in alike}), 'tool')} in all"
        listed = "".join(f"<div>{html.code(place)}</div>" for place in folded[:_MOST_FOLDED])
        lines.append(View(details(escape(more), listed + "…" * (len(folded) > _MOST_FOLDED)), more))
    lines.append(View(f"<div>Fix: {escape(first.fix)}</div>", f"Fix: {first.fix}"))
    body = f'<div style="margin-left:1.2em">{joined(lines).html}</div>'
    return View(
        f'<div style="margin-top:.7em">{title.html}{body}</div>',
        "\n".join(["", title.text, *(f"    {printable(line.text)}" for line in lines)]),
    )


def _chart(counts: dict[str, int], noun: str) -> View:
    ranked = sorted(counts.items(), key=lambda entry: -entry[1])
    largest, top, rest = max(ranked[0][1], 1), ranked[:_MOST_BARS], ranked[_MOST_BARS:]

    def bars(entries: list[tuple[str, int]]) -> str:
        cells = (
            f'<span style="overflow-wrap:anywhere">{escape(clip(name, 80))}</span>'
            f'<span style="text-align:right">{count:,}</span>'
            f'<span style="background:var(--jp-brand-color1,#1976d2);height:.8em;min-width:1px;'
            f'width:{count / largest:.1%}"></span>'
            for name, count in entries
        )
        layout = "display:grid;grid-template-columns:minmax(0,22em) 4em minmax(4em,20em);gap:0 .8em"
        return f'<div style="{layout};align-items:center">{"".join(cells)}</div>'

    wide, digits = min(max(len(name) for name, _ in top), 60), len(f"{largest:,}")
    lines = (
        f"{clip(name, 60):{wide}}  {count:>{digits},}  {'█' * round(_BAR_CHARACTERS * count / largest)}"
        for name, count in top
    )
    chart = View(bars(top), "\n".join(lines))
    if not rest:
        return chart
    more = f"and {counted(len(rest), f'smaller {noun}')}, with {sum(count for _, count in rest):,} tokens"
    return joined([chart, View(details(escape(more), bars(rest[:_MOST_FOLDED])), more)])
