"""Makes recorded calls again, and says what became of each."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from mcp_notebook.catalog.selection import matches
from mcp_notebook.catalog.tool import Tool
from mcp_notebook.client.request_context import CallHandler, RequestContext
from mcp_notebook.errors import McpNotebookError, SchemaError, ToolError
from mcp_notebook.masking import MASK, mask
from mcp_notebook.session.calls import CallOptions
from mcp_notebook.session.comparison import Comparison, compare_calls, failure_of
from mcp_notebook.session.server import Server
from mcp_notebook.session.session import Session
from mcp_notebook.snapshots.calls import RecordedCall
from mcp_notebook.snapshots.replay import retesting
from mcp_notebook.text.doors import option
from mcp_notebook.text.values import JsonObject, canonical, sendable

NOT_READ_ONLY = "not marked read-only"
# Whether a call is still valid is for the server to say.
_AS_RECORDED = CallOptions(validate=False, respell=False)
_MOST_ISSUES = 3


@dataclass(frozen=True, slots=True)
class Outcome:
    """A recorded call was `skipped` for a reason, or `failed` to get an answer, or was made `again`."""

    recorded: RecordedCall
    skipped: str | None = None
    failed: str | None = None
    again: RecordedCall | None = None
    comparison: Comparison = field(default_factory=Comparison)
    invalid: str | None = None
    """How the new result breaks the tool's output schema."""

    @property
    def differs(self) -> bool:
        return bool(self.failed or self.invalid or self.comparison.differences)

    @property
    def now_fails(self) -> bool:
        return bool(self.again and failure_of(self.recorded) is None and failure_of(self.again) is not None)


async def call_again(
    session: Session,
    server: Server,
    calls: Sequence[RecordedCall],
    handler: CallHandler,
    *,
    allow: Sequence[str],
    ignore: Sequence[str],
) -> list[Outcome]:
    """One call at a time, in the recorded order."""
    if server.connection.is_replay:  # a fresh copy, so that both are replayed from their first call
        server = Server(server.settings, lambda _: None)
        await server.open(handler)
    outcomes = []
    for call in calls:
        with retesting(call):
            if reason := _why_skipped(server, call, allow):
                outcomes.append(Outcome(call, skipped=reason))
            elif is_gone(server, call):
                outcomes.append(Outcome(call, failed="The server no longer has this tool."))
            else:
                outcomes.append(await _retest_one(session, server, call, handler, ignore))
    return outcomes


def is_gone(server: Server, call: RecordedCall) -> bool:
    return call.kind == "tool" and call.name not in server.catalog.tools


def _why_skipped(server: Server, call: RecordedCall, allow: Sequence[str]) -> str | None:
    if call.kind == "tool" and not server.settings.admits({"name": call.name}):
        return f"left out by {option('include')} or {option('exclude')}"
    if call.kind == "tool" and (tool := server.catalog.tools.get(call.name)):
        names = (pattern.removeprefix(f"{server.name}.") for pattern in allow)
        if not (tool.hint("readOnlyHint") or any(matches(call.name, name) for name in names)):
            return NOT_READ_ONLY
    if MASK in canonical([call.name, call.arguments]):
        return f"an argument holds {MASK}, which may be a masked secret"
    if MASK in canonical(call.answers):
        return f"an answer to the server's question holds {MASK}, which may be a masked secret"
    return "no answer was recorded" if call.error and call.error["kind"] != "ToolError" else None


async def _retest_one(
    session: Session, server: Server, call: RecordedCall, handler: CallHandler, ignore: Sequence[str]
) -> Outcome:
    tool = server.catalog.tools.get(call.name) if call.kind == "tool" else None
    invalid = None
    try:
        raw = await _request(session, server, call, handler)
        again = replace(call, result=sendable(raw), error=None).masked()
        if tool and failure_of(again) is None:
            invalid = schema_violation(tool, raw)
    except ToolError as error:
        again = replace(call, result=None, error={"kind": "ToolError", "message": str(error)})
    except McpNotebookError as error:
        return Outcome(call, failed=str(error))
    comparison = compare_calls(call, again, tool.output if tool else None, ignore)
    return Outcome(call, again=again, comparison=comparison, invalid=invalid)


async def _request(session: Session, server: Server, call: RecordedCall, handler: CallHandler) -> JsonObject:
    if call.kind != "tool":
        return await server.connection.request(
            *call.request, RequestContext(server.settings.timeout, handler)
        )
    tool = server.catalog.tools[call.name]
    try:
        return (await session.call(server, tool, call.arguments, handler, _AS_RECORDED)).raw
    except ToolError as error:
        return dict(error.result.raw)


def schema_violation(tool: Tool, raw: JsonObject) -> str | None:
    """Why a client made with an official SDK would refuse this result, if it would."""
    if tool.output is None or tool.has_only_shown_type:
        return None
    if "structuredContent" not in raw:
        return "The tool has an output schema, but its result has no structured content."
    try:
        issues = (tool.unmasked.output or tool.output).validation_issues(raw["structuredContent"])
    except SchemaError as error:
        return f"The result could not be checked against its output schema. {error}"
    listed = "; ".join(str(issue) if issue.path else issue.message for issue in issues[:_MOST_ISSUES])
    return mask(f"The result does not fit its output schema: {listed}") if issues else None
