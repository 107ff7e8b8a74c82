"""The explorer's Probe button. A probe runs on the background loop, and the browser asks how far it is."""

import asyncio

from mcp_notebook.client.request_context import NOBODY
from mcp_notebook.errors import UsageError
from mcp_notebook.explorer.protocol import Probed
from mcp_notebook.explorer.subjects import Subject
from mcp_notebook.probing.prober import ProbeOptions, Prober
from mcp_notebook.probing.views import probe_view
from mcp_notebook.session.session import Session

_LONGEST_WAIT = 0.3


class Probing:
    """Only read-only tools run, and nothing that the browser sends can change that."""

    def __init__(self, session: Session, subject: Subject) -> None:
        self._session = session
        self._subject = subject
        self._probes: dict[str, tuple[Prober, asyncio.Task[None]]] = {}

    async def probe(self, server: str, edges: bool) -> Probed:
        """Starts one, unless one is running."""
        if server not in self._probes or self._probes[server][1].done():
            catalog = self._session.find(server).catalog
            listed = [each for each in self._subject.selections() if each.catalog is catalog]
            prober = Prober(self._session, listed, ProbeOptions(given={}, edges=edges))
            self._probes[server] = prober, asyncio.create_task(prober.run(NOBODY))
        return await self.probed(server, stop=False)

    async def probed(self, server: str, stop: bool) -> Probed:
        """The report so far."""
        if server not in self._probes:
            raise UsageError(f"{server} has not been probed here.")
        prober, task = self._probes[server]
        if stop:
            task.cancel()
        await asyncio.wait([task], timeout=_LONGEST_WAIT)
        if task.done() and not task.cancelled():
            task.result()
        return Probed(html=probe_view(prober)._repr_html_(), isRunning=not task.done())
