"""What an app may ask of a server: only of its own, and only through the usual call path."""

import asyncio
import uuid
from collections.abc import Callable

from mcp_notebook.catalog.apps import AppCall
from mcp_notebook.catalog.tool import Tool
from mcp_notebook.catalog.visibility import is_for_apps
from mcp_notebook.client.request_context import NOBODY
from mcp_notebook.errors import ToolError, UnknownName, UsageError
from mcp_notebook.explorer.apps.consents import Consents
from mcp_notebook.explorer.protocol import Target
from mcp_notebook.explorer.run import Running
from mcp_notebook.masking import MASK, mask_json, note_arguments
from mcp_notebook.session.calls import CallOptions, prepared
from mcp_notebook.session.server import Server
from mcp_notebook.session.session import Session
from mcp_notebook.text.doors import option
from mcp_notebook.text.values import Json, JsonObject, brief, strict_json


def hosted_server(session: Session, call: AppCall) -> Server:
    """The server that answered the call, and never another that has taken its name."""
    server = session.servers.get(call.server)
    if server is None or server.number != call.connection:
        raise UnknownName(
            f"{call.server} was disconnected or restarted after this call. Call the tool again."
        )
    if not server.settings.apps:
        raise UnknownName(f"Apps are off for {call.server}. Connect it with {option('apps', True)}.")
    return server


class Access:
    """Its coroutines run on the background loop, and take the params of the app's request."""

    def __init__(self, session: Session, call: AppCall, on_change: Callable[[], None]) -> None:
        self._session = session
        self._call = call
        self._on_change = on_change
        self._has_masked = False
        self.consents = Consents(on_change)
        self.running: dict[str, Running] = {}

    @property
    def server(self) -> Server:
        return hosted_server(self._session, self._call)

    def masked(self, value: Json) -> Json:
        """A server's value, as the app gets it."""
        masked = mask_json(value)
        self._has_masked |= masked != value
        return masked

    async def list_tools(self, params: JsonObject) -> JsonObject:
        return {
            "tools": [tool.definition for tool in self.server.catalog.tools.values() if is_for_apps(tool)]
        }

    async def listing(self, kind: str, params: JsonObject) -> Json:
        return self.masked({kind: await self.server.listing(kind, NOBODY)})

    async def read_resource(self, params: JsonObject) -> Json:
        if not isinstance(uri := params.get("uri"), str):
            raise UsageError("resources/read needs a uri.")
        result = await self.server.read_resource(uri, {}, NOBODY)
        return self.masked({"contents": result.raw.get("contents", [])})

    async def call_tool(self, params: JsonObject) -> Json:
        note_arguments(arguments := params.get("arguments") or {})  # first, since the exchange holds them
        tool = self._tool(params.get("name"))
        if self._has_masked and MASK in strict_json(arguments):
            raise UsageError(f"{tool.name} was not called: {MASK} in its arguments may be a masked secret.")
        options = CallOptions(respell=False, validate=tool.input is not None)
        # The user is asked about the very arguments that will be sent, and only if they are valid.
        if not await self.consents.ask(tool, prepared(self.server, tool, arguments, options)):
            raise UsageError(f"The user did not allow the call of {tool.name}.")
        run, target = uuid.uuid4().hex, Target(server=self._call.server, kind="tool", name=tool.name)
        self.running[run] = handler = Running(run, target, "{}", lambda _: self._on_change())
        try:
            request = asyncio.ensure_future(
                self._session.call(self.server, tool, arguments, handler, options)
            )
            handler.begin(request)
            return self.masked((await request).raw)
        except ToolError as error:
            if error.result is None:
                raise
            return self.masked(error.result.raw)
        finally:
            del self.running[run]
            self._on_change()

    def _tool(self, name: Json) -> Tool:
        tool = self.server.catalog.tools.get(name) if isinstance(name, str) else None
        if tool is None:
            raise UsageError(
                f"{self._call.server} has no tool {brief(name)}. An app reaches no other server."
            )
        if not is_for_apps(tool):
            raise UsageError(f'An app may not call {tool.name}, whose visibility lacks "app".')
        return tool
