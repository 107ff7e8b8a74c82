"""The options of `connect()`, the magic and the command line, and the settings that they make."""

import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, TypeAlias, get_args

from mcp_notebook.api import session
from mcp_notebook.catalog.selection import filter_matches
from mcp_notebook.client.addresses import Command, HttpTransport, InProcess, LiveTarget, Protocol, SignIn, Url
from mcp_notebook.client.locations import (
    expand_home,
    is_location,
    is_url,
    root_folders,
    usable_path,
    with_interpreter,
)
from mcp_notebook.client.settings import EnvFile, ServerSettings
from mcp_notebook.errors import ConnectError, UsageError
from mcp_notebook.session.server import Server
from mcp_notebook.sources.configs.variables import from_environment, read_env_file
from mcp_notebook.sources.local.objects import in_process
from mcp_notebook.text.names import suggestion

AnyPath: TypeAlias = str | os.PathLike[str]

_FOR_A_COMMAND = ("env", "passed_env", "env_file", "cwd", "container")
_FOR_SIGNING_IN = ("oauth", "keep_tokens", "client_id", "client_secret", "client_metadata_url")
_FOR_A_URL = ("headers", "transport", *_FOR_SIGNING_IN)
_CHOICES = {"transport": HttpTransport, "oauth": SignIn, "protocol": Protocol}


@dataclass(frozen=True, kw_only=True, repr=False)
class ConnectOptions:
    """As the user gave them. No variable or file is read until settings are made."""

    env: Mapping[str, object] = field(default_factory=dict)
    passed_env: Sequence[str] = ()
    """The variables of our own environment that a command gets too."""
    env_file: AnyPath | None = None
    cwd: AnyPath | None = None
    container: str | None = None
    headers: Mapping[str, object] = field(default_factory=dict)
    transport: HttpTransport = "auto"
    oauth: SignIn = "auto"
    keep_tokens: bool = False
    client_id: str | None = None
    client_secret: str | None = None
    client_metadata_url: str | None = None
    roots: Sequence[AnyPath] = ()
    protocol: Protocol = "auto"
    timeout: float | None = None
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    record: AnyPath | None = None
    resume: bool = False
    restart: bool = False

    def __post_init__(self) -> None:
        if self.resume and not self.record:
            raise UsageError("--resume needs --record FILE, the recording to go on with.")
        for setting, kind in _CHOICES.items():
            if (value := getattr(self, setting)) not in get_args(kind):
                raise UsageError(f"{setting} is one of {', '.join(get_args(kind))}, not {value!r}.")

    @classmethod
    def among(cls, values: Mapping[str, Any]) -> "ConnectOptions":
        """From the values that have an option's name, and are not `None`."""
        return cls(**{f.name: values[f.name] for f in fields(cls) if values.get(f.name) is not None})

    @property
    def recording(self) -> Path | None:
        return usable_path(self.record).absolute() if self.record else None

    def settings_for(self, name: str, source: object) -> ServerSettings:
        """`source` is a URL, a file's path, a command's words, or a server in this process."""
        settings = ServerSettings(name, self._target(source), session.timeout)
        return self._applied(replace(settings, env_file=self._env_file()))

    def settings_over(self, configured: ServerSettings) -> ServerSettings:
        """A config's settings for a server, as these options change them."""
        if isinstance(configured.target, Url):
            signing_in = self._given(_FOR_SIGNING_IN)
            if "client_id" in signing_in:  # the config's secret belongs to another client
                signing_in.setdefault("client_secret", None)
            configured = replace(configured, target=replace(configured.target, **signing_in))
        return self._applied(configured)

    def replay_settings(self, name: str, recording: Path) -> ServerSettings:
        return ServerSettings(
            name, recording, include=tuple(self.include) or None, exclude=tuple(self.exclude)
        )

    def check_suits_config(self) -> None:
        self._refuse((*_FOR_A_COMMAND, "headers"), "cannot be used with a config. Put it in the config.")

    def check_filters(self, *servers: Server) -> None:
        """A misspelt `--exclude` would leave in the very tool that was meant to be kept out."""
        tools = [(server, name) for server in servers for name in server.served]
        for option, patterns in (("--include", self.include), ("--exclude", self.exclude)):
            for pattern in patterns:
                if not any(filter_matches(pattern, each.name, name, each.served) for each, name in tools):
                    advice = suggestion(pattern.rpartition(".")[2], (name for _, name in tools))
                    names = " or ".join(server.name for server in servers)
                    raise UsageError(f"{option} {pattern} matches no tool of {names}. {advice}")

    def _applied(self, settings: ServerSettings) -> ServerSettings:
        if self.record and isinstance(settings.target, Path):
            raise UsageError(f"{settings.target} is a file, so there are no live calls to record.")
        if self.timeout is not None:
            settings = replace(settings, timeout=self.timeout, start_timeout=None)
        return replace(
            settings.in_this_folder(),
            protocol=self.protocol,
            include=tuple(self.include) or settings.include,
            exclude=(*settings.exclude, *self.exclude),
            roots=root_folders(self.roots),
            record=self.recording,
            resume=self.resume,
        )

    def _target(self, source: object) -> LiveTarget | Path:
        if isinstance(source, str) and is_url(source):
            self._refuse(_FOR_A_COMMAND, "is for a command, and this server is not one.")
            headers = {name: value.strip() for name, value in _texts(self.headers, "header").items()}
            return Url(source, headers, **self._given(("transport", *_FOR_SIGNING_IN)))
        self._refuse(_FOR_A_URL, "is for a URL, and this server is not one.")
        if isinstance(source, list | tuple):
            return self._command(list(map(str, source)))
        if isinstance(source, str | os.PathLike):
            _check_is_no_command(path := str(expand_home(source)), self.cwd)
            if path.lower().endswith(".py"):
                return self._command([path if self.container else self._script(path)])
        self._refuse(_FOR_A_COMMAND, "is for a command, and this server is not one.")
        if isinstance(source, str | os.PathLike):
            if not os.path.exists(path):  # noqa: PTH110, which can raise
                raise ConnectError(f"{path} does not exist. Paths start from {Path.cwd()}.")
            return Path(path).absolute()
        if target := source if isinstance(source, InProcess) else in_process(source):
            return target
        raise UsageError(
            "Say where the server is: a command as a list, a URL, a file, a server object or a config."
        )

    def _script(self, path: str) -> str:
        script = usable_path(expand_home(self.cwd or "") / path).absolute()
        if script.is_file():
            return str(script)
        if shutil.which(path):
            return path
        raise ConnectError(f"{path} does not exist. Paths start from {self.cwd or Path.cwd()}.")

    def _command(self, argv: Sequence[str]) -> Command:
        env = (read_env_file(expand_home(self.env_file)) if self.env_file else {}) | self._variables()
        if self.container:
            return Command(tuple(argv), env, str(self.cwd) if self.cwd else None, self.container)
        cwd = str(usable_path(self.cwd).absolute()) if self.cwd else None
        return Command(with_interpreter(argv, cwd), env, cwd)

    def _variables(self) -> dict[str, str]:
        return {name: from_environment(name) for name in self.passed_env} | _texts(self.env, "variable")

    def _env_file(self) -> EnvFile | None:
        return EnvFile(expand_home(self.env_file).absolute(), self._variables()) if self.env_file else None

    def _given(self, settings: Sequence[str]) -> dict[str, Any]:
        return {name: value for name in settings if (value := getattr(self, name)) and value != "auto"}

    def _refuse(self, settings: Sequence[str], reason: str) -> None:
        for setting in self._given(settings):
            raise UsageError(f"The setting {setting.removeprefix('passed_')} {reason}")


def _texts(values: Mapping[str, object], noun: str) -> dict[str, str]:
    if unset := [name for name, value in values.items() if value is None]:
        raise UsageError(f"The {noun} {unset[0]} is None. Give it a value, or leave it out.")
    return {name: str(value) for name, value in values.items()}


def _check_is_no_command(text: str, cwd: AnyPath | None) -> None:
    """One string is a file's path, and people pass a whole command in it."""
    program, *arguments = text.split() or [""]
    if "\0" in text or os.path.exists(expand_home(cwd or "") / text):  # noqa: PTH110
        return
    if shutil.which(program) or (arguments and not is_location(text)):
        raise ConnectError(
            f"There is no file {text}. For a command, pass a list of its words: {[program, *arguments]}"
        )
