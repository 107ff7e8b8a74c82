"""Reads the rest of a refused request, since closing on unread data would reset the connection."""

import asyncio
import contextlib

from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LONGEST_WAIT = 10


class Draining:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        has_more = True

        async def receive_part() -> Message:
            nonlocal has_more
            message = await receive()
            has_more = message.get("more_body", False)
            return message

        async def send_and_drain(message: Message) -> None:
            if has_more and message["type"] == "http.response.body" and not message.get("more_body"):
                await send({**message, "more_body": True})  # the caller has its whole answer now
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(_LONGEST_WAIT):
                        while has_more:
                            await receive_part()
                message = {"type": "http.response.body"}
            await send(message)

        await self._app(scope, receive_part, send_and_drain)
