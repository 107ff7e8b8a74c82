import json
import re

import pytest

import mcp_notebook
from tests.support.http_servers import Handler, serving
from tests.support.lab import free_port


class ScriptedModel(Handler):
    """Answers from a script: a status, a body, a list of both, some text, or a (function, arguments) pair."""

    def do_POST(self):
        self.server.requests.append(
            json.loads(self.body()) | {"path": self.path, "key": self.headers["authorization"]}
        )
        step = self.server.script.pop(0)
        if isinstance(step, int):
            return self.reply(step, {"error": {"message": "model not found"}})
        if isinstance(step, list):
            return self.reply(*step)
        if isinstance(step, dict):
            return self.reply(200, step)
        call = {
            "id": "call-1",
            "type": "function",
            "function": dict(zip(("name", "arguments"), step, strict=False)),
        }
        message = {"content": step} if isinstance(step, str) else {"content": None, "tool_calls": [call]}
        choice = {"index": 0, "message": message | {"role": "assistant"}, "finish_reason": "stop"}
        usage = {"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 107}
        return self.reply(200, {"id": "c", "object": "chat.completion", "choices": [choice], "usage": usage})


@pytest.fixture
def model(kernel):
    with serving(ScriptedModel, requests=[], script=[]) as server:
        kernel.run(f"%mcp_connect github --demo\n%config McpNotebook.base_url = '{server.url}'")
        yield server
    defaults = {"timeout": 60, "max_tokens": None, "temperature": None, "system_prompt": "", "api_key": ""}
    kernel.run("\n".join(f"%config McpNotebook.{name} = {value!r}" for name, value in defaults.items()))


def told(model, step):
    return model.requests[step]["messages"][-1]["content"]


def test_calls_and_results_are_shown_and_invalid_arguments_go_back(kernel, model):
    name = "github__get_issue"
    model.script += [
        (name, "{"),
        (name, '{"issue_number": "one"}'),
        ("nope", "{}"),
        (name, '{"issue_number": 2}'),
        "It is **dark**.",
    ]
    cell = kernel.run("%%mcp_ask github --allow github.get*\nWhat is issue 2?")
    assert "not valid JSON" in told(model, 1)
    assert 'issue_number: expected an integer, got "one"' in told(model, 2)
    assert "There is no function nope" in told(model, 3)
    assert json.loads(told(model, 4))["title"] == "Add a dark theme"
    assert re.search(r'(?s)→ github.get_issue\(\{"issue_number": 2\}\).*Add a dark theme.*It is', cell.text)


@pytest.mark.parametrize(("answers", "count"), [(["y"], "4"), (["n"], "3"), (None, "3")])
def test_a_tool_that_is_not_allowed_is_asked_about(kernel, model, answers, count):
    model.script += [("github__create_issue", '{"title": "a"}'), "Done."]
    kernel.run("%%mcp_ask\nOpen one.", answers=answers)
    assert kernel.run("tools.github.listIssues()['total_count']").text == count


def test_the_loop_stops_at_its_step_limit(kernel, model):
    model.script += [("github__list_issues", "{}")] * 3
    assert "step limit of 2" in kernel.run("%%mcp_ask --allow github --max-steps 2\nGo on.").text
    assert len(model.requests) == 2


def test_settings_come_from_config_and_from_a_bridge_file(kernel, model):
    model.script += ["Hello."]
    settings = {"model": "tiny", "apiKey": "key-of-the-model", "temperature": 0.2, "maxTokens": 9}
    kernel.run("%%mcp_connect\n" + json.dumps({"llmConfig": settings, "systemPrompt": "Be brief."}))
    kernel.run("%%mcp_ask github.getIssue\nHi")
    [sent] = model.requests
    assert [sent[key] for key in ("path", "model", "key", "temperature", "max_tokens")] == [
        "/v1/chat/completions",
        "tiny",
        "Bearer key-of-the-model",
        0.2,
        9,
    ]
    system, question = (message["content"] for message in sent["messages"])
    assert (system.split("\n")[0], question, len(sent["tools"])) == ("Be brief.", "Hi", 1)
    assert "key-of-the-model" not in kernel.run("%config McpNotebook").text


@pytest.mark.parametrize(
    ("status", "advice"),
    [(404, "McpNotebook.model"), (401, "McpNotebook.api_key"), (200, "model not found")],
)
def test_an_endpoints_error_is_short(kernel, model, status, advice):
    model.script += [status]
    error = kernel.attempt("%%mcp_ask\nHi").error
    assert error.startswith("ConnectError: The model endpoint")
    assert advice in error


def test_an_endpoint_that_is_not_running_says_how_to_start_one(kernel):
    kernel.run(f"%config McpNotebook.base_url = 'http://127.0.0.1:{free_port()}/v1'")
    assert "ollama serve" in kernel.attempt("%%mcp_ask\nHi").error


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        ({"hello": "world"}, "did not send a chat completion"),
        ({"choices": [{"message": {"refusal": "I will not."}}]}, "I will not."),
        ({"choices": [{"message": {}}]}, "no text and no call"),
    ],
)
def test_an_answer_with_no_content_is_explained(kernel, model, body, shown):
    model.script += [body]
    cell = kernel.attempt("%%mcp_ask\nHi")
    assert shown in cell.text + cell.error


def test_half_an_emoji_in_a_result_still_reaches_the_model(kernel, model, tmp_path):
    call = {"tool": "t", "arguments": {}, "result": {"content": [{"type": "text", "text": "cut \ud83d"}]}}
    saved = {"format": "mcp-notebook-snapshot", "version": 1, "server": {}, "calls": [call]}
    (tmp_path / "s.json").write_text(json.dumps(saved | {"tools": [{"name": "t", "inputSchema": {}}]}))
    model.script += [("s__t", "{}"), "Done."]
    kernel.run(f"%mcp_connect s {tmp_path}/s.json")
    kernel.run("%%mcp_ask s --allow s\nGo.")
    assert told(model, 1) == "cut \ufffd"


def value(kernel, expression):
    return json.loads(kernel.run(f"import json; print(json.dumps({expression}))").text)


def outcomes(kernel):
    return value(kernel, "[[call['tool'], call['outcome']] for call in trial.calls]")


def test_it_returns_the_answer_the_calls_and_the_usage(kernel, model):
    model.script += [
        ("made_up", "{}"),
        ("github__get_issue", "{"),
        ("github__get_issue", '{"issue_number": 99}'),
        ("github__create_issue", '{"title": "a"}'),
        ("github__get_issue", '{"issue_number": 2}'),
        "Dark.",
    ]
    cell = kernel.run("%%mcp_ask --allow github.get* -o trial\nWhat is issue 2?")
    assert cell.text.endswith("5 calls (4 failed or refused) in 6 steps. 600 tokens in, 42 out.")
    assert outcomes(kernel) == [
        ["made_up", "UnknownName"],
        ["get_issue", "InvalidArguments"],
        ["get_issue", "ToolError"],
        ["create_issue", "refused"],
        ["get_issue", "ok"],
    ]
    assert value(kernel, "[trial.answer, trial.ending, trial.usage, trial.calls[-1]['arguments']]") == [
        "Dark.",
        "answer",
        {"prompt_tokens": 600, "completion_tokens": 42, "total_tokens": 642},
        {"issue_number": 2},
    ]
    assert value(kernel, "trial.calls[-1]['result']['title']") == "Add a dark theme"


def test_usage_that_is_missing_for_a_step_is_not_reported_as_a_smaller_sum(kernel, model):
    parts = [{"type": "text", "text": "Thr"}, {"type": "text", "text": "ee."}]
    model.script += [("github__list_issues", "{}"), {"choices": [{"message": {"content": parts}}]}]
    kernel.run("%%mcp_ask --allow github -o trial\nHow many?")
    assert value(kernel, "[trial.answer, trial.usage]") == ["Three.", None]


def attach(kernel, folder, tools, **server):
    saved = {"format": "mcp-notebook-snapshot", "version": 1, "server": server, "tools": tools}
    (folder / "s.json").write_text(json.dumps(saved))
    kernel.run(f"%mcp_connect s {folder}/s.json")


def test_the_model_gets_the_servers_instructions_and_repaired_tools(kernel, model, tmp_path):
    schema = {"type": "object", "properties": {"tags": {"type": "array"}}}
    attach(kernel, tmp_path, [{"name": "t", "inputSchema": schema}], instructions="Call t first.")
    model.script += ["Yes."]
    kernel.run("%%mcp_ask s\nHi")
    [sent] = model.requests
    assert sent["messages"][0]["content"].endswith("The server s says of its tools:\nCall t first.")
    assert sent["tools"][0]["function"]["parameters"]["properties"]["tags"] == {"type": "array", "items": {}}


def test_a_strict_models_nulls_are_dropped_before_the_call(kernel, model):
    model.script += [
        ("github__list_issues", '{"state": "open", "label": "<omit>", "per_page": null}'),
        "Two.",
    ]
    kernel.run("%%mcp_ask github.listIssues --for openai-strict --allow github -o trial\nHow many?")
    assert model.requests[0]["tools"][0]["function"]["strict"] is True
    assert value(kernel, "[[c['arguments'], c['outcome']] for c in trial.calls]") == [
        [{"state": "open"}, "ok"]
    ]


def test_reasoning_goes_back_to_the_model(kernel, model):
    call = {"id": "1", "type": "function", "function": {"name": "github__list_issues", "arguments": "{}"}}
    message = {"role": "assistant", "content": None, "reasoning_content": "Look first.", "tool_calls": [call]}
    model.script += [{"choices": [{"message": message}]}, "Three."]
    kernel.run("%%mcp_ask --allow github\nHow many?")
    assert model.requests[1]["messages"][-2] == message


def test_the_token_limit_takes_its_new_name_once_the_endpoint_asks_for_it(kernel, model):
    refusal = {"error": {"message": "'max_tokens' is not supported. Use 'max_completion_tokens' instead."}}
    model.script += [[400, refusal], ("github__list_issues", "{}"), "Three."]
    kernel.run("%config McpNotebook.max_tokens = 9")
    kernel.run("%%mcp_ask --allow github\nHow many?")
    limits = [{key: sent[key] for key in sent if key.startswith("max")} for sent in model.requests]
    assert limits == [{"max_tokens": 9}, {"max_completion_tokens": 9}, {"max_completion_tokens": 9}]


def test_variables_are_filled_into_the_question_and_json_stays_as_typed(kernel, model):
    model.script += ["Yes."]
    kernel.run("topic = 'it\\'s {late}'\nnumbers = [1, 2]")
    cell = kernel.run('%%mcp_ask\n{topic} {numbers} {{topic}} ${topic} {"a": {"b": 1}} /users/{user_id}')
    assert told(model, 0) == 'it\'s {late} [1, 2] {topic} ${topic} {"a": {"b": 1}} /users/{user_id}'
    assert "{user_id} is sent as typed" in cell.text


def test_a_rate_limit_is_waited_out_and_no_tool_runs_twice(kernel, model):
    model.script += [("github__create_issue", '{"title": "a"}'), 429, 503, "Done."]
    kernel.run("%%mcp_ask --allow github -o trial\nOpen one.")
    assert (outcomes(kernel), value(kernel, "trial.steps")) == ([["create_issue", "ok"]], 2)


def test_too_many_tools_get_a_warning(kernel, model, tmp_path):
    attach(kernel, tmp_path, [{"name": f"t{n}", "inputSchema": {"type": "object"}} for n in range(129)])
    model.script += ["Hello."]
    assert "129 tools, over the limit of 128" in kernel.run("%%mcp_ask s\nHi").text


def script(code):
    return "run_typescript", json.dumps({"code": code})


def test_in_code_the_model_gets_types_and_what_its_script_says(kernel, model):
    model.script += [
        script("await tools.github.getIssue({ issueNumber: 'two' });"),
        script("const { title } = await tools.github.getIssue({ issueNumber: 2 });\nconsole.log(title);"),
        script("export default [1 + 1];"),
        ("github__get_issue", "{}"),
        "Dark.",
    ]
    cell = kernel.run("%%mcp_ask github.get* --code --allow github -o trial\nWhat is issue 2?")
    assert [tool["function"]["name"] for tool in model.requests[0]["tools"]] == ["run_typescript"]
    types = model.requests[0]["messages"][0]["content"]
    assert ("getIssue(p:" in types, "createIssue" in types) == (True, False)
    assert "does not compile, so nothing ran.\nline 1: Type 'string' is not assignable" in told(model, 1)
    assert [told(model, 2), told(model, 3)] == ["Add a dark theme", "Default export: [2]"]
    assert outcomes(kernel) == [["get_issue", "ok"], ["github__get_issue", "UnknownName"]]
    assert '→ github.get_issue({"issue_number": 2})' in cell.text


@pytest.mark.parametrize(("answers", "outcome", "count"), [(["y"], "ok", "4"), (None, "refused", "3")])
def test_in_code_a_tool_that_is_not_allowed_is_asked_about(kernel, model, answers, outcome, count):
    code = "await tools.github.listIssues();\nawait tools.github.createIssue({ title: 'a' });"
    model.script += [script(code), "Done."]
    kernel.run("%%mcp_ask --code --allow github.list* -o trial\nOpen one.", answers=answers)
    assert outcomes(kernel) == [["list_issues", "ok"], ["create_issue", outcome]]
    assert ("did not allow this call" in told(model, 1)) == (outcome == "refused")
    assert kernel.run("tools.github.listIssues()['total_count']").text == count


def test_in_code_nothing_but_the_selected_tools_can_be_reached(kernel, model):
    model.script += [
        script("await (tools.github as any).createIssue({ title: 'a' });"),
        script("await Deno.writeTextFile('made.txt', '');"),
        "No.",
    ]
    kernel.run("%%mcp_ask github.list* --code --allow github -o trial\nTry.")
    assert ("not a function" in told(model, 1), "NotCapable" in told(model, 2)) == (True, True)
    assert outcomes(kernel) == []


def test_a_script_that_never_ends_is_stopped_and_the_model_is_told(kernel, model):
    model.script += [script("export default 1;"), "Warm.", script("while (true) {}"), "Sorry."]
    kernel.run("%%mcp_ask --code\nWarm up.")
    kernel.run("%config McpNotebook.timeout = 3")
    kernel.run("%%mcp_ask --code\nLoop.")
    assert told(model, 3).endswith("stopped after 3 seconds with no call.")


def test_the_function_does_what_the_magic_does_and_shows_nothing_until_asked(kernel, model, github, capsys):
    model.script += [("github__get_issue", '{"issue_number": 2}'), "A dark theme."] * 2
    trial = mcp_notebook.ask("Which?", "github", allow="github.get*", base_url=model.url, model="small")
    assert capsys.readouterr() == ("", "")
    kernel.run("%%mcp_ask github --allow github.get* --model small -o trial\nWhich?")
    assert json.loads(kernel.run("import json\nprint(json.dumps(trial.to_json()))").text) == trial.to_json()
    sent = [(each["model"], each["messages"], each["tools"]) for each in model.requests]
    assert sent[:2] == sent[2:]
    assert (trial.passed, list(trial.to_frame()["outcome"]), repr(trial).splitlines()[0]) == (
        True,
        ["ok"],
        "A dark theme.",
    )
    assert mcp_notebook.settings.model == "llama3.2"
