"""Loading and unloading the extension."""

from collections.abc import Callable

from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import no_var_expand

from mcp_notebook import api
from mcp_notebook.api import session
from mcp_notebook.connections.waiting import KERNEL
from mcp_notebook.console import Console
from mcp_notebook.magics import parsers
from mcp_notebook.magics.handlers import Magics
from mcp_notebook.magics.notebook_console import NotebookConsole
from mcp_notebook.magics.words import dollar_names, split_words

_TAKE_A_BODY = ("connect", "types", "ts", "ask")
_NAMES = (*_TAKE_A_BODY, "disconnect", "call", "log", "save", "diff")
_loaded: dict[InteractiveShell, Magics] = {}


def _as_magic(shell: InteractiveShell, magics: Magics, name: str) -> Callable[..., object]:
    def magic(line: str, cell: str | None = None) -> object:
        for variable in dollar_names(line, shell.user_ns):
            session.console.tell(f"${variable} stays as typed. For your variable, write {{{variable}}}.")
        return getattr(magics, name)(split_words(line, shell.user_ns), line, cell)

    magic.__name__, magic.__doc__ = f"mcp_{name}", getattr(parsers, name.upper()).format_help()
    return no_var_expand(magic)


def load(shell: InteractiveShell) -> None:
    magics = _loaded[shell] = Magics(shell)
    for name in _NAMES:
        kind = "line_cell" if name in _TAKE_A_BODY else "line"
        shell.register_magic_function(_as_magic(shell, magics, name), kind, f"mcp_{name}")
    shell.configurables.append(magics.settings)  # type: ignore[arg-type]
    shell.Completer.custom_matchers.append(magics.matcher)
    if kernel := getattr(shell, "kernel", None):
        session.console = NotebookConsole(kernel)
    KERNEL.notice_loop()
    if shell.user_ns.setdefault("tools", api.tools) is not api.tools:
        session.console.tell(
            "You have a variable called tools, so it was left alone. Ours is mcp_notebook.tools."
        )


def unload(shell: InteractiveShell) -> None:
    magics = _loaded.pop(shell)
    api.shut_down()
    session.console = Console()
    for table in shell.magics_manager.magics.values():
        for name in _NAMES:
            table.pop(f"mcp_{name}", None)
    shell.configurables.remove(magics.settings)  # type: ignore[arg-type]
    shell.Completer.custom_matchers.remove(magics.matcher)
    if shell.user_ns.get("tools") is api.tools:
        del shell.user_ns["tools"]
