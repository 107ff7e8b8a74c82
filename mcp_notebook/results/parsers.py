"""Text as a value: JSON, and the formats that `parse=` names. A parser raises on text that is not its own."""

import ast
import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from mcp_notebook.errors import UsageError
from mcp_notebook.text.callbacks import refuse_async
from mcp_notebook.text.conversion import items_of
from mcp_notebook.text.phrases import counted, either
from mcp_notebook.text.values import Json

Parser: TypeAlias = Literal["csv", "jsonl", "markdown", "python"] | Callable[[str], Any]

NOT_JSON: Any = object()
_LONGEST_TRIED = 2_000_000
_NUMBER = re.compile(r"-?\d[\d.e+-]*")
_CELL_BORDER = re.compile(r"(?<!\\)\|")


class Parsed(NamedTuple):
    value: Any
    columns: Sequence[str] = ()
    """The header of a table in text, which its value lacks if there are no rows."""


def json_in(text: str) -> Json:
    """The text as JSON, or `NOT_JSON`. `NaN` is read within a list or an object, where Python writes it.

    A lone number must be written back as the same text: `3.10` is a version, and `52e8371` a hash.
    """
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return NOT_JSON
    if type(value) in (int, float) and not (_NUMBER.fullmatch(text) and repr(value) == text):
        return NOT_JSON
    return value


def distinct_columns(names: Iterable[Any]) -> list[Any]:
    """A join may name two columns `id`. The second becomes `id.1`, as it does in pandas."""
    taken: dict[Any, None] = {}
    repeats: dict[Any, int] = {}
    for name in names:
        column = name
        while column in taken:
            repeats[name] = repeats.get(name, 0) + 1
            column = f"{name}.{repeats[name]}"
        taken[column] = None
    return list(taken)


def _records(lines: Sequence[Sequence[str]]) -> Parsed:
    """From a header and rows of text cells."""
    header, *rows = lines or [[]]
    for number, row in enumerate(rows, 1):
        if len(row) != len(header):
            raise ValueError(f"row {number} has {counted(len(row), 'cell')}, and the header {len(header)}")
    names = distinct_columns(header)
    columns = map(_column, zip(*rows, strict=True))
    return Parsed([dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)], names)


def _column(cells: Sequence[str]) -> list[Json]:
    """All numbers or all text, so `20095` stays text beside `01001`. An empty cell is a gap."""
    numbers = []
    for cell in cells:
        numbers.append(json_in(cell) if cell else None)
        if cell and type(numbers[-1]) not in (int, float):
            return [cell or None for cell in cells]
    return numbers


def _csv(text: str) -> Parsed:
    reader = csv.reader(io.StringIO(text.removeprefix("\ufeff"), newline=""), strict=True)
    return _records([row for row in reader if row])


def _json_lines(text: str) -> Parsed:
    return Parsed([json.loads(line) for line in text.split("\n") if line.strip()])


def _python(text: str) -> Parsed:
    return Parsed(ast.literal_eval(text.strip()))


def _markdown(text: str) -> Parsed:
    from markdown_it import MarkdownIt

    tokens = MarkdownIt("zero").enable(["table", "fence", "heading"]).parse(text)
    spans = [token.map for token in tokens if token.type == "table_open" and token.map]
    if len(spans) != 1:
        raise ValueError(f"it has {counted(len(spans), 'table')}, not one")
    # The cells are cut here, since Markdown drops those of a row that is wider than its header.
    header, _, *rows = re.split(r"\r\n?|\n", text)[spans[0][0] : spans[0][1]]
    return _records([_cells(line) for line in (header, *rows) if "|" in line])


def _cells(line: str) -> list[str]:
    cells = _CELL_BORDER.split(line.strip().removeprefix("|"))
    return [cell.strip().replace("\\|", "|") for cell in (cells if cells[-1] else cells[:-1])]


PARSERS: dict[str, Callable[[str], Parsed]] = {
    "jsonl": _json_lines,
    "python": _python,
    "markdown": _markdown,
    "csv": _csv,
}
"""The strictest first."""
_CHOICES = either([*(f'"{name}"' for name in sorted(PARSERS)), "a function of the text"])


def check_parser(parser: object) -> None:
    if not (callable(parser) or (isinstance(parser, str) and parser in PARSERS)):
        raise UsageError(f"parse is {_CHOICES}, not {parser!r}.")
    refuse_async(parser, "parse")


def parse_text(text: str, parser: Parser) -> Parsed:
    if isinstance(parser, str):
        return PARSERS[parser](text)
    value = parser(text)
    return Parsed(items_of(value) if isinstance(value, Iterator) else value)  # or its display would use it up


def parser_source(parser: str | Callable[..., object]) -> str:
    """As it is written after `parse=`. A lambda has no name to write."""
    if isinstance(parser, str):
        return f'"{parser}"'
    name = getattr(parser, "__qualname__", "").rpartition("<locals>.")[2]
    return name if name and "<" not in name else "..."


def parse_advice(text: str) -> str:
    """Names the `parse=` that finds rows in the text."""
    for name, parser in PARSERS.items() if len(text) <= _LONGEST_TRIED else ():
        try:
            value, columns = parser(text)
        except Exception:  # each parser has errors of its own
            continue
        # Any line of prose is a CSV file.
        is_table = (
            bool(value) and len(columns) > 1 if name == "csv" else isinstance(value, list | tuple | dict)
        )
        if is_table:
            return f'To read it, call the tool with .options(parse="{name}").'
    return f"See .text, or call the tool with .options(parse=…), which takes {_CHOICES}."
