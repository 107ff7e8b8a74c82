"""The habits of real endpoints."""

import json

import pytest

from mcp_notebook import ConnectError, ask, connect, declarations, model_tools, settings, tool
from mcp_notebook.errors import UsageError
from mcp_notebook.models.endpoint import Endpoint
from tests.support.endpoints import calls, completion, endpoint, in_turn, says
from tests.support.tools import INTEGER, obj


def attach(folder, tools, recorded=()):
    saved = {"format": "mcp-notebook-snapshot", "version": 1, "server": {}, "tools": tools}
    (folder / "s.json").write_text(json.dumps(saved | {"calls": list(recorded)}))
    connect("s", folder / "s.json")


def test_the_model_gets_every_part_of_a_result(tmp_path):
    blocks = [
        {"type": "text", "text": "Fetched."},
        {"type": "resource", "resource": {"uri": "repo://notes", "text": "Water the fern."}},
        {"type": "resource_link", "uri": "file:///plan.csv", "name": "plan"},
    ]
    result = {"content": blocks, "structuredContent": {"size": 15}}
    attach(
        tmp_path, [{"name": "t", "inputSchema": obj()}], [{"tool": "t", "arguments": {}, "result": result}]
    )
    with in_turn(calls("s__t", {}), says("Done.")) as model:
        ask("Go.", allow="s", base_url=model.url)
    told = model.requests[1]["messages"][-1]["content"]
    assert told == '{"size": 15}\nFetched.\nWater the fern.\nplan <file:///plan.csv>'


@pytest.mark.parametrize(
    ("reason", "ending"),
    [("length", "token limit"), ("content_filter", "filtered"), ("SAFETY", "filtered"), ("abort", "stopped")],
)
def test_a_call_in_an_unfinished_reply_never_runs(github, reason, ending):
    with in_turn(calls("github__create_issue", {"title": "a"}, finish_reason=reason)) as model:
        trial = ask("Go.", allow="github", base_url=model.url)
    assert (trial.ending, trial.passed, github.listIssues()["total_count"]) == (ending, False, 3)
    assert "1 call in the reply did not run" in repr(trial)


@pytest.mark.parametrize(
    "message", [{"refusal": "No."}, {"content": [{"type": "refusal", "refusal": "No."}]}]
)
def test_a_refusal_is_no_answer(message):
    with in_turn(completion(message)) as model:
        trial = ask("Go.", base_url=model.url)
    assert (trial.ending, trial.answer, trial.warnings) == ("refusal", None, ['The model refused: "No."'])


@pytest.mark.parametrize(
    ("choice", "shown"),
    [({"error": {"message": "overloaded"}}, "overloaded"), ({"finish_reason": "error"}, "no reason")],
)
def test_an_error_inside_the_choice_is_raised(choice, shown):
    reply = {"choices": [{"message": {"content": "The bugs are"}, **choice}]}
    with in_turn(reply) as model, pytest.raises(ConnectError, match=shown):
        ask("Go.", base_url=model.url)


def test_the_total_is_the_endpoints_own():
    usage = {"prompt_tokens": 20, "completion_tokens": 5, "total_tokens": 400}
    with in_turn(says("Hi.", usage=usage)) as model:
        trial = ask("Go.", base_url=model.url)
    assert (trial.usage, "20 tokens in, 5 out, 400 in all." in repr(trial)) == (usage, True)


def needs_no_reasoning(request):
    refusal = {"error": {"message": "With tools, set reasoning_effort to 'none'."}}
    return says("Hi.") if request.get("reasoning_effort") == "none" else (400, refusal)


def test_reasoning_is_turned_off_when_the_endpoint_asks_for_that_and_the_user_is_told(github):
    with endpoint(needs_no_reasoning) as model:
        trial = ask("Go.", base_url=model.url)
    assert (trial.answer, len(model.requests), "did not reason" in repr(trial)) == ("Hi.", 2, True)


def test_extra_fields_are_sent_and_never_overruled(github):
    with endpoint(needs_no_reasoning) as model, pytest.raises(ConnectError, match="HTTP 400"):
        ask("Go.", base_url=model.url, extra_body={"reasoning_effort": "high", "seed": 1})
    assert [(sent["reasoning_effort"], sent["seed"]) for sent in model.requests] == [("high", 1)]


@pytest.mark.parametrize("fields", [{"stream": True}, {"seed": object()}, "seed"])
def test_extra_fields_that_cannot_work_are_refused(fields):
    with pytest.raises(UsageError, match="extra_body cannot be set so"):
        settings.extra_body = fields
    assert settings.extra_body == {}


def test_a_local_model_gets_no_proxy_and_none_of_openais_headers(monkeypatch):
    with in_turn(says("Direct.")) as model, in_turn(says("Proxied.")) as proxy:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("OPENAI_ORG_ID", "org-1")
        monkeypatch.setenv("OPENAI_PROJECT_ID", "proj-1")
        assert ask("Go.", base_url=model.url).answer == "Direct."
    assert [name for name in model.headers_seen[0] if name.startswith("openai-")] == []


def test_the_default_endpoint_gets_ollamas_repairs():
    assert Endpoint(settings).provider.name == "ollama"  # nothing is sent


def test_an_unknown_endpoint_gets_references_written_out_and_ollama_is_pointed_out(github):
    with in_turn(says("Hi.", system_fingerprint="fp_ollama")) as model:
        trial = ask("Go.", "github.closeIssue", base_url=model.url)
    sent = json.dumps(model.requests[0]["tools"])
    assert ("$ref" in sent, "duplicate_of" in sent, '"minimum": 1' in sent) == (False, True, True)
    assert 'Use provider="ollama"' in trial.warnings[0]


@pytest.mark.parametrize(("counted", "warnings"), [(4_096, 1), (7_900, 0), (0, 0)])
def test_a_count_far_below_the_prompts_size_gets_a_warning(counted, warnings):
    with in_turn(says("Hi.", usage={"prompt_tokens": counted, "completion_tokens": 1})) as model:
        trial = ask("word " * 8_000, base_url=model.url, provider="ollama")
    assert repr(trial).count("probably cut the prompt") == warnings


@pytest.mark.parametrize("provider", ["openai", "openai-strict"])
def test_the_responses_format_is_flat_and_says_whether_it_is_strict(provider):
    @tool
    def double(n: int) -> int:
        """Doubles."""
        return 2 * n

    functions = model_tools(provider=provider, api="responses")
    [flat] = functions
    assert flat.pop("parameters")["required"] == ["n"]
    strict = provider == "openai-strict"
    assert flat == {"type": "function", "name": "local__double", "description": "Doubles.", "strict": strict}
    assert functions.call("local__double", '{"n": 2}') == 4


def test_a_tool_for_the_servers_own_app_is_neither_offered_nor_run(tmp_path):
    def visible_to(name, *whom):
        return {"name": name, "inputSchema": obj(n=INTEGER), "_meta": {"ui": {"visibility": whom}}}

    recorded = [{"tool": "poll", "arguments": {}, "result": {"content": []}}]
    attach(tmp_path, [visible_to("show", "model", "app"), visible_to("poll", "app")], recorded)
    assert [each["function"]["name"] for each in model_tools("s")] == ["s__show"]
    assert ["poll" in declarations("s", compact=compact) for compact in (True, False)] == [False, True]
    with in_turn(calls("run_typescript", {"code": "await tools.s.poll();"}), says("No.")) as model:
        trial = ask("Go.", code=True, allow="s", base_url=model.url)
    assert [call["outcome"] for call in trial.calls] == ["UnknownName"]
