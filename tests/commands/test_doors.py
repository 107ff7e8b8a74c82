"""An operation gives the same as a function, a magic and a command."""

import inspect
import json
import pickle
import sys

import pytest

import mcp_notebook
from mcp_notebook import ConnectError, ToolError, connect, servers, settings, tools
from mcp_notebook.errors import UsageError
from tests.support.tools import cli

SERVER = """
from mcp.server.mcpserver import MCPServer

server = MCPServer("shop")

@server.tool(annotations={"readOnlyHint": True})
def price(item: str) -> int:
    return 3 // len(item)

server.run()
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A recording of a server, and the server since its price and a parameter have changed."""
    folder = tmp_path_factory.mktemp("doors")
    (folder / "old.py").write_text(SERVER)
    (folder / "shop.py").write_text(
        SERVER.replace("3 //", "4 //").replace("item: str", "item: str, n: int = 1")
    )
    connect("shop", folder / "old.py", record=folder / "shop.json")
    tools.shop.price(item="a")
    mcp_notebook.disconnect()
    return folder


@pytest.fixture
def by_magic(kernel, folder, monkeypatch):
    monkeypatch.chdir(folder)
    kernel.run(f"import json, os\nos.chdir({str(folder)!r})")
    return lambda line: json.loads(kernel.run(f"given = {line}\nprint(json.dumps(given))").text)


@pytest.mark.parametrize(
    ("name", "function", "flags", "keywords", "status"),
    [
        ("diff", "diff", "", {}, 0),
        ("test", "retest", "", {}, 1),
        ("test", "retest", "--ignore result", {"ignore": "result"}, 0),
    ],
)
def test_diff_and_test_agree_on_a_server_that_is_not_connected(
    by_magic, name, function, flags, keywords, status
):
    report = getattr(mcp_notebook, function)("shop.json", "shop.py", **keywords)
    command = cli(name, "shop.json", "shop.py", *flags.split(), "--format", "json")
    assert report.to_json() == json.loads(command.stdout)
    assert report.to_json() == by_magic(f"%mcp_{name} shop.json shop.py {flags} --format json")
    assert (command.returncode, report.passed, bool(report)) == (status, not status, not status)
    assert (len(report.to_frame()), list(servers)) == (0 if keywords else 1, [])


def test_check_agrees(by_magic):
    report = mcp_notebook.check("shop.json", providers=["gemini", "claude"], max_tokens=1)
    command = cli("check", "shop.json", "--for", "gemini,claude", "--max-tokens", "1", "--format", "json")
    assert report.to_json() == json.loads(command.stdout)
    assert report.to_json() == by_magic(
        "%mcp_check shop.json --for gemini,claude --max-tokens 1 --format json"
    )
    assert (command.returncode, report.passed, "error" in set(report.to_frame()["severity"])) == (
        1,
        False,
        True,
    )


def test_save_agrees(by_magic, kernel, folder, capsys):
    report = mcp_notebook.save("shop.json", "a.json", calls=True)
    assert capsys.readouterr() == ("", "")
    said = [
        repr(report),
        kernel.run("%mcp_save shop.json b.json --calls").text.strip(),
        cli("save", "shop.json", "c.json", "--calls").stderr.strip(),
    ]
    assert said == [f"Saved 1 tool and 1 call of shop to {name}.json." for name in "abc"]
    assert len({(folder / f"{name}.json").read_text() for name in "abc"}) == 1
    assert (report.passed, report.to_json()["calls"]) == (True, 1)


def test_log_agrees(by_magic, kernel):
    calling = "import mcp_notebook\nmcp_notebook.connect('shop', 'shop.json')\ntools.shop.price(item='a')"
    kernel.run(calling)
    assert by_magic("%mcp_log shop --last 1\ngiven = given.to_json() == mcp_notebook.log('shop').to_json()")
    assert (
        kernel.run("calls = mcp_notebook.log()\ncalls.passed, calls.result(calls[-1]['number']).value").text
        == "(True, 3)"
    )
    assert (mcp_notebook.log().passed, mcp_notebook.log().to_json()) == (False, {"calls": []})


def test_a_magic_that_is_told_to_fail_fails_its_cell(by_magic, kernel):
    assert (
        "The diff failed, under --fail-on any"
        in kernel.attempt("%mcp_diff shop.json shop.py --fail-on any").error
    )


def test_advice_names_the_door_that_was_used(by_magic, kernel, folder):
    (folder / "notes.json").write_text("[1]")
    with pytest.raises(UsageError, match="with force=True"):
        mcp_notebook.save("shop.json", "notes.json")
    assert "with --force" in kernel.attempt("%mcp_save shop.json notes.json").error
    assert (
        "with force=True"
        in kernel.attempt("import mcp_notebook\nmcp_notebook.save('shop.json', 'notes.json')").error
    )
    assert "with --force" in cli("save", "shop.json", "notes.json").stderr
    connect("shop", "shop.py")
    with pytest.raises(ToolError, match=r"servers\['shop'\]\.stderr shows its own output"):
        tools.shop.price(item="")


def test_a_source_that_cannot_start_is_an_error_and_is_not_left_behind(folder):
    with pytest.raises(ConnectError):
        mcp_notebook.diff(folder / "shop.json", [sys.executable, "-c", "pass"])
    with pytest.raises(KeyError, match="shpo"):
        mcp_notebook.diff(folder / "shop.json", "shpo")
    assert list(servers) == []


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: mcp_notebook.check(["github"]),
        lambda: mcp_notebook.model_tools(tools.github),
        lambda: mcp_notebook.log(7),
        lambda: mcp_notebook.save("github", None),
        lambda: tools.github.listIssues().to_frame(1),
    ],
)
def test_an_argument_of_the_wrong_kind_is_named(github, mistake):
    with pytest.raises(UsageError, match="a string"):
        mistake()


def test_settings_work_without_ipython_and_refuse_a_wrong_name_or_value(github, monkeypatch):
    monkeypatch.setattr(settings, "properties", "wire")
    assert "issue_number:" in mcp_notebook.declarations("github.getIssue")
    with pytest.raises(UsageError, match="Did you mean timeout"):
        settings.timout = 5
    with pytest.raises(UsageError, match="timeout cannot be set so"):
        settings.timeout = -1


def test_config_sets_the_same_settings(kernel):
    kernel.run("import mcp_notebook\n%config McpNotebook.max_steps = 3")
    assert "max_steps = 3" in kernel.run("mcp_notebook.settings").text


def test_an_exported_function_shows_no_session():
    assert list(inspect.signature(mcp_notebook.save).parameters) == ["name", "file", "calls", "force"]
    assert pickle.loads(pickle.dumps(mcp_notebook.connect)) is mcp_notebook.connect
