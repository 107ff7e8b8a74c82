"""What one run does to the recording of another, and what replay then gives."""

import itertools
import json
import subprocess
import sys
import threading

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from mcp_notebook import McpNotebookError, ToolError, connect, disconnect, servers, tools
from mcp_notebook.errors import UsageError
from tests.support.scripted import Status, result, scripted_over
from tests.support.shop_server import write_shop
from tests.support.tools import STRING, cli, obj, unruly

TOKEN, OTHER_TOKEN = "tok_Zq81mVx03LpRw7Yh", "key_9fKd27XsQa41BnTe"


@pytest.fixture
def file(tmp_path):
    return tmp_path / "run.json"


@pytest.fixture(scope="module")
def server():
    with scripted_over("http") as scripted:
        scripted.tools = [
            {"name": "get", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}}
        ]
        yield scripted


def reply(answer):
    """A text, which is a failure if it starts with `!`, or else the status of an HTTP refusal."""
    if isinstance(answer, int):
        return Status(answer, headers=(("retry-after", "0"),))
    return result(content=[{"type": "text", "text": answer}], isError=answer.startswith("!"))


def will_answer(server, *answers):
    waiting = list(answers)
    server.answers["tools/call"] = lambda _: reply(waiting.pop(0))
    return waiting


def said(outcome):
    if isinstance(outcome, ToolError):
        return outcome.result.text
    return type(outcome).__name__ if isinstance(outcome, Exception) else outcome.text


def get(**arguments):
    try:
        return said(tools.s.get(**arguments))
    except McpNotebookError as error:
        return said(error)


def run(server, file, *answers):
    will_answer(server, *answers)
    connect("s", server.source, record=file)
    for _ in answers:
        get()
    disconnect()


def stored(file):
    calls = json.loads(file.read_text(encoding="utf-8"))["calls"]
    return [
        call["result"]["content"][0]["text"] if "result" in call else call["error"]["kind"] for call in calls
    ]


@pytest.mark.parametrize(
    ("older", "newer", "kept"),
    [
        (["a"], [], ["a"]),
        (["a"], ["b"], ["b"]),
        (["a"], ["!401"], ["a"]),
        (["a"], [401], ["a"]),
        (["a"], ["!401", "b"], ["b"]),
        (["!old"], ["!new"], ["!new"]),
        (["!old"], ["b"], ["b"]),
        (["a"], ["a", "!gone"], ["a", "!gone"]),
        (["!not yet", "a"], ["!not yet", "b"], ["!not yet", "b"]),
        (["a1", "a2", "a3"], ["a1"], ["a1", "a2", "a3"]),
        (["a1", "a2", "a3"], ["b1"], ["b1"]),
        (["a1", "a2", "a3"], ["b1", "!401", "!401"], ["b1", "a2", "a3"]),
        ([], [429, "b"], ["b"]),
    ],
)
def test_a_new_answer_replaces_the_older_unless_it_is_a_failure_over_a_success(
    server, file, older, newer, kept
):
    run(server, file, *older)
    run(server, file, *newer)
    assert stored(file) == kept
    assert [path.name for path in file.parent.iterdir() if path.suffix != ".lock"] == ["run.json"]


def test_a_call_that_found_no_server_is_recorded_without_the_address(file):
    with scripted_over("http") as gone:
        connect("s", gone.source, record=file)
    with pytest.raises(McpNotebookError, match=r"127\.0\.0\.1"):
        tools.s.echo()
    assert (stored(file), "127.0.0.1" in file.read_text()) == (["ConnectError"], False)


def test_a_run_that_gets_the_same_answers_leaves_the_file_untouched(server, file):
    run(server, file, "a", "b")
    before = file.stat()
    run(server, file, "a", "b")
    assert (file.stat().st_ino, file.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_a_result_that_the_notebook_takes_for_a_failure_replaces_no_success(server, file):
    run(server, file, "a")
    will_answer(server, "Error: bad token")
    connect("s", server.source, record=file)
    with pytest.raises(ToolError):
        tools.s.get.options(failed=lambda answer: answer.text.startswith("Error"))()
    assert stored(file) == ["a"]


def test_running_the_connect_line_again_starts_a_new_run(server, file):
    for answer in ("a", "b"):
        will_answer(server, answer)
        connect("s", server.source, record=file)
        get()
    assert stored(file) == ["b"]


def test_a_call_that_is_added_in_the_middle_of_a_notebook_takes_its_place_in_the_file(server, file):
    for keys in ("ac", "abc"):
        will_answer(server, *keys)
        connect("s", server.source, record=file)
        for key in keys:
            get(key=key)
        disconnect()
    assert stored(file) == ["a", "b", "c"]


def test_deleting_the_file_starts_afresh(server, file):
    will_answer(server, "a", "b", "c")
    connect("s", server.source, record=file)
    get(), get(n=1)
    file.unlink()
    get()
    assert stored(file) == ["c"]


def test_a_recording_of_an_older_format_keeps_its_calls(server, file):
    calls = [{"tool": "old", "arguments": {}, "result": {"content": [{"type": "text", "text": "kept"}]}}]
    document = {"format": "mcp-notebook-snapshot", "version": 1, "server": {}, "calls": calls}
    file.write_text(json.dumps(document | {"tools": [{"name": "old", "inputSchema": {}}]}))
    run(server, file, "a")
    connect("s", file)
    assert (tools.s.old().text, get()) == ("kept", "a")


def test_a_large_recording_is_renewed_without_being_written_anew_for_each_call(server, file):
    rows, inodes = [{"n": n, "pad": "x" * 500} for n in range(120)], []

    def answer(params):
        inodes.append(file.stat().st_ino)
        return reply(f"{word} {params['arguments']['n']}")

    server.answers["tools/call"] = answer
    for word in ("old", "new"):  # noqa: B007
        inodes.clear()
        connect("s", server.source, record=file)
        tools.s.get.map(rows, concurrency=1)
    connect("copy", file)
    assert [each.text for each in tools.copy.get.map(rows)] == [f"new {n}" for n in range(120)]
    assert len(list(itertools.groupby(inodes))) == 2
    disconnect()
    assert stored(file) == [f"new {n}" for n in range(120)]


def test_two_processes_record_to_one_file_and_lose_nothing(file):
    script = f"""
import sys, mcp_notebook
mcp_notebook.connect("u", {unruly()!r}, record={str(file)!r})
print(flush=True)
sys.stdin.read()
for n in range(150):
    mcp_notebook.tools.u.echo(who=sys.argv[1], n=n, pad="x" * n * 7)
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        subprocess.Popen([sys.executable, "-c", script, "a"], **pipes) as one,
        subprocess.Popen([sys.executable, "-c", script, "b"], **pipes) as other,
    ):
        assert [each.stdout.readline().strip() for each in (one, other)] == [b"", b""]
        one.stdin.close(), other.stdin.close()
        assert [one.wait(120), other.wait(120)] == [0, 0]
    made = [call["arguments"] for call in json.loads(file.read_text())["calls"]]
    assert sorted((each["who"], each["n"]) for each in made) == list(itertools.product("ab", range(150)))


def test_an_update_keeps_what_a_kernel_records_while_it_runs(server, file):
    run(server, file, "old")
    connect("s", server.source, record=file)

    def answer(params):
        if params["arguments"]:
            return reply("meanwhile")
        get(n=1)
        return reply("new")

    server.answers["tools/call"] = answer
    assert cli("test", file, server.source, "--update").returncode == 0
    assert stored(file) == ["new", "meanwhile"]


def test_equal_rows_replay_in_their_order_whichever_ended_first(server, file):
    tickets, may_end = itertools.count(), [threading.Event() for _ in range(4)]

    def answer(_):
        if (ticket := next(tickets)) == 3:
            may_end[2].set()
        else:
            may_end[ticket].wait(20)
            threading.Timer(0.05, may_end[ticket - 1].set).start()
        return reply(str(ticket))

    server.answers["tools/call"] = answer
    connect("s", server.source, record=file)
    live = [each.text for each in tools.s.get.map([{}] * 4)]
    connect("copy", file)
    assert [each.text for each in tools.copy.get.map([{}] * 4)] == live == stored(file)


def test_resuming_makes_only_the_calls_that_have_not_succeeded(server, file):
    rows = [{"n": 1}, {"n": 2}, {"n": 1}, {"n": 3}, {"n": 1}]
    will_answer(server, "a", "!busy", "c")
    connect("s", server.source, record=file)
    tools.s.get.map(rows[:3], concurrency=1)
    disconnect()
    unasked = will_answer(server, "b", "d", "e")
    for replayed in ([True, False, True, False, False], [True] * 5):
        connect("s", server.source, record=file, resume=True)
        batch = tools.s.get.map(rows, concurrency=1)
        assert [(each.text, each.replayed) for each in batch] == list(zip("abcde", replayed, strict=True))
    assert (stored(file), unasked) == (list("abcde"), [])


def test_resuming_needs_a_recording_of_the_same_server(server, file):
    with pytest.raises(UsageError, match="needs record="):
        connect("s", server.source, resume=True)
    run(server, file, "a")
    before = file.read_bytes()
    with pytest.raises(UsageError, match="a recording of another server, scripted"):
        connect("s", demo=True, record=file, resume=True)
    assert (list(servers), file.read_bytes()) == ([], before)


def test_after_an_edit_and_a_reload_the_old_answers_go_with_the_first_new_one(file, tmp_path):
    def totals():
        calls = json.loads(file.read_text())["calls"]
        return [call["result"]["structuredContent"]["lines"][0]["total"] for call in calls]

    shop = connect("shop", write_shop(tmp_path / "shop.py"), record=file)
    tools.shop.price(item="hat"), tools.shop.price(item="hat", count=2)
    shop.reload()
    tools.shop.price(item="hat")
    write_shop(tmp_path / "shop.py", {"3 * count": "4 * count"})
    shop.reload()
    assert totals() == [3, 6]
    tools.shop.price(item="hat")
    assert totals() == [4]


def test_calls_that_differ_only_in_their_secrets_replay_apart_with_other_secrets(server, file, monkeypatch):
    will_answer(server, "first", "second")
    headers = {"X-Api-Token": TOKEN, "X-Api-Key": OTHER_TOKEN}
    connect("s", server.source, headers=headers, record=file)
    get(auth=TOKEN), get(auth=OTHER_TOKEN)
    disconnect()
    assert [secret for secret in headers.values() if secret in file.read_text()] == []
    colleague = {name: secret[::-1] for name, secret in headers.items()}
    script = f"""
from mcp_notebook import *
connect("s", {server.source!r}, headers={colleague!r}, record={str(file)!r})
print(tools.s.get(auth={OTHER_TOKEN[::-1]!r}).text, tools.s.get(auth={TOKEN[::-1]!r}).text)
"""
    monkeypatch.setenv("MCP_NOTEBOOK_REPLAY", "1")
    assert subprocess.check_output([sys.executable, "-c", script], timeout=90).split() == [
        b"second",
        b"first",
    ]


@pytest.mark.parametrize("is_connected", [True, False])
def test_a_secret_that_is_learnt_later_is_masked_in_what_was_recorded_before(server, file, is_connected):
    will_answer(server, f"Your token is {TOKEN}")
    connect("s", server.source, record=file)
    get(auth=TOKEN)
    if not is_connected:
        disconnect()
    connect("u", unruly(), env={"API_TOKEN": TOKEN})
    assert TOKEN not in file.read_text()
    connect("s", file)
    assert get(auth=TOKEN).startswith("Your token is ***<")


def test_a_secret_in_a_result_or_a_description_is_no_difference_to_test_and_diff(server, file, monkeypatch):
    monkeypatch.setattr(server, "tools", [server.tools[0] | {"description": f"Signed in with {TOKEN}."}])
    server.answers["tools/call"] = lambda _: reply(f"Hello, {TOKEN}")
    connect("s", server.source, headers={"X-Api-Token": TOKEN}, record=file)
    get()
    source = (server.source, "--header", f"X-Other-Token: {TOKEN}")
    assert cli("test", file, *source).stdout.startswith("1 same, 0 different")
    assert cli("diff", file, *source).stdout == "No change.\n"


def test_a_test_gives_the_recorded_answers_to_questions_unless_one_is_a_password(kernel, file):
    def answer(params):
        if given := params.get("inputResponses"):
            return reply(given["q"]["action"] + " " + str(len(given["q"].get("content", {}))))
        form = {
            "message": "Well?",
            "requestedSchema": obj([field := params["arguments"]["ask"]], **{field: STRING}),
        }
        question = {"method": "elicitation/create", "params": form}
        return result(resultType="input_required", inputRequests={"q": question})

    with scripted_over("http", "new") as asker:
        asker.answers["tools/call"] = answer
        kernel.run(f"%mcp_connect s {asker.source} --record {file}")
        kernel.run("tools.s.echo(ask='city'); tools.s.echo(ask='password')", answers=["Oslo", "4711"])
        assert [call["answers"] for call in json.loads(file.read_text())["calls"]] == [
            [{"action": "accept", "content": {"city": "Oslo"}}],
            [{"action": "accept", "content": {"password": "***"}}],
        ]
        tested = cli("test", file, asker.source, "--allow", "echo", stdin=subprocess.DEVNULL)
    assert tested.stdout.startswith("1 same, 0 different, 1 skipped.")
    connect("s", file)
    assert tools.s.echo(ask="city").text == "accept 1"


VALUES = st.sampled_from([0, 1, 1.0, True, None, "1", "é\n    }", [1], {"a": 1}, TOKEN, OTHER_TOKEN])
ARGUMENTS = st.dictionaries(st.sampled_from("ab"), VALUES, max_size=2)
CELLS = st.one_of(
    ARGUMENTS,
    st.tuples(
        st.lists(ARGUMENTS | st.just({}), max_size=6), st.sampled_from([1, 4]), st.sampled_from([0, 2])
    ),
)


def run_cell(cell):
    if isinstance(cell, dict):
        return get(**cell)
    rows, concurrency, retries = cell
    return [said(each) for each in tools.s.get.map(rows, concurrency=concurrency, retries=retries)]


@settings(max_examples=30)
@given(
    older=st.lists(CELLS, max_size=3),
    notebook=st.lists(CELLS, min_size=1, max_size=5),
    fates=st.lists(st.sampled_from(["ok", "ok", "fails", "busy"]), min_size=1, max_size=7),
)
@example(older=[], notebook=[([{}] * 6, 4, 2), {}], fates=["busy", "ok", "ok"])
def test_any_notebook_replays_as_it_ran(server, tmp_path_factory, older, notebook, fates):
    """A failure never replaces a success, so the notebook meets failures only if it is the first run."""
    file, counter = tmp_path_factory.mktemp("run") / "run.json", itertools.count()

    def answer(_):
        number = next(counter)
        fate = "ok" if older else fates[number % len(fates)]
        return reply({"ok": f"answer {number}", "fails": f"!failure {number}", "busy": 503}[fate])

    server.answers["tools/call"] = answer
    for cells in (older, notebook):
        connect("s", server.source, headers={"X-Token": TOKEN, "X-Api-Key": OTHER_TOKEN}, record=file)
        live = list(map(run_cell, cells))
    connect("s", file)
    assert list(map(run_cell, notebook)) == live
    assert [secret for secret in (TOKEN, OTHER_TOKEN) if secret in file.read_text()] == []
