"""The explorer's requests that concern a call: checking it, making it, and what it gave."""

import json
import uuid
from collections.abc import Callable, Iterator
from dataclasses import replace
from weakref import WeakKeyDictionary

from mcp_notebook.catalog.arguments import prepare
from mcp_notebook.catalog.examples import example_arguments
from mcp_notebook.catalog.selection import server_identifiers
from mcp_notebook.catalog.tool import Tool
from mcp_notebook.client.sdk.skills import MAIN_FILE
from mcp_notebook.client.sdk.templates import variables_in
from mcp_notebook.display.code import python_call, typescript_call
from mcp_notebook.errors import UsageError
from mcp_notebook.explorer.protocol import (
    File,
    PastCall,
    RecordedCalls,
    Review,
    Run,
    TablePage,
    Target,
    ValidationIssue,
)
from mcp_notebook.explorer.resources import Offers
from mcp_notebook.explorer.results import ShownResult
from mcp_notebook.explorer.run import Action, Running, issue_entries, masked_arguments
from mcp_notebook.masking import note_arguments
from mcp_notebook.session.calls import CallOptions
from mcp_notebook.session.result import Result
from mcp_notebook.session.session import Session
from mcp_notebook.session.skills import read_skill
from mcp_notebook.snapshots.calls import RecordedCall
from mcp_notebook.snapshots.replay import SavedConnection
from mcp_notebook.text.values import Json, brief

MOST_RECENT = 10
MOST_RECORDED = 200
MOST_RESULTS = 20
"""An older result can no longer be paged, though the log may still have it."""

_newest_runs: WeakKeyDictionary[Session, list[Running]] = WeakKeyDictionary()
"""Of all a session's explorers. Running a cell again takes its explorer away, but not that one's calls."""


def _unfinished(session: Session) -> list[Running]:
    return [each for each in _newest_runs.get(session, []) if not each.state["outcome"]]


class Calling:
    """Its coroutines run on the background loop, so a call leaves the notebook free."""

    def __init__(self, session: Session, offers: Offers, publish: Callable[[Run], None]) -> None:
        self._session = session
        self._offers = offers
        self._publish = publish
        self._runs = {each.state["id"]: each for each in _unfinished(session)}
        """Replaced, never changed, since the kernel's thread reads it."""
        for running in self._runs.values():
            running.follow(publish)
        self.find_elsewhere: Callable[[str], Running | None] = lambda run: None
        """Finds a call that an app is making."""

    def runs(self) -> list[Run]:
        """The newest for each target."""
        return list({str(run.state["target"]): run.state for run in self._runs.values()}.values())

    def review(self, target: Target, arguments: str) -> Review:
        """Whether the arguments are sound, and the call as code. Nothing is sent."""
        note_arguments(given := json.loads(arguments))  # so that no review shows a password
        if target["kind"] != "tool":
            return Review(issues=[], python="", typescript="", risk=None)
        catalog = self._session.find(target["server"]).catalog
        tool = catalog.find(target["name"])
        wire, issues = prepare(tool, given, validate=tool.input is not None, respell=False)
        if issues:
            return Review(issues=issue_entries(issues), python="", typescript="", risk=None)
        place = (server_identifiers(self._session.catalogs)[catalog.server], catalog, tool)
        typescript = typescript_call(*place, wire, self._session.settings.properties)
        return Review(issues=[], python=python_call(*place, wire), typescript=typescript, risk=_risk(tool))

    def example(self, target: Target) -> str:
        """Arguments for a tool's form."""
        return json.dumps(
            example_arguments(self._session.find(target["server"]).catalog.find(target["name"]))
        )

    def recent(self, target: Target) -> list[PastCall]:
        """Newest first, wherever in the notebook they were made."""
        wanted = (target["server"], target["kind"], target["name"])
        calls = [
            c for c in self._session.history.calls() if c.was_sent and (c.server, c.kind, c.name) == wanted
        ]
        return [_past_call(c.number, c.outcome, c.arguments_text) for c in reversed(calls[-MOST_RECENT:])]

    def recorded(self, target: Target) -> RecordedCalls:
        """The different calls that a replayed snapshot can answer, in its order."""
        calls: dict[bytes, RecordedCall] = {}
        for call in self._recordings(target):
            calls.setdefault(call.key, call)
        listed = [
            _past_call(number, "failed" if call.has_failed else "ok", json.dumps(call.arguments))
            for number, call in enumerate(list(calls.values())[:MOST_RECORDED], 1)
        ]
        return RecordedCalls(calls=listed, total=len(calls))

    def _recordings(self, target: Target) -> Iterator[RecordedCall]:
        """A resource's arguments are the variables of its template."""
        server, name = self._session.servers.get(target["server"]), self._offers.true_name(target)
        if not (server and isinstance(server.connection, SavedConnection)):
            return
        for call in server.connection.snapshot.calls:
            if call.kind == target["kind"] == "resource":
                if (variables := variables_in(call.name, name)) is not None:
                    yield replace(call, arguments=variables)
            elif (call.kind, call.name) == (target["kind"], name):
                yield call

    async def start(self, run: str, target: Target, arguments: str) -> Run:
        running = Running(run, target, arguments, self._publish)
        ended = [name for name, each in self._runs.items() if each.state["outcome"]][:-MOST_RESULTS]
        self._runs = {name: each for name, each in self._runs.items() if name not in ended} | {run: running}
        _newest_runs[self._session] = [*_unfinished(self._session), running]
        running.begin(self._request(target, json.loads(arguments), running))
        return running.state

    async def read(self, target: Target) -> None:
        """A run that the browser did not ask for, to its end."""
        await self.start(run := uuid.uuid4().hex, target, "{}")
        await self._runs[run].ended()

    async def _request(self, target: Target, arguments: Json, handler: Running) -> Result:
        server = self._session.find(target["server"])
        if target["kind"] == "skill":
            return await read_skill(server, self._offers.true_name(target), MAIN_FILE, handler)
        if target["kind"] != "tool":
            fetch = server.get_prompt if target["kind"] == "prompt" else server.read_resource
            return await fetch(self._offers.true_name(target), arguments, handler)
        tool = server.catalog.find(target["name"])
        options = CallOptions(respell=False, validate=tool.input is not None)
        return await self._session.call(server, tool, arguments, handler, options)

    async def cancel(self, run: str) -> Run:
        """Answers once the request has ended, one way or the other."""
        running = self.find_elsewhere(run) or self._running(run)
        await running.cancel()
        return running.state

    async def answer(self, run: str, question: int, action: Action, content: str) -> list[ValidationIssue]:
        running = self.find_elsewhere(run) or self._running(run)
        return running.take_answer(question, action, json.loads(content))

    def page(self, run: str, start: int, column: int | None, descending: bool) -> TablePage:
        return self._result(run).page(start, column, descending=descending)

    def whole(self, run: str) -> File:
        return self._result(run).whole()

    def file(self, run: str, name: str) -> str:
        return self._result(run).file(name)

    def result_of(self, run: str) -> Result:
        return self._result(run).result

    def _running(self, run: str) -> Running:
        if run not in self._runs:
            raise UsageError("The explorer no longer holds this call. The log may still have it.")
        return self._runs[run]

    def _result(self, run: str) -> ShownResult:
        if (result := self._running(run).result) is None:
            raise UsageError("This call has no result to show.")
        return result


def _past_call(number: int, outcome: str, arguments: str) -> PastCall:
    shown, is_masked = masked_arguments(arguments)
    summary = brief(json.loads(shown), 100)
    return PastCall(number=number, outcome=outcome, summary=summary, arguments=shown, isMasked=is_masked)


def _risk(tool: Tool) -> str | None:
    if tool.hint("readOnlyHint"):
        return None
    return "is marked destructive" if tool.hint("destructiveHint") else "is not marked read-only"
