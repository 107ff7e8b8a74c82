"""Each entry of the table of targets is reached by its flag and its suffix, from both doors."""

import pytest

from mcp_notebook import declarations
from mcp_notebook.errors import UsageError
from mcp_notebook.explorer.panes import PANES
from mcp_notebook.targets.table import LANGUAGES, TARGETS, find_target
from tests.support.tools import cli


@pytest.mark.parametrize("name", LANGUAGES)
def test_a_language_has_a_pane_a_suffix_and_a_text(github, name):
    assert PANES[name].target is find_target(file_name=f"Tools{LANGUAGES[name].suffix.upper()}")
    assert "issue" in declarations("github.getIssue", language=name).lower()


@pytest.mark.parametrize(
    ("choices", "name"),
    [
        ({"file_name": "tools.ts"}, "typescript"),
        ({"file_name": "openapi.json"}, "openapi"),
        ({"file_name": "tools.ts", "form": "sdk"}, "sdk"),
        ({"file_name": "tools.json", "language": "openapi"}, "openapi"),
    ],
)
def test_a_flag_wins_over_a_suffix(choices, name):
    assert find_target(**choices) is TARGETS[name]


def test_typescript_is_not_written_to_a_python_file_unasked():
    with pytest.raises(UsageError, match="The client form is TypeScript"):
        find_target(form="client", file_name="tools.py")


@pytest.mark.parametrize(
    ("file", "held"),
    [("x.py", "(TypedDict"), ("x.openapi.json", '"openapi": "3.0'), ("x.md", "## github.getIssue")],
)
def test_the_magic_and_the_command_write_the_same_file(kernel, tmp_path, file, held):
    by_magic, by_command = tmp_path / f"magic_{file}", tmp_path / f"command_{file}"
    kernel.run(f"%mcp_connect github --demo\n%mcp_types -o {by_magic}")
    assert cli("types", "--demo", "--name", "github", "-o", by_command).returncode == 0
    text = by_command.read_text("utf-8")
    assert (held in text, by_magic.read_text("utf-8")) == (True, text)
