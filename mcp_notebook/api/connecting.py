"""`connect` and `disconnect`."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, overload

from mcp_notebook.api.attaching import attach_config, attach_source, raise_or_tell_failures
from mcp_notebook.api.servers import ServerProxy, problem_lines
from mcp_notebook.client.addresses import HttpTransport, Protocol, SignIn
from mcp_notebook.client.locations import expand_home
from mcp_notebook.errors import ConnectError, UsageError
from mcp_notebook.session.answering import OnQuestion, check_on_question
from mcp_notebook.session.server import Server
from mcp_notebook.session.session import Session
from mcp_notebook.sources.local.demo import DEMO
from mcp_notebook.sources.options import AnyPath, ConnectOptions
from mcp_notebook.text.values import JsonObject
from mcp_notebook.text.words import listed


@overload
def connect(session: Session, name: str, source: object = None, **options: Any) -> ServerProxy: ...


@overload
def connect(session: Session, *, config: AnyPath | JsonObject, **options: Any) -> dict[str, ServerProxy]: ...


def connect(  # type: ignore[misc]
    session: Session,
    name: str | None = None,
    source: object = None,
    *,
    demo: bool = False,
    config: AnyPath | JsonObject | None = None,
    env: Mapping[str, str] | None = None,
    env_file: AnyPath | None = None,
    cwd: AnyPath | None = None,
    container: str | None = None,
    headers: Mapping[str, str] | Callable[[], Mapping[str, str]] | None = None,
    transport: HttpTransport = "auto",
    oauth: SignIn = "auto",
    keep_tokens: bool = False,
    client_id: str | None = None,
    client_secret: str | None = None,
    client_metadata_url: str | None = None,
    assume_pkce: bool = False,
    ignore_issuer: bool = False,
    ca_file: AnyPath | None = None,
    roots: Sequence[AnyPath] = (),
    apps: bool = False,
    protocol: Protocol = "auto",
    timeout: float | None = None,
    include: Sequence[str] | None = None,
    exclude: Sequence[str] = (),
    record: AnyPath | None = None,
    resume: bool = False,
    infer_from: AnyPath | None = None,
    restart: bool = False,
    on_question: OnQuestion | None = None,
) -> ServerProxy | dict[str, ServerProxy]:
    """Attach a server: a command as a list, a URL, a `.py` file, a server object or a file of tools.

    `demo=True` attaches the demo. `config` is another client's config, as a file or a dict: with a name
    that server is attached, and without one all of them, which are returned by name.

    A healthy server with the same settings is kept, unless `restart` is set. `timeout` bounds
    connecting and each call, in seconds. `include` and `exclude` take tool names or patterns.
    `record` names a snapshot that each call is written to, or under replay is answered from.
    With `resume`, the calls that succeeded there are answered from it, and the rest are made.
    `infer_from` names a snapshot whose calls give result types to the tools that declare none.
    `apps` tells the server that we host MCP Apps, so that `result.app` shows a tool's app.
    `headers` may be a function, which is asked at each request.
    `on_question` answers the server's questions with a dict, or declines them with `None`.
    """
    roots, include, exclude = (listed(given) for given in (roots, include, exclude))
    options = ConnectOptions.among(locals())
    if demo + (source is not None) + (config is not None) > 1:
        raise UsageError("Give only one of: a source, demo=True, or a config.")
    if on_question is not None:
        check_on_question(on_question)
    if config is not None:
        return _connect_config(session, name, config, options)
    if name is None:
        raise UsageError('Give the server a name, as in connect("github", demo=True).')
    return _announced(session, options, *attach_source(session, name, DEMO if demo else source, options))


def _connect_config(
    session: Session, name: str | None, config: AnyPath | JsonObject, options: ConnectOptions
) -> ServerProxy | dict[str, ServerProxy]:
    source = expand_home(config) if isinstance(config, str | os.PathLike) else config
    outcomes = attach_config(session, source, [] if name is None else [name], options)
    if name is not None and outcomes.skipped:
        raise ConnectError(outcomes.skipped[0])
    for line in outcomes.skipped:
        session.console.tell(line)
    raise_or_tell_failures(session, outcomes)
    proxies = {
        server.name: _announced(session, options, server, is_new) for server, is_new in outcomes.connected
    }
    return proxies if name is None else next(iter(proxies.values()))


def _announced(session: Session, options: ConnectOptions, server: Server, is_new: bool) -> ServerProxy:
    server.on_question = options.on_question
    for line in problem_lines(server) if is_new else ():
        session.console.tell(line)
    return ServerProxy(session, server)


def disconnect(session: Session, *names: str) -> None:
    """Detach the named servers, or all of them, and end their processes."""
    if names or session.servers:
        session.wait(lambda _: session.detach(*(names or session.servers)))
