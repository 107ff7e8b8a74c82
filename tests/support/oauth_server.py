"""An MCP server behind OAuth, which is its own authorization server."""

import base64
import hashlib
import json
import secrets
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.support.http_servers import UnrulyHandler, unruly_http

REGISTERED = {"client_id": "registered", "client_secret": "open-sesame-1234"}


class OAuthHandler(UnrulyHandler):
    def do_GET(self):
        url, address = self.server.url, urlsplit(self.path)
        if address.path.startswith("/.well-known/oauth-protected-resource"):
            self.reply(200, {"resource": f"{url}/mcp", "authorization_servers": [url]})
        elif address.path == "/.well-known/oauth-authorization-server":
            self.reply(200, self.metadata())
        elif address.path == "/authorization":
            asked, code = dict(parse_qsl(address.query)), secrets.token_hex(8)
            self.server.authorizations[code] = asked
            answer = urlencode({"code": code, "state": asked["state"]})
            self.reply(302, headers={"location": f"{asked['redirect_uri']}?{answer}"})
        else:
            self.reply(405)

    def metadata(self):
        names = ["authorization", "token"] + ["registration"] * self.server.registers
        return {f"{name}_endpoint": f"{self.server.url}/{name}" for name in names} | {
            "issuer": self.server.url,
            "token_endpoint_auth_methods_supported": ["none", "client_secret_basic"],
            "grant_types_supported": ["authorization_code", "client_credentials"],
            "response_types_supported": ["code"],
            "code_challenge_methods_supported": ["S256"],
            "client_id_metadata_document_supported": True,
            **self.server.metadata,
        }

    def do_POST(self):
        if self.path == "/registration":
            return self.reply(201, json.loads(self.body()) | {"client_id": "notebook"})
        if self.path == "/token":
            return self.issue_token(dict(parse_qsl(self.body().decode())))
        server, is_call = self.server, b'"tools/call"' in self.body()
        scopes = server.tokens.get(self.headers.get("authorization", "").removeprefix("Bearer "))
        if scopes is None and (is_call or not server.guards_only_calls):
            challenge = f'Bearer resource_metadata="{server.url}/.well-known/oauth-protected-resource/mcp"'
            return self.reply(401, headers={"www-authenticate": challenge} if server.challenges else {})
        if is_call and server.scope_of_calls and server.scope_of_calls not in scopes:
            challenge = f'Bearer error="insufficient_scope", scope="{server.scope_of_calls}"'
            return self.reply(403, headers={"www-authenticate": challenge})
        return super().do_POST()

    def issue_token(self, form):
        basic = "Basic " + base64.b64encode(":".join(REGISTERED.values()).encode()).decode()
        asked = self.server.authorizations.get(form.get("code"), form)
        is_registered = form["grant_type"] == "client_credentials" or asked.get("client_id") == "registered"
        if is_registered and self.headers.get("authorization") != basic:
            return self.reply(401, {"error": "invalid_client", "error_description": "the secret is wrong"})
        if form["grant_type"] != "client_credentials":
            digest = hashlib.sha256(form["code_verifier"].encode()).digest()
            if asked.get("code_challenge") != base64.urlsafe_b64encode(digest).decode().rstrip("="):
                return self.reply(400, {"error": "invalid_grant"})
        self.server.tokens[token := secrets.token_hex(12)] = asked.get("scope", "").split()
        return self.reply(200, {"access_token": token, "token_type": "Bearer"})


def oauth_server():
    """`tokens` has the scopes of each valid token, and `authorizations` what each visit asked for."""
    habits = {"registers": True, "challenges": True, "guards_only_calls": False, "scope_of_calls": None}
    return unruly_http("old", handler=OAuthHandler, tokens={}, authorizations={}, metadata={}, **habits)
