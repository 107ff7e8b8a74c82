"""The JSON Schema of a type in TypeScript source."""

import re
from typing import NamedTuple

from mcp_notebook.errors import GenerationError
from mcp_notebook.targets.typescript.worker_process import WORKER
from mcp_notebook.text.values import JsonObject

_ZOD = re.compile(r"""from\s*["'](?:npm:)?zod\b|=\s*z\s*\.\s*\w+\(|\Az\s*\.\s*\w+\(""")
_DECLARATION = re.compile(
    r"^[ \t]*(?:export\s+)?(?:default\s+|declare\s+)?"
    r"(?:(?:interface|enum|class)\s+[\w$]+[^\n:]*\s*\{|type\s+[\w$]+\s*[=<])",
    re.MULTILINE,
)
_FENCE = re.compile(r"^[ \t]*```\w*[ \t]*$", re.MULTILINE)
ABOUT_ZOD = (
    "This is Zod source, which has to run to give a schema. "
    "In your project, print JSON.stringify(z.toJSONSchema(yourSchema)), and paste that."
)


class SourceIssue(NamedTuple):
    line: int | None
    message: str

    def __str__(self) -> str:
        return f"line {self.line}: {self.message}" if self.line else self.message


class SourceError(GenerationError):
    """The source does not compile, or has no such type."""

    def __init__(self, issues: list[SourceIssue]) -> None:
        super().__init__("\n".join(["The TypeScript gives no schema.", *map(str, issues[:10])]))
        self.issues = issues


class Converted(NamedTuple):
    name: str
    schema: JsonObject
    warnings: list[SourceIssue]
    """What the type says and the schema cannot."""


def is_zod(text: str) -> bool:
    return bool(_ZOD.search(text.strip()))


def declares_a_type(text: str) -> bool:
    return bool(_DECLARATION.search(text))


def to_schema(text: str, name: str | None = None, *, with_comments: bool = True) -> Converted:
    """Without a `name`, of the last exported type, or of the last type if none is exported."""
    job = {"text": _FENCE.sub("", text), "name": name, "withJsDoc": with_comments}
    [reply] = WORKER.request("toSchema", [job])
    if errors := reply.get("errors"):
        issues = [SourceIssue(each["line"], each["message"]) for each in errors]
        raise SourceError([SourceIssue(None, ABOUT_ZOD)] if is_zod(text) else issues)
    schema = {key: value for key, value in reply["schema"].items() if (key, value) != ("definitions", {})}
    return Converted(reply["name"], schema, [SourceIssue(**each) for each in reply["warnings"]])
