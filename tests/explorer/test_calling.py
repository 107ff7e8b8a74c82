"""The kernel's side of the explorer's calls, asked as the browser asks it."""

import base64
import json
import queue

import pytest

from mcp_notebook import connect, disconnect, log, servers, tools
from mcp_notebook.api.default import session
from mcp_notebook.explorer.backend import Backend
from mcp_notebook.explorer.subjects import Connected
from tests.support.scripted import ECHO, result, scripted_over
from tests.support.tools import eventually

TOOL = {"server": "s", "kind": "tool", "name": "echo"}
TEMPLATE = {"server": "s", "kind": "resource", "name": "f:///{+path}{?rev}"}


class Browser:
    def __init__(self):
        self.runs, self._replies = [], queue.SimpleQueue()
        self._backend = Backend(session, Connected(session, []), self._hear)

    def _hear(self, message):
        if message["kind"] == "ran":
            self.runs.append(message["run"])
        elif message["kind"] != "received":
            self._replies.put(message)

    def ask(self, method, **params):
        self._backend.receive({"id": "1", "method": method, "params": params})
        reply = self._replies.get(timeout=30)
        assert reply["kind"] == "answered", reply
        return reply["result"]

    def call(self, target, arguments="{}"):
        self.ask("start", run="r", target=target, arguments=arguments)
        eventually(lambda: self.runs[-1]["outcome"])
        return self.runs[-1]["outcome"]


@pytest.fixture
def scripted():
    with scripted_over("events") as scripted:
        scripted.capabilities["resources"] = {}
        scripted.answers["resources/list"] = result(resources=[])
        listed = [{"uriTemplate": TEMPLATE["name"], "name": "file"}]
        scripted.answers["resources/templates/list"] = result(resourceTemplates=listed)
        scripted.answers["resources/read"] = lambda p: result(contents=[{"uri": p["uri"], "text": "Hello"}])
        yield scripted


def test_a_templates_path_is_required_and_its_query_is_not(scripted):
    connect("s", scripted.source)
    [offer] = Browser().ask("offers", server="s", kind="resource")
    fields = json.loads(offer["form"])[0]["controls"][0]["fields"]
    assert [(field["name"], field["required"]) for field in fields] == [("path", True), ("rev", False)]


def test_several_contents_show_their_uris_and_download_masked(scripted):
    secret = "correct-horse-9"
    blob = base64.b64encode(f"key: {secret}".encode()).decode()
    contents = [
        {"uri": "f:///a.json", "text": "[{}]"},
        {"uri": "f:///b.txt", "mimeType": "text/plain", "blob": blob},
    ]
    scripted.answers["resources/read"] = result(contents=contents)
    connect("s", scripted.source, headers={"X-Api-Key": secret})
    browser = Browser()
    outcome = browser.call(TEMPLATE, '{"path": "all"}')
    assert all(part in outcome["html"] for part in ("f:///a.json", "f:///b.txt", "key: ***"))
    assert (outcome["files"], outcome["hasData"]) == (["a.json", "b.txt"], False)
    assert base64.b64decode(browser.ask("file", run="r", name="b.txt")) == b"key: ***"


def test_a_snapshot_lists_calls_that_replay_even_with_a_secret_or_through_a_template(scripted, tmp_path):
    connect("s", scripted.source, record=tmp_path / "s.json")
    tools.s.echo(password="correct-horse-9")
    servers["s"].resources.read(TEMPLATE["name"], path="a/b", rev="2")
    browser = Browser()
    assert browser.ask("recorded", target=TOOL) == {"calls": [], "total": 0}
    disconnect("s")
    connect("s", tmp_path / "s.json")
    [call], [read] = (browser.ask("recorded", target=each)["calls"] for each in (TOOL, TEMPLATE))
    assert ("horse" in str(call), call["isMasked"]) == (False, False)
    assert json.loads(read["arguments"]) == {"path": "a/b", "rev": "2"}
    assert browser.call(TOOL, call["arguments"])["kind"] == "done"
    assert browser.call(TEMPLATE, read["arguments"])["kind"] == "done"


def test_what_a_schema_calls_a_password_is_masked_whatever_its_name(scripted):
    code = {"anyOf": [{"type": "string", "format": "password"}, {"type": "null"}]}
    scripted.tools = [ECHO | {"inputSchema": {"type": "object", "properties": {"code": code}}}]
    connect("s", scripted.source)
    tools.s.echo(code="battery-staple")
    assert scripted.params_of("tools/call")[0]["arguments"] == {"code": "battery-staple"}
    assert [row["arguments"] for row in log()] == [{"code": "***"}]


def test_a_questions_secrets_are_hidden_as_they_are_typed_and_masked_afterwards(scripted):
    text = {"type": "string"}
    form = {
        "type": "object",
        "properties": {"name": text, "pin": text, "code": text | {"format": "password"}},
    }

    def answer(_):
        given = scripted.ask("elicitation/create", message="Who?", requestedSchema=form)["result"]
        return result(content=[{"type": "text", "text": f"Got {given['content']['code']}"}])

    scripted.answers["tools/call"] = answer
    connect("s", scripted.source)
    browser = Browser()
    browser.ask("start", run="r", target=TOOL, arguments="{}")
    eventually(lambda: browser.runs[-1]["question"])
    question = browser.runs[-1]["question"]
    assert [shape["isSecret"] for shape in json.loads(question["form"])[1:]] == [False, True, True]
    content = '{"code": "battery-staple"}'
    browser.ask("answer", run="r", question=question["number"], action="accept", content=content)
    eventually(lambda: browser.runs[-1]["outcome"])
    assert "Got ***" in browser.runs[-1]["outcome"]["html"]


@pytest.mark.parametrize(
    ("report", "text"),
    [
        ({"progress": 2 / 3, "total": 1}, "67%"),
        ({"progress": 0.999, "total": 1}, "99%"),
        ({"progress": 3, "total": 1200}, "3 of 1,200"),
        ({"progress": 2 / 3}, "0.67"),
        ({"progress": 12345600}, "12,345,600"),
        ({"progress": 0}, "0"),
        ({"progress": 0.5, "message": "Packing"}, "Packing"),
    ],
)
def test_progress_is_worded_for_a_reader(scripted, report, text):
    browser = Browser()

    def answer(params):
        scripted.notify("notifications/progress", progressToken=params["_meta"]["progressToken"], **report)
        eventually(lambda: browser.runs[-1]["progress"])
        return result(content=[])

    scripted.answers["tools/call"] = answer
    connect("s", scripted.source)
    browser.call(TOOL)
    assert browser.runs[-1]["progress"]["text"] == text


def test_a_cells_progress_is_worded_in_the_same_way(scripted, kernel, tmp_path):
    def answer(params):
        token = params["_meta"]["progressToken"]
        scripted.notify("notifications/progress", progressToken=token, progress=2 / 3, total=1)
        eventually((tmp_path / "shown").exists)
        return result(content=[])

    scripted.answers["tools/call"] = answer
    kernel.run(f"%mcp_connect s {scripted.source}")
    request = kernel.start("tools.s.echo()")
    while (message := kernel.client.get_iopub_msg(timeout=60))["msg_type"] != "display_data":
        pass
    (tmp_path / "shown").touch()
    kernel.finish(request)
    assert message["content"]["data"]["text/plain"].endswith(": 67%")
