"""Tools as a reference page in Markdown. What a server wrote stays text in it."""

import re
from collections.abc import Iterator, Sequence

from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.examples import example_arguments
from mcp_notebook.catalog.selection import Selection, server_identifiers
from mcp_notebook.catalog.tool import Tool
from mcp_notebook.display.code import python_call
from mcp_notebook.display.parameters import ParameterRow, description_of, parameter_rows
from mcp_notebook.display.tools import alone, badges, label
from mcp_notebook.errors import SchemaError
from mcp_notebook.masking import plain
from mcp_notebook.schema.properties import Properties
from mcp_notebook.targets.cache import TypeCache
from mcp_notebook.text.phrases import visible

_SPECIAL = re.compile(
    r"""
      (?P<code> (?<!`) `[^`\n|]+` (?!`) )
    | (?P<url> https?://[\w.~:/?#@!&+,;=%-]*[\w/#=-] )
    | [\\`*\[\]<>#|&~$] | (?<![^\W_])_ | _(?![^\W_])
    | :(?=//) | (?<=www)\.     # what a renderer would take for the start of a link
    | ^[=-](?=[=-]*$)          # what would make a heading of the line above
    """,
    re.VERBOSE | re.IGNORECASE,
)


def reference_page(selections: Sequence[Selection], types: TypeCache, properties: Properties) -> str:
    blocks = []
    identifiers = server_identifiers([selection.catalog for selection in selections])
    for selection in selections:
        catalog = selection.catalog
        rows = [[_link(catalog, t), ", ".join(badges(t)), _cell(t.summary)] for t in selection.tools]
        blocks += [f"# {_cell(catalog.server)}", *_quoted(catalog.instructions)]
        blocks.append(_table(["Tool", "Marks", "Description"], rows))
        for tool in selection.tools:
            blocks += _tool(catalog, tool)
            blocks += _example(identifiers[catalog.server], catalog, tool)
            if tool.input:
                declarations = plain(types.module([alone(catalog, tool)], properties).declarations)
                blocks += ["### TypeScript", _fenced(declarations, "ts")]
    return "\n\n".join(blocks) + "\n"


def _tool(catalog: Catalog, tool: Tool) -> Iterator[str]:
    yield f"## {_cell(label(catalog, tool))}"
    yield " · ".join(filter(None, [_code(tool.name), _cell(tool.title), *badges(tool)]))
    yield from _quoted(tool.description)
    yield from (f"**Problem:** {_cell(str(problem))}" for problem in tool.problems)
    for title, schema in (("Arguments", tool.input), ("Result", tool.output)):
        if schema and (rows := parameter_rows(schema.shape)):
            yield f"### {title}"
            yield _table(["Name", "Type", "Required", "Description"], list(map(_parameter, rows)))


def _example(server: str, catalog: Catalog, tool: Tool) -> list[str]:
    try:
        call = python_call(server, catalog, tool, example_arguments(tool))
    except SchemaError:
        return []
    return ["### Example", _fenced(f"{plain(call)}\n", "python")]


def _fenced(source: str, language: str) -> str:
    fence = _longer_than_any_backticks(source, 3)
    return f"{fence}{language}\n{source}{fence}"


def _quoted(text: str) -> Iterator[str]:
    if lines := text.strip().splitlines():
        yield "\n".join(f"> {_text(line.strip())}".rstrip() for line in lines)


def _parameter(row: ParameterRow) -> list[str]:
    names = [_code_cell(text) for text in (row["parent"] + row["name"], row["type"])]
    return [*names, "yes" * row["required"], _cell(description_of(row))]


def _link(catalog: Catalog, tool: Tool) -> str:
    anchor = re.sub(r"[^\w-]", "", label(catalog, tool).lower())
    return f"[{_cell(catalog.identifiers[tool.name])}](#{anchor})"


def _table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def _text(line: str) -> str:
    """Inline code stays code, a URL becomes a link, and any other markup is escaped."""

    def escaped(found: re.Match[str]) -> str:
        # A bare URL runs on to the next space, and would take in the backslash or backtick after it.
        if found["url"]:
            return f"<{found['url']}>"
        return found["code"] or ("&lt;" if found[0] == "<" else f"\\{found[0]}")

    # Control characters go first, since removing one later could join two backticks.
    return _SPECIAL.sub(escaped, plain(line))


def _cell(text: str) -> str:
    return _text(" ".join(text.split()))


def _code_cell(text: str) -> str:
    if "\\|" in text:  # renderers disagree on whether that ends a cell, even inside code
        return _text(visible(text))
    return _code(text).replace("|", r"\|")


def _code(text: str) -> str:
    ticks, text = _longer_than_any_backticks(text, 1), visible(text)
    return f"{ticks} {text} {ticks}" if "`" in text or not text else f"`{text}`"


def _longer_than_any_backticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
