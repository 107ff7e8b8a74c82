"""One request that the explorer makes to a server. It lives on the background loop."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable
from typing import Literal, TypeAlias, cast

from mcp_notebook import errors
from mcp_notebook.api.logs import result_code
from mcp_notebook.catalog.passwords import is_password
from mcp_notebook.catalog.prose import MaskedChoices, with_masked_prose
from mcp_notebook.client import request_context
from mcp_notebook.client.request_context import Answer, CallHandler
from mcp_notebook.explorer.protocol import Outcome, Progress, Question, Run, Target, ValidationIssue
from mcp_notebook.explorer.results import ShownResult
from mcp_notebook.masking import add_secret, is_sensitive, mask, mask_json, printable, shorten
from mcp_notebook.schema.reader import Malformed
from mcp_notebook.schema.schema import Schema
from mcp_notebook.session.result import Result
from mcp_notebook.targets.form import form_of
from mcp_notebook.text.values import JsonObject, strict_json

Action: TypeAlias = Literal["accept", "decline", "cancel"]


def issue_entries(issues: list[errors.ValidationIssue]) -> list[ValidationIssue]:
    return [ValidationIssue(path=list(issue.path), message=printable(issue.message)) for issue in issues]


def masked_arguments(text: str) -> tuple[str, bool]:
    """JSON for a form to load, and whether masking changed it."""
    value = json.loads(text)
    masked = mask_json(value)
    return strict_json(masked), masked != value


def explained(error: BaseException) -> str:
    return str(error) if isinstance(error, errors.McpNotebookError) else printable(repr(error))


class Running(CallHandler):
    """Stands for the person at the explorer, and publishes the whole of its state at each change."""

    can_answer = True

    def __init__(self, id: str, target: Target, arguments: str, publish: Callable[[Run], None]) -> None:
        shown, is_masked = masked_arguments(arguments)
        self.state = Run(
            id=id,
            revision=1,
            target=target,
            arguments=shown,
            isMasked=is_masked,
            progress=None,
            question=None,
            remarks=[],
            outcome=None,
        )
        self.result: ShownResult | None = None
        self._followers = [publish]
        self._number: int | None = None
        self._one_question_at_a_time = asyncio.Lock()
        self._open: tuple[int, Schema | None, asyncio.Future[Answer]] | None = None

    def begin(self, request: Awaitable[Result]) -> None:
        self._request = asyncio.ensure_future(request)
        self._watcher = asyncio.ensure_future(self._watch())
        self._publish()

    def follow(self, publish: Callable[[Run], None]) -> None:
        """One more explorer is told of each change. The list is replaced, since another thread reads it."""
        self._followers = [*self._followers, publish]

    def _publish(self) -> None:
        for publish in self._followers:
            publish(self.state)

    async def cancel(self) -> None:
        self._request.cancel()
        await self.ended()

    async def ended(self) -> None:
        await asyncio.shield(self._watcher)

    async def _watch(self) -> None:
        began = time.perf_counter()
        await asyncio.wait([self._request])
        outcome = Outcome(
            kind="done",
            seconds=time.perf_counter() - began,
            error=None,
            html=None,
            table=None,
            files=[],
            hasData=True,
            python=None,
        )
        result = None
        if self._request.cancelled():
            outcome["kind"] = "cancelled"
        elif error := self._request.exception():
            outcome.update({"kind": "failed", "error": explained(error)})
            result = error.result if isinstance(error, errors.ToolError) else None
        else:
            result = self._request.result()
        if result is not None:
            outcome["python"] = result_code(self._number) if self._number else None
            await asyncio.to_thread(self._show, result, outcome)
        self._change({"outcome": outcome, "question": None})

    def _show(self, result: Result, outcome: Outcome) -> None:
        try:
            self.result = ShownResult(self.state["target"], result)
            outcome.update({"files": list(self.result.files), "hasData": self.result.has_data})
            html = self.result.html() if outcome["kind"] == "done" else ""  # an error has said it already
            outcome.update({"html": html, "table": self.result.first_page()})
        except Exception as error:  # the call has run, so the way to its result must still be shown
            outcome.update({"html": "", "error": f"The result cannot be shown: {explained(error)}"})

    def _change(self, changes: JsonObject) -> None:
        """The state is replaced, never changed, since other threads read it."""
        self.state = cast(Run, self.state | changes | {"revision": self.state["revision"] + 1})
        self._publish()

    def started(self, number: int) -> None:
        self._number = number

    def progress(self, progress: request_context.Progress) -> None:
        text = shorten(progress.text, 300)
        self._change({"progress": Progress(done=progress.done, total=progress.total, text=text)})

    def tell(self, text: str) -> None:
        self._change({"remarks": [*self.state["remarks"][-20:], printable(text)]})

    async def answer(self, question: request_context.Elicitation) -> Answer:
        try:
            schema = Schema(question.schema) if question.schema else None
            form = Schema(with_masked_prose(question.schema)) if question.schema else None
        except Malformed as error:
            self.tell(f"A question was declined, since its form is unsound: {error}")
            return "decline"
        async with self._one_question_at_a_time:
            number = self.state["revision"]
            answer: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()
            self._open = (number, schema, answer)
            self._change({"question": _asked(number, question, form)})
            try:
                return await answer
            except asyncio.CancelledError:
                self.tell(f"This question was withdrawn: {shorten(question.message, 200)}")
                raise
            finally:
                self._open = None
                self._change({"question": None})

    def take_answer(self, question: int, action: Action, content: JsonObject) -> list[ValidationIssue]:
        """An answer to any other than the open question is refused, since the user has not seen that."""
        if self._open is None or self._open[0] != question or self._open[2].done():
            raise errors.UsageError("That question is no longer open, so your answer was not sent.")
        _, schema, answer = self._open
        if schema:
            content = MaskedChoices(with_masked_prose(schema.document), schema.document).as_served(content)
        for name, value in content.items():
            is_secret = is_sensitive(name) or (schema and is_password(schema.shape.at_key(name)))
            if is_secret and isinstance(value, str):
                add_secret(value, name)
        issues = schema.validation_issues(content) if schema and action == "accept" else []
        if not issues:
            answer.set_result(content if action == "accept" else action)
        return issue_entries(issues)


def _asked(number: int, question: request_context.Elicitation, schema: Schema | None) -> Question:
    fields = schema.shape.fields if schema else []
    defaults = {f.name: f.shape.annotations["default"] for f in fields if "default" in f.shape.annotations}
    return Question(
        number=number,
        server=question.server,
        message=mask(question.message),
        url=mask_json(question.url),
        form=strict_json(form_of(schema.shape, is_sensitive)) if schema and fields else None,
        defaults=strict_json({name: value for name, value in defaults.items() if value is not None}),
    )
