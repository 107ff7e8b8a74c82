"""A server that is a file. It lists what it holds, and answers only the calls that were recorded."""

import asyncio
import json
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path

from mcp_notebook.catalog.tool import Tool
from mcp_notebook.client.connection import Connection, OnTools
from mcp_notebook.client.request_context import RequestContext
from mcp_notebook.errors import CallTimeout, ConnectError, ConnectionLost, ToolError, UsageError
from mcp_notebook.masking import mask_json
from mcp_notebook.schema.shape import Shape
from mcp_notebook.snapshots import snapshot
from mcp_notebook.snapshots.snapshot import KIND_OF_METHOD, RecordedCall, Snapshot
from mcp_notebook.text.differences import differences
from mcp_notebook.text.values import Json, JsonObject, brief, canonical

_RECORDED_ERRORS = {kind.__name__: kind for kind in (CallTimeout, ConnectError, ConnectionLost, ToolError)}
_LIST_OF_METHOD = {
    "resources/list": "resources",
    "resources/templates/list": "resourceTemplates",
    "prompts/list": "prompts",
}
_ADVICE = "Connect the real server to make this call, and record it with --record or %mcp_save --calls."


def _copy(answer: JsonObject) -> JsonObject:
    """`deepcopy` runs out of stack on a result that a live call returns whole."""
    return dict(json.loads(json.dumps(answer)))


def _same_numbers(value: Json) -> Json:
    """JSON has one kind of number, and JavaScript sends 2 for Python's 2.0."""
    if isinstance(value, dict):
        return {key: _same_numbers(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_same_numbers(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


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


@dataclass(slots=True)
class _Repeats:
    """The recordings of one call. They come in order, and the last stays, so that a cell can be run again."""

    arguments: JsonObject
    """Without those that equal their default."""
    calls: list[RecordedCall] = field(default_factory=list)
    waiting: deque[RecordedCall] = field(default_factory=deque)

    def take(self, arguments: JsonObject) -> RecordedCall:
        """A recording that spelt out the same defaults is preferred."""
        exact = (call for call in self.waiting or reversed(self.calls) if call.arguments == arguments)
        call = next(exact, self.waiting[0] if self.waiting else self.calls[-1])
        if self.waiting:
            self.waiting.remove(call)
        return call


class SavedConnection(Connection):
    is_replay = True

    def __init__(self, name: str, path: Path) -> None:
        super().__init__(name)
        self.snapshot = Snapshot({}, [])
        self._path = path
        self._definitions: dict[str, JsonObject] = {}
        self._tools: dict[str, Tool] = {}
        self._recorded: dict[str, dict[str, _Repeats]] = {}
        """By what was called, and then by the arguments."""
        self._state = "connected"

    @property
    def state(self) -> str:
        return self._state

    @property
    def transport(self) -> str:
        return "file"

    async def open(self, context: RequestContext, on_tools: OnTools) -> None:
        try:
            saved = await asyncio.to_thread(snapshot.load, self._path)
        except UsageError as error:
            raise ConnectError(str(error)) from error
        offered = (kind.replace("Template", "") for kind, entries in saved.listings.items() if entries)
        self.info = saved.server | {"capabilities": {kind: {} for kind in ("tools", *offered)}}
        earlier, self.snapshot = self.snapshot, saved
        await on_tools(list(saved.tools))
        if (saved.tools, saved.calls) != (earlier.tools, earlier.calls):  # a reload goes on where it was
            await asyncio.to_thread(self._index)

    def _index(self) -> None:
        named = (tool for tool in reversed(self.snapshot.tools) if isinstance(tool, dict))
        self._definitions = {tool["name"]: tool for tool in named if isinstance(tool.get("name"), str)}
        self._tools, self._recorded = {}, {}
        for call in self.snapshot.calls:
            arguments = self._essence(call)
            by_arguments = self._recorded.setdefault(_label(call), {})
            repeats = by_arguments.setdefault(canonical(arguments), _Repeats(arguments))
            repeats.calls.append(call)
            repeats.waiting.append(call)

    def _essence(self, call: RecordedCall) -> JsonObject:
        """The arguments in a form that is equal for calls which mean the same."""
        arguments = mask_json(call.arguments)
        if call.kind == "tool" and call.name in self._definitions:
            if call.name not in self._tools:
                self._tools[call.name] = Tool.read(self._definitions[call.name])
            arguments = _without_defaults(arguments, self._tools[call.name].arguments)
        return dict(_same_numbers(arguments))

    async def request(self, method: str, params: JsonObject, context: RequestContext) -> JsonObject:
        if kind := _LIST_OF_METHOD.get(method):
            return _copy({kind: self.snapshot.listings.get(kind, [])})
        if method not in KIND_OF_METHOD:
            raise ConnectError(f"{self.name} is a file, which cannot answer {method}.")
        asked = RecordedCall.of_request(method, params)
        repeats = self._recorded.get(_label(asked), {}).get(canonical(self._essence(asked)))
        if repeats is None:
            raise ConnectError(f"{self._why_not(asked)}\n{_ADVICE}")
        call = repeats.take(asked.arguments)
        if call.result is not None:
            return _copy(call.result)
        error = call.error or {}
        raise _RECORDED_ERRORS.get(error["kind"], ConnectError)(
            f"{error['message']}\n(Replayed from a snapshot.)"
        )

    async def close(self) -> None:
        self._state = "disconnected"

    def _why_not(self, asked: RecordedCall) -> str:
        if not self.snapshot.calls:
            return f"{self.name} is a file with no recorded calls, so {asked.label} cannot be called."
        wanted = {"name": asked.name, "arguments": self._essence(asked)}

        def distance(repeats: _Repeats) -> tuple[bool, int, float]:
            call = repeats.calls[0]
            found = list(differences({"name": call.name, "arguments": repeats.arguments}, wanted))
            return call.kind != asked.kind, len(found), sum(each.distance for each in found)

        same = self._recorded.get(_label(asked))
        candidates = (
            repeats for group in ([same] if same else self._recorded.values()) for repeats in group.values()
        )
        nearest = min(candidates, key=distance)
        call = nearest.calls[0]
        told = (
            f"{self.name} has no recording of {asked.label}{' with these arguments' if same else ''}. "
            f"The nearest is:\n  {call.label} {brief(mask_json(call.arguments), 400)}"
        )
        places = [each.where for each in differences(nearest.arguments, wanted["arguments"])] if same else []
        return told + (
            f"\nIt differs in {', '.join(places[:5])}{', …' if places[5:] else ''}." if places else ""
        )


def _label(call: RecordedCall) -> str:
    """A resource's URI may hold a secret, which the file has masked."""
    return f"{call.kind} {mask_json(call.name)}"
