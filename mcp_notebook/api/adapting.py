"""`tool.adapt`: a new tool that calls another, with other words or fewer parameters."""

import asyncio
import contextvars
import copy
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from mcp_notebook import masking
from mcp_notebook.api.toolboxes import serve, served_tool
from mcp_notebook.catalog.arguments import prepare
from mcp_notebook.catalog.tool import SOURCE_KEY, Tool
from mcp_notebook.client.request_context import Answer, CallHandler, Elicitation, Progress
from mcp_notebook.errors import InvalidArguments, SchemaError, ToolError, UnknownName, UsageError
from mcp_notebook.session.calls import CallOptions
from mcp_notebook.session.server import Server
from mcp_notebook.session.session import Session
from mcp_notebook.sources.local.parameters import edited_schema
from mcp_notebook.sources.local.toolbox import ServedTool, ToolFailure, report_progress
from mcp_notebook.text.names import snake, suggestion
from mcp_notebook.text.values import JsonObject
from mcp_notebook.text.words import listed

_KEPT_FIELDS = {"title": str, "description": str, "annotations": dict, "_meta": dict}


@dataclass(frozen=True, slots=True)
class _Adapter:
    origin: tuple[str, str]
    """The server and the tool that it was made from."""
    call: Callable[[JsonObject], Awaitable[JsonObject]]
    fixed: JsonObject
    closed: frozenset[str]
    """The fixed and the hidden parameters, in snake_case."""
    listed: frozenset[str]

    async def __call__(self, arguments: JsonObject) -> JsonObject:
        # Checked here too, since a caller can skip validation and a schema can allow any key.
        for name in arguments:
            if name not in self.listed and snake(name) in self.closed:
                raise ToolFailure(f"{name} cannot be given to this tool.")
        return await self.call(arguments | copy.deepcopy(self.fixed))


def adapt(
    session: Session,
    source: Server,
    tool: Tool,
    options: CallOptions,
    *,
    server: str,
    name: str | None,
    description: str | None,
    fixed: Mapping[str, Any] | None,
    hide: str | Sequence[str],
    describe: Mapping[str, str] | None,
) -> str:
    """Serve the new tool, and return its name."""
    name = tool.name if name is None else name
    if not (isinstance(fixed, Mapping | None) and isinstance(describe, Mapping | None)):
        raise UsageError('fixed and describe are dicts by parameter, as in fixed={"owner": "me"}.')
    texts = [server, name, "" if description is None else description, *(describe or {}).values()]
    if not (all(isinstance(text, str) for text in texts) and name and name.isprintable()):
        raise UsageError("The server, the name and each description are strings, and a name is not empty.")
    if (schema := tool.unmasked.input) is None or not isinstance(schema.document, dict):
        raise SchemaError(f"{tool.name} cannot be adapted, as its schema is unsound.", tool.problems)
    values = _fixed_values(tool, fixed or {})
    removed = {*values, *_hidden(tool, listed(hide), values)}
    described = {_parameter(tool, key): text for key, text in (describe or {}).items()}
    if unseen := described.keys() & removed:
        raise UsageError(f"{min(unseen)} is fixed or hidden, so nobody would see its description.")
    document = edited_schema(schema.document, removed, described) if removed or described else schema.document
    definition = _definition(tool, document) | {"name": name}
    definition |= {} if description is None else {"description": description}
    if fault := _protocol_fault("Tool", definition):
        raise SchemaError(f"{tool.name} cannot be adapted, as its definition breaks the protocol at {fault}.")
    origin, call = _forwarding(session, source, tool, options, (server, name))
    remaining = frozenset(tool.arguments.names.keys() - removed)
    adapter = _Adapter(origin, call, values, frozenset(map(snake, removed)), remaining)
    serve(session, server, "functions", [ServedTool(definition, adapter)])
    return name


def _parameter(tool: Tool, name: str, *, may_be_unlisted: bool = False) -> str:
    shape = tool.arguments
    if name not in shape.spellings and not (may_be_unlisted and shape.is_open):
        raise UnknownName(f"{tool.name} has no parameter {name}. {suggestion(str(name), shape.names)}")
    return shape.spellings.get(name, name)


def _fixed_values(tool: Tool, fixed: Mapping[str, Any]) -> JsonObject:
    given = {_parameter(tool, name, may_be_unlisted=True): value for name, value in fixed.items()}
    for name, value in given.items():
        if isinstance(value, str):
            masking.note_value(name, value)
    values, issues = prepare(tool, given, validate=False, respell=True)
    if not issues:
        _, issues = prepare(tool, values, validate=True, respell=False)
        issues = [issue for issue in issues if issue.path and issue.path[0] in values]
    if issues:
        raise InvalidArguments(f"{tool.name} was not adapted, as a fixed value does not fit.", issues)
    return values


def _hidden(tool: Tool, names: Sequence[str], fixed: JsonObject) -> list[str]:
    hidden = [_parameter(tool, name) for name in names]
    for field in tool.parameters:
        if field.required and field.name in hidden and field.name not in fixed:
            raise UsageError(f"{field.name} is required, so it cannot be hidden. Give it a value in fixed=.")
    return hidden


def _definition(tool: Tool, schema: JsonObject) -> JsonObject:
    kept = {
        key: tool.served[key] for key, kind in _KEPT_FIELDS.items() if isinstance(tool.served.get(key), kind)
    }
    if (output := tool.unmasked.output) and isinstance(output.document, dict):
        kept["outputSchema"] = output.document
    definition = copy.deepcopy(kept | {"inputSchema": schema | {"type": "object"}})
    definition.get("_meta", {}).pop(SOURCE_KEY, None)
    return definition


def _protocol_fault(model: str, value: JsonObject) -> str | None:
    """Our client takes more than the SDK's server can send. One such tool would break its whole list."""
    import mcp_types
    import pydantic

    try:
        getattr(mcp_types, model).model_validate(value)
    except pydantic.ValidationError as error:
        return ".".join(map(str, error.errors()[0]["loc"][:2]))
    return None


def _forwarding(
    session: Session, source: Server, tool: Tool, options: CallOptions, place: tuple[str, str]
) -> tuple[tuple[str, str], Callable[[JsonObject], Awaitable[JsonObject]]]:
    """The new tool's origin, and how it calls that. It replaces only an adaptation of the same tool."""
    origin, replaced = (source.name, tool.name), served_tool(session, *place)
    earlier = replaced.run.origin if replaced and isinstance(replaced.run, _Adapter) else None
    if replaced and place == origin:  # by its name, it would call itself
        return earlier or origin, replaced.run
    if replaced and earlier != origin:
        raise UsageError(f"{'.'.join(place)} is already another tool. Choose another name= or server=.")
    return origin, partial(_call, session, origin, replace(options, respell=False))


async def _call(
    session: Session, origin: tuple[str, str], options: CallOptions, arguments: JsonObject
) -> JsonObject:
    server, relay = session.find(origin[0]), _Relay(session)
    try:
        raw = (await session.call(server, server.catalog.find(origin[1]), arguments, relay, options)).raw
    except ToolError as error:
        if error.result is None:
            raise
        raw = dict(error.result.raw, isError=True)
    finally:
        await asyncio.gather(*relay.sending, return_exceptions=True)
    if fault := _protocol_fault("CallToolResult", raw):
        raise ToolFailure(f"{'.'.join(origin)} ran, but its result breaks the protocol at {fault}.")
    return raw


class _Relay(CallHandler):
    """Passes on the original's progress, which also extends the caller's time-out."""

    def __init__(self, session: Session) -> None:
        self._console = session.console
        self._context = contextvars.copy_context()  # it holds the request that is being answered
        self.sending: list[asyncio.Task[None]] = []

    def progress(self, progress: Progress) -> None:
        report = report_progress(progress.done, progress.total or 0, progress.message or "")
        self.sending.append(asyncio.create_task(report, context=self._context))

    def tell(self, text: str) -> None:
        self._console.tell(text)

    async def answer(self, question: Elicitation) -> Answer:
        self.tell(f"{question.server} asked a question, which was declined. To answer, call its own tool.")
        return "decline"
