"""What `ask` returns."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypedDict

from mcp_notebook.display.html import View, joined, markdown, remark
from mcp_notebook.display.report import Report
from mcp_notebook.masking import mask, mask_json
from mcp_notebook.models.completion import Shortfall, Usage, usage_sentence
from mcp_notebook.results.dataframe import data_frame
from mcp_notebook.results.reply import payload
from mcp_notebook.session.result import Result
from mcp_notebook.text.phrases import counted
from mcp_notebook.text.values import Json, JsonObject

Ending: TypeAlias = Literal["answer", "no answer", "step limit", "endpoint error"] | Shortfall


class ModelCall(TypedDict):
    server: str | None
    """`None` if the model made up the function."""
    tool: str
    arguments: Json
    outcome: str
    """`ok`, `refused`, `cancelled`, or the name of the exception."""
    error: str | None
    result: Result | None


@dataclass(repr=False)
class Trial(Report):
    """What a model did with a question. It has passed if the model came to an answer."""

    answer: str | None
    calls: list[ModelCall]
    """Every call that it tried, in order."""
    usage: Usage | None
    """Tokens over all the steps, as the endpoint counted them. `None` if it left a step uncounted."""
    steps: int
    ending: Ending
    messages: list[JsonObject]
    warnings: list[str]

    _was_watched: bool
    """If so, its answer has been shown."""

    def __post_init__(self) -> None:
        self.passed = self.ending == "answer"

    def to_json(self) -> JsonObject:
        results = (None if call["result"] is None else payload(call["result"]) for call in self.calls)
        calls = [{**call, "result": result} for call, result in zip(self.calls, results, strict=True)]
        shown = {"answer": self.answer, "ending": self.ending, "steps": self.steps, "usage": self.usage}
        return dict(mask_json(shown | {"calls": calls, "warnings": self.warnings}))

    def to_frame(self) -> Any:
        """A row for each call."""
        return data_frame(self.to_json()["calls"], list(ModelCall.__annotations__))

    def _view(self) -> View:
        failed = sum(call["outcome"] != "ok" for call in self.calls)
        calls = counted(len(self.calls), "call") + f" ({failed:,} failed or refused)" * bool(failed)
        summary = remark(f"{calls} in {counted(self.steps, 'step')}. {usage_sentence(self.usage)}")
        if self._was_watched:
            return summary
        answer = self.answer or ""
        ending = [] if self.passed else [remark(f"It ended with: {self.ending}.")]
        return joined([View(markdown(answer), mask(answer)), *ending, *map(remark, self.warnings), summary])
