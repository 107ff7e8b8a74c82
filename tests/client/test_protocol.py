"""The rest of the protocol: questions, roots, completions, changes, lifetimes and logs."""

import time

import pytest

from mcp_notebook import ToolError, connect, log, servers, tools
from mcp_notebook.api.default import session
from mcp_notebook.session.console import Console
from tests.support.scripted import ECHO, error, result, scripted_over
from tests.support.tools import eventually, everything

QUESTION = {"method": "elicitation/create", "params": {"message": "Go on?", "requestedSchema": {}}}


class Agreeing(Console):
    can_ask = True

    def ask(self, prompt, is_password=False):
        return "y"


@pytest.fixture
def modern():
    with scripted_over("stdio", "new") as server:
        yield server


@pytest.fixture
def legacy():
    with scripted_over("stdio") as server:
        yield server


def asking(rounds):
    def answer(params):
        if (done := int(params.get("requestState", 0))) == rounds:
            return result(structuredContent=done)
        return result(resultType="input_required", inputRequests={"q": QUESTION}, requestState=str(done + 1))

    return answer


def test_a_person_may_answer_any_number_of_rounds(modern, monkeypatch):
    monkeypatch.setattr(session, "console", Agreeing())
    modern.answers["tools/call"] = asking(25)
    connect("s", modern.source)
    assert tools.s.echo().data == 25


def test_rounds_that_nobody_answers_come_to_an_end(modern):
    modern.answers["tools/call"] = asking(25)
    connect("s", modern.source)
    with pytest.raises(ToolError, match="asked 10 times in a row"):
        tools.s.echo()


def test_a_page_to_visit_first_is_shown_whole(piped):
    url = "https://example.com/consent?state=" + "x" * 3_000
    asked = {"elicitations": [{"mode": "url", "message": "Link your account", "url": url}]}
    piped.answers["tools/call"] = error("Consent is needed", -32042, data=asked)
    connect("s", piped.source)
    with pytest.raises(ToolError) as raised:
        tools.s.echo()
    assert str(raised.value).endswith(f"call again:\n  Link your account\n  {url}")


def test_roots_are_offered_in_the_old_protocol(legacy, tmp_path):
    legacy.answers["tools/call"] = lambda _: result(structuredContent=legacy.ask("roots/list")["result"])
    connect("s", legacy.source, roots=[tmp_path])
    assert tools.s.echo().data == {"roots": [{"uri": tmp_path.as_uri(), "name": tmp_path.name}]}
    connect("none", legacy.source)
    assert ["roots" in offer["capabilities"] for offer in legacy.params_of("initialize")] == [True, False]


def test_roots_are_offered_in_the_new_protocol(modern, tmp_path):
    modern.answers["tools/call"] = lambda params: (
        result(structuredContent=params["inputResponses"]["r"])
        if "inputResponses" in params
        else result(resultType="input_required", inputRequests={"r": {"method": "roots/list"}})
    )
    connect("s", modern.source, roots=[tmp_path])
    assert tools.s.echo()["roots"][0]["uri"] == tmp_path.as_uri()


def test_sampling_is_refused_by_name(legacy, modern):
    sampling = "sampling/createMessage"
    legacy.answers["tools/call"] = lambda _: {"error": legacy.ask(sampling)["error"]}
    modern.answers["tools/call"] = result(
        resultType="input_required", inputRequests={"s": {"method": sampling}}
    )
    for server in (legacy, modern):
        connect("s", server.source)
        with pytest.raises(ToolError, match=f"does not support {sampling}|{sampling}, which .* not support"):
            tools.s.echo()


def test_an_old_server_is_asked_for_all_its_logs(legacy):
    legacy.capabilities["logging"] = {}
    legacy.answers["logging/setLevel"] = lambda params: (
        legacy.notify("notifications/message", level=params["level"], data="ready") or result()
    )
    connect("s", legacy.source)
    assert session.find("s").connection.log.text("log") == "debug: ready"


def test_a_real_server_completes_the_arguments_of_prompts_and_templates():
    server = connect("e", everything())
    assert server.prompts.complete("completable-prompt", "department", "E") == ["Engineering"]
    assert "Alice" in server.prompts.complete("completable-prompt", "name", department="Engineering")
    assert server.resources.complete("demo://resource/dynamic/text/{resourceId}", "resourceId", "7") == ["7"]


def test_a_server_without_completions_suggests_nothing(piped):
    piped.capabilities["prompts"] = {}
    assert connect("s", piped.source).prompts.complete("p", "a") == []


@pytest.mark.parametrize("kind", ["resources", "prompts"])
def test_a_change_of_resources_or_prompts_reaches_those_who_listen(piped, era, kind):
    piped.capabilities[kind] = {"listChanged": True}
    piped.answers["subscriptions/listen"] = lambda _: piped.notify("notifications/subscriptions/acknowledged")
    piped.answers["tools/call"] = lambda _: piped.notify(f"notifications/{kind}/list_changed") or result()
    connect("s", piped.source)
    seen = []
    stop = session.subscribe(lambda: seen.append(session.find("s").list_changes))
    tools.s.echo()
    stop()
    wanted = [params["notifications"] for params in piped.params_of("subscriptions/listen")]
    assert (seen, wanted) == ([1], [{f"{kind}ListChanged": True}] if era == "new" else [])


@pytest.mark.parametrize(("lifetime", "names"), [(50, ["echo", "newer"]), (600_000, ["echo"])])
def test_tools_are_listed_again_once_their_lifetime_is_over(modern, lifetime, names):
    modern.answers["tools/list"] = lambda _: result(tools=modern.tools, ttlMs=lifetime)
    connect("s", modern.source)
    modern.tools = [ECHO, ECHO | {"name": "newer"}]
    time.sleep(0.1)
    eventually(lambda: list(tools.s) == names)


def test_reads_and_prompts_are_logged_like_calls(piped):
    piped.answers["resources/read"] = result(contents=[{"uri": "a://b", "text": "hello"}])
    connect("s", piped.source)
    assert servers["s"].resources.read("a://b").text == "hello"
    with pytest.raises(ToolError):
        servers["s"].prompts.get("missing", topic="x")
    rows = log()
    assert [(row["arguments"], row["outcome"]) for row in rows] == [({}, "ok"), ({"topic": "x"}, "ToolError")]


def test_instructions_reach_the_catalog_masked(legacy):
    legacy.answers["initialize"] = result(instructions="Your key is hunter2hunter2.")
    connect("s", legacy.source, env={"API_TOKEN": "hunter2hunter2"})
    assert session.find("s").catalog.instructions == "Your key is ***."
