"""`-o FILE`."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from mcp_notebook.client.locations import expand_home, usable_path
from mcp_notebook.commands.command import output_file
from mcp_notebook.commands.grammar import Options
from mcp_notebook.errors import UsageError
from mcp_notebook.session.session import Session
from mcp_notebook.snapshots import snapshot
from mcp_notebook.sources.configs.config import is_config
from mcp_notebook.targets.python.module import HEADER_START
from mcp_notebook.text.documents import DATA_SUFFIXES, read_document
from mcp_notebook.text.files import read_text, write_atomically


def check_output(session: Session, options: Options, operands: Sequence[object]) -> None:
    """Completing the wrong file name is an easy slip, which must not cost anyone their work."""
    if (path := output_file(options)) is None:
        return
    file = usable_path(path)
    if file.is_file() and (what := _worth_keeping(session, file) or _among_operands(session, file, operands)):
        raise UsageError(f"{path} is {what}. Choose another name, or delete it.")


def write_output(path: Path, text: str) -> None:
    write_atomically(usable_path(path), text.encode())


def _among_operands(session: Session, file: Path, operands: Sequence[object]) -> str | None:
    for word in operands:
        if isinstance(word, str | Path) and word not in session.servers:
            with contextlib.suppress(OSError, ValueError):  # it names no file
                if file.samefile(expand_home(str(word))):
                    return "a file that this command reads"
    return None


def _worth_keeping(session: Session, file: Path) -> str | None:
    """What the file is, if it must not be replaced."""
    for server in session.servers.values():
        if any(each.exists() and file.samefile(each) for each in server.files()):
            return f"a file of the server {server.name}"
    suffix = file.resolve().suffix.lower()
    if suffix == ".ipynb":
        return "a notebook"
    if ".env" in (suffix, file.name.lower()[:4]):
        return "an env file"
    if suffix == ".py" and (code := read_text(file)).strip() and HEADER_START not in code:
        return "Python that we did not write"
    if snapshot.is_snapshot(file):
        return "a snapshot"
    with contextlib.suppress(UsageError):
        if suffix in DATA_SUFFIXES and is_config(read_document(file, is_config=True)):
            return "a config of MCP servers"
    return None
