"""`tool` and `serve_records`: servers made of a notebook's own functions and data."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeVar, overload

from mcp_notebook.api.servers import ServerProxy
from mcp_notebook.api.toolboxes import serve
from mcp_notebook.client.waiting import KERNEL
from mcp_notebook.errors import UsageError
from mcp_notebook.session.session import Session
from mcp_notebook.text.names import camel
from mcp_notebook.text.values import JsonObject

Function = TypeVar("Function", bound=Callable[..., Any])
_HINTS = ("readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint", "title")


@overload
def tool(session: Session, function: Function, /) -> Function: ...


@overload
def tool(
    session: Session,
    /,
    *,
    server: str = "local",
    name: str | None = None,
    input_schema: JsonObject | None = None,
    annotations: Mapping[str, Any] | None = None,
    **hints: Any,
) -> Callable[[Function], Function]: ...


def tool(
    session: Session,
    function: Function | None = None,
    /,
    *,
    server: str = "local",
    name: str | None = None,
    input_schema: JsonObject | None = None,
    annotations: Mapping[str, Any] | None = None,
    **hints: Any,
) -> Function | Callable[[Function], Function]:
    """Make a typed function a tool of an in-process server, and leave it callable as before.

    Annotations are given as on the wire, `annotations={"readOnlyHint": True}`, or as keywords:
    `read_only`, `destructive`, `idempotent`, `open_world` and `title`.
    """
    marks = dict(annotations or {})
    for hint, value in hints.items():
        wire = next((each for each in _HINTS if each in (camel(hint), f"{camel(hint)}Hint")), None)
        if wire is None:
            raise UsageError(f"tool() has no option {hint}. See tool? for those that it has.")
        marks[wire] = value

    def register(function: Function) -> Function:
        from mcp_notebook.sources.local.functions import FunctionTool

        if not callable(function):
            raise UsageError('tool() takes its options by name, as in @tool(name="add").')
        KERNEL.notice_loop()
        serve(
            session, server, "functions", [FunctionTool(function, input_schema).served(name, marks or None)]
        )
        return function

    return register if function is None else register(function)


def serve_records(
    session: Session, name: str, types: Mapping[str, Any], *, aliases: Mapping[str, str] | None = None
) -> ServerProxy:
    """Serve `query_<type>` and `list_<type>` for each type of record, in place of any earlier ones.

    A type is a DataFrame, a list of dicts, or a dict with `records` and any of `description`,
    `id`, `name`, `content` and `model`. `aliases` maps an old tool name to a current one.
    """
    from mcp_notebook.sources.local.records import record_tools

    return ServerProxy(session, serve(session, name, "records", record_tools(types, aliases or {})))
