"""What a source is: a connected server's name, a file, a URL, a command, or a server in this process."""

import os
import re
import shutil
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import overload
from urllib.parse import urlsplit

from mcp_notebook.catalog.selection import find_server
from mcp_notebook.client.addresses import Command, InProcess, LiveTarget, Url
from mcp_notebook.client.locations import (
    expand_home,
    is_location,
    is_url,
    usable_path,
    with_home,
    with_interpreter,
)
from mcp_notebook.errors import ConnectError, UnknownName, UsageError
from mcp_notebook.sources.local.definitions import holds_definitions, serving_definitions
from mcp_notebook.sources.local.objects import in_process
from mcp_notebook.sources.options import FOR_A_COMMAND, FOR_A_URL, NO_OPTIONS, AnyPath, ConnectOptions
from mcp_notebook.text.doors import by_door, current_door


@dataclass(frozen=True, slots=True)
class Attached:
    """A server that is connected already."""

    name: str


@overload
def resolve_source(source: object, options: ConnectOptions = ...) -> LiveTarget | Path: ...
@overload
def resolve_source(source: object, *, attached: Collection[str]) -> LiveTarget | Path | Attached: ...
def resolve_source(
    source: object, options: ConnectOptions = NO_OPTIONS, *, attached: Collection[str] | None = None
) -> LiveTarget | Path | Attached:
    """A list is a command's words or tool definitions, a `.py` file a server, and any other file tools.

    Where a connected server will do, `attached` has their names, which come before a file's.
    """
    if isinstance(source, Command | Url):
        return source
    if attached is not None and isinstance(source, str):
        try:
            return Attached(find_server(source, list(attached)))
        except UnknownName:
            if not (Path(source).suffix or is_url(source) or " " in source or usable_path(source).is_file()):
                raise
    if isinstance(source, str) and is_url(source):
        options.refuse(FOR_A_COMMAND, "is for a command, and this server is not one.")
        return options.url(source)
    options.refuse(FOR_A_URL, "is for a URL, and this server is not one.")
    if isinstance(source, list | tuple) and not holds_definitions(source):
        if any(map(callable, source)):
            raise UsageError(
                "A list holds a command's words, or tool definitions. Serve a function with @tool."
            )
        words = list(map(str, source))
        return _command(words if options.container else with_home(words), options)
    path = str(expand_home(source)) if isinstance(source, str | os.PathLike) else None
    if path is not None:
        _check_is_no_command(path, options.cwd)
        if path.lower().endswith(".py"):
            return _command([path if options.container else _script(path, options.cwd)], options)
    options.refuse(FOR_A_COMMAND, "is for a command, and this server is not one.")
    return _object(source) if path is None else _file(path)


def default_name(source: object) -> str:
    """A file's stem, or a URL's domain."""
    if isinstance(source, str | Path) and not is_url(str(source)):
        return Path(source).stem or "server"
    with suppress(ValueError):
        labels = (urlsplit(source).hostname or "").split(".") if isinstance(source, str) else []
        if labels[1:] and re.match("[a-z]", labels[-2]):
            return labels[-2]
    return "server"


def _command(argv: Sequence[str], options: ConnectOptions) -> Command:
    if options.container:
        return Command(
            tuple(argv), options.environment(), str(options.cwd) if options.cwd else None, options.container
        )
    cwd = str(usable_path(options.cwd).absolute()) if options.cwd else None
    return Command(with_interpreter(argv, cwd), options.environment(), cwd)


def _script(path: str, cwd: AnyPath | None) -> str:
    script = usable_path(expand_home(cwd or "") / path).absolute()
    if script.is_file():
        return str(script)
    if shutil.which(path):
        return path
    raise ConnectError(f"{path} does not exist. Paths start from {cwd or Path.cwd()}.")


def _file(path: str) -> Path:
    if not os.path.exists(path):  # noqa: PTH110, since Path.exists can raise
        raise ConnectError(f"{path} does not exist. Paths start from {Path.cwd()}.")
    return Path(path).absolute()


def _object(source: object) -> InProcess:
    if target := source if isinstance(source, InProcess) else in_process(source):
        return target
    if holds_definitions(source):
        return serving_definitions(source)
    raise UsageError(
        "Say where the server is: a command as a list, a URL, a file, a server object, "
        "a list of tool definitions or a config."
    )


def _check_is_no_command(text: str, cwd: AnyPath | None) -> None:
    """One string is a file's path, and people pass a whole command in it."""
    program, *arguments = text.split() or [""]
    if "\0" in text:
        return
    exists = os.path.exists(expand_home(cwd or "") / text)  # noqa: PTH110
    if exists:
        is_command = bool(shutil.which(text)) and not (is_location(text) or text.lower().endswith(".py"))
    else:
        is_command = bool(shutil.which(program) or (arguments and not is_location(text)))
    if is_command:
        advice = by_door(
            f"For a command, pass a list of its words: {[program, *arguments]}",
            "A command is given to %mcp_connect, without quotes around it.",
            "A server's command goes at the very end, after --.",
        )
        error = UsageError if current_door() == "command" else ConnectError
        what = f"{text} is a program, not a file of tools" if exists else f"There is no file {text}"
        raise error(f"{what}. {advice}")
