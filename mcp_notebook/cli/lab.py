"""Opens JupyterLab on the tour."""

import importlib.util
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from mcp_notebook.commands.grammar import Parser
from mcp_notebook.errors import UsageError
from mcp_notebook.installation import BUNDLED

SUMMARY = "Open JupyterLab on the tour. Other options go to JupyterLab."
TOUR = "01-tour.ipynb"


def notebooks_folder() -> Path:
    """A checkout's own notebooks, or else a copy here of those in the package. Edits are never lost."""
    if not (BUNDLED / "notebooks").is_dir():
        return BUNDLED.parent.parent / "notebooks"
    folder = Path.cwd() / "mcp-notebook-tour"
    folder.mkdir(exist_ok=True)
    for file in (BUNDLED / "notebooks").glob("*.*"):
        if not (folder / file.name).exists():
            shutil.copyfile(file, folder / file.name)
    return folder


def open_lab(words: Sequence[str]) -> int:
    if importlib.util.find_spec("jupyterlab") is None:
        raise UsageError("JupyterLab is not installed. Run: pip install jupyterlab")
    command = [sys.executable, "-m", "jupyterlab", f"--ServerApp.root_dir={notebooks_folder()}"]
    command.append(f"--LabApp.default_url=/lab/tree/{TOUR}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # as in most containers
        command.append("--allow-root")
    if sys.platform != "win32":
        os.execv(sys.executable, [*command, *words])
    signal.signal(signal.SIGINT, lambda *_: None)  # or Ctrl-C would kill JupyterLab before its kernels end
    return subprocess.call([*command, *words])


def run(words: Sequence[str]) -> int:
    return open_lab(Parser("mcp-notebook lab", SUMMARY).parse_known_args(words)[1])
