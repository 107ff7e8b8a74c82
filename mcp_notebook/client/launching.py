"""From a server's command to the program, words and variables that start it."""

import os
import re
import shutil
import sys
import sysconfig
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from mcp_notebook.client.addresses import Command
from mcp_notebook.errors import ConnectError
from mcp_notebook.masking import secrets_within

# The variables that the SDK passes on. Asking it would hold up the first server until it is imported.
_ON_UNIX = ("HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER")
_ON_WINDOWS = (
    *("APPDATA", "LOCALAPPDATA", "HOMEDRIVE", "HOMEPATH", "USERNAME", "USERPROFILE", "TEMP"),
    *("PROGRAMDATA", "PROGRAMFILES", "PROGRAMFILES(X86)", "PROGRAMW6432", "PROCESSOR_ARCHITECTURE"),
    *("COMSPEC", "PATH", "PATHEXT", "SYSTEMDRIVE", "SYSTEMROOT", "WINDIR"),
)
# These hold paths, not secrets. Where TLS is inspected, `npx` and `uvx` download nothing without them.
_CERTIFICATES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE")
_FOR_DOCKER = ("DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG", "DOCKER_CERT_PATH", "DOCKER_TLS_VERIFY")
_STEERS_DOCKER = re.compile(
    r"(DOCKER|CONTAINERS?|LD|DYLD|SSH|SSL_CERT|XDG)_.*|.*_PROXY|GO[A-Z]+|TMPDIR", re.IGNORECASE
)
_WHERE_TO_GET = {"npx": "Node.js", "node": "Node.js", "uvx": "uv", "docker": "Docker"}


class Launch(NamedTuple):
    argv: list[str]
    env: dict[str, str]
    cwd: str | None


def inherited_variables() -> dict[str, str]:
    """Those that every server gets. A value that starts with `()` is a shell function, and is left out."""
    names = _ON_WINDOWS if os.name == "nt" else _ON_UNIX
    return {name: value for name, value in os.environ.items() if name in names and not value.startswith("()")}


def launch_of(command: Command, inherited: Mapping[str, str]) -> Launch:
    """Raises `ConnectError`, whose text follows "NAME cannot start:"."""
    names = _FOR_DOCKER if command.container else _CERTIFICATES
    env = {**inherited, **{name: os.environ[name] for name in names if name in os.environ}}
    if command.container:
        argv, env, cwd = _in_container(command, command.container, env)
    else:
        # On Windows, a config's `Path` replaces our `PATH`.
        given = {name.upper() if os.name == "nt" else name: value for name, value in command.env.items()}
        argv, env, cwd = list(command.argv), env | given, command.cwd
    if cwd is not None and not Path(cwd).is_dir():
        raise ConnectError(f"the directory {cwd} does not exist.")
    if (program := _find(argv[0], env, cwd)) is None:
        raise ConnectError(f"the command {argv[0]} was not found. {_advice_for_missing(argv[0], cwd)}")
    return Launch([program, *argv[1:]], env, cwd)


def _in_container(command: Command, container: str, env: dict[str, str]) -> Launch:
    """`-e NAME` has Docker take the value from its own environment, out of sight of `ps`.

    A variable that Docker itself would obey, such as `PATH` or `DOCKER_HOST`, is spelt out instead.
    """
    options, hidden = [], {}
    for name, value in command.env.items():
        is_obeyed = name in env or name.upper() in ("HOME", "PATH") or _STEERS_DOCKER.fullmatch(name)
        if is_obeyed and not (name.upper().endswith("_PROXY") and secrets_within(value)):
            options += ["-e", f"{name}={value}"]
        else:
            options += ["-e", name]
            hidden[name] = value
    options += ["-w", command.cwd] if command.cwd else []
    return Launch(["docker", "exec", "-i", *options, container, *command.argv], env | hidden, None)


def _find(program: str, env: dict[str, str], cwd: str | None) -> str | None:
    """The program's path. On Windows this is what turns `npx` into `npx.cmd`."""
    if Path(program).name != program:
        path = Path(cwd or ".", program).absolute()
        return shutil.which(str(path)) or (str(path) if os.path.lexists(path) else None)
    # `%pip install` puts servers in the kernel's own environment, which is often not on PATH.
    # That is beside Python, but for conda on Windows it is in Scripts.
    own = os.pathsep.join([str(Path(sys.executable).parent), sysconfig.get_path("scripts")])
    return shutil.which(program, path=env.get("PATH")) or shutil.which(program, path=own)


def _advice_for_missing(program: str, cwd: str | None) -> str:
    if re.match(r"\w+=", program):
        return "Put --env before a variable."
    if cwd and Path(program).name != program and os.path.lexists(program):
        return f"Its path starts from {cwd}, where it is to run."
    if " " in program.strip() and shutil.which(program.split()[0]):
        return "Give its words one by one, not as one quoted string."
    source = _WHERE_TO_GET.get(program)
    return f"{f'Install {source}' if source else 'Check its spelling, install it'}, or give its full path."
