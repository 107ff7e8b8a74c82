"""Run the notebooks, and store their outputs as GitHub can show them: without widgets."""

import shutil
import sys
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOKS = Path(__file__).resolve().parent.parent / "notebooks"


def executed(path: Path) -> nbformat.NotebookNode:
    notebook = nbformat.read(path, as_version=4)
    with tempfile.TemporaryDirectory() as folder:  # some of them write files
        for module in NOTEBOOKS.glob("*.py"):
            shutil.copy(module, folder)
        NotebookClient(
            notebook,
            timeout=120,
            record_timing=False,
            store_widget_state=False,
            coalesce_streams=True,
            resources={"metadata": {"path": folder}},
        ).execute()
    notebook.metadata.language_info = {"name": "python"}
    for cell in notebook.cells:
        if "outputs" in cell:  # the explorer's static view is an output of its own, before the widget
            cell.outputs = [o for o in cell.outputs if o.get("data", {}).get("text/html") != "<div></div>"]
            cell.outputs = [o for o in cell.outputs if o.get("data") != {"text/plain": ""}]  # a finished bar
        for output in cell.get("outputs", ()):
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
    return notebook


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:] or sorted(NOTEBOOKS.glob("*.ipynb"))):
        nbformat.write(executed(path), path)
