import pytest

from mcp_notebook import connect, tools
from mcp_notebook.client.locations import command_words, with_home
from tests.support.launch_server import ENTRY

RUN = ENTRY | {"args": [*ENTRY["args"], "${workspaceFolder}"]}


@pytest.fixture(autouse=True)
def _in_a_subfolder_of_a_project(_empty_home, monkeypatch, tmp_path):
    (tmp_path / "app/notebooks").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "app/notebooks")


@pytest.mark.parametrize(
    "place", [".vscode/mcp.json", ".mcp.json", ".kiro/settings/mcp.json", "opencode.json"]
)
def test_a_projects_server_runs_in_the_project(tmp_path, saved, place):
    connect(config=saved(f"app/notebooks/../{place}", {"mcpServers": {"m": RUN}}))
    launch = tools.m.read()
    assert (launch["cwd"], launch["args"]) == (f"{tmp_path}/app", [f"{tmp_path}/app"])


def test_a_user_wide_server_runs_where_the_notebook_is(tmp_path, saved):
    (tmp_path / "app/notebooks/sub").mkdir()
    connect(config=saved(".gemini/settings.json", {"mcpServers": {"m": RUN, "n": RUN | {"cwd": "sub"}}}))
    assert tools.m.read()["cwd"] == f"{tmp_path}/app/notebooks"
    assert tools.n.read()["cwd"] == f"{tmp_path}/app/notebooks/sub"


def test_claude_codes_servers_and_switches_are_those_of_the_project_around_us(tmp_path, saved):
    projects = {
        f"{tmp_path}/app": {"mcpServers": {"own": RUN}, "disabledMcpServers": ["shared", "b"]},
        f"{tmp_path}/app/notebooks": {"mcpServers": {}, "hasTrustDialogAccepted": True},
        f"{tmp_path}/other": {"mcpServers": {"foreign": RUN}},
    }
    user = saved(".claude.json", {"mcpServers": {"shared": RUN}, "projects": projects})
    assert list(connect(config=user)) == ["own"]
    assert tools.own.read()["cwd"] == f"{tmp_path}/app"

    saved("app/.claude/settings.local.json", {"disabledMcpjsonServers": ["c"]})
    assert list(connect(config=saved("app/.mcp.json", dict.fromkeys("abc", RUN)))) == ["a"]


def test_a_leading_tilde_is_the_home_folder(tmp_path):
    connect(config={"mcpServers": {"m": ENTRY | {"args": [*ENTRY["args"], "~", "~/a", "~b", "--c=~/d"]}}})
    assert tools.m.read()["args"] == [str(tmp_path), f"{tmp_path}/a", "~b", "--c=~/d"]


def test_a_tilde_in_a_command_for_another_machine_is_left_to_it():
    assert with_home(["ssh", "host", "~/maps"]) == ("ssh", "host", "~/maps")


@pytest.mark.parametrize(
    ("line", "is_windows", "words"),
    [
        (r'npx -y files "C:\My Notes" O\'Neil', True, ["npx", "-y", "files", r"C:\My Notes", r"O\'Neil"]),
        (
            r'"C:\Program Files\maps.exe" --dir="D:\a b"',
            True,
            [r"C:\Program Files\maps.exe", r"--dir=D:\a b"],
        ),
        (r"C:\Program Files\maps.exe", True, [r"C:\Program Files\maps.exe"]),
        ("npx -y 'my notes' #1", False, ["npx", "-y", "my notes", "#1"]),
        ("/opt/My Maps/maps", False, ["/opt/My Maps/maps"]),
        ("npx 'unclosed", False, ["npx 'unclosed"]),
    ],
)
def test_a_whole_command_line_is_split_and_loses_its_quotes(line, is_windows, words):
    assert list(command_words(line, None, is_windows=is_windows)) == words
