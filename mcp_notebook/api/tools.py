"""One tool, as in `tools.github.createIssue`. It looks itself up at each use, so it follows every change."""

from __future__ import annotations

import copy
import inspect
import json
import warnings
from collections.abc import Awaitable, Callable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import Any

from mcp_notebook.api.signatures import docstring_of, signature_of
from mcp_notebook.catalog.selection import Selection
from mcp_notebook.catalog.tool import Tool
from mcp_notebook.client.request_context import CallHandler, TaskWatch
from mcp_notebook.client.settings import check_timeout
from mcp_notebook.display import tools as render
from mcp_notebook.display.html import View
from mcp_notebook.errors import (
    InvalidArguments,
    McpNotebookWarning,
    SchemaError,
    UsageError,
    ValidationIssue,
    without_traceback,
)
from mcp_notebook.masking import clip, note_arguments, note_value, printable
from mcp_notebook.results.paging import (
    ADVICE,
    chosen_argument,
    is_documented,
    page_arguments,
    with_required_start,
)
from mcp_notebook.results.parsers import Parser, check_parser
from mcp_notebook.session.answering import OnQuestion, check_on_question
from mcp_notebook.session.batch import Batch
from mcp_notebook.session.batch_rows import prepared_rows, read_rows
from mcp_notebook.session.calls import DEFAULT_OPTIONS, CallOptions, label_of, prepared
from mcp_notebook.session.inference import AS_CONNECTED, for_run_typescript
from mcp_notebook.session.mapping import DEFAULT_PACE, Pace, Run
from mcp_notebook.session.pages import Pages
from mcp_notebook.session.result import Result
from mcp_notebook.session.server import Server
from mcp_notebook.session.session import Session, Work
from mcp_notebook.session.tasks import NO_DEADLINE, Task
from mcp_notebook.session.throttle import check_rate
from mcp_notebook.targets.table import TARGETS
from mcp_notebook.text.callbacks import refuse_async
from mcp_notebook.text.conversion import Row, fields_of, plain_json
from mcp_notebook.text.values import Json, JsonObject

_LONGEST_FIRST_ERROR = 300
_OPTION_CHECKS: dict[str, Callable[[Any], None]] = {
    "timeout": check_timeout,
    "parse": check_parser,
    "failed": partial(refuse_async, role="failed"),
    "rate": check_rate,
    "on_question": check_on_question,
}


class ToolProxy:
    def __init__(
        self,
        session: Session,
        server: str,
        tool: str,
        options: CallOptions = DEFAULT_OPTIONS,
        cursor: tuple[str, str | None] | None = None,
        require_same: Callable[[], None] = lambda: None,
    ) -> None:
        self._require_same = require_same
        self._session = session
        self._server_name = server
        self._tool_name = tool
        self._options = options
        self._cursor = cursor
        # `tool?` shows the signature of `tool.__call__` too, unless that leads to the same one.
        call = partial(ToolProxy.__call__, self)
        vars(call).update(__wrapped__=self, __doc__="")
        vars(self)["__call__"] = call

    def _current(self) -> tuple[Server, Tool]:
        server = self._session.find(self._server_name)
        tool = server.catalog.find(self._tool_name)
        self._require_same()
        for forward, _ in self._session.origins(server, tool.name):
            forward.require_unchanged()
        return server, tool

    def __call__(self, arguments: Mapping[str, Any] | None = None, /, **named: Any) -> Result:
        return _warned(self._session.wait(self._work(arguments, named), self._tool_name))

    async def aio(self, arguments: Mapping[str, Any] | None = None, /, **named: Any) -> Result:
        """The same call, to be awaited."""
        return _warned(await self._session.wait_async(self._work(arguments, named), self._tool_name))

    def start(self, arguments: Mapping[str, Any] | None = None, /, **named: Any) -> Task:
        """Make the call, as a task if the server has those, and return at once."""
        server, tool = self._current()
        wire = prepared(server, tool, _joined(tool, arguments, named), self._options)
        note_arguments(wire)

        def work(handler: CallHandler, watch: TaskWatch) -> Awaitable[Result]:
            options = replace(self._options, timeout=NO_DEADLINE, is_prepared=True, task=watch)
            return self._session.call(server, tool, wire, handler, options)

        return Task(self._session, server, label_of(server, tool), work)

    def _work(self, arguments: object, named: dict[str, Any]) -> Work[Result]:
        server, tool = self._current()
        given = _joined(tool, arguments, named)
        return lambda handler: self._session.call(server, tool, given, handler, self._options)

    def map(
        self,
        /,
        rows: Any,
        concurrency: int = DEFAULT_PACE.concurrency,
        retries: int = DEFAULT_PACE.retries,
        executor: Executor | None = None,
        **fixed: Any,
    ) -> Batch:
        """Call once for each dict or DataFrame row, with `fixed` added to each.

        Nothing is sent unless every row fits. Returns each row's `Result` or error, in order, with `.failed`
        and `.to_frame()`. `retries` repeats only a call that did not run, or a tool marked read-only or
        idempotent. With `executor`, its workers make the calls, and are sent the server's credentials.
        """
        server, tool = self._current()
        pace, names = Pace(concurrency, retries, executor), tool.arguments.spellings
        if executor and (self._options.on_question or server.on_question):
            raise UsageError("An executor's workers cannot ask on_question. Leave out one of the two.")
        if shadowed := [name for name in pace.chosen() if name in names]:
            self._session.console.tell(
                f"{shadowed[0]}= sets how map runs, and is not sent. For the tool's own {shadowed[0]}, "
                "put it in the rows."
            )
        try:
            inputs = read_rows(rows, names)
            # Once for all the rows, or the first would use up an iterator.
            fixed = prepared(server, tool, Row(fixed), CallOptions(validate=False, respell=False))
            ready = prepared_rows(server, tool, inputs, fixed, self._options)
        except KeyboardInterrupt as interrupt:
            without_traceback(interrupt, "The rows were still being checked, so none was sent.")
            raise
        run = Run(self._session, tool, ready, self._options, pace)
        del ready  # each row's arguments can go once they are sent
        try:
            self._session.wait(lambda handler: run.through(server, handler), tool.name)
        except BaseException as stop:  # whatever ends it, calls that ran are not lost
            batch = self._session.interrupted.keep(
                server.name, tool.name, Batch(run.outcomes(), inputs), fixed
            )
            note = f"{len(batch.succeeded):,} of {len(batch):,} calls had succeeded. "
            note += f"The batch so far is {label_of(server, tool)}.interrupted"
            note += ", and an earlier one is its .earlier" if batch.earlier else ""
            if isinstance(stop, KeyboardInterrupt):
                without_traceback(stop, note)
            else:
                stop.add_note(printable(note))
            raise
        return self._reported(Batch(run.outcomes(), inputs))

    def _reported(self, batch: Batch) -> Batch:
        if errors := [each for each in batch if not isinstance(each, Result)]:
            first = clip(" ".join(str(errors[0]).split()), _LONGEST_FIRST_ERROR)
            self._session.console.tell(
                f"{len(errors):,} of {len(batch):,} rows are in .failed. The first: {first}"
            )
        if warned := [each.warnings[0] for each in batch if isinstance(each, Result) and each.warnings]:
            note = f"{warned[0]} ({len(warned):,} of {len(batch):,} results have .warnings)"
            warnings.warn(note, McpNotebookWarning, stacklevel=3)
        return batch

    @property
    def interrupted(self) -> Batch | None:
        """The last batch of this tool that an interrupt cut short. Its unfinished rows are in `.failed`."""
        return self._session.interrupted.find(self._server_name, self._tool_name)

    def pages(self, arguments: Mapping[str, Any] | None = None, /, **named: Any) -> Pages:
        """Each page's `Result`, following the tool's cursor, offset or page number. It has `.to_frame()`."""
        server, tool = self._current()
        candidates = [chosen_argument(tool, self._cursor)] if self._cursor else page_arguments(tool)
        if not candidates:
            raise UsageError(f"The schemas of {label_of(server, tool)} show no way to a next page. {ADVICE}")
        given = fields_of(_joined(tool, arguments, named))
        if given is None:
            raise InvalidArguments(f"{tool.name} takes keywords, or one dict of them.")
        first = prepared(server, tool, with_required_start(tool, given, candidates), self._options)
        is_known = any(not each.is_ordinary or is_documented(tool, each) for each in candidates)
        call = self.options(respell=False)
        return Pages(label_of(server, tool), call, first, candidates, is_known_to_page=is_known)

    def options(
        self,
        *,
        timeout: float | None = None,
        validate: bool | None = None,
        respell: bool | None = None,
        parse: Parser | None = None,
        failed: Callable[[Result], object] | None = None,
        rate: float | None = None,
        on_question: OnQuestion | None = None,
        meta: Mapping[str, Any] | None = None,
        cursor: tuple[str, str | None] | None = None,
    ) -> ToolProxy:
        """The same tool, with other options.

        timeout: in seconds.
        validate: `False` skips our checks of the arguments and the result.
        respell: `False` sends names as they are written.
        parse: "csv", "jsonl", "markdown", "python" or a function of the text, which gives `.value`.
        failed: a result for which this function is true raises `ToolError`.
        rate: the most calls a second.
        on_question: a function that answers the server's questions with a dict, or declines with `None`.
        meta: the call's own `_meta`.
        cursor: for `pages`, the argument that takes the cursor and the result's field that has the next.
        """
        match cursor:
            case None | (str(), str() | None):
                pass
            case _:
                raise UsageError(f"{cursor!r} is not a pair of names. {ADVICE}")
        if failed is not None and not callable(failed):
            raise UsageError(
                f'failed is a function, such as lambda result: "error" in result, not {failed!r}.'
            )
        given: dict[str, Any] = {"timeout": timeout, "validate": validate, "respell": respell}
        given |= {"parse": parse, "failed": failed, "rate": rate, "on_question": on_question}
        given["meta"] = None if meta is None else _as_meta(meta)
        chosen = {name: value for name, value in given.items() if value is not None}
        for name, check in _OPTION_CHECKS.items():
            if name in chosen:
                check(chosen[name])
        options = replace(self._options, **chosen)
        return ToolProxy(
            self._session,
            self._server_name,
            self._tool_name,
            options,
            cursor or self._cursor,
            self._require_same,
        )

    def adapt(
        self,
        server: str = "local",
        name: str | None = None,
        description: str | None = None,
        fixed: Mapping[str, Any] | None = None,
        hide: str | Sequence[str] = (),
        describe: Mapping[str, str] | None = None,
    ) -> ToolProxy:
        """A new tool on an in-process server, which calls this one.

        fixed: arguments that are always sent, and that no caller can give.
        hide: optional parameters that are never sent.
        describe: a new description for each of these parameters.
        """
        from mcp_notebook.api import adapting  # late, so that the extension loads quickly

        changes: dict[str, Any] = {
            "description": description,
            "fixed": fixed,
            "hide": hide,
            "describe": describe,
        }
        name = adapting.adapt(
            self._session, *self._current(), self._options, server=server, name=name, **changes
        )
        place = (self._session, server, name)
        require_same = partial(adapting.require_terms, *place, adapting.terms_of(*place))
        return ToolProxy(*place, replace(self._options, rate=None), self._cursor, require_same)

    def example(self) -> JsonObject:
        """Arguments that fit the schema, as a person might give them. Nothing is called."""
        from mcp_notebook.catalog.examples import example_arguments  # late, as for `adapt`

        return example_arguments(self._current()[1])

    @property
    def definition(self) -> JsonObject:
        """The tool as served, with its `_meta` and `execution`."""
        return copy.deepcopy(self._current()[1].served)

    @property
    def description(self) -> str:
        """The description, as served, or an empty string."""
        description = self._current()[1].served.get("description")
        return description if isinstance(description, str) else ""

    @property
    def annotations(self) -> JsonObject:
        """Hints such as `readOnlyHint`, as served. They are the server's word only."""
        annotations = self._current()[1].served.get("annotations")
        return copy.deepcopy(annotations) if isinstance(annotations, dict) else {}

    @property
    def schema(self) -> Json:
        """The input schema, as served."""
        return copy.deepcopy(self._current()[1].served.get("inputSchema"))

    @property
    def output_schema(self) -> Json:
        """The output schema, as served, or `None`."""
        return copy.deepcopy(self._current()[1].served.get("outputSchema"))

    @property
    def openapi(self) -> Json:
        """A whole OpenAPI 3.0 document with this one tool."""
        return copy.deepcopy(self._session.types.document(self._sound_selection()).json)

    @property
    def typescript(self) -> str:
        """The `.d.ts` for this one tool."""
        [selection] = self._sound_selection()
        selection = replace(selection, catalog=for_run_typescript(self._session, selection.catalog))
        return self._session.types.module([selection], self._session.settings.properties).declarations

    @property
    def python(self) -> str:
        """The Python types for this one tool."""
        return TARGETS["python"].write(self._session.types, self._sound_selection(), "wire")

    def _sound_selection(self) -> list[Selection]:
        server, tool = self._current()
        if tool.input is None:
            raise SchemaError("\n".join(map(str, tool.problems)), tool.problems)
        return [Selection(AS_CONNECTED.catalog(self._session, server), (tool.name,))]

    @property
    def __name__(self) -> str:
        server, tool = self._current()
        return server.catalog.identifiers[tool.name]

    @property
    def __signature__(self) -> inspect.Signature:
        return signature_of(self._current()[1])

    @property
    def __doc__(self) -> str:  # type: ignore[override]
        return docstring_of(self._current()[1])

    def _view(self) -> View:
        server, tool = self._current()
        catalog, properties = AS_CONNECTED.catalog(self._session, server), self._session.settings.properties
        return render.tool_view(catalog, catalog.tools[tool.name], self._session.types, properties)

    def __repr__(self) -> str:
        return printable(f"<tool {self._tool_name} of {self._server_name}>")

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        view = self._view()
        return {"text/html": view._repr_html_(), "text/plain": repr(view)}


def _as_meta(given: object) -> JsonObject:
    issues: list[ValidationIssue] = []
    meta = plain_json(given, issues, ("meta",))
    if issues or not isinstance(meta, dict):
        raise UsageError(f"{issues[0]}." if issues else "meta is a dict.")
    note_value("", json.dumps(meta))
    return meta


def _joined(tool: Tool, arguments: object, named: dict[str, Any]) -> object:
    if isinstance(arguments, str | int | float) and (name := next(iter(tool.arguments.names), None)):
        raise InvalidArguments(f"{tool.name} takes keywords, as in {name}=…, or one dict of them.")
    if arguments is None or not named:
        return named if arguments is None else arguments
    if (fields := fields_of(arguments)) is None:
        raise InvalidArguments(f"{tool.name} takes keywords, or one dict of them.")
    if twice := [ValidationIssue((name,), "is given twice") for name in named if name in fields]:
        raise InvalidArguments(f"{tool.name} was not called.", twice)
    fields.update(named)
    return fields


def _warned(result: Result) -> Result:
    for warning in result.warnings:
        warnings.warn(warning, McpNotebookWarning, stacklevel=3)
    return result
