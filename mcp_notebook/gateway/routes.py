"""What the gateway serves."""

import asyncio
import contextlib
import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote
from weakref import WeakSet

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from mcp_notebook.catalog.selection import Selection, select
from mcp_notebook.catalog.tool import Tool
from mcp_notebook.client.request_context import NOBODY, CallHandler
from mcp_notebook.errors import InvalidArguments, McpNotebookError, SchemaError, UnknownName, UsageError
from mcp_notebook.gateway.filters import matching_selections, matching_tools
from mcp_notebook.gateway.inferring import InferredTypes
from mcp_notebook.gateway.replies import error_reply, json_reply
from mcp_notebook.masking import well_formed
from mcp_notebook.results.reply import is_structured, payload
from mcp_notebook.schema.properties import Properties
from mcp_notebook.session.calls import CallHook, CallOptions
from mcp_notebook.session.server import Server
from mcp_notebook.session.session import Session
from mcp_notebook.targets.cache import TypeCache
from mcp_notebook.targets.openapi.document import route
from mcp_notebook.text.values import Json

LARGEST_BODY = 16_000_000


@dataclass(eq=False)
class _Audience:
    handler: CallHandler
    _warned_of: WeakSet[Tool] = field(default_factory=WeakSet)

    def warn(self, tool: Tool, warnings: list[str]) -> None:
        """Once for each tool, since a loop would repeat it."""
        if warnings and tool not in self._warned_of:
            self._warned_of.add(tool)
            self.handler.tell("\n".join(f"Warning: {warning}" for warning in warnings))


class Routes:
    def __init__(
        self,
        session: Session,
        types: TypeCache,
        inferred: InferredTypes | None,
        selectors: Sequence[str],
        hook: CallHook | None,
    ) -> None:
        self._session = session
        self._types = types
        self._inferred = inferred
        self._selectors = selectors
        self._hook = hook
        self._audiences = [_Audience(NOBODY)]
        self.app = Starlette(
            routes=[
                Route("/health", self._health),
                Route("/servers", self._servers),
                Route("/tools", self._tools),
                Route("/openapi.json", self._openapi),
                Route("/runtime/tools.ts", self._module),
                Route("/runtime/tools.d.ts", self._module),
                Route("/tools/{name:path}", self._call, methods=["POST"]),
            ],
            exception_handlers={HTTPException: _refused, McpNotebookError: _refused},
        )
        self.app.router.redirect_slashes = False

    @contextlib.contextmanager
    def serving(self, handler: CallHandler) -> Iterator[None]:
        """Meanwhile, this user is shown the calls' progress and warnings, and asked their questions."""
        self._audiences.append(audience := _Audience(handler))
        try:
            yield
        finally:
            self._audiences.remove(audience)

    def offered(self) -> tuple[Selection, ...]:
        """The tools that are served. Inferred types take in the results so far, which can be slow."""
        return select(self._inferred.learn() if self._inferred else self._session.catalogs, self._selectors)

    async def _health(self, request: Request) -> Response:
        return json_reply({"status": "ok"})

    async def _servers(self, request: Request) -> Response:
        servers = [
            {"name": server.name, "state": server.connection.state, "tools": len(server.catalog.tools)}
            for server in self._session.servers.values()
        ]
        return json_reply(servers)

    async def _tools(self, request: Request) -> Response:
        offered = select(self._session.catalogs, self._selectors)
        found = await asyncio.to_thread(matching_tools, offered, request.query_params)
        tools = [
            {
                "name": f"{catalog.server}__{tool.name}",
                "server": catalog.server,
                "tool": tool.name,
                "path": route(catalog.server, tool.name, exact=True),
                "description": tool.description,
                "problems": [str(problem) for problem in tool.problems],
            }
            for catalog, tool in found
        ]
        return json_reply(tools)

    async def _openapi(self, request: Request) -> Response:
        document = await asyncio.to_thread(lambda: self._types.document(self._filtered(request)).json)
        return _versioned(request, json.dumps(document), "application/json")

    async def _module(self, request: Request) -> Response:
        properties = _properties(request, self._session.settings.properties)
        module = await asyncio.to_thread(lambda: self._types.module(self._filtered(request), properties))
        text = module.declarations if request.url.path.endswith(".d.ts") else module.client
        return _versioned(request, well_formed(text), "application/typescript")

    def _filtered(self, request: Request) -> list[Selection]:
        return matching_selections(self.offered(), request.query_params)

    async def _call(self, request: Request) -> Response:
        name = unquote(request.path_params["name"])
        audience = self._audiences[-1]
        try:
            arguments = await _arguments(request)
            server, tool = self._addressed(request.path_params["name"])
            if self._selectors and not self._is_offered(server, tool):
                raise UnknownName(f"{name} is not among the tools on offer. GET /tools lists them.")
            is_camel = _properties(request, "wire") == "camel"
            if is_camel and tool.input_names:
                arguments = tool.input_names.to_wire(arguments)
            # A client whose types are only for show asks for results as they would come without --infer.
            inferred = None if request.query_params.get("infer") == "false" else self._inferred
            typed = inferred.find(server.name, tool.name) if inferred else None
            parser = inferred.parser(server.name, tool.name) if inferred and typed else None
            options = CallOptions(respell=False, parse=parser, hook=self._hook)
            call = asyncio.ensure_future(
                self._session.call(server, tool, arguments, audience.handler, options)
            )
            # With the body read, the next thing to arrive can only be word that the caller has gone.
            gone = asyncio.ensure_future(request.receive())
            try:
                await asyncio.wait([call, gone], return_when=asyncio.FIRST_COMPLETED)
            finally:
                gone.cancel()
                is_abandoned = call.cancel()
            if is_abandoned:
                raise ClientDisconnect
            # A declared type describes `.data`, wrapper and all. An inferred one describes `.value`.
            is_declared = tool.output and not typed and request.query_params.get("unwrap") != "true"
            data = (
                call.result().data if is_declared and is_structured(call.result()) else payload(call.result())
            )
        except ClientDisconnect:
            return Response(status_code=499)
        except RecursionError:
            return error_reply(InvalidArguments("The body is nested too deeply."), name)
        except McpNotebookError as error:
            return error_reply(error, name)
        audience.warn(tool, [*call.result().warnings, *_surprises(name, data, typed)])
        names = (typed or tool).output_names
        return json_reply(names.to_camel(data) if is_camel and names else data)

    def _is_offered(self, server: Server, tool: Tool) -> bool:
        offered = select(self._session.catalogs, self._selectors)
        return any(each.catalog.server == server.name and tool in each.tools for each in offered)

    def _addressed(self, escaped: str) -> tuple[Server, Tool]:
        """Either name may hold `__`, so each place to split is tried, the shortest server first."""
        miss = UnknownName(f"{unquote(escaped)} is not of the form SERVER__TOOL. GET /tools lists them.")
        has_found_server = False
        for at in (at for at in range(len(escaped)) if escaped.startswith("__", at)):
            server = None
            try:
                server = self._session.find(unquote(escaped[:at]))
                return server, server.catalog.find(unquote(escaped[at + 2 :]))
            except UnknownName as error:
                if server or not has_found_server:
                    miss, has_found_server = error, server is not None
        raise miss


def _surprises(name: str, data: Json, typed: Tool | None) -> Iterator[str]:
    """Where the value that a script gets is not what the server sent, or not what its inferred type says."""
    with contextlib.suppress(SchemaError, RecursionError):  # the tool has run, so its result is passed on
        if typed and (output := typed.unmasked.output) and (issues := output.validation_issues(data)):
            cause = issues[0] if issues[0].path else issues[0].message
            yield f"A result of {name} does not fit the type inferred from earlier ones: {cause}"
        try:
            json.dumps(data, allow_nan=False)
        except ValueError:
            yield f"A result of {name} holds NaN or Infinity, which JSON cannot say. Each became null."


def _properties(request: Request, default: Properties) -> Properties:
    match request.query_params.get("properties", default):
        case "camel":
            return "camel"
        case "wire":
            return "wire"
    raise UsageError("The query parameter properties is either camel or wire.")


async def _arguments(request: Request) -> Json:
    too_large = HTTPException(413, f"The body is over the limit of {LARGEST_BODY // 10**6} MB.")
    if int(request.headers.get("content-length", 0)) > LARGEST_BODY:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > LARGEST_BODY:
            raise too_large
    try:
        return json.loads(body) if body else {}
    except ValueError as error:
        raise InvalidArguments(f"The body is not JSON: {error}") from error


def _versioned(request: Request, text: str, media_type: str) -> Response:
    tag = f'"{hashlib.sha256(text.encode()).hexdigest()[:32]}"'
    headers = {"ETag": tag, "Cache-Control": "no-store"}
    if tag in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return Response(text, headers=headers, media_type=media_type)


async def _refused(request: Request, error: Exception) -> Response:
    if not isinstance(error, HTTPException):
        return error_reply(error)
    kind = UnknownName if error.status_code == 404 else UsageError
    return error_reply(kind(error.detail), None, error.status_code, dict(error.headers or {}))
