"""Which recorded answer a resumed call gets."""

import json
import subprocess
import sys

import pytest

from mcp_notebook import connect, disconnect, servers, tools
from mcp_notebook.errors import McpNotebookWarning
from tests.support.scripted import result, scripted_over
from tests.support.tools import STRING, everything, obj

TOKENS = ["Zq81mVx03LpRw7YhT5cN2bKd", "f9Kd27XsQa41BnTeW8uJ6rHy"]


@pytest.fixture
def file(tmp_path):
    return tmp_path / "run.json"


@pytest.fixture
def server():
    """Its tool answers with the number of the call."""
    made = []

    def answer(message):
        made.append(message)
        return result(content=[{"type": "text", "text": str(len(made))}])

    with scripted_over("http") as scripted:
        schema = obj(password=STRING, state=STRING | {"default": "open"})
        scripted.tools = [{"name": "get", "inputSchema": schema}]
        scripted.answers["tools/call"] = answer
        yield scripted


def record_in_another_process(server, file, passwords):
    code = (
        "import sys; from mcp_notebook import connect, tools; "
        "connect('s', sys.argv[1], record=sys.argv[2]); [tools.s.get(password=p) for p in sys.argv[3:]]"
    )
    subprocess.run([sys.executable, "-c", code, server.source, file, *passwords], check=True, timeout=60)


def test_a_call_never_gets_the_answer_to_another_secret(server, file):
    record_in_another_process(server, file, ["hunter-one", *TOKENS])
    assert not any(secret in file.read_text() for secret in ["hunter-one", *TOKENS])
    rows = [{"password": each} for each in ["hunter-two", *reversed(TOKENS), "hunter-one"]]
    connect("s", server.source, record=file, resume=True)
    assert [each.text for each in tools.s.get.map(rows, concurrency=1)] == ["4", "3", "2", "5"]
    connect("s", server.source, record=file, resume=True)
    assert [each.text for each in tools.s.get.map(rows, concurrency=1)] == ["4", "3", "2", "5"]


def test_a_default_may_be_spelt_out_and_each_answer_is_used_once(server, file):
    connect("s", server.source, record=file)
    tools.s.get(), tools.s.get()
    connect("s", server.source, record=file, resume=True)
    assert [tools.s.get(state="open").text, tools.s.get().text, tools.s.get().text] == ["1", "2", "3"]


def test_a_secret_in_a_result_is_put_back_or_warned_of(server, file):
    server.answers["tools/call"] = lambda _: result(content=[{"type": "text", "text": TOKENS[0]}])
    record_in_another_process(server, file, TOKENS)
    connect("s", server.source, record=file, resume=True)
    with pytest.warns(McpNotebookWarning, match="in the place of a secret"):
        assert tools.s.get(password=TOKENS[1]).text.startswith("***<")
    assert tools.s.get(password=TOKENS[0]).text == TOKENS[0]


def test_a_task_keeps_its_id(file):
    connect("s", everything(), record=file)
    live = tools.s.simulateResearchQuery.start(topic="bees")
    text = live.result(60).text
    assert [call["task"] for call in json.loads(file.read_text())["calls"]] == [live.id]
    for source, options in ((everything(), {"record": file, "resume": True}), (file, {})):
        disconnect()
        connect("s", source, **options)
        assert tools.s.simulateResearchQuery.start(topic="bees").id == live.id
        again = servers["s"].task(live.id).result(10)
        assert (again.text, again.replayed) == (text, True)
