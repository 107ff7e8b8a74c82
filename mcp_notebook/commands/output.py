"""`-o FILE`."""

import contextlib
from pathlib import Path

from mcp_notebook.client.locations import usable_path
from mcp_notebook.errors import UsageError
from mcp_notebook.session.session import Session
from mcp_notebook.snapshots import snapshot
from mcp_notebook.sources.configs.config import is_config
from mcp_notebook.targets.python.module import HEADER_START
from mcp_notebook.text.documents import DATA_SUFFIXES, read_document
from mcp_notebook.text.files import read_text, write_atomically


def write_output(session: Session, path: Path, text: str) -> None:
    """Completing the wrong file name is an easy slip, which must not cost anyone their work."""
    file = usable_path(path)
    if file.is_file() and (what := _worth_keeping(session, file)):
        raise UsageError(f"{path} is {what}. Choose another name, or delete it.")
    write_atomically(file, text.encode())


def _worth_keeping(session: Session, file: Path) -> str | None:
    """What the file is, if it must not be replaced."""
    for server in session.servers.values():
        if any(each.exists() and file.samefile(each) for each in server.settings.all_files()):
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
