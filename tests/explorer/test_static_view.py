"""The static view follows the kernel, so that a notebook is saved with what its explorer showed."""

import re

import nbformat
import pytest
from nbclient import NotebookClient

from tests.support.explorer import DEMO

WHOAMI = """
import mcp_notebook

@mcp_notebook.tool
def whoami():
    return '{"full_name": "Ada"}'
"""


def saved_html(*cells):
    """Of the second cell, once all have run."""
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    outputs = NotebookClient(notebook, timeout=120).execute().cells[1].outputs
    return re.sub("<[^>]*>", "", outputs[0].data["text/html"])


@pytest.fixture(scope="module")
def saved():
    return saved_html(
        DEMO,
        "%mcp_types --infer",
        WHOAMI,
        "tools.local.whoami()",
        "%%capture\n%mcp_connect later --demo",
        "%mcp_disconnect github local",
    )


def test_it_has_a_server_that_was_connected_later_before_those_that_are_gone(saved):
    assert saved.index("later.getIssue") < saved.index("github.getIssue")
    assert "interface LaterGetIssueParams" in saved


def test_it_has_a_type_inferred_from_a_later_call_with_a_scripts_names(saved):
    assert "fullName: string" in saved


def test_its_advice_names_the_cells_that_must_run_first(saved):
    assert "first run the cells that load mcp_notebook and connect, and then this one" in saved


def run_cell(kernel, cell_id, code):
    """Returns how many outputs it updated."""
    content = {"code": code, "silent": False, "store_history": True}
    request = kernel.client.session.msg("execute_request", content, metadata={"cellId": cell_id})
    kernel.client.shell_channel.send(request)
    [cell] = kernel.finish(request["header"]["msg_id"])
    assert not cell.error
    return sum("mcpn-static" in str(update["data"]) for update in cell.of_type("update_display_data"))


def test_it_is_sent_only_after_a_change_and_only_while_its_cell_shows_it(kernel):
    assert run_cell(kernel, "a", "%mcp_types") == 0
    assert run_cell(kernel, "b", "%mcp_connect github --demo") == 1
    assert run_cell(kernel, "c", "tools.github.list_issues()") == 0
    assert run_cell(kernel, "a", "pass") == 0
    assert run_cell(kernel, "b", "%mcp_connect other --demo") == 0
