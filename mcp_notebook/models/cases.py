"""Cases for `evaluate`: each is a prompt, with the call that it should lead to."""

import csv
import difflib
import io
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mcp_notebook.catalog.arguments import prepare
from mcp_notebook.catalog.selection import Selection, select_tool
from mcp_notebook.catalog.tool import Tool
from mcp_notebook.client.locations import usable_path
from mcp_notebook.errors import UnknownName, UsageError
from mcp_notebook.text.callbacks import refuse_async
from mcp_notebook.text.conversion import fields_of, is_table, plain_json, table_rows
from mcp_notebook.text.documents import parse_document, read_document
from mcp_notebook.text.files import read_text
from mcp_notebook.text.names import snake, suggestion
from mcp_notebook.text.phrases import either
from mcp_notebook.text.values import Json

_FORM = 'A case is {"prompt": …, "tool": …, "arguments": {…}}, with a null tool if no call is expected.'
_TAKEN_FOR_ARGUMENTS = ("arguments", "args", "parameters", "params", "input", "kwargs", "expected")


@dataclass(frozen=True, slots=True)
class Case:
    prompt: str
    server: str | None
    tool: Tool | None
    """`None` if no call is expected."""
    arguments: dict[str, Any]
    """By wire name: a JSON value, or a function that is true of a right one."""


def read_cases(given: object, offered: Sequence[Selection]) -> list[Case]:
    cases = []
    for number, row in enumerate(_rows(given)):
        try:
            cases.append(_case(row, offered))
        except (UsageError, UnknownName) as error:
            raise type(error)(f"No request was sent. In cases[{number}]: {error}") from error
    if not cases:
        raise UsageError(f"There are no cases. {_FORM}")
    return cases


def _rows(given: object) -> Iterable[object]:
    if isinstance(given, str | os.PathLike):
        given = _read_file(usable_path(Path(given)))
    if is_table(given):
        return table_rows(given)
    if isinstance(given, str | Mapping) or not isinstance(given, Iterable):
        raise UsageError(f"The cases are a list, a DataFrame or a file with a list. {_FORM}")
    return given


def _read_file(path: Path) -> Json:
    if path.suffix.lower() in (".jsonl", ".ndjson"):
        lines = ((at, line) for at, line in enumerate(read_text(path).split("\n"), start=1) if line.strip())
        return [parse_document(line, f"Line {at} of {path}", suffix=".json") for at, line in lines]
    if path.suffix.lower() != ".csv":
        return read_document(path)
    try:
        rows = list(csv.DictReader(io.StringIO(read_text(path), newline=""), strict=True))
    except csv.Error as error:
        raise UsageError(f"{path} is not valid CSV: {error}.") from error
    if any(None in row for row in rows):
        raise UsageError(f"A row of {path} has more cells than the header. Quote a cell that holds a comma.")
    if any(None in row.values() for row in rows):
        raise UsageError(f"A row of {path} has fewer cells than the header. Add a comma for each empty one.")
    return rows


def _case(row: object, offered: Sequence[Selection]) -> Case:
    fields = fields_of(row)
    if fields is None or not {"prompt", "tool"} <= fields.keys():
        raise UsageError(f"the prompt or the tool is missing. {_FORM}")
    prompt, name, arguments = (_cell(fields.get(key)) for key in ("prompt", "tool", "arguments"))
    if not (isinstance(prompt, str) and prompt.strip()):
        raise UsageError("the prompt must be text.")
    _refuse_misplaced_arguments(fields, is_lacking=name is not None and arguments is None)
    if isinstance(arguments, str):
        arguments = parse_document(arguments, "arguments", suffix=".json")
    if not isinstance(arguments, Mapping | None) or not isinstance(name, str | None):
        raise UsageError(f"the tool must be a name, and the arguments an object. {_FORM}")
    if name is None:
        if arguments:
            raise UsageError("there are arguments, but no tool.")
        return Case(prompt, None, None, {})
    server, tool = _find_tool(name, offered)
    return Case(prompt, server, tool, _expected(tool, arguments or {}))


def _refuse_misplaced_arguments(fields: Mapping[str, object], *, is_lacking: bool) -> None:
    """Other keys are the user's own notes, but arguments under one of them would go unchecked."""
    for key, cell in fields.items():
        if key in ("prompt", "tool", "arguments") or (value := _cell(cell)) is None:
            continue
        head, dot, _ = str(key).partition(".")
        words = re.findall(r"[a-z]+", snake(head).lower())
        if not any(map(_means_arguments, words)):
            continue
        is_only_that = all(word == "tool" or _means_arguments(word) for word in words)
        if dot and is_only_that and (is_lacking or head == "arguments"):
            raise UsageError(
                f"{key} would not be checked. Put the arguments in one object under arguments. "
                "With pd.json_normalize, pass max_level=0."
            )
        is_object = isinstance(value, Mapping) or (isinstance(value, str) and value.lstrip().startswith("{"))
        if is_lacking and (is_object or (is_only_that and "arguments" not in fields)):
            raise UsageError(f"{key} is not a key of a case. Did you mean arguments?")


def _means_arguments(word: str) -> bool:
    return bool(difflib.get_close_matches(word, _TAKEN_FOR_ARGUMENTS, cutoff=0.8))


def _cell(value: object) -> object:
    """A gap in a table, or an empty cell of a CSV file, is `None`."""
    if isinstance(value, str | Mapping):
        return None if value == "" else value
    issues: list[Any] = []
    converted = plain_json(value, issues, is_row=True)
    return value if issues else converted


def _find_tool(name: str, offered: Sequence[Selection]) -> tuple[str, Tool]:
    """By its own name in any spelling, or as `server.tool`."""
    tools = {(each.catalog.server, tool.name): tool for each in offered for tool in each.tools if tool.input}
    found = [(each.catalog.server, each.catalog.spellings.get(name, "")) for each in offered]
    found = [key for key in found if key in tools]
    if not found and "." in name:
        catalog, tool = select_tool([each.catalog for each in offered], name)
        found = [key for key in [(catalog.server, tool.name)] if key in tools]
    if not found:
        advice = suggestion(name, [tool for _, tool in tools])
        raise UnknownName(f"{name} is not among the tools that the model is offered. {advice}")
    if found[1:]:
        raise UsageError(f"{name} could be {either(map('.'.join, found))}. Name one, or select only one.")
    return found[0][0], tools[found[0]]


def _expected(tool: Tool, given: Mapping[str, Any]) -> dict[str, Any]:
    shape = tool.arguments
    named = {shape.spellings.get(name, name): value for name, value in given.items()}
    for name, value in named.items():
        refuse_async(value, f"the check of {name}")
        if name not in shape.names and not shape.is_open:
            raise UnknownName(f"{tool.name} has no parameter {name}. {suggestion(str(name), shape.names)}")
    plain = {name: value for name, value in named.items() if not callable(value)}
    values, issues = prepare(tool, plain, validate=False, respell=True)
    if issues:
        raise UsageError(f"{issues[0]}.")
    return named | values
