"""Loading and unloading the extension."""

import re
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

from IPython.core.interactiveshell import ExecutionInfo, InteractiveShell
from IPython.core.magic import no_var_expand

from mcp_notebook.api.default import session, shut_down, tools
from mcp_notebook.api.notebook_console import join_kernel
from mcp_notebook.commands.table import MAGICS
from mcp_notebook.magics.completion import matchers_for
from mcp_notebook.text.doors import set_usual_door

_matchers: dict[InteractiveShell, list[tuple[list[Any], object]]] = {}
"""What completes in each shell, and the list of the shell's that it was added to."""
_blank_lines: dict[InteractiveShell, int] = {}
"""How many stand above the running cell's magic. IPython drops them before a magic sees the cell."""
_watchers: dict[InteractiveShell, Callable[[ExecutionInfo], None]] = {}


def _count_blank_lines(shell: InteractiveShell, info: ExecutionInfo) -> None:
    above = re.match(r"\s*(?=%%)", info.raw_cell or "")
    _blank_lines[shell] = above[0].count("\n") if above else 0


class _Magic:
    """What runs it is imported at its first use, so that loading stays quick."""

    def __init__(self, name: str, shell: InteractiveShell) -> None:
        self.__name__ = name
        self._shell = shell

    def __call__(self, line: str, cell: str | None = None) -> object:
        if cell is not None and MAGICS[self.__name__].counts_lines:
            cell = "\n" * _blank_lines.get(self._shell, 0) + cell
        return import_module("mcp_notebook.magics.running").run(
            self.__name__, line, cell, self._shell.user_ns
        )

    @property
    def __doc__(self) -> str:  # type: ignore[override]
        return str(import_module("mcp_notebook.magics.running").parser_for(self.__name__).format_help())


def load(shell: InteractiveShell) -> None:
    for name, entry in MAGICS.items():
        kind = "line_cell" if entry.magic == f"%%{name}" else "line"
        shell.register_magic_function(no_var_expand(_Magic(name, shell)), kind, name)
    session.settings.update_config(shell.config)
    shell.configurables.append(session.settings)  # type: ignore[arg-type]
    _matchers[shell] = matchers_for(shell)
    for place, matcher in _matchers[shell]:
        place.append(matcher)
    _watchers[shell] = partial(_count_blank_lines, shell)
    shell.events.register("pre_run_cell", _watchers[shell])
    join_kernel(session)
    set_usual_door("magic")
    if shell.user_ns.setdefault("tools", tools) is not tools:
        session.console.tell(
            "You have a variable called tools, so it was left alone. Ours is mcp_notebook.tools."
        )


def unload(shell: InteractiveShell) -> None:
    shut_down()
    if watcher := _watchers.pop(shell, None):
        shell.events.unregister("pre_run_cell", watcher)
    set_usual_door("python")
    for table in shell.magics_manager.magics.values():
        for name in MAGICS:
            table.pop(name, None)
    shell.configurables.remove(session.settings)  # type: ignore[arg-type]
    for place, matcher in _matchers.pop(shell):
        place.remove(matcher)
    if shell.user_ns.get("tools") is tools:
        del shell.user_ns["tools"]
