"""The exercises of the course, checked by the real validator and the real compiler."""

import contextlib
import io
import json
import re
import typing
from dataclasses import dataclass
from typing import Any

import yaml
from IPython import get_ipython
from pydantic import Field

from mcp_notebook import (
    GenerationError,
    InvalidArguments,
    McpNotebookError,
    SchemaError,
    disconnect,
    round_trip,
    run_typescript,
    schema_of,
    tool,
    tools,
)

# `Spelt` makes every key required and every `any` a word, since assignment alone overlooks both.
_COMPARISON = """\
type Generated = Parameters<typeof tools.course.exercise>[0]["value"];
type Spelt<T> = 0 extends 1 & T ? "any" : T extends object ? { [K in keyof T]-?: Spelt<T[K]> } : T;
const holdsAll = (value: Generated): Yours.__Answer => value;
const holdsNoMore = (value: Yours.__Answer): Generated => value;
const spellsAll = (value: Spelt<Generated>): Spelt<Yours.__Answer> => value;
const spellsNoMore = (value: Spelt<Yours.__Answer>): Spelt<Generated> => value;
declare namespace Yours {
"""
_HINTS = {
    "holdsAll": "your type refuses a value that the generated one accepts.",
    "holdsNoMore": "your type accepts a value that the generated one refuses.",
    "spellsAll": "a property is missing, extra or misspelt, or a part is `any`.",
    "spellsNoMore": "a property is missing, extra or misspelt, or a part is `any`.",
}
_ANY_VALUES = [None, 1, "text", True, [], [1], ["text"], {}]
_COMMENT = re.compile(r"(?s)//[^\n]*|/\*.*?\*/")
_DECLARATION = re.compile(r"\b(?:interface|type)\s+(\w+)\s*(?:[={<]|extends\b)")


class _NotYet(Exception):
    """What is wrong with an answer."""


class _Exercise:
    praise: str

    def check(self, answer: Any) -> None:
        """Print whether the answer is right, and if not, why."""
        _serve({"type": "object"})
        try:
            self._judge(answer)
        except _NotYet as reason:
            print(f"Not yet: {reason}")
        else:
            print(f"Right: {self.praise}")
        finally:
            disconnect("course")

    def _judge(self, answer: Any) -> None:
        raise NotImplementedError


def _serve(schema: dict[str, Any]) -> None:
    """Make `tools.course.exercise`, whose arguments have this schema."""

    @tool(server="course", input_schema=schema)
    def exercise(**arguments: Any) -> None:
        pass


def _holding(value: Any) -> dict[str, Any]:
    return {"type": "object", "properties": {"value": value}, "required": ["value"]}


@dataclass(frozen=True)
class WriteTheType(_Exercise):
    schema: dict[str, Any]
    solution: str
    values: list[Any]
    """On which a wrong answer may differ from the solution."""
    praise = "the compiler finds the two types the same."

    def __repr__(self) -> str:
        return f"Write the TypeScript type for:\n{json.dumps(self.schema, indent=2)}"

    def _judge(self, answer: Any) -> None:
        if not isinstance(answer, str) or not answer.strip():
            raise _NotYet('give the type as text, as in .check("string[]").')
        _serve(_holding(self.schema))
        try:
            run_typescript(f"{_COMPARISON}{_as_declarations(answer)}\n}}")
        except GenerationError as error:
            complaints = re.findall(r"(?ms)^line \d+: (.*?) \(TS\d+\)\n +(?:const (\w+))?", str(error))
            if not complaints:
                raise
            in_answer = [said for said, name in complaints if name not in _HINTS]
            if in_answer:
                raise _NotYet(in_answer[0]) from error
            said = [_HINTS[complaints[0][1]], self._difference(answer), self._naming(answer)]
            raise _NotYet(" ".join(filter(None, said))) from error

    def _difference(self, answer: str) -> str | None:
        """A value that only one of the two types takes."""
        try:
            with contextlib.redirect_stderr(io.StringIO()):  # warnings on what JSON cannot hold
                yours, wanted = (
                    schema_of(_as_declarations(each), "typescript") for each in (answer, self.solution)
                )
        except GenerationError:
            return None
        values = [*self.values, *_ANY_VALUES]
        if isinstance(base := self.values[0], dict):
            names = {**wanted["properties"], **yours.get("properties", {})}
            values += [base | {name: value} for name in names for value in _ANY_VALUES]
        for value, verdict, right in zip(
            values, _verdicts(yours, values), _verdicts(wanted, values), strict=True
        ):
            if verdict != right:
                return f"Yours {'accepts' if verdict else 'refuses'} {json.dumps(value)}, and should not."
        return None

    def _naming(self, answer: str) -> str | None:
        for name in self.schema.get("properties", ()):
            if "_" in name and re.search(rf"\b{name}\b", _COMMENT.sub("", answer)):
                camel = re.sub("_(.)", lambda letter: letter[1].upper(), name)
                return f"Names are camelCase in the type: write {camel}, not {name}."
        return None


def _as_declarations(answer: str) -> str:
    """An answer is a bare type, or declarations, of which the one that no other uses is meant."""
    code = _COMMENT.sub("", answer)
    if not (names := _DECLARATION.findall(code)):
        return f"export type __Answer = {answer}"
    unused = [name for name in names if len(re.findall(rf"\b{name}\b", code)) == 1]
    return f"{answer}\nexport type __Answer = {(unused or names)[-1]};"


@dataclass(frozen=True)
class WriteTheSchema(_Exercise):
    accepted: list[Any]
    refused: list[Any]
    solution: Any
    praise = "every value gets its verdict."
    task = "Write a schema that"
    subject = "your schema"

    def __repr__(self) -> str:
        accepted, refused = (", ".join(map(json.dumps, values)) for values in (self.accepted, self.refused))
        return f"{self.task}\n  accepts {accepted}\n  refuses {refused}"

    def _judge(self, answer: Any) -> None:
        self._try_values(_schema_in(answer))

    def _try_values(self, schema: Any, subject: str | None = None, advice: str = "") -> None:
        try:
            values = [*self.accepted, *self.refused]
            wrong = [
                f"{'accepts' if fits else 'refuses'} {json.dumps(value)}"
                for at, (value, fits) in enumerate(zip(values, _verdicts(schema, values), strict=True))
                if fits != (at < len(self.accepted))
            ]
        except SchemaError as error:
            wrong = [f"is malformed: {_located(problem)}" for problem in error.problems] or [
                f"fails: {error}"
            ]
        if wrong:
            raise _NotYet(f"{subject or self.subject} {wrong[0].removesuffix('.')}. {advice}".strip())


def _schema_in(answer: Any) -> Any:
    """A schema, given as it is, or as JSON or YAML text."""
    try:
        schema = yaml.safe_load(answer.expandtabs(2)) if isinstance(answer, str) else answer
        json.dumps(schema)
    except (yaml.YAMLError, TypeError, ValueError) as error:
        raise _NotYet(f"your schema cannot be read as JSON or YAML: {error}") from error
    if not isinstance(schema, dict | bool):
        raise _NotYet('a schema is a dict, or its JSON or YAML text, as in .check({"type": "string"}).')
    return schema


def _located(problem: Any) -> str:
    place = problem.pointer.removeprefix("/inputSchema/properties/value/not/not")
    return f"{place} {problem.message}".strip()


def _verdicts(schema: Any, values: list[Any]) -> list[bool]:
    if isinstance(schema, dict):  # with an `$id` of its own, `#` still means the answer
        schema = {"$id": "answer.json"} | {key: part for key, part in schema.items() if key != "$schema"}
    # Under two `not`s, the verdict is the schema's alone, without our own check for misspelt keys.
    _serve(_holding({"not": {"not": schema}}))
    return list(map(_fits, values))


def _fits(value: Any) -> bool:
    try:
        tools.course.exercise(value=value)
    except InvalidArguments:
        return False
    return True


def _type_in(answer: Any) -> Any:
    """A type, given as it is, or as the text of an expression."""
    try:
        return (
            eval(answer, vars(typing) | {"Field": Field} | get_ipython().user_ns)
            if isinstance(answer, str)
            else answer
        )
    except Exception as error:
        raise _NotYet(f"your type cannot be read: {error}. A class is given by its name.") from error


class WriteThePythonType(WriteTheSchema):
    task = "Write a Python type that"
    subject = "your type"

    def _judge(self, answer: Any) -> None:
        try:
            schema = schema_of(_type_in(answer))
        except McpNotebookError as error:
            raise _NotYet(f"your type has no schema: {error}") from error
        self._try_values(schema)


class WriteTheInterface(WriteTheSchema):
    task = "Write a TypeScript type whose schema"
    subject = "its schema"

    def _judge(self, answer: Any) -> None:
        if not isinstance(answer, str):
            raise _NotYet('give the type as text, as in .check("interface Pet { name: string }").')
        try:
            schema = schema_of(_as_declarations(answer), "typescript")
        except GenerationError as error:
            raise _NotYet(str(error).splitlines()[-1]) from error
        snake = [name for name in self.accepted[0] if "_" in name and name not in answer]
        advice = f"Names are kept, so no camelCase here: write {snake[0]}." if snake else ""
        self._try_values(schema, advice=advice)


class WriteTheSurvivor(WriteTheSchema):
    task = "Write a schema that, before a round trip through TypeScript and after it,"
    praise = "every value gets its verdict, before the trip and after it."

    def _judge(self, answer: Any) -> None:
        self._try_values(schema := _schema_in(answer))
        [returned] = round_trip({"name": "answer", "inputSchema": schema}).schemas.values()
        self._try_values(returned, "after the trip, your schema")


class WriteTheStrictSchema(WriteTheSchema):
    task = "Write a schema that OpenAI's strict mode takes as it stands, and that"
    praise = "OpenAI's strict rules take it, and every value gets its verdict."

    def _judge(self, answer: Any) -> None:
        self._try_values(schema := _schema_in(answer))
        _serve(schema)
        report = get_ipython().run_line_magic("mcp_check", "course --for openai-strict")
        for finding in report.findings:
            if finding.provider:
                raise _NotYet(f"OpenAI refuses it, since {finding.message}. {finding.fix}")


_STRING, _INTEGER = {"type": "string"}, {"type": "integer"}

nullable = WriteTheType({"type": ["integer", "null"]}, "number | null", [None, 1])
optional = WriteTheType(
    {
        "type": "object",
        "properties": {"repo_name": _STRING, "page_size": _INTEGER},
        "required": ["repo_name"],
    },
    "{ repoName: string; pageSize?: number }",
    [{"repoName": "tea"}, {"repoName": "tea", "pageSize": 5}],
)
scores = WriteTheSchema(
    [{}, {"ada": [3, 5]}, {"lin": [], "sam": [1]}],
    [{"ada": 3}, {"ada": ["3"]}, {"kim": [True]}, [3]],
    {"type": "object", "additionalProperties": {"type": "array", "items": _INTEGER}},
)
union = WriteTheType(
    {"anyOf": [{"enum": ["all", "none"]}, {"type": "array", "items": _INTEGER}]},
    '"all" | "none" | number[]',
    ["all", "none", [1], "some", ["all"]],
)
tree = WriteTheSchema(
    [1, [], [1, [2, [[3]]]]],
    ["1", [1, [2, [["3"]]]]],
    {
        "$ref": "#/$defs/Tree",
        "$defs": {"Tree": {"anyOf": [_INTEGER, {"type": "array", "items": {"$ref": "#/$defs/Tree"}}]}},
    },
)
percentage = WriteTheSchema([0, 50, 100], [-1, 101, 2.5, "50"], _INTEGER | {"minimum": 0, "maximum": 100})
python = WriteThePythonType(
    [{"title": "Crash"}, {"title": "Crash", "assignee": "ada"}, {"title": "Crash", "assignee": None}],
    [{}, {"title": None}, {"title": "Crash", "assignee": 7}],
    'TypedDict("Issue", {"title": str, "assignee": NotRequired[str | None]})',
)
strict = WriteTheStrictSchema(
    [{"query": "tea", "limit": 5}, {"query": "tea", "limit": None}],
    [{"query": "tea", "limit": "5"}, {"query": None, "limit": 5}],
    {
        "type": "object",
        "properties": {"query": _STRING, "limit": {"type": ["integer", "null"]}},
        "required": ["query", "limit"],
        "additionalProperties": False,
    },
)
bounded = WriteThePythonType(
    [{"stars": 1}, {"stars": 5}],
    [{}, {"stars": 0}, {"stars": 6}, {"stars": 2.5}],
    'TypedDict("Review", {"stars": Annotated[int, Field(ge=1, le=5)]})',
)
interface = WriteTheInterface(
    [{"pet_name": "Rex"}, {"pet_name": "Rex", "age": 0}],
    [{"age": 3}, {"pet_name": "Rex", "age": "3"}, {"pet_name": "Rex", "age": -1}],
    "interface Pet {\n  pet_name: string;\n  /** @minimum 0 */\n  age?: number;\n}",
)
survivor = WriteTheSurvivor([1, 2, 3], [0, 4, 2.5, "2"], {"enum": [1, 2, 3]})
