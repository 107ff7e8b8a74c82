import json
import pickle

import pandas
import pytest

from mcp_notebook import Result
from mcp_notebook.errors import McpNotebookWarning, UsageError
from mcp_notebook.schema.schema import Schema
from tests.support.tools import INTEGER, STRING, obj

ROWS = [{"a": 1}, {"a": 2}]
HIT = obj(
    id=INTEGER,
    seen={"type": ["boolean", "null"]},
    at={"type": "string", "format": "date-time"},
    user=obj(login=STRING, born={"type": "string", "format": "date"}),
)
HITS = Schema(obj(query=STRING, hits={"type": "array", "items": HIT}))


def result_of(data, text=""):
    return Result({"content": [{"type": "text", "text": text}], "structuredContent": data})


def hits(*rows):
    return Result({"content": [], "structuredContent": {"query": "q", "hits": list(rows)}}, (), False, HITS)


def blocks(*values):
    return Result({"content": [{"type": "text", "text": json.dumps(value)} for value in values]})


def wrapped(text):
    return result_of({"result": text}, text)


@pytest.mark.parametrize(
    ("result", "rows"),
    [
        (result_of(ROWS), ROWS),
        (result_of({"query": "q", "hits": ROWS}), ROWS),
        (result_of({"hits": [], "total": 0}), []),
        (result_of({"title": "t", "labels": []}), [{"title": "t", "labels": []}]),
        (wrapped(json.dumps(ROWS)), ROWS),
        (result_of({"result": ROWS}), ROWS),
        (result_of({"result": 3}), [{"result": 3}]),
        (blocks(*ROWS), ROWS),
        (blocks(), []),
        (blocks({"columns": ["a"], "rows": [[1], [2]], "rowCount": 2}), ROWS),
        (blocks({"fields": [{"name": "a", "type": "int"}], "rows": ROWS}), ROWS),
        (blocks({"ok": True, "data": {"rows": ROWS, "count": 2}}), ROWS),
        (blocks({"columns": ["id", "id"], "rows": [[1, 2]]}), [{"id": 1, "id.1": 2}]),
    ],
)
def test_a_frame_has_the_records_of_a_result(result, rows):
    assert result.to_frame().to_dict("records") == rows


def test_of_several_lists_one_has_to_be_chosen():
    graph = result_of({"nodes": ROWS, "edges": [{"b": 1}]})
    with pytest.raises(UsageError, match=r'to_frame\("nodes"\) or to_frame\("edges"\)'):
        graph.to_frame()
    assert graph.to_frame("edges").to_dict("records") == [{"b": 1}]


def test_text_that_is_only_wrapped_shows_as_text_and_stays_wrapped_in_the_data():
    result = wrapped("one\ntwo")
    assert repr(result) == 'one\ntwo\nThis is the text in .data["result"].'
    assert result.data == {"result": "one\ntwo"}


def test_data_that_only_repeats_the_blocks_is_not_shown_again():
    blocks = [{"type": "image", "mimeType": "image/png", "data": "AAAA"}]
    assert (
        repr(Result({"content": blocks, "structuredContent": {"content": blocks}})) == "[image/png, 3 bytes]"
    )


def test_an_object_works_as_a_dict():
    result = result_of({"a": 1, "per_page": 2})
    assert (dict(result), len(result), result.get("perPage"), result.get("b", 0)) == (result.data, 2, 2, 0)
    assert result == {"a": 1, "per_page": 2}
    assert result != {"a": 1}
    assert pandas.DataFrame([result_of(row) for row in ROWS]).to_dict("records") == ROWS


def test_a_list_is_not_taken_for_a_dict():
    assert pandas.DataFrame([result_of([1, 2])]).to_numpy().tolist() == [[1, 2]]
    assert not hasattr(result_of([1]), "keys")


def test_every_way_in_sees_the_value_and_not_its_wrapper():
    result = result_of({"result": [1, 2]})
    assert (list(result), len(result), result[-1], 2 in result, "result" in result) == (
        [1, 2],
        2,
        2,
        True,
        False,
    )
    assert (result == [1, 2], result == {"result": [1, 2]}, result.data) == (True, False, {"result": [1, 2]})
    assert result_of({"result": []})


def test_a_wrapped_value_is_the_same_everywhere():
    result = wrapped(json.dumps({"rows": ROWS}))
    assert result.value == dict(result) == {"rows": ROWS}
    assert result["rows"] == result.to_frame("rows").to_dict("records") == ROWS
    assert "rows" in result
    assert "rows: 2 rows" in repr(result)
    with pytest.raises(KeyError, match=r"already out of its wrapper. Use .value, or .data\['result'\]"):
        result["result"]


def test_a_value_may_have_the_key_of_its_wrapper():
    result = result_of({"result": {"result": 1, "b": 2}})
    assert (dict(result), result["result"]) == ({"result": 1, "b": 2}, 1)


def test_a_lone_field_is_no_wrapper_if_the_schema_lists_others():
    schema = Schema(obj(result=INTEGER, error=STRING))
    assert Result({"structuredContent": {"result": 1}}, output=schema).value == {"result": 1}


def test_a_block_for_each_item_is_a_list_but_prose_is_text():
    assert (blocks(*ROWS).value, blocks(*ROWS)[1], blocks(*ROWS).data) == (
        ROWS,
        {"a": 2},
        '{"a": 1}\n{"a": 2}',
    )
    prose = Result({"content": [{"type": "text", "text": text} for text in ("1", "found")]})
    assert prose.value == "1\nfound"


def test_an_empty_result_has_the_columns_of_its_schema():
    assert hits().to_frame().shape == (0, 4)
    assert list(hits().to_frame(flatten=True)) == ["id", "seen", "at", "user.login", "user.born"]
    assert list(blocks({"columns": ["a", "b"], "rows": []}).to_frame()) == ["a", "b"]


def test_a_frame_is_flattened_and_typed_only_on_request():
    first = {"id": 1, "seen": True, "at": "2026-03-01T10:00:00+01:00", "user": {"born": "1990-01-02"}}
    result = hits(first, {"seen": None, "at": "2026-03-02T00:00:00Z"})
    pandas.testing.assert_frame_equal(result.to_frame(), pandas.DataFrame(result["hits"]))
    frame = pickle.loads(pickle.dumps(result)).to_frame(flatten=True, dtypes=True)
    assert frame.to_dict("list") == {
        "id": [1, None],
        "seen": [True, None],
        "at": [pandas.Timestamp("2026-03-01T09:00Z"), pandas.Timestamp("2026-03-02T00:00Z")],
        "user.born": [pandas.Timestamp("1990-01-02"), pandas.NaT],
    }
    assert (frame["id"].dtype, frame["seen"].dtype) == ("Int64", "boolean")


@pytest.mark.parametrize("row", [{"id": "7"}, {"id": 1.5}, {"at": "yesterday"}])
def test_a_column_that_breaks_its_schema_is_kept_with_a_warning(row):
    with pytest.warns(McpNotebookWarning, match="is left as it came"):
        assert hits(row).to_frame(dtypes=True).to_dict("records") == [row]


def test_a_gap_does_not_round_a_long_integer():
    assert result_of([{"id": 2**60 + 1}, {}]).to_frame()["id"][0] == 2**60 + 1


def test_a_key_asked_for_as_an_attribute_points_to_brackets():
    result = result_of({"full_name": "Ada"})
    with pytest.raises(AttributeError, match=r"result\['fullName'\]"):
        _ = result.fullName
    with pytest.raises(AttributeError, match="has no attribute 'age'"):
        _ = result.age
