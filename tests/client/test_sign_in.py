import asyncio
import urllib.error
import urllib.request

import pytest
from mcp.client import oauth

from mcp_notebook import ConnectError, connect, servers, tools
from mcp_notebook.api.default import session
from mcp_notebook.client.sdk import sign_in
from mcp_notebook.masking import mask
from mcp_notebook.session.console import Console
from tests.support.lab import free_port
from tests.support.oauth_server import REGISTERED, oauth_server


def works():
    return tools.u.echo(a=1).data == {"a": 1}


def asked(server, key):
    return [visit.get(key) for visit in server.authorizations.values()]


class PastingConsole(Console):
    """A user who opens the address that they are failed, and pastes where the browser ended up."""

    can_ask = True

    def tell(self, text):
        self.address = next((word for word in text.split() if word.startswith("http")), None)

    def ask(self, prompt, is_password=False):
        stay = type("Stay", (urllib.request.HTTPRedirectHandler,), {"redirect_request": lambda *_: None})
        with pytest.raises(urllib.error.HTTPError) as redirect:
            urllib.request.build_opener(stay).open(self.address, timeout=10)
        redirect.value.close()
        return redirect.value.headers["location"]


@pytest.fixture
def protected(monkeypatch, tmp_path):
    monkeypatch.setattr(sign_in, "user_data_path", lambda *_, **__: tmp_path / "store")
    monkeypatch.delenv("BROWSER", raising=False)
    with oauth_server() as server:
        yield server


@pytest.fixture
def person(monkeypatch):
    monkeypatch.setenv("JUPYTERHUB_USER", "someone")
    monkeypatch.setattr(session, "console", PastingConsole())


def test_a_remote_kernel_signs_in_by_a_pasted_redirect(protected, person, tmp_path):
    connect("u", f"{protected.url}/mcp")
    assert works()
    connect("u", f"{protected.url}/mcp", restart=True)
    assert [mask(token) for token in protected.tokens] == ["***"]
    assert not (tmp_path / "store").exists()


def test_a_local_kernel_signs_in_by_browser_and_can_keep_its_tokens(protected, monkeypatch, tmp_path):
    monkeypatch.setattr("webbrowser.open", lambda url: urllib.request.urlopen(url, timeout=10).close())
    connect("u", f"{protected.url}/mcp", oauth="browser", keep_tokens=True)
    assert works()
    assert (tmp_path / "store/oauth.sqlite3").stat().st_mode & 0o077 == 0
    connect("u", f"{protected.url}/mcp", keep_tokens=True, restart=True)
    assert (len(protected.tokens), servers["u"].state) == (1, "connected")


@pytest.mark.parametrize("keep_tokens", [False, True])
def test_two_names_for_one_url_are_two_accounts(protected, person, keep_tokens):
    sign_ins = []
    for name in ("work", "home", "work"):
        connect(name, f"{protected.url}/mcp", keep_tokens=keep_tokens, restart=True)
        sign_ins.append(len(protected.tokens))
    assert sign_ins == [1, 2, 2]


def test_tokens_that_were_kept_for_every_name_go_to_the_first_name(protected, tmp_path):
    url, protected.tokens["kept-token-1234"] = f"{protected.url}/mcp", ""
    app = oauth.OAuthApp("mcp-notebook", store=oauth.FileOAuthStore(tmp_path / "store", encryption_key=None))
    auth = app.auth(url, user_id="local")
    issuer = asyncio.run(auth.discover()).authorization_server
    asyncio.run(auth.set_tokens(oauth.Tokens(access_token="kept-token-1234", authorization_server=issuer)))
    connect("u", url, keep_tokens=True)
    assert works()
    with pytest.raises(ConnectError, match="HTTP 401"):
        connect("other", url, keep_tokens=True)


def test_with_nobody_to_sign_in_the_refusal_is_explained(protected):
    with pytest.raises(ConnectError, match=r"HTTP 401.*oauth="):
        connect("u", f"{protected.url}/mcp")


def test_a_bare_401_leads_to_the_well_known_addresses(protected, person):
    protected.challenges = False
    connect("u", f"{protected.url}/mcp")
    assert works()


def test_a_call_can_start_the_sign_in_and_runs_once(protected, person):
    protected.guards_only_calls = True
    connect("u", f"{protected.url}/mcp")
    assert protected.tokens == {}
    assert (works(), protected.unruly.calls) == (True, ["echo"])


def test_a_revoked_token_is_replaced(protected, person):
    connect("u", f"{protected.url}/mcp")
    protected.tokens.clear()
    assert (works(), protected.unruly.calls) == (True, ["echo"])


def test_a_missing_scope_is_asked_for(protected, person):
    protected.scope_of_calls = "write"
    connect("u", f"{protected.url}/mcp")
    assert works()
    assert (asked(protected, "scope"), protected.unruly.calls) == ([None, "write"], ["echo"])


def test_a_sign_in_that_is_given_up_leaves_the_call_unrun_and_can_be_tried_again(protected, person):
    protected.guards_only_calls = True
    connect("u", f"{protected.url}/mcp")
    session.console.ask = lambda *_, **__: ""
    with pytest.raises(ConnectError, match="No address was pasted") as raised:
        tools.u.echo()
    del session.console.ask
    assert (raised.value.did_not_run, works(), protected.unruly.calls) == (True, True, ["echo"])


def test_a_token_of_your_own_starts_no_sign_in(protected, person):
    with pytest.raises(ConnectError, match="HTTP 401"):
        connect("u", f"{protected.url}/mcp", headers={"Authorization": "Bearer expired-1234"})
    assert protected.authorizations == {}


@pytest.mark.parametrize(
    ("options", "client"),
    [
        (REGISTERED, "registered"),
        ({"client_metadata_url": "https://a.invalid/c.json"}, "https://a.invalid/c.json"),
    ],
)
def test_a_server_that_registers_nobody_takes_a_client_that_it_knows(protected, person, options, client):
    protected.registers = False
    with pytest.raises(ConnectError, match="client_id="):
        connect("u", f"{protected.url}/mcp")
    connect("u", f"{protected.url}/mcp", **options)
    assert (works(), asked(protected, "client_id")) == (True, [client])
    assert asked(protected, "redirect_uri") == ["http://127.0.0.1:47113/callback"]


def test_a_config_can_give_the_client_its_scopes_and_its_port(protected, person):
    port = free_port()
    client = {"clientId": "registered", "clientSecret": REGISTERED["client_secret"]}
    entry = {"url": f"{protected.url}/mcp", "oauth": client | {"scopes": ["read"], "callbackPort": port}}
    connect(config={"mcpServers": {"u": entry}})
    assert (works(), asked(protected, "scope")) == (True, ["read"])
    assert asked(protected, "redirect_uri") == [f"http://localhost:{port}/callback"]


def test_client_credentials_need_no_person_even_for_a_new_token(protected):
    connect("u", f"{protected.url}/mcp", oauth="client-credentials", **REGISTERED)
    protected.tokens.clear()
    assert (works(), protected.authorizations) == (True, {})


def test_a_wrong_secret_is_told_in_the_words_of_the_server(protected):
    wrong = REGISTERED | {"client_secret": "guess-5678"}
    with pytest.raises(ConnectError, match=r"Signing in to u failed.*the secret is wrong"):
        connect("u", f"{protected.url}/mcp", oauth="client-credentials", **wrong)


@pytest.mark.parametrize("keep_tokens", [False, True])
def test_signing_out_forgets_the_tokens_of_that_name_alone(protected, person, keep_tokens):
    for name in ("u", "other"):
        connect(name, f"{protected.url}/mcp", keep_tokens=keep_tokens)
    servers["u"].sign_out()
    assert (tools.other.echo(a=1) == {"a": 1}, len(protected.tokens)) == (True, 2)
    assert (works(), len(protected.tokens)) == (True, 3)


@pytest.mark.parametrize(
    ("metadata", "switch"),
    [
        ({"code_challenge_methods_supported": []}, "assume_pkce"),
        ({"issuer": "http://127.0.0.1:1"}, "ignore_issuer"),
    ],
)
def test_a_provider_that_bends_the_rules_is_refused_with_the_switch_that_goes_on(
    protected, person, metadata, switch
):
    protected.metadata = metadata
    with pytest.raises(ConnectError, match=f"add {switch}=True"):
        connect("u", f"{protected.url}/mcp")
    connect("u", f"{protected.url}/mcp", **{switch: True})
    assert works()


def test_a_configs_redirect_address_is_the_one_that_is_used(protected, person):
    entry = {"url": f"{protected.url}/mcp", "oauth": {"redirectUri": "http://localhost:7777/oauth/callback"}}
    connect(config={"mcpServers": {"u": entry}})
    assert asked(protected, "redirect_uri") == ["http://localhost:7777/oauth/callback"]


def test_headers_from_a_function_are_asked_for_at_each_request(protected):
    token = ["first-token-81Kq"]
    protected.tokens = {token[0]: []}
    connect("u", f"{protected.url}/mcp", headers=lambda: {"Authorization": f"Bearer {token[0]}"})
    token[0], protected.tokens = "second-token-27Zp", {"second-token-27Zp": []}
    assert (works(), mask(token[0])) == (True, "***")
    token.clear()
    with pytest.raises(ConnectError, match=r"function for its headers failed \(IndexError") as raised:
        tools.u.echo()
    assert raised.value.did_not_run
