"""The exported functions, all on one default session."""

from __future__ import annotations

import atexit
import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, get_args, overload

from mcp_notebook.catalog.names import camel
from mcp_notebook.catalog.values import JsonObject
from mcp_notebook.connections.loop import is_forked
from mcp_notebook.connections.targets import HttpTransport, Protocol, SignIn
from mcp_notebook.connections.waiting import KERNEL
from mcp_notebook.errors import UsageError
from mcp_notebook.proxy.servers import ServerProxy, Servers, problem_lines
from mcp_notebook.proxy.tools import Tools
from mcp_notebook.session import Session
from mcp_notebook.sources.demo import DEMO
from mcp_notebook.sources.locations import target_of
from mcp_notebook.sources.plan import Plan
from mcp_notebook.sources.toolbox import ServedTool, Toolbox
from mcp_notebook.typescript.worker_process import WORKER

if TYPE_CHECKING:
    from mcp_notebook.chat import OpenAITools
    from mcp_notebook.gateway.gateway import Gateway

Function = TypeVar("Function", bound=Callable[..., Any])
Source = Sequence[str | os.PathLike[str]] | str | os.PathLike[str]

session = Session()
tools = Tools(session)
servers = Servers(session)

_toolboxes: dict[str, Toolbox] = {}
_gateways: list[Gateway] = []
_HINTS = ("readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint", "title")


def connect(
    name: str,
    source: Source | None = None,
    *,
    demo: bool = False,
    env: Mapping[str, str] | None = None,
    cwd: str | os.PathLike[str] | None = None,
    container: str | None = None,
    headers: Mapping[str, str] | None = None,
    transport: HttpTransport = "auto",
    oauth: SignIn = "auto",
    keep_tokens: bool = False,
    protocol: Protocol = "auto",
    timeout: float | None = None,
    include: Sequence[str] | None = None,
    exclude: Sequence[str] = (),
    restart: bool = False,
) -> ServerProxy:
    """Attach a server: a command as a list, a URL, a file of tools, or with `demo=True` the demo.

    A healthy server with the same settings is kept, unless `restart` is set. `timeout` bounds
    connecting and each call, in seconds. `include` and `exclude` take tool names or patterns.
    """
    for setting, value, kind in (
        ("transport", transport, HttpTransport),
        ("oauth", oauth, SignIn),
        ("protocol", protocol, Protocol),
    ):
        if value not in get_args(kind):
            raise UsageError(f"{setting} is one of {', '.join(get_args(kind))}, not {value!r}.")
    local = {"env": env, "cwd": cwd, "container": container}
    remote = {"headers": headers, "transport": transport, "oauth": oauth, "keep_tokens": keep_tokens}
    if demo and source is not None:
        raise UsageError("Give either a source or demo=True, not both.")
    plan = Plan(
        name,
        target_of(DEMO if demo else source, local, remote),
        timeout=session.timeout if timeout is None else timeout,
        protocol=protocol,
        include=_patterns(include) or None,
        exclude=_patterns(exclude),
    )
    server, is_new = session.wait(lambda user: session.attach(plan, user, restart=restart))
    for line in problem_lines(server) if is_new else ():
        session.console.tell(line)
    return ServerProxy(session, server)


def _patterns(given: Sequence[str] | None) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given or ())


def disconnect(*names: str) -> None:
    """Detach the named servers, or all of them, and end their processes."""
    if names or session.servers:
        session.wait(lambda _: session.detach(*(names or session.servers)))


@overload
def tool(function: Function, /) -> Function: ...
@overload
def tool(
    *,
    server: str = "local",
    name: str | None = None,
    input_schema: JsonObject | None = None,
    annotations: Mapping[str, Any] | None = None,
    **hints: Any,
) -> Callable[[Function], Function]: ...
def tool(
    function: Function | None = None,
    /,
    *,
    server: str = "local",
    name: str | None = None,
    input_schema: JsonObject | None = None,
    annotations: Mapping[str, Any] | None = None,
    **hints: Any,
) -> Function | Callable[[Function], Function]:
    """Make a typed function a tool of an in-process server, and leave it callable as before.

    Annotations are given as on the wire, `annotations={"readOnlyHint": True}`, or as keywords:
    `read_only`, `destructive`, `idempotent`, `open_world` and `title`.
    """
    marks = dict(annotations or {})
    for hint, value in hints.items():
        wire = next((each for each in _HINTS if each in (camel(hint), f"{camel(hint)}Hint")), None)
        if wire is None:
            raise UsageError(f"tool() has no option {hint}. See tool? for those that it has.")
        marks[wire] = value

    def register(function: Function) -> Function:
        from mcp_notebook.sources.functions import FunctionTool

        if not callable(function):
            raise UsageError('tool() takes its options by name, as in @tool(name="add").')
        KERNEL.notice_loop()
        _serve(server, "functions", [FunctionTool(function, input_schema).served(name, marks or None)])
        return function

    return register if function is None else register(function)


def serve_records(
    name: str, types: Mapping[str, Any], *, aliases: Mapping[str, str] | None = None
) -> ServerProxy:
    """Serve `query_<type>` and `list_<type>` for each type of record, in place of any earlier ones.

    A type is a DataFrame, a list of dicts, or a dict with `records` and any of `description`,
    `id`, `name`, `content` and `model`. `aliases` maps an old tool name to a current one.
    """
    from mcp_notebook.sources.records import record_tools

    return _serve(name, "records", record_tools(types, aliases or {}))


def _serve(name: str, kind: str, served: list[ServedTool]) -> ServerProxy:
    current, toolbox = session.servers.get(name), _toolboxes.get(name)
    if current and current.connection.transport != kind:
        raise UsageError(f"{name} is already another kind of server. Choose another name, or disconnect it.")
    if current is None or toolbox is None:
        toolbox = _toolboxes[name] = Toolbox(name, kind)
    toolbox.put(served, keep_others=kind == "functions")
    plan = current.plan if current else Plan(name, toolbox.target, session.timeout)

    async def publish() -> ServerProxy:
        server, is_new = await session.attach(plan)
        if not is_new:
            await toolbox.announce()
            await server.refresh()  # the announcement alone would arrive after the caller's next line
        return ServerProxy(session, server)

    return session.wait(lambda _: publish())


def start_gateway(*, port: int = 0) -> Gateway:
    """Serve the connected servers' tools over loopback HTTP. The result has `.url` and `.stop()`."""
    from mcp_notebook.gateway.gateway import Gateway

    _gateways.append(Gateway(session, port))
    return _gateways[-1]


def openai_tools(*selectors: str) -> OpenAITools:
    """The selected tools, or all, as a list in OpenAI's function format, named `server__tool`."""
    from mcp_notebook.chat import OpenAITools

    return OpenAITools(session, selectors)


@atexit.register
def shut_down() -> None:
    """Stop every gateway, server and worker."""
    if not is_forked():
        while _gateways:
            _gateways.pop().stop()
        disconnect()
        _toolboxes.clear()
        WORKER.stop()
