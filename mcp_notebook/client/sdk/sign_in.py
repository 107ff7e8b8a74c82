"""OAuth through the SDK: in this machine's browser, by a pasted redirect, or with a client's credentials."""

import asyncio
import contextlib
import os
import re
import socket
import sys
import threading
import webbrowser
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import replace

import httpx2
from mcp.client import oauth
from platformdirs import user_data_path

from mcp_notebook.client.addresses import Url
from mcp_notebook.client.failures import HttpRefusal, SignInFailed
from mcp_notebook.client.request_context import CURRENT, CallHandler, RequestEnded
from mcp_notebook.client.routing import RoutingTransport
from mcp_notebook.text.doors import option

_REMOTE_SIGNS = ("JUPYTERHUB_USER", "SSH_CONNECTION", "COLAB_RELEASE_TAG", "DATABRICKS_RUNTIME_VERSION")
_CALLBACK_PORT = 47113
_SDK_ADVICE = re.compile(r"\. (?:To |If |Use |Pass )[^.]*ServerSettings.*", re.DOTALL)
_NOBODY = "nobody_to_sign_in"
_tokens_in_memory = oauth.InMemoryOAuthStore()


def sign_in_for(name: str, target: Url) -> "SignIn | None":
    """None if it is turned off, or the user has brought credentials of their own."""
    has_own = (
        any(header.lower() == "authorization" for header in target.headers)
        or target.fresh_headers
        or httpx2.URL(target.url).userinfo
    )
    return None if target.oauth == "off" or (target.oauth == "auto" and has_own) else SignIn(name, target)


class SignIn:
    """Does nothing until the server first asks, unless the user named a way to sign in."""

    def __init__(self, name: str, target: Url) -> None:
        self._name = name
        self._target = target
        self._auth: oauth.UserAuth | None = None
        self._preparing = asyncio.Lock()
        self._store: oauth.OAuthStore = _tokens_in_memory
        if target.keep_tokens:
            self._store = oauth.FileOAuthStore(
                user_data_path("mcp-notebook", appauthor=False), encryption_key=None
            )

    async def begin(self) -> None:
        if self._target.oauth != "auto":
            with _as_failure([]):
                auth = await self._prepared(None)
                try:
                    await auth.get_access_token()
                except oauth.AuthorizationRequiredError:
                    await self._authorize(auth, None)

    async def sign_out(self, timeout: float) -> None:
        """The provider is asked to revoke the tokens. They are forgotten whatever it says."""
        auth = self._auth or self._make_auth(oauth.ServerSettings(), await self._user_id())
        try:
            await asyncio.wait_for(auth.delete_tokens(), timeout)
        except (oauth.OAuthError, TimeoutError):
            await auth.delete_tokens(revoke=False)

    async def send(
        self, request: httpx2.Request, send_once: Callable[[httpx2.Request], Awaitable[httpx2.Response]]
    ) -> httpx2.Response:
        """Send it with our token. If the token is refused, get a new one and send it again."""
        refusals: list[HttpRefusal] = []

        async def attempt(outgoing: httpx2.Request) -> httpx2.Response:
            try:
                return await send_once(outgoing)
            except HttpRefusal as refusal:
                response = httpx2.Response(refusal.status, headers=refusal.headers, request=outgoing)
                # With no challenge, an answer of the MCP server's own may come from a tool that ran.
                is_own = refusal.is_addressed and "www-authenticate" not in refusal.headers
                if (is_own and b'"method":"tools/call"' in outgoing.content) or not self._challenge(response):
                    raise
                refusals.append(refusal)
                return response

        with _as_failure(refusals):
            unsigned = None if self._auth else await attempt(request)
            if unsigned and unsigned.is_success:
                return unsigned
            auth = await self._prepared(self._challenge(unsigned) if unsigned else None)
            async with contextlib.aclosing(auth.async_auth_flow(request)) as flow:
                outgoing = await anext(flow)
                response = (
                    unsigned
                    if unsigned and "authorization" not in outgoing.headers
                    else await attempt(outgoing)
                )
                while not response.is_success:
                    response = await attempt(await flow.asend(response))
                return response

    def _challenge(self, response: httpx2.Response) -> oauth.Challenge | None:
        return oauth.Challenge.from_response(response, self._target.url)

    async def _prepared(self, challenge: oauth.Challenge | None) -> oauth.UserAuth:
        if self._auth:
            return self._auth
        async with self._preparing:
            if not self._auth:
                self._auth = self._make_auth(await self._settings(challenge), await self._user_id())
            return self._auth

    async def _user_id(self) -> str:
        """Two names for one URL are two accounts.

        Tokens were once kept under "local" for every name. The first name to sign in inherits those.
        """
        key = oauth.StoreKey(kind="first-name", id=f"{self._target.url} {self._target.client_id}")
        await self._store.compare_and_set(key, None, self._name, None)
        return "local" if await self._store.get(key) == self._name else f"name:{self._name}"

    def _make_auth(self, settings: oauth.ServerSettings, user_id: str) -> oauth.UserAuth:
        target = self._target
        app = oauth.OAuthApp(
            "mcp-notebook",
            store=self._store,
            authorization_handler=self._authorize,
            client_metadata_url=target.client_metadata_url,
            server_settings={target.url: settings},
            http_client_factory=self._http_client,
        )
        return app.auth(target.url, user_id=user_id, account=target.client_id)

    async def _settings(self, challenge: oauth.Challenge | None) -> oauth.ServerSettings:
        target = self._target
        settings = oauth.ServerSettings(
            scopes=target.scopes or None,
            allow_fixed_redirect_uri=self._is_registered,
            assume_pkce_support=target.assume_pkce,
            skip_issuer_metadata_validation=target.ignore_issuer,
        )
        if target.redirect_uri:
            settings = replace(settings, redirect_uri=target.redirect_uri)
        if not target.client_id:
            return settings
        # The secret goes to the authorization server that is named now, and to no later one.
        context = oauth.StepContext(
            server_url=target.url,
            challenge=challenge,
            settings=settings,
            http_client_factory=self._http_client,
        )
        found = await oauth.OAuthSteps().discover(context)
        issuer = found.authorization_server.issuer
        client = oauth.RegisteredClient(
            issuer=issuer, client_id=target.client_id, client_secret=target.client_secret
        )
        if target.oauth != "client-credentials":
            return replace(settings, client=client)
        scopes = target.scopes or (challenge and challenge.scopes) or found.scopes
        return replace(
            settings, client=client, grant=oauth.client_credentials, scopes=scopes, resource=found.resource
        )

    @property
    def _is_registered(self) -> bool:
        """Whether the client's redirect address was fixed beforehand."""
        return bool(self._target.client_id or self._target.client_metadata_url or self._target.redirect_uri)

    async def _authorize(self, auth: oauth.UserAuth, challenge: oauth.Challenge | None) -> None:
        context, way = CURRENT.get(), self._target.oauth
        if context is None or (way == "auto" and not (context.handler.can_answer or "BROWSER" in os.environ)):
            raise oauth.OAuthError("There is nobody to sign in", reason=_NOBODY)
        is_here = way == "browser" or (way == "auto" and (_has_browser() or not context.handler.can_answer))
        try:
            await context.waiting_for(
                (self._in_browser if is_here else self._by_paste)(auth, challenge, context.handler)
            )
        except RequestEnded as error:
            raise oauth.OAuthError("It was interrupted", reason="interrupted") from error

    async def _in_browser(
        self, auth: oauth.UserAuth, challenge: oauth.Challenge | None, handler: CallHandler
    ) -> None:
        async def open_browser(url: str) -> None:
            by_paste = option("oauth", "paste")
            handler.tell(
                f"Sign in to {self._name} in your browser. If none opened, interrupt and use {by_paste}."
            )
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

        settings = await auth.get_settings()
        if self._is_registered and not settings.redirect_uri:
            # Most authorization servers take any port of a loopback address, so a busy one need not stop us.
            port = _CALLBACK_PORT if _is_free(_CALLBACK_PORT) else 0
            auth = self._make_auth(replace(settings, redirect_uri=self._redirect(port)), auth.user_id)
        await oauth.authorize_in_browser(auth, challenge, open_url=open_browser)

    async def _by_paste(
        self, auth: oauth.UserAuth, challenge: oauth.Challenge | None, handler: CallHandler
    ) -> None:
        """Nothing listens at the redirect. The page fails to load, and its address holds the answer."""
        redirect = (await auth.get_settings()).redirect_uri or self._redirect(_CALLBACK_PORT)
        request = await auth.start_authorization(challenge, redirect_uri=redirect)
        handler.tell(
            f"Sign in to {self._name} at:\n{request.url}\n"
            "Your browser then lands on a page that does not load."
        )
        if not (pasted := await handler.ask("Paste that page's address: ")):
            raise oauth.AuthorizationFailedError("No address was pasted", reason="expired")
        await auth.finish_authorization(pasted.strip())

    def _redirect(self, port: int) -> str:
        return f"http://127.0.0.1:{port}{'' if self._is_registered else '/{issuer_hash}'}/callback"

    def _http_client(self) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(transport=RoutingTransport(self._target.ca_file))


def _is_free(port: int) -> bool:
    with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
        return True
    return False


def _has_browser() -> bool:
    if any(name in os.environ for name in _REMOTE_SIGNS):
        return False
    has_screen = any(name in os.environ for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))
    return has_screen or sys.platform in ("darwin", "win32")


@contextlib.contextmanager
def _as_failure(refusals: list[HttpRefusal]) -> Iterator[None]:
    """A `ValueError` is a setting that the SDK refuses, such as a scope with a quote in it."""
    try:
        yield
    except (oauth.OAuthError, ValueError) as error:
        refusal = refusals[-1] if refusals else None
        if refusal and getattr(error, "reason", None) == _NOBODY:
            raise refusal from error
        reason = _SDK_ADVICE.sub("", str(error)).rstrip(".")
        if isinstance(error, oauth.PreRegistrationRequiredError):
            reason = f"it registers no new clients. If you have one, give its {option('client_id')}"
        elif "assume_pkce_support" in str(error):
            reason += f". If it does PKCE, as Entra and Cognito do, add {option('assume_pkce', True)}"
        elif "has a different issuer" in reason:
            reason += f". If you trust both, add {option('ignore_issuer', True)}"
        detail = getattr(error, "description", None) or error.__cause__
        is_transient = isinstance(error, oauth.OAuthUnavailableError)
        raise SignInFailed(f"{reason} ({detail})" if detail else reason, refusal, is_transient) from error
