"""Lets a request in only if it has the secret, and comes neither from a web page nor by another name."""

import hmac

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from mcp_notebook.errors import UsageError
from mcp_notebook.gateway.replies import error_reply


class Guard:
    def __init__(self, app: ASGIApp, secret: str, port: int) -> None:
        self._app = app
        self._secret = secret.encode()
        self._hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        given, _, rest = scope["raw_path"].removeprefix(b"/").partition(b"/")
        is_local = headers.get("host", "").lower() in self._hosts
        is_foreign = any(o.removeprefix("http://") not in self._hosts for o in headers.getlist("origin"))
        if is_local and not is_foreign and hmac.compare_digest(given, self._secret):
            # Routes see the path still escaped, so that a name may hold a slash.
            await self._app({**scope, "path": "/" + rest.decode("latin-1")}, receive, send)
        else:
            refusal = UsageError("Refused. Use the gateway's whole URL, from a program on its machine.")
            await error_reply(refusal, status=403)(scope, receive, send)
