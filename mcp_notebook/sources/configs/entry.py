"""One server's entry in a config, turned to its settings."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mcp_notebook.client.addresses import Command, Url
from mcp_notebook.client.locations import command_words, with_home
from mcp_notebook.client.settings import EnvFile, ServerSettings
from mcp_notebook.errors import UsageError
from mcp_notebook.sources.configs.fields import Fields, flattened, is_launchable
from mcp_notebook.sources.configs.formats import ClientFormat
from mcp_notebook.sources.configs.headers_helper import run_headers_helper
from mcp_notebook.sources.configs.remote import remote_target
from mcp_notebook.sources.configs.server_rules import Layers, Restrictions, at
from mcp_notebook.sources.configs.tool_rules import tool_filters
from mcp_notebook.sources.configs.variables import Variables, read_env_file
from mcp_notebook.text.values import Json, JsonObject, brief

# Each dotted path, with its unit in seconds.
_CALL_TIMEOUTS = {"tool_timeout_sec": 1, "timeout.execution": 0.001}
_START_TIMEOUTS = {
    "startup_timeout_sec": 1,
    "startup_timeout_ms": 0.001,
    "timeout.startup": 0.001,
    "connectionTimeout": 0.001,
}


class Entry:
    """A command runs in its `project`, if it has one. `layers` are the settings around the entry."""

    def __init__(
        self,
        name: str,
        entry: Json,
        client: ClientFormat,
        variables: Variables,
        project: Path | None,
        layers: Sequence[JsonObject],
    ) -> None:
        self.name = name
        self._fields = Fields(flattened(entry), client, variables)
        self._variables = variables
        self._project = project
        self._layers = Layers(layers)
        self._restrictions = Restrictions(name, self._fields.entry, self._layers)
        self.denied_by = self._restrictions.denied_by
        self.is_disabled = self._restrictions.is_disabled
        self.is_launchable = is_launchable(entry)

    def reason_to_skip(self, *, is_named: bool) -> str | None:
        """Follows the word "it". A denied server that is named is not skipped: `settings` refuses it."""
        if not self.is_launchable:
            return "has no command or URL"
        if self.denied_by and not is_named:
            return f'is denied by "{self.denied_by}" in its client\'s settings'
        return "is disabled. Name it to start it anyway" if self.is_disabled and not is_named else None

    def settings(self, default_timeout: float) -> ServerSettings:
        """Reads variables and files, and may ask the user. Raises if the server must not start."""
        fields = self._fields
        is_command = fields.get("type", str) in ("stdio", "local") or not fields.get("url", str)
        self._restrictions.check_entry(is_command=is_command)
        include, exclude = tool_filters(self.name, fields.entry, self._layers)
        env_file = EnvFile(fields.env_file, fields.env()) if is_command and fields.env_file else None
        target = self._command(env_file) if is_command else remote_target(fields, self._layers)
        self._restrictions.check_target(target)
        return ServerSettings(
            self.name,
            self._with_helper_headers(target) if isinstance(target, Url) else target,
            timeout=self._seconds(_CALL_TIMEOUTS) or self._plain_timeout() or default_timeout,
            start_timeout=self._seconds(_START_TIMEOUTS),
            include=include,
            exclude=exclude,
            env_file=env_file,
            config_files=tuple(self._variables.included),
        )

    def _with_helper_headers(self, target: Url) -> Url:
        if not (command := self._fields.get("headers_helper", str)):
            return target
        printed = run_headers_helper(command, self.name, target.url, self._project)
        overridden = {name.lower() for name in printed}
        kept = {name: value for name, value in target.headers.items() if name.lower() not in overridden}
        return replace(target, headers=kept | printed)

    def _seconds(self, units: dict[str, float]) -> float | None:
        for path, unit in units.items():
            if value := at(self._fields.entry, path):
                try:
                    return float(value) * unit
                except (TypeError, ValueError, OverflowError) as error:
                    raise UsageError(f'"{path}" must be a number, not {brief(value)}.') from error
        return None

    def _plain_timeout(self) -> float | None:
        if isinstance(self._fields.entry.get("timeout"), dict) or not (
            number := self._seconds({"timeout": 1})
        ):
            return None
        return number * (self._fields.client.timeout_unit or (0.001 if number >= 1000 else 1))

    def _command(self, env_file: EnvFile | None) -> Command:
        fields = self._fields
        env = read_env_file(env_file.path) | env_file.overrides if env_file else fields.env()
        given = fields.get("cwd", str)
        if fields.entry.get("connectionMethod") == "docker-exec":
            if not (container := fields.text(fields.get("containerId", str))):
                raise UsageError('"docker-exec" needs a "containerId".')
            return Command(self._words(None), env, fields.text(given) or None, container)
        cwd = fields.path(given) if given else self._project
        return Command(with_home(self._words(cwd)), env, str(cwd) if cwd else None)

    def _words(self, cwd: Path | None) -> tuple[str, ...]:
        command, arguments = self._fields.get("command", str, list), self._fields.get("args", list)
        if isinstance(command, str) and not arguments:
            return command_words(self._fields.text(command), cwd)
        words = [*(command if isinstance(command, list) else [command]), *arguments]
        return tuple(map(self._fields.text, words))
