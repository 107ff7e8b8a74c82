"""Lets a model try the tools, through any OpenAI-compatible endpoint. A test bench, not an agent."""

from collections import Counter

from mcp_notebook.display import html
from mcp_notebook.errors import ConnectError, McpNotebookError
from mcp_notebook.masking import shorten
from mcp_notebook.models.completion import Completion, FunctionCall, total_usage
from mcp_notebook.models.endpoint import TRY_AGAIN, Endpoint
from mcp_notebook.models.function_calling import Offer, first_messages
from mcp_notebook.models.supervision import NotAllowed, Supervisor
from mcp_notebook.models.trial import Ending, Trial
from mcp_notebook.text.doors import option
from mcp_notebook.text.phrases import counted

LONGEST_RESULT = 20_000

# Some endpoints refuse the next step unless they get the model's reasoning back. Each has its own field.
_PASSED_BACK = ("tool_calls", "reasoning_content", "reasoning", "reasoning_details")
_NEVER_SENT = ("refused", "InvalidArguments", "SchemaError", "UnknownName")


def converse(supervisor: Supervisor, offer: Offer, prompt: str, endpoint: Endpoint) -> Trial:
    settings, completions = endpoint.settings, list[Completion]()
    messages = first_messages(settings, offer.instructions, prompt)

    def ended(ending: Ending, answer: str | None = None) -> Trial:
        for warning in endpoint.warnings.values():
            supervisor.warn(warning)
        return Trial(
            answer,
            supervisor.calls,
            total_usage(each.usage for each in completions),
            len(completions),
            ending,
            messages,
            supervisor.warnings,
            supervisor.is_watched,
        )

    for _ in range(settings.max_steps):
        try:
            reply = supervisor.session.wait(
                lambda _: endpoint.complete(messages, offer.functions), "Asking the model"
            )
        except ConnectError as error:
            if not completions:
                raise
            raise _failure_midway(error, ended("endpoint error")) from error
        completions.append(reply)
        if reply.text:
            supervisor.show(html.View(html.markdown(reply.text), reply.text))
        kept = {key: reply.message[key] for key in _PASSED_BACK if key in reply.message}
        messages.append({"role": "assistant", "content": reply.text or reply.refusal or None, **kept})
        if reply.shortfall:
            unmade = f" {counted(len(reply.calls), 'call')} in the reply did not run." if reply.calls else ""
            supervisor.warn(reply.explanation + unmade)
            return ended(reply.shortfall, reply.text or None if reply.shortfall == "token limit" else None)
        if not reply.calls:
            if not reply.text:
                supervisor.warn("The model answered with no text and no call.")
            return ended("answer" if reply.text else "no answer", reply.text or None)
        for call in reply.calls:
            told = _outcome(supervisor, offer, call)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": told})
    supervisor.warn(
        f"Stopped at the step limit of {settings.max_steps}. Raise it with {option('max_steps')}."
    )
    return ended("step limit")


def _failure_midway(error: ConnectError, trial: Trial) -> ConnectError:
    sent = (call for call in trial.calls if call["outcome"] not in _NEVER_SENT)
    told = str(error)
    if ran := Counter(f"{call['server']}.{call['tool']}" for call in sent):
        calls = ", ".join(f"{name} ({counted(count, 'call')})" for name, count in ran.items())
        told = told.removesuffix(TRY_AGAIN).rstrip()
        told += f"\nThese had run, and asking again may repeat them: {calls}."
    failure = ConnectError(f"{told}\nThe trial so far is this error's .trial.")
    failure.trial = trial
    return failure


def _outcome(supervisor: Supervisor, offer: Offer, call: FunctionCall) -> str:
    try:
        told = offer.run(call.name, call.arguments)
    except NotAllowed as refusal:
        return str(refusal)
    except McpNotebookError as error:
        told = f"{type(error).__name__}: {error}"
        supervisor.show(html.prose_block(told))
    if len(told) > LONGEST_RESULT:
        supervisor.warn(f"The model gets the first {LONGEST_RESULT:,} of {len(told):,} characters.")
    return shorten(told, LONGEST_RESULT)
