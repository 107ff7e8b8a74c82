"""`run_typescript`, and the one way in which a cell, a file or a string is run."""

import json
import sys
from functools import partial
from itertools import groupby
from typing import Any

from mcp_notebook.api import session
from mcp_notebook.client.process import STDERR
from mcp_notebook.errors import UsageError
from mcp_notebook.gateway.deno_run import Line, Script
from mcp_notebook.gateway.inputs import as_inputs
from mcp_notebook.gateway.output import Screen
from mcp_notebook.gateway.scripts import run_script
from mcp_notebook.session.console import ConsoleHandler


def run_typescript(code: str, **inputs: object) -> Any:
    """Type-check the code and run it on Deno, with `tools` and the inputs in scope.

    Returns its default export, or `None`. It can reach the connected servers and nothing else.
    If it does not compile, or fails, `GenerationError` says where.
    """
    if not isinstance(code, str):
        raise UsageError(f"run_typescript takes the code as a string, not as a {type(code).__name__}.")
    return json.loads(run(Script(code, inputs=as_inputs(inputs), wants_export=True)) or "null")


def run(script: Script, *, check_only: bool = False, infer: bool = False) -> str | None:
    """The JSON of the default export, if there is one and it is wanted."""
    from mcp_notebook.api.gateway import shared_gateway  # which brings a web server with it

    gateway = shared_gateway(infer)

    async def work(handler: ConsoleHandler) -> str | None:
        screen = Screen(
            lambda lines: handler.mailbox.run(partial(_print, lines)), session.console.is_notebook
        )
        return await run_script(script, gateway, handler, screen, check_only=check_only)

    return session.wait(work, script.label)


def _print(lines: list[Line]) -> None:
    for stream, group in groupby(lines, lambda line: line[0]):
        file = sys.stderr if stream == STDERR else sys.stdout
        print(
            "".join(f"{line}\n" for _, line in group),
            end="",
            file=file,
            flush=not session.console.is_notebook,
        )
