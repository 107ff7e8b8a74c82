"""`evaluate`: how often a model picks the right tool, with the right arguments."""

import asyncio
from collections.abc import Sequence
from typing import TypeAlias

from mcp_notebook.api.asking import model_settings
from mcp_notebook.api.subjects import require_current
from mcp_notebook.catalog.selection import nothing_connected, select
from mcp_notebook.catalog.visibility import for_models
from mcp_notebook.client.request_context import CallHandler, Progress
from mcp_notebook.errors import ConnectError, UsageError
from mcp_notebook.models.cases import read_cases
from mcp_notebook.models.completion import Completion
from mcp_notebook.models.endpoint import Endpoint
from mcp_notebook.models.evaluation import Evaluation, Try
from mcp_notebook.models.function_calling import chat_functions, first_messages, instructions_of
from mcp_notebook.models.scoring import score
from mcp_notebook.session.session import Session
from mcp_notebook.text.doors import option
from mcp_notebook.text.values import JsonObject

# An endpoint that has answered none of this many requests is not asked again.
_MOST_FAILURES_AT_START = 8

Replies: TypeAlias = dict[int, Completion | ConnectError]


def evaluate(
    session: Session,
    /,
    cases: object,
    *selectors: str,
    repeats: int = 1,
    provider: str | None = None,
    concurrency: int = 4,
    min_accuracy: float = 0,
    **settings: object,
) -> Evaluation:
    """Ask a model each case's prompt, with the selected tools or all, and score its first choice.

    No tool runs. `cases` is a list, a DataFrame, or a JSON, JSON Lines, YAML or CSV file. Each has a
    `prompt`, the expected `tool` or `None`, and optionally `arguments`, each a value or a function that is
    true of a right one. Other keywords, such as `model`, change `settings` for this run. After an interrupt,
    the report has the tries that had finished.
    """
    for name, count in (("repeats", repeats), ("concurrency", concurrency)):
        if not isinstance(count, int) or count < 1:
            raise UsageError(f"{option(name)} takes a whole number above 0, not {count!r}.")
    if not (isinstance(min_accuracy, int | float) and 0 <= min_accuracy <= 1):
        raise UsageError(f"{option('min_accuracy')} takes a share from 0 to 1, not {min_accuracy!r}.")
    if not session.servers:
        raise UsageError(nothing_connected())
    for selection in select(session.catalogs, selectors):
        require_current(session, session.servers[selection.catalog.server], selection.tools)
    offered = for_models(select(session.catalogs, selectors))
    if not any(tool.input for selection in offered for tool in selection.tools):
        raise UsageError(
            "The model would be offered no tool, so there is nothing to judge. Select one whose schema is "
            "sound, and that is not only for an app."
        )
    plan = [
        (at, repeat, case) for at, case in enumerate(read_cases(cases, offered)) for repeat in range(repeats)
    ]
    endpoint = Endpoint(model_settings(session, settings), provider)
    functions, instructions = chat_functions(session, offered, endpoint.provider), instructions_of(offered)
    prompts = [first_messages(endpoint.settings, instructions, case.prompt) for *_, case in plan]
    replies: Replies = {}
    warnings = []
    try:
        session.wait(
            lambda handler: _ask_all(endpoint, prompts, functions, concurrency, replies, handler), "evaluate"
        )
    except KeyboardInterrupt:
        warnings.append(f"It was interrupted after {len(replies):,} of {len(plan):,} tries.")
    tries = [Try(*step, score(step[2], replies.get(at), functions)) for at, step in enumerate(plan)]
    if failed := [each.score.reason for each in tries if each.score.outcome == "endpoint error"]:
        warnings.append(
            f"{len(failed):,} of the requests failed, and are not counted. The first: {failed[0]}"
        )
    return Evaluation(endpoint.settings.model, tries, [*warnings, *endpoint.warnings.values()], min_accuracy)


async def _ask_all(
    endpoint: Endpoint,
    prompts: Sequence[list[JsonObject]],
    functions: list[JsonObject],
    concurrency: int,
    replies: Replies,
    handler: CallHandler,
) -> None:
    """Fills `replies` as it goes, so that an interrupt loses none."""
    waiting = iter(enumerate(prompts))

    def show_progress() -> None:
        handler.progress(Progress(len(replies), len(prompts), f"{len(replies):,} of {len(prompts):,}"))

    async def work() -> None:
        for at, messages in waiting:
            try:
                replies[at] = await endpoint.complete(messages, functions)
            except ConnectError as error:
                replies[at] = error
            show_progress()
            has_answered = any(isinstance(reply, Completion) for reply in replies.values())
            if not has_answered and len(replies) >= _MOST_FAILURES_AT_START:
                return

    show_progress()
    await asyncio.gather(*(work() for _ in range(min(concurrency, len(prompts)))))
