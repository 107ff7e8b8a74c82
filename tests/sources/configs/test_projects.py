import json

import pytest

from mcp_notebook.client.locations import command_words
from mcp_notebook.sources.configs.config import Config

RUN = {"command": "maps", "args": ["${workspaceFolder}"]}


@pytest.fixture(autouse=True)
def _in_a_subfolder_of_a_project(monkeypatch, tmp_path):
    (tmp_path / "app/notebooks").mkdir(parents=True)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path / "app/notebooks")


def saved(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document))
    return path


@pytest.mark.parametrize(
    "place", [".vscode/mcp.json", ".mcp.json", ".kiro/settings/mcp.json", "opencode.json"]
)
def test_a_projects_server_runs_in_the_project(tmp_path, place):
    path = saved(tmp_path / "app/notebooks/.." / place, {"mcpServers": {"m": RUN}})
    target = Config.read(path, None).entries["m"].settings(60).target
    assert (target.cwd, target.argv[1]) == (f"{tmp_path}/app", f"{tmp_path}/app")


def test_a_user_wide_server_runs_where_the_notebook_is(tmp_path):
    path = saved(tmp_path / ".gemini/settings.json", {"mcpServers": {"m": RUN, "n": RUN | {"cwd": "sub"}}})
    found = Config.read(path, None).entries
    assert [entry.settings(60).target.cwd for entry in found.values()] == [
        None,
        f"{tmp_path}/app/notebooks/sub",
    ]


def test_claude_codes_servers_and_switches_are_those_of_the_project_around_us(tmp_path):
    projects = {
        f"{tmp_path}/app": {"mcpServers": {"own": RUN}, "disabledMcpServers": ["shared", "b"]},
        f"{tmp_path}/app/notebooks": {"mcpServers": {}, "hasTrustDialogAccepted": True},
        f"{tmp_path}/other": {"mcpServers": {"foreign": RUN}},
    }
    user = saved(tmp_path / ".claude.json", {"mcpServers": {"shared": RUN}, "projects": projects})
    found = Config.read(user, None).entries
    assert {name: entry.is_disabled for name, entry in found.items()} == {"shared": True, "own": False}
    assert found["own"].settings(60).target.cwd == f"{tmp_path}/app"

    saved(tmp_path / "app/.claude/settings.local.json", {"disabledMcpjsonServers": ["c"]})
    found = Config.read(saved(tmp_path / "app/.mcp.json", dict.fromkeys("abc", RUN)), None).entries
    assert [entry.is_disabled for entry in found.values()] == [False, True, True]


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        (
            {"command": "~/bin/maps", "args": ["~", "~/a", "~b", "--c=~/d"]},
            "HOME/bin/maps HOME HOME/a ~b --c=~/d",
        ),
        ({"command": "ssh", "args": ["host", "~/maps"]}, "ssh host ~/maps"),
    ],
)
def test_a_leading_tilde_is_the_home_folder_of_this_machine(tmp_path, entry, expected):
    argv = Config({"mcpServers": {"m": entry}}, None, None).entries["m"].settings(60).target.argv
    assert " ".join(argv).replace(str(tmp_path), "HOME") == expected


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
