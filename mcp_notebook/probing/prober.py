"""The course of a probe: which tool is called next, when to stop, and what counts as a finding."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from mcp_notebook.catalog.selection import Selection, filter_matches, server_identifiers
from mcp_notebook.catalog.tool import Tool
from mcp_notebook.client.request_context import NOBODY, CallHandler, Progress
from mcp_notebook.errors import McpNotebookError, SchemaError, UsageError
from mcp_notebook.probing.calling import attempt
from mcp_notebook.probing.given import assign
from mcp_notebook.probing.judging import is_same_refusal, judge
from mcp_notebook.probing.plans import Origin, Plan, Planner
from mcp_notebook.probing.records import Attempt, ToolRecord
from mcp_notebook.probing.seen import Seen
from mcp_notebook.results.reply import Reply, payload
from mcp_notebook.session.retest import NOT_READ_ONLY
from mcp_notebook.session.session import Session
from mcp_notebook.text.doors import option
from mcp_notebook.text.names import suggestion

MOST_CALLS = 500
"""For a whole probe, unless it is given another cap."""
WANTED_RESULTS = 3
MOST_TRIES = 6
"""For a tool in each round. A later round has the values that the first one found."""
MOST_EDGES = 40
INTERRUPTED = "It was interrupted, so this is the report so far."
_ROUNDS = 2


@dataclass(frozen=True, slots=True, kw_only=True)
class ProbeOptions:
    given: Mapping[str, object]
    allow: Sequence[str] = ()
    edges: bool = False
    dry_run: bool = False
    seed: int = 0
    max_calls: int = MOST_CALLS


class _CapReached(Exception):
    pass


class Prober:
    """Its `records` are sound at any moment, so that an interrupt loses nothing."""

    def __init__(self, session: Session, selections: Sequence[Selection], options: ProbeOptions) -> None:
        self._session = session
        self._servers = dict(session.servers)
        self._handler = NOBODY
        self._seen = {each.catalog.server: Seen() for each in selections}
        self._accepted: set[str] = set()
        """The keys of the given values that some tool has taken."""
        self._unsettled: set[str] = set()
        """The servers whose last call hung or ended the connection."""
        self.options = options
        self.calls = 0
        self.cut_short: str | None = None
        """Why it ended early."""
        identifiers = server_identifiers(session.catalogs)
        self.records = [
            ToolRecord(each.catalog, identifiers[each.catalog.server], tool)
            for each in selections
            for tool in each.tools
        ]
        self._planners: dict[ToolRecord, Planner] = {}
        allowed = _allowed(options.allow, self.records)
        writers = {tool for tool in allowed if not tool.hint("readOnlyHint")}
        self._given = assign(options.given, selections, writers)
        for record in self.records:
            if not (record.tool.hint("readOnlyHint") or record.tool in allowed):
                record.note = NOT_READ_ONLY
            elif record.tool.input is None:
                record.note = "its input schema is unsound"

    async def run(self, handler: CallHandler) -> None:
        self._handler = handler
        try:
            await asyncio.to_thread(self._make_planners)
            if self.options.dry_run:
                await asyncio.to_thread(self._plan_only)
                return
            for _ in range(_ROUNDS):
                await self._round()
            for record in list(self._planners) if self.options.edges else ():
                await self._guarded(record, self._try_edges)
        except _CapReached:
            cap = f"{self.options.max_calls:,}"
            self.cut_short = f"It stopped at the cap of {cap} calls. {option('max_calls')} raises it."
        except asyncio.CancelledError:
            self.cut_short = INTERRUPTED
            raise

    def _make_planners(self) -> None:
        for record in (each for each in self.records if not each.note):
            seen, given = self._seen[record.catalog.server], self._given.get(record.tool, {})
            try:
                self._planners[record] = Planner(record.tool, given, seen, self.options.seed)
            except SchemaError as error:
                record.note = str(error)

    def _plan_only(self) -> None:
        for record, planner in self._planners.items():
            record.note = "this is a dry run"
            record.planned = list(islice(planner.ordinary(), 1))
            if record.planned and self.options.edges:
                edges = (
                    each for each in planner.edges(record.planned[0]) if each.key != record.planned[0].key
                )
                record.planned += islice(edges, MOST_EDGES)

    async def _round(self) -> None:
        """Tools that need least go first, since their results supply the others."""
        waiting = [record for record in self._planners if not record.results and not _has_broken(record)]
        while waiting := [record for record in waiting if record in self._planners]:
            record = await asyncio.to_thread(min, waiting, key=self._neediness)
            waiting.remove(record)
            await self._guarded(record, self._try_ordinary)

    def _neediness(self, record: ToolRecord) -> tuple[bool, int, int]:
        planner = self._planners[record]
        return not record.tool.hint("readOnlyHint"), planner.count_unknown(), len(planner.needed)

    async def _guarded(
        self, record: ToolRecord, step: Callable[[ToolRecord, Planner], Awaitable[None]]
    ) -> None:
        try:
            if record in self._planners:
                await step(record, self._planners[record])
        except SchemaError as error:
            record.note = str(error)
            del self._planners[record]
        except McpNotebookError as error:
            server = record.catalog.server
            self.cut_short = f"{server} could not be reached again. {error}"
            self._planners = {r: p for r, p in self._planners.items() if r.catalog.server != server}

    async def _try_ordinary(self, record: ToolRecord, planner: Planner) -> None:
        try:
            await self._call_until_answered(record, planner)
        finally:  # a probe that is cut short keeps the verdict on what it did call
            if record.attempts:
                judge(record)
        if not record.attempts:
            lacking = [name for name in planner.needed if not planner.choices(name)]
            record.note, record.needs = "No valid arguments were found.", lacking or planner.needed
            record.is_stuck = True

    async def _call_until_answered(self, record: ToolRecord, planner: Planner) -> None:
        is_reader = record.tool.hint("readOnlyHint")
        if is_reader and record.attempts:
            # One `path` cannot suit both a tool for files and a tool for folders.
            shared = (
                name for name, each in planner.given.items() if each.is_shared and each.key in self._accepted
            )
            planner.replaceable = set(shared)
        plans = await asyncio.to_thread(self._untried, record, planner, is_reader)
        for plan in plans:
            if (made := await self._call(record, plan)).rule != "error" or made.was_asked:
                break
        if is_reader and record.results and not _has_broken(record):
            planner.replaceable = set()
            for plan in await asyncio.to_thread(_variations, planner, record):
                if not _has_broken(record):
                    await self._call(record, plan)

    def _untried(self, record: ToolRecord, planner: Planner, is_reader: bool) -> list[Plan]:
        plans: Iterable[Plan] = planner.ordinary()
        if is_reader and record.attempts:  # it may want one of several optional arguments
            plans = chain(
                plans, planner.with_one_more(record.attempts[0].plan, [Origin.RESULT, Origin.BARE_KEY])
            )
        untried = (plan for plan in plans if not record.attempt_of(plan))
        # A tool that writes may have done so though it reports an error, so it gets one call in all.
        return list(islice(untried, MOST_TRIES if is_reader else int(not record.attempts)))

    async def _try_edges(self, record: ToolRecord, planner: Planner) -> None:
        if not record.results:
            return
        usual = record.results[0].plan
        for plan in await asyncio.to_thread(lambda: list(islice(planner.edges(usual), MOST_EDGES))):
            made = await self._call(record, plan)
            if made.rule is None or made.was_asked or any(_is_alike(made, each) for each in record.findings):
                continue
            if not record.tool.hint("readOnlyHint"):  # it gets no call that a dry run does not list
                before = usual.choices.get(str(plan.edge))
                is_real = before and before.origin in (Origin.RESULT, Origin.BARE_KEY)
                (record.unjudged if is_real and made.rule == "error" else record.findings).append(made)
                continue
            control = planner.control(plan, usual) if made.rule == "error" else None
            if control and is_same_refusal(made, await self._call(record, control)):
                continue
            record.findings.append(made)
            record.findings[-1] = await self._smallest(record, planner, made)

    async def _smallest(self, record: ToolRecord, planner: Planner, found: Attempt) -> Attempt:
        """The same fault, with each argument left out that it does not need."""
        for name in found.plan.choices:
            smaller = found.plan.without(name, found.plan.edge)
            if name != found.plan.edge and planner.is_valid(smaller):
                again = await self._call(record, smaller)
                found = again if (again.rule, again.message) == (found.rule, found.message) else found
        return found

    async def _call(self, record: ToolRecord, plan: Plan) -> Attempt:
        """No call is made twice."""
        if earlier := record.attempt_of(plan):
            return replace(earlier, plan=plan)
        if self.calls >= self.options.max_calls:
            raise _CapReached
        self._show_progress(record, plan)
        server = self._servers[record.catalog.server]
        if server.name in self._unsettled:  # or starting again would count as this tool's time, or its fault
            await server.refresh()
            self._unsettled.remove(server.name)
        self.calls += 1
        made, result = await attempt(self._session, server, record, plan)
        if made.rule in ("hang", "crash"):
            self._unsettled.add(server.name)
        if result is not None:
            await asyncio.to_thread(self._learn, record, plan, result)
        record.attempts.append(made)
        return made

    def _learn(self, record: ToolRecord, plan: Plan, result: Reply) -> None:
        record.take(result)
        if plan.edge:
            return
        value = payload(result)
        seen = self._seen[record.catalog.server]
        for name, choice in plan.choices.items():
            if choice.origin == Origin.GIVEN:
                self._accepted.add(self._given[record.tool][name].key)
            if choice.origin != Origin.INVENTED:
                seen.take_argument(name, choice.value)
        invented = [choice.value for choice in plan.choices.values() if choice.origin == Origin.INVENTED]
        seen.take_result(record.tool.name, value, invented)

    def _show_progress(self, record: ToolRecord, plan: Plan) -> None:
        tools = list(self._planners)
        done = len(tools) + tools.index(record) if plan.edge else sum(bool(each.attempts) for each in tools)
        self._handler.progress(Progress(done, len(tools) * (1 + self.options.edges), record.tool.name))


def _allowed(patterns: Sequence[str], records: Sequence[ToolRecord]) -> set[Tool]:
    allowed: set[Tool] = set()
    for pattern in patterns:
        named = {
            r.tool for r in records if filter_matches(pattern, r.catalog.server, r.tool.name, r.catalog.tools)
        }
        if not named:
            advice = suggestion(pattern.rpartition(".")[2], [record.tool.name for record in records])
            raise UsageError(f"{option('allow', pattern)} names no selected tool. {advice}")
        allowed |= named
    return allowed


def _has_broken(record: ToolRecord) -> bool:
    return any(each.rule not in (None, "error") for each in record.attempts)


def _variations(planner: Planner, record: ToolRecord) -> list[Plan]:
    """A few more calls that should succeed, so that the times and the types rest on more than one."""
    first = record.results[0].plan

    def is_as_sure(plan: Plan) -> bool:
        return all(each.origin <= first.choices.get(name, each).origin for name, each in plan.choices.items())

    others = (plan for plan in planner.ordinary() if is_as_sure(plan) and not record.attempt_of(plan))
    wider = planner.with_one_more(first, [Origin.SCHEMA])
    return list(islice(chain(islice(others, 1), islice(wider, 1), others, wider), WANTED_RESULTS - 1))


def _is_alike(one: Attempt, other: Attempt) -> bool:
    is_same_place = other.plan.edge in (one.plan.edge, None) or one.rule == "output-schema"
    return is_same_place and (one.rule, one.message) == (other.rule, other.message)
