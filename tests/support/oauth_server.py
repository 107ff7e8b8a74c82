"""An MCP server behind OAuth, which is its own authorization server: discovery, registration and PKCE."""

import base64
import hashlib
import json
import secrets
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.support.http_servers import UnrulyHandler, unruly_http


class OAuthHandler(UnrulyHandler):
    def do_GET(self):
        url, address = self.server.url, urlsplit(self.path)
        if address.path.startswith("/.well-known/oauth-protected-resource"):
            self.reply(200, {"resource": f"{url}/mcp", "authorization_servers": [url]})
        elif address.path == "/.well-known/oauth-authorization-server":
            endpoints = {
                f"{name}_endpoint": f"{url}/{name}" for name in ("authorization", "token", "registration")
            }
            supported = {"response_types_supported": ["code"], "code_challenge_methods_supported": ["S256"]}
            self.reply(
                200,
                {"issuer": url, "token_endpoint_auth_methods_supported": ["none"]} | endpoints | supported,
            )
        elif address.path == "/authorization":
            asked, code = dict(parse_qsl(address.query)), secrets.token_hex(8)
            self.server.challenges[code] = asked["code_challenge"]
            answer = urlencode({"code": code, "state": asked["state"]})
            self.reply(302, headers={"location": f"{asked['redirect_uri']}?{answer}"})
        else:
            self.reply(405)

    def do_POST(self):
        if self.path == "/registration":
            self.reply(201, json.loads(self.body()) | {"client_id": "notebook"})
        elif self.path == "/token":
            self.issue_token(dict(parse_qsl(self.body().decode())))
        elif self.headers.get("authorization", "").removeprefix("Bearer ") in self.server.tokens:
            super().do_POST()
        else:
            self.body()
            metadata = f"{self.server.url}/.well-known/oauth-protected-resource/mcp"
            self.reply(401, headers={"www-authenticate": f'Bearer resource_metadata="{metadata}"'})

    def issue_token(self, form):
        digest = hashlib.sha256(form["code_verifier"].encode()).digest()
        if self.server.challenges.pop(form["code"], None) != base64.urlsafe_b64encode(digest).decode().rstrip(
            "="
        ):
            return self.reply(400, {"error": "invalid_grant"})
        self.server.tokens.append(secrets.token_hex(12))
        return self.reply(200, {"access_token": self.server.tokens[-1], "token_type": "Bearer"})


def oauth_server():
    return unruly_http("old", handler=OAuthHandler, tokens=[], challenges={})
