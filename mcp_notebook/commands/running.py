"""Running a script from a cell or a shell, with its output on the caller's thread."""

import sys
from functools import partial

from mcp_notebook.api import session
from mcp_notebook.catalog.values import Json
from mcp_notebook.console import ConsoleUser
from mcp_notebook.gateway.gateway import Gateway
from mcp_notebook.gateway.scripts import Script, run_script


def run(script: Script, gateway: Gateway, *, check_only: bool) -> Json:
    def write(line: str, is_error: bool) -> None:
        print(line, file=sys.stderr if is_error else sys.stdout, flush=not session.console.is_notebook)

    async def work(user: ConsoleUser) -> Json:
        def on_output(line: str, is_error: bool) -> None:
            user.mailbox.post(partial(write, line, is_error))

        return await run_script(script, gateway, user, on_output, check_only=check_only)

    exported = session.wait(work, script.label)
    if check_only:
        print("The script compiles.")
    return exported
