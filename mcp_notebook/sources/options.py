"""The options of `connect()`, the magic and the command line, and the settings that they make."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, TypeAlias, get_args

from mcp_notebook.client.addresses import HttpTransport, LiveTarget, Protocol, SignIn, Url
from mcp_notebook.client.locations import (
    certificate_file,
    expand_home,
    root_folders,
    usable_path,
)
from mcp_notebook.client.request_context import Elicitation
from mcp_notebook.client.settings import EnvFile, ServerSettings
from mcp_notebook.errors import UsageError
from mcp_notebook.sources.configs.variables import from_environment, read_env_file
from mcp_notebook.text.callbacks import refuse_async
from mcp_notebook.text.doors import option

AnyPath: TypeAlias = str | os.PathLike[str]

FOR_A_COMMAND = ("env", "passed_env", "env_file", "cwd", "container")
_FOR_SIGNING_IN = (
    "oauth",
    "keep_tokens",
    "client_id",
    "client_secret",
    "client_metadata_url",
    "assume_pkce",
    "ignore_issuer",
)
FOR_A_URL = ("headers", "transport", "ca_file", *_FOR_SIGNING_IN)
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
    headers: Mapping[str, object] | Callable[[], Mapping[str, object]] = field(default_factory=dict)
    transport: HttpTransport = "auto"
    oauth: SignIn = "auto"
    keep_tokens: bool = False
    client_id: str | None = None
    client_secret: str | None = None
    client_metadata_url: str | None = None
    assume_pkce: bool = False
    ignore_issuer: bool = False
    ca_file: AnyPath | None = None
    roots: Sequence[AnyPath] = ()
    apps: bool = False
    protocol: Protocol = "auto"
    timeout: float | None = None
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    record: AnyPath | None = None
    resume: bool = False
    infer_from: AnyPath | None = None
    restart: bool = False
    on_question: Callable[[Elicitation], Mapping[str, Any] | None] | None = None

    def __post_init__(self) -> None:
        if self.resume and not self.record:
            raise UsageError(
                f"{option('resume', True)} needs {option('record', 'FILE')}, the recording to go on with."
            )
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

    def settings_for(self, name: str, target: LiveTarget | Path, timeout: float) -> ServerSettings:
        """`timeout` holds unless these options have one."""
        settings = ServerSettings(name, target, timeout)
        return self._applied(replace(settings, env_file=self._env_file()))

    def settings_over(self, configured: ServerSettings) -> ServerSettings:
        """A config's settings for a server, as these options change them."""
        if isinstance(configured.target, Url):
            signing_in = self._given(_FOR_SIGNING_IN) | self._trust()
            if "client_id" in signing_in:  # the config's secret belongs to another client
                signing_in.setdefault("client_secret", None)
            configured = replace(configured, target=replace(configured.target, **signing_in))
        return self._applied(configured)

    def replay_settings(self, name: str, recording: Path) -> ServerSettings:
        return ServerSettings(
            name,
            recording,
            include=tuple(self.include) or None,
            exclude=tuple(self.exclude),
            apps=self.apps,
            infer_from=self._samples(),
        )

    def _samples(self) -> Path | None:
        return usable_path(self.infer_from).absolute() if self.infer_from else None

    def check_suits_config(self) -> None:
        self.refuse((*FOR_A_COMMAND, "headers"), "cannot be used with a config. Put it in the config.")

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
            apps=self.apps,
            record=self.recording,
            resume=self.resume,
            infer_from=self._samples(),
        )

    def url(self, address: str) -> Url:
        others = self._given(("transport", *_FOR_SIGNING_IN)) | self._trust()
        if callable(self.headers):
            refuse_async(self.headers, "headers")
            return Url(address, fresh_headers=self.headers, **others)
        headers = {name: value.strip() for name, value in _texts(self.headers, "header").items()}
        return Url(address, headers, **others)

    def _trust(self) -> dict[str, Any]:
        return {"ca_file": certificate_file(usable_path(self.ca_file))} if self.ca_file else {}

    def environment(self) -> dict[str, str]:
        return (read_env_file(expand_home(self.env_file)) if self.env_file else {}) | self._variables()

    def _variables(self) -> dict[str, str]:
        return {name: from_environment(name) for name in self.passed_env} | _texts(self.env, "variable")

    def _env_file(self) -> EnvFile | None:
        return EnvFile(expand_home(self.env_file).absolute(), self._variables()) if self.env_file else None

    def _given(self, settings: Sequence[str]) -> dict[str, Any]:
        return {name: value for name in settings if (value := getattr(self, name)) and value != "auto"}

    def refuse(self, settings: Sequence[str], reason: str) -> None:
        for setting in self._given(settings):
            raise UsageError(f"The setting {setting.removeprefix('passed_')} {reason}")


def _texts(values: Mapping[str, object], noun: str) -> dict[str, str]:
    if unset := [name for name, value in values.items() if value is None]:
        raise UsageError(f"The {noun} {unset[0]} is None. Give it a value, or leave it out.")
    return {name: str(value) for name, value in values.items()}


NO_OPTIONS = ConnectOptions()
