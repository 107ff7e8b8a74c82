"""Makes recorded calls again, and compares the results."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from mcp_notebook.catalog.selection import matches
from mcp_notebook.client.request_context import CallHandler, RequestContext
from mcp_notebook.errors import McpNotebookError, ToolError
from mcp_notebook.masking import MASK, mask_json
from mcp_notebook.results.reply import Reply, is_error, is_structured, payload, text_block
from mcp_notebook.session.calls import CallOptions
from mcp_notebook.session.recording import IS_RETEST
from mcp_notebook.session.server import Server
from mcp_notebook.session.session import Session
from mcp_notebook.snapshots.snapshot import RecordedCall
from mcp_notebook.text.differences import Difference, differences
from mcp_notebook.text.values import Json, JsonObject, canonical, sendable

NOT_READ_ONLY = "not marked read-only"
# Whether a call is still valid is for the server to say.
_AS_RECORDED = CallOptions(validate=False, respell=False)


@dataclass(frozen=True, slots=True)
class Outcome:
    """A recorded call was `skipped` for a reason, or `failed` to get an answer, or was made `again`."""

    recorded: RecordedCall
    skipped: str | None = None
    failed: str | None = None
    again: RecordedCall | None = None
    differences: Sequence[Difference] = field(default_factory=list)
    ignored: Sequence[Difference] = field(default_factory=list)

    @property
    def differs(self) -> bool:
        return bool(self.failed or self.differences)


async def retest(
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
    outcomes, token = [], IS_RETEST.set(True)
    try:
        for call in calls:
            if reason := _why_skipped(server, call, allow):
                outcomes.append(Outcome(call, skipped=reason))
            elif is_gone(server, call):
                outcomes.append(Outcome(call, failed="The server no longer has this tool."))
            else:
                outcomes.append(await _retest_one(session, server, call, handler, ignore))
    finally:
        IS_RETEST.reset(token)
    return outcomes


def is_gone(server: Server, call: RecordedCall) -> bool:
    return call.kind == "tool" and call.name not in server.catalog.tools


def _why_skipped(server: Server, call: RecordedCall, allow: Sequence[str]) -> str | None:
    if call.kind == "tool" and not server.settings.admits({"name": call.name}):
        return "left out by --include or --exclude"
    if call.kind == "tool" and (tool := server.catalog.tools.get(call.name)):
        names = (pattern.removeprefix(f"{server.name}.") for pattern in allow)
        if not (tool.hint("readOnlyHint") or any(matches(call.name, name) for name in names)):
            return NOT_READ_ONLY
    if MASK in canonical([call.name, call.arguments]):
        return f"an argument holds {MASK}, which may be a masked secret"
    return "no answer was recorded" if call.error and call.error["kind"] != "ToolError" else None


async def _retest_one(
    session: Session, server: Server, call: RecordedCall, handler: CallHandler, ignore: Sequence[str]
) -> Outcome:
    try:
        raw = await _request(session, server, call, handler)
        again = replace(call, result=sendable(mask_json(raw)), error=None)
    except ToolError as error:
        again = replace(call, result=None, error={"kind": "ToolError", "message": str(error)})
    except McpNotebookError as error:
        return Outcome(call, failed=str(error))
    kept: list[Difference] = []
    ignored: list[Difference] = []
    for difference in _differences(call, again):
        (ignored if any(map(difference.is_at, ignore)) else kept).append(difference)
    return Outcome(call, again=again, differences=kept, ignored=ignored)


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


def _differences(recorded: RecordedCall, again: RecordedCall) -> Iterator[Difference]:
    old, new = (mask_json(call.result) for call in (recorded, again))
    if old is None or new is None or is_error(Reply(old)) or is_error(Reply(new)):
        before, after = _outcome_in_words(recorded), _outcome_in_words(again)
        if before != after:
            yield Difference(("error",), before, after)
    elif recorded.kind == "tool":
        yield from _reply_differences(Reply(sendable(old)), Reply(new))
    else:
        key = "contents" if recorded.kind == "resource" else "messages"
        yield from differences(_with_parsed_text(old.get(key)), _with_parsed_text(new.get(key)), (key,))


def _outcome_in_words(call: RecordedCall) -> Json:
    """What a failure said, or `None` for a success."""
    if call.result is None:
        return mask_json((call.error or {})["message"])
    reply = Reply(mask_json(call.result))
    return reply.text if is_error(reply) else None


def _reply_differences(old: Reply, new: Reply) -> Iterator[Difference]:
    found = list(differences(_data(old), _data(new)))
    yield from found
    if is_structured(old) and is_structured(new):
        # The text mostly repeats the data, so it is compared only if the data is the same.
        before, after = (
            _with_parsed_text([b for b in reply.content if not (found and b.get("type") == "text")])
            for reply in (old, new)
        )
        yield from differences(before, after, ("content",))


def _data(reply: Reply) -> Json:
    if is_structured(reply) or len(reply.content) < 2:
        return payload(reply)
    return [_parsed(block["text"]) if block.keys() == {"type", "text"} else block for block in reply.content]


def _with_parsed_text(blocks: Json) -> Json:
    """JSON in a block's text is compared field by field, so that one field can be ignored."""
    if not isinstance(blocks, list):
        return blocks
    return [b | {"text": _parsed(b["text"])} if isinstance(b, dict) and "text" in b else b for b in blocks]


def _parsed(text: Json) -> Json:
    return Reply({"content": [text_block(text)]}).data if isinstance(text, str) else text
