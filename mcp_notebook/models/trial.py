"""What `%%mcp_ask` returns."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, TypedDict

from mcp_notebook.display.html import remark
from mcp_notebook.session.result import Result
from mcp_notebook.text.phrases import counted
from mcp_notebook.text.values import Json, JsonObject

Ending: TypeAlias = Literal["answer", "no answer", "token limit", "step limit"]


class ModelCall(TypedDict):
    server: str | None
    """`None` if the model made up the function."""
    tool: str
    arguments: Json
    outcome: str
    """`ok`, `refused`, `cancelled`, or the name of the exception."""
    error: str | None
    result: Result | None


@dataclass(frozen=True, slots=True, repr=False)
class Trial:
    """What a model did with a question. It displays as one line, since the cell has shown each step."""

    answer: str | None
    calls: list[ModelCall]
    """Every call that it tried, in order."""
    usage: dict[str, int] | None
    """Tokens over all the steps, as the endpoint counted them. `None` if it left a step uncounted."""
    steps: int
    ending: Ending
    messages: list[JsonObject]

    def __repr__(self) -> str:
        failed = sum(call["outcome"] != "ok" for call in self.calls)
        calls = counted(len(self.calls), "call") + f" ({failed:,} failed or refused)" * bool(failed)
        tokens = "The endpoint did not count tokens"
        if self.usage:
            tokens = f"{self.usage['prompt_tokens']:,} tokens in, {self.usage['completion_tokens']:,} out"
        return f"{calls} in {counted(self.steps, 'step')}. {tokens}."

    def _repr_html_(self) -> str:
        return remark(repr(self))._repr_html_()
