"""The console of a cell: rich output, Jupyter's input box, and a progress bar."""

import sys
from typing import Any

from mcp_notebook.client.request_context import Progress
from mcp_notebook.client.waiting import KERNEL
from mcp_notebook.display.html import View, escape, joined, remark
from mcp_notebook.session.console import Console
from mcp_notebook.session.progress import Elapsed, ProgressBar, caption
from mcp_notebook.session.session import Session

_MOST_BARS = 5


def join_kernel(session: Session) -> None:
    """If this process is a kernel, speak through its cells, whether or not the extension is loaded."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if kernel := getattr(shell, "kernel", None):
        session.console = NotebookConsole(kernel)
    if shell:
        KERNEL.notice_loop()


class NotebookConsole(Console):
    is_notebook = True

    def __init__(self, kernel: Any) -> None:
        self._kernel = kernel
        self._output = _ProgressOutput(None)

    @property
    def can_ask(self) -> bool:
        """False under nbconvert and the like, which say so with each cell."""
        return bool(getattr(self._kernel, "_allow_stdin", False))

    def show(self, view: object) -> None:
        from IPython.display import display

        sys.stdout.flush()
        display(view)

    def progress_bar(self, label: str) -> ProgressBar:
        cell = self._kernel.get_parent().get("header", {}).get("msg_id")
        if cell != self._output.cell:
            self._output = _ProgressOutput(cell)
        return _CellProgressBar(label, self._output)


class _ProgressOutput:
    """The one output that all of a cell's bars share.

    It is plain HTML that is updated in place, so that a saved notebook keeps no widget for it.
    """

    def __init__(self, cell: str | None) -> None:
        from IPython.display import DisplayHandle

        self.cell = cell
        self._bars: dict[ProgressBar, View] = {}
        self._handle = DisplayHandle()  # made first, since an interrupt may cut the first drawing short
        self._is_shown = False

    def show(self, bar: ProgressBar, view: View) -> None:
        self._bars[bar] = view
        self._draw()

    def remove(self, bar: ProgressBar) -> None:
        if self._bars.pop(bar, None):
            self._draw()

    def _draw(self) -> None:
        views = list(self._bars.values())
        more = [remark(f"… and {len(views) - _MOST_BARS:,} more")] if views[_MOST_BARS:] else []
        if not views:
            self._handle.update({"text/plain": ""}, raw=True)
        elif not self._is_shown:
            self._handle.display(joined(views))
            self._is_shown = True
        else:
            self._handle.update(joined(views[:_MOST_BARS] + more))


class _CellProgressBar(ProgressBar):
    def __init__(self, label: str, output: _ProgressOutput) -> None:
        self._label = label
        self._output = output

    def update(self, progress: Progress) -> None:
        amount = f'value="{progress.done}" max="{progress.total}"' if progress.total else ""
        text = caption(self._label, progress)
        html = f'<div><progress aria-label="Progress" {amount}></progress> {escape(text)}</div>'
        # A console that shows only text cannot take it back, and would keep "2 s" for ever.
        self._output.show(self, View(html, "" if isinstance(progress, Elapsed) else text))

    def close(self) -> None:
        self._output.remove(self)
