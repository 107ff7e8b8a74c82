"""The rows of a table of parameters."""

from typing import Literal

from pydantic import BaseModel, Field

from mcp_notebook.display.parameters import parameter_rows
from tests.support.tools import INTEGER, STRING, catalog_of, obj


def rows_of(schema, **limit):
    rows = parameter_rows(catalog_of(schema).tools["t"].arguments, **limit)
    by_path = {row["parent"] + row["name"]: row for row in rows}
    assert len(by_path) == len(rows)
    return by_path


def test_each_variant_of_a_union_has_its_description_and_says_what_it_requires():
    class Archive(BaseModel):
        """Put it away."""

        kind: Literal["archive"] = "archive"
        reason: str = Field(description="Why it goes.")

    class Restore(BaseModel):
        """Bring it back."""

        kind: Literal["restore"] = "restore"
        reason: str = Field("", description="Why it returns.")

    class Arguments(BaseModel):
        action: Archive | Restore

    rows = rows_of(Arguments.model_json_schema())
    assert [(path, row["required"], row["description"]) for path, row in rows.items()] == [
        ("action", True, ""),
        ("action(archive)", False, "Put it away."),
        ("action(archive).kind", False, ""),
        ("action(archive).reason", True, "Why it goes."),
        ("action(restore)", False, "Bring it back."),
        ("action(restore).kind", False, ""),
        ("action(restore).reason", False, "Why it returns."),
    ]


def test_fields_that_the_variants_share_are_listed_once():
    either = {"anyOf": [{"required": ["id"]}, {"required": ["name"], "description": "Slower."}]}
    rows = rows_of(obj(["repo"], repo=STRING, id=INTEGER, name=STRING) | either)
    assert [(path, row["required"], row["description"], row["facts"]) for path, row in rows.items()] == [
        ("repo", True, "", ""),
        ("id", False, "", ""),
        ("name", False, "", ""),
        ("(variant 1)", False, "", "variant 1 of 2, requires id"),
        ("(variant 2)", False, "Slower.", "variant 2 of 2, requires name"),
    ]


def test_described_choices_scalars_and_items_keep_their_words():
    speeds = [{"const": 1, "title": "Slow", "description": "Saves fuel"}, {"const": 2, "title": "Fast"}]
    users = [STRING | {"description": "A login"}, INTEGER | {"description": "An id"}]
    rows = rows_of(
        obj(
            speed={"oneOf": speeds, "description": "How fast."},
            user={"anyOf": users},
            tags={"type": "array", "items": STRING | {"description": "A tag", "maxLength": 9}},
        )
    )
    assert {path: row["description"] for path, row in rows.items()} == {
        "speed": "How fast.\n1: Slow. Saves fuel\n2: Fast",
        "user": "string: A login\ninteger: An id",
        "tags": "",
        "tags[]": "A tag",
    }
    assert rows["tags[]"]["facts"] == "maxLength: 9"


def test_no_two_choices_look_alike():
    start = "https://www.googleapis.com/auth/calendar."
    rows = rows_of(obj(scope={"enum": [f"{start}events", f"{start}acls", "a", "a\u200b"]}))
    assert rows["scope"]["type"] == rf'"{start}events" | "{start}acls" | "a" | "a\u200b"'


def test_a_long_table_loses_its_deepest_fields_first():
    rows = rows_of(obj(big=obj(**{f"f{n}": STRING for n in range(20)}), last=STRING), most=10)
    assert list(rows) == ["big", "last", "…"]
    assert rows["…"]["description"].startswith("The most deeply nested fields are not listed.")
