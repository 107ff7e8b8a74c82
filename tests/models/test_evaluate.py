import json
import signal
import threading

import pandas as pd
import pytest
import yaml

from mcp_notebook import McpNotebookError, connect, evaluate, log, servers
from mcp_notebook.errors import UsageError
from tests.support.endpoints import by_prompt, calls, completion, endpoint, in_turn, says
from tests.support.tools import ROOT, cli

GET = "github__get_issue"
TWO = {"tool": "get_issue", "arguments": {"issue_number": 2}}
PAIR = [{"prompt": "Show 2, please.", **TWO}, {"prompt": "Hello.", "tool": None, "arguments": None}]
RIGHT_THEN_WRONG = {"Show 2, please.": calls(GET, {"issue_number": 2}), "Hello.": calls(GET, {})}


def test_each_way_to_go_wrong_has_its_outcome_and_no_tool_runs(github):
    is_even = {"tool": "getIssue", "arguments": {"issueNumber": lambda number: number % 2 == 0}}
    labelled = {"tool": "github.list_issues", "arguments": {"label": lambda label: label.islower()}}
    rows = [
        (TWO, calls(GET, {"issue_number": 2.0}), "passed"),
        (is_even, calls(GET, {"issue_number": 4}), "passed"),
        ({"tool": None}, says("Hi."), "passed"),
        (TWO, calls("github__get_comments", {"issue_number": 2}), "wrong tool"),
        (TWO, calls("made_up", {}), "wrong tool"),
        (TWO, calls(GET, {"issue_number": "2"}), "invalid arguments"),
        (TWO, calls(GET, {"issue_number": 2, "more": 1}), "invalid arguments"),
        (TWO, calls(GET, "{"), "invalid arguments"),
        (TWO, calls(GET, {"issue_number": 3}), "wrong values"),
        (is_even, calls(GET, {"issue_number": 3}), "wrong values"),
        (labelled, calls("github__list_issues", {}), "wrong values"),
        (TWO, says("It is dark."), "no call"),
        (TWO, completion({"refusal": "No."}), "no call"),
        ({"tool": None}, calls("github__create_issue", {"title": "a"}), "unwanted call"),
        ({"tool": None}, (400, {"error": "busy"}), "endpoint error"),
        ({"tool": None}, says("", finish_reason="length"), "endpoint error"),
    ]
    with by_prompt({str(at): reply for at, (_, reply, _) in enumerate(rows)}) as model:
        report = evaluate([{"prompt": str(at)} | row[0] for at, row in enumerate(rows)], base_url=model.url)
    frame = report.to_frame()
    assert list(frame["outcome"]) == [outcome for *_, outcome in rows]
    assert list(frame["passed"]) == [True] * 3 + [False] * 11 + [None] * 2
    assert (report.accuracy, report.passed, report.usage["total_tokens"]) == (3 / 14, False, 15 * 107)
    assert report.confusion["get_issue"] == {"get_issue": 7, "get_comments": 1, "made_up": 1, "(no call)": 2}
    assert "issue_number: expected 2, got 3" in repr(report)
    assert log().to_json() == {"calls": []}


def test_a_repair_is_undone_before_the_arguments_are_compared(github):
    written = calls("github__list_issues", {"state": "open", "label": "<omit>", "per_page": None})
    case = {"prompt": "Open?", "tool": "list_issues", "arguments": {"state": "open", "label": None}}
    with endpoint(lambda _: written) as model:
        assert evaluate([case], provider="openai-strict", base_url=model.url).accuracy == 1


@pytest.mark.parametrize("form", ["frame", ".json", ".jsonl", ".yaml", ".csv"])
def test_cases_come_in_any_form(github, tmp_path, form):
    texts = {
        ".json": json.dumps(PAIR),
        ".jsonl": "\n".join(map(json.dumps, PAIR)) + "\n\n",
        ".yaml": yaml.safe_dump(PAIR),
        ".csv": 'prompt,tool,arguments\n"Show 2, please.",get_issue,"{""issue_number"": 2}"\nHello.,,\n',
    }
    cases = pd.DataFrame([PAIR[0], {"prompt": "Hello."}]) if form == "frame" else tmp_path / f"cases{form}"
    if form in texts:
        cases.write_text(texts[form])
    with by_prompt(RIGHT_THEN_WRONG) as model:
        frame = evaluate(cases, repeats=2, base_url=model.url).to_frame()
    assert list(frame["outcome"]) == ["passed", "passed", "unwanted call", "unwanted call"]


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ({"prompt": "a", "tool": "get_isue"}, r"cases\[2\]: get_isue is not among.*Did you mean get_issue"),
        ({"prompt": "a", "tool": "github.close_issue"}, "not among the tools that the model is offered"),
        ({"prompt": "a", "tool": "get_comments"}, "could be github.get_comments or local.get_comments"),
        ({"prompt": "a", "tool": "get_issue", "arguments": {"id": 1}}, "has no parameter id"),
        ({"prompt": "a", "tool": "get_issue", "args": {"issue_number": 1}}, "Did you mean arguments"),
        ({"prompt": "a", "tool": None, "arguments": {"a": 1}}, "arguments, but no tool"),
        ({"prompt": "a"}, "the prompt or the tool is missing"),
        ({"prompt": " ", "tool": None}, "must be text"),
    ],
)
def test_a_bad_case_is_refused_before_any_request(github, case, message):
    github.getComments.adapt()
    with by_prompt(RIGHT_THEN_WRONG) as model, pytest.raises(McpNotebookError, match=message):
        evaluate([*PAIR, case], "github.get*", "local", base_url=model.url)
    assert model.requests == []


def measured(right, count=10, **options):
    """The model is right on the cases with these numbers."""
    replies = {str(at): says("Hi.") if at in right else calls(GET, {}) for at in range(count)}
    with by_prompt(replies) as model:
        return evaluate(
            [{"prompt": prompt, "tool": None} for prompt in replies], base_url=model.url, **options
        )


def test_the_interval_is_wilsons_and_repeats_do_not_narrow_it(github):
    for repeats in (1, 2):
        assert measured(range(8), repeats=repeats).interval == pytest.approx((0.4902, 0.9433), abs=1e-4)


def test_two_reports_compare_case_by_case(github):
    before, slightly, much = measured({0, 1}), measured({1, 2, 3, 4}), measured(range(10))
    small, large = slightly.compare(before), much.compare(before)
    assert (small.better, small.worse, small.p_value, small.could_be_chance) == (3, 1, 0.625, True)
    assert (large.p_value, "unlikely to be chance" in repr(large)) == (2 / 256, True)
    assert (large.passed, before.compare(much).passed) == (True, False)
    assert small.to_frame().iloc[0].to_dict() == {"prompt": "0", "before": 1, "after": 0}
    with pytest.raises(McpNotebookError, match="Only one of the reports has the case '1'"):
        measured({0}, count=1).compare(before)


def test_requests_run_at_once(github):
    together = threading.Barrier(3, timeout=30)
    with endpoint(lambda _: (together.wait(), says("Hi."))[1]) as model:
        assert evaluate(PAIR[1:], repeats=3, concurrency=3, base_url=model.url).accuracy == 1


def test_an_endpoint_that_answers_nothing_is_given_up_on_and_gives_no_accuracy(github):
    with endpoint(lambda _: (401, {"error": "wrong key"})) as model:
        report = evaluate(PAIR, repeats=10, concurrency=1, base_url=model.url)
    assert (report.accuracy, report.outcomes) == (None, {"not run": 12, "endpoint error": 8})
    assert "wrong key" in repr(report)


def test_an_interrupt_keeps_what_had_finished(github):
    def respond(request):
        if request["messages"][-1]["content"] == "Hello.":
            signal.raise_signal(signal.SIGINT)
            model.stopping.wait(60)
        return calls(GET, {"issue_number": 2})

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    try:
        with endpoint(respond) as model:
            report = evaluate(PAIR, concurrency=1, base_url=model.url)
    finally:
        signal.signal(signal.SIGINT, usual)
    assert (report.outcomes, report.passed) == ({"passed": 1, "not run": 1}, False)
    assert "interrupted after 1 of 2" in repr(report)


def test_what_a_model_writes_stays_text_and_the_key_stays_masked(github):
    key = "k3y-9f8e7d6c5b4a3210"
    with endpoint(lambda _: calls("<script>", {"token": key})) as model:
        report = evaluate(PAIR, base_url=model.url, api_key=key)
    shown = report._repr_html_() + json.dumps(report.to_json())
    assert ("<script>" in report._repr_html_(), key in shown) == (False, False)


def test_the_function_the_magic_and_the_command_agree(github, kernel, tmp_path):
    (file := tmp_path / "cases.json").write_text(json.dumps(PAIR))
    with by_prompt(RIGHT_THEN_WRONG) as model:
        report = evaluate(file, base_url=model.url, min_accuracy=0.5)
        flags = ["--base-url", model.url, "--format", "json", "--min-accuracy"]
        done = cli("eval", str(file), "--demo", "--name", "github", *flags, "0.6")
        kernel.run(f"import json\ncases = {PAIR!r}\n%mcp_connect github --demo")
        for cases in (file, "cases", "{cases}"):
            kernel.run(f"got = %mcp_eval {cases} github {' '.join(flags)} 0.5")
            assert json.loads(kernel.run("print(json.dumps(got))").text) == report.to_json()
        assert "under --min-accuracy 0.6" in kernel.attempt(f"%mcp_eval cases {' '.join(flags)} 0.6").error
    assert (report.passed, done.returncode, json.loads(done.stdout)) == (True, 1, report.to_json())


def test_the_benchmark_measures_its_cases_before_and_after_one_change(capsys):
    from benchmarks import tool_choice

    cases = yaml.safe_load((ROOT / "benchmarks" / "demo_cases.yaml").read_text("utf-8"))
    replies = {
        case["prompt"]: calls(f"tracker__{case['tool']}", case.get("arguments", {}))
        if case["tool"]
        else says("Hi.")
        for case in cases
    }
    with by_prompt(replies) as model:
        tool_choice.main([model.url])
    assert "From 100% to 100%: of 24 cases" in capsys.readouterr().out
    before, after = model.requests[0]["tools"], model.requests[-1]["tools"]
    assert [new["function"]["name"] for new in after if new not in before] == ["tracker__list_issues"]


def refusal_of(cases, *selectors):
    with in_turn() as model, pytest.raises(UsageError) as refused:
        evaluate(cases, *selectors, base_url=model.url)
    assert model.requests == []
    return str(refused.value)


@pytest.mark.parametrize("key", ["expected_arguments", "expectedArgs", "tool_input", "ARGUMENTS", "expected"])
def test_arguments_under_another_key_are_refused(github, key):
    case = {"prompt": "Show 2.", "tool": "get_issue", key: {"issue_number": 2}}
    for cases in ([case], pd.DataFrame([*PAIR, case]), pd.json_normalize([case])):
        assert key in refusal_of(cases)
    assert "max_level=0" in refusal_of(pd.json_normalize(PAIR))


def test_notes_beside_the_arguments_are_no_obstacle(github):
    cases = [case | {"expected": "A note.", "input_tokens": 7} for case in PAIR]
    with by_prompt(RIGHT_THEN_WRONG) as model:
        assert evaluate(pd.DataFrame(cases), base_url=model.url).accuracy == 0.5


def test_what_could_not_be_judged_is_refused(github, tmp_path):
    (tmp_path / "cases.csv").write_text("prompt,tool\nShow 2.\n")
    assert "fewer cells" in refusal_of(tmp_path / "cases.csv")
    app = {"name": "t", "inputSchema": {"type": "object"}, "_meta": {"ui": {"visibility": ["app"]}}}
    (tmp_path / "app.json").write_text(json.dumps({"tools": [app]}))
    connect("app", tmp_path / "app.json")
    assert "offered no tool" in refusal_of(PAIR[1:], "app")


def test_an_announced_call_is_never_taken_for_no_call(github):
    older = completion({"function_call": {"name": GET, "arguments": '{"issue_number": 2}'}}, "function_call")
    with in_turn(older, older, says("", finish_reason="tool_calls")) as model:
        report = evaluate([*PAIR, PAIR[1]], base_url=model.url, concurrency=1)
    assert list(report.to_frame()["outcome"]) == ["passed", "unwanted call", "endpoint error"]


def test_an_async_function_is_refused_wherever_it_would_not_be_awaited(github):
    async def is_right(_):
        return False

    assert "async" in refusal_of([PAIR[0] | {"arguments": {"issue_number": is_right}}])
    for option in ("failed", "parse", "on_question"):
        with pytest.raises(UsageError, match=f"{option} is never awaited"):
            github.getIssue.options(**{option: is_right})
    with pytest.raises(UsageError, match="async"):
        servers["github"].resources.subscribe("demo://issues/1", is_right)
    wrapped = PAIR[0] | {"arguments": {"issue_number": lambda number: is_right(number + 1)}}
    with by_prompt(RIGHT_THEN_WRONG) as model:
        assert evaluate([wrapped], base_url=model.url).accuracy == 0


def test_the_output_never_replaces_the_cases(tmp_path):
    (file := tmp_path / "cases.yaml").write_text(text := yaml.safe_dump(PAIR))
    with in_turn() as model:
        done = cli("eval", file, "--demo", "--base-url", model.url, "-o", tmp_path / "." / file.name)
    assert "a file that this command reads" in done.stderr
    assert (done.returncode, model.requests, file.read_text()) == (2, [], text)
