"""Reads the values in one server's entry, whatever its client calls them, with their variables filled in."""

import json
import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from mcp_notebook import masking
from mcp_notebook.client.locations import expand_home
from mcp_notebook.errors import UsageError
from mcp_notebook.sources.configs.formats import ClientFormat
from mcp_notebook.sources.configs.variables import Variables, from_environment, read_env_file, variable_if_set
from mcp_notebook.text.values import Json, JsonObject, brief

# What each setting is called, by any client. No name means two things.
KEYS: Mapping[str, tuple[str, ...]] = {
    "type": ("type", "transportType", "transport"),
    "command": ("command", "cmd"),
    "env": ("env", "envs", "environment"),
    "cwd": ("cwd", "allowedDirectory"),
    "url": ("httpUrl", "url", "serverUrl", "uri", "baseUrl"),
    "headers": ("headers", "http_headers"),
    "header_variables": ("env_http_headers",),
    "ca_file": ("caBundlePath",),
    "headers_helper": ("headersHelper", "http_headers_helper"),
    "token": ("bearerToken", "bearer_token"),
    "token_variable": ("bearer_token_env_var", "bearerTokenEnvVar", "bearerTokenEnv"),
    "client_id": ("clientId", "CLIENT_ID", "client_id", "oauthClientId"),
    "client_secret": ("clientSecret", "CLIENT_SECRET", "client_secret", "oauthClientSecret"),
    "client_metadata_url": ("clientMetadataUrl",),
    "scopes": ("scopes", "scope", "oauthScopes", "oauthScope"),
    "callback_port": ("callbackPort", "callback_port", "mcp_oauth_callback_port"),
    "redirect_uri": ("redirectUri", "redirect_uri", "oauthRedirectUrl", "mcp_oauth_callback_url"),
    "grant": ("oauthGrantType",),
    "audience": ("audiences", "oauth_resource"),
    "token_endpoint": ("tokenUrl", "authServerMetadataUrl", "auth_server_metadata_url"),
}
_KIND_NAMES: dict[type, str] = {str: "text", list: "a list", dict: "an object", int: "a whole number"}


def flattened(entry: Json) -> JsonObject:
    """The entry, with what Zed, Cline and Continue nest moved to its top."""
    flat = dict(entry) if isinstance(entry, dict) else {}
    if isinstance(command := flat.get("command"), dict):
        flat |= command | {"command": command.get("path")}
    if isinstance(flat.get("transport"), dict):
        flat |= flat.pop("transport")
    if isinstance(options := flat.get("requestOptions"), dict):
        flat |= {key: value for key, value in options.items() if key != "timeout"}  # which is a socket's
    return flat


def is_launchable(entry: Json) -> bool:
    """Some entries only name what is built into their own client."""
    flat = flattened(entry)
    return any(flat.get(key) for key in (*KEYS["command"], *KEYS["url"]))


def setting(values: JsonObject, name: str, *kinds: type) -> Any:
    """The setting under any of its `KEYS`, or else an empty value of the first kind."""
    for key in KEYS.get(name, (name,)):
        if value := values.get(key):
            if not isinstance(value, kinds):
                raise UsageError(f'"{key}" must be {_KIND_NAMES[kinds[0]]}, not {brief(value)}.')
            return value
    return kinds[0]()


class Fields:
    def __init__(self, entry: JsonObject, client: ClientFormat, variables: Variables) -> None:
        self.entry = entry
        self.client = client
        self._variables = variables

    def get(self, name: str, *kinds: type) -> Any:
        return setting(self.entry, name, *kinds)

    def text(self, value: Json, expanding: tuple[str, ...] = ()) -> str:
        """In `"PATH": "${PATH}:bin"`, PATH is `expanding`, so the reference means the environment's."""
        if not isinstance(value, str):
            return json.dumps(value)
        return self._variables.expand(value, lambda name: self._own_variable(name, expanding))

    def path(self, text: str) -> Path:
        return self._variables.workspace / expand_home(self.text(text))

    @cached_property
    def env_file(self) -> Path | None:
        given = self.get("envFile", str)
        return self._variables.workspace / expand_home(self._variables.expand(given)) if given else None

    def env(self) -> dict[str, str]:
        """The variables that the entry sets or passes on, without those of its env file."""
        env = {str(name): from_environment(str(name)) for name in self.get("env_keys", list)}
        for passed in self.get("env_vars", list):  # Codex passes on those that are set
            name = str(passed.get("name") if isinstance(passed, dict) else passed)
            if (value := variable_if_set(name)) is not None:
                env[name] = value
        given = self.get("env", dict).items()
        return env | {name: self._env_value(name, value) for name, value in given if value is not None}

    def _own_variable(self, name: str, expanding: tuple[str, ...]) -> str | None:
        if name not in expanding and (value := self.get("env", dict).get(name)) is not None:
            return self._env_value(name, value, expanding)
        return read_env_file(self.env_file).get(name) if self.env_file else None

    def _env_value(self, name: str, value: Json, expanding: tuple[str, ...] = ()) -> str:
        # A small Gemini config looks like any other under `mcpServers`, so a whole `$NAME` counts there.
        is_bare = isinstance(value, str) and re.fullmatch(r"\$[A-Z_][A-Z0-9_]*", value)
        if is_bare and self.client.entries == ("mcpServers",) and variable_if_set(value[1:]) is not None:
            value = f"${{{value[1:]}}}" if "${}" in self.client.syntaxes else value
        text = self.text(value, (*expanding, name))
        masking.note_value(name, text)
        return text
