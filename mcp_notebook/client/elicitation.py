"""What a server asks of us: a form, a page to visit, or our roots.

The old protocol sends these as requests of the server's own. The new one puts them in a result, and we
send our request again with the answers.
"""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

from mcp_notebook.catalog import apps
from mcp_notebook.client.failures import METHOD_NOT_FOUND, ErrorAnswer, Unusable
from mcp_notebook.client.framing import object_or_empty
from mcp_notebook.client.request_context import Answer, Elicitation, RequestContext, RequestEnded
from mcp_notebook.text.values import Json, JsonObject

MOST_UNANSWERED_ROUNDS = 10
_LONGEST_PAUSE = 0.25


class Responder:
    def __init__(self, server: str, roots: Sequence[Path], *, hosts_apps: bool) -> None:
        self._server = server
        self._roots = roots
        self.capabilities: JsonObject = {"elicitation": {"form": {}, "url": {}}}
        if roots:
            self.capabilities["roots"] = {}
        if hosts_apps:
            self.capabilities["extensions"] = {apps.EXTENSION: {"mimeTypes": [apps.MEDIA_TYPE]}}

    async def answer_request(
        self, method: Json, params: JsonObject, causes: list[RequestContext]
    ) -> JsonObject:
        """`causes` are the requests of ours that may have led to it, the likeliest first."""
        if method == "ping":
            return {}
        if method == "roots/list":
            return {"roots": [{"uri": root.as_uri(), "name": root.name} for root in self._roots]}
        if method == "elicitation/create":
            return await self._ask(params, causes)
        raise ErrorAnswer(METHOD_NOT_FOUND, f"mcp-notebook does not support {method}")

    async def _ask(self, params: JsonObject, causes: list[RequestContext]) -> JsonObject:
        schema, url = params.get("requestedSchema"), params.get("url")
        question = Elicitation(
            self._server,
            str(params.get("message") or ""),
            schema if isinstance(schema, dict) else None,
            url if isinstance(url, str) else None,
        )
        for context in causes:
            with contextlib.suppress(RequestEnded):  # then it may belong to the next
                answer = await context.waiting_for(context.handler.answer(question))
                context.answers.append(sent := _as_sent(answer, question))
                return sent
        return {"action": "cancel" if causes else "decline"}

    async def resolve_input_required(
        self,
        send: Callable[[JsonObject], Awaitable[JsonObject]],
        params: JsonObject,
        context: RequestContext,
    ) -> JsonObject:
        """Send a request as often as its result asks for more. Only the time-out limits a wait for state."""
        result, rounds, pause = await send(params), InputRounds(self, context), _LONGEST_PAUSE / 8
        while result.get("resultType") == "input_required":
            context.has_begun = True
            asked, state = result.get("inputRequests"), result.get("requestState")
            more = {} if state is None else {"requestState": state}
            if asked and isinstance(asked, dict):
                more["inputResponses"] = await rounds.answer(asked)
            elif more:
                await asyncio.sleep(pause := min(pause * 2, _LONGEST_PAUSE))
            else:  # the very same request again could run the tool twice
                raise Unusable("says that it needs input, but not which")
            result = await send(params | more)
        return result


class InputRounds:
    """Answers the `inputRequests` of one call. A server that is declined may not ask for ever."""

    def __init__(self, responder: Responder, context: RequestContext) -> None:
        self._responder = responder
        self._context = context
        self._unanswered = 0

    async def answer(self, requests: JsonObject) -> JsonObject:
        self._unanswered += 1
        if self._unanswered > MOST_UNANSWERED_ROUNDS:
            raise Unusable(f"asked {MOST_UNANSWERED_ROUNDS} times in a row without getting what it wants")
        answers = {key: await self._answer_one(each) for key, each in requests.items()}
        if any(answer.get("action") == "accept" for answer in answers.values()):
            self._unanswered = 0
        return answers

    async def _answer_one(self, asked: Json) -> JsonObject:
        fields = object_or_empty(asked)
        params = object_or_empty(fields.get("params"))
        try:
            return await self._responder.answer_request(fields.get("method"), params, [self._context])
        except ErrorAnswer as error:
            raise Unusable(f"needs {fields.get('method')}, which mcp-notebook does not support") from error


def _as_sent(answer: Answer, question: Elicitation) -> JsonObject:
    if not isinstance(answer, dict):
        return {"action": answer or "decline"}
    return {"action": "accept"} if question.url else {"action": "accept", "content": answer}
