"""`tool.map`."""

import asyncio
import io
import json
import multiprocessing
import os
import pickle
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pandas
import pytest

import mcp_notebook
from mcp_notebook import ConnectionLost, InvalidArguments, ToolError, connect, log, tools
from mcp_notebook.errors import McpNotebookWarning, UsageError
from tests.support.batch_server import Batches
from tests.support.http_servers import UnrulyHandler, unruly_http
from tests.support.results import answering, as_json, records, texts
from tests.support.tools import ROOT, eventually, is_running

SERVER = [sys.executable, "-S", str(ROOT / "tests/support/batch_server.py")]


@pytest.fixture
def s():
    connect("s", SERVER, env={"API_TOKEN": "tok-1234567890abcdef"})
    return tools.s


def numbered(*numbers):
    return [{"n": n} for n in numbers]


def test_each_row_has_its_result_or_its_error_in_order(s, capsys):
    batch = s.square.map(numbered(2, 13, 4))
    assert (batch[0]["square"], type(batch[1]), batch[2]["square"]) == (4, ToolError, 16)
    assert (batch.failed, batch.failed.rows) == ([batch[1]], [{"n": 13}])
    assert records(batch.to_frame()) == [
        {"n": 2, "square": 4, "error": None},
        {"n": 13, "square": None, "error": "unlucky (ToolError)"},
        {"n": 4, "square": 16, "error": None},
    ]
    assert batch.to_frame()["square"].dtype == "Int64"
    assert "1 of 3 rows are in .failed. The first: tools.s.square failed" in capsys.readouterr().err
    assert "unlucky" in repr(batch)
    assert records(pickle.loads(pickle.dumps(batch)).to_frame()) == records(batch.to_frame())


def test_a_frame_keeps_its_index_and_its_gaps_leave_arguments_out(s):
    rows = pandas.DataFrame({"n": [1, None], "note": [None, "b"]}, index=["x", "y"])
    batch = s.who.map(rows)
    assert [call["arguments"] for call in log()] == [{"n": 1}, {"note": "b"}]
    assert list(batch.to_frame().index) == ["x", "y"]


def test_a_column_or_an_index_can_be_the_argument(s):
    frame = pandas.DataFrame({"n": [2, 3]})
    for rows in (frame["n"], frame.set_index("n"), frame.itertuples(index=False), s.square.map(frame).rows):
        assert [result["square"] for result in s.square.map(rows)] == [4, 9]


def test_no_column_hides_another():
    mcp_notebook.tool(name="clash")(lambda n, error: {"n": n + 1, "error": "theirs"})
    assert records(tools.local.clash.map([{"n": 1, "error": "mine"}]).to_frame()) == [
        {"n": 1, "input.error": "mine", "result.n": 2, "result.error": "theirs", "error": None}
    ]


def test_a_result_that_is_no_object_has_a_column_and_no_rows_make_an_empty_frame(s):
    mcp_notebook.tool(name="double")(lambda n: n * 2)
    assert records(tools.local.double.map(numbered(2)).to_frame()) == [{"n": 2, "result": 4, "error": None}]
    assert records(tools.local.double.map([{}], n=2).to_frame()) == [{"result": 4, "error": None}]
    assert list(s.square.map([]).to_frame()) == ["error"]


def test_a_batch_cannot_go_stale(s):
    rows = [{"n": 3}, {"n": 2}]
    batch = s.square.map(rows)
    rows[0]["n"] = batch.rows[1]["n"] = 0
    with pytest.raises(TypeError):
        batch[0] = batch[1]
    assert batch.to_frame()[["n", "square"]].to_numpy().tolist() == [[3, 9], [2, 4]]


def test_slices_and_sums_are_batches_with_their_rows_and_index(s):
    batch = s.square.map(pandas.DataFrame({"n": [2, 13, 4]}, index=list("abc")))
    assert batch[::-2].to_frame()["square"].to_dict() == {"c": 16, "a": 4}
    whole = sum([batch.succeeded, s.square.map([{"n": 2**53 + 1, "note": "long"}]), batch.failed])
    assert list(whole.to_frame()["n"].items()) == [("a", 2), ("c", 4), (0, 2**53 + 1), ("b", 13)]
    assert (whole.failed == [batch[1]], list(whole.failed.rows.index)) == (True, ["b"])


def test_a_part_of_a_list_of_rows_keeps_their_places(s):
    batch = s.square.map(numbered(2, 13, 4))
    assert [
        list(part.to_frame().index) for part in (batch.failed, batch[2:] + batch[:1], batch + batch[:1])
    ] == [[1], [2, 0], [0, 1, 2, 3]]


def test_the_cells_of_a_frame_are_kept_as_they_were():
    rows = pandas.DataFrame({"own": [[1], iter([2])]}, index=[7, 7])
    batch = answering(lambda **arguments: arguments).map(rows)
    rows["own"].iloc[0].append(5)
    assert list(batch.rows["own"]) == [each["own"] for each in batch] == [[1], [2]]


def test_exploding_keeps_what_a_result_says_in_place_of_rows():
    answers = [{"items": [{"a": 1}, {"a": 2}]}, {"error": "denied"}, [{"a": 3}]]
    frame = answering(lambda n: as_json(answers[n])).map(numbered(0, 1, 2)).to_frame(explode=True)
    assert (list(frame["a"].fillna(0)), frame["result.error"].iloc[2]) == ([1, 2, 0, 3], "denied")


def test_an_iterator_reaches_every_row_and_every_try():
    echo = answering(lambda **arguments: arguments)
    batch = echo.map([{"own": iter("a")}, {}], filter={"labels": (word for word in ("bug", "ui"))})
    assert [result["filter"] for result in batch] == [{"labels": ["bug", "ui"]}] * 2
    assert echo.map(batch.rows)[0]["own"] == ["a"]


def test_a_column_from_text_is_all_numbers_or_all_text():
    def column(*said, **options):
        batch = answering(lambda n: texts(said[n])).options(**options).map(numbered(*range(len(said))))
        return list(batch.to_frame(explode=bool(options)).iloc[:, 1])

    assert column("1", "2.5") == [1, 2.5]
    assert column("3.1", "3.10", "true") == ["3.1", "3.10", "true"]
    assert column("zip\n20095", "zip\n01001", parse="csv") == ["20095", "01001"]


def test_exploding_takes_one_path_for_all_and_says_when_a_result_was_cut():
    answers = [{"values": [["a"], [1]], "truncated": True}, {"range": "A1"}, {"values": [["b", "a"], [2, 3]]}]
    batch = answering(lambda n: as_json(answers[n])).map(numbered(0, 1, 2))
    with pytest.warns(McpNotebookWarning, match="may lack rows of 1 of 3 calls: truncated is true"):
        frame = batch.to_frame(explode=True, header=True)
    assert records(frame[["a", "b"]]) == [{"a": 1, "b": None}, {"a": None, "b": None}, {"a": 3, "b": 2}]


def test_a_frame_with_other_columns_gets_one_error_that_says_how_to_select(s):
    with pytest.raises(
        InvalidArguments, match=r"1 column that square does not take.*frame\[\['n'\]\]"
    ) as raised:
        s.square.map(pandas.DataFrame({"n": range(50), "city": "Oslo"}))
    assert len(raised.value.faults) == 1


def test_rate_spaces_the_calls_of_a_batch_and_those_after_it():
    times = []
    tool = answering(lambda: times.append(time.monotonic())).options(rate=20)
    started = time.monotonic()
    tool.map([{}] * 5)
    tool()
    assert all(at - started >= n / 20 for n, at in enumerate(times))
    assert len(times) == 6


def test_a_resumed_call_does_not_wait_for_the_rate(tmp_path):
    connect("s", SERVER, record=tmp_path / "s.json")
    tools.s.square.map(numbered(1, 2, 3))
    connect("s", SERVER, record=tmp_path / "s.json", resume=True)
    assert [each.replayed for each in tools.s.square.options(rate=1e-6).map(numbered(1, 2, 3))] == [True] * 3


def test_nothing_is_sent_unless_every_row_fits(s):
    with pytest.raises(InvalidArguments) as raised:
        s.square.map([{"n": 1}, {"n": "two"}, {"m": 3, "note": "mine"}], note="fixed")
    assert str(raised.value) == (
        "2 rows would not fit square, so no row was sent.\n"
        '  rows[1].n: expected an integer, got "two"\n'
        "  rows[2].note: is given twice, in the row and by keyword\n"
        "  rows[2].m: no such parameter. Choose from: n, note"
    )
    assert s.calls().data == ["calls"]


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        ([1, 2], {}, r'of type int. Pass \[{"n": each}'),
        ({"n": [1]}, {}, "a DataFrame or a list of dicts, not a dict"),
        ([], {"concurrency": 0}, "concurrency is a whole number from 1 up"),
        ([], {"retries": 1.5}, "retries is a whole number"),
        ([], {"executor": 4}, "is no concurrent.futures executor"),
    ],
)
def test_a_mistake_in_the_call_is_named(s, rows, options, cause):
    with pytest.raises(UsageError, match=cause):
        s.square.map(rows, **options)


def test_as_many_calls_run_at_once_as_were_asked_for():
    running, most = set(), []

    @mcp_notebook.tool
    async def nap(n: int) -> int:
        running.add(n)
        most.append(len(running))
        await asyncio.sleep(0.3 if n < 3 else 0)
        running.discard(n)
        return n

    async def in_a_loop():
        mcp_notebook.tool(nap)
        return await asyncio.to_thread(tools.local.nap.map, numbered(*range(9)), concurrency=3)

    assert [result.value for result in asyncio.run(in_a_loop())] == list(range(9))
    assert max(most) == 3


def test_results_that_break_their_schema_warn_once(s):
    with pytest.warns(McpNotebookWarning, match="2 of 2 results") as caught:
        s.wrongResult.map([{}, {}])
    assert len(caught) == 1


def test_a_failure_is_tried_again_only_if_the_tool_is_harmless(s):
    assert s.flakyRead.map([{}], retries=5)[0].data == 3
    assert isinstance(s.flaky.map([{}], retries=5)[0], ToolError)
    assert s.calls().data.count("flaky") == 1


class Refusing(UnrulyHandler):
    def do_POST(self):
        message = json.loads(body := self.body())
        if message.get("method") != "tools/call":
            self.rfile = io.BytesIO(body)
            return super().do_POST()
        self.server.tries.append(message)
        answer = {"jsonrpc": "2.0", "id": message["id"], "error": {"code": -32602, "message": "no such id"}}
        return self.reply(200, answer)


def test_a_permanent_protocol_error_is_not_tried_again():
    with unruly_http("old", handler=Refusing, tries=[]) as server:
        server.unruly = Batches("old", ())
        connect("s", server.url)
        assert tools.s.flakyRead.map([{}], retries=3).to_frame()["error"][0].startswith("no such id")
        assert len(server.tries) == 1
        mcp_notebook.disconnect()


def test_a_call_that_may_have_run_is_not_repeated(s, tmp_path):
    [error] = s.die.map([{"ledger": tmp_path / "ledger"}], retries=3)
    assert (type(error), (tmp_path / "ledger").read_text()) == (ConnectionLost, "ran\n")


class RateLimited(UnrulyHandler):
    """Refuses the third call."""

    def do_POST(self):
        body = self.body()
        if json.loads(body).get("method") == "tools/call":
            self.server.times.append(time.monotonic())
            if len(self.server.times) == 3:
                return self.reply(429, headers={"retry-after": "1"})
        self.rfile = io.BytesIO(body)
        return super().do_POST()


@pytest.mark.parametrize(("retries", "failures"), [(0, 1)])
def test_a_rate_limit_costs_one_row_or_is_waited_out(retries, failures):
    with unruly_http("old", handler=RateLimited, times=[]) as server:
        server.unruly = Batches("old", ())
        connect("s", server.url)
        batch = tools.s.square.map(numbered(1, 2, 3, 4), concurrency=1, retries=retries)
        assert (len(batch.failed), len(server.unruly.calls)) == (failures, 4 - failures)
        assert not retries or server.times[3] - server.times[2] >= 1
        mcp_notebook.disconnect()


def test_an_interrupt_cancels_what_runs_and_keeps_what_finished(kernel):
    kernel.run(f"import mcp_notebook\nmcp_notebook.connect('s', {SERVER!r})")
    request = kernel.start("tools.s.stall.map([{'n': n} for n in range(8)], concurrency=2)")
    while "3 of 8" not in str(kernel.client.get_iopub_msg(timeout=60)["content"]):
        pass
    kernel.manager.interrupt_kernel()
    [cell] = kernel.finish(request)
    assert cell.error == (
        "KeyboardInterrupt: 3 of 8 calls had succeeded. The batch so far is tools.s.stall.interrupted"
    )
    shown = kernel.run("[getattr(each, 'did_not_run', 'ok') for each in tools.s.stall.interrupted]").text
    assert shown == "['ok', 'ok', 'ok', False, False, True, True, True]"
    eventually(lambda: kernel.run("tools.s.cancelled().data").text == "2")
    assert kernel.run("tools.s.calls().data.count('stall')").text == "5"


STOPPING = """
import mcp_notebook
stops = {2, 4, 11}

@mcp_notebook.tool
def step(n: int) -> int:
    if n in stops:
        stops.remove(n)
        raise KeyboardInterrupt
    return n

run = lambda rows: tools.local.step.map(rows, concurrency=1)
kept = lambda batch: [each.value for each in batch.succeeded]
"""


def test_a_second_interrupt_loses_nothing(kernel):
    kernel.run(STOPPING)
    kernel.attempt("run([{'n': n} for n in range(6)])")
    assert (
        "4 of 6 calls had succeeded" in kernel.attempt("run(tools.local.step.interrupted.failed.rows)").error
    )
    assert "an earlier one is its .earlier" in kernel.attempt("run([{'n': 10}, {'n': 11}])").error
    shown = kernel.run("last = tools.local.step.interrupted\nkept(last), kept(last.earlier)").text
    assert shown == "([10], [0, 1, 2, 3])"


INTERRUPT_THE_NEXT_OUTPUT = """
def interrupt(message):
    get_ipython().display_pub.unregister_hook(interrupt)
    raise KeyboardInterrupt

get_ipython().display_pub.register_hook(interrupt)
"""


def test_an_interrupt_while_the_bar_is_first_drawn_stays_an_interrupt(kernel):
    kernel.run(f"import mcp_notebook\nmcp_notebook.connect('s', {SERVER!r})")
    cell = kernel.attempt(f"{INTERRUPT_THE_NEXT_OUTPUT}tools.s.slow.map([{{'steps': 2}}] * 300)")
    assert cell.error.startswith("KeyboardInterrupt: ")
    assert "\n" not in cell.error


def test_a_batch_has_one_progress_output_and_shows_as_a_table(kernel):
    kernel.run(f"import mcp_notebook\nmcp_notebook.connect('s', {SERVER!r})")
    cell = kernel.run("tools.s.slow.map([{'steps': 2}] * 30, concurrency=10)")
    assert len(cell.of_type("display_data")) == 1
    assert "30 rows, 0 failed. .to_frame() has them all." in cell.text
    assert "<table" in cell.html


def assert_two_workers_made_the_calls(s, executor, *, are_processes=True):
    batch = s.who.map([{}] * 40, executor=executor)
    frame = batch.to_frame()
    assert not batch.failed
    assert len(frame.drop_duplicates(["server", "call"])) == 40  # equal rows are each called
    assert frame["server"].nunique() <= 2
    assert s.pid().data not in set(frame["server"])
    assert (os.getpid() not in set(frame["parent"])) == are_processes
    assert set(frame["token"]) == {"tok-1234567890abcdef"}
    assert sum(call["tool"] == "who" for call in log()) == 40
    failing = s.square.map(numbered(12, 13), executor=executor)
    assert (failing[0]["square"], failing[1].result.text) == (144, "unlucky")
    return set(frame["server"])


@pytest.mark.parametrize("method", [m for m in ("spawn",) if m in multiprocessing.get_all_start_methods()])
def test_a_process_pool_makes_the_calls_and_leaves_no_server_but_ours(s, method):
    ours = s.pid().data
    with ProcessPoolExecutor(2, multiprocessing.get_context(method)) as pool:
        theirs = assert_two_workers_made_the_calls(s, pool)
    eventually(lambda: not any(map(is_running, theirs)))
    time.sleep(2.5)  # longer than a worker's watchdog takes to end what it watches
    assert s.pid().data == ours


def test_each_thread_of_a_pool_has_a_connection_for_the_batch(s):
    with ThreadPoolExecutor(2) as pool:
        theirs = assert_two_workers_made_the_calls(s, pool, are_processes=False)
        assert (len(theirs), any(map(is_running, theirs))) == (2, False)


def test_a_dask_cluster_makes_the_calls(s, tmp_path):
    from distributed import Client, LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": tmp_path}
    with LocalCluster(n_workers=2, threads_per_worker=2, **options) as cluster, Client(cluster) as client:
        assert_two_workers_made_the_calls(s, client.get_executor())


def test_an_executor_that_is_shut_down_fails_the_rows_as_not_run(s):
    with ThreadPoolExecutor(1) as pool:
        pass
    [error] = s.square.map(numbered(1), executor=pool)
    assert (error.did_not_run, "The executor did not take the call" in str(error)) == (True, True)


def test_a_server_in_this_process_is_called_here_and_that_is_said(github, capsys):
    with ThreadPoolExecutor(1) as pool:
        assert github.getIssue.map([{"issue_number": 2}], executor=pool)[0]["title"] == "Add a dark theme"
    assert "without the executor" in capsys.readouterr().err


def test_results_that_are_tables_make_one_long_frame_on_request(capsys):
    @mcp_notebook.tool
    def query(count: int):
        if count < 0:
            raise ValueError("{\n  negative\n}")
        return {"columns": ["n", "odd"], "rows": [[n, n % 2 == 1] for n in range(count)]}

    rows = pandas.DataFrame({"count": [2, 0, -1]}, index=["two", "none", "wrong"])
    frame = tools.local.query.map(rows).to_frame(explode=True)
    assert list(frame.index) == ["two", "two", "none", "wrong"]
    assert frame.drop(columns="error").to_dict("list") == {
        "count": [2, 2, 0, -1],
        "n": [0, 1, None, None],
        "odd": [False, True, None, None],
    }
    assert (str(frame["odd"].dtype), list(frame["error"].notna())) == ("boolean", [False, False, False, True])
    assert "{ negative }" in capsys.readouterr().err
    assert list(tools.local.query.map(rows[1:2]).to_frame(explode=True)) == ["count", "n", "odd", "error"]


def test_a_short_batch_shows_every_row_however_many_failed(s):
    assert repr(s.square.map([{"n": 13}] * 20)).count("unlucky") == 20


def test_an_interrupt_while_rows_are_checked_shows_no_traceback(kernel):
    kernel.run("%mcp_connect github --demo")
    slow_rows = "{'issue_number': 1} for _ in range(1_000) if not time.sleep(0.05)"
    code = f"import time\nprint('go', flush=True)\ntools.github.getIssue.map({slow_rows})"
    cell = kernel.interrupt_after(code, "go")
    assert cell.error == "KeyboardInterrupt: The rows were still being checked, so none was sent."


def test_an_error_that_is_not_ours_leaves_what_finished_reachable(s):
    class Fatal(BaseException):
        pass

    def read(text):
        if "9" in text:
            raise Fatal
        return json.loads(text)

    with pytest.raises(Fatal, match=r"1 of 2 calls had succeeded.*tools\.s\.square\.interrupted"):
        s.square.options(parse=read).map(numbered(2, 3), concurrency=1)
    assert s.square.interrupted[0]["square"] == 4


def test_a_setting_of_map_that_the_tool_also_takes_is_said_not_to_be_sent(capsys):
    @mcp_notebook.tool
    def fetch(retries: int = 0) -> int:
        return retries

    assert (tools.local.fetch.map([{"retries": 2}])[0].value, capsys.readouterr().err) == (2, "")
    assert tools.local.fetch.map([{}], retries=3)[0].value == 0
    assert "retries= sets how map runs, and is not sent" in capsys.readouterr().err
