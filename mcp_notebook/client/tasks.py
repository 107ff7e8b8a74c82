"""Waits for a tool call that the server runs as a task, in either design of tasks.

|  | 2025-11-25 | 2026-07-28 |
|---|---|---|
| Who decides | we do, by the tool's `execution.taskSupport` | the server |
| The result comes from | `tasks/result`, which blocks | `tasks/get` |
| Elicitations come | as requests, while `tasks/result` waits | in `tasks/get`, answered by `tasks/update` |
"""

import asyncio
import contextlib
from abc import ABC, abstractmethod
from typing import Any

from mcp_notebook.client.diagnosis import is_transient
from mcp_notebook.client.elicitation import InputRounds, Responder
from mcp_notebook.client.failures import (
    INVALID_PARAMS,
    Broken,
    ErrorAnswer,
    Failure,
    HttpRefusal,
    NotSent,
    Unusable,
    error_in,
)
from mcp_notebook.client.framing import object_or_empty
from mcp_notebook.client.loop import keep
from mcp_notebook.client.request_context import Progress, RequestContext, SendRequest
from mcp_notebook.masking import shorten
from mcp_notebook.text.values import Json, JsonObject, brief

EXTENSION = "io.modelcontextprotocol/tasks"
_FINAL_STATUSES = ("completed", "failed", "cancelled")
_DEFAULT_INTERVAL_MS, _SHORTEST_INTERVAL_MS = 1_000, 20
_CANCEL_TIMEOUT = 2.0


def asks_for_task(tool: Json, capabilities: JsonObject, *, is_wanted: bool) -> bool:
    """Under 2025-11-25. A tool that merely allows a task is otherwise called directly, which is quicker."""
    requests = object_or_empty(capabilities.get("tasks", {}).get("requests"))
    is_offered = object_or_empty(requests.get("tools")).get("call") is not None
    support = object_or_empty(object_or_empty(tool).get("execution")).get("taskSupport")
    return is_offered and (support == "required" or (support == "optional" and is_wanted))


def task_in(result: JsonObject) -> JsonObject:
    """The task that a call's first answer announces, or `{}`."""
    return result if result.get("resultType") == "task" else object_or_empty(result.get("task"))


class _Task(ABC):
    _INTERVAL_KEY: str

    def __init__(
        self, created: JsonObject, send: SendRequest, context: RequestContext, ended: asyncio.Event
    ) -> None:
        """`ended` is set when the session ends."""
        if not isinstance(created.get("taskId"), str):
            raise Unusable(f"started a task, but gave it no id: {brief(created, 300)}")
        self._id: str = created["taskId"]
        self._name = f"task {shorten(self._id, 100)}"
        self._state = created
        self._interval_ms: float = _DEFAULT_INTERVAL_MS
        self._shown: str | None = None
        self._send = send
        self._context = context
        self._ended = ended

    async def picked_up(self) -> JsonObject:
        """The result of a task of which only the id is known."""
        while (state := await self._request("tasks/get")) is None:
            await self._pause()
        self._state = state
        return await self.result()

    async def result(self) -> JsonObject:
        """If a waiting caller gives up or this fails, the server is told to cancel the task."""
        self._context.has_begun, watch = True, self._context.task
        self._take(self._state)
        try:
            return await self._follow()
        except BaseException:
            if not self._is_final and (watch is None or watch.is_cancelled):
                await asyncio.wait([keep(asyncio.create_task(self._cancel()))])
            raise
        finally:
            self._context.answer_text = None  # the last message may have been a status

    @abstractmethod
    async def _follow(self) -> JsonObject: ...

    @property
    def _is_final(self) -> bool:
        return self._state.get("status") in _FINAL_STATUSES

    def _take(self, state: JsonObject) -> None:
        """Only a changed status counts as progress, so that a stuck task times out."""
        self._state = state
        if watch := self._context.task:
            watch.id, watch.status = self._id, state.get("status")
            watch.is_known.set()
        if isinstance(interval := state.get(self._INTERVAL_KEY), int | float):
            self._interval_ms = max(_SHORTEST_INTERVAL_MS, min(interval, 10**12))
        status = str(state.get("statusMessage") or state.get("status"))
        if status != self._shown and not self._is_final:
            self._shown = status
            self._context.advance(
                (self._context.progress or Progress(0, None, None))._replace(message=status)
            )

    async def _poll(self) -> None:
        if (state := await self._request("tasks/get")) is not None:
            self._take(state)

    async def _request(self, method: str, **params: Json) -> JsonObject | None:
        """`None` if it is worth another try. These requests start nothing, so they are safe to repeat."""
        try:
            return await self._send(method, {"taskId": self._id, **params}, self._context)
        except Failure as failure:
            if self._ended.is_set() or isinstance(failure, NotSent):
                raise Broken from failure
            error = error_in(failure)
            is_from_gateway = isinstance(failure, HttpRefusal) and not failure.is_addressed
            if error and method == "tasks/result" and not is_from_gateway:
                raise error from None  # the tool's own error
            if error and error.code == INVALID_PARAMS and method == "tasks/get":
                raise Unusable(
                    f"does not know {self._name}, which may have expired: {_said(error)}"
                ) from failure
            if is_transient(failure):
                return None
            if isinstance(failure, ErrorAnswer | HttpRefusal):
                raise Unusable(f"refused {method} for {self._name}: {_said(failure)}") from failure
            raise

    async def _pause(self, *wake_on: asyncio.Future[Any]) -> None:
        """For the server's interval, but not so long that the call would time out without another look."""
        ending = asyncio.ensure_future(self._ended.wait())
        try:
            seconds = min(self._interval_ms / 1000, self._context.timeout / 2)
            await asyncio.wait([ending, *wake_on], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        finally:
            ending.cancel()

    async def _cancel(self) -> None:
        with contextlib.suppress(Failure, TimeoutError):
            async with asyncio.timeout(_CANCEL_TIMEOUT):
                await self._send("tasks/cancel", {"taskId": self._id}, self._context)

    def _final_error(self) -> ErrorAnswer:
        how = "was cancelled on the server" if self._state.get("status") == "cancelled" else "failed"
        reason = self._state.get("statusMessage")
        return ErrorAnswer(None, f"Its {self._name} {how}{f': {reason}' if reason else '.'}")


class LegacyTask(_Task):
    _INTERVAL_KEY = "pollInterval"

    async def _follow(self) -> JsonObject:
        """`tasks/result` is held open only when needed, since gateways cut long requests."""
        fetching: asyncio.Future[JsonObject | None] | None = None
        try:
            while self._state.get("status") != "cancelled":
                if not fetching and (self._is_final or self._state.get("status") == "input_required"):
                    fetching = asyncio.create_task(self._request("tasks/result"))
                    fetching.add_done_callback(
                        lambda task: task.cancelled() or task.exception()
                    )  # or asyncio logs it
                await self._pause(*filter(None, [fetching]))
                if fetching and fetching.done():
                    if (result := self._fetched(fetching)) is not None:
                        return result
                    fetching = None
                    await self._pause()
                if not self._is_final:
                    await self._poll()
            raise self._final_error()
        finally:
            if fetching:
                fetching.cancel()

    def _fetched(self, fetching: asyncio.Future[JsonObject | None]) -> JsonObject | None:
        try:
            return fetching.result()
        except ErrorAnswer as error:
            # Some servers store no result for a failed task, and give the reason only as its status.
            reason = str(self._state.get("statusMessage") or "")
            if self._state.get("status") == "failed" and reason not in error.message:
                raise ErrorAnswer(error.code, f"{reason} ({error.message})", error.data) from error
            raise


class ModernTask(_Task):
    _INTERVAL_KEY = "pollIntervalMs"

    def __init__(
        self,
        created: JsonObject,
        send: SendRequest,
        context: RequestContext,
        ended: asyncio.Event,
        responder: Responder,
    ) -> None:
        super().__init__(created, send, context, ended)
        self._answers: JsonObject = {}
        self._delivered: set[str] = set()
        self._rounds = InputRounds(responder, context)

    async def _follow(self) -> JsonObject:
        self._state = {"status": "working"}  # a first answer has neither result nor questions
        await self._poll()
        while not self._is_final:
            await self._answer(object_or_empty(self._state.get("inputRequests")))
            await self._pause()
            await self._poll()
        if isinstance(result := self._state.get("result"), dict):
            return result
        if self._state["status"] == "completed":
            raise Unusable(f"completed {self._name}, but sent no result")
        raise ErrorAnswer.read(self._state["error"]) if self._state.get("error") else self._final_error()

    async def _answer(self, requests: JsonObject) -> None:
        """A poll may list a request that has been answered, so each key is asked once."""
        if new := {key: each for key, each in requests.items() if key not in self._answers}:
            self._answers |= await self._rounds.answer(new)
        due = {key: self._answers[key] for key in requests if key not in self._delivered}
        if due and await self._request("tasks/update", inputResponses=due) is not None:
            self._delivered.update(due)


def _said(failure: Failure) -> str:
    return shorten(str(failure), 500).rstrip(".")
