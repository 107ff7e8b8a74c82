import json
import os
import re

import pytest

import mcp_notebook
from mcp_notebook import CallTimeout, ConnectError, ToolError, connect, servers, tools
from mcp_notebook.errors import UsageError
from mcp_notebook.snapshots import snapshot
from tests.support.tools import ROOT, unruly

FORMAT_1 = ROOT / "tests/samples/snapshot-format-1.json"
FORMAT_2 = ROOT / "tests/samples/snapshot-format-2.json"
FORMAT_3 = ROOT / "tests/samples/snapshot-format-3.json"


def save(name, path, calls=True, force=False):
    return repr(mcp_notebook.save(name, path, calls, force))


def test_format_1_opens_whole():
    server = connect("old", FORMAT_1)
    assert (server.info["name"], server.info["version"], list(tools.old)) == (
        "lamp",
        "2.1",
        ["photo", "toggle"],
    )
    assert [tools.old.toggle(room="hall")["on"] for _ in range(3)] == [True, False, False]
    assert tools.old.photo().content == [{"type": "image", "mimeType": "image/png", "data": "AAAA"}]
    with pytest.raises(ToolError, match="no such room"):
        tools.old.toggle(room="attic")
    with pytest.raises(CallTimeout, match="did not answer"):
        tools.old.toggle(room="cellar")


def test_format_2_opens_whole():
    lamp = connect("lamp", FORMAT_2)
    assert [lamp.resources.list(), lamp.resources.templates(), lamp.prompts.list()] == [
        [{"uri": "lamp://manual", "name": "manual"}],
        [{"uriTemplate": "lamp://rooms/{room}", "name": "room"}],
        [{"name": "mood", "arguments": [{"name": "room", "required": True}]}],
    ]
    assert tools.lamp.toggle().text == "on"
    assert lamp.resources.read("lamp://rooms/{room}", room="hall").text == "Two bulbs."
    assert lamp.prompts.get("mood", room="hall").text == "Light the hall."
    with pytest.raises(ToolError, match="No such room"):
        lamp.resources.read("lamp://rooms/attic")
    with pytest.raises(ConnectError, match="nearest is:\n  resource lamp://rooms/hall"):
        lamp.resources.read("lamp://rooms/hal")


def test_format_3_opens_whole():
    connect("lamp", FORMAT_3)
    assert [tools.lamp.toggle().text for _ in range(3)] == ["on", "off", "off"]
    assert tools.lamp.reset().text == "Done."
    assert tools.lamp.pair(code="***<LAMP>").text == "Paired with ***<LAMP>."
    calls = snapshot.load(FORMAT_3).calls
    assert calls[2].answers == ({"action": "accept", "content": {"sure": True}},)
    assert [call.has_failed for call in calls] == [False, False, False, False, True]


@pytest.mark.parametrize("sample", [FORMAT_1, FORMAT_2], ids=lambda path: path.stem)
def test_saving_what_was_opened_changes_only_its_version(tmp_path, sample):
    connect("old", sample)
    save("old", tmp_path / "again.json")
    expected = re.sub(rb'"version": \d,', b'"version": 3,', sample.read_bytes())
    assert (tmp_path / "again.json").read_bytes() == expected


def test_recorded_calls_replay_and_are_marked(github, tmp_path):
    live = [
        github.createIssue(title="a"),
        github.createIssue(title="a"),
        github.chartLabels(),
        github.rebuildIndex(seconds=0.0),
    ]
    assert save("github", tmp_path / "s.json").startswith("Saved 7 tools and 4 calls")
    connect("github", tmp_path / "s.json")
    replayed = [
        github.createIssue(title="a"),
        github.createIssue(title="a"),
        github.chartLabels(),
        github.rebuildIndex(seconds=0),
    ]
    assert [result.raw for result in replayed] == [result.raw for result in live]
    assert (live[0].replayed, replayed[0].replayed) == (False, True)
    assert "Replayed from a snapshot" in replayed[0]._repr_html_()


def test_an_unrecorded_call_shows_the_nearest_recording():
    connect("old", FORMAT_1)
    with pytest.raises(ConnectError, match=r'The nearest is:\n  toggle \{"room": "cellar"\}'):
        tools.old.toggle(room="celar")


def test_calls_are_saved_only_on_request_and_never_the_way_in(tmp_path):
    connect("u", unruly(), env={"API_TOKEN": "hunter2hunter2"})
    tools.u.echo(key="hunter2hunter2")
    save("u", tmp_path / "plain.json", calls=False)
    save("u", tmp_path / "calls.json")
    assert json.loads((tmp_path / "plain.json").read_text())["calls"] == []
    stored = (tmp_path / "calls.json").read_text()
    assert [word for word in ("hunter2", "unruly_server") if word in stored] == []
    connect("u", tmp_path / "calls.json")
    assert tools.u.echo(key="hunter2hunter2")["key"].startswith("***<")


def test_another_file_is_not_overwritten_without_force(github, tmp_path):
    (path := tmp_path / "mine.json").write_text('{"mine": true}')
    with pytest.raises(UsageError, match="force=True"):
        save("github", path)
    assert path.read_text() == '{"mine": true}'
    save("github", path, force=True)
    save("github", path)
    assert json.loads(path.read_text())["version"] == 3


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(github, tmp_path, monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "s.json").write_bytes(FORMAT_1.read_bytes())
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(UsageError, match="No space left"):
        save("github", path)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], FORMAT_1.read_bytes())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 4}, "Upgrade mcp-notebook"),
        ({"tools": None}, "damaged snapshot"),
        ({"calls": [{}]}, "call 1 lacks"),
        ({"calls": [{"tool": "t", "arguments": {}, "result": {}, "repeat": "two"}]}, "call 1 lacks"),
    ],
)
def test_a_newer_or_damaged_snapshot_says_so(tmp_path, change, message):
    (tmp_path / "s.json").write_text(json.dumps(json.loads(FORMAT_1.read_text()) | change))
    with pytest.raises(ConnectError, match=message):
        connect("s", tmp_path / "s.json")
    assert "s" not in servers


def test_a_file_is_always_read_again(tmp_path):
    for name in ("first", "second"):
        (tmp_path / "t.json").write_text(json.dumps({"tools": [{"name": name, "inputSchema": {}}]}))
        connect("t", tmp_path / "t.json")
        assert list(tools.t) == [name]


def test_a_result_type_is_inferred_only_on_request_and_says_so():
    connect("u", unruly())
    tools.u.echo(a=1)
    tools.u.echo(a=2, b="x")
    assert "export type UEchoResult = unknown;" in tools.u.echo.typescript
    inferred = mcp_notebook.declarations("u", infer=True)
    assert "// UEchoResult is inferred from 2 results" in inferred
    assert (
        "export interface UEchoResult {\n    /** @integer */\n    a: number;\n    b?: string;\n}" in inferred
    )


def test_a_version_that_another_program_rewrote_as_a_float_still_opens(tmp_path):
    (tmp_path / "s.json").write_text(json.dumps(json.loads(FORMAT_1.read_text()) | {"version": 1.0}))
    assert connect("old", tmp_path / "s.json").info["name"] == "lamp"


def test_a_save_that_would_lose_calls_keeps_the_old_file_beside_it(github, tmp_path):
    for _ in range(2):
        github.listIssues()
        save("github", path := tmp_path / "s.json")
    assert list(tmp_path.iterdir()) == [path]
    before = path.read_bytes()
    assert save("github", path, calls=False).endswith("The old file, with 2 calls, is kept as s.json.bak.")
    assert (tmp_path / "s.json.bak").read_bytes() == before


def test_a_write_protected_snapshot_is_left_alone(github, tmp_path):
    (path := tmp_path / "s.json").write_bytes(FORMAT_1.read_bytes())
    path.chmod(0o444)
    with pytest.raises(UsageError, match="write-protected"):
        save("github", path, force=True)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], FORMAT_1.read_bytes())


@pytest.mark.parametrize("number", ["NaN", "-Infinity"])
def test_a_number_that_json_lacks_is_kept_though_the_file_is_json(tmp_path, number):
    (tmp_path / "s.json").write_text(FORMAT_1.read_text().replace('"on": true', f'"on": {number}'))
    connect("old", tmp_path / "s.json")
    save("old", tmp_path / "s.json")
    assert '"on": null' in (tmp_path / "s.json").read_text()
    connect("again", tmp_path / "s.json")
    assert json.dumps(tools.again.toggle(room="hall").data) == f'{{"on": {number}}}'
