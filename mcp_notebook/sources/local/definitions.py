"""Tool definitions that are held in Python, as a server that lists them and runs none."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from mcp_notebook.catalog.tool_lists import tools_in
from mcp_notebook.client.addresses import InProcess
from mcp_notebook.errors import UsageError
from mcp_notebook.installation import VERSION
from mcp_notebook.results.reply import failure
from mcp_notebook.text.values import Json, JsonObject

_NO_SUCH_METHOD = -32601


def holds_definitions(source: object) -> bool:
    """A list of tools, one tool or a `tools/list` answer: as dicts, or as the SDK's objects."""
    if isinstance(source, list | tuple):
        return any(isinstance(each, Mapping) or _is_from_sdk(each) for each in source)
    if isinstance(source, Mapping):
        return not {"tools", "inputSchema", "jsonrpc"}.isdisjoint(source)
    return _is_from_sdk(source)


def as_json(source: object) -> Json:
    """A copy, so that a later edit of the original changes nothing."""

    def plain(value: Any) -> Json:
        if _is_from_sdk(value):
            return value.model_dump(mode="json", by_alias=True, exclude_none=True)
        if isinstance(value, Mapping):
            return dict(value)
        raise TypeError(f"it holds {value!r:.60}")

    try:
        return json.loads(json.dumps(source, default=plain, allow_nan=False))
    except (TypeError, ValueError, RecursionError) as error:
        raise UsageError(f"A schema or a tool definition must be JSON, but {error}.") from error


def serving_definitions(source: object) -> InProcess:
    return InProcess("definitions", _Listing(json.dumps(tools_in(as_json(source), "The value"))))


def _is_from_sdk(value: object) -> bool:
    is_model = hasattr(type(value), "model_dump")
    return is_model and (hasattr(value, "input_schema") or isinstance(getattr(value, "tools", None), list))


@dataclass(frozen=True)
class _Listing:
    """It answers by itself, since the SDK's `Server` would refuse the whole list for one malformed tool."""

    tools: str
    """As JSON, so that connecting an equal list again keeps the connection."""

    async def __call__(self, read_stream: Any, write_stream: Any) -> None:
        from mcp.shared.message import SessionMessage
        from mcp_types import ErrorData, JSONRPCError, JSONRPCRequest, JSONRPCResponse

        async with write_stream:
            async for received in read_stream:
                if not isinstance(request := getattr(received, "message", None), JSONRPCRequest):
                    continue
                answer: JSONRPCResponse | JSONRPCError
                if (result := self._result(request.method)) is None:
                    error = ErrorData(code=_NO_SUCH_METHOD, message="Method not found")
                    answer = JSONRPCError(jsonrpc="2.0", id=request.id, error=error)
                else:
                    answer = JSONRPCResponse(jsonrpc="2.0", id=request.id, result=result)
                await write_stream.send(SessionMessage(answer))

    def _result(self, method: str) -> JsonObject | None:
        if method == "tools/list":
            return {"tools": json.loads(self.tools)}
        return {
            "initialize": {
                "protocolVersion": "2025-11-25",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "definitions", "version": VERSION},
            },
            "ping": {},
            "tools/call": failure(
                "This is only a definition, with no code behind it. To run one, use @tool."
            ),
        }.get(method)
