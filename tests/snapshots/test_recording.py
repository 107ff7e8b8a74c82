import base64
import json
import os
import signal
import subprocess
import sys

import pytest

from mcp_notebook import ConnectError, ToolError, connect, servers, tools
from mcp_notebook.errors import UsageError
from mcp_notebook.snapshots import snapshot
from mcp_notebook.snapshots.calls import RecordedCall
from mcp_notebook.snapshots.snapshot import Snapshot
from tests.support.scripted import result, scripted_over
from tests.support.shop_server import shop_object
from tests.support.tools import obj, unruly


@pytest.fixture
def file(tmp_path):
    return tmp_path / "shop.json"


def stored(file, key="arguments"):
    return [call.get(key) for call in json.loads(file.read_text(encoding="utf-8"))["calls"]]


def test_the_file_is_a_whole_snapshot_after_each_call_and_holds_no_secret(file):
    connect("u", unruly(), env={"API_TOKEN": "hunter2hunter2"}, record=file)
    assert stored(file) == []
    for count, word in enumerate(["café\n", "hunter2hunter2", "three"], start=1):
        tools.u.echo(word=word)
        assert len(stored(file)) == count
    assert [each["word"][:4] for each in stored(file)] == ["café", "***<", "thre"]
    snapshot.write(snapshot.load(file), again := file.with_name("again.json"))
    assert again.read_bytes() == file.read_bytes()


def test_a_recording_has_no_ceiling_and_a_call_never_rewrites_the_earlier_ones(file):
    connect("u", unruly(), record=file)
    tools.u.echo(n=0)
    identity = file.stat().st_ino
    os.link(file, file.with_name("keeps-the-inode-in-use"))
    for n in range(1, 1_100):
        tools.u.echo(n=n)
    assert (stored(file), file.stat().st_ino) == ([{"n": n} for n in range(1_100)], identity)


def test_a_killed_process_leaves_every_finished_call(file):
    script = f"""
import os, signal, mcp_notebook
mcp_notebook.connect("u", {unruly()!r}, record={str(file)!r})
for n in range(3):
    mcp_notebook.tools.u.echo(n=n)
os.kill(os.getpid(), signal.SIGKILL)
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=90).returncode == -signal.SIGKILL
    assert stored(file) == [{"n": 0}, {"n": 1}, {"n": 2}]


def test_a_write_cut_off_at_any_byte_loses_only_its_own_call_and_says_so(file):
    connect("u", unruly(), record=file)
    tools.u.echo(word="é\n    }")
    before, [first] = file.read_bytes(), snapshot.load(file).calls
    tools.u.echo(word="è\n    }")
    after = file.read_bytes()
    for cut in range(len(before), len(after) - 7):
        file.write_bytes(after[:cut] + before[cut:])
        loaded = snapshot.load(file)
        assert (loaded.calls, "is cut off" in loaded.warning) == ([first], True)
    tools.u.echo(word="on")
    assert stored(file) == [{"word": "é\n    }"}, {"word": "on"}]


def test_the_same_line_replays_tools_resources_and_prompts_with_no_server(file, tmp_path, monkeypatch):
    def explore(shop):
        with pytest.raises(ToolError, match="nowhere"):
            shop.resources.read("shop://nowhere")
        results = [tools.shop.order(item="hat"), tools.shop.order(item="hat")]
        results += [shop.resources.read("shop://hours"), shop.prompts.get("haggle", item="hat")]
        return [result.raw for result in results], shop.resources.list(), shop.prompts.list()

    live = explore(connect("shop", shop_object(tmp_path), record=file))
    recorded = file.read_bytes()
    monkeypatch.setenv("MCP_NOTEBOOK_REPLAY", "1")
    replayed = connect("shop", ["no-such-program"], env={"TOKEN": None}, env_file="gone.env", record=file)
    assert (explore(replayed), file.read_bytes()) == (live, recorded)
    assert json.loads(recorded)["version"] == 3


def test_a_config_is_not_needed_for_a_replay(file, monkeypatch):
    snapshot.write(Snapshot({}, [{"name": "t", "inputSchema": {}}]), file)
    monkeypatch.setenv("MCP_NOTEBOOK_REPLAY", "1")
    connect("a", config="no-such-config.json", record=file)
    connect(config={"mcpServers": {"b": {"command": "${NOT_SET}"}}}, record=file)
    assert (list(tools.a), list(tools.b)) == (["t"], ["t"])


def test_a_replay_with_no_recording_starts_nothing(file, monkeypatch):
    monkeypatch.setenv("MCP_NOTEBOOK_REPLAY", "1")
    with pytest.raises(ConnectError, match="Replay is on, and there is no recording of u"):
        connect("u", unruly(), record=file)


def test_a_failed_connect_points_to_the_recording_only_if_there_is_one(file):
    with pytest.raises(ConnectError) as caught:
        connect("u", ["no-such-program"], record=file)
    assert ("REPLAY" in str(caught.value), file.exists()) == (False, False)
    snapshot.write(Snapshot({}, [], [RecordedCall("t", {}, {})]), file)
    with pytest.raises(ConnectError, match=r"(?s)no-such-program.*MCP_NOTEBOOK_REPLAY=1"):
        connect("u", ["no-such-program"], record=file)
    assert stored(file) == [{}]


def test_the_recording_follows_the_tools_and_keeps_those_that_were_called(file, tmp_path):
    shop = shop_object(tmp_path)
    server = connect("shop", shop, record=file)
    tools.shop.order(item="hat")
    shop.remove_tool("order")
    shop.remove_tool("launch")
    shop.add_tool(lambda: 1, name="new")
    server.reload()
    assert [tool["name"] for tool in snapshot.load(file).tools] == ["new", "order", "price"]


def test_a_file_that_cannot_be_recorded_to_is_refused_at_once(file):
    file.write_text('{"mine": true}')
    with pytest.raises(UsageError, match="is not a snapshot"):
        connect("a", demo=True, record=file)
    connect("b", demo=True, record=file.with_name("b.json"))
    with pytest.raises(UsageError, match=r"b is being recorded to b\.json"):
        connect("c", demo=True, record=file.with_name("b.json"))
    assert (list(servers), file.read_text()) == (["b"], '{"mine": true}')


def test_a_call_that_cannot_be_written_still_returns_and_is_reported_once(file, capsys):
    connect("u", unruly(), record=file)
    file.chmod(0o444)
    assert [tools.u.echo(n=n)["n"] for n in (1, 2)] == [1, 2]
    file.chmod(0o644)
    tools.u.echo(n=3)
    assert (stored(file), capsys.readouterr().err.count("echo was not recorded")) == ([{"n": 3}], 1)


def test_recording_goes_on_in_a_file_that_an_editor_saved_again(file):
    connect("u", unruly(), record=file)
    tools.u.echo(n=1)
    file.write_bytes(file.read_text().replace("\n", "\r\n").encode("utf-16"))
    tools.u.echo(n=2)
    assert stored(file) == [{"n": 1}, {"n": 2}]


@pytest.mark.filterwarnings("ignore:The result of tools.s.open")  # on replay it holds a placeholder
def test_a_secret_inside_a_choice_is_valid_live_and_on_replay_and_is_not_stored(file, monkeypatch):
    address = "postgres://app:Zq7-hunter2-Zq7@db.example/shop"
    choice = obj(database={"enum": [address]})
    with scripted_over("stdio") as server:
        server.tools = [{"name": "open", "inputSchema": choice, "outputSchema": choice}]
        server.answers["tools/call"] = lambda params: result(
            content=[], structuredContent=params["arguments"]
        )
        connect("s", server.source, env={"DATABASE_URL": address}, record=file)
        assert tools.s.open(database=address).warnings == ()
    monkeypatch.setenv("MCP_NOTEBOOK_REPLAY", "1")
    connect("s", server.source, env={"DATABASE_URL": address}, record=file)
    assert (tools.s.open(database=address).replayed, "hunter2" in file.read_text()) == (True, False)


def test_a_secret_in_an_embedded_file_is_not_stored_as_base64(file):
    def embedded(content):
        blob = base64.b64encode(content).decode()
        return {"type": "resource", "resource": {"uri": "file:///.env", "blob": blob}}

    blocks = [embedded(b"KEY=hunter2hunter2"), embedded(b"DEBUG=1"), embedded(b"\xff\x00")]
    with scripted_over("json") as server:
        server.tools = [{"name": "act", "inputSchema": obj()}]
        server.answers["tools/call"] = result(content=blocks)
        connect("s", server.source, headers={"X-Api-Key": "hunter2hunter2"}, record=file)
        assert tools.s.act().files[0].bytes == b"KEY=hunter2hunter2"
    [leaky, *others] = stored(file, "result")[0]["content"]
    assert (list(leaky["resource"]), leaky["resource"]["text"][:8]) == (["uri", "text"], "KEY=***<")
    assert others == blocks[1:]
