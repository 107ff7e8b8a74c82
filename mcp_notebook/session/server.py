"""One attached server: how it was connected, its connection, and its tools as they are now."""

import asyncio
import hashlib
import itertools
import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, Protocol

from mcp_notebook import masking
from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.tool import Tool
from mcp_notebook.client.addresses import Command
from mcp_notebook.client.connection import Connection
from mcp_notebook.client.imports import with_imports
from mcp_notebook.client.locations import SCRIPT_SUFFIXES
from mcp_notebook.client.request_context import CallHandler, RequestContext
from mcp_notebook.client.sdk import skills
from mcp_notebook.client.sdk.templates import expanded
from mcp_notebook.client.settings import ServerSettings
from mcp_notebook.errors import ToolError
from mcp_notebook.results.resources import resource_blocks
from mcp_notebook.session.answering import OnQuestion, answered_by
from mcp_notebook.session.history import Call, History
from mcp_notebook.session.result import Result
from mcp_notebook.session.throttle import Throttle
from mcp_notebook.snapshots.calls import RecordedCall
from mcp_notebook.snapshots.recorder import Recorder
from mcp_notebook.snapshots.replay import RETESTED, RecordedAnswers, SavedConnection
from mcp_notebook.snapshots.resuming import resumed_result
from mcp_notebook.sources.configs.variables import read_env_file
from mcp_notebook.text.values import Json, JsonObject

_numbers = itertools.count(1)
_LISTS = {
    "resources": ("resources", "resources/list"),
    "resourceTemplates": ("resources", "resources/templates/list"),
    "prompts": ("prompts", "prompts/list"),
    "skills": (skills.EXTENSION, "skills/list"),
}


class Forward(Protocol):
    """An adapted tool's way to its original."""

    origin: tuple[str, str]
    """The original's server and name."""

    def require_unchanged(self) -> None:
        """Raise if the original is no longer what was adapted."""

    async def call(self, arguments: JsonObject, handler: CallHandler, options: Any) -> Result:
        """Call the original under the caller's own `CallOptions`."""


class Server:
    def __init__(
        self, settings: ServerSettings, on_change: Callable[["Server"], None], history: History | None = None
    ) -> None:
        self.settings = settings
        self.name = settings.name
        self.number = next(_numbers)
        """Marks the calls that its present code answered. A restart gives it a new one."""
        self.connection = self._new_connection()
        self.served: list[str] = []
        """The names of its tools, with those that the settings leave out."""
        self._catalog, self._masked_for = Catalog(settings.name, {}), masking.current().version
        self._read_from: list[Json] = []
        self._on_change = on_change
        self._started_with: dict[Path, bytes | None] = {}
        self._throttles: defaultdict[str, Throttle] = defaultdict(Throttle)
        self.on_question: OnQuestion | None = None
        self.list_changes = 0
        """How often it has said that its resources or prompts changed."""
        self._history = history or History()
        self.recorder: Recorder | None = None
        self.forwards: dict[str, Forward] = {}
        """Its adapted tools that another tool answers, by name."""

    @property
    def catalog(self) -> Catalog:
        self.connection.freshen()
        if self._masked_for != (secrets := masking.current().version):
            self._catalog, self._masked_for = self._catalog.masked_again(), secrets
        return self._catalog

    def edited_code(self) -> list[Path]:
        """Of its scripts, their imports, or the file that it is read from, those changed since it started."""
        return [file for file, digest in self._started_with.items() if _digest(file) != digest]

    def files(self) -> list[Path]:
        """Every file that connecting reads or writes, with what its scripts import."""
        return [*self.settings.all_files(), *self._started_with]

    def _digests(self) -> dict[Path, bytes | None]:
        files = self.settings.files()
        if not isinstance(self.settings.target, Path):
            files = [each for file in files if file.suffix in SCRIPT_SUFFIXES for each in with_imports(file)]
        return {file: _digest(file) for file in files}

    async def open(self, handler: CallHandler) -> None:
        digests = self._digests()
        await self.connection.open(RequestContext(self.settings.connect_timeout, handler), self._take_tools)
        self._started_with = digests

    async def restart(self, handler: CallHandler) -> None:
        """Its env file is read first, so that a slip in that file leaves the server running."""
        settings = _with_env_file_read_again(self.settings)
        if settings == self.settings:
            await self.connection.release()
        else:
            outdated, self.settings = self.connection, settings
            self.connection = self._new_connection()
            self.connection.subscribers = outdated.subscribers
            await outdated.close()
        self.number = next(_numbers)
        await self.open(handler)

    def _new_connection(self) -> Connection:
        from mcp_notebook.client.reconnect import LiveConnection  # late, so that the extension loads quickly

        target = self.settings.target
        connection = (
            SavedConnection(self.name, target) if isinstance(target, Path) else LiveConnection(self.settings)
        )
        connection.on_other_lists_changed = self._other_lists_changed
        return connection

    async def refresh(self) -> None:
        listed = await self.connection.request("tools/list", {}, RequestContext(self.settings.timeout))
        await self._take_tools(listed["tools"])

    async def _take_tools(self, definitions: list[Json]) -> None:
        names = (each.get("name") for each in definitions if isinstance(each, dict))
        self.served = [name for name in names if isinstance(name, str)]
        admitted = [each for each in definitions if self.settings.admits(each, self.served)]
        given = self.connection.info.get("instructions")
        source: list[Any] = [admitted, self.connection.set_aside, given if isinstance(given, str) else ""]
        # As text too, since `==` takes true for 1. The same catalog keeps the types that were made of it.
        if source != self._read_from or json.dumps(source) != json.dumps(self._read_from):
            secrets = masking.current().version
            # On a thread, so that a very long list does not hold up the other servers.
            self._catalog = await asyncio.to_thread(Catalog.read, self.name, *source)
            self._masked_for, self._read_from = secrets, source
        self._on_change(self)

    async def pace(self, tool: Tool, rate: float) -> None:
        """Wait until one more call of the tool keeps to `rate` calls a second."""
        if not self.connection.is_replay:
            await self._throttles[tool.name].wait(rate)

    def _other_lists_changed(self) -> None:
        self.list_changes += 1
        self._on_change(self)

    def offers(self, capability: str) -> bool:
        """It may be an extension's name."""
        offered = self.connection.info.get("capabilities", {})
        return capability in offered or capability in offered.get("extensions", {})

    async def listing(self, kind: str, handler: CallHandler) -> list[JsonObject]:
        """The `resources`, `resourceTemplates`, `prompts` or `skills`, as the server describes them."""
        capability, method = _LISTS[kind]
        try:
            listed = (await self._request(method, {}, handler))[kind] if self.offers(capability) else []
        except ToolError:
            if kind != "resourceTemplates":  # many servers with resources lack this one method
                raise
            return []
        return [entry for entry in listed if isinstance(entry, dict)]

    async def send(
        self,
        call: Call,
        method: str,
        params: JsonObject,
        context: RequestContext,
        on_question: OnQuestion | None = None,
    ) -> JsonObject:
        """Make the request of a logged call."""
        call.answers, call.task = context.answers, context.task
        context.is_replayed = self.connection.is_replay
        on_question, retested = on_question or self.on_question, RETESTED.get()
        if retested and retested.answers:
            context.handler, on_question = RecordedAnswers(retested), None
        if self.recorder and not retested:
            request = RecordedCall(call.name, json.loads(call.arguments_text), kind=call.kind)
            if (resumed := self.recorder.begin(request, call.turn)) is not None:
                self._throttles[call.name].give_back()
                return resumed_result(resumed, context)
        with answered_by(on_question, context):
            return await self.connection.request(method, params, context)

    async def follow_task(self, task_id: str, context: RequestContext) -> JsonObject:
        """The result of a task that was started earlier."""
        if self.recorder and (resumed := self.recorder.resumed_tasks.get(task_id)):
            return resumed_result(resumed, context)
        context.is_replayed = self.connection.is_replay
        with answered_by(self.on_question, context):
            return await self.connection.request("tasks/get", {"taskId": task_id}, context)

    def on_call(self, call: Call) -> None:
        """Given each tool call, resource read and prompt get as it ends."""
        if self.recorder:
            recorded = None if call.outcome == "cancelled" else call.recorded()
            self.recorder.end(call.turn, recorded, was_sent=call.was_sent)

    async def close(self) -> None:
        await self.connection.close()
        if self.recorder:
            self.recorder.finish_run()

    async def read_resource(self, uri: str, variables: JsonObject, handler: CallHandler) -> Result:
        return await self._fetch("resource", expanded(uri, variables), {}, handler)

    async def get_prompt(self, name: str, arguments: JsonObject, handler: CallHandler) -> Result:
        return await self._fetch(
            "prompt", name, {key: str(value) for key, value in arguments.items()}, handler
        )

    async def _fetch(
        self, kind: Literal["resource", "prompt"], name: str, arguments: JsonObject, handler: CallHandler
    ) -> Result:
        """Read a resource or get a prompt, and log that like a call."""
        context = RequestContext(self.settings.timeout, handler)
        logged = Call(self.name, self.number, kind, name, context.messages, was_sent=True)
        masking.note_arguments(arguments)
        logged.arguments_text = json.dumps(arguments)
        with self._history.logging(logged, self.on_call):
            handler.started(logged.number)
            if kind == "resource":
                raw = await self.send(logged, "resources/read", {"uri": name}, context)
                blocks: list[Json] = resource_blocks(_objects(raw.get("contents")))
            else:
                params = {"name": name, "arguments": arguments}
                raw = await self.send(logged, "prompts/get", params, context)
                blocks = [message.get("content") for message in _objects(raw.get("messages"))]
            result = Result(raw | {"content": blocks}, context.warnings, context.is_replayed)
            logged.keep(result, None)
            return result

    async def complete(
        self,
        kind: Literal["resource", "prompt"],
        name: str,
        argument: str,
        typed: str,
        others: JsonObject,
        handler: CallHandler,
    ) -> list[str]:
        """What the server suggests for an argument of a prompt, or a variable of a resource template."""
        if self.connection.is_replay or not self.offers(f"{kind}s"):
            return []
        params = {
            "ref": {"type": f"ref/{kind}", "uri" if kind == "resource" else "name": name},
            "argument": {"name": argument, "value": typed},
            "context": {"arguments": {key: str(value) for key, value in others.items()}},
        }
        try:
            found = (await self._request("completion/complete", params, handler)).get("completion")
        except ToolError:
            if self.offers("completions"):  # the first protocol had the method, but not the capability
                raise
            return []
        values = found.get("values") if isinstance(found, dict) else None
        return [str(value) for value in values] if isinstance(values, list) else []

    async def _request(self, method: str, params: JsonObject, handler: CallHandler) -> JsonObject:
        return await self.connection.request(method, params, RequestContext(self.settings.timeout, handler))


def _with_env_file_read_again(settings: ServerSettings) -> ServerSettings:
    if not (settings.env_file and isinstance(settings.target, Command)):
        return settings
    env = read_env_file(settings.env_file.path) | settings.env_file.overrides
    return replace(settings, target=replace(settings.target, env=env))


def _objects(value: Json) -> list[JsonObject]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _digest(file: Path) -> bytes | None:
    try:
        return hashlib.sha256(file.read_bytes()).digest()
    except OSError:
        return None
