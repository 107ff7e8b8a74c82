"""The output that stands in for an explorer in a saved or exported notebook."""

import contextlib

from IPython.core.getipython import get_ipython
from IPython.core.interactiveshell import ExecutionResult
from IPython.display import display, update_display

from mcp_notebook.catalog.selection import Selection
from mcp_notebook.display.html import View, remark
from mcp_notebook.display.tools import static_view
from mcp_notebook.errors import McpNotebookError
from mcp_notebook.explorer.subjects import Connected, Subject
from mcp_notebook.installation import BUNDLED
from mcp_notebook.schema.properties import Properties
from mcp_notebook.session.session import Session

_STYLE = (BUNDLED / "static.css").read_text(encoding="utf-8")
_LOADING = "the cell that loads mcp_notebook"
_CONNECTING = "the cells that load mcp_notebook and connect"


class StaticOutput:
    """It follows the connected servers, as the explorer does. A playground's stays as its cell has it."""

    def __init__(
        self, explorer_id: str, session: Session, subject: Subject, properties: Properties, *, infer: bool
    ) -> None:
        self._id = explorer_id
        self._session, self._subject, self._properties, self._infer = session, subject, properties, infer
        self._selections: list[Selection] = []
        self._following = contextlib.ExitStack()
        self._cells: set[str | None] = set()
        """The ids of the cells that show it. A client that sends none has `None`."""
        self._is_new = False

    def show(self) -> None:
        self._selections = self._subject.shown(infer=self._infer)
        display(self._view(self._selections), display_id=self._id)
        shell = get_ipython()
        if shell and self._session.console.is_notebook and isinstance(self._subject, Connected):
            self.close()
            self._is_new = True
            shell.events.register("post_run_cell", self._after_cell)
            self._following.callback(shell.events.unregister, "post_run_cell", self._after_cell)

    def update(self) -> None:
        # If a file of samples has gone, say, the last view stays. The explorer shows the error.
        with contextlib.suppress(McpNotebookError):
            if self._cells and (selections := self._subject.shown(infer=self._infer)) != self._selections:
                update_display(self._view(selections), display_id=self._id)
                self._selections = selections

    def close(self) -> None:
        self._following.close()

    def _after_cell(self, result: ExecutionResult | None) -> None:
        if not (result and result.info and result.info.store_history):
            return  # the body of `%%capture`, say, which would swallow the update
        if self._is_new:
            self._cells.add(result.info.cell_id)
        elif result.info.cell_id:  # running a cell again clears its outputs
            self._cells.discard(result.info.cell_id)
        self._is_new = False
        if self._cells:
            self.update()
        else:
            self.close()

    def _view(self, selections: list[Selection]) -> View:
        static = static_view(selections, self._session.types, self._properties)
        first = _CONNECTING if isinstance(self._subject, Connected) else _LOADING
        advice = f"This is the static view. For the explorer, first run {first}, and then this one."
        return standing_in(self._id, static, advice)


def standing_in(widget_id: str, view: View, advice: str) -> View:
    """The view, as an output that shows only while the widget after it does not."""
    # An export's sanitizer turns the style to text, which these classes of JupyterLab's then hide.
    style = f'<div class="lm-Widget lm-mod-hidden" hidden><style>{_STYLE}</style></div>'
    body = style + remark(advice).html + view.html
    return View(f'<div class="mcpn-static mcpn-static-{widget_id}">{body}</div>', view.text)
