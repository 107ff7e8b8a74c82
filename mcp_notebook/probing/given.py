"""The values that a user gives a probe, and the parameters that each is for."""

import json
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from mcp_notebook import masking
from mcp_notebook.catalog.arguments import prepare
from mcp_notebook.catalog.selection import Selection, matches
from mcp_notebook.catalog.tool import Tool
from mcp_notebook.errors import UsageError
from mcp_notebook.schema.outline import outline
from mcp_notebook.text.doors import by_door, option
from mcp_notebook.text.names import suggestion
from mcp_notebook.text.values import Json, brief


class Word(NamedTuple):
    """A flag's value. It is text where the parameter takes that, and otherwise JSON."""

    text: str


class Given(NamedTuple):
    value: Json
    key: str
    """As the user wrote it."""
    is_shared: bool
    """Whether it is for every tool with a parameter of that name."""


def how_to_give(names: Sequence[str]) -> str:
    keywords = ", ".join(f"{json.dumps(name)}: …" for name in names)
    return by_door(f"given={{{keywords}}}", " ".join(f"--given {name}=…" for name in names))


def assign(
    given: Mapping[str, object], selections: Sequence[Selection], writers: Container[Tool]
) -> dict[Tool, dict[str, Given]]:
    """Each tool's values, by wire name. A key is `NAME`, `TOOL.NAME` or `SERVER.TOOL.NAME`.

    A value must fit each of the `writers` that it is for, or that tool would act on some other thing.
    """
    tools = [(each.catalog.server, tool) for each in selections for tool in each.tools if tool.input]
    assigned: dict[Tool, dict[str, Given]] = defaultdict(dict)
    misfits: dict[tuple[Tool, str], str] = {}
    # Shorter keys first, so that one tool's own value replaces a shared one.
    for key, value in sorted(given.items(), key=lambda entry: entry[0].count(".")):
        places = [(tool, name) for server, tool in tools for name in _parameters(key, server, tool)]
        if not places:
            known = dict.fromkeys(name for _, tool in tools for name in tool.arguments.names)
            advice = suggestion(key.rpartition(".")[2], known)
            raise UsageError(f"{option('given')} names {key}, which no selected tool takes. {advice}")
        fitting = [(tool, name, read) for tool, name in places for read in _readings(value, tool, name)[:1]]
        if not fitting:
            raise UsageError(f"The value given for {key} fits no tool. {_misfit(value, *places[0])}")
        misfits |= {(tool, name): key for tool, name in places if tool in writers}
        for tool, name, read in fitting:
            masking.note_arguments({name: read})
            assigned[tool][name] = Given(read, key, is_shared=key in tool.arguments.spellings)
            misfits.pop((tool, name), None)
    for (tool, name), key in misfits.items():
        raise UsageError(
            f"The value given for {key} does not fit a tool that may write. "
            f"{_misfit(given[key], tool, name)}\nGive it its own with {how_to_give([f'{tool.name}.{name}'])}"
        )
    return assigned


def _parameters(key: str, server: str, tool: Tool) -> Iterator[str]:
    owner, _, last = key.rpartition(".")
    spellings = tool.arguments.spellings
    if key in spellings:
        yield spellings[key]
    elif last in spellings and matches(tool.name, owner.removeprefix(f"{server}.")):
        yield spellings[last]


def _readings(value: object, tool: Tool, name: str) -> list[Json]:
    """The ways to send the value that fit the parameter."""
    meant = [value.text if isinstance(value, Word) else value]
    if isinstance(meant[0], str):
        masking.note_value(name, meant[0])
    masking.note_arguments({name: meant[0]})
    if isinstance(value, Word):
        with suppress(ValueError):
            meant.append(json.loads(value.text))
    prepared = (prepare(tool, {name: each}, validate=False, respell=True) for each in meant)
    shape = tool.arguments.at_key(name)
    return [wire[name] for wire, issues in prepared if not issues and shape.fits(wire[name])]


def _misfit(value: object, tool: Tool, name: str) -> str:
    return f"{tool.name} takes {outline(tool.arguments.at_key(name))} there: {_issue(value, tool, name)}"


def _issue(value: object, tool: Tool, name: str) -> str:
    value = value.text if isinstance(value, Word) else value
    issues = prepare(tool, {name: value}, validate=True, respell=True)[1]
    return next((str(issue) for issue in issues if issue.path[:1] == (name,)), f"not {brief(repr(value))}")
