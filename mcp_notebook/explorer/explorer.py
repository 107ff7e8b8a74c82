"""The explorer as one widget."""

import json
import uuid
from contextlib import ExitStack

import anywidget
import traitlets
from IPython.display import display

from mcp_notebook.explorer.backend import Backend
from mcp_notebook.explorer.browsing import bare_opening
from mcp_notebook.explorer.called import CallNotifier
from mcp_notebook.explorer.protocol import Changed, Message, Request
from mcp_notebook.explorer.static import StaticOutput
from mcp_notebook.explorer.subjects import Subject
from mcp_notebook.installation import BUNDLED
from mcp_notebook.masking import sealed
from mcp_notebook.schema.properties import Properties
from mcp_notebook.session.session import Session
from mcp_notebook.text.values import sendable

_TOOLS_IN_OPENING = 200
_LARGEST_OPENING_DETAIL = 100_000


class Explorer(anywidget.AnyWidget):
    _esm = (BUNDLED / "widget.js").read_text(encoding="utf-8")
    _css = (BUNDLED / "explorer.css").read_text(encoding="utf-8")

    _opening = traitlets.Dict().tag(sync=True)
    """It may be saved with the notebook, so it is small."""

    def __init__(self, session: Session, subject: Subject, properties: Properties, *, infer: bool) -> None:
        self._closing = ExitStack()
        self._backend = backend = Backend(session, subject, self._tell_browser)
        self._closing.callback(backend.watching.close)
        servers = backend.browsing.servers(_TOOLS_IN_OPENING)
        opening = bare_opening(backend.state_with(servers), properties, infer=infer)
        opening["id"] = uuid.uuid4().hex
        self._static = StaticOutput(opening["id"], session, subject, properties, infer=infer)
        self._closing.callback(self._static.close)
        if first := next(((s["name"], tool["name"]) for s in servers for tool in s["tools"]), None):
            detail = backend.browsing.detail(*first, infer, opening["firstPanes"], with_checks=False)
            opening["details"] = [detail] if len(json.dumps(detail)) <= _LARGEST_OPENING_DETAIL else []
        super().__init__(model_id=opening["id"], _opening=sendable(sealed(opening)))
        # ipykernel 7.4 would hand a request to the shell that last spoke on this comm, even a busy one.
        self.comm._reply_subshell_for = None
        self.on_msg(lambda _, request, buffers: self._receive(request))
        self._closing.callback(session.subscribe(lambda: self._tell_browser(Changed(kind="changed"))))
        self._closing.callback(session.history.subscribe(CallNotifier(self._tell_browser).add))

    def close(self) -> None:
        self._closing.close()
        super().close()

    def _ipython_display_(self) -> None:
        """JupyterLab never shows a fallback that comes in the widget's own output, so it has another."""
        bundle, metadata = self._repr_mimebundle_() or ({}, {})
        self._show_static()
        display(bundle | {"text/html": "<div></div>", "text/plain": ""}, metadata=metadata, raw=True)

    def _show_static(self) -> None:
        self._static.show()

    def _receive(self, request: Request) -> None:
        self._backend.receive(request)
        if request["method"] == "state":  # the browser asks after each change, also while no cell runs
            self._static.update()

    def _tell_browser(self, message: Message) -> None:
        if self.comm is not None:
            self.send(sendable(sealed(message)))
