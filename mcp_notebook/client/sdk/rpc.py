"""JSON-RPC through the SDK's dispatcher, with each message filed under the request that it belongs to."""

import asyncio
import contextlib
import itertools
import json
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager
from typing import Any, Self, TypeAlias

import anyio
import mcp_types as types
from mcp import MCPError
from mcp.shared.dispatcher import CallOptions, as_request_id, coerce_request_id
from mcp.shared.jsonrpc_dispatcher import JSONRPCDispatcher
from mcp.shared.message import SessionMessage
from pydantic_core import PydanticSerializationError, to_json

from mcp_notebook.client.failures import Broken, ErrorAnswer, Failure, NotSent, Unusable
from mcp_notebook.client.framing import Frame, Garbled
from mcp_notebook.client.null_id_errors import NullIdErrors
from mcp_notebook.client.request_context import RequestContext
from mcp_notebook.client.server_log import ServerLog
from mcp_notebook.masking import shorten
from mcp_notebook.text.values import Json, JsonObject

Send: TypeAlias = Callable[[SessionMessage, bytes], Awaitable[None]]
"""Is given a message both as the SDK's object and as JSON."""
Transport: TypeAlias = Callable[["Rpc"], AbstractAsyncContextManager[Send]]
"""Opens a way to send, and hands what arrives to `Rpc.receive`."""
OnRequest: TypeAlias = Callable[[str, JsonObject, list[RequestContext]], Awaitable[JsonObject]]
"""Answers the server's own request, given the requests of ours that may have led to it."""


def fields_of(message: SessionMessage) -> JsonObject:
    """A message as JSON, without copying its payload."""
    fields = {name: value for name, value in vars(message.message).items() if value is not None}
    if "error" in fields:
        fields["error"] = fields["error"].model_dump(exclude_none=True)
    return fields


def _encoded(fields: JsonObject) -> bytes:
    try:
        return to_json(fields)  # several times as fast as `json`, on every message
    except (PydanticSerializationError, ValueError):  # a lone surrogate, or very deep nesting
        return json.dumps(fields, separators=(",", ":")).encode()


def _our_id(value: Json) -> int | None:
    """We number our requests. A server may echo 7 as "7" or as 7.0."""
    if isinstance(value, str):
        return int(value) if re.fullmatch(r"[0-9]{1,18}", value) else None
    return int(value) if type(value) is int or (type(value) is float and value.is_integer()) else None


class Rpc:
    def __init__(
        self, log: ServerLog, on_request: OnRequest, on_notification: Callable[[str, JsonObject], None]
    ) -> None:
        self.ended = asyncio.Event()
        self.log = log
        self._on_request = on_request
        self._on_notification = on_notification
        self._ids = itertools.count(1)
        self._waiting: dict[int, RequestContext | None] = {}
        self._askers: dict[int | str, list[RequestContext]] = {}
        """For each request of the server's, those of ours that may have led to it."""
        self._null_id_errors = NullIdErrors()
        self._end_cause: BaseException | None = None
        self._streams = _Streams(self._write)
        self._dispatcher: JSONRPCDispatcher[Any] = JSONRPCDispatcher(self._streams, self._streams)
        self._send: Send

    @contextlib.asynccontextmanager
    async def running(self, transport: Transport) -> AsyncIterator[None]:
        """Must be entered and left by one task."""
        try:
            async with transport(self) as self._send, anyio.create_task_group() as tasks:
                await tasks.start(self._dispatcher.run, self._answer, _ignore)
                yield
                tasks.cancel_scope.cancel()
        finally:
            self.end()

    async def request(
        self, method: str, params: JsonObject, context: RequestContext | None, headers: dict[str, str]
    ) -> JsonObject:
        """The raw result. Cancelling this tells the server. Only a subscription has no context."""
        if self.ended.is_set():
            raise NotSent from self._end_cause
        number = next(self._ids)
        is_greeting = method in ("initialize", "server/discover")
        options: CallOptions = {
            "request_id": number,
            "headers": headers,
            "cancel_on_abandon": not is_greeting,
        }
        if context and method in ("tools/call", "resources/read", "prompts/get"):
            options["on_progress"] = context.report
        self._waiting[number] = context
        try:
            return await self._dispatcher.send_raw_request(method, params, options)
        except MCPError as error:
            failure = error.data if isinstance(error.data, Failure) else Broken()
            cause = failure.__cause__ if failure is error.data else self._end_cause
        finally:
            if number in self._waiting:
                del self._waiting[number]
                self._null_id_errors.abandoned(number)
        raise failure from cause

    async def notify(self, method: str, headers: dict[str, str]) -> None:
        await self._dispatcher.notify(method, None, {"headers": headers})

    async def _write(self, message: SessionMessage) -> None:
        fields = fields_of(message)
        data = _encoded(fields)
        if "method" not in fields:
            concerned = self._askers.pop(coerce_request_id(fields["id"]), [None])[0]
        else:
            concerned = self._waiting.get(fields.get("id", fields.get("params", {}).get("requestId")))
        if concerned:
            concerned.record(data.decode(), is_outgoing=True)
        self._null_id_errors.sent(fields["id"] if "method" in fields and "id" in fields else None)
        await self._send(message, data)

    async def _answer(self, dispatch: Any, method: str, params: Mapping[str, Any] | None) -> JsonObject:
        askers = self._askers.get(coerce_request_id(dispatch.request_id), [])
        try:
            return await self._on_request(method, dict(params or {}), [each for each in askers if each])
        except ErrorAnswer as error:
            raise MCPError(error.code, error.message) from error

    # A transport calls what follows.

    def receive(self, item: Frame | Garbled | str, during: int | None = None) -> None:
        """`during` is the request on whose own stream it came, where a transport has those."""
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
            # The dispatcher carries our failure to `request` as the error's data.
            error = types.ErrorData(code=types.INTERNAL_ERROR, message="", data=failure)
            self._settle(number, types.JSONRPCError(jsonrpc="2.0", id=number, error=error))

    def end(self, cause: BaseException | None = None) -> None:
        if not self.ended.is_set():
            self._end_cause = cause
            self.ended.set()
            self._streams.incoming.put_nowait(None)

    def is_waiting(self, request: int | None) -> bool:
        return request in self._waiting

    def context_of(self, request: int | None) -> RequestContext | None:
        return None if request is None else self._waiting.get(request)

    def _take_answer(self, frame: Frame, during: int | None) -> None:
        fields = frame.fields
        number = _our_id(fields.get("id")) if fields.get("id") is not None else during
        error = ErrorAnswer.read(fields["error"]) if fields.get("error") else None
        if number is None and error and fields.get("id") is None:
            self._take_null_id_error(error, frame)
        if number is None or number not in self._waiting:
            return
        if context := self._waiting[number]:
            context.record(_text_of(frame), is_outgoing=False)
            context.answer_text, context.warnings = frame.text, frame.warnings
        if error or not isinstance(fields.get("result"), dict):
            self.fail(number, error or Unusable(f"sent a malformed message: {shorten(_text_of(frame), 200)}"))
        else:
            self._settle(number, types.JSONRPCResponse(jsonrpc="2.0", id=number, result=fields["result"]))

    def _take_null_id_error(self, error: ErrorAnswer, frame: Frame) -> None:
        self.log.add("client", f"An error that names no request: {error}")
        suspects = {number: context for number, context in self._waiting.items() if context}
        for context in suspects.values():
            context.record(_text_of(frame), is_outgoing=False)
            context.null_id_error = error.message
        self._null_id_errors.add(error, set(suspects))
        self._fail_those_meant()

    def _settle(self, number: int, answer: types.JSONRPCResponse | types.JSONRPCError) -> None:
        del self._waiting[number]
        self._streams.incoming.put_nowait(SessionMessage(answer))
        self._null_id_errors.answered(number)
        self._fail_those_meant()

    def _fail_those_meant(self) -> None:
        for number, error in self._null_id_errors.take_certain():
            self.fail(number, error)

    def _take_request(self, method: str, frame: Frame, during: int | None) -> None:
        """A request or a notification."""
        params = given if isinstance(given := frame.fields.get("params"), dict) else {}
        during = _our_id(params.get("progressToken")) or during
        if context := self.context_of(during):
            askers = [context]
        else:  # over one stream nothing says which request it belongs to, so the likeliest comes first
            newest = [each for each in reversed(self._waiting.values()) if each]
            askers = sorted(newest, key=lambda each: not each.handler.can_answer)
        if askers:
            askers[0].record(_text_of(frame), is_outgoing=False)
        message: types.JSONRPCMessage
        if (number := as_request_id(frame.fields.get("id"))) is None:
            self._on_notification(method, params)
            message = types.JSONRPCNotification(jsonrpc="2.0", method=method, params=params)
        else:
            if askers:
                self._askers[coerce_request_id(number)] = askers
            message = types.JSONRPCRequest(jsonrpc="2.0", id=number, method=method, params=params)
        self._streams.incoming.put_nowait(SessionMessage(message))


def _text_of(frame: Frame) -> str:
    try:
        return frame.text or _encoded(frame.fields).decode()
    except (RecursionError, TypeError):
        return "(a message that cannot be written as JSON)"


async def _ignore(*_: object) -> None:
    """Notifications are acted on as they arrive, so that they keep their place before an answer."""


class _Streams:
    """Both of the streams that the dispatcher wants."""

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
        """The transport's owner closes it."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: Any) -> None:
        await self.aclose()
