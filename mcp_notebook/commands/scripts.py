"""`%%mcp_ts`, `run` and `serve`."""

import json
import signal
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mcp_notebook.api import scripts
from mcp_notebook.client.request_context import CallHandler
from mcp_notebook.commands.words import check_variable_name
from mcp_notebook.errors import GenerationError, UsageError
from mcp_notebook.gateway.deno_run import Script
from mcp_notebook.gateway.inputs import as_inputs
from mcp_notebook.session.inference import Inference
from mcp_notebook.session.session import Session
from mcp_notebook.text.files import read_text
from mcp_notebook.text.words import names_in


def run_cell(
    session: Session,
    cell: str,
    *,
    variables: dict[str, Any],
    inputs: Sequence[str] = (),
    export: str | None = None,
    check: bool,
    infer: bool,
    infer_from: str | None = None,
    **grants: str,
) -> None:
    names = names_in(inputs)
    for name in (*names, *filter(None, [export])):
        check_variable_name(name)
    if missing := [name for name in names if name not in variables]:
        raise UsageError(f"The Python variable {missing[0]} is not defined, so -i cannot pass it in.")
    values = as_inputs({name: variables[name] for name in names})
    script = Script(cell, None, values, bool(export), _granted(grants), first_line=2)
    exported = _run(session, script, check=check, infer=infer, infer_from=infer_from)
    if export and not check:
        if exported is None:
            raise GenerationError(
                "The script has no default export for -o to bind. Add: export default VALUE;"
            )
        variables[export] = json.loads(exported)


def run_file(
    session: Session, file: Path, *, check: bool, infer: bool, infer_from: str | None = None, **grants: str
) -> None:
    _run(
        session,
        Script(read_text(file), file, granted=_granted(grants)),
        check=check,
        infer=infer,
        infer_from=infer_from,
    )


def _granted(flags: Mapping[str, str]) -> dict[str, str]:
    return {keyword.removeprefix("allow_"): scope for keyword, scope in flags.items()}


def _run(session: Session, script: Script, *, check: bool, infer: bool, infer_from: str | None) -> str | None:
    if infer and not infer_from and not any(map(session.recorded_calls, session.servers.values())):
        session.console.tell("--infer has no results to go by. Call the tools first, or use a snapshot.")
    exported = scripts.run(
        session, script, check_only=check, inference=Inference.of(session, infer, infer_from)
    )
    if check:
        print("The script compiles.")
    return exported


class _Operator(CallHandler):
    """Whoever reads the gateway's stderr. They are asked nothing."""

    def __init__(self, session: Session) -> None:
        self._console = session.console

    def tell(self, text: str) -> None:
        self._console.tell(text)


def serve(session: Session, *, port: int = 0, infer: bool, infer_from: str | None = None) -> None:
    received: list[int] = []  # not an Event, whose lock a signal handler could wait on for ever
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: received.append(number))
    gateway = scripts.start_gateway(session, port=port, infer=infer, infer_from=infer_from)
    with gateway.routes.serving(_Operator(session)):
        print(f"TOOLSCRIPT_GATEWAY_URL={gateway.url}", flush=True)
        while not received:
            time.sleep(0.1)
