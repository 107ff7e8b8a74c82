"""Everything needed to connect one server. Equal settings mean the same server."""

import math
import os
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

from mcp_notebook.catalog.selection import filter_matches
from mcp_notebook.client.addresses import Command, LiveTarget, Protocol, Url
from mcp_notebook.errors import UsageError
from mcp_notebook.text.values import Json

DEFAULT_TIMEOUT = 60.0


@dataclass(frozen=True, repr=False)
class EnvFile:
    path: Path
    overrides: dict[str, str]
    """The variables that were given beside the file."""


@dataclass(frozen=True, repr=False)
class ServerSettings:
    name: str
    target: LiveTarget | Path
    timeout: float = DEFAULT_TIMEOUT
    start_timeout: float | None = None
    protocol: Protocol = "auto"
    include: tuple[str, ...] | None = None
    exclude: tuple[str, ...] = ()
    roots: tuple[Path, ...] = ()
    """The absolute folders that are offered to a server which asks for them."""
    apps: bool = False
    """Whether the server is told that we host MCP Apps."""
    record: Path | None = None
    """The snapshot that each call is written to."""
    resume: bool = False
    """Whether the calls that succeeded in that snapshot are answered from it."""
    infer_from: Path | None = None
    """The snapshot whose calls give result types to the tools that declare none."""
    env_file: EnvFile | None = field(default=None, compare=False)
    """Where a command's variables came from, so that a reload can read them again."""
    config_files: tuple[Path, ...] = field(default=(), compare=False)
    """Its config, and the files that the config takes values from."""
    has_default_cwd: bool = field(default=False, compare=False)
    """Whether a command's folder is only where the kernel was when it connected."""

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and self.name.strip() and self.name.isprintable()):
            raise UsageError(f"{self.name!r} cannot be a server's name. Use a short word.")
        check_timeout(self.timeout)
        check_timeout(self.connect_timeout)

    @property
    def connect_timeout(self) -> float:
        return self.start_timeout or self.timeout

    def in_this_folder(self) -> "ServerSettings":
        """A command with no folder of its own stays in the present one, whatever `%cd` does later."""
        if not isinstance(self.target, Command) or self.target.cwd or self.target.container:
            return self
        return replace(self, target=replace(self.target, cwd=str(Path.cwd())), has_default_cwd=True)

    def on_this_machine(self) -> "ServerSettings":
        """For an executor's worker, which may not have the kernel's folder."""
        if not (self.has_default_cwd and isinstance(self.target, Command)):
            return self
        is_here = Path(self.target.cwd or "").is_dir()
        return self if is_here else replace(self, target=replace(self.target, cwd=None))

    def all_files(self) -> list[Path]:
        """Every file that connecting reads or writes."""
        others = (
            self.env_file.path if self.env_file else None,
            Path(self.target.ca_file) if isinstance(self.target, Url) and self.target.ca_file else None,
            self.record,
            self.infer_from,
        )
        return [*self.files(), *self.config_files, *filter(None, others)]

    def files(self) -> list[Path]:
        """The files that it is read from, or that its command names."""
        if isinstance(self.target, Command):
            named = (Path(self.target.cwd or "", word) for word in self.target.argv)
            return list(filter(os.path.isfile, named))  # which takes a word too long for a name
        return [self.target] if isinstance(self.target, Path) else []

    def admits(self, definition: Json, served: Collection[str] = ()) -> bool:
        """`served` names all of the server's tools."""
        name = definition.get("name") if isinstance(definition, dict) else None
        if not isinstance(name, str):
            return True  # so that it is reported

        def is_among(patterns: tuple[str, ...]) -> bool:
            return any(filter_matches(pattern, self.name, name, served) for pattern in patterns)

        return (self.include is None or is_among(self.include)) and not is_among(self.exclude)


def check_timeout(seconds: object) -> None:
    if not (isinstance(seconds, int | float) and 0 < seconds < math.inf):
        raise UsageError(f"A timeout is a number of seconds above 0, not {seconds!r}.")
