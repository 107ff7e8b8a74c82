"""Whatever a magic's line holds, reading it raises only our own errors. Nothing is connected or called.

`MCP_NOTEBOOK_EXAMPLES=100000` makes this a long run.
"""

import contextlib
from decimal import Decimal
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcp_notebook import McpNotebookError, masking
from mcp_notebook.commands import connect
from mcp_notebook.commands.table import MAGICS
from mcp_notebook.commands.words import dollar_names, split_words
from mcp_notebook.magics.running import parser_for
from mcp_notebook.sources.source import resolve_source

LOOP = []
LOOP.append(LOOP)
VARIABLES = {
    "text": "a b",
    "nul": "a\0b",
    "half": "\ud800",
    "none": None,
    "nan": float("nan"),
    "huge": 10**5_000,
    "price": Decimal("sNaN"),
    "loop": LOOP,
    "path": Path("~nobody/x.py"),
    "thing": object(),
    "raw": b"\xff",
}
WORDS = [
    *("s", "x.json", "x.py", ".", "/", "~", "~/x", "~nobody/x", "--", "-", "K=V", "=", "K: V", ":", "a,b"),
    *("http://localhost", "http://[", "http://u:p@localhost:99999", "0", "-1", "nan", "inf", "9" * 5_000),
    *("${PATH}", "${UNSET}", "${", "$text", "{", "{unset}", *(f"{{{name}}}" for name in VARIABLES)),
    *("''", "'", '"', '\\"', "\\", "#", "\0", "\ud800", "\u00a0", "é", "%s", "x" * 5_000),
]


@st.composite
def lines(draw):
    magic = draw(st.just("mcp_connect") | st.sampled_from(list(MAGICS)))
    word = st.lists(st.sampled_from(WORDS) | st.text(max_size=2), min_size=1, max_size=2).map("".join)
    option = st.sampled_from(parser_for(magic).options or ["--x"])
    with_value = st.tuples(option, st.sampled_from(" ="), word).map("".join)
    ending = draw(st.sampled_from(["", " http://localhost", " program"]))
    middle = " ".join(draw(st.lists(word | option | with_value, max_size=3)))
    return magic, draw(st.sampled_from(["", "s "])) + middle + ending


class Settled(Exception):
    """The line has become a server's settings."""


def settle(session, name, source, options):
    options.settings_for(name, resolve_source(source, options), 1)
    raise Settled


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@given(drawn=lines())
def test_any_line_is_read_or_refused_with_our_own_error(folder, drawn):
    magic, line = drawn
    masking.current().clear()
    unconnected = {"attach_source": settle, "attach_config": mock.Mock(side_effect=Settled)}
    with (
        contextlib.chdir(folder),
        mock.patch.multiple(connect, **unconnected, known_configs=mock.Mock()),
        contextlib.suppress(McpNotebookError, Settled),
    ):
        dollar_names(line, VARIABLES)
        if magic == "mcp_connect":
            connect.connect(mock.Mock(), parser_for(magic), line, None, VARIABLES)
        else:
            parser_for(magic).read(split_words(line, VARIABLES))


@given(st.text(), st.text(st.characters(exclude_characters="'")))
def test_a_value_reaches_its_word_unchanged(value, quoted):
    assert split_words(f"a{{value}}b '{quoted}'", {"value": value}) == [f"a{value}b", quoted]
