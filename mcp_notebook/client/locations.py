"""Tells what kind of source a user gave: a URL, a file of tools, a script or a command."""

import contextlib
import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from mcp_notebook.errors import UsageError
from mcp_notebook.text.documents import DATA_SUFFIXES
from mcp_notebook.text.values import brief

SCRIPT_SUFFIXES = {".py", ".js", ".mjs", ".ts", ".sh", ".exe", ".cmd", ".bat"}
_RUN_ELSEWHERE = {"ssh", "wsl", "kubectl"}  # where `~` is another home


def is_url(text: str) -> bool:
    return bool(re.match(r"[a-z][a-z0-9+.-]+://", text, re.IGNORECASE))


def is_location(word: str) -> bool:
    """Whether a word is a URL or a file of tools, rather than the start of a command."""
    suffix = Path(word).suffix.lower()
    if is_url(word) or suffix in DATA_SUFFIXES:
        return True
    path = expand_home(word)
    is_file = os.path.isfile(path)  # noqa: PTH113, which can raise
    is_program = is_file and (
        suffix in SCRIPT_SUFFIXES or _has_shebang(path) or shutil.which(with_home([word])[0])
    )
    return is_file and not is_program


def is_python_script(word: str, cwd: str | None = None) -> bool:
    """Whether the kernel's Python is to run it. A program with a `#!` line names its own."""
    if is_url(word) or not word.lower().endswith(".py"):
        return False
    is_bare = Path(word).name == word
    program = (
        os.name != "nt" and "\0" not in word and shutil.which(word if is_bare else Path(cwd or "", word))
    )
    return not (program and _has_shebang(Path(program)))


def with_interpreter(argv: Sequence[str], cwd: str | None) -> tuple[str, ...]:
    """A Python script's path is made absolute, so that a reload finds it after `%cd`."""
    if argv and is_python_script(argv[0], cwd) and os.path.isfile(script := Path(cwd or "", argv[0])):  # noqa: PTH113
        return (sys.executable, str(script.absolute()), *argv[1:])
    return tuple(argv)


def _has_shebang(path: Path) -> bool:
    with contextlib.suppress(OSError, ValueError), path.open("rb") as file:
        return file.read(2) == b"#!"
    return False


def expand_home(path: str | os.PathLike[str]) -> Path:
    """Unlike `Path.expanduser`, this leaves `~nobody` as it is."""
    if not isinstance(path, str | os.PathLike):
        raise UsageError(f"A file is named by a string or a Path, not by {path!r}.")
    with contextlib.suppress(RuntimeError, ValueError):
        return Path(path).expanduser()
    return Path(path)


def usable_path(given: str | os.PathLike[str]) -> Path:
    """Need not exist. Asking about a name that the system cannot hold would raise, so it is refused here."""
    path = expand_home(given)
    try:
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            path.stat()
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise UsageError(f"{brief(str(given))} cannot be used as a path: {cause}.") from error
    return path


def with_home(argv: Sequence[str]) -> tuple[str, ...]:
    """The words with a leading `~` filled in, as a shell would have."""
    if argv and Path(argv[0]).stem.lower() in _RUN_ELSEWHERE:
        return tuple(argv)
    return tuple(
        str(Path.home()) + word[1:] if word[:2] in ("~", "~/", f"~{os.sep}") else word for word in argv
    )


def command_words(line: str, cwd: Path | None, *, is_windows: bool = os.name == "nt") -> tuple[str, ...]:
    """A config's `command` may be a whole line, as in `npx -y some-server`, or a path with spaces."""

    def exists(program: str) -> bool:
        return os.path.isfile(Path(cwd or "", expand_home(program)))  # noqa: PTH113, which can raise

    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if is_windows:
        lexer.escape, lexer.quotes = "", '"'
    with contextlib.suppress(ValueError):
        program, *arguments = lexer
        is_name = not re.search(r"[/\\]", line.split()[0])
        if (is_name or line.startswith('"') or exists(program)) and not (exists(line) or shutil.which(line)):
            return (program, *arguments)
    return (line,)


def root_folders(given: Iterable[str | os.PathLike[str]]) -> tuple[Path, ...]:
    folders = tuple(usable_path(each).resolve() for each in given)
    if missing := [folder for folder in folders if not folder.is_dir()]:
        raise UsageError(f"The root {missing[0]} is not a folder.")
    return folders


def certificate_file(path: Path) -> str:
    """Its absolute path, once it is known to hold a certificate."""
    import ssl

    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(path)
    except OSError as error:
        cause = "it holds no PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
        raise UsageError(f"{path} cannot be a certificate authority's file: {cause}.") from error
    return str(path.absolute())
