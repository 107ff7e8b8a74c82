"""The exercises of the course, checked by the real validator and the real compiler."""

import contextlib
import io
import json
import re
from dataclasses import dataclass
from typing import Any

from IPython import get_ipython

from mcp_notebook import GenerationError, InvalidArguments, SchemaError, tool, tools

_COMPARISON = """\
type Generated = Parameters<typeof tools.course.exercise>[0]["value"];
type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
const holdsAll = (value: Generated): Answer => value;
const holdsNoMore = (value: Answer): Generated => value;
const isSame: Same<Answer, Generated> = true;
type Answer = """
_HINTS = {
    "holdsAll": "your type refuses a value that the generated one accepts.",
    "holdsNoMore": "your type accepts a value that the generated one refuses.",
    "isSame": "a property is missing, extra or misspelt, or a part is `any`.",
}


def _serve(schema: dict[str, Any]) -> None:
    """Make `tools.course.exercise`, whose one parameter has this schema."""
    wrapped = {"type": "object", "properties": {"value": schema}, "required": ["value"]}
    wrapped["$defs"] = schema.get("$defs", {})

    @tool(server="course", input_schema=wrapped)
    def exercise(value: Any) -> None:
        pass


@dataclass(frozen=True)
class WriteTheType:
    schema: dict[str, Any]
    solution: str

    def __repr__(self) -> str:
        return f"Write the TypeScript type for:\n{json.dumps(self.schema, indent=2)}"

    def check(self, answer: str) -> None:
        _serve(self.schema)
        try:
            with contextlib.redirect_stdout(io.StringIO()):
                get_ipython().run_cell_magic("mcp_ts", "--check", f"{_COMPARISON}{answer};")
        except GenerationError as error:
            complaints = re.findall(r"(?ms)^line (\d+): (.*?) \(TS\d+\)\n +(?:const (\w+))?", str(error))
            in_answer = [said for _, said, name in complaints if name not in _HINTS]
            print("Not yet:", in_answer[0] if in_answer else _HINTS[complaints[0][2]])
        else:
            print("Right: the compiler finds the two types the same.")


@dataclass(frozen=True)
class WriteTheSchema:
    accepted: list[Any]
    refused: list[Any]
    solution: dict[str, Any]

    def __repr__(self) -> str:
        accepted, refused = (", ".join(map(json.dumps, values)) for values in (self.accepted, self.refused))
        return f"Write a schema that\n  accepts {accepted}\n  refuses {refused}"

    def check(self, answer: dict[str, Any]) -> None:
        _serve(answer)
        try:
            wrong = [f"refuses {json.dumps(v)}" for v in self.accepted if not _fits(v)]
            wrong += [f"accepts {json.dumps(v)}" for v in self.refused if _fits(v)]
        except SchemaError as error:
            wrong = [f"is malformed: {problem.message}" for problem in error.problems]
        print(f"Not yet: your schema {wrong[0]}." if wrong else "Right: every value gets its verdict.")


def _fits(value: Any) -> bool:
    try:
        tools.course.exercise(value=value)
    except InvalidArguments:
        return False
    return True


_STRING, _INTEGER = {"type": "string"}, {"type": "integer"}

nullable = WriteTheType({"type": ["integer", "null"]}, "number | null")
optional = WriteTheType(
    {
        "type": "object",
        "properties": {"repo_name": _STRING, "page_size": _INTEGER},
        "required": ["repo_name"],
    },
    "{ repoName: string; pageSize?: number }",
)
scores = WriteTheSchema(
    [{}, {"ada": [3, 5]}, {"lin": [], "sam": [1]}],
    [{"ada": 3}, {"ada": ["3"]}, [3]],
    {"type": "object", "additionalProperties": {"type": "array", "items": _INTEGER}},
)
union = WriteTheType(
    {"anyOf": [{"enum": ["all", "none"]}, {"type": "array", "items": _INTEGER}]},
    '"all" | "none" | number[]',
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
