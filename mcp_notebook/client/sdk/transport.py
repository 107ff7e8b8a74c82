"""The transport that we give the SDK's client. It reads messages that the SDK would refuse.

It also knows which request each message belongs to, for the log, progress, elicitations, and errors with
`"id": null`.
"""

import asyncio
import contextlib
import json
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Self, TypeAlias
from weakref import WeakValueDictionary

import anyio
import mcp_types as types
from mcp import MCPError
from mcp.shared.dispatcher import as_request_id, coerce_request_id
from mcp.shared.message import ClientMessageMetadata, SessionMessage
from mcp_types import RequestId
from pydantic import ValidationError

from mcp_notebook.client import tasks
from mcp_notebook.client.elicitation import Responder
from mcp_notebook.client.failures import Broken, ErrorAnswer, Failure, NotSent, Unusable
from mcp_notebook.client.framing import Frame, Garbled, object_or_empty
from mcp_notebook.client.null_id_errors import NullIdErrors
from mcp_notebook.client.request_context import CURRENT, Progress, RequestContext
from mcp_notebook.client.sdk import skills
from mcp_notebook.client.server_log import ServerLog
from mcp_notebook.masking import shorten
from mcp_notebook.text.values import Json, JsonObject

Send: TypeAlias = Callable[[SessionMessage, bytes], Awaitable[None]]
"""Is given a message both as the SDK's object and as JSON."""
Channel: TypeAlias = Callable[["Transport"], AbstractAsyncContextManager[Send]]
"""Opens a pipe or an HTTP connection, and hands what arrives to `Transport.receive`."""

_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
_WITH_PROGRESS = ("tools/call", "resources/read", "prompts/get")
_RELATED_TASK = "io.modelcontextprotocol/related-task"
_EXTENSIONS: JsonObject = {tasks.EXTENSION: {}, skills.EXTENSION: {}}


@dataclass(eq=False, slots=True)
class _Pending:
    context: RequestContext | None
    """Only a subscription has none."""
    headers: dict[str, str]
    is_raw: bool = False
    id: RequestId | None = None
    outcome: JsonObject | Failure | None = None


_WRITING: ContextVar[_Pending | None] = ContextVar("request being written", default=None)


class Transport:
    def __init__(self, log: ServerLog, responder: Responder, on_gap: Callable[[], None]) -> None:
        self.ended = asyncio.Event()
        self.log = log
        self.on_gap = on_gap
        """For a channel to call when notifications may have been lost."""
        self._responder = responder
        self._waiting: dict[RequestId, _Pending] = {}
        self._tasks: WeakValueDictionary[str, RequestContext] = WeakValueDictionary()
        self._progress_tokens: WeakValueDictionary[RequestId, RequestContext] = WeakValueDictionary()
        """Not left to the SDK, which forgets a token at the first answer, while a task goes on using it."""
        self._answering: dict[RequestId, asyncio.Task[None]] = {}
        self._null_id_errors = NullIdErrors()
        self._end_cause: BaseException | None = None
        self._streams = _Streams(self._write_for_sdk)
        self._send: Send

    @contextlib.asynccontextmanager
    async def over(self, channel: Channel) -> AsyncIterator[tuple["_Streams", "_Streams"]]:
        try:
            async with channel(self) as self._send:
                yield self._streams, self._streams
        finally:
            self.end()

    async def raw_result(
        self, send: Callable[[], Awaitable[object]], context: RequestContext, headers: dict[str, str]
    ) -> JsonObject:
        """Have the SDK send a request, and give the result as it came. Raises a `Failure`.

        The SDK would refuse a whole result for one invalid part, so it is given an empty one.
        """
        if self.ended.is_set():
            raise NotSent from self._end_cause
        request = _Pending(context, headers, is_raw=True)
        writing = _WRITING.set(request)
        try:
            with contextlib.suppress(MCPError, ValidationError):  # `outcome` says more
                await send()
        finally:
            _WRITING.reset(writing)
            self._abandon(request.id)
        if request.outcome is None:
            raise Broken from self._end_cause
        if isinstance(request.outcome, Failure):
            raise request.outcome
        return request.outcome

    def _abandon(self, request: RequestId | None) -> None:
        if request in self._waiting:
            del self._waiting[request]
            self._null_id_errors.abandoned(request)

    async def _write_for_sdk(self, message: SessionMessage) -> None:
        sent = message.message
        if isinstance(sent, types.JSONRPCRequest):
            request = _WRITING.get() or _Pending(CURRENT.get(), {})
            request.id, self._waiting[sent.id] = sent.id, request
            await self._write(self._completed(sent, message, request), request.context)
        else:
            cancelled = object_or_empty(getattr(sent, "params", None)).get("requestId")
            context = self.context_of(cancelled)
            self._abandon(cancelled)
            await self._write(message, context)

    def _completed(
        self, sent: types.JSONRPCRequest, message: SessionMessage, request: _Pending
    ) -> SessionMessage:
        params = sent.params or {}
        if sent.method == "initialize":  # without the new protocol's envelope and headers
            params.pop("_meta", None)
            return SessionMessage(sent)
        if request.context and sent.method in _WITH_PROGRESS:
            params.setdefault("_meta", {})["progressToken"] = sent.id
            self._progress_tokens[sent.id] = request.context
        meta = params.get("_meta", {})
        if (declared := meta.get(types.CLIENT_CAPABILITIES_META_KEY)) is not None:
            # The SDK declares only what it answers itself.
            ours = self._responder.capabilities
            extensions = _EXTENSIONS | ours.get("extensions", {})
            meta[types.CLIENT_CAPABILITIES_META_KEY] = declared | ours | {"extensions": extensions}
        if request.headers and isinstance(message.metadata, ClientMessageMetadata):
            message.metadata.headers = (message.metadata.headers or {}) | request.headers
        return message

    async def _write(self, message: SessionMessage, context: RequestContext | None) -> None:
        fields = fields_of(message)
        data = _encoded(fields)
        if context:
            context.record(data.decode(), is_outgoing=True)
        self._null_id_errors.sent(fields.get("id") if "method" in fields else None)
        await self._send(message, data)

    # A channel calls what follows.

    def receive(self, item: Frame | Garbled | str, during: RequestId | None = None) -> None:
        """`during` is the request on whose own stream it came, where a channel has those."""
        if isinstance(item, str):
            self.log.add("client", f"Not a message: {item}")
        elif isinstance(item, Garbled):
            self.fail(item.id, Unusable(f"sent an answer that is not JSON: {shorten(item.text, 200)}"))
        elif isinstance(method := item.fields.get("method"), str) and not item.is_answer:
            self._take_request(method, item, during)
        else:
            self._take_answer(item, during)

    def fail(self, request: Json, failure: Failure) -> None:
        """End a request, unless it has been answered."""
        if (number := _our_id(request)) is not None and number in self._waiting:
            self._settle(number, failure)

    def end(self, cause: BaseException | None = None) -> None:
        if not self.ended.is_set():
            self._end_cause = cause
            self.ended.set()
            self._streams.incoming.put_nowait(None)
            for answering in self._answering.values():
                answering.cancel()

    def is_waiting(self, request: RequestId | None) -> bool:
        return request in self._waiting

    def context_of(self, request: RequestId | None) -> RequestContext | None:
        return self._waiting[request].context if request in self._waiting else None

    # Answers to our requests

    def _take_answer(self, frame: Frame, during: RequestId | None) -> None:
        fields = frame.fields
        number = _our_id(fields.get("id")) if fields.get("id") is not None else during
        error = ErrorAnswer.read(fields["error"]) if fields.get("error") else None
        if number is None and error and fields.get("id") is None:
            self._take_null_id_error(error, frame)
        if number is None or number not in self._waiting:
            return
        if context := self.context_of(number):
            context.record(_text_of(frame), is_outgoing=False)
            context.answer_text = frame.text
            context.warnings += tuple(each for each in frame.warnings if each not in context.warnings)
            if isinstance(task := tasks.task_in(object_or_empty(fields.get("result"))).get("taskId"), str):
                self._tasks[task] = context
        if error or not isinstance(fields.get("result"), dict):
            self.fail(number, error or Unusable(f"sent a malformed message: {shorten(_text_of(frame), 200)}"))
        else:
            self._settle(number, fields["result"])

    def _take_null_id_error(self, error: ErrorAnswer, frame: Frame) -> None:
        self.log.add("client", f"An error that names no request: {error}")
        candidates = {number: each.context for number, each in self._waiting.items() if each.context}
        for context in candidates.values():
            context.record(_text_of(frame), is_outgoing=False)
            context.null_id_error = error.message
        self._null_id_errors.add(error, set(candidates))
        self._apply_null_id_errors()

    def _settle(self, number: RequestId, outcome: JsonObject | Failure) -> None:
        request = self._waiting.pop(number)
        request.outcome = outcome
        answer: types.JSONRPCMessage
        if isinstance(outcome, Failure):
            error = types.ErrorData(code=types.INTERNAL_ERROR, message=type(outcome).__name__)
            answer = types.JSONRPCError(jsonrpc="2.0", id=number, error=error)
        else:
            answer = types.JSONRPCResponse(jsonrpc="2.0", id=number, result={} if request.is_raw else outcome)
        self._streams.incoming.put_nowait(SessionMessage(answer))
        self._null_id_errors.answered(number)
        self._apply_null_id_errors()

    def _apply_null_id_errors(self) -> None:
        for number, error in self._null_id_errors.take_certain():
            self.fail(number, error)

    # The server's own requests and notifications

    def _take_request(self, method: str, frame: Frame, during: RequestId | None) -> None:
        params = object_or_empty(frame.fields.get("params"))
        causes = self._possible_causes(params, during)
        if causes:
            causes[0].record(_text_of(frame), is_outgoing=False)
        if (number := as_request_id(frame.fields.get("id"))) is not None:
            self._start_answering(number, method, params, causes)
            return
        if method == "notifications/progress":
            if (context := self._named_cause(params)) and (progress := _progress_in(params)):
                context.advance(progress)
            return
        if method == "notifications/cancelled":
            withdrawn = as_request_id(params.get("requestId"))
            if withdrawn is not None and (answering := self._answering.get(coerce_request_id(withdrawn))):
                answering.cancel()
        notification = types.JSONRPCNotification(jsonrpc="2.0", method=method, params=params)
        self._streams.incoming.put_nowait(SessionMessage(notification))

    def _named_cause(self, params: JsonObject) -> RequestContext | None:
        """The running call that a message names, by its progress token or its task."""
        task = object_or_empty(object_or_empty(params.get("_meta")).get(_RELATED_TASK)).get("taskId")
        context = self._progress_tokens.get(_our_id(params.get("progressToken")) or 0) or self._tasks.get(
            str(task)
        )
        return context if context and context.is_active else None

    def _possible_causes(self, params: JsonObject, during: RequestId | None) -> list[RequestContext]:
        """The calls that may have led to a message, the likeliest first."""
        if context := self._named_cause(params) or self.context_of(during):
            return [context]
        waiting = [each.context for each in reversed(self._waiting.values()) if each.context]
        polling = [context for context in self._tasks.values() if context.is_active]
        return sorted(waiting + polling, key=lambda context: not context.handler.can_answer)

    def _start_answering(
        self, number: RequestId, method: str, params: JsonObject, causes: list[RequestContext]
    ) -> None:
        """Not left to the SDK, which refuses a form with no fields, and cannot tell which call asks."""

        async def answer() -> None:
            reply: types.JSONRPCMessage
            try:
                result = await self._responder.answer_request(method, params, causes)
                reply = types.JSONRPCResponse(jsonrpc="2.0", id=number, result=result)
            except Exception as error:
                code = error.code if isinstance(error, ErrorAnswer) else types.INTERNAL_ERROR
                refusal = types.ErrorData(code=code, message=str(error))
                reply = types.JSONRPCError(jsonrpc="2.0", id=number, error=refusal)
            with contextlib.suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
                await self._write(SessionMessage(reply), causes[0] if causes else None)

        def forget(task: asyncio.Task[None]) -> None:
            if self._answering.get(key) is task:  # a server may have used the id again by now
                del self._answering[key]

        key = coerce_request_id(number)
        self._answering[key] = asyncio.create_task(answer())
        self._answering[key].add_done_callback(forget)


def fields_of(message: SessionMessage) -> JsonObject:
    """A message as JSON, without copying its payload."""
    fields = {name: value for name, value in vars(message.message).items() if value is not None}
    if "error" in fields:
        fields["error"] = fields["error"].model_dump(exclude_none=True)
    return fields


def _encoded(fields: JsonObject) -> bytes:
    """A lone surrogate, which UTF-8 cannot hold, is written as its JSON escape."""
    return _ENCODER.encode(fields).encode(errors="backslashreplace")


def _our_id(value: Json) -> RequestId | None:
    """A server may echo 7 as "7" or as 7.0."""
    if isinstance(value, str):
        return int(value) if re.fullmatch(r"[0-9]{1,18}", value) else value
    return int(value) if type(value) is int or (type(value) is float and value.is_integer()) else None


def _progress_in(params: JsonObject) -> Progress | None:
    done, total, message = (
        _number(params.get("progress")),
        _number(params.get("total")),
        params.get("message"),
    )
    return None if done is None else Progress(done, total, message if isinstance(message, str) else None)


def _number(value: Json) -> float | None:
    with contextlib.suppress(OverflowError):
        return float(value) if type(value) in (int, float) else None
    return None


def _text_of(frame: Frame) -> str:
    try:
        return frame.text or _encoded(frame.fields).decode()
    except (RecursionError, TypeError):
        return "(a message that cannot be written as JSON)"


class _Streams:
    """The read stream and the write stream that the SDK wants, in one."""

    def __init__(self, write: Callable[[SessionMessage], Awaitable[None]]) -> None:
        self.incoming: asyncio.Queue[SessionMessage | None] = asyncio.Queue()
        self._write = write

    async def send(self, message: SessionMessage, /) -> None:
        await self._write(message)

    async def receive(self) -> SessionMessage:
        return await anext(self)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> SessionMessage:
        if (message := await self.incoming.get()) is None:
            raise StopAsyncIteration
        return message

    async def aclose(self) -> None:
        """`Transport.over` closes the channel."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: Any) -> None:
        await self.aclose()
