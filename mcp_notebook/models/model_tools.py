"""The tools in the format that a model's API takes."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from mcp_notebook.catalog.selection import Selection
from mcp_notebook.catalog.visibility import for_models
from mcp_notebook.errors import InvalidArguments, UnknownName
from mcp_notebook.session.calls import CallOptions
from mcp_notebook.session.result import Result
from mcp_notebook.session.session import Session, Work
from mcp_notebook.targets.providers.refusals import request_refusals
from mcp_notebook.targets.providers.repair import RepairedTool, repair
from mcp_notebook.targets.providers.table import Provider
from mcp_notebook.text.names import suggestion
from mcp_notebook.text.values import Json, JsonObject

_AS_WRITTEN = CallOptions(respell=False)


class _Function(NamedTuple):
    server: str
    tool: str
    repaired: RepairedTool


class ModelTools(list[JsonObject]):
    """Tools in a provider's format. `find` and `call` take a function's name back to its tool."""

    def __init__(
        self,
        session: Session,
        selections: Sequence[Selection],
        provider: Provider,
        options: CallOptions = _AS_WRITTEN,
    ) -> None:
        self._session = session
        self._options = options
        self._functions: dict[str, _Function] = {}
        for selection in for_models(selections):
            server = selection.catalog.server
            for tool in selection.tools:
                if tool.input is None:
                    session.console.tell(f"{server}.{tool.name} is left out, as its schema is unsound.")
                    continue
                repaired = repair(server, tool, provider)
                self._functions[repaired.name] = _Function(server, tool.name, repaired)
                self.append(repaired.definition)
        for refusal in request_refusals(
            [each.repaired.schema for each in self._functions.values()], provider
        ):
            session.console.tell(f"For {provider.name}, {refusal.message}. {refusal.fix}")

    def find(self, name: str) -> tuple[str, str]:
        """The server's and the tool's own names."""
        if name not in self._functions:
            raise UnknownName(f"There is no function {name}. {suggestion(str(name), self._functions)}")
        return self._functions[name][:2]

    def call(self, name: str, arguments: str | JsonObject | None = None) -> Result:
        """Undo the repair, and make the call that a model asked for. `arguments` may be its JSON text."""
        return self._session.wait(*self._work(name, arguments))

    async def aio(self, name: str, arguments: str | JsonObject | None = None) -> Result:
        """The same call, to be awaited."""
        return await self._session.wait_async(*self._work(name, arguments))

    def _work(self, name: str, arguments: str | JsonObject | None) -> tuple[Work[Result], str]:
        server_name, tool_name = self.find(name)
        server = self._session.find(server_name)
        tool, restored = server.catalog.find(tool_name), restored_arguments(self, name, arguments)
        return lambda handler: self._session.call(server, tool, restored, handler, self._options), tool_name


def restored_arguments(tools: ModelTools, name: str, arguments: Json) -> Json:
    """What the tool will be called with."""
    restored, issues = tools._functions[name].repaired.restore(parsed_arguments(arguments))
    if issues:
        raise InvalidArguments(f"{name} was not called.", issues)
    return restored


def parsed_arguments(arguments: Json) -> Json:
    try:
        return json.loads(arguments or "{}") if isinstance(arguments, str) else arguments or {}
    except (ValueError, RecursionError) as error:
        raise InvalidArguments(f"The arguments are not valid JSON: {error}") from error
