"""`start_gateway` and `run_typescript`, and the one way in which a cell, a file or a string is run."""

from __future__ import annotations

import json
import sys
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from mcp_notebook.client.process import STDERR
from mcp_notebook.errors import UsageError
from mcp_notebook.gateway.deno_run import Line, Script
from mcp_notebook.gateway.inputs import as_inputs
from mcp_notebook.gateway.output import Screen
from mcp_notebook.gateway.scripts import run_script
from mcp_notebook.session.console import ConsoleHandler
from mcp_notebook.session.inference import AS_CONNECTED, Inference
from mcp_notebook.session.progress import STATUS_LINE
from mcp_notebook.session.session import Session
from mcp_notebook.sources.options import AnyPath

if TYPE_CHECKING:
    from mcp_notebook.gateway.gateway import Gateway

_script_gateways: WeakKeyDictionary[Session, dict[Inference | None, Gateway]] = WeakKeyDictionary()
"""By what their types are inferred from. Each starts with its first script."""


def start_gateway(
    session: Session, *, port: int = 0, infer: bool = False, infer_from: AnyPath | None = None
) -> Gateway:
    """Serve the connected servers' tools over loopback HTTP. The result has `.url` and `.stop()`.

    With `infer`, a tool with no output schema gets a result type from its results so far. With
    `infer_from`, it gets one from the calls in that snapshot.
    """
    return _started(session, port, _applied(session, Inference.of(session, infer, infer_from)))


def _applied(session: Session, inference: Inference) -> Inference | None:
    return (
        inference
        if inference.from_history or any(map(inference.applies_to, session.servers.values()))
        else None
    )


def _started(session: Session, port: int, inference: Inference | None) -> Gateway:
    from mcp_notebook.gateway.gateway import Gateway  # which brings a web server with it

    with session.computing("Generating types"):
        gateway = Gateway(session, port, inference=inference)
    session.closing.callback(gateway.stop)
    return gateway


def run_typescript(session: Session, /, code: str, **inputs: object) -> Any:
    """Type-check the code and run it on Deno, with `tools` and the inputs in scope.

    Returns its default export, or `None`. It can reach the connected servers and nothing else.
    If it does not compile, or fails, `GenerationError` says where.
    """
    if not isinstance(code, str):
        raise UsageError(f"run_typescript takes the code as a string, not as a {type(code).__name__}.")
    return json.loads(run(session, Script(code, inputs=as_inputs(inputs), wants_export=True)) or "null")


def run(
    session: Session, script: Script, *, check_only: bool = False, inference: Inference = AS_CONNECTED
) -> str | None:
    """The JSON of the default export, if there is one and it is wanted."""
    gateways = _script_gateways.setdefault(session, {})
    if (applied := _applied(session, inference)) not in gateways:
        gateways[applied] = _started(session, 0, applied)
        session.closing.callback(gateways.pop, applied)
    gateway, is_notebook = gateways[applied], session.console.is_notebook

    async def work(handler: ConsoleHandler) -> str | None:
        screen = Screen(
            lambda lines: handler.mailbox.run(partial(_print, lines, flush=not is_notebook)), is_notebook
        )
        return await run_script(script, gateway, handler, screen, check_only=check_only)

    return session.wait(work, script.label)


def _print(lines: list[Line], *, flush: bool) -> None:
    STATUS_LINE.erase()
    for stream, group in groupby(lines, lambda line: line[0]):
        file = sys.stderr if stream == STDERR else sys.stdout
        print("".join(f"{line}\n" for _, line in group), end="", file=file, flush=flush)
