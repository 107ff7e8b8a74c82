"""Lets a model try the tools, through any OpenAI-compatible endpoint. A test bench, not an agent."""

from collections.abc import Sequence

from mcp_notebook.display import html
from mcp_notebook.errors import McpNotebookError
from mcp_notebook.masking import shorten
from mcp_notebook.models.endpoint import Completion, Endpoint
from mcp_notebook.models.function_calling import Offer
from mcp_notebook.models.supervision import NotAllowed, Supervisor
from mcp_notebook.models.trial import Ending, Trial
from mcp_notebook.session.settings import McpNotebook
from mcp_notebook.text.doors import option, setting
from mcp_notebook.text.values import Json, JsonObject

LONGEST_RESULT = 20_000

# Some endpoints refuse the next step unless they get the model's reasoning back. Each has its own field.
_PASSED_BACK = ("tool_calls", "reasoning_content", "reasoning", "reasoning_details")
_COUNTS = ("prompt_tokens", "completion_tokens")


def converse(supervisor: Supervisor, offer: Offer, prompt: str, settings: McpNotebook) -> Trial:
    endpoint, completions = Endpoint(settings), list[Completion]()
    system = "\n\n".join(filter(None, [settings.system_prompt, offer.instructions]))
    messages: list[JsonObject] = [{"role": "system", "content": system}] if system else []
    messages.append({"role": "user", "content": prompt})

    def ended(ending: Ending, answer: str | None = None) -> Trial:
        return Trial(
            answer,
            supervisor.calls,
            _usage(completions),
            len(completions),
            ending,
            messages,
            supervisor.is_watched,
        )

    for _ in range(settings.max_steps):
        completions.append(supervisor.session.wait(lambda _: endpoint.complete(messages, offer.functions)))
        reply, is_cut = completions[-1].message, completions[-1].finish_reason == "length"
        if text := _text_of(reply):
            supervisor.show(html.View(html.markdown(text), text))
        if is_cut:
            supervisor.tell(f"The model was cut off by its token limit. Raise {setting('max_tokens')}.")
        kept = {key: reply[key] for key in _PASSED_BACK if key in reply}
        messages.append({"role": "assistant", "content": text or None, **kept})
        if not (calls := _objects_in(reply.get("tool_calls"))):
            if not text:
                supervisor.tell("The model answered with no text and no call.")
            return ended("token limit" if is_cut else "answer" if text else "no answer", text or None)
        for call in calls:
            told = _outcome(supervisor, offer, call.get("function"))
            messages.append({"role": "tool", "tool_call_id": call.get("id"), "content": told})
    supervisor.tell(
        f"Stopped at the step limit of {settings.max_steps}. Raise it with {option('max_steps')}."
    )
    return ended("step limit")


def _objects_in(items: Json) -> list[JsonObject]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _text_of(reply: JsonObject) -> str:
    """Some endpoints send the content as a list of parts."""
    content = reply.get("content") or reply.get("refusal") or ""
    if isinstance(content, list):
        return "".join(str(part.get("text", "")) for part in _objects_in(content))
    return str(content)


def _outcome(supervisor: Supervisor, offer: Offer, function: Json) -> str:
    function = function if isinstance(function, dict) else {}
    try:
        told = offer.run(str(function.get("name")), function.get("arguments"))
    except NotAllowed as refusal:
        return str(refusal)
    except McpNotebookError as error:
        told = f"{type(error).__name__}: {error}"
        supervisor.show(html.prose_block(told))
    if len(told) > LONGEST_RESULT:
        supervisor.tell(f"The model gets the first {LONGEST_RESULT:,} of {len(told):,} characters.")
    return shorten(told, LONGEST_RESULT)


def _usage(completions: Sequence[Completion]) -> dict[str, int] | None:
    try:
        sums = {name: sum(int(each.usage[name]) for each in completions) for name in _COUNTS}
    except (KeyError, TypeError, ValueError):
        return None
    return sums | {"total_tokens": sum(sums.values())}
