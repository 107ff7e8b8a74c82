"""Whatever a server writes, and whatever a file of tools holds, only our own errors are raised.

`MCP_NOTEBOOK_EXAMPLES=100000` makes this a long run.
"""

import asyncio
import contextlib
import json
from functools import partial

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from mcp_notebook import McpNotebookError, connect, disconnect, tools
from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.client import diagnosis
from mcp_notebook.client.failures import Failure
from mcp_notebook.client.framing import Frame, parse, read_frames
from mcp_notebook.client.process import STDOUT
from mcp_notebook.client.request_context import RequestContext
from mcp_notebook.client.sdk.local import stdio_channel
from mcp_notebook.client.sdk.session import McpSession
from mcp_notebook.client.server_log import ServerLog
from mcp_notebook.client.settings import ServerSettings
from mcp_notebook.client.stdio import StdioServer
from mcp_notebook.session.result import Result
from mcp_notebook.sources.local.demo import DEMO

METHODS = """ping roots/list elicitation/create notifications/progress notifications/message
notifications/cancelled notifications/tools/list_changed notifications/subscriptions/acknowledged""".split()  # noqa: SIM905
MESSAGE_KEYS = """jsonrpc id method params result error code message data content type text structuredContent
isError resultType inputRequests progressToken progress total requestId requestedSchema url _meta
elicitations tools name nextCursor ttlMs""".split()  # noqa: SIM905
TOOL_KEYS = """tools result name title description inputSchema outputSchema input_schema parameters function
annotations type properties required items enum $ref $defs anyOf allOf default functionDeclarations""".split()  # noqa: SIM905
LEAVES = [None, True, False, 0, 1, 2, "2", 2.0, -32042, 10**400, float("nan"), "", "\ud800", "\0", "a b"]
DAMAGE = [
    *(bytes([byte]) for byte in b'{}[]",:\\\n\r\t\0\xff -#&*'),
    *(b"", b"\xef\xbb\xbf", b"9" * 5_000, b"[" * 3_000, b'"id":2', b"{\n", b"\n}", b"1e999"),
    b"[" * 3_000 + b"]" * 3_000 + b",",
]
TOOL = {"name": "t", "inputSchema": {"type": "object", "properties": {"a": {"enum": [1, "b"]}}}}
TOOL_FILES = [
    [TOOL],
    {"result": {"tools": [TOOL]}},
    [{"type": "function", "function": {"name": "t", "parameters": TOOL["inputSchema"]}}],
    TOOL["inputSchema"],
]


def values(keys, words):
    return st.recursive(
        st.sampled_from([*LEAVES, *words]),
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(keys), inner, max_size=4),
        max_leaves=10,
    )


@st.composite
def damaged(draw, texts):
    data = draw(texts).encode()
    for _ in range(draw(st.integers(0, 3))):
        at = draw(st.integers(0, len(data)))
        data = data[:at] + draw(st.sampled_from(DAMAGE)) + data[at + draw(st.integers(0, 4)) :]
    return data


@st.composite
def with_a_part_replaced(draw, value, others):
    if not isinstance(value, dict | list) or not draw(st.integers(0, 4)):
        return draw(others)
    changed = value.copy()
    at = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    changed[at] = draw(with_a_part_replaced(value[at], others))
    return changed


PARTS = values(MESSAGE_KEYS, [*METHODS, "text", "input_required"])
FIELDS = st.dictionaries(st.sampled_from(MESSAGE_KEYS), PARTS, max_size=4)
MESSAGES = st.fixed_dictionaries(
    {"jsonrpc": st.just("2.0")},
    optional={
        "id": st.just(2) | PARTS,
        "method": st.sampled_from(METHODS) | PARTS,
        **dict.fromkeys(["params", "result", "error"], FIELDS | PARTS),
    },
)
OUTPUT = st.lists(damaged(MESSAGES.map(json.dumps)) | st.binary(max_size=20), max_size=3).map(b"\n".join)
TOOL_PARTS = values(TOOL_KEYS, ["object", "array", "function", "#", "#/$defs/a", "t"])
ODD_TOOLS = st.sampled_from(TOOL_FILES).flatmap(lambda sound: with_a_part_replaced(sound, TOOL_PARTS))


@given(OUTPUT)
def test_the_text_of_a_frame_gives_its_fields_again(output):
    for frame in read_frames(output):
        if isinstance(frame, Frame) and frame.text:
            assert json.dumps(parse(frame.text)) == json.dumps(frame.fields)


async def two_requests(method, output):
    """The first is answered with `output`, and then soundly. Only the server's pipes are left out."""
    log, context = ServerLog(), RequestContext(10)
    stdio, session = StdioServer("s", log), McpSession(ServerSettings("s", DEMO), log, lambda _: None)

    def write(line):
        sent = json.loads(line)
        if {"id", "method"} <= sent.keys():
            sound = json.dumps({"jsonrpc": "2.0", "id": sent["id"], "result": {"asked": sent["method"]}})
            data = (output + b"\n" if sent["id"] == 2 else b"") + sound.encode() + b"\n"
            asyncio.get_running_loop().call_soon(stdio.process.pipe_data_received, STDOUT, data)

    stdio.process.write = write
    async with context.deadline():
        await session.start(partial(stdio_channel, stdio), "legacy", context, 1)
        try:
            if method == "tools/list":
                Catalog.read("s", (await session.listing(method, context)).entries)
            else:
                repr(Result(await session.request(method, {"name": "t", "arguments": {}}, context)))
        except Failure as failure:
            diagnosis.request_error("s", "t", failure, context, stdio)
        assert await session.request("ping", {}, context) == {"asked": "ping"}
    await session.stop()


@given(st.sampled_from(["tools/call", "tools/list"]), OUTPUT)
def test_no_output_of_a_server_raises_another_error_or_spoils_the_next_request(method, output):
    asyncio.run(two_requests(method, output))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@given(
    data=damaged(ODD_TOOLS.map(json.dumps) | ODD_TOOLS.map(yaml.safe_dump))
    | ODD_TOOLS.map(json.dumps).map(str.encode),
    suffix=st.sampled_from([".json", ".yaml"]),
)
def test_any_file_of_tools_connects_and_shows_or_is_refused_with_our_own_error(folder, data, suffix):
    (path := folder / f"tools{suffix}").write_bytes(data)
    with contextlib.suppress(McpNotebookError):
        repr(connect("s", path))
        for name in tools.s:
            repr(tools.s[name])
    disconnect()
