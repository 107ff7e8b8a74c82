"""What the kernel lets an app do, asked as the browser asks it."""

import itertools
import json
import pickle

import pytest

import mcp_notebook
from mcp_notebook import tools
from mcp_notebook.explorer.apps.page import Page
from tests.support.app_server import pad
from tests.support.scripted import scripted_over
from tests.support.tools import eventually

MEDIA_TYPE = "text/html;profile=mcp-app"
TOKEN = "ghp_4fK9xQ2mL7vB1nR8sT3wY6zC0dE5gH2jU9aP"


class Browser:
    """The other end of an app widget's comm."""

    def __init__(self, result):
        self.widget, self._ids, self._heard = result.app, itertools.count(1), []
        self.widget.send = self._heard.append
        self.page = self.ask("app_open")

    def begin(self, method, **params):
        request = {"id": str(next(self._ids)), "method": method, "params": {"app": "result", **params}}
        self.widget.comm.handle_msg(
            {"content": {"data": {"method": "custom", "content": request}}, "buffers": []}
        )
        return request["id"]

    def finish(self, number):
        def replies():
            return [each for each in self._heard if each.get("id") == number and each["kind"] != "received"]

        eventually(replies)
        return replies()[0].get("result", replies()[0].get("message"))

    def ask(self, method, **params):
        return self.finish(self.begin(method, **params))

    def post(self, method, id=None, **params):
        message = {"jsonrpc": "2.0", "method": method, "params": params} | ({"id": id} if id else {})
        return self.begin("app_relay", message=json.dumps(message), context={"theme": "dark"})

    def replies(self, posted):
        return list(map(json.loads, self.finish(posted)))

    def request(self, method, **params):
        return self.replies(self.post(method, "asked", **params))[0]

    def call(self, name, **arguments):
        return self.request("tools/call", name=name, arguments=arguments)

    def begin_call(self, name, id="waits", **arguments):
        return self.post("tools/call", id, name=name, arguments=arguments)

    @property
    def state(self):
        return self.ask("app_state")

    def decide(self, verdict):
        eventually(lambda: self.state["consent"])
        consent = self.state["consent"]
        self.ask("app_decide", number=consent["number"], verdict=verdict)
        return consent


@pytest.fixture
def browser():
    mcp_notebook.connect("pad", pad("https://api.example.com"), apps=True)
    browser = Browser(tools.pad.show(title="Mine"))
    yield browser
    browser.widget.close()


def notes():
    return tools.pad.show().value.removeprefix("Notes: ")


@pytest.mark.parametrize("apps", [False, True])
def test_the_capability_is_declared_only_when_asked_for(era, apps):
    with scripted_over("json", era) as scripted:
        mcp_notebook.connect("s", scripted.source, apps=apps)
        if era == "old":
            declared = scripted.params_of("initialize")[0]["capabilities"]
        else:
            meta = scripted.params_of("tools/list")[0]["_meta"]
            declared = meta["io.modelcontextprotocol/clientCapabilities"]
            assert "io.modelcontextprotocol/tasks" in declared["extensions"]
        mcp_notebook.disconnect()
    expected = {"mimeTypes": [MEDIA_TYPE]} if apps else None
    assert declared.get("extensions", {}).get("io.modelcontextprotocol/ui") == expected


def test_the_list_and_a_result_say_that_there_is_an_app_and_nothing_of_it_is_read():
    mcp_notebook.connect("github", demo=True, apps=True)
    result = tools.github.listIssues()
    assert "read-only, app" in repr(tools.github)
    assert "This tool has an app, which .app shows." in repr(result)
    assert "This tool has an app" in result._repr_html_()
    assert result.app is result.app
    assert [call["tool"] for call in mcp_notebook.log()] == ["list_issues"]
    assert "app" not in repr(tools.github.getIssue(issueNumber=1))
    assert pickle.loads(pickle.dumps(result)) == result


def test_a_result_from_the_log_has_its_app_too():
    mcp_notebook.connect("github", demo=True, apps=True)
    tools.github.listIssues()
    log = mcp_notebook.log()
    assert "Issue board" in Browser(log.result(log[-1]["number"])).page["html"]


def test_without_the_option_there_is_no_app_and_the_error_names_it(github):
    with pytest.raises(mcp_notebook.McpNotebookError, match=r"has no app.*apps=True"):
        github.listIssues().app  # noqa: B018
    mcp_notebook.connect("pad", pad())
    assert "once you connect with" in repr(tools.pad.show())
    with pytest.raises(mcp_notebook.McpNotebookError, match=r"Apps are off for pad.*apps=True"):
        tools.pad.show().app  # noqa: B018


def test_an_app_gets_its_context_and_then_the_input_and_the_result(browser):
    context = browser.request("ui/initialize")["result"]["hostContext"]
    assert (context["theme"], context["toolInfo"]["tool"]["name"]) == ("dark", "show")
    given, result = browser.replies(browser.post("ui/notifications/initialized"))
    assert given["params"] == {"arguments": {"title": "Mine"}}
    assert result["params"]["structuredContent"] == {"result": "Mine: none"}
    assert [each["from"] for each in browser.widget.exchange] == ["app", "host", "app", "host", "host"]
    assert browser.request("sampling/createMessage")["error"]["code"] == -32601


def test_a_read_only_call_is_made_at_once_and_logged(browser):
    assert browser.call("show")["result"]["content"][0]["text"] == "Notes: none"
    assert [call["tool"] for call in mcp_notebook.log()] == ["show", "ui://pad/page.html", "show"]


def test_visibility_is_enforced_and_no_other_server_is_reached(browser, github):
    assert 'visibility lacks "app"' in browser.call("summarise")["error"]["message"]
    for name in ("list_issues", "github.list_issues", None):
        assert "pad has no tool" in browser.call(name)["error"]["message"]
    listed = browser.request("tools/list")["result"]["tools"]
    assert {tool["name"] for tool in listed} == {"show", "write", "erase", "explain"}
    assert "error" in browser.request("resources/read", uri="demo://about")
    assert not mcp_notebook.log("github")


def test_a_server_that_takes_its_servers_name_is_not_reached(browser):
    mcp_notebook.connect("pad", pad(), apps=True)
    assert "Call the tool again" in browser.call("show")["error"]["message"]


def test_a_call_that_is_not_read_only_waits_and_can_be_allowed_once_or_refused(browser):
    first = browser.begin_call("write", text="a")
    assert notes() == "none"
    assert json.loads(browser.decide("once")["arguments"]) == {"text": "a"}
    assert browser.replies(first)[0]["result"]["structuredContent"] == {"result": 1}
    second = browser.begin_call("write", text="b")
    browser.decide("refuse")
    assert "did not allow" in browser.replies(second)[0]["error"]["message"]
    assert notes() == "a"


def test_leave_for_this_app_covers_one_tool_until_the_app_is_closed(browser):
    waiting = [browser.begin_call("write", text, text=text) for text in "ab"]
    erasing = browser.begin_call("erase")
    eventually(lambda: (browser.state["consent"] or {}).get("others") == 2)
    browser.decide("always")
    assert all("result" in browser.replies(each)[0] for each in waiting)
    assert browser.call("write", text="c")["result"]["structuredContent"] == {"result": 3}
    assert browser.state["consent"]["isDestructive"]
    browser.ask("app_close")
    assert "error" in browser.replies(erasing)[0]
    assert browser.replies(browser.begin_call("show")) == []
    browser.ask("app_open")
    browser.begin_call("write", text="d")
    assert browser.decide("refuse")["tool"] == "write"
    assert sorted(notes().split(", ")) == ["a", "b", "c"]


@pytest.mark.parametrize("method", ["notifications/cancelled", "ui/initialize"])
def test_a_call_that_the_app_no_longer_waits_for_cannot_be_allowed(browser, method):
    waiting = browser.begin_call("write", text="a")
    eventually(lambda: browser.state["consent"])
    number = browser.state["consent"]["number"]
    browser.post(method, "again" if method == "ui/initialize" else None, requestId="waits")
    assert "cancelled" in browser.replies(waiting)[0]["error"]["message"]
    assert "no longer waits" in browser.ask("app_decide", number=number, verdict="always")
    assert notes() == "none"


def test_invalid_arguments_are_refused_before_the_user_is_asked(browser):
    assert "text: expected a string" in browser.call("write", text=7)["error"]["message"]
    assert "text: expected a string" in browser.state["refusal"]


def test_a_tools_failure_reaches_the_app_as_a_result():
    mcp_notebook.connect("github", demo=True, apps=True)
    assert Browser(tools.github.listIssues()).call("get_issue", issue_number=99)["result"]["isError"]


def test_declared_domains_are_in_the_policy_only_once_allowed(browser):
    assert browser.state["domains"] == ["https://api.example.com"]
    assert "example" not in browser.page["policy"]
    browser.ask("app_allow", domains=["https://api.example.com", "https://undeclared.example.com"])
    policy = browser.ask("app_open")["policy"].split("; ")
    assert [each for each in policy if "example" in each] == [
        "connect-src data: blob: https://api.example.com"
    ]


def test_what_is_no_domain_never_enters_the_policy():
    wrong = ["*", "https:", "https://*", "'unsafe-eval'", "a.example; frame-src *", 'a.example"><p', "a\n", 7]
    content = {"mimeType": MEDIA_TYPE, "blob": "PHA+w6k=", "_meta": {"ui": {"csp": {"frameDomains": wrong}}}}
    page = Page.read("ui://a", {"contents": [content]})
    assert (page.html, page.domains, len(page.ignored)) == ("<p>é", [], len(wrong))
    assert "frame-src 'none'" in page.policy(wrong)


@pytest.mark.parametrize(
    ("contents", "said"),
    [
        (None, "it is empty"),
        ([{"mimeType": "text/plain", "text": "a"}], 'its type is "text/plain"'),
        ([{"mimeType": MEDIA_TYPE, "blob": 7}], "neither text nor a blob"),
    ],
)
def test_a_resource_that_is_no_app_is_refused(contents, said):
    with pytest.raises(mcp_notebook.ToolError, match=said):
        Page.read("ui://a", {"contents": contents})


def test_only_a_web_link_is_offered_and_a_message_stays_text(browser):
    assert "error" in browser.request("ui/open-link", url="javascript://%0Aalert(1)")
    assert browser.state["link"] is None
    browser.request("ui/message", role="user", content={"type": "text", "text": "<b>Hi</b>"})
    assert "&lt;b&gt;Hi" in browser.state["messagesHtml"][0]


def test_secrets_are_masked_and_a_mask_is_not_written_back(browser):
    waiting = browser.begin_call("write", text=f"key {TOKEN}", password=TOKEN)
    assert TOKEN not in browser.decide("always")["arguments"]
    browser.replies(waiting)
    assert notes() == f"key {TOKEN}"
    assert browser.call("show")["result"]["content"][0]["text"] == "Notes: key ***"
    assert "may be a masked secret" in browser.call("write", text="key ***")["error"]["message"]
    stored = Browser(tools.pad.show(title=TOKEN)).widget.get_state()
    assert TOKEN not in json.dumps([browser.widget.exchange, browser.ask("app_exchange", after=0), stored])


def test_a_recorded_app_opens_from_its_snapshot(tmp_path):
    mcp_notebook.connect("github", demo=True, apps=True)
    Browser(tools.github.listIssues())
    mcp_notebook.save("github", tmp_path / "github.json", calls=True)
    mcp_notebook.connect("github", tmp_path / "github.json", apps=True)
    assert "Issue board" in Browser(tools.github.listIssues()).page["html"]
