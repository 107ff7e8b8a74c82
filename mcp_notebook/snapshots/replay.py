"""A server that is a file. It lists what it holds, and answers only the calls that were recorded."""

import asyncio
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from mcp_notebook import masking
from mcp_notebook.catalog.tool import Tool
from mcp_notebook.client.connection import Connection, OnTools
from mcp_notebook.client.request_context import Answer, CallHandler, Elicitation, RequestContext
from mcp_notebook.errors import CallTimeout, ConnectError, ConnectionLost, ToolError, UsageError
from mcp_notebook.schema.shape import Shape
from mcp_notebook.snapshots import snapshot
from mcp_notebook.snapshots.calls import KIND_OF_METHOD, RecordedCall, same_numbers
from mcp_notebook.snapshots.nearest import NearestCalls
from mcp_notebook.snapshots.snapshot import Snapshot
from mcp_notebook.text.differences import differences
from mcp_notebook.text.doors import option
from mcp_notebook.text.values import Json, JsonObject, brief, canonical

RETESTED: ContextVar[RecordedCall | None] = ContextVar("retested", default=None)

_RECORDED_ERRORS = {kind.__name__: kind for kind in (CallTimeout, ConnectError, ConnectionLost, ToolError)}
_LIST_OF_METHOD = {
    "resources/list": "resources",
    "resources/templates/list": "resourceTemplates",
    "prompts/list": "prompts",
}


class SavedConnection(Connection):
    is_replay = True

    def __init__(self, name: str, path: Path) -> None:
        super().__init__(name)
        self.snapshot = Snapshot({}, [])
        self._path = path
        self._index = _Index([], [])
        self._state = "connected"

    @property
    def state(self) -> str:
        return self._state

    @property
    def transport(self) -> str:
        return "file"

    async def open(self, context: RequestContext, on_tools: OnTools) -> None:
        """Replay starts from the first call again, as recording does."""
        try:
            saved = await asyncio.to_thread(snapshot.load, self._path)
        except UsageError as error:
            raise ConnectError(str(error)) from error
        offered = (kind.replace("Template", "") for kind, entries in saved.listings.items() if entries)
        self.info = saved.server | {"capabilities": {kind: {} for kind in ("tools", *offered)}}
        # An `enum` may hold a secret, and a call that gives it has to be valid.
        tools = masking.current().restore(list(saved.tools))
        index = await asyncio.to_thread(lambda: _Index(tools, _series_of(saved.calls)))
        self.snapshot, self._index = saved, index
        await on_tools(tools)

    async def request(self, method: str, params: JsonObject, context: RequestContext) -> JsonObject:
        if kind := _LIST_OF_METHOD.get(method):
            return _copy({kind: self.snapshot.listings.get(kind, [])})
        call = self._task(params["taskId"]) if method == "tasks/get" else self._call(method, params)
        replay_task(call, context)
        if call.result is not None:
            return _copy(call.result)
        error = call.error or {}
        raise _RECORDED_ERRORS.get(error["kind"], ConnectError)(
            f"{error['message']}\n(Replayed from a snapshot.)"
        )

    def _call(self, method: str, params: JsonObject) -> RecordedCall:
        if method not in KIND_OF_METHOD:
            raise ConnectError(f"{self.name} is a file, which cannot answer {method}.")
        self._index = self._index.up_to_date()
        asked = RecordedCall.of_request(method, params).masked()
        if (series := self._index.find(asked)) is None:
            advice = f"Connect the real server with {option('record', 'FILE')}, to make and record this call."
            raise ConnectError(f"{self._why_not(asked)}\n{advice}")
        return series.take()

    def _task(self, task_id: str) -> RecordedCall:
        for call in reversed(self.snapshot.calls):
            if call.task == task_id:
                return call
        raise ConnectError(f"{self.name} is a file, and has no recording of the task {brief(task_id)}.")

    async def close(self) -> None:
        self._state = "disconnected"

    def _why_not(self, asked: RecordedCall) -> str:
        if not self.snapshot.calls:
            return f"{self.name} is a file with no recorded calls, so {asked.label} cannot be called."
        nearest, places = self._index.nearest(asked)
        is_known = nearest.label == asked.label
        told = (
            f"{self.name} has no recording of {asked.label}{' with these arguments' if is_known else ''}. "
            f"The nearest is:\n  {nearest.label} {brief(nearest.arguments, 400)}"
        )
        if is_known and places:
            told += f"\nIt differs in {', '.join(places[:5])}{', …' if places[5:] else ''}."
        return told


def replay_task(call: RecordedCall, context: RequestContext) -> None:
    if context.task:
        context.task.id = call.task


@contextmanager
def retesting(call: RecordedCall) -> Iterator[None]:
    """While a recorded call is made again, nothing is recorded, and its questions get the same answers."""
    token = RETESTED.set(call)
    try:
        yield
    finally:
        RETESTED.reset(token)


class RecordedAnswers(CallHandler):
    """Answers a server's questions as they were answered in a recorded call, and declines any more."""

    def __init__(self, call: RecordedCall) -> None:
        self._waiting = list(call.answers)

    async def answer(self, question: Elicitation) -> Answer:
        given = self._waiting.pop(0) if self._waiting else {}
        if given.get("action") == "accept":
            return content if isinstance(content := given.get("content"), dict) else {}
        return "cancel" if given.get("action") == "cancel" else "decline"


@dataclass(slots=True)
class _Series:
    """The recordings of one call. They come in order, and the last stays, so that a cell can be run again."""

    calls: list[RecordedCall] = field(default_factory=list)
    taken: int = 0

    @property
    def request(self) -> RecordedCall:
        first = self.calls[0]
        return RecordedCall(first.name, first.arguments, kind=first.kind).masked()

    def take(self) -> RecordedCall:
        self.taken = min(self.taken + 1, len(self.calls))
        return self.calls[self.taken - 1]


def _series_of(calls: Sequence[RecordedCall]) -> list[_Series]:
    by_key: dict[bytes, _Series] = defaultdict(_Series)
    for call in calls:
        by_key[call.key].calls.append(call)
    return list(by_key.values())


class _Index:
    """The recorded calls by their requests, masked for the secrets that were known when it was made."""

    def __init__(self, tools: Sequence[Json], series: list[_Series]) -> None:
        self._version = masking.current().version
        self._listed, self._series = tools, series
        self._defaults = Defaults(tools)
        self._exact = {each.request.key: each for each in series}

    def up_to_date(self) -> "_Index":
        return self if self._version == masking.current().version else _Index(self._listed, self._series)

    def find(self, asked: RecordedCall) -> _Series | None:
        """The call as it was spelt, or else one that means the same."""
        if exact := self._exact.get(asked.key):
            return exact
        meant = self._defaults.left_out(asked)
        alike = self._by_loose_key.get(_loose_key(meant), {})
        if meant.key in alike:
            return self._series[alike[meant.key]]
        # Other placeholders may stand for the same secrets, as in an older file or a colleague's.
        may_stand_for = masking.current().may_stand_for
        found = [at for at in alike.values() if may_stand_for(self._meanings[at].request, meant.request)]
        return self._series[found[0]] if len(found) == 1 else None

    def nearest(self, asked: RecordedCall) -> tuple[RecordedCall, list[str]]:
        """A recorded request, and the places in which its arguments differ."""
        meant = self._defaults.left_out(asked)
        at = self._nearest.index_of_nearest(meant)
        places = [each.where for each in differences(self._meanings[at].arguments, meant.arguments)]
        return self._series[at].request, places

    @cached_property
    def _meanings(self) -> list[RecordedCall]:
        return [self._defaults.left_out(each.request) for each in self._series]

    @cached_property
    def _by_loose_key(self) -> dict[str, dict[bytes, int]]:
        places: dict[str, dict[bytes, int]] = defaultdict(dict)
        for at, meant in enumerate(self._meanings):
            places[_loose_key(meant)].setdefault(meant.key, at)
        return places

    @cached_property
    def _nearest(self) -> NearestCalls:
        return NearestCalls(self._meanings)


class Defaults:
    """Those of the tools' parameters."""

    def __init__(self, tools: Sequence[Json]) -> None:
        named = (tool for tool in reversed(tools) if isinstance(tool, dict))
        self._definitions = {tool["name"]: tool for tool in named if isinstance(tool.get("name"), str)}
        self._tools: dict[str, Tool] = {}

    def left_out(self, request: RecordedCall) -> RecordedCall:
        """The request without the arguments that equal their default."""
        arguments = same_numbers(request.arguments)
        if request.kind == "tool" and request.name in self._definitions:
            if request.name not in self._tools:
                self._tools[request.name] = Tool.read(self._definitions[request.name])
            arguments = _without_defaults(arguments, self._tools[request.name].arguments)
        return replace(request, arguments=arguments)


def _loose_key(request: RecordedCall) -> str:
    return canonical(masking.unnamed(list(request.request)))


def _without_defaults(value: Json, shape: Shape) -> Json:
    if isinstance(value, list) and shape.has_parts:
        return [_without_defaults(item, shape.at_index(at)) for at, item in enumerate(value)]
    if isinstance(value, dict) and shape.has_parts:
        given = ((key, item) for key, item in value.items() if not _is_default(item, key, shape))
        return {key: _without_defaults(item, shape.at_key(key)) for key, item in given}
    return value


def _is_default(value: Json, key: str, shape: Shape) -> bool:
    """In a union, every branch that has the key must agree."""
    listings = [variant.at_key(key).annotations for variant in shape.objects if key in variant.names]
    return bool(listings) and all(
        "default" in each and not any(differences(each["default"], value)) for each in listings
    )


def _copy(answer: JsonObject) -> JsonObject:
    """`deepcopy` runs out of stack on a result that a live call returns whole."""
    return dict(json.loads(json.dumps(answer)))
