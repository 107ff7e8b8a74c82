"""A server at a URL: streamable HTTP, or the older SSE.

The SDK's transports keep the session and resume streams. They would also drop a status and refuse an
answer with a slip in it, so our HTTP client reads each response first, and leaves them only a receipt.
"""

import asyncio
import contextlib
import html
import re
from collections.abc import AsyncIterator, Callable, Mapping
from contextvars import ContextVar
from typing import Any

import anyio
import httpx2
from mcp.client.sse import sse_client
from mcp.client.streamable_http import MCP_SESSION_ID, streamable_http_client
from mcp.shared.message import SessionMessage
from mcp_types import JSONRPCError, JSONRPCRequest, RequestId

from mcp_notebook import masking
from mcp_notebook.client.addresses import LARGEST_MESSAGE, Url, check_headers
from mcp_notebook.client.diagnosis import is_transient
from mcp_notebook.client.failures import (
    Broken,
    ErrorAnswer,
    Failure,
    HttpRefusal,
    NoEventStream,
    SignInFailed,
    Unreachable,
    Unusable,
    WebPage,
)
from mcp_notebook.client.framing import Frame, read_frames
from mcp_notebook.client.routing import RoutingTransport, proxy_setting
from mcp_notebook.client.sdk.changes import FIRST_RETRY_DELAY, LONGEST_RETRY_DELAY
from mcp_notebook.client.sdk.sign_in import SignIn
from mcp_notebook.client.sdk.transport import Send, Transport

# The SDK sends notifications one at a time, so one that hung would hold up every later request.
_NOTIFICATION_TIMEOUT = 2.0
_LONGEST_REFUSAL = 64_000
_MOST_REDIRECTS = 5
_NEVER_CONNECTED = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError, httpx2.UnsupportedProtocol)
_RECEIPT = b'{"jsonrpc":"2.0","id":0,"result":{}}'
_MARKUP = re.compile(r"<(script|style)\b.*?(?:</\1>|\Z)|<[^<>]*>", re.DOTALL | re.IGNORECASE)

_SENDING: ContextVar[RequestId | None] = ContextVar("request being sent", default=None)
"""The SDK posts each message in the context of its sender."""


@contextlib.asynccontextmanager
async def http_channel(
    target: Url, sign_in: SignIn | None, is_sse: bool, transport: Transport
) -> AsyncIterator[Send]:
    client = _ReadingClient(target, sign_in, is_sse, transport)
    async with contextlib.AsyncExitStack() as stack:
        if is_sse:
            streams = sse_client(target.url, httpx_client_factory=lambda *_, **__: client)
        else:
            await stack.enter_async_context(client)
            streams = streamable_http_client(target.url, http_client=client, keep_open_on_network_error=True)
        read, write = await stack.enter_async_context(streams)

        async def report_broken_streams() -> None:
            cause = None
            with contextlib.suppress(anyio.ClosedResourceError):
                async for item in read:
                    if isinstance(item, Exception):
                        cause = item
                    elif isinstance(item.message, JSONRPCError):
                        broken = Broken(item.message.error.message)
                        broken.__cause__ = getattr(item.metadata, "cause", None)
                        transport.fail(item.message.id, broken)
            transport.end(cause)

        async def send(message: SessionMessage, _: bytes) -> None:
            sent = message.message
            sending = _SENDING.set(sent.id if isinstance(sent, JSONRPCRequest) else None)
            try:
                await write.send(message)
            finally:
                _SENDING.reset(sending)

        stack.callback(asyncio.create_task(report_broken_streams()).cancel)
        yield send


class _ReadingClient(httpx2.AsyncClient):
    def __init__(self, target: Url, sign_in: SignIn | None, is_sse: bool, transport: Transport) -> None:
        # Each request has a deadline of ours, and an idle stream needs none.
        super().__init__(
            headers=dict(target.headers), timeout=None, transport=RoutingTransport(target.ca_file)
        )
        self._fresh_headers = target.fresh_headers
        self._sign_in = sign_in
        self._is_sse = is_sse
        self._has_gap = False
        self._mcp_transport = transport

    async def send(self, request: httpx2.Request, **_: Any) -> httpx2.Response:
        number = _SENDING.get()
        if request.method != "GET" and number is None:
            request.extensions["timeout"] = httpx2.Timeout(_NOTIFICATION_TIMEOUT).as_dict()
        is_listening = request.method == "GET" and number is None and not self._is_sse
        try:
            response = await (
                self._listen(request) if is_listening else self._follow_redirects(request, number)
            )
            if _media_type(response) == "text/event-stream" and (number or request.method == "GET"):
                events = _Events(
                    response, self._mcp_transport, number, self._note_gap if is_listening else None
                )
                return _receipt(request, response.headers, events)
            await self._read_body(response, number)
            return _receipt(request, response.headers)
        except Failure as failure:
            if request.method != "POST":
                return self._pass_on(failure, request)
            if number is None:
                self._mcp_transport.log.add(
                    "client", f"A notification or an answer was not delivered: {failure!r}"
                )
            self._mcp_transport.fail(number, failure)
            return _receipt(request, httpx2.Headers())

    async def _listen(self, request: httpx2.Request) -> httpx2.Response:
        """Open the stream of notifications. The SDK would give up for good after two failures."""
        delay = FIRST_RETRY_DELAY
        while True:
            try:
                response = await self._follow_redirects(request, None)
                break
            except Failure as failure:
                if not is_transient(failure):
                    raise
            self._note_gap()
            await asyncio.sleep(delay)
            delay = min(delay * 2, LONGEST_RETRY_DELAY)
        if self._has_gap:
            self._has_gap = False
            self._mcp_transport.on_gap()
        return response

    def _note_gap(self) -> None:
        self._has_gap = True

    def _pass_on(self, failure: Failure, request: httpx2.Request) -> httpx2.Response:
        """The SDK deals with a stream that cannot be opened, unless it is the one that SSE starts with."""
        if isinstance(failure, HttpRefusal) and not self._is_sse:
            return httpx2.Response(failure.status, request=request)
        raise failure

    async def _follow_redirects(self, request: httpx2.Request, number: RequestId | None) -> httpx2.Response:
        """Only within the origin, and only those that say that the request was not acted on."""
        redirects = 0
        while True:
            try:
                return await self._send_signed_in(request, number)
            except HttpRefusal as refusal:
                is_moved = refusal.status in (301, 307, 308) or (
                    request.method == "GET" and refusal.status < 400
                )
                place = _within_origin(request.url, refusal.headers.get("location")) if is_moved else None
                if place is None or (redirects := redirects + 1) > _MOST_REDIRECTS:
                    raise
                request.url = place

    async def _send_signed_in(self, request: httpx2.Request, number: RequestId | None) -> httpx2.Response:
        async def send_once(outgoing: httpx2.Request) -> httpx2.Response:
            return await self._send_once(outgoing, number)

        try:
            if self._fresh_headers:
                request.headers.update(await asyncio.to_thread(_asked_for, self._fresh_headers))
            return await (self._sign_in.send(request, send_once) if self._sign_in else send_once(request))
        except SignInFailed as failure:
            self._mcp_transport.log.add("client", f"Signing in failed: {failure}")
            raise

    async def _send_once(self, request: httpx2.Request, number: RequestId | None) -> httpx2.Response:
        masking.note_value("authorization", request.headers.get("authorization", ""))
        try:
            response = await super().send(request, stream=True)
        except _NEVER_CONNECTED as error:
            raise Unreachable(proxy_setting(request.url)) from error
        except httpx2.RequestError as error:
            raise Broken from error
        if response.is_success:
            return response
        raise await self._refusal(response, number)

    async def _refusal(self, response: httpx2.Response, number: RequestId | None) -> HttpRefusal:
        body = bytearray()
        with contextlib.suppress(TimeoutError, httpx2.RequestError):  # the status is worth having by itself
            async with asyncio.timeout(_NOTIFICATION_TIMEOUT):
                await _read_into(body, response, _LONGEST_REFUSAL)
        request = response.request
        refusal = HttpRefusal(response.status_code, response.headers, _readable(response, body))
        refusal.had_session = request.method == "POST" if self._is_sse else MCP_SESSION_ID in request.headers
        refusal.proxy = proxy_setting(request.url)
        for frame in read_frames(bytes(body)):
            if isinstance(frame, Frame) and frame.is_answer:
                refusal.error = ErrorAnswer.read(frame.fields.get("error") or frame.fields.get("result"))
                refusal.is_addressed = number is not None and str(frame.fields.get("id")) == str(number)
                refusal.text = refusal.error.message
                if refusal.is_addressed and frame.fields.get("result"):  # a result, whatever its status
                    self._mcp_transport.receive(frame, number)
        if context := self._mcp_transport.context_of(number):
            context.record(f"HTTP {refusal.status} {body.decode(errors='replace')}", is_outgoing=False)
        return refusal

    async def _read_body(self, response: httpx2.Response, number: RequestId | None) -> None:
        if number is None or self._is_sse:  # no answer is due here
            await response.aclose()
            if response.request.method == "GET":
                given = _media_type(response) or "nothing"
                raise NoEventStream(f"answered with {given} in place of an event stream")
            return
        body = bytearray()
        try:
            await _read_into(body, response, LARGEST_MESSAGE)
        except httpx2.RequestError as error:
            raise Broken from error
        if len(body) > LARGEST_MESSAGE:
            raise Broken(f"the answer is over the limit of {LARGEST_MESSAGE // 10**6} MB")
        for frame in read_frames(bytes(body)):
            self._mcp_transport.receive(frame, number)
        if not self._mcp_transport.is_waiting(number):
            return
        said = _readable(response, body)
        if _media_type(response) == "text/html":
            raise WebPage(said)
        raise Unusable(
            f"sent no answer, but HTTP {response.status_code} with {masking.shorten(said, 200) or 'no body'}"
        )


class _Events(httpx2.AsyncByteStream):
    """An event stream with its messages taken out. What is left lets the SDK resume it, or end it."""

    def __init__(
        self,
        response: httpx2.Response,
        transport: Transport,
        number: RequestId | None,
        on_break: Callable[[], None] | None,
    ) -> None:
        """With `on_break`, a broken stream just ends, so that the SDK opens another."""
        self._on_break = on_break
        self._response = response
        self._mcp_transport = transport
        self._number = number

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            async for event in self._emptied_events():
                yield event
        except httpx2.TransportError:
            if not self._on_break:
                raise
            self._on_break()

    async def _emptied_events(self) -> AsyncIterator[bytes]:
        self._response.encoding = "latin-1"  # which keeps every byte for `read_frames` to decode
        async for event in httpx2.EventSource(self._response, max_event_size=LARGEST_MESSAGE):
            data = event.data.encode("latin-1")
            if event.event == "message":
                for frame in read_frames(data):
                    self._mcp_transport.receive(frame, self._number)
                is_answered = self._number is not None and not self._mcp_transport.is_waiting(self._number)
                data = _RECEIPT if is_answered else b""
            fields = {"event": event.event, "id": event.id, "retry": event.retry}
            head = "".join(f"{name}: {value}\n" for name, value in fields.items() if value not in (None, ""))
            yield head.encode("latin-1") + b"data: " + data.partition(b"\n")[0] + b"\n\n"

    async def aclose(self) -> None:
        await self._response.aclose()


def _asked_for(fresh_headers: Callable[[], Mapping[str, object]]) -> dict[str, str]:
    try:
        headers = {name: str(value).strip() for name, value in fresh_headers().items() if value is not None}
        check_headers(headers)
    except Exception as error:
        raise SignInFailed(
            f"the function for its headers failed ({type(error).__name__}: {error})"
        ) from error
    return headers


def _receipt(
    request: httpx2.Request, headers: httpx2.Headers, events: _Events | None = None
) -> httpx2.Response:
    kept = {MCP_SESSION_ID: headers[MCP_SESSION_ID]} if MCP_SESSION_ID in headers else {}
    kept["content-type"] = "text/event-stream" if events else "application/json"
    return httpx2.Response(200, headers=kept, stream=events or httpx2.ByteStream(_RECEIPT), request=request)


async def _read_into(body: bytearray, response: httpx2.Response, limit: int) -> None:
    async with contextlib.aclosing(response):
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > limit:
                return


def _media_type(response: httpx2.Response) -> str:
    return str(response.headers.get("content-type", "")).partition(";")[0].strip().lower()


def _readable(response: httpx2.Response, body: bytearray) -> str:
    """The body on one line, with no markup. With none, what a challenge says."""
    text = body[:_LONGEST_REFUSAL].decode(errors="replace")
    if _media_type(response) == "text/html":
        text = html.unescape(_MARKUP.sub(" ", text))
    described = re.search(r'error_description="([^"]*)"', response.headers.get("www-authenticate", ""))
    return " ".join(text.split()) or (described[1] if described else "")


def _within_origin(url: httpx2.URL, location: str | None) -> httpx2.URL | None:
    """Where a redirect leads, if our headers may go there."""
    with contextlib.suppress(httpx2.InvalidURL):
        place = url.join(location or "")
        is_as_safe = place.scheme == url.scheme or (place.scheme == "https" and url.port is None)
        if location and is_as_safe and (place.host, place.port) == (url.host, url.port):
            return place
    return None
