"""What the guide to writing a server states is so, and a recorded notebook runs without its server."""

import os
import re
import shlex
import subprocess
import sys

import nbformat

from tests.support.kernel import running_kernel
from tests.support.tools import ROOT

GUIDE = nbformat.read(ROOT / "notebooks/08-write-a-server.ipynb", as_version=4)
STATED = [
    "OpenAI refuses 1 tool: order",
    "Gemini refuses 1 tool: order",
    "the tool has no description",
    "the schema refuses its own default",
    "arguments.pickup  no longer accepts an array",
    "Nothing found.",
    "Recording to bakery.snapshot.json",
    "No change.",
    "cents  864       960",
    "Skipped 1 call of order",
    "3 same, 0 different, 0 skipped.",
]


def status(*arguments, cwd, **env):
    return subprocess.run(
        [sys.executable, "-m", *arguments], cwd=cwd, env=os.environ | env, timeout=90
    ).returncode


def test_the_guide_shows_what_it_says_and_its_commands_for_ci_pass(tmp_path):
    with running_kernel(tmp_path, first_cell="pass") as kernel:
        shown = "\n".join(kernel.run(cell.source).text for cell in GUIDE.cells if cell.cell_type == "code")
    for statement in STATED:  # in this order
        assert statement in shown
        shown = shown.partition(statement)[2]
    commands = re.findall(r"(?m)^mcp-notebook (.*)", GUIDE.cells[-1].source)
    assert [status("mcp_notebook", *shlex.split(words), cwd=tmp_path) for words in commands] == [0, 0, 0, 0]

    (tmp_path / "bakery.py").unlink()
    cell = (
        "%load_ext mcp_notebook\n%mcp_connect bakery bakery.py --record bakery.snapshot.json\n"
        "assert tools.bakery.quote(item='loaf').value == {'cents': 350}"
    )
    nbformat.write(
        nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell)]), tmp_path / "report.ipynb"
    )
    assert status("jupyter", "execute", "report.ipynb", cwd=tmp_path, MCP_NOTEBOOK_REPLAY="1") == 0
