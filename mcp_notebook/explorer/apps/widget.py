"""A result's app as a widget of its own, and the plain result that stands in for it."""

import traitlets
from IPython.display import display

from mcp_notebook.client.loop import background_loop
from mcp_notebook.display.replies import reply_view
from mcp_notebook.explorer.explorer import Explorer
from mcp_notebook.explorer.static import standing_in
from mcp_notebook.explorer.subjects import Fixed
from mcp_notebook.session.result import Result
from mcp_notebook.session.session import Session
from mcp_notebook.text.values import JsonObject

_ADVICE = "This is the plain result. For its app, run the cells that connect and call, and then this one."


class AppWidget(Explorer):
    """An explorer of no tools, which draws one app. Nothing of the app is saved with the notebook."""

    _app = traitlets.Unicode("result").tag(sync=True)
    """The id of the app to draw."""

    def __init__(self, session: Session, result: Result) -> None:
        super().__init__(session, Fixed([]), session.settings.properties, infer=False)
        self._hosted = self._backend.hosting.add(self._app, result, is_open=True)
        self._closing.callback(background_loop().call_soon_threadsafe, self._hosted.close)

    def _show_static(self) -> None:
        display(standing_in(self.model_id, reply_view(self._hosted.result), _ADVICE))

    @property
    def exchange(self) -> list[JsonObject]:
        """The app's JSON-RPC so far, masked. Each entry has `from` (`app` or `host`) and `message`."""
        return self._hosted.exchange.whole()
