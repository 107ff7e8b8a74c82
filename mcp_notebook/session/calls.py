"""The one path that every tool call takes."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from mcp_notebook.catalog.apps import AppCall, app_uri
from mcp_notebook.catalog.arguments import prepare
from mcp_notebook.catalog.tool import Tool
from mcp_notebook.client.request_context import CallHandler, RequestContext, TaskWatch
from mcp_notebook.display.replies import reason_of
from mcp_notebook.errors import CallTimeout, InvalidArguments, SchemaError, ToolError
from mcp_notebook.masking import note_arguments
from mcp_notebook.results.decoding import failure
from mcp_notebook.results.parsers import Parser
from mcp_notebook.results.reply import is_error, is_structured
from mcp_notebook.session.answering import OnQuestion
from mcp_notebook.session.history import Call, History
from mcp_notebook.session.result import Result
from mcp_notebook.session.server import Server
from mcp_notebook.snapshots.turns import Turn
from mcp_notebook.text.callbacks import is_true
from mcp_notebook.text.doors import by_door, option
from mcp_notebook.text.names import camel
from mcp_notebook.text.values import JsonObject

_OLD_STYLE_QUESTION = ("no back-channel", "server-initiated requests is unavailable")
"""As the Python SDK and FastMCP refuse one."""

CallHook = Callable[[Server, Tool, object, CallHandler, Callable[[], Awaitable[Result]]], Awaitable[Result]]
"""Stands around a call, to allow or to note it. It gets the arguments, and last the way to make the call."""


@dataclass(frozen=True, slots=True)
class CallOptions:
    timeout: float | None = None
    validate: bool = True
    respell: bool = True
    """Whether camelCase and snake_case spellings of an argument are accepted."""
    is_prepared: bool = False
    """Whether the arguments came from `prepared`, and are sent as they are."""
    parse: Parser | None = None
    failed: Callable[[Result], object] | None = None
    """True of a result that is a failure, though the server does not mark it so."""
    rate: float | None = None
    """The most calls a second."""
    on_question: OnQuestion | None = None
    meta: JsonObject | None = None
    task: TaskWatch | None = None
    hook: CallHook | None = None
    turn: Turn | None = None
    """Of a batch's row, so that a recording keeps its place and only its last try."""
    is_forwarded: bool = False
    """Whether an adapted tool makes the call, so that the handler knows it by that tool's number."""


DEFAULT_OPTIONS = CallOptions()


async def call(
    history: History,
    server: Server,
    tool: Tool,
    arguments: object,
    handler: CallHandler,
    options: CallOptions,
) -> Result:
    """Validate, send, check and log one call."""
    if options.rate:
        await server.pace(tool, options.rate)
    context = RequestContext(options.timeout or server.settings.timeout, handler, task=options.task)
    logged = Call(server.name, server.number, "tool", tool.name, context.messages)
    logged.turn, logged.parse, logged.failed = options.turn or logged.turn, options.parse, options.failed
    with history.logging(logged, server.on_call):
        if not options.is_forwarded:
            handler.started(logged.number)
        try:
            wire = arguments
            if not options.is_prepared:
                note_arguments(wire := prepared(server, tool, arguments, options))
        except InvalidArguments as error:
            logged.arguments_text = json.dumps(error.arguments)
            raise
        logged.arguments_text, logged.was_sent = json.dumps(wire), True
        if forward := server.forwards.get(tool.name):
            return await _kept(logged, forward.call(json.loads(logged.arguments_text), handler, options))
        raw, refusal = await _send(server, tool, logged, wire, context, options)
        read = partial(Result, raw, context.warnings, context.is_replayed, tool.output, options.parse)
        # The caller's own functions run on a thread, so that they hold up no connection.
        result = await asyncio.to_thread(read) if options.parse else read()
        if options.validate and not is_error(result) and (misfit := _misfit(server, tool, result)):
            result.warnings = (*result.warnings, misfit)
        if uri := app_uri(tool):
            sent, is_declared = logged.arguments_text, server.settings.apps
            result._app_call = AppCall(server.name, logged.connection, tool, uri, sent, is_declared)
        logged.keep(result, None if refusal else context.answer_text)
        if is_error(result) or (options.failed and await _has_failed(server, tool, result, options.failed)):
            raise _tool_error(server, tool, result, refusal) from refusal
        return result


async def _kept(logged: Call, forwarded: Awaitable[Result]) -> Result:
    """The original's outcome is the adapted tool's, as it is."""
    try:
        result = await forwarded
    except ToolError as error:
        if error.result is not None:
            logged.keep(error.result, None)
        raise
    logged.keep(result, None)
    return result


def label_of(server: Server, tool: Tool) -> str:
    return f"tools.{camel(server.name)}.{server.catalog.identifiers.get(tool.name, tool.name)}"


def prepared(server: Server, tool: Tool, arguments: object, options: CallOptions) -> JsonObject:
    """The arguments as they will be sent. Raises `InvalidArguments` or `SchemaError`."""
    unchecked = "To call it unchecked, use .options(validate=False)."
    if options.validate and tool.input is None:
        causes = "".join(f"\n  {problem}" for problem in tool.problems)
        headline = f"{label_of(server, tool)} was not called, as its schema is unsound"
        raise SchemaError(f"{headline}:{causes}\n{unchecked}", tool.problems)
    try:
        wire, issues = prepare(tool, arguments, validate=options.validate, respell=options.respell)
    except SchemaError as error:
        raise SchemaError(f"{label_of(server, tool)} was not called. {error}\n{unchecked}") from error
    if issues:
        note_arguments(wire)
        raise InvalidArguments(f"{label_of(server, tool)} was not called.", issues, wire)
    return wire


async def _send(
    server: Server, tool: Tool, logged: Call, wire: object, context: RequestContext, options: CallOptions
) -> tuple[JsonObject, ToolError | None]:
    """A protocol error reads best as a failed result, so it is given both ways."""
    refusal = None
    try:
        params = {"name": tool.name, "arguments": wire} | ({"_meta": options.meta} if options.meta else {})
        raw = await server.send(logged, "tools/call", params, context, options.on_question)
    except ToolError as error:
        raw, refusal = failure(str(error)), error
    except CallTimeout as error:
        if server.connection.transport == "functions":
            note = "A notebook's tool needs the kernel's thread, so no cell may be busy with other work."
            raise CallTimeout(f"{error}\n{note}") from error
        raise
    return raw, refusal


async def _has_failed(server: Server, tool: Tool, result: Result, failed: Callable[[Result], object]) -> bool:
    try:
        return await asyncio.to_thread(lambda: is_true(failed(result)))
    except Exception as error:
        cause = f"failed= raised {type(error).__name__}: {error}"
        raise ToolError(
            f"{cause}\n{label_of(server, tool)} ran, and its answer is in .result.", result
        ) from error


def _tool_error(server: Server, tool: Tool, result: Result, refusal: ToolError | None) -> ToolError:
    said = str(refusal) if refusal else reason_of(result)
    if any(refusal in said for refusal in _OLD_STYLE_QUESTION):
        said += f"\nIt asks questions in the old protocol's way. Connect with {option('protocol', 'legacy')}."
    if said == f"Error executing tool {tool.name}":  # all that the Python SDK tells of an exception
        log = by_door(f"servers[{server.name!r}].stderr", f"%mcp_log {server.name}", "Running it by hand")
        said += f"\nThe server kept the cause to itself. {log} shows its own output."
    error = ToolError(
        f"{label_of(server, tool)} failed{' (replayed)' if result.replayed else ''}: {said}", result
    )
    if refusal:
        error.is_transient, error.retry_after = refusal.is_transient, refusal.retry_after
    return error


def _misfit(server: Server, tool: Tool, result: Result) -> str | None:
    """A warning at most. The tool has run, so its caller gets the result whatever the check finds."""
    if tool.output is None:
        return None
    try:
        issues = (tool.unmasked.output or tool.output).validation_issues(result.data)
    except (SchemaError, RecursionError) as error:
        cause = error if isinstance(error, SchemaError) else "It is nested too deeply."
        return f"The result of {label_of(server, tool)} was not checked. {cause}"
    if not issues:
        return None
    first = f"{issues[0]}" if issues[0].path else issues[0].message
    cause = first if is_structured(result) else "it has no structured content"
    return f"The result of {label_of(server, tool)} does not fit its output schema: {cause}"
