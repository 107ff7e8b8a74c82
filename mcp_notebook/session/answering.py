"""`on_question`: a server's elicitations, answered by a function."""

import asyncio
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeAlias

from mcp_notebook import masking
from mcp_notebook.catalog.arguments import prepare
from mcp_notebook.catalog.tool import Tool
from mcp_notebook.client.request_context import Answer, CallHandler, Elicitation, Progress, RequestContext
from mcp_notebook.errors import InvalidArguments, McpNotebookError, UsageError
from mcp_notebook.text.callbacks import refuse_async
from mcp_notebook.text.values import brief

OnQuestion: TypeAlias = Callable[[Elicitation], Mapping[str, Any] | None]
"""It reads `.message` and `.schema`, and returns the answer, or `None` to decline."""


def check_on_question(given: object) -> None:
    if not callable(given):
        raise UsageError(f"on_question is a function that takes the question, not {given!r}.")
    refuse_async(given, "on_question")


@contextmanager
def answered_by(on_question: OnQuestion | None, context: RequestContext) -> Iterator[None]:
    """If the function fails, the server is told `cancel`, and the caller gets that failure as the outcome."""
    if on_question is None:
        yield
        return
    context.handler = answering = _Answering(on_question, context.handler)
    try:
        yield
    except McpNotebookError:
        if answering.failure is None:
            raise
    if answering.failure:
        raise answering.failure


class _Answering(CallHandler):
    def __init__(self, on_question: OnQuestion, handler: CallHandler) -> None:
        self._on_question = on_question
        self._handler = handler
        self.can_answer = handler.can_answer
        self.failure: McpNotebookError | None = None

    def progress(self, progress: Progress) -> None:
        self._handler.progress(progress)

    def tell(self, text: str) -> None:
        self._handler.tell(text)

    async def ask(self, prompt: str) -> str | None:
        return await self._handler.ask(prompt)

    async def answer(self, question: Elicitation) -> Answer:
        try:
            return "cancel" if self.failure else await asyncio.to_thread(self._checked_answer, question)
        except McpNotebookError as error:
            self.failure = error
        except Exception as error:
            self.failure = UsageError(f"on_question raised {type(error).__name__}: {error}")
            self.failure.__cause__ = error
        self.failure.did_not_run = False  # the tool had begun
        return "cancel"

    def _checked_answer(self, question: Elicitation) -> Answer:
        if (given := self._on_question(question)) is None:
            return "decline"
        # A form is filled in as a tool is called: with the same spellings, conversions and checks.
        form = Tool.read({"name": "answer", "inputSchema": question.schema or {"type": "object"}})
        answer, issues = prepare(form, given, validate=True, respell=True)
        for name, value in answer.items():
            if isinstance(value, str) and masking.is_sensitive(name):
                masking.add_secret(value, name)
        if issues or form.input is None:
            reason = "does not fit its form" if issues else "cannot be checked, since its form is invalid"
            asked = brief(question.message, 100)
            raise InvalidArguments(f"The answer to {asked} {reason}, so the question was cancelled.", issues)
        return answer
