"""What a probe has found so far: each call, each finding, and each tool's outcome."""

from dataclasses import dataclass, field
from itertools import dropwhile
from typing import Literal, TypeAlias

from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.tool import Tool
from mcp_notebook.masking import mask_json, shorten
from mcp_notebook.probing.plans import Plan
from mcp_notebook.results.reply import Reply, has_media, payload
from mcp_notebook.schema.inference import infer_schema
from mcp_notebook.text.values import JsonObject

Outcome: TypeAlias = Literal["ok", "failed", "needs input", "skipped"]
Rule: TypeAlias = Literal["error", "hang", "crash", "output-schema"]


@dataclass(frozen=True, slots=True)
class Attempt:
    """One call. It went wrong if it has a `rule`."""

    plan: Plan
    seconds: float
    rule: Rule | None = None
    message: str = ""
    size: int = 0
    tokens: int = 0
    was_asked: bool = False
    """Whether the server asked a question, which was declined."""

    @property
    def has_result(self) -> bool:
        return self.rule in (None, "output-schema")


@dataclass(eq=False)
class ToolRecord:
    catalog: Catalog
    identifier: str
    """The server's, in code."""
    tool: Tool
    note: str = ""
    """Why it was skipped, or what it needs."""
    needs: list[str] = field(default_factory=list)
    """The arguments to give."""
    attempts: list[Attempt] = field(default_factory=list)
    findings: list[Attempt] = field(default_factory=list)
    unjudged: list[Attempt] = field(default_factory=list)
    """The edges that a tool which writes refused, perhaps only because no such thing exists."""
    planned: list[Plan] = field(default_factory=list)
    """The calls of a dry run."""
    is_stuck: bool = False
    """Whether it cannot succeed without the user."""
    result_schema: JsonObject | None = None
    media: dict[str, None] = field(default_factory=dict)
    """The kinds of block, in order, of its results that are not one value."""

    @property
    def outcome(self) -> Outcome:
        if self.findings:
            return "failed"
        if self.results:
            return "ok"
        return "needs input" if self.is_stuck else "skipped"

    @property
    def results(self) -> list[Attempt]:
        return [attempt for attempt in self.attempts if attempt.has_result]

    @property
    def refusal(self) -> Attempt | None:
        """A call that it refused though nothing in it was guessed, after it had answered another."""
        later = dropwhile(lambda attempt: not attempt.has_result, self.attempts)
        refused = [a for a in later if a.rule == "error" and not (a.plan.guessed or a.plan.edge)]
        return next(iter(refused + self.unjudged), None)

    @property
    def fits_output_schema(self) -> bool | None:
        """`None` if it declares none, or gave no result."""
        if not (self.tool.output and self.results):
            return None
        return all(attempt.rule is None for attempt in self.results)

    def attempt_of(self, plan: Plan) -> Attempt | None:
        return next((attempt for attempt in self.attempts if attempt.plan.key == plan.key), None)

    def take(self, result: Reply) -> None:
        if has_media(result):
            kinds = (str(block.get("mimeType") or block.get("type")) for block in result.content)
            self.media |= dict.fromkeys(shorten(kind, 40) for kind in kinds)
        else:
            self.result_schema = infer_schema([mask_json(payload(result))], self.result_schema)
