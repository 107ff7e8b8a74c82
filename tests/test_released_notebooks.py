"""The notebooks of each release still run."""

import json

import nbformat
import pytest
from nbclient import NotebookClient

from tests.support.tools import ROOT

SAMPLES = ROOT / "tests/samples"
RELEASED = json.loads((SAMPLES / "released-notebooks.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", RELEASED["cells"])
def test_a_released_notebook_runs_as_it_is(name, tmp_path):
    (tmp_path / "exercises.py").write_text(RELEASED["exercises.py"], encoding="utf-8")
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, RELEASED["cells"][name])))
    for at in RELEASED["cells that raise"].get(name, ()):
        notebook.cells[at].metadata.tags = ["raises-exception"]
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.outputs]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
