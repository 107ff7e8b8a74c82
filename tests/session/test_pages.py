"""`tool.pages`."""

import json

import pytest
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
    ],
)
def test_a_loop_or_a_doubt_stops_it_with_a_warning(schema, answer, cause, rows):
    with pytest.warns(McpNotebookWarning, match=cause):
        assert len(served(schema, answer)[0].pages().to_frame()) == rows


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
