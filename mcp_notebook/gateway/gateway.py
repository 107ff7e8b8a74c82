"""A running gateway: uvicorn on the background loop, on loopback, behind a secret."""

import asyncio
import contextlib
import secrets
import socket
from collections.abc import Sequence

import uvicorn

from mcp_notebook import masking
from mcp_notebook.client.loop import keep
from mcp_notebook.client.server_log import divert_library_logs
from mcp_notebook.errors import GenerationError, UsageError
from mcp_notebook.gateway.draining import Draining
from mcp_notebook.gateway.guard import Guard
from mcp_notebook.gateway.inferring import InferredTypes
from mcp_notebook.gateway.routes import Routes
from mcp_notebook.session.calls import CallHook
from mcp_notebook.session.inference import Inference
from mcp_notebook.session.session import Session
from mcp_notebook.targets.cache import TypeCache
from mcp_notebook.targets.typescript.module import Module


class Gateway:
    """Serves the session's tools at `url` until `stop()`. Whoever has the URL can call them."""

    def __init__(
        self,
        session: Session,
        port: int = 0,
        *,
        inference: Inference | None = None,
        selectors: Sequence[str] = (),
        hook: CallHook | None = None,
    ) -> None:
        self._session = session
        self._types = TypeCache()
        self._infers = inference is not None
        inferred = InferredTypes(session, inference) if inference else None
        self.routes = Routes(session, self._types, inferred, selectors, hook)
        self.module()
        try:
            listener = socket.create_server(("127.0.0.1", port))
        except (OSError, OverflowError) as error:
            raise UsageError(f"The gateway cannot listen on port {port}: {error}. Choose another.") from error
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port, secret = listener.getsockname()[1], secrets.token_hex(16)
        masking.add_secret(secret, "gateway")
        self.url = f"http://127.0.0.1:{port}/{secret}"
        divert_library_logs()
        config = uvicorn.Config(
            Draining(Guard(self.routes.app, secret, port)),
            log_config=None,
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
        )
        self._server = uvicorn.Server(config)
        self._serving: asyncio.Future[None] | None = None
        self._unsubscribe = session.subscribe(self._regenerate)
        session.wait(lambda _: self._start(listener))

    def stop(self) -> None:
        """Stop listening, cancel the calls in flight, and forget the generated types."""
        if self._serving:
            self._unsubscribe()
            self._session.wait(lambda _: self._stop())
            self._types.clear()

    def __repr__(self) -> str:
        return masking.mask(f"<gateway at {self.url}>" if self._serving else "<gateway, stopped>")

    def module(self) -> Module:
        """The module for every tool, as it is served now."""
        return self._types.module(self.routes.offered(), self._session.settings.properties)

    def _regenerate(self) -> None:
        def regenerate() -> None:
            self._types.clear()
            if not self._infers:  # or a running program's results could change their form
                with contextlib.suppress(GenerationError):  # the next request tries again, and reports it
                    self.module()

        keep(asyncio.get_running_loop().run_in_executor(None, regenerate))

    async def _start(self, listener: socket.socket) -> None:
        self._serving = asyncio.ensure_future(self._server.serve([listener]))
        while not self._server.started:
            if (await asyncio.wait([self._serving], timeout=0.005))[0]:
                self._serving.result()

    async def _stop(self) -> None:
        serving, self._serving = self._serving, None
        self._server.should_exit = True
        for connection in list(self._server.server_state.connections):
            connection.transport.close()
        if serving:
            await asyncio.wait([serving], timeout=5)
