"""One server's entry in a config, turned to its settings."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mcp_notebook.client.addresses import Command, HttpTransport, Url
from mcp_notebook.client.locations import command_words, expand_home, with_home
from mcp_notebook.client.settings import EnvFile, ServerSettings
from mcp_notebook.errors import UsageError
from mcp_notebook.sources.configs.dialects import KEYS, Dialect, is_launchable
from mcp_notebook.sources.configs.restrictions import Restrictions
from mcp_notebook.sources.configs.variables import Variables, from_environment, read_env_file
from mcp_notebook.text.values import Json, JsonObject, brief

_KIND_NAMES: dict[type, str] = {str: "text", list: "a list", dict: "an object", int: "a whole number"}


class Entry:
    """A command runs in its `project`, if it has one. `context` is the settings around the entry."""

    def __init__(
        self,
        name: str,
        entry: Json,
        dialect: Dialect,
        variables: Variables,
        project: Path | None,
        context: Sequence[JsonObject],
    ) -> None:
        self.name = name
        self._entry: JsonObject = entry if isinstance(entry, dict) else {}
        if isinstance(nested := self._entry.get("command"), dict):  # Zed's older layout
            self._entry = self._entry | nested | {"command": nested.get("path")}
        self._dialect = dialect
        self._variables = variables
        self._project = project
        self._restrictions = Restrictions(name, self._entry, context)
        self.is_disabled = self._restrictions.is_disabled
        self.is_launchable = is_launchable(self._entry)

    def settings(self, default_timeout: float) -> ServerSettings:
        """Reads variables and files, and may ask the user."""
        is_local = self._entry.get("type") in ("stdio", "local") or not self._get("url", str)
        timeout = self._seconds("tool_timeout_sec", 1) or self._seconds("timeout", self._dialect.timeout_unit)
        include, exclude = self._restrictions.tool_filters()
        env_file = self._env_file() if is_local else None
        return ServerSettings(
            self.name,
            self._command(env_file) if is_local else self._url(),
            timeout=timeout or default_timeout,
            start_timeout=self._seconds("startup_timeout_sec", 1)
            or self._seconds("startup_timeout_ms", 0.001),
            include=include,
            exclude=exclude,
            env_file=env_file,
        )

    def _get(self, setting: str, *kinds: type, within: JsonObject | None = None) -> Any:
        for key in KEYS.get(setting, (setting,)):
            if value := (self._entry if within is None else within).get(key):
                if not isinstance(value, kinds):
                    raise UsageError(f'"{key}" must be {_KIND_NAMES[kinds[0]]}, not {brief(value)}.')
                return value
        return kinds[0]()

    def _text(self, value: Json) -> str:
        return self._variables.expand(value) if isinstance(value, str) else json.dumps(value)

    def _path(self, text: str) -> Path:
        return self._variables.workspace / expand_home(self._text(text))

    def _seconds(self, key: str, unit: float | None) -> float | None:
        if not (value := self._entry.get(key)):
            return None
        try:
            number = float(value)
        except (TypeError, ValueError, OverflowError) as error:
            raise UsageError(f'"{key}" must be a number, not {brief(value)}.') from error
        return number * (unit or (0.001 if number >= 1000 else 1))

    def _command(self, env_file: EnvFile | None) -> Command:
        self._restrictions.check_command()
        env = read_env_file(env_file.path) | env_file.overrides if env_file else self._env()
        given = self._get("cwd", str)
        if self._entry.get("connectionMethod") == "docker-exec":
            if not (container := self._text(self._get("containerId", str))):
                raise UsageError('"docker-exec" needs a "containerId".')
            return Command(self._words(None), env, self._text(given) or None, container)
        cwd = self._path(given) if given else self._project
        return Command(with_home(self._words(cwd)), env, str(cwd) if cwd else None)

    def _words(self, cwd: Path | None) -> tuple[str, ...]:
        command, arguments = self._get("command", str, list), self._get("args", list)
        if isinstance(command, str) and not arguments:
            return command_words(self._text(command), cwd)
        return tuple(map(self._text, [*(command if isinstance(command, list) else [command]), *arguments]))

    def _env_file(self) -> EnvFile | None:
        return EnvFile(self._path(file), self._env()) if (file := self._get("envFile", str)) else None

    def _env(self) -> dict[str, str]:
        env = {}
        for passed in self._get("passed", list):
            name = str(passed.get("name") if isinstance(passed, dict) else passed)
            env[name] = from_environment(name)
        given = self._get("env", dict)
        return env | {name: self._env_value(value) for name, value in given.items() if value is not None}

    def _env_value(self, value: Json) -> str:
        """A small Gemini config looks like any other, so a whole `$NAME` that is set counts anywhere."""
        named = re.fullmatch(r"\$([A-Z_][A-Z0-9_]*)", value) if isinstance(value, str) else None
        if named and named[1] in os.environ and self._dialect.entries == ("mcpServers",):
            return from_environment(named[1])
        return self._text(value)

    def _url(self) -> Url:
        declared = str(self._entry.get("type", "")).lower()
        transport: HttpTransport = "auto" if declared else self._dialect.bare_url
        if declared == "sse":
            transport = "sse"
        elif declared.startswith("streamable") or "httpUrl" in self._entry:
            transport = "http"
        return Url(self._text(self._get("url", str)), self._headers(), transport, **self._sign_in())

    def _headers(self) -> dict[str, str]:
        given, by_variable = self._get("headers", dict), self._get("env_http_headers", dict)
        headers = {name: self._text(value) for name, value in given.items() if value is not None}
        headers |= {name: from_environment(str(variable)) for name, variable in by_variable.items()}
        variable = self._get("token_variable", str)
        if token := from_environment(variable) if variable else self._text(self._get("token", str)):
            headers["Authorization"] = f"Bearer {token}"
        return headers

    def _sign_in(self) -> JsonObject:
        """The fields of a `Url`, from the entry's `oauth` or `auth`."""
        if self._entry.get("oauth") is False:
            return {"oauth": "off"}
        given = {key: self._entry.get(key) for key in ("scopes", "oauthClientId", "oauthClientSecret")}
        for key in ("auth", "oauth"):
            given |= nested if isinstance(nested := self._entry.get(key), dict) else {}
        scopes = self._get("scopes", list, str, within=given)
        port = self._get("callbackPort", int, within=given)
        if not 0 <= port < 2**16:
            raise UsageError(f'"callbackPort" must be a port number, not {brief(port)}.')
        client = {
            field: self._text(self._get(field, str, int, within=given)) or None
            for field in ("client_id", "client_secret", "client_metadata_url")
        }
        listed = scopes.split() if isinstance(scopes, str) else scopes
        return client | {"scopes": tuple(map(self._text, listed)), "callback_port": port or None}
