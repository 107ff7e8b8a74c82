"""Chooses the subcommand, and turns its errors to a few lines and an exit status."""

import io
import os
import sys
from collections.abc import Sequence

from mcp_notebook import masking
from mcp_notebook.api.default import shut_down
from mcp_notebook.cli import lab, running
from mcp_notebook.commands.table import SUBCOMMANDS
from mcp_notebook.errors import McpNotebookError, UsageError
from mcp_notebook.installation import VERSION
from mcp_notebook.text.doors import entering
from mcp_notebook.text.names import suggestion

_SUMMARIES = {name: entry.summary for name, entry in SUBCOMMANDS.items()} | {"lab": lab.SUMMARY}


def main(arguments: Sequence[str] | None = None) -> int:
    name, *words = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    if name in ("-h", "--help", "--version"):
        print(VERSION if name == "--version" else _overview())
        return 0
    if name != "call":  # whose flags are a tool's arguments
        masking.note_words(words)
    entry = SUBCOMMANDS.get(name)
    try:
        if name not in _SUMMARIES:
            raise UsageError(f"There is no command {name}. {suggestion(name, _SUMMARIES)}")
        with entering("command"):
            status = running.run(entry, words) if entry else lab.run(words)
        sys.stdout.flush()
        return status
    except McpNotebookError as error:
        print(f"{type(error).__name__}: {error}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) or (entry and entry.is_verdict) else 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    finally:
        shut_down()


def _overview() -> str:
    lines = [f"  {name:9}{summary}" for name, summary in _SUMMARIES.items()]
    return "\n".join(["usage: mcp-notebook COMMAND [--help]", "", *lines])
