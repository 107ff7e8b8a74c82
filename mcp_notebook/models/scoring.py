"""Judges a model's first choice against a case. No tool runs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from mcp_notebook.catalog.arguments import prepare
from mcp_notebook.errors import InvalidArguments, McpNotebookError, SchemaError, UnknownName
from mcp_notebook.masking import mask_json
from mcp_notebook.models.cases import Case
from mcp_notebook.models.completion import Completion, Usage
from mcp_notebook.models.model_tools import ModelTools, restored_arguments
from mcp_notebook.text.callbacks import is_true
from mcp_notebook.text.values import Json, JsonObject, brief, identity

Outcome: TypeAlias = Literal[
    "passed",
    "wrong tool",
    "invalid arguments",
    "wrong values",
    "no call",
    "unwanted call",
    "endpoint error",
    "not run",
]


@dataclass(frozen=True, slots=True)
class Score:
    outcome: Outcome
    reason: str = ""
    server: str | None = None
    """`None` if the model called nothing, or made up the function."""
    tool: str | None = None
    arguments: Json = None
    usage: Usage | None = None

    @property
    def passed(self) -> bool | None:
        """`None` if there was no choice of the model's to judge."""
        return None if self.outcome in ("endpoint error", "not run") else self.outcome == "passed"


def score(case: Case, reply: Completion | McpNotebookError | None, tools: ModelTools) -> Score:
    if reply is None:
        return Score("not run")
    if isinstance(reply, McpNotebookError):
        return Score("endpoint error", str(reply))
    return replace(_judged(case, reply, tools), usage=reply.usage)


def _judged(case: Case, reply: Completion, tools: ModelTools) -> Score:
    if reply.shortfall not in (None, "refusal"):
        return Score("endpoint error", reply.explanation)
    if reply.shortfall or not reply.calls:
        said = reply.explanation or f"It said {brief(reply.text, 200)}"
        return Score("no call", said) if case.tool else Score("passed")
    _, function, arguments = reply.calls[0]
    server, name, fault = None, function, ""
    try:
        server, name = tools.find(function)
        arguments = restored_arguments(tools, function, arguments)
    except UnknownName:
        fault = "There is no such function."
    except InvalidArguments as error:
        fault = "; ".join(map(str, error.faults)) or str(error)

    def scored(outcome: Outcome, reason: str = "") -> Score:
        return Score(outcome, reason, server, name, arguments)

    if case.tool is None:
        return scored("unwanted call", f"It called {name}")
    if (server, name) != (case.server, case.tool.name):
        return scored("wrong tool", f"It called {name}{'' if server else ', which does not exist'}")
    try:
        wire, issues = prepare(case.tool, arguments, validate=True, respell=False)
    except SchemaError as error:
        return scored("invalid arguments", str(error))
    if fault or issues:
        return scored("invalid arguments", fault or "; ".join(map(str, issues)))
    differences = "; ".join(_differences(case, wire))
    return scored("wrong values" if differences else "passed", differences)


def _differences(case: Case, arguments: JsonObject) -> Iterator[str]:
    """An argument that is left out counts as `None`."""
    for name, expected in case.arguments.items():
        value = arguments.get(name)
        got = brief(mask_json(value)) if name in arguments else "nothing"
        if not callable(expected):
            if identity(value) != identity(expected):
                yield f"{name}: expected {brief(mask_json(expected))}, got {got}"
            continue
        try:
            if not is_true(expected(value)):
                yield f"{name}: its function is false of {got}"
        except Exception as error:
            yield f"{name}: its function raised {type(error).__name__} on {got}: {error}"
