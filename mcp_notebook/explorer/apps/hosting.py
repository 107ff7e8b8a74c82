"""The browser's requests that concern an app. An app has the id of the run whose result it shows."""

import json
from collections.abc import Callable

from mcp_notebook.display.replies import reply_view
from mcp_notebook.explorer.apps.hosted import HostedApp
from mcp_notebook.explorer.apps.protocol import AppPage, Exchanged, HostContext, Verdict
from mcp_notebook.explorer.protocol import AppState
from mcp_notebook.explorer.run import Running
from mcp_notebook.session.result import Result
from mcp_notebook.session.session import Session
from mcp_notebook.text.values import strict_json

MOST_APPS = 20


class Hosting:
    """Its coroutines run on the background loop, in the order in which they were asked for."""

    def __init__(
        self, session: Session, result_of: Callable[[str], Result], publish: Callable[[AppState], None]
    ) -> None:
        self._session = session
        self._result_of = result_of
        self._publish = publish
        self._apps: dict[str, HostedApp] = {}
        self.handlers: list[Callable[..., object]] = [
            *(self.app_state, self.app_open, self.app_close, self.app_allow, self.app_dismiss_link),
            *(self.app_relay, self.app_note, self.app_decide, self.app_exchange, self.app_result),
        ]

    def add(self, app: str, result: Result, *, is_open: bool = False) -> HostedApp:
        self._apps[app] = HostedApp(self._session, app, result, self._publish, is_open=is_open)
        if len(self._apps) > MOST_APPS:
            self._apps.pop(next(iter(self._apps))).close()
        return self._apps[app]

    def running(self, run: str) -> Running | None:
        """An app's call, which is answered and cancelled like the explorer's own."""
        calls = (app.access.running.get(run) for app in self._apps.values())
        return next(filter(None, calls), None)

    def _app(self, app: str) -> HostedApp:
        return self._apps.get(app) or self.add(app, self._result_of(app))

    async def app_state(self, app: str) -> AppState:
        return self._app(app).state

    async def app_open(self, app: str) -> AppPage:
        return await self._app(app).open()

    async def app_close(self, app: str) -> None:
        self._app(app).close()

    async def app_allow(self, app: str, domains: list[str]) -> None:
        """The domains are named, since the server may declare others by now than the user saw."""
        self._app(app).change(allowed=domains)

    async def app_dismiss_link(self, app: str) -> None:
        self._app(app).change(link=None)

    async def app_relay(self, app: str, message: str, context: HostContext) -> list[str]:
        """Takes a message of the app's, and gives what to send it in return."""
        return [strict_json(each) for each in await self._app(app).receive(json.loads(message), context)]

    async def app_note(self, app: str, message: str) -> None:
        """Logs what the browser has told the app by itself, such as a change of theme."""
        self._app(app).exchange.add(json.loads(message), is_from_app=False)

    async def app_decide(self, app: str, number: int, verdict: Verdict) -> None:
        self._app(app).access.consents.decide(number, verdict)

    def app_result(self, app: str) -> str:
        """The plain result, for an app that has no explorer around it."""
        return reply_view(self._apps[app].result)._repr_html_()

    def app_exchange(self, app: str, after: int) -> list[Exchanged]:
        return self._apps[app].exchange.shown(after) if app in self._apps else []
