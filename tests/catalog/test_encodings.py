"""Arguments that JSON has no form for."""

from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

import pandas
import pytest
from pydantic import SecretStr

from mcp_notebook import InvalidArguments
from tests.support.results import answering
from tests.support.tools import INTEGER, STRING, obj

FRAME = pandas.DataFrame({"id": [1, 2], "amount": [1.5, None]})


def grid(cell):
    return {"type": "array", "items": {"type": "array", "items": cell}}


def sent(value, schema=STRING, name="v", **others):
    return answering(lambda **arguments: arguments, obj(**{name: schema}, **others))({name: value})[name]


def test_a_frame_goes_where_a_list_of_lists_is_wanted():
    cells = [[1, 1.5], [2, None]]
    assert sent(FRAME, grid({})) == [["id", "amount"], *cells]
    assert sent(FRAME[:0], grid({})) == [["id", "amount"]]
    assert sent(FRAME, grid({"type": ["number", "null"]})) == cells
    assert sent(FRAME, grid({}), columns={"type": "array"}) == cells
    assert sent(FRAME.set_axis([0, 1], axis=1), grid({})) == cells
    assert sent(FRAME[:1], {"type": "array"}) == [{"id": 1, "amount": 1.5}]


@pytest.mark.parametrize(
    ("name", "schema", "expected"),
    [
        ("v", {"contentEncoding": "base64"}, "Pz8+"),
        ("v", {"format": "byte"}, "Pz8+"),
        ("v", {"format": "base64url"}, "Pz8-"),
        ("image_base64", {}, "Pz8+"),
        ("v", {}, "??>"),
    ],
)
def test_bytes_go_as_base64_where_that_is_wanted(name, schema, expected):
    assert sent(b"??>", STRING | schema, name) == expected


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (time(9, tzinfo=ZoneInfo("Asia/Tokyo")), "09:00:00+09:00"),
        (datetime(1900, 1, 1, tzinfo=ZoneInfo("Europe/Paris")), "1900-01-01T00:00:00+00:09:21"),
        (timedelta(days=400), "P400D"),
        (-timedelta(days=365, hours=1), "-P365DT1H"),
        (pandas.Timedelta(days=730), "P730D"),
    ],
)
def test_a_time_keeps_its_zone_and_a_duration_its_length(value, expected):
    assert sent(value) == expected


@pytest.mark.parametrize(
    ("value", "schema", "cause"),
    [
        (time(9, tzinfo=ZoneInfo("Europe/Oslo")), STRING, "has an offset only on a given day"),
        (
            b"text",
            STRING | {"description": "Text, or Base64 if binary"},
            "only its description speaks of base64",
        ),
    ],
)
def test_a_value_with_two_readings_is_refused(value, schema, cause):
    with pytest.raises(InvalidArguments, match=cause):
        sent(value, schema)


def test_a_secret_string_is_sent_and_masked():
    result = answering(lambda **arguments: arguments)(v=SecretStr("open-sesame-42"))
    assert (result["v"], "sesame" in repr(result)) == ("open-sesame-42", False)


def test_a_missing_required_argument_names_its_default():
    with pytest.raises(
        InvalidArguments, match="size: is required, though the schema gives it the default 25"
    ):
        answering(dict, obj(["size"], size=INTEGER | {"default": 25}))()
