"""Answers the browser's numbered requests, whatever carries them."""

import asyncio
import inspect
from collections.abc import Callable
from typing import Any

from mcp_notebook.client.loop import background_loop
from mcp_notebook.explorer.apps.hosting import Hosting
from mcp_notebook.explorer.browsing import Browsing
from mcp_notebook.explorer.calling import Calling
from mcp_notebook.explorer.playground import Playground
from mcp_notebook.explorer.probing import Probing
from mcp_notebook.explorer.protocol import (
    Answered,
    AppChanged,
    Message,
    Ran,
    Received,
    Refused,
    Request,
    ServerEntry,
    State,
)
from mcp_notebook.explorer.resources import Offers
from mcp_notebook.explorer.run import explained
from mcp_notebook.explorer.subjects import Subject
from mcp_notebook.explorer.watching import Watching
from mcp_notebook.installation import BUNDLED
from mcp_notebook.session.session import Session


class Backend:
    def __init__(self, session: Session, subject: Subject, send: Callable[[Message], None]) -> None:
        self._send = send
        self._playground = subject if isinstance(subject, Playground) else None
        self.browsing = browsing = Browsing(session.types, subject)
        offers = Offers(session)
        self._calling = calling = Calling(session, offers, lambda run: send(Ran(kind="ran", run=run)))
        self.watching = Watching(session, offers, calling.read)
        self.hosting = Hosting(session, calling.result_of, lambda app: send(AppChanged(kind="app", app=app)))
        calling.find_elsewhere = self.hosting.running
        probing = Probing(session, subject)
        handlers: list[Callable[..., Any]] = [
            *(self.state, self.editor, browsing.search, browsing.details, browsing.export),
            *(offers.offers, offers.complete, self.watching.watch),
            *(calling.review, calling.recent, calling.start, calling.cancel, calling.answer),
            *(calling.example, calling.page, calling.whole, probing.probe, probing.probed),
            *(calling.recorded, calling.file),
            *self.hosting.handlers,
            *((self._playground.edit, self._playground.judge) if self._playground else ()),
        ]
        self.methods = {handler.__name__: handler for handler in handlers}

    def state(self) -> State:
        return self.state_with(self.browsing.servers())

    def state_with(self, servers: list[ServerEntry]) -> State:
        edits = self._playground.edits() if self._playground else None
        return State(servers=servers, runs=self._calling.runs(), edits=edits)

    def editor(self) -> str:
        return (BUNDLED / "editor.js").read_text(encoding="utf-8")

    def receive(self, request: Request) -> None:
        number, params = request["id"], request["params"]
        self._send(Received(kind="received", id=number))
        handler = self.methods[request["method"]]
        if inspect.iscoroutinefunction(handler):
            future = asyncio.run_coroutine_threadsafe(handler(**params), background_loop())
            future.add_done_callback(lambda _: self._reply(number, future.result))
        else:
            self._reply(number, lambda: handler(**params))

    def _reply(self, number: str, result: Callable[[], object]) -> None:
        try:
            self._send(Answered(kind="answered", id=number, result=result()))
        except Exception as error:  # the browser must never be left waiting
            self._send(Refused(kind="refused", id=number, message=explained(error)))
