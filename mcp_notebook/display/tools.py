"""Tools as static HTML and text: what shows where no widget can."""

from collections.abc import Sequence

from mcp_notebook.catalog.apps import app_uri
from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.selection import Selection, nothing_connected
from mcp_notebook.catalog.tool import INFERRED_KEY, Tool
from mcp_notebook.display import html
from mcp_notebook.display.html import View, code_block, details, joined, remark
from mcp_notebook.display.parameters import ParameterRow, description_of, parameter_rows
from mcp_notebook.errors import GenerationError
from mcp_notebook.masking import clip, shorten
from mcp_notebook.results.inference import as_in_scripts
from mcp_notebook.schema.properties import Properties
from mcp_notebook.targets.cache import TypeCache
from mcp_notebook.targets.tool_list import schemas_of
from mcp_notebook.text.names import camel
from mcp_notebook.text.phrases import counted
from mcp_notebook.text.values import pretty

MOST_LISTED = 60
STATIC_SIZE = 100_000
_MOST_IN_STATIC_LIST = 200
LONGEST_PANE = 8_000
_LONGEST_COLOURED = 30_000  # highlighting triples the size, and takes most of the time


def badges(tool: Tool) -> list[str]:
    return tool.marks + (["app"] if app_uri(tool) else []) + (["problem"] if tool.problems else [])


def label(catalog: Catalog, tool: Tool) -> str:
    return f"{camel(catalog.server)}.{catalog.identifiers[tool.name]}"


def alone(catalog: Catalog, tool: Tool) -> Selection:
    """One tool, with its types as a script has them."""
    return Selection(as_in_scripts(catalog), (tool.name,))


def schemas_text(tool: Tool) -> str:
    try:
        return pretty(schemas_of(tool))
    except RecursionError:
        return '"Nested too deeply to show."'


def _parameter_table(parameters: Sequence[ParameterRow]) -> View:
    def cells(row: ParameterRow) -> tuple[str, ...]:
        about = clip(description_of(row), 400)
        return clip(row["parent"] + row["name"], 120), clip(row["type"], 300), "yes" * row["required"], about

    return html.table(("Name", "Type", "Required", "Description"), list(map(cells, parameters)))


def first_tools(selections: Sequence[Selection], most: int | None) -> list[list[Tool]]:
    """Some tools of each server, `most` in all, so that a long list never crowds out another."""
    listed = [selection.tools for selection in selections]
    if most is not None:
        for done, tools in enumerate(sorted(listed, key=len)):
            del tools[most // (len(listed) - done) :]
            most -= len(tools)
    return listed


def tool_list(selections: Sequence[Selection], limit: int | None = MOST_LISTED) -> View:
    if not any(selection.tools for selection in selections):
        return remark("There are no tools." if selections else nothing_connected())
    rows, left_out = [], []
    for selection, tools in zip(selections, first_tools(selections, limit), strict=True):
        catalog = selection.catalog
        rows += [(label(catalog, t), ", ".join(badges(t)), shorten(t.summary, 90)) for t in tools]
        if more := len(selection.tools) - len(tools):
            left_out.append(f"{more:,} more of {catalog.server}")
    views = [html.table(("Tool", "Marks", "Description"), rows)]
    if left_out:
        views.append(remark(f"… and {', '.join(left_out)}. A selector narrows the list."))
    return joined(views)


def tool_view(catalog: Catalog, tool: Tool, types: TypeCache, properties: Properties) -> View:
    """One tool in full: its description, parameters, schema, OpenAPI and TypeScript."""
    description = View(html.markdown(tool.description, 2_000), shorten(tool.description, 2_000))
    views = [html.heading(f"tools.{label(catalog, tool)}"), description, *_about(tool)]
    for title, pane in _panes(catalog, tool, types, properties).items():
        block = details(title, pane.html, is_open=title == "TypeScript")
        views.append(View(block, f"\n--- {title} ---\n{pane.text}"))
    return joined(views)


def static_view(selections: Sequence[Selection], types: TypeCache, properties: Properties) -> View:
    """The explorer where no widget runs: the list, and each tool's TypeScript up to a fixed size."""
    entries = [(selection.catalog, tool) for selection in selections for tool in selection.tools]
    if len(entries) == 1:
        [(catalog, tool)] = entries
        views = [html.heading(f"tools.{label(catalog, tool)}"), _paragraph(tool.description), *_about(tool)]
        panes = reversed(_panes(catalog, tool, types, properties).items())
        views += [_titled(title, pane) for title, pane in panes]
    else:
        views = [tool_list(selections, _MOST_IN_STATIC_LIST)]
        views += [remark(f"Problem: {p}") for each in selections for p in each.catalog.unlisted[:5]]
        views += _typescript_sections(selections, types, properties)
    whole = joined(views)
    return View(f'<div style="max-height:45em;overflow:auto" tabindex="0">{whole.html}</div>', whole.text)


def _typescript_sections(
    selections: Sequence[Selection], types: TypeCache, properties: Properties
) -> list[View]:
    """The servers share the room equally, and what a small one leaves goes to the larger ones."""
    sources: dict[Selection, list[tuple[str, str]]] = {selection: [] for selection in selections}
    size = 0
    for done, selection in enumerate(sorted(selections, key=lambda each: len(each.tools))):
        end = size + (STATIC_SIZE - size) // (len(selections) - done)
        for tool in selection.tools:
            source = _typescript(selection.catalog, tool, types, properties)
            if size + len(source) > end:
                break
            size += len(source)
            sources[selection].append((label(selection.catalog, tool), source))
    language = "typescript" if size <= _LONGEST_COLOURED else "text"
    views = []
    for selection, shown in sources.items():
        views += [_titled(name, code_block(source, language, STATIC_SIZE)) for name, source in shown]
        if len(shown) < (count := len(selection.tools)):
            first = f"This view has room for the types of {len(shown):,} of {counted(count, 'tool')}"
            views.append(remark(f"{first} of {selection.catalog.server}. A selector shows any other."))
    return views


def _about(tool: Tool) -> list[View]:
    views = [remark(f"Problem: {problem}") for problem in tool.problems]
    if tool.meta(INFERRED_KEY):
        views.append(remark("The output schema is inferred from results. The server declares none."))
    if rows := parameter_rows(tool.arguments, MOST_LISTED):
        views.append(_parameter_table(rows))
    return views


def _panes(catalog: Catalog, tool: Tool, types: TypeCache, properties: Properties) -> dict[str, View]:
    panes = {"Schema": code_block(schemas_text(tool), "json", LONGEST_PANE)}
    if tool.input:
        document = types.document([alone(catalog, tool)])
        panes["OpenAPI"] = code_block(pretty(document.json), "json", LONGEST_PANE)
        source = _typescript(catalog, tool, types, properties)
        panes["TypeScript"] = code_block(source, "typescript", STATIC_SIZE)
    return panes


def _typescript(catalog: Catalog, tool: Tool, types: TypeCache, properties: Properties) -> str:
    """The tool's declarations, or a comment that says why it has none."""
    try:
        if tool.input:
            return types.module([alone(catalog, tool)], properties).declarations
        reasons = "\n".join(map(str, tool.problems))
    except GenerationError as error:
        reasons = str(error)
    return "".join(f"// {line}\n" for line in reasons.splitlines())


def _paragraph(text: str) -> View:
    shown = shorten(text, 2_000)
    return View(f'<div style="white-space:pre-wrap">{html.escape(shown)}</div>', shown)


def _titled(title: str, body: View) -> View:
    return View(html.heading(title).html + body.html, f"\n--- {title} ---\n{body.text}")
