"""What servers really send is taken alike on every transport."""

import json

import pytest

from mcp_notebook import ConnectError, ToolError, connect, tools
from mcp_notebook.errors import McpNotebookWarning
from tests.support.scripted import ECHO, error, result, scripted_over

SAYING = b'{"jsonrpc":"2.0","id":ID,"result":{"content":[{"type":"text","text":"%b"}]}}'
HOLDING = b'{"jsonrpc":"2.0","id":ID,"result":{"content":[],"structuredContent":{"a":%b}}}'


def called(server, answer):
    server.answers["tools/call"] = answer
    connect("s", server.source, timeout=20)
    return tools.s.echo()


def named(*names):
    return [ECHO | {"name": name} for name in names]


@pytest.mark.parametrize(
    ("answer", "text"),
    [
        (SAYING % b"a\tb", "a\tb"),
        (SAYING % b"ok" + b" Done!", "ok"),
        (b"Working... " + SAYING % b"ok", "ok"),
        (b"[" + SAYING % b"ok" + b"]", "ok"),
        (SAYING % b"cut at \\ud83d", "cut at \ud83d"),
        (SAYING % "a\u2028b\x85c".encode(), "a\u2028b\x85c"),
        (SAYING.replace(b"ID", b'"ID"') % b"ok", "ok"),
        (SAYING.replace(b'"jsonrpc":"2.0"', b'"error":null') % b"ok", "ok"),
    ],
    ids=["tab", "after", "before", "batch", "surrogate", "separators", "id as text", "null error"],
)
def test_an_answer_that_bends_the_rules_is_read(anywhere, answer, text):
    assert called(anywhere, answer).text == text


@pytest.mark.parametrize(
    ("answer", "warning", "data"),
    [
        (SAYING % b"caf\xe9", "not all UTF-8", "caf\ufffd"),
        (HOLDING % (b"9" * 5_000), "5,000 digits", {"a": "9" * 5_000}),
    ],
    ids=["latin-1", "long integer"],
)
def test_what_had_to_be_changed_to_read_an_answer_is_said(anywhere, answer, warning, data):
    with pytest.warns(McpNotebookWarning, match=warning):
        assert called(anywhere, answer).data == data


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (SAYING % b'a "quoted" word', 'not JSON: .*a "quoted" word'),
        (result(resultType="postponed", ticket="t1"), '"postponed", which we do not know.*t1'),
        (error("the index is locked") | {"id": None}, "the index is locked"),
        ({"error": "just words"}, "just words"),
    ],
    ids=["unescaped", "unknown type", "null id", "bare error"],
)
def test_an_answer_that_holds_no_result_fails_its_call_at_once_in_its_own_words(anywhere, answer, reason):
    with pytest.raises(ToolError, match=reason):
        called(anywhere, answer)
    assert len(anywhere.params_of("tools/call")) == 1


def test_null_for_structured_content_leaves_the_text(anywhere):
    answer = result(content=[{"type": "text", "text": "[1]"}], structuredContent=None, isError=None)
    assert called(anywhere, answer).data == [1]


def test_null_stands_for_an_empty_list(anywhere):
    anywhere.capabilities |= {"prompts": {}, "resources": {}}
    anywhere.answers |= {"prompts/list": result(prompts=None), "resources/list": result()}
    assert called(anywhere, result(content=None)).content == []
    server = connect("other", anywhere.source)
    assert (server.prompts.list(), server.resources.list()) == ([], [])


@pytest.mark.parametrize(
    "handshake",
    [
        {"protocolVersion": "2024-11-05", "serverInfo": {"name": "diary"}},
        {"serverInfo": "diary", "capabilities": {"tools": True, "logging": None}, "instructions": ["a"]},
    ],
)
def test_an_invalid_part_of_the_handshake_that_no_call_depends_on_is_ignored(anywhere, handshake):
    anywhere.answers["initialize"] = result(**handshake)
    connect("s", anywhere.source)
    assert tools.s.echo(a=1).data == {"a": 1}


def test_a_protocol_that_we_do_not_know_is_named(anywhere):
    anywhere.answers["initialize"] = result(protocolVersion="1999-01-01")
    with pytest.raises(ConnectError, match="1999-01-01"):
        connect("s", anywhere.source)


@pytest.mark.parametrize(
    ("after_empty", "names"),
    [
        (result(tools=named("b")), ["a", "b"]),
        (result(tools=named("a"), nextCursor=""), ["a"]),
        (error("invalid cursor", -32602), ["a"]),
    ],
    ids=["more follows", "it starts over", "it is refused"],
)
def test_an_empty_cursor_is_followed_in_case_it_is_one(anywhere, after_empty, names):
    first = result(tools=named("a"), nextCursor="")
    anywhere.answers["tools/list"] = lambda params: after_empty if "cursor" in params else first
    assert (connect("s", anywhere.source).problems, list(tools.s)) == ([], names)


def test_a_message_that_is_indented_over_many_lines_is_read(piped):
    indented = json.dumps(json.loads((SAYING % b"ok").replace(b"ID", b'"ID"')), indent=2)
    assert called(piped, indented.encode()).text == "ok"


def test_a_tool_with_an_invalid_header_is_set_aside_and_hides_no_other():
    schema = {"type": "object", "properties": {"a": {"type": "string", "x-mcp-header": "two words"}}}
    with scripted_over("json", "new") as server:
        server.tools = [ECHO, {"name": "odd", "inputSchema": schema}]
        [problem] = connect("s", server.source).problems
        assert (list(tools.s), problem.tool, "x-mcp-header" in problem.message) == (["echo"], "odd", True)
