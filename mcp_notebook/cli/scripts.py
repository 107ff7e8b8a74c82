"""`run` and `serve`."""

import signal
import time
from collections.abc import Sequence
from pathlib import Path

import mcp_notebook
from mcp_notebook.api import session
from mcp_notebook.cli.sources import connect_words, status_of
from mcp_notebook.client.request_context import CallHandler
from mcp_notebook.commands import running
from mcp_notebook.commands.grammar import Parser
from mcp_notebook.commands.running import INFER_HELP, add_script_options, granted
from mcp_notebook.gateway.deno_run import Script
from mcp_notebook.targets.typescript.worker_process import WORKER
from mcp_notebook.text.files import read_text


def run(parser: Parser, words: Sequence[str]) -> int:
    """Type-check a TypeScript file and run it on Deno, with `tools` in scope."""
    parser.add_argument("script", type=Path, metavar="SCRIPT.ts")
    add_script_options(parser)
    WORKER.warm_up()
    options, failures = connect_words(parser, words)
    status = status_of(failures)
    script = Script(read_text(options.script), options.script, granted=granted(options))
    running.run(script, options)
    return status


class _Operator(CallHandler):
    """Whoever reads the gateway's stderr. They are asked nothing."""

    def tell(self, text: str) -> None:
        session.console.tell(text)


def serve(parser: Parser, words: Sequence[str]) -> int:
    """Run the gateway. Its first line is TOOLSCRIPT_GATEWAY_URL=…"""
    parser.add_argument("--port", type=int, default=0, help="a free one by default")
    parser.add_argument("--infer", action="store_true", help=INFER_HELP)
    WORKER.warm_up()
    options, failures = connect_words(parser, words)
    if status_of(failures) and not session.servers:
        return 1
    received: list[int] = []  # not an Event, whose lock a handler could wait on for ever
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: received.append(number))
    gateway = mcp_notebook.start_gateway(port=options.port, infer=options.infer)
    with gateway.routes.serving(_Operator()):
        print(f"TOOLSCRIPT_GATEWAY_URL={gateway.url}", flush=True)
        while not received:
            time.sleep(0.1)
    return 0


SUBCOMMANDS = {"run": run, "serve": serve}
