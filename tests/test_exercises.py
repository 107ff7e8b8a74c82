"""Each exercise of the course takes every right answer, and says what is wrong with the others."""

import json

import pytest

from scripts.run_notebooks import NOTEBOOKS
from tests.support.kernel import running_kernel
from tests.support.tools import INTEGER, STRING, obj

DRAFT_7 = {"$schema": "http://json-schema.org/draft-07/schema#"}


def array(items):
    return {"type": "array", "items": items}


def nested(reference):
    return {"anyOf": [INTEGER, array({"$ref": reference})]}


def search(limit, required=("query", "limit"), **more):
    return obj(required, query=STRING, limit=limit) | {"additionalProperties": False} | more


class Code(str):
    def __repr__(self):
        return str(self)


NULLABLE = {"anyOf": [INTEGER, {"type": "null"}]}
CLASSES = """
import dataclasses, pydantic
from typing import NotRequired, Required, TypedDict

class Typed(TypedDict, total=False):
    title: Required[str]
    assignee: str | None

class Model(pydantic.BaseModel):
    title: str
    assignee: str | None = None

class AllRequired(TypedDict):
    title: str
    assignee: str | None

class NotNullable(TypedDict):
    title: str
    assignee: NotRequired[str]
"""
RIGHT = {
    "nullable": ["null | number", "number | null;", "type N = number | null", "number | null // or nothing"],
    "optional": [
        "{ pageSize?: number, repoName: string }",
        "interface P { repoName: string; pageSize?: number }",
        "export interface P {\n  // type Name = …\n  readonly repoName: string\n  pageSize?: number\n}",
        "interface P extends Named { pageSize?: number }\ninterface Named { repoName: string }",
        "{ repoName: string } & Partial<{ pageSize: number }>",
    ],
    "scores": [
        {"type": "object", "patternProperties": {".*": array({"type": "number"})}},
        "type: object\nadditionalProperties: {type: array, items: {type: integer}}",
        json.dumps({"type": "object", "additionalProperties": array(INTEGER)}, indent="\t"),
    ],
    "union": ["Array<number> | 'none' | 'all'", "type Word = 'all' | 'none';\ntype U = Word | number[];"],
    "tree": [
        nested("#"),
        json.dumps(nested("#")),
        {"type": ["integer", "array"], "items": {"$ref": "#"}},
        {"$ref": "#/definitions/T", "definitions": {"T": nested("#/definitions/T")}},
        DRAFT_7 | {"$ref": "#/definitions/T", "definitions": {"T": nested("#/definitions/T")}},
        {"$id": "https://example.com/tree"} | nested("https://example.com/tree"),
        {"$anchor": "tree"} | nested("#tree"),
    ],
    "percentage": [
        INTEGER | {"exclusiveMinimum": -1, "exclusiveMaximum": 101},
        {"type": "number", "multipleOf": 1, "minimum": 0, "maximum": 100},
        "{type: integer, minimum: 0, maximum: 100}",
    ],
    "python": [Code("Typed"), Code("Model"), "Typed"],
    "strict": [search(NULLABLE), json.dumps(search(NULLABLE, description="Search."))],
    "bounded": ['TypedDict("Review", {"stars": Literal[1, 2, 3, 4, 5]})'],
    "interface": ["{ pet_name: string;\n/** @minimum 0 */\nage?: number }"],
    "survivor": [{"anyOf": [{"const": 1}, {"const": 2}, {"const": 3}]}, "{type: integer, enum: [1, 2, 3]}"],
}
WRONG = {
    "nullable": [
        ("number", "your type refuses a value"),
        ("number", "Yours refuses null"),
        ("number | string | null", 'Yours accepts "text"'),
        ("number | undefined", "your type refuses a value"),
        ("unknown", "your type accepts a value"),
        ("any", "a part is `any`"),
        ("number |", "Type expected"),
        ("integer | null", "Cannot find name 'integer'"),
        ({"type": "integer"}, "give the type as text"),
    ],
    "optional": [
        ("{ repoName: string }", "a property is missing"),
        ("interface P { repoName: string; page_size?: number }", "misspelt"),
        ("{ repoName: string; pageSize?: number; more?: 1 }", "extra"),
        ("{ repo_name: string; page_size?: number }", "write repoName, not repo_name"),
        ("{ repoName: string; pageSize: number }", 'Yours refuses {"repoName": "tea"}'),
        ("{ repoName: string; pageSize?: number; more?: 1 }", 'accepts {"repoName": "tea", "more": 1}'),
        ("{ repoName: any; pageSize?: number }", "a part is `any`"),
        ("{ repoName?: string; pageSize?: number }", "your type accepts a value"),
    ],
    "scores": [
        ({"type": "object"}, 'accepts {"ada": 3}'),
        (obj(ada=array(INTEGER)), 'accepts {"kim": [true]}'),
        ("Record<string, number[]>", "a schema is a dict"),
        ("{type: object", "cannot be read as JSON or YAML"),
        ({"type": Code("dict")}, "cannot be read as JSON or YAML"),
    ],
    "union": [
        ("string | number[]", "your type accepts a value"),
        ("string | number[]", 'Yours accepts "some"'),
        ("('all' | 'none' | number)[]", "your type refuses a value"),
        ("'all' | 'none' | any[]", "a part is `any`"),
    ],
    "tree": [
        ({"anyOf": [INTEGER, array(INTEGER)]}, "refuses [1, [2, [[3]]]]"),
        ({"anyOf": [INTEGER, {"type": "array"}]}, 'accepts [1, [2, [["3"]]]]'),
        (nested("#/$defs/T"), '/anyOf/1/items/$ref "#/$defs/T" leads nowhere'),
        ({"$ref": "#"}, "refers back to itself"),
    ],
    "percentage": [
        (INTEGER, "accepts -1"),
        ({"type": "number", "minimum": 0, "maximum": 100}, "accepts 2.5"),
        (INTEGER | {"minimum": 0, "exclusiveMaximum": 100}, "refuses 100"),
        ({"type": "whole"}, "is malformed: /type"),
        (True, "accepts -1"),
    ],
    "python": [
        (Code("AllRequired"), 'refuses {"title": "Crash"}'),
        (Code("NotNullable"), 'refuses {"title": "Crash", "assignee": null}'),
        (Code("dict"), "accepts {}"),
        ("class A: pass", "A class is given by its name"),
    ],
    "strict": [
        (search(NULLABLE, required=["query"]), "a property is optional"),
        (search(NULLABLE, additionalProperties=True), "allows keys that it does not list"),
        (search({"oneOf": [INTEGER, {"type": "null"}]}), "oneOf is not supported"),
        (search(INTEGER), 'refuses {"query": "tea", "limit": null}'),
    ],
    "bounded": [('TypedDict("Review", {"stars": int})', 'accepts {"stars": 0}')],
    "interface": [
        ("interface Pet { petName: string }", "no camelCase here: write pet_name"),
        ("interface Pet { pet_name: string; age?: number }", 'accepts {"pet_name": "Rex", "age": -1}'),
        ("interface Pet { pet_name: str }", "Cannot find name 'str'"),
    ],
    "survivor": [
        (INTEGER | {"minimum": 1, "maximum": 3}, "after the trip, your schema accepts 0"),
        ({"enum": [1, 2]}, "your schema refuses 3"),
    ],
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    with running_kernel(tmp_path_factory.mktemp("course")) as kernel:
        kernel.run(f"import sys; sys.path.append({str(NOTEBOOKS)!r}); import exercises\n{CLASSES}")
        yield kernel


def test_every_exercise_is_tried(course):
    listed = course.run("print(*(n for n, e in vars(exercises).items() if hasattr(e, 'solution')))").text
    assert listed.split() == list(RIGHT) == list(WRONG)


@pytest.mark.parametrize("name", RIGHT)
def test_right_answers_are_taken(course, name):
    for answer in [Code(f"exercises.{name}.solution"), *RIGHT[name]]:
        assert course.run(f"exercises.{name}.check({answer!r})").text.startswith("Right:"), answer


@pytest.mark.parametrize("name", WRONG)
def test_wrong_answers_are_explained(course, name):
    for answer, hint in WRONG[name]:
        said = course.run(f"exercises.{name}.check({answer!r})").text
        assert (said.startswith("Not yet:"), hint in said) == (True, True), (answer, said)
