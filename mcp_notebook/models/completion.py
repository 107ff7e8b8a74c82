"""What an endpoint's chat completion says: its text, its calls, and whether it is whole."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from mcp_notebook.text.doors import setting
from mcp_notebook.text.values import Json, JsonObject, brief

Shortfall: TypeAlias = Literal["token limit", "filtered", "refusal", "stopped"]
Usage: TypeAlias = dict[str, int]

# OpenAI's names come first. Other endpoints pass on those of the model behind them.
_FINISHED = {
    *("", "stop", "tool_calls", "function_call"),
    *("end_turn", "tool_use", "stop_sequence", "eos", "eos_token"),
}
_SHORTFALLS: dict[str, Shortfall] = {
    "length": "token limit",
    "content_filter": "filtered",
    "max_tokens": "token limit",
    "model_length": "token limit",
    "safety": "filtered",
    "refusal": "refusal",
}
_COUNTS = ("prompt_tokens", "completion_tokens", "total_tokens")


class FunctionCall(NamedTuple):
    id: Json
    name: str
    arguments: Json


@dataclass(frozen=True, slots=True)
class Completion:
    message: JsonObject
    finish_reason: str
    usage: Usage | None

    @property
    def text(self) -> str:
        """Some endpoints send the content as a list of parts."""
        content = self.message.get("content") or ""
        if isinstance(content, list):
            return "".join(str(part.get("text", "")) for part in _objects_in(content))
        return str(content)

    @property
    def calls(self) -> list[FunctionCall]:
        calls = []
        for call in _objects_in(self.message.get("tool_calls")):
            function = call["function"] if isinstance(call.get("function"), dict) else {}
            calls.append(FunctionCall(call.get("id"), str(function.get("name")), function.get("arguments")))
        return calls

    @property
    def has_lost_its_calls(self) -> bool:
        is_announced = self.finish_reason.lower() in ("tool_calls", "function_call", "tool_use")
        return is_announced and not (self.calls or self.refusal)

    @property
    def refusal(self) -> str:
        parts = [self.message, *_objects_in(self.message.get("content"))]
        return "".join(str(part.get("refusal") or "") for part in parts)

    @property
    def shortfall(self) -> Shortfall | None:
        """Why the reply is neither an answer nor a call to make, if it is not."""
        if self.refusal:
            return "refusal"
        reason = self.finish_reason.lower()
        return None if reason in _FINISHED else _SHORTFALLS.get(reason, "stopped")

    @property
    def explanation(self) -> str:
        """The shortfall, as a sentence."""
        return {
            "token limit": f"The model was cut off by its token limit. Raise {setting('max_tokens')}.",
            "filtered": "The endpoint's content filter stopped the reply.",
            "refusal": f"The model refused: {brief(self.refusal or self.text, 500)}",
            "stopped": f"The endpoint stopped the reply early, for the reason {brief(self.finish_reason)}.",
            None: "",
        }[self.shortfall]


def read_usage(usage: Json) -> Usage | None:
    """The total is the endpoint's own, since Gemini counts the model's thinking only there."""
    try:
        prompt, completion = int(usage["prompt_tokens"]), int(usage["completion_tokens"])
        total = int(usage.get("total_tokens") or prompt + completion)
    except (LookupError, TypeError, ValueError, OverflowError):
        return None
    return dict(zip(_COUNTS, (prompt, completion, total), strict=True))


def total_usage(usages: Iterable[Usage | None]) -> Usage | None:
    """`None` if any request was left uncounted."""
    totals = dict.fromkeys(_COUNTS, 0)
    for usage in usages:
        if usage is None:
            return None
        totals = {name: totals[name] + usage[name] for name in _COUNTS}
    return totals


def usage_sentence(usage: Usage | None) -> str:
    if usage is None:
        return "The endpoint did not count tokens."
    prompt, completion, total = (usage[name] for name in _COUNTS)
    in_all = "" if total == prompt + completion else f", {total:,} in all"
    return f"{prompt:,} tokens in, {completion:,} out{in_all}."


def _objects_in(items: Json) -> list[JsonObject]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
