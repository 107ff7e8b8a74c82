import json
import os
import signal
import subprocess
import sys
import threading

import pytest

from mcp_notebook import ToolError, connect, probe, retest, tool, tools
from mcp_notebook.errors import UsageError
from mcp_notebook.masking import add_secret

BOOKS = ("library.list_books", "library.get_book")


def outcomes(report):
    return {entry["name"]: entry["outcome"] for entry in report.to_json()["tools"]}


def findings(report):
    return [(each["tool"], each["rule"], each["arguments"]) for each in report.to_json()["findings"]]


def serve(name, **functions):
    """Read-only tools, on a server in this process."""
    from mcp.server.mcpserver import MCPServer
    from mcp_types import ToolAnnotations

    server = MCPServer(name)
    for tool_name, function in functions.items():
        server.tool(tool_name, annotations=ToolAnnotations(read_only_hint=True))(function)
    connect(name, server)


def test_each_plain_fault_is_found_and_nothing_that_writes_is_called(library):
    library.connect()
    report = probe()
    assert outcomes(report) == {
        **dict.fromkeys(["get_book", "list_books", "fetch_cover", "count_pages", "search"], "ok"),
        "count_tagged": "ok",
        "get_loans": "needs input",
        **dict.fromkeys(["always_fails", "miscounts", "dies"], "failed"),
        **dict.fromkeys(["burn_book", "unmarked"], "skipped"),
    }
    assert findings(report) == [
        ("always_fails", "error", {}),
        ("miscounts", "output-schema", {}),
        ("dies", "crash", {}),
    ]
    calls = library.take_calls()
    assert not report.passed
    assert {"burn_book", "unmarked"}.isdisjoint(name for name, _ in calls)
    assert {each["url"].split("/")[2] for name, each in calls if name == "fetch_cover"} == {"example.invalid"}


def test_edges_find_each_fault_with_its_smallest_call(library):
    library.connect(timeout=4)
    report = probe(*BOOKS, "library.count_*", "library.search", given={"shelf": "A"}, edges=True)
    assert findings(report) == [
        ("count_pages", "error", {"per_page": 0}),
        ("search", "hang", {"words": "x" * 30}),
        ("count_tagged", "output-schema", {"tags": []}),
    ]
    assert outcomes(report)["get_book"] == "ok"  # that there is no book 0 is no fault
    pasted = report.findings[0]["python"]
    assert pasted == "tools.library.countPages(per_page=0)"
    assert pasted in repr(report)
    with pytest.raises(ToolError, match="ZeroDivisionError"):
        eval(pasted, {"tools": tools})


def test_an_earlier_result_supplies_an_argument_and_a_seed_fixes_the_calls(library):
    library.connect()
    runs = []
    for seed in (0, 0, 1, 2, 3):
        assert probe(*BOOKS, seed=seed).passed
        runs.append(library.take_calls())
    assert runs[0][0] == ("list_books", {})
    assert sorted(arguments["book_id"] for _, arguments in runs[0][1:]) == [4101, 4102, 4103]
    assert runs[0] == runs[1]
    assert any(run != runs[0] for run in runs[2:])


def test_the_report_names_the_argument_to_give(library):
    library.connect()
    report = probe("library.get_loans")
    assert report.tools[0]["needs"] == ["card"]
    assert 'given={"card": …}' in repr(report) or "--given card=…" in repr(report)
    assert (report.passed, report.findings) == (False, [])
    for key in ("card", "getLoans.card", "library.get_loans.card"):
        assert probe("library.get_loans", given={key: "C-77"}).passed


def test_a_refused_given_value_is_a_failure_and_is_not_replaced(library):
    library.connect()
    assert findings(probe(*BOOKS, given={"bookId": 9})) == [("get_book", "error", {"book_id": 9})]


def test_a_shared_value_that_suits_another_tool_makes_way():
    def list_folder(path: str) -> list[str]:
        return {"/notes": ["/notes/a.txt"]}[path]

    def read_file(path: str) -> str:
        return {"/notes/a.txt": "hello"}[path]

    serve("files", read_file=read_file, list_folder=list_folder)
    assert outcomes(probe(given={"path": "/notes"})) == {"read_file": "ok", "list_folder": "ok"}


def test_a_choice_that_fails_is_shown_and_with_edges_is_a_finding():
    def export(as_table: bool = False) -> str:
        return {False: "text"}[as_table]

    serve("s", export=export)
    report = probe()
    assert report.passed
    assert "tools.s.export(as_table=True)" in repr(report)
    assert findings(probe(edges=True)) == [("export", "error", {"as_table": True})]


def test_a_server_that_cannot_start_again_ends_the_probe_and_no_other_tool_is_blamed(library, tmp_path):
    script = tmp_path / "once.py"
    script.write_text(
        f"import os, runpy\nos.mkdir({str(tmp_path / 'started')!r})\n"
        f"runpy.run_path({library.command[1]!r}, run_name='__main__')"
    )
    connect("library", [sys.executable, str(script), library.command[2]])
    report = probe("library.dies", "library.search")
    assert outcomes(report) == {"dies": "failed", "search": "skipped"}
    assert "library could not be reached again" in repr(report)


def test_an_allowed_tool_is_called_once(library):
    library.connect()
    assert probe("library.list_books", "library.burn_book", allow="burnBook").passed
    assert [name for name, _ in library.take_calls()] == ["list_books", "burn_book"]


def test_a_dry_run_lists_calls_and_makes_none(library):
    library.connect()
    report = probe(dry_run=True, edges=True, allow="unmarked", given={"card": "C-77"})
    assert library.take_calls() == []
    assert set(outcomes(report).values()) == {"skipped"}
    for call in ("getLoans(card='C-77', language='en')", "countPages(per_page=50)", "unmarked()"):
        assert f"tools.library.{call}" in repr(report)
    assert "burnBook" not in repr(report)


def test_the_cap_ends_a_probe_which_then_has_not_passed(library):
    library.connect()
    report = probe(*BOOKS, max_calls=2)
    assert (len(library.take_calls()), report.passed) == (2, False)
    assert "cap of 2 calls" in repr(report)


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal")
def test_an_interrupt_keeps_the_report_so_far():
    release = threading.Event()

    def slow(words: str) -> str:
        os.kill(os.getpid(), signal.SIGINT)
        release.wait(20)
        return words

    serve("s", quick=lambda: "done", slow=slow)
    try:
        report = probe()
    finally:
        release.set()
    assert (outcomes(report), report.passed) == ({"quick": "ok", "slow": "skipped"}, False)
    assert "interrupted" in repr(report)


def test_a_question_is_declined_whoever_would_answer_it():
    from mcp.server.mcpserver import Context, MCPServer
    from pydantic import BaseModel

    class Consent(BaseModel):
        agreed: bool

    server, actions = MCPServer("s"), []

    @server.tool()
    async def asks(context: Context) -> str:
        actions.append((await context.elicit("Go on?", Consent)).action)
        raise ValueError("not without consent")

    connect("s", server, protocol="legacy", on_question=lambda _: {"agreed": True})
    assert outcomes(probe(allow="asks")) == {"asks": "needs input"}
    assert actions == ["decline"]


def test_a_picture_is_named_by_its_kind(github):
    assert list(probe("github.chartLabels").to_frame()["shape"]) == ["image/png + text"]


def test_a_notebooks_own_function_can_be_probed():
    @tool
    def double(count: int) -> int:
        """Twice as many."""
        return 2 * count

    [row] = probe(allow="double").to_frame().to_dict("records")
    assert (row["outcome"], row["calls"], row["shape"], row["fits"]) == ("ok", 1, "integer", True)


def test_the_report_measures_results_and_shows_a_servers_text_as_text():
    def fails(token: str) -> str:
        from mcp.server.mcpserver.exceptions import ToolError

        raise ToolError(f"<script>{token} is wrong")

    add_secret("hunter2-hunter2")
    serve("s", large=lambda: "word " * 1000, small=lambda: "word", fails=fails)
    report = probe(given={"token": "hunter2-hunter2"})
    large, small, _ = report.tools
    assert 900 < large["tokens"] < 1100
    assert large["bytes"] > 5000
    assert large["seconds"] > 0
    assert small["tokens"] == 1
    shown = repr(report) + report._repr_html_() + json.dumps(report.to_json())
    assert "hunter2" not in shown
    assert "&lt;script&gt;" in report._repr_html_()
    assert "<script" not in report._repr_html_()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"given": {"book_idd": 1}}, "no selected tool takes. Did you mean book_id"),
        ({"given": {"book_id": "one"}}, "fits no tool. get_book takes integer"),
        ({"given": ["book_id"]}, "given is a dict"),
        ({"allow": "burn_buk"}, "names no selected tool. Did you mean burn_book"),
        ({"max_calls": 0}, "above 0"),
    ],
)
def test_a_mistake_is_refused_before_any_call(library, options, message):
    library.connect()
    with pytest.raises(UsageError, match=message):
        probe(**options)
    assert library.take_calls() == []


def test_the_command_gives_a_status_and_its_recording_is_a_regression_test(library, tmp_path):
    def run(*words):
        command = [sys.executable, "-m", "mcp_notebook", "probe", *words, "--", *library.command]
        return subprocess.run(command, capture_output=True, text=True, timeout=100, check=False)

    recording = tmp_path / "library.json"
    given = ["--given", "book_id=4102", "--given", '{"card": "C-77"}']
    done = run("--tool", "get_*", *given, "--format", "json", "--record", str(recording))
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["tools"][0]["arguments"] == [{"book_id": 4102}]
    assert run("--tool", "always_fails").returncode == 1
    assert run("--dry-run").returncode == 0
    library.connect()
    assert retest(recording, "library").passed


def test_the_magic_takes_a_variable(kernel):
    kernel.run(
        "%mcp_connect github --demo\nnumber = 2\nreport = %mcp_probe github --given issue_number={number}"
    )
    kernel.run("assert report.tools[1]['arguments'] == [{'issue_number': 2}] and report.passed")
