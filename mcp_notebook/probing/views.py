"""A probe's report, for a notebook and for a terminal."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import median

from mcp_notebook.display.code import python_call
from mcp_notebook.display.html import View, code, code_block, escape, heading, joined, remark, text_table
from mcp_notebook.display.verdicts import marked
from mcp_notebook.masking import clip, printable
from mcp_notebook.probing.given import how_to_give
from mcp_notebook.probing.plans import Plan
from mcp_notebook.probing.prober import Prober
from mcp_notebook.probing.records import Attempt, ToolRecord
from mcp_notebook.schema.outline import outline
from mcp_notebook.schema.reader import Malformed
from mcp_notebook.schema.schema import Schema
from mcp_notebook.session.retest import NOT_READ_ONLY
from mcp_notebook.text.doors import option
from mcp_notebook.text.phrases import counted

_MARKS = {"failed": "error", "needs input": "warning", "ok": "fine", "skipped": "neither"}
_HEADER = ("Tool", "Outcome", "Calls", "Time", "", "Tokens", "", "Bytes", "Schema", "Result")
_FITS = {True: "fits", False: "broken", None: "none"}
_WHAT_HAPPENED = {
    "error": "returns an error",
    "hang": "hangs",
    "crash": "ends the connection",
    "output-schema": "breaks its output schema",
}
_BAR_CHARACTERS = 8
_MOST_FIELDS = 6
_LONGEST_MESSAGE = 600


def medians(record: ToolRecord) -> tuple[float, int, int] | None:
    """The seconds, tokens and bytes of its results, leaving aside those at an edge."""
    results = [each for each in record.results if not each.plan.edge]
    if not results:
        return None
    tokens, size = median(each.tokens for each in results), median(each.size for each in results)
    return median(each.seconds for each in results), round(tokens), round(size)


def result_outline(record: ToolRecord) -> str | None:
    """Such as `{issues: object[], total: integer}`, or `text + image/png`."""
    return " | ".join(filter(None, [_value_outline(record), " + ".join(record.media)])) or None


def _value_outline(record: ToolRecord) -> str | None:
    try:
        shape = Schema(record.result_schema).shape
    except Malformed:  # there was no result, or it has too many keys for a schema
        return None
    is_list = shape.kinds == {"array"}
    inner = shape.at_index(0) if is_list else shape
    if inner.kinds != {"object"} or not inner.fields:
        return outline(shape)
    fields = [f"{f.name}{'' if f.required else '?'}: {outline(f.shape)}" for f in inner.fields[:_MOST_FIELDS]]
    return "{" + ", ".join(fields + ["…"] * bool(inner.fields[_MOST_FIELDS:])) + "}" + "[]" * is_list


def call_of(record: ToolRecord, plan: Plan) -> str:
    return python_call(record.identifier, record.catalog, record.tool, plan.arguments)


def probe_view(prober: Prober) -> View:
    records = prober.records
    views = [heading(_headline(prober))]
    views += [marked("warning", prober.cut_short)] if prober.cut_short else []
    if prober.options.dry_run:
        calls = "\n".join(call_of(record, plan) for record in records for plan in record.planned)
        views += [code_block(calls, "python", len(calls))] if calls else []
        views.append(
            remark("A real probe puts in values from earlier results, and tries others after these.")
        )
    elif tried := [record for record in records if record.outcome != "skipped"]:
        views.append(_table(tried, len({record.catalog for record in records}) > 1))
    views += [_finding(record, each) for record in records for each in record.findings]
    views += [_need(record) for record in records if record.outcome == "needs input"]
    views += [_refusal(r, r.refusal) for r in records if r.outcome == "ok" and r.refusal]
    remarks = joined(map(remark, _remarks(prober)))
    return joined([*views, View(f'<div style="margin-top:.8em">{remarks.html}</div>', f"\n{remarks.text}")])


def _headline(prober: Prober) -> str:
    servers = clip(", ".join(dict.fromkeys(record.catalog.server for record in prober.records)), 100)
    if prober.options.dry_run:
        planned = sum(len(record.planned) for record in prober.records)
        return f"{servers}: a dry run. It would start with {counted(planned, 'call')}, and made none."
    counts = Counter(record.outcome for record in prober.records)
    said = ", ".join(
        f"{counts[each]:,} {each}" for each in ("ok", "failed", "needs input", "skipped") if counts[each]
    )
    return f"{servers}: {said}, in {counted(prober.calls, 'call')}." if said else "There is no tool to probe."


def _table(records: Sequence[ToolRecord], with_servers: bool) -> View:
    figures = {record: medians(record) for record in records}
    slowest, largest = (max((each[at] for each in figures.values() if each), default=0) for at in (0, 1))
    rows = [[_title(name) for name in _HEADER]]
    for record, measured in figures.items():
        name = clip(f"{record.catalog.server}." * with_servers + record.tool.name, 60)
        row = [View(code(name), name), marked(_MARKS[record.outcome], record.outcome)]
        row.append(_figure(f"{len(record.results)} of {len(record.attempts)}"))
        if measured:
            seconds, tokens, size = measured
            shape = clip(result_outline(record) or "", 90)
            row += [_figure(_duration(seconds)), _bar(seconds, slowest, "brand")]
            row += [_figure(f"{tokens:,}"), _bar(tokens, largest, "accent"), _figure(f"{size:,}")]
            row += [_figure(_FITS[record.fits_output_schema]), View(escape(shape), shape)]
        rows.append(row + [View("", "")] * (len(_HEADER) - len(row)))
    # In HTML the result's shape has a line of its own, since a notebook is too narrow for it.
    below = 'style="grid-column:2/-1;width:0;min-width:100%;font-size:.85em;margin-bottom:.3em"'
    cells = "".join(
        "".join(f"<div>{cell.html}</div>" for cell in row[:-1])
        + f"<div {below}>{row[-1].html}</div>" * bool(number and row[-1].text)
        for number, row in enumerate(rows)
    )
    bar = "minmax(1em,8em)"
    columns = f"minmax(6em,max-content) repeat(3,max-content) {bar} max-content {bar} repeat(2,max-content)"
    layout = f"display:grid;grid-template-columns:{columns};gap:.1em .8em;align-items:center"
    layout += ";overflow-wrap:anywhere"
    return View(f'<div style="{layout}">{cells}</div>', text_table([[c.text for c in row] for row in rows]))


def _title(name: str) -> View:
    side = "left" if name in _HEADER[:2] else "right"
    return View(f'<div style="text-align:{side}"><strong>{name}</strong></div>', name)


def _figure(text: str) -> View:
    return View(f'<div style="text-align:right">{text}</div>', text)


def _duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.{0 if seconds >= 0.01 else 1}f} ms"


def _bar(value: float, most: float, colour: str) -> View:
    share = value / most if most else 0
    style = f"background:var(--jp-{colour}-color1,#1976d2);height:.8em;min-width:1px;width:{share:.1%}"
    return View(f'<div style="{style}"></div>', "█" * round(share * _BAR_CHARACTERS))


def _entry(mark: str, title: str, lines: Sequence[View]) -> View:
    head = marked(mark, title, f"<strong>{escape(title)}</strong>")
    body = joined(lines)
    return View(
        f'<div style="margin-top:.8em">{head.html}<div style="margin-left:1.2em">{body.html}</div></div>',
        "\n".join(["", head.text, *(f"    {line}" for line in body.text.splitlines())]),
    )


def _said(message: str) -> View:
    message = printable(clip(message, _LONGEST_MESSAGE))
    return View(f'<div style="white-space:pre-wrap;overflow-wrap:anywhere">{escape(message)}</div>', message)


def _finding(record: ToolRecord, found: Attempt) -> View:
    edge = found.plan.edge
    when = (
        "" if edge is None else f" at a limit of {edge}" if edge in found.plan.choices else f" without {edge}"
    )
    title = f"{record.tool.name} {_WHAT_HAPPENED[str(found.rule)]}{when}"
    return _entry("error", title, [_said(found.message), code_block(call_of(record, found.plan), "python")])


def _refusal(record: ToolRecord, refused: Attempt) -> View:
    lines = [_said(refused.message), code_block(call_of(record, refused.plan), "python")]
    return _entry("neither", f"{record.tool.name} works, but refused this call", lines)


def _need(record: ToolRecord) -> View:
    advice = f"Give it with {how_to_give(record.needs)}" if record.needs else "Call it yourself to answer."
    title = f"{record.tool.name} needs {', '.join(record.needs) or 'input'}"
    return _entry("warning", title, [_said(record.note), _said(advice)])


def _remarks(prober: Prober) -> Iterator[str]:
    skipped = defaultdict(list)
    for record in prober.records:
        if record.outcome == "skipped" and not record.planned:
            skipped[record.note or "not reached"].append(record.tool.name)
    for reason, names in skipped.items():
        advice = f" {option('allow', 'TOOL')} runs one anyway." if reason == NOT_READ_ONLY else ""
        yield f"Skipped {', '.join(names[:8])}{', …' * bool(names[8:])}: {reason}.{advice}"
    figures = "Figures are medians, and tokens are estimated. " * any(r.results for r in prober.records)
    options = prober.options
    yield f"{figures}One call at a time, at most {options.max_calls:,}, with seed {options.seed}."
