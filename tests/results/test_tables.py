"""Which part of a result is the frame, and its columns."""

import json
import warnings
from decimal import Decimal

import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcp_notebook import Result
from mcp_notebook.errors import McpNotebookWarning, UsageError
from mcp_notebook.schema.schema import Schema
from tests.support.results import as_json, records, wrapped
from tests.support.tools import STRING, obj

ROWS = [{"a": 1}, {"a": 2}]
OTHERS = [{"b": 1}]
HOLDERS = [
    {"results": ROWS, "errors": OTHERS},
    {"query": "q", "issues": ROWS, "warnings": ["slow"]},
    {"name": "sales", "rows": ROWS, "facets": OTHERS},
    {"id": "q1", "items": ROWS, "has_more": False},
    {"data": ROWS, "included": OTHERS},
    {"issues": ROWS, "labels": OTHERS},
    {"labels": ROWS, "totalCount": 2},
    {"ok": True, "data": {"issues": ROWS}},
    {"data": {"repository": {"issues": {"nodes": ROWS, "edges": OTHERS, "pageInfo": {}}}}},
    {"took": 3, "hits": {"total_count": 2, "hits": ROWS}},
]
UNRELATED = st.tuples(
    st.sampled_from(["owner", "note", "elapsed", "request_id", "viewer", "x"]),
    st.sampled_from([None, 7, True, "text", {"more": True, "total": 99}, {"items": OTHERS}, {"repos": []}]),
)


def emptied(value, keep):
    if isinstance(value, list):
        return value if value is keep else []
    return {key: emptied(item, keep) for key, item in value.items()} if isinstance(value, dict) else value


@pytest.mark.filterwarnings("ignore:The frame is of")
@given(
    st.sampled_from(HOLDERS),
    st.lists(UNRELATED, max_size=3),
    st.sampled_from([ROWS, OTHERS, None]),
    st.booleans(),
)
def test_emptying_a_list_or_adding_an_unrelated_field_never_changes_the_rows(holder, fields, keep, is_first):
    value = emptied(holder, keep)
    value = dict(fields) | value if is_first else value | dict(fields)
    assert records(as_json(value).to_frame()) == (ROWS if keep is ROWS else [])
    assert records(as_json(holder | dict(fields)).to_frame()) == ROWS


@pytest.mark.parametrize("labels", [[], [{"name": "ui"}], ["ui", "bug"]])
def test_a_record_is_one_row_whatever_its_labels(labels):
    issue = {"number": 1, "title": "Bug", "labels": labels}
    assert records(as_json(issue).to_frame()) == [issue]


@pytest.mark.parametrize("rows", [[], ROWS])
@pytest.mark.parametrize(
    ("others", "key", "choices"),
    [
        ({"relations": OTHERS}, "entities", r'to_frame\("relations"\) or to_frame\("entities"\)'),
        ({"id": 7}, "items", r'to_frame\("items"\), or to_frame\("."\) for one row'),
        ({"title": "Bug"}, "comments", r'to_frame\("comments"\), or to_frame\("."\)'),
        ({"order_id": 7}, "items", r'to_frame\("items"\), or'),
        ({"state": "open"}, "labels", r'to_frame\("labels"\), or'),
    ],
)
def test_where_it_cannot_be_told_the_error_lists_the_keys(others, key, choices, rows):
    result = as_json(others | {key: rows})
    with pytest.raises(UsageError, match=choices):
        result.to_frame()
    assert (records(result.to_frame(key)), records(result.to_frame("."))) == (rows, [result.value])


def test_the_schema_tells_rows_from_a_list_of_names_and_finds_a_list_that_is_left_out():
    output = Schema(
        obj(repos={"type": "array", "items": STRING}, issues={"type": "array", "items": obj(a=STRING)})
    )
    for issues in ({"issues": ROWS}, {"issues": None}, {}):
        result = Result({"structuredContent": {"repos": ["x"]} | issues}, output=output)
        for frame in (result.to_frame(), result.to_frame("issues")):
            assert (list(frame), len(frame)) == (["a"], len(issues.get("issues") or ()))


@pytest.mark.parametrize("key", ["errorMessages", "validation_errors"])
def test_errors_under_any_name_are_not_the_rows(key):
    assert list(as_json({"ok": False, key: ["no such project"]}).to_frame()) == ["ok", key]


def test_an_empty_frame_says_when_another_list_has_rows():
    with pytest.warns(McpNotebookWarning, match=r"of data, which is empty. to_frame\('users'\) has rows"):
        assert as_json({"users": ROWS, "data": []}).to_frame().empty
    assert list(as_json({"columns": ["a", "b"], "data": None}).to_frame()) == ["a", "b"]


def test_a_key_may_be_a_path():
    result = as_json({"a.b": OTHERS, "work_book": {"sheets": [{"cells": ROWS}]}})
    assert records(result.to_frame("workBook.sheets.0.cells")) == ROWS
    assert records(result.to_frame("a.b")) == OTHERS
    with pytest.raises(KeyError, match=r"work_book has no key sheet\. Did you mean sheets"):
        result.to_frame("work_book.sheet")


def test_a_list_of_lists_is_rows_and_its_first_may_be_the_header():
    sheet = as_json({"range": "A1:C3", "values": [["id", "id", None], [2**60 + 1, "01", 3], [None, "02"]]})
    assert records(sheet.to_frame(header=True)) == [
        {"id": 2**60 + 1, "id.1": "01", 2: 3},
        {"id": None, "id.1": "02", 2: None},
    ]
    assert (list(sheet.to_frame()), len(sheet.to_frame())) == ([0, 1, 2], 3)
    assert as_json({"values": []}).to_frame(header=True).shape == (0, 0)


def test_a_row_that_is_wider_than_the_named_columns_is_refused():
    with pytest.raises(UsageError, match="names 1 column, but has a row of 2"):
        as_json({"columns": ["a"], "rows": [[1, 2]]}).to_frame()


def test_plain_values_and_gaps_among_rows_round_nothing():
    assert records(as_json({"ids": [2**53 + 1, None]}).to_frame()) == [{"ids": 2**53 + 1}, {"ids": None}]
    assert records(as_json([{"id": 2**53 + 1}, None]).to_frame()) == [{"id": 2**53 + 1}, {"id": None}]
    assert records(as_json([{"id": 1}, "x"]).to_frame()) == [{"result": {"id": 1}}, {"result": "x"}]


TYPED = {
    "DECIMAL(10,2)": (["13.44", None], "float64", 13.44),
    "numeric": (["12345678901234567890.12", None], "object", Decimal("12345678901234567890.12")),
    "BIGINT": ([str(2**60 + 1), None], "Int64", 2**60 + 1),
    "DOUBLE": ([1, float("nan")], "float64", 1.0),
    "BOOLEAN": ([1, None], "boolean", True),
    "DATE": (["2026-02-11", None], "datetime64", pandas.Timestamp("2026-02-11")),
    "TIMESTAMP WITH TIME ZONE": (
        ["2026-02-11 10:00:00+01:00", None],
        "datetime64",
        pandas.Timestamp("2026-02-11T09:00Z"),
    ),
    "INTEGER[]": ([[1], None], "object", [1]),
    "INTERVAL": (["01001", None], "", "01001"),
}


@pytest.mark.parametrize("kind", TYPED)
def test_dtypes_follows_the_results_own_column_types(kind):
    cells, dtype, first = TYPED[kind]
    for columns in ({"columns": ["x"], "columnTypes": [kind]}, {"fields": [{"name": "x", "type": kind}]}):
        result = wrapped(json.dumps(columns | {"rows": [[cell] for cell in cells]}))
        column = result.to_frame(dtypes=True)["x"]
        assert (str(column.dtype).startswith(dtype), column[0], column.isna()[1]) == (True, first, True)
        assert result.to_frame()["x"][0] == cells[0]


def test_a_column_that_breaks_its_own_type_is_kept_with_a_warning():
    with pytest.warns(McpNotebookWarning, match="does not fit INTEGER: a value is not a number"):
        frame = as_json({"columns": ["x"], "types": ["INTEGER"], "rows": [["n/a"]]}).to_frame(dtypes=True)
    assert frame["x"][0] == "n/a"


@pytest.mark.parametrize(
    ("beside", "said"),
    [
        ({"truncated": True}, "truncated is true"),
        ({"meta": {"hasMore": True}}, "meta.hasMore is true"),
        ({"next_range": "A6:B9"}, 'next_range is "A6:B9"'),
        ({"totalCount": 3}, "totalCount is 3"),
        ({"truncated": False, "total": 2, "next_cursor": None}, None),
        ({"pageInfo": {"hasNextPage": False, "endCursor": "b"}}, None),
        ({"owner": {"truncated": True}}, None),
        ({"id": 7, "total": 1999}, None),
    ],
)
def test_a_result_that_says_it_was_cut_short_warns(beside, said):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert len(as_json({"rows": ROWS} | beside).to_frame()) == 2
    expected = [f"The frame may lack rows: it has 2, and {said}."] if said else []
    assert [str(each.message) for each in caught] == expected
    assert all(each.filename == __file__ for each in caught)


def test_columns_and_rows_display_as_a_table():
    value = {
        "success": True,
        "columns": ["id", "zip"],
        "columnTypes": ["INT", "TEXT"],
        "rows": [[1, "01001"]],
    }
    shown = repr(as_json(value | {"rowCount": 1, "truncated": True, "warning": "Limited", "took": 3}))
    assert shown.splitlines() == [
        "id  zip",
        "1   01001",
        'rows: 1 row · success: true · rowCount: 1 · truncated: true · warning: "Limited" · took: 3',
    ]
    assert repr(as_json(value | {"rows": []})).splitlines()[0] == "id  zip"


def test_a_long_field_beside_records_is_not_cut_to_fit_a_caption():
    assert "the end" in repr(as_json({"answer": "word " * 50 + "the end", "sources": ROWS}))
