"""Type-checks a script against the connected servers."""

import asyncio
import json
import re
from dataclasses import replace
from pathlib import Path

from mcp_notebook.errors import GenerationError
from mcp_notebook.gateway.deno_run import DenoRun, Script
from mcp_notebook.gateway.inputs import input_types, with_any_strings
from mcp_notebook.targets.typescript import compiler
from mcp_notebook.targets.typescript.compiler import Diagnostic

_GLOBALS = Path(__file__).with_name("globals.ts")
# "Cannot find module", "… name" and "… namespace": Deno may know what the warm compiler does not.
_ASK_DENO = {2304, 2307, 2503, 2550, 2552, 2580, 2591, 2792}
_DECLARED_TWICE = {2300, 2395, 2440, 2451, 2567, 2865}
_RESERVED_NAME = {1212, 1214, 1215, 1262, 1389, 2480}
_NO_SUCH_PROPERTY = {2339, 2551}
_MOST_ERRORS = 10


async def check(run: DenoRun, client: str) -> None:
    """Raises unless the script compiles against that client module."""
    inputs = run.script.inputs
    types = await asyncio.to_thread(input_types, inputs) if inputs else ""
    found = await _diagnose(run, client, types)
    if found and inputs:
        # No one type lets a string both fit an enum and be compared with another, so each use may have
        # either. An error under literal types counts unless `string` and `any` would both cure it.
        literal = await _diagnose(run, client, await asyncio.to_thread(input_types, inputs, literal=True))
        loose = await _diagnose(run, client, with_any_strings(types)) if literal else []
        places = {(each.line, each.column) for each in found + loose}
        plainer = {(each.line, each.column): each for each in found if each.code in _NO_SUCH_PROPERTY}
        found = [plainer.get(at, each) for each in literal if (at := (each.line, each.column)) in places]
    if found:
        raise _refusal("\n".join(_report(run.script, found)[:_MOST_ERRORS]))


def _refusal(report: str) -> GenerationError:
    return GenerationError(f"The script does not compile, so nothing ran.\n{report}")


async def _diagnose(run: DenoRun, client: str, types: str) -> list[Diagnostic]:
    helpers = {"globals.ts": _GLOBALS.read_text(encoding="utf-8"), "inputs.ts": types}
    # As deep as on disk, so that no `./lib.ts` or `../lib.ts` of the script's meets a file of ours.
    main = "disk/" * len(run.path.parts) + "<script>.ts"
    text = run.text.replace(f"{run.folder.as_uri()}/inputs.ts", "/inputs.ts")
    found = await asyncio.to_thread(compiler.check, helpers | {"toolscript.ts": client, main: text}, main)
    return await _ask_deno(run, helpers) if any(each.code in _ASK_DENO for each in found) else found


async def _ask_deno(run: DenoRun, helpers: dict[str, str]) -> list[Diagnostic]:
    entry = f'import "./globals.ts";\nimport {json.dumps(run.path.as_uri())};\n'
    for name, text in (helpers | {"check.ts": entry}).items():
        (run.folder / name).write_text(text, encoding="utf-8")
    status, report = await run.capture("check", str(run.folder / "check.ts"))
    errors = re.findall(r"(?ms)^TS(\d+) \[ERROR\]: ([^\n]*).*?^    at (\S+):(\d+):(\d+)$", report)
    found = [
        Diagnostic(int(line), int(column), int(code), message)
        for code, message, file, line, column in errors
        if file == run.path.as_uri()
    ]
    if status and not found:  # the issue is in something that the script imports
        raise _refusal(run.tidy(report))
    return found


def _report(script: Script, found: list[Diagnostic]) -> list[str]:
    """The inputs are declared below the script, one to a line. An error there is none of its lines' issue."""
    names = dict(enumerate(script.inputs, script.source.count("\n") + 2))
    if reserved := [names[each.line] for each in found if each.line in names and each.code in _RESERVED_NAME]:
        return [f"{reserved[0]} is a reserved word in TypeScript. Pass that input by another name."]
    own = [each for each in found if each.line not in names] or found
    return list(dict.fromkeys(_describe(script, each) for each in own))


def _describe(script: Script, found: Diagnostic) -> str:
    lines = script.source.rstrip().split("\n")
    if found.line > len(lines):
        found = replace(found, line=len(lines), column=len(lines[-1]) + 1)
    line, message = lines[found.line - 1], found.message
    if found.code in _DECLARED_TWICE and (
        name := next((n for n in script.inputs if f"'{n}'" in message), "")
    ):
        message = f"{name} is already declared, as an input from Python. Choose another name here."
    return f"{script.place(found.line)}: {message} (TS{found.code})\n    {line}\n    {'^':>{found.column}}"
