"""`tool.pages`."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typing_extensions import TypedDict

import mcp_notebook
from mcp_notebook import InvalidArguments, Result, ToolError, tools
from mcp_notebook.errors import McpNotebookWarning, UsageError
from tests.support.tools import INTEGER, STRING, obj

ROWS = [{"id": n} for n in range(5)]


def served(schema, answer):
    """The tool, and the arguments of each call to it."""
    calls = []

    @mcp_notebook.tool(name="t", input_schema=schema)
    def run(**arguments):
        calls.append(arguments)
        return answer(**arguments)

    return tools.local.t, calls


def two_from(start):
    return ROWS[int(start or 0) :][:2]


def after(start):
    return str(int(start or 0) + 2) if int(start or 0) < 3 else None


def as_blocks(rows):
    return Result({"content": [{"type": "text", "text": json.dumps(row)} for row in rows]})


def second(page):
    return lambda cursor=None: page if cursor else {"items": ROWS[:2], "next_cursor": "2"}


STYLES = {
    "cursor": (
        obj(cursor=STRING),
        lambda cursor=0: {"items": two_from(cursor), "nextCursor": after(cursor)},
        3,
    ),
    "token left out": (
        obj(pageToken=STRING),
        lambda pageToken=0: (
            {"files": two_from(pageToken)} | ({"next_page_token": t} if (t := after(pageToken)) else {})
        ),
        3,
    ),
    "relay": (
        obj(after=STRING, page=INTEGER),
        lambda after=0: {
            "nodes": two_from(after),
            "pageInfo": {"endCursor": str(int(after) + 2), "hasNextPage": int(after) < 3},
        },
        3,
    ),
    "nested argument": (
        obj(params=obj(cursor=STRING)),
        lambda params={"cursor": 0}: {
            "items": two_from(params["cursor"]),
            "meta": {"next_cursor": after(params["cursor"]) or ""},
        },
        3,
    ),
    "wrapped text": (
        obj(cursor=STRING),
        lambda cursor=0: {"result": json.dumps({"items": two_from(cursor), "cursor": after(cursor)})},
        3,
    ),
    "nested connection": (
        obj(after=STRING),
        lambda after=0: {
            "data": {
                "name": "repo",
                "issues": {
                    "nodes": two_from(after),
                    "pageInfo": {"endCursor": str(int(after) + 2), "hasNextPage": int(after) < 3},
                },
            }
        },
        3,
    ),
    "cursor beside the data": (
        obj(cursor=STRING),
        lambda cursor=0: Result(
            {
                "content": [],
                "structuredContent": {"found": two_from(cursor)},
                "_meta": {"nextCursor": after(cursor)},
            }
        ),
        3,
    ),
    "cursor of 0": (
        obj(cursor=INTEGER),
        lambda cursor=-1: {
            "items": two_from(cursor * 2 + 2),
            "next_cursor": cursor + 1 if cursor < 1 else None,
        },
        3,
    ),
    "cursor that ends with 0": (
        obj(cursor=STRING),
        lambda cursor="0": {"items": two_from(cursor), "cursor": after(cursor) or "0"},
        4,
    ),
    "next value of an ordinary argument": (
        obj(range=STRING),
        lambda range=0: {"values": two_from(range)} | ({"next_range": r} if (r := after(range)) else {}),
        3,
    ),
    "null echo beside the cursor": (
        obj(cursor=STRING),
        lambda cursor=0: {"items": two_from(cursor), "next": None, "cursor": after(cursor)},
        3,
    ),
    "others' signals in metadata": (
        obj(cursor=STRING),
        lambda cursor=0: {
            "items": two_from(cursor),
            "cursor": after(cursor),
            "metadata": {"owner": {"more": False}},
            "version_metadata": {"is_last": True},
        },
        3,
    ),
    "rows in an object of any name": (
        obj(cursor=STRING),
        lambda cursor=0: {"messages": {"matches": two_from(cursor)}, "next_cursor": after(cursor)},
        3,
    ),
    "offset and total": (obj(offset=INTEGER), lambda offset=0: {"rows": two_from(offset), "total": 5}, 3),
    "total of one page": (
        obj(offset=INTEGER),
        lambda offset=0: {"rows": (r := two_from(offset)), "total": len(r)},
        4,
    ),
    "required offset": (obj(["skip"], skip=INTEGER), lambda skip: two_from(skip), 4),
    "offset and blocks": (obj(offset=INTEGER), lambda offset=0: as_blocks(two_from(offset)), 4),
    "offset and a query": (
        obj(offset=INTEGER),
        lambda offset=0: {"q": "x", "hits": two_from(offset) or None},
        4,
    ),
    "page from 1": (obj(page=INTEGER | {"minimum": 1}), lambda page=1: two_from(page * 2 - 2), 4),
    "page from 1, untold": (obj(page=INTEGER), lambda page=1: two_from(page * 2 - 2), 5),
    "page from 0, untold": (obj(page=INTEGER), lambda page=0: two_from(page * 2), 4),
    "page and a link": (
        obj(cursor=STRING, page=INTEGER | {"default": 1}),
        lambda page=1: {
            "results": two_from(page * 2 - 2),
            "next": "https://example.com/2" if page < 3 else None,
        },
        4,
    ),
}


@pytest.mark.parametrize("style", STYLES)
def test_every_row_is_read_once(style):
    schema, answer, count = STYLES[style]
    tool, calls = served(schema, answer)
    assert tool.pages().to_frame().to_dict("records") == ROWS
    assert len(calls) == count


UNRELATED = st.dictionaries(
    st.sampled_from(["owner", "viewer", "quota"]),
    st.sampled_from(
        [7, None, {"more": False}, {"has_more": True, "total": 99}, {"next_cursor": "x"}, {"repos": ROWS}]
    ),
)


@settings(max_examples=60)
@given(
    st.sampled_from(["cursor", "token left out", "relay", "offset and total", "page and a link"]),
    UNRELATED,
    st.booleans(),
)
def test_an_unrelated_field_or_an_empty_first_page_never_changes_the_paginator(style, fields, is_emptied):
    schema, answer, count = STYLES[style]

    def changed(**arguments):
        page = answer(**arguments)
        return fields | {k: [] if is_emptied and isinstance(v, list) else v for k, v in page.items()}

    def paginator(answer):
        pages = served(schema, answer)[0].pages()
        next(iter(pages))
        return repr(pages)

    assert paginator(changed) == paginator(answer)
    if not is_emptied:
        tool, calls = served(schema, changed)
        assert (tool.pages().to_frame().to_dict("records"), len(calls)) == (ROWS, count)


def test_the_repr_shows_the_paginator():
    pages = served(*STYLES["relay"][:2])[0].pages()
    assert [len(page.to_frame()) for page in pages] == [2, 2, 1]
    assert "tools.local.t by after from pageInfo.endCursor, rows in nodes, all 3 read" in repr(pages)


def test_lists_of_lists_take_their_header_from_the_first_page():
    for second in ([[2]], [["id"], [2]]):
        sheets = {"": {"values": [["id"], [1]], "next_range": "A3"}, "A3": {"values": second}}
        tool, _ = served(obj(range=STRING), lambda range="", sheets=sheets: sheets[range])
        assert tool.pages().to_frame(header=True).to_dict("list") == {"id": [1, 2]}


def test_a_header_that_an_offset_may_not_count_is_said():
    tool, _ = served(
        obj(offset=INTEGER), lambda offset=0: {"values": [["id"], [1], [2]][offset : offset + 2]}
    )
    with pytest.warns(McpNotebookWarning, match="header was counted into the offset"):
        assert tool.pages().to_frame(header=True).to_dict("list") == {"id": [1, 2]}


def test_parse_and_failed_hold_for_each_page():
    lines = ["20095", "20097", "01001"]
    tool, _ = served(obj(offset=INTEGER), lambda offset=0: "\n".join(["zip", *lines[offset : offset + 2]]))
    assert tool.options(parse="csv").pages().to_frame().to_dict("list") == {"zip": lines}
    with pytest.raises(ToolError, match="01001"):
        list(tool.options(parse="csv", failed=lambda page: len(page) == 1).pages())


def test_a_key_tells_which_of_two_connections_goes_on():
    def answer(after=0):
        page = STYLES["relay"][1](after)
        return {"pulls": {"nodes": [], "pageInfo": {"hasNextPage": False}}, "issues": page}

    assert served(obj(after=STRING), answer)[0].pages().to_frame("issues").to_dict("records") == ROWS


def test_pages_are_fetched_when_needed_and_never_twice():
    tool, calls = served(*STYLES["cursor"][:2])
    pages = tool.pages(cursor="1")
    assert (repr(pages), calls) == (
        "<pages of tools.local.t, 0 read. Loop over them, or use .to_frame()>",
        [],
    )
    assert (next(iter(pages))["items"], len(calls)) == (ROWS[1:3], 1)
    assert (len(list(pages)), len(pages.to_frame()), calls) == (2, 4, [{"cursor": "1"}, {"cursor": "3"}])


def test_a_second_pass_goes_on_from_a_failure():
    def answer(cursor=0):
        assert len(calls) != 2, "busy"
        return STYLES["cursor"][1](cursor)

    tool, calls = served(obj(cursor=STRING), answer)
    pages = tool.pages()
    with pytest.raises(ToolError, match="busy"):
        pages.to_frame()
    assert (pages.to_frame().to_dict("records"), len(calls)) == (ROWS, 4)


@pytest.mark.parametrize(
    ("schema", "answer", "cause", "rows"),
    [
        (obj(cursor=STRING), lambda cursor="": {"items": ROWS, "next": "a"}, "had come before", 5),
        (
            obj(cursor=STRING),
            lambda cursor="": {"items": [{"at": cursor}], "next": "b" if cursor == "a" else "a"},
            'the cursor "a" came a second time',
            3,
        ),
        (obj(cursor=STRING), lambda cursor="": {"items": [], "next": cursor + "a"}, "had no new rows", 0),
        (obj(offset=INTEGER), lambda offset=0: ROWS, "offset=5 gave a page that had come before", 5),
        (obj(cursor=STRING), lambda: {"items": ROWS, "bookmark": "a"}, "only bookmark", 5),
        (obj(cursor=STRING), lambda: {"items": ROWS, "at": {"next_cursor": "a"}}, "only at.next_cursor", 5),
        (obj(cursor=STRING), lambda: {"items": ROWS, "next": None, "total": 8}, "5 rows, but total is 8", 5),
        (obj(cursor=STRING), lambda: {"items": ROWS, "next": None, "has_more": True}, "gives no cursor", 5),
        (obj(cursor=STRING), lambda: {"items": ROWS, "next": "a", "has_more": False}, "but gives next", 5),
        (
            obj(cursor=STRING),
            lambda: {"items": ROWS, "next": None, "truncated": True},
            "truncated is true",
            5,
        ),
        (obj(offset=INTEGER), lambda offset=0: {"items": two_from(offset), "total": 8}, "total is 8", 5),
        (obj(offset=INTEGER), lambda offset=0: two_from(offset) or "No results", "No results", 5),
        (obj(cursor=STRING), second({"error": "rate limited"}), "no rows, but .*rate limited", 2),
        (obj(cursor=STRING), second({"folders": ROWS}), "no rows, but .*folders", 2),
        (obj(cursor=STRING), second({"items": ROWS[2:], "has_more": True}), "has_more says so", 5),
        (obj(cursor=STRING), second({"items": ROWS[1:]}), "1 row on more than one page", 6),
        (obj(cursor=STRING), second({"items": [], "total_pages": 3}), "1 page of rows, but says", 2),
        (obj(cursor=STRING), second({"items": ROWS[2:], "count": "9"}), "5 rows, but count is 9", 5),
        (obj(offset=INTEGER), lambda offset=0: {"error": "busy"} if offset else ROWS, "no rows, but", 5),
    ],
)
def test_a_loop_or_a_doubt_stops_it_with_a_warning(schema, answer, cause, rows):
    pages = served(schema, answer)[0].pages()
    for _ in range(2):
        with pytest.warns(McpNotebookWarning, match=cause):
            assert len(pages.to_frame()) == rows


@pytest.mark.parametrize(
    ("schema", "answer"),
    [
        (obj(query=STRING), lambda: ROWS),
        (obj(cursor=STRING), lambda: "Found 5. More at abc."),
        (obj(cursor=STRING), lambda: {"items": ROWS, "has_more": True}),
        (obj(cursor=STRING), lambda: {"items": ROWS, "total": 50}),
        (obj(offset=INTEGER), lambda: "line one"),
    ],
)
def test_what_cannot_be_told_is_asked_for(schema, answer):
    with pytest.raises(UsageError, match=r'\.options\(cursor=\("page_token", "next_page_token"\)\)'):
        list(served(schema, answer)[0].pages())


@pytest.mark.parametrize(
    ("cursor", "answer"),
    [
        (
            ("fromHere", "at.bookmark"),
            lambda from_here=0: {"items": two_from(from_here), "at": {"bookmark": after(from_here)}},
        ),
        (("from_here", "items.-1.id"), lambda from_here=-1: {"items": two_from(from_here + 1)}),
        (("from_here", None), lambda from_here=0: two_from(from_here)),
    ],
)
def test_the_caller_can_name_the_argument_and_the_field(cursor, answer):
    tool, _ = served(obj(from_here={"type": ["string", "integer"]}), answer)
    assert tool.options(cursor=cursor).pages().to_frame().to_dict("records") == ROWS


def test_wrong_names_are_refused_before_any_call():
    tool, calls = served(*STYLES["cursor"][:2])
    with pytest.raises(UsageError, match=r"no parameter cursr\. Did you mean cursor"):
        tool.options(cursor=("cursr", "next")).pages()
    with pytest.raises(UsageError, match="is not a pair of names"):
        tool.options(cursor="cursor")
    with pytest.raises(InvalidArguments):
        tool.pages(cursor=1)
    assert calls == []


def test_an_output_schema_rules_out_an_argument_that_only_sounds_like_a_cursor():
    class Page(TypedDict):
        names: list[str]

    @mcp_notebook.tool
    def names(after: str = "2020", offset: int = 0) -> Page:
        return {"names": list("abc")[offset : offset + 2]}

    assert tools.local.names.pages().to_frame().to_dict("list") == {"names": ["a", "b", "c"]}


def test_of_several_lists_one_has_to_be_chosen():
    tool, _ = served(
        obj(cursor=STRING), lambda cursor=0: {"a": ROWS, "b": two_from(cursor), "next": after(cursor)}
    )
    pages = tool.pages()
    with pytest.raises(UsageError, match=r'to_frame\("a"\) or to_frame\("b"\)'):
        pages.to_frame()
    assert pages.to_frame("b").to_dict("records") == ROWS


def test_served_records_can_be_read_in_pages():
    mcp_notebook.serve_records("shop", {"item": ROWS})
    assert list(tools.shop.listItem.pages(limit=2).to_frame()["id"]) == [0, 1, 2, 3, 4]
