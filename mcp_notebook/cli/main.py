"""Chooses the subcommand, and turns its errors to a few lines and an exit status."""

import io
import os
import sys
from collections.abc import Sequence

from mcp_notebook import masking
from mcp_notebook.api import shut_down
from mcp_notebook.catalog.names import suggestion
from mcp_notebook.cli.subcommands import SUBCOMMANDS
from mcp_notebook.commands.grammar import Parser
from mcp_notebook.errors import McpNotebookError, UsageError
from mcp_notebook.version import VERSION


def main(arguments: Sequence[str] | None = None) -> int:
    name, *words = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    if name in ("-h", "--help", "--version"):
        print(VERSION if name == "--version" else _overview())
        return 0
    for secret in masking.secrets_in_words(words) if name != "call" else ():
        masking.add_secret(secret)
    try:
        if name not in SUBCOMMANDS:
            raise UsageError(f"There is no command {name}. {suggestion(name, SUBCOMMANDS)}")
        subcommand = SUBCOMMANDS[name]
        status = subcommand(Parser(f"mcp-notebook {name}", subcommand.__doc__ or ""), words)
        sys.stdout.flush()
        return status
    except McpNotebookError as error:
        print(f"{type(error).__name__}: {error}", file=sys.stderr)
        return 2 if name == "diff" or isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    finally:
        shut_down()


def _overview() -> str:
    lines = [f"  {name:9}{command.__doc__}" for name, command in SUBCOMMANDS.items()]
    return "\n".join(["usage: mcp-notebook COMMAND [--help]", "", *lines])
