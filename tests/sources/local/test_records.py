import enum
from typing import Literal

import numpy
import pandas
import pydantic
import pytest

from mcp_notebook import InvalidArguments, ToolError, serve_records, tools
from mcp_notebook.errors import UsageError

CHARACTERS = [
    {"id": 1, "name": "Mira", "age": 31, "tags": ["pilot"], "bio": "Flies the night mail."},
    {"id": 2, "name": "Tobin", "age": 40, "tags": ["cook", "pilot"], "bio": "Feeds the crew."},
    {"id": 3, "name": "Wren", "age": 31, "tags": [], "bio": "Keeps the maps."},
]


@pytest.fixture
def story():
    serve_records("story", {"character": CHARACTERS})
    return tools.story


def names(result):
    return [row["name"] for row in result["items"]]


def test_seven_types_give_fourteen_tools_that_speak_of_their_type():
    serve_records("story", {f"kind{n}": [{"name": "a", f"field{n}": n}] for n in range(7)})
    assert len(tools.story) == 14
    assert tools.story.queryKind3.__doc__.startswith("Get one kind3 by its name.")
    assert list(tools.story.queryKind3.output_schema["properties"]) == ["name", "field3"]


def test_a_record_is_found_by_id_or_name_and_reads_well(story):
    assert story.queryCharacter(id=2)["name"] == story.queryCharacter(id="2")["name"] == "Tobin"
    assert (
        story.queryCharacter(id="mira").text
        == 'character: Mira (1)\nid: 1\nname: Mira\nage: 31\ntags: ["pilot"]\n\nFlies the night mail.'
    )
    with pytest.raises(ToolError, match=r"There is no character Mirra\. Did you mean Mira\?"):
        story.queryCharacter(id="Mirra")


def test_content_can_be_cut_or_left_out(story):
    assert story.queryCharacter(id=1, contentLimit=5)["bio"] == "Flies"
    assert "bio" not in story.queryCharacter(id=1, includeContent=False)


def test_lists_filter_search_and_page(story):
    assert names(story.listCharacter(age=31)) == ["Mira", "Wren"]
    assert names(story.listCharacter(tags="pilot", search="CREW")) == ["Tobin"]
    page = story.listCharacter(limit=2)
    assert (page["total"], page["nextOffset"]) == (3, 2)
    assert names(story.listCharacter(offset=2)) == ["Wren"]
    with pytest.raises(InvalidArguments, match="age: expected an integer"):
        story.listCharacter(age="31")


def test_missing_values_dates_and_numpy_scalars_become_json():
    frame = pandas.DataFrame(
        {
            "name": ["a", "b"],
            "size": [1.5, numpy.nan],
            "seen": pandas.to_datetime(["2027-01-02", None]),
            "n": pandas.array([1, None], dtype="Int64"),
        }
    )
    serve_records(
        "data",
        {
            "row": frame,
            "raw": [
                {"id": numpy.int64(1), "ok": numpy.bool_(True), "at": numpy.datetime64("2027-01-02", "ns")}
            ],
        },
    )
    assert tools.data.listRow()["items"] == [
        {"name": "a", "size": 1.5, "seen": "2027-01-02T00:00:00", "n": 1},
        {"name": "b", "size": None, "seen": None, "n": None},
    ]
    assert tools.data.queryRaw(id=1).data == {"id": 1, "ok": True, "at": "2027-01-02T00:00:00"}


def test_a_type_can_be_declared():
    class Place(pydantic.BaseModel):
        code: str
        climate: Literal["dry", "wet"]
        lore: str

    records = [{"code": "N", "climate": "dry", "lore": "Old."}]
    declared = {
        "records": records,
        "description": "Where it happens.",
        "id": "code",
        "content": "lore",
        "model": Place,
    }
    serve_records("story", {"location": declared})
    assert "Where it happens." in tools.story.listLocation.__doc__
    assert tools.story.listLocation.schema["properties"]["climate"]["enum"] == ["dry", "wet"]
    assert tools.story.listLocation()["items"] == [{"code": "N", "climate": "dry"}]


def test_another_template_switches_the_tools_and_an_old_name_can_stay(story):
    serve_records("story", {"person": CHARACTERS}, aliases={"query_character": "query_person"})
    assert list(story) == ["query_person", "list_person", "query_character"]
    assert story.queryCharacter(id=1)["name"] == "Mira"
    assert "@deprecated" in story.queryCharacter.typescript


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([{"id": 1}, {"id": 1}], "cannot identify"),
        ({"records": CHARACTERS, "id": "nam"}, "Did you mean name?"),
        ("text", "must be a DataFrame"),
    ],
)
def test_records_that_cannot_be_served_say_why(given, message):
    with pytest.raises(UsageError, match=message):
        serve_records("story", {"thing": given})


def test_an_index_of_labels_is_kept_and_one_of_positions_is_not():
    heights = pandas.DataFrame({"metres": [23, 21]}, index=["Oslo", "Rome"])
    serve_records("s", {"city": heights, "row": heights.reset_index(drop=True)[1:]})
    assert tools.s.queryCity(id="Rome").data == {"index": "Rome", "metres": 21}
    assert tools.s.listRow()["items"] == [{"id": 1, "metres": 21}]


def test_a_date_finds_the_times_on_that_day_and_a_period_is_text():
    times = pandas.to_datetime(["2027-01-01 00:00", "2027-01-02 09:30"])
    serve_records("s", {"event": pandas.DataFrame({"at": times, "month": times.to_period("M")})})
    assert tools.s.listEvent(at="2027-01-02")["items"] == [
        {"id": 2, "at": "2027-01-02T09:30:00", "month": "2027-01"}
    ]


def test_an_enum_that_shares_its_name_with_a_pandas_type_keeps_its_value():
    period = enum.Enum("Period", {"DAY": "day"})
    serve_records("s", {"plan": [{"id": 1, "every": period.DAY}]})
    assert tools.s.queryPlan(id=1)["every"] == "day"
