"""The URL, headers and sign-in of a remote server's entry."""

import re

from mcp_notebook.client.addresses import HttpTransport, Url
from mcp_notebook.client.locations import certificate_file
from mcp_notebook.errors import UsageError
from mcp_notebook.sources.configs.fields import KEYS, Fields, setting
from mcp_notebook.sources.configs.server_rules import Layers, check_keys, unsupported
from mcp_notebook.sources.configs.variables import from_environment, variable_if_set
from mcp_notebook.text.values import Json, JsonObject, brief

_VARIABLE = re.compile(r"\$\{\s*(?P<braced>\w+)\s*\}|\$(?P<bare>\w+)")
_CODEX_DEFAULTS = ("mcp_oauth_callback_port", "mcp_oauth_callback_url")


def remote_target(fields: Fields, layers: Layers) -> Url:
    url = _text(fields, fields.get("url", str))
    authority = fields.text(fields.get("ca_file", str))
    ca_file = certificate_file(fields.path(authority)) if authority else None
    return Url(url, _headers(fields), _transport(fields), ca_file=ca_file, **_sign_in(fields, layers, url))


def _text(fields: Fields, value: Json) -> str:
    if not (fields.client.fills_own_variables and isinstance(value, str) and "$" in value):
        return fields.text(value)
    env = fields.env()

    def replacement(match: re.Match[str]) -> str:
        if match["braced"] and match["braced"] not in env:
            raise UsageError(f'{match[0]} is not one of its variables. Add it to "envs" or "env_keys".')
        return env.get(match["braced"] or match["bare"], match[0])

    return _VARIABLE.sub(replacement, value)


def _transport(fields: Fields) -> HttpTransport:
    declared = fields.get("type", str).lower()
    if declared == "sse":
        return "sse"
    if declared.startswith("streamable") or "httpUrl" in fields.entry:
        return "http"
    return "auto" if declared else fields.client.bare_url


def _headers(fields: Fields) -> dict[str, str]:
    given = fields.get("headers", dict).items()
    headers = {name: _text(fields, value).strip() for name, value in given if value is not None}
    for name, variable in fields.get("header_variables", dict).items():  # Codex sends those that are set
        if value := (variable_if_set(str(variable)) or "").strip():
            headers[name] = value
    variable = fields.get("token_variable", str)
    if token := from_environment(variable) if variable else fields.text(fields.get("token", str)):
        headers["Authorization"] = f"Bearer {token}"
    return headers


def _sign_in(fields: Fields, layers: Layers, url: str) -> JsonObject:
    """The fields of a `Url`, from the entry and its `oauth` or `auth`."""
    given = _oauth_settings(fields.entry)
    if fields.entry.get("oauth") is False or given.get("enabled") is False:
        return {"oauth": "off"}
    given = fields.entry | given
    if not (setting(given, "callback_port", int) or setting(given, "redirect_uri", str)):
        given |= {key: value for key in _CODEX_DEFAULTS for value in layers.values(key)}
    _check_discovery_suffices(given, url)
    scopes = setting(given, "scopes", list, str)
    texts = {
        name: fields.text(setting(given, name, str, int)) or None
        for name in ("client_id", "client_secret", "client_metadata_url")
    }
    return texts | {
        "oauth": "client-credentials" if setting(given, "grant", str) == "client_credentials" else "auto",
        "scopes": tuple(fields.text(scopes).split() if isinstance(scopes, str) else map(fields.text, scopes)),
        "redirect_uri": _redirect_uri(fields, given),
    }


def _redirect_uri(fields: Fields, given: JsonObject) -> str | None:
    if uri := fields.text(setting(given, "redirect_uri", str)):
        if not re.fullmatch(r"https?://[^\s/{}]+[^\s{}]*", uri):
            raise UsageError(
                f"The OAuth redirect address must be an http:// or https:// URL, not {brief(uri)}."
            )
        return uri
    if not 0 <= (port := setting(given, "callback_port", int)) < 2**16:
        raise UsageError(f"The OAuth callback port must be a port number, not {brief(port)}.")
    return f"http://localhost:{port}/callback" if port else None


def _oauth_settings(entry: JsonObject) -> JsonObject:
    if entry.get("authProviderType") not in (None, "dynamic_discovery"):
        raise unsupported('signs in by its "authProviderType"')
    nested: JsonObject = {}
    for key in ("auth", "oauth"):
        if isinstance(value := entry.get(key), dict):
            nested |= value
        elif value and value not in (True, "oauth"):
            raise unsupported(f'sets "{key}" to something other than OAuth')
    check_keys(nested)
    return nested


def _check_discovery_suffices(given: JsonObject, url: str) -> None:
    """We ask the server where to sign in, and for a token that is for its own URL."""
    for key in KEYS["token_endpoint"]:
        if given.get(key) and setting(given, "client_secret", str, int):
            raise unsupported(f'sends its client secret only to the provider in "{key}"')
    for key in KEYS["audience"]:
        if given.get(key) and given[key] not in (url, [url]):
            raise unsupported(f'asks for a token for another resource, in "{key}"')
