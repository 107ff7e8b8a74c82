"""Runs a script on Deno, once it compiles."""

from __future__ import annotations

import asyncio
import json
import re
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from mcp_notebook.client.request_context import CallHandler
from mcp_notebook.errors import GenerationError
from mcp_notebook.gateway.checking import check
from mcp_notebook.gateway.deno_run import DenoRun, Script
from mcp_notebook.gateway.output import LAUNCHER, Output, Screen

if TYPE_CHECKING:
    from mcp_notebook.gateway.gateway import Gateway

_RELATIVE_IMPORT = re.compile(r"""(from|import)[\s(]*["'`]\.\.?/""")
_ABOUT_BIGINT = "An integer past 2**53 arrives as a bigint, so that it stays exact. Number(x) rounds it."


async def run_script(
    script: Script, gateway: Gateway, handler: CallHandler, screen: Screen, *, check_only: bool = False
) -> str | None:
    """The JSON of the default export, if there is one and it is wanted."""
    # Deno's cache is in this folder too, so nothing stays on disk.
    with tempfile.TemporaryDirectory(prefix="mcp-notebook-", ignore_cleanup_errors=True) as folder:
        run = DenoRun(script, gateway.url, Path(folder).resolve())
        await check(run, await asyncio.to_thread(lambda: gateway.module().client))
        if check_only:
            return None
        output = Output(run, screen)
        with gateway.routes.serving(handler):
            await _execute(run, output)
        return output.export


async def _execute(run: DenoRun, output: Output) -> None:
    job = {
        "script": run.path.as_uri(),
        "inputs": json.dumps(run.script.inputs),
        "marker": output.marker if run.script.wants_export else None,
    }
    flags = run.flags(await _own_modules(run)).values()
    arguments = ["run", "--no-prompt", "--no-code-cache", *flags, str(LAUNCHER)]
    status = await run.stream(arguments, json.dumps(job).encode(), output.take)
    await output.finish(has_failed=bool(status))
    if status:
        cause = output.error or f"it exited with status {status}."
        advice = f"\n{_ABOUT_BIGINT}" if "BigInt" in cause else ""
        raise GenerationError(f"The script failed: {cause}{advice}")


async def _own_modules(run: DenoRun) -> list[Path]:
    """The code that a saved script imports from its own folder or the current one. Data needs a grant."""
    from urllib.request import url2pathname

    if not (run.script.path and _RELATIVE_IMPORT.search(run.script.source)):
        return []
    status, graph = await run.capture("info", "--json", str(run.path))
    modules = [] if status else json.loads(graph)["modules"]
    urls = (urlsplit(each["specifier"]) for each in modules if each.get("kind") == "esm")
    paths = (Path(url2pathname(url.path)) for url in urls if url.scheme == "file")
    code = (path for path in paths if path.suffix != ".json")
    return [path for path in code if path.is_relative_to(run.path.parent) or path.is_relative_to(Path.cwd())]
