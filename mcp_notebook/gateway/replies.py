"""The gateway's JSON replies."""

import dataclasses

from starlette.responses import Response

from mcp_notebook import errors
from mcp_notebook.masking import mask_json, printable
from mcp_notebook.text.values import Json, strict_json

_STATUSES: dict[type[Exception], int] = {
    errors.InvalidArguments: 400,
    errors.UsageError: 400,
    errors.UnknownName: 404,
    errors.ToolError: 409,
    errors.CallTimeout: 504,
    errors.GenerationError: 500,
}
_SERVER_AT_FAULT = 502


def json_reply(value: Json, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(strict_json(value), status, headers, media_type="application/json")


def error_reply(
    error: Exception,
    tool: str | None = None,
    status: int | None = None,
    headers: dict[str, str] | None = None,
) -> Response:
    details: Json = None
    if isinstance(error, errors.InvalidArguments):
        details = [dataclasses.asdict(issue) for issue in error.faults]
    elif isinstance(error, errors.ToolError) and error.result is not None:
        details = error.result.raw
    body = {
        "kind": type(error).__name__,
        "message": str(error),
        "tool": tool and printable(tool),
        "details": mask_json(details),
    }
    status = status or _STATUSES.get(type(error), _SERVER_AT_FAULT)
    return json_reply({"error": body}, status, headers)
