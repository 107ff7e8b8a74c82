"""Each subcommand: its options, and what it does. Each returns its exit status."""

import json
import signal
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from mcp_notebook.api import session, start_gateway
from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.documents import read_text
from mcp_notebook.catalog.selection import Part, select
from mcp_notebook.catalog.values import pretty
from mcp_notebook.cli.sources import add_source, connect_source, has_source
from mcp_notebook.commands import grammar
from mcp_notebook.commands.calling import call_by_flags
from mcp_notebook.commands.grammar import Options, Parser
from mcp_notebook.errors import UsageError, printable
from mcp_notebook.masking import mask_json
from mcp_notebook.render.tools import tool_list
from mcp_notebook.sources.locations import is_url
from mcp_notebook.sources.snapshot import write_atomically
from mcp_notebook.typescript.worker_process import WORKER


def _read(parser: Parser, words: Sequence[str]) -> Options:
    """Parse our words, leaving those after `--` as the server's command."""
    end = words.index("--") if "--" in words else len(words)
    options = parser.read(words[:end])
    options.command = list(words[end + 1 :])
    return options


def _connect(parser: Parser, words: Sequence[str]) -> tuple[Options, list[str]]:
    parser.add_argument("source", nargs="?", metavar="SOURCE")
    add_source(parser)
    options = _read(parser, words)
    return options, connect_source(options.source, options)


def _selection(parser: Parser, words: Sequence[str]) -> tuple[Options, list[Part], list[str]]:
    parser.add_argument("--tool", action="append", default=[], help="only this tool; takes * and may repeat")
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, help="write to a file")
    options, failures = _connect(parser, words)
    servers = session.servers.values()
    catalogs = [
        session.inferred_catalog(s) if getattr(options, "infer", False) else s.catalog for s in servers
    ]
    return options, list(select(catalogs, [_qualified(name) for name in options.tool])), failures


def _qualified(name: str) -> str:
    """With one server, a tool's name needs no server before it."""
    if len(session.servers) != 1:
        return name
    [catalog] = session.catalogs
    is_bare = name in catalog.spellings or "." not in name
    return f"{catalog.server}.{name}" if is_bare else name


def _finish(text: str, options: Options, parts: Sequence[Part], failures: list[str]) -> int:
    text = printable(text if text.endswith("\n") else f"{text}\n")
    if options.output:
        write_atomically(options.output, text.encode())
    else:
        sys.stdout.write(text)
    for part in parts:
        whole = part.only is None
        failures += map(str, part.catalog.problems if whole else (p for t in part.tools for p in t.problems))
        for notice in part.catalog.notices if whole else ():
            session.console.tell(notice)
    return _status(failures)


def _status(failures: list[str]) -> int:
    for failure in failures:
        session.console.tell(failure)
    return 1 if failures else 0


def types(parser: Parser, words: Sequence[str]) -> int:
    """Print the TypeScript declarations."""
    grammar.add_type_options(parser)
    parser.add_argument(
        "--client", action="store_true", help="print a client module that runs, with the types"
    )
    WORKER.warm_up()
    options, parts, failures = _selection(parser, words)
    module = session.types.module(parts, options.properties or "camel")
    return _finish(module.client if options.client else module.declarations, options, parts, failures)


def openapi(parser: Parser, words: Sequence[str]) -> int:
    """Print the OpenAPI 3.0 document."""
    options, parts, failures = _selection(parser, words)
    return _finish(pretty(mask_json(session.types.document(parts).json)), options, parts, failures)


def list_tools(parser: Parser, words: Sequence[str]) -> int:
    """List the tools."""
    parser.add_argument("--format", choices=("text", "json"), help="json prints a tools/list answer")
    options, parts, failures = _selection(parser, words)
    if options.format == "json":
        text = pretty(mask_json({"tools": [tool.definition for part in parts for tool in part.tools]}))
    else:
        text = tool_list(parts, limit=None).text
    return _finish(text, options, parts, failures)


def call(parser: Parser, words: Sequence[str]) -> int:
    """Call a tool, with flags made from its schema. TOOL --help lists them."""
    parser.usage = "%(prog)s [options] [SOURCE] TOOL [--FLAG VALUE…] [-- COMMAND…]"
    parser.add_argument("names", nargs="*", metavar="[SOURCE] TOOL")
    grammar.add_call_options(parser)
    add_source(parser)
    end = words.index("--") if "--" in words else len(words)
    head = sorted(words[:end], key=lambda word: word != "--demo")
    is_named = end < len(words) or any(word.partition("=")[0] in ("--demo", "--config") for word in head)
    positionals = parser.positionals(head)[0 if is_named else 1 :]
    split = positionals[0] + 1 if positionals else len(head)
    options = _read(parser, [*head[:split], *words[end:]])
    if not positionals:
        parser.error("name a SOURCE and a TOOL")
    _status(connect_source(None if has_source(options) else options.names[0], options, options.names[-1]))
    call_by_flags(_qualified(options.names[-1]), head[split:], options, "text")
    return 0


def run(parser: Parser, words: Sequence[str]) -> int:
    """Type-check a TypeScript file and run it on Deno, with `tools` in scope."""
    from mcp_notebook.commands import running
    from mcp_notebook.gateway.scripts import Script

    parser.add_argument("script", type=Path, metavar="SCRIPT.ts")
    grammar.add_script_options(parser)
    WORKER.warm_up()
    options, failures = _connect(parser, words)
    status = _status(failures)
    script = Script(read_text(options.script), options.script, granted=grammar.granted(options))
    running.run(script, start_gateway(), check_only=options.check)
    return status


def serve(parser: Parser, words: Sequence[str]) -> int:
    """Run the gateway. Its first line is TOOLSCRIPT_GATEWAY_URL=…"""
    parser.add_argument("--port", type=int, default=0, help="a free one by default")
    WORKER.warm_up()
    options, failures = _connect(parser, words)
    if _status(failures) and not session.servers:
        return 1
    received: list[int] = []  # not an Event, whose lock a handler could wait on for ever
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: received.append(number))
    print(f"TOOLSCRIPT_GATEWAY_URL={start_gateway(port=options.port).url}", flush=True)
    while not received:
        time.sleep(0.1)
    return 0


def save(parser: Parser, words: Sequence[str]) -> int:
    """Write a server's identity and tools to a snapshot."""
    from mcp_notebook.commands import snapshots

    parser.add_argument("names", nargs="*", metavar="[SOURCE] FILE")
    parser.add_argument("-o", "--output", metavar="FILE", help="another way to give FILE")
    grammar.add_save_options(parser)
    add_source(parser)
    options = _read(parser, words)
    names = [*options.names, options.output] if options.output else options.names
    if len(names) != (1 if has_source(options) else 2):
        parser.error("name a SOURCE and the FILE to write")
    if _status(connect_source(None if has_source(options) else names[0], options)):
        return 1
    if len(session.servers) != 1:
        raise UsageError("A snapshot holds one server. Choose it with --name.")
    [server] = session.servers.values()
    session.console.tell(snapshots.save(server, Path(names[-1]), options))
    return _status([str(problem) for problem in server.catalog.problems])


def diff(parser: Parser, words: Sequence[str]) -> int:
    """Compare two tool lists. Exits 1 if a change breaks callers or is undecided, and 2 on an error."""
    from mcp_notebook.commands.snapshots import Diff, catalog_in

    parser.add_argument("old", type=Path, metavar="OLD", help="a snapshot or a tool list")
    parser.add_argument("new", nargs="?", metavar="NEW", help="any SOURCE")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    add_source(parser)
    options = _read(parser, words)

    def live(location: str | None) -> Catalog:
        if _status(connect_source(location, options)) or len(session.servers) != 1:
            raise UsageError("A diff needs exactly one new server. With --config, choose it with --name.")
        return session.catalogs[0]

    old = catalog_in(options.old)
    is_file = options.new and not is_url(options.new) and not has_source(options)
    result = Diff(old, catalog_in(Path(options.new)) if is_file else live(options.new))
    as_json = json.dumps({"breaks": result.breaks, "changes": result.changes}, indent=2)
    print(as_json if options.format == "json" else repr(result))
    return 1 if result.breaks else 0


def lab(parser: Parser, words: Sequence[str]) -> int:
    """Open JupyterLab on the tour. Other options go to JupyterLab."""
    from mcp_notebook.cli.lab import open_lab

    return open_lab(parser.parse_known_args(words)[1])


SUBCOMMANDS = {
    "types": types,
    "openapi": openapi,
    "list": list_tools,
    "call": call,
    "run": run,
    "serve": serve,
    "save": save,
    "diff": diff,
    "lab": lab,
}
