from decimal import Decimal
from pathlib import PurePosixPath

import numpy
import pandas
import pytest

from mcp_notebook.commands.words import split_words
from mcp_notebook.errors import UsageError


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('a "b c" --h="K: ${SPACED}"', ["a", "b c", "--h=K: x y"]),
        ("{path}/f ${SPACED}", ["my files/f", "x y"]),
        ("'{path} ${SPACED}' {1+1} {a.b} $SPACED", ["{path} ${SPACED}", "{1+1}", "{a.b}", "$SPACED"]),
        (r"C:\new\tools.exe", [r"C:\new\tools.exe"]),
        (r'"say \"hi\"" "" a#b # it is a comment', ['say "hi"', "", "a#b"]),
        ("{tricky} {payload}", ["${SPACED}", '{"a": true}']),
    ],
)
def test_words_are_split_first_and_filled_in_after(line, expected, monkeypatch):
    monkeypatch.setenv("SPACED", "x y")
    assert split_words(line, {"path": "my files", "tricky": "${SPACED}", "payload": {"a": True}}) == expected


@pytest.mark.parametrize(
    ("line", "message"),
    [("${NOT_SET}", "NOT_SET is not set"), ("{nope}", "nope is not defined"), ("'a", "does not close")],
)
def test_what_cannot_be_filled_in_is_named(line, message):
    with pytest.raises(UsageError, match=message):
        split_words(line, {})


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (pandas.Series(["bug", "ui"]), '["bug", "ui"]'),
        (numpy.array([1, 2]), "[1, 2]"),
        ({"bug"}, '["bug"]'),
        (pandas.Timestamp("2026-03-01 10:00"), "2026-03-01T10:00:00"),
        (Decimal("19.90"), "19.90"),
        (PurePosixPath("a/b"), "a/b"),
    ],
)
def test_a_variable_is_filled_in_as_a_call_would_send_it(value, expected):
    assert split_words("{value}", {"value": value}) == [expected]


def test_a_variable_that_json_cannot_hold_is_refused():
    with pytest.raises(UsageError, match=r"\{value\} cannot be filled in. value\[0\]: a object cannot"):
        split_words("{value}", {"value": [object()]})
