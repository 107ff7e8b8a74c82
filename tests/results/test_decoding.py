"""`.value`, with and without `parse=`."""

import csv
import io
import json
import math
import pickle

import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcp_notebook import Result, ToolError, declarations, run_typescript
from mcp_notebook.errors import McpNotebookWarning, UsageError
from tests.support.results import answering, as_json, records, texts, wrapped

SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3)
)
NUMERALS = st.text("0123456789.e+-E \n", max_size=9) | st.sampled_from(["NaN", "Infinity", "-Infinity", "-0"])
CSV = 'zip,shop,n\r\n01001,"O\'Neil, Inc.",1\r\n20095,,2.5\r\n'
SHOPS = [{"zip": "01001", "shop": "O'Neil, Inc.", "n": 1}, {"zip": "20095", "shop": None, "n": 2.5}]


def parsed(text, parser):
    return Result(texts(text).raw, parser=parser)


@pytest.mark.parametrize(
    "text", ["3.10", "52e8371", "1e5", "-0", "007", "42\n", "NaN", "Infinity", "1." + "1" * 20]
)
def test_text_that_only_reads_as_a_number_stays_text(text):
    assert (texts(text).value, texts(text).data) == (text, text)


@pytest.mark.parametrize("value", [42, -1.5, 3.0, 2**70, True, None, "quoted"])
def test_text_that_is_how_a_value_is_written_is_that_value(value):
    assert repr(as_json(value).value) == repr(value)


@given(NUMERALS)
def test_decoding_a_numeral_loses_nothing(text):
    value = texts(text).value
    assert (value if isinstance(value, str) else json.dumps(value)) == text


@given(st.lists(VALUES, max_size=3) | st.dictionaries(st.text().filter("result".__ne__), VALUES, max_size=3))
def test_decoding_json_loses_nothing_however_it_is_sent(value):
    ways = [
        as_json(value),
        wrapped(value),
        wrapped(json.dumps(value)),
        texts("Done", structuredContent=value),
    ]
    assert {json.dumps(each.value) for each in ways if each.value != "Done"} == {json.dumps(value)}


@given(st.lists(st.lists(NUMERALS | st.text('ab,"\n é'), min_size=2, max_size=2), max_size=5))
def test_reading_csv_loses_nothing(rows):
    csv.writer(text := io.StringIO()).writerows([["a", "b"], *rows])
    value = parsed(text.getvalue(), "csv").value
    assert [["" if cell is None else str(cell) for cell in row.values()] for row in value] == rows
    assert all(len({type(row[name]) is str for row in value if row[name] is not None}) < 2 for name in "ab")


def test_json_with_nan_is_read():
    for result in (texts('{"sd": NaN, "top": -Infinity}'), wrapped('{"sd": NaN, "top": -Infinity}')):
        assert (math.isnan(result["sd"]), result["top"]) == (True, -math.inf)


@pytest.mark.parametrize(
    ("parser", "text"),
    [
        ("csv", CSV),
        ("csv", "\ufeff" + CSV),
        ("jsonl", "\n".join(map(json.dumps, SHOPS)) + "\n"),
        ("python", repr(SHOPS)),
        (
            "markdown",
            "Found:\n\n| zip | shop | n |\n|---|:-:|--:|\n"
            "| 01001 | O'Neil, Inc. | 1 |\n| 20095 | | 2.5 |\n2 rows",
        ),
    ],
)
def test_parse_reads_text_that_is_not_json_and_the_refusal_names_it(parser, text):
    for sent in (texts(text), wrapped(text)):
        tool = answering(lambda sent=sent: sent)
        with pytest.raises(UsageError, match=rf'\.options\(parse="{parser}"\)'):
            tool().to_frame()
        result = tool.options(parse=parser)()
        assert (result.value, result.text, records(result.to_frame())) == (SHOPS, text, SHOPS)
        assert "O'Neil, Inc." in repr(result).splitlines()[1]


def test_a_table_in_text_keeps_its_cells_and_its_columns():
    assert parsed("a | b\n-|-\n`x \\| y` | **z**", "markdown").value == [{"a": "`x | y`", "b": "**z**"}]
    assert list(parsed("a,b,a\n", "csv").to_frame()) == ["a", "b", "a.1"]
    assert parsed("[(1, b'x')]", "python").to_frame().to_numpy().tolist() == [[1, b"x"]]


@pytest.mark.parametrize(
    ("parser", "text", "cause"),
    [
        ("python", "Database error: no such column", "SyntaxError"),
        ("python", "__import__('os').getpid()", "ValueError"),
        ("csv", "a,b\n1,2,3", "row 1 has 3 cells, and the header 2"),
        ("markdown", "| a |\n|---|\n| x | y |", "row 1 has 2 cells"),
        ("markdown", "| a |\n|---|\n\n| b |\n|---|", "it has 2 tables"),
        (int, "seven", "parse=int could not read the result. ValueError"),
    ],
)
def test_text_that_the_parser_cannot_read_stays_text_with_a_warning(parser, text, cause):
    with pytest.warns(McpNotebookWarning, match=cause):
        assert answering(lambda: text).options(parse=parser)().value == text


def test_a_function_may_give_any_value():
    tool = answering(lambda: "a,b\n1,2")
    assert tool.options(parse=lambda text: tuple(text.split()))().value == ("a,b", "1,2")
    result = tool.options(parse=lambda text: pandas.read_csv(io.StringIO(text)))()
    assert records(pickle.loads(pickle.dumps(result)).to_frame()) == [{"a": 1, "b": 2}]
    assert "complex" in repr(tool.options(parse=lambda _: {"z": complex})())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"parse": "xml"}, 'parse is "csv", "jsonl"'),
        ({"failed": "error"}, "is a function"),
        ({"rate": 0}, "above 0"),
    ],
)
def test_a_wrong_option_is_refused_before_any_call(options, cause):
    with pytest.raises(UsageError, match=cause):
        answering(lambda: 1).options(**options)


def lookup(n):
    return wrapped(json.dumps({"ok": True, "n": n} if n else {"ok": False, "error": "no such row"}))


def test_failed_makes_a_failure_of_what_the_server_calls_success():
    tool = answering(lookup).options(failed=lambda result: not result["ok"])
    with pytest.raises(ToolError, match="no such row") as raised:
        tool(n=0)
    assert raised.value.result["ok"] is False
    assert list(tool.map([{"n": 1}, {"n": 0}]).to_frame()["error"]) == [None, "no such row (ToolError)"]
    assert "error" not in declarations(infer=True)


def test_a_failed_that_raises_leaves_the_answer_reachable():
    with pytest.raises(ToolError, match="failed= raised UnknownName") as raised:
        answering(lookup).options(failed=lambda result: result["error"])(n=1)
    assert raised.value.result["n"] == 1


def test_inference_describes_the_value():
    answering(lookup, name="wrapped")(n=1)
    answering(lambda: CSV, name="table").options(parse="csv")()
    python = declarations(infer=True, language="python")
    assert (
        "    ok: bool" in python,
        "    zip: str" in python,
        "Result[Any, LocalWrappedResult, LocalWrappedKeys]" in python,
    ) == (True,) * 3
    assert "LocalTableResult is inferred from 1 result read with parse=" in python
    assert "Promise<LocalTableResult>" not in declarations(infer=True)


def test_a_script_gets_the_value():
    result = answering(lookup)(n=1)
    assert run_typescript("export default [given.n, await tools.local.t({ n: 2 })]", given=result) == [
        1,
        {"ok": True, "n": 2},
    ]


def test_the_log_and_a_script_that_infers_keep_the_parser(kernel):
    kernel.run(f"import mcp_notebook\nmcp_notebook.tool(name='shops')(lambda: {CSV!r})")
    kernel.run("tools.local.shops.options(parse='csv', failed=lambda result: False)()")
    shown = kernel.run("%mcp_log --last 1 --messages").text
    assert 'tools.local.shops.options(parse="csv", failed=...)()' in shown
    [line] = [line for line in shown.splitlines() if "--result" in line]
    assert kernel.run(f"{line}\nresult[0]['zip']").text == "'01001'"
    assert (
        kernel.run("%%mcp_ts --infer\nconsole.log((await tools.local.shops())[0].zip)").text.strip()
        == "01001"
    )
