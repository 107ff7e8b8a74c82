"""`%mcp_test` and `test`: their options, their report, and updating the snapshot."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile
from pathlib import Path

from mcp_notebook.api import session
from mcp_notebook.catalog.selection import matches
from mcp_notebook.commands.grammar import Options, Parser
from mcp_notebook.commands.snapshots import load
from mcp_notebook.display.html import View, heading, joined, prose_block, remark, table
from mcp_notebook.errors import UsageError
from mcp_notebook.masking import mask_json
from mcp_notebook.results.reply import Reply, is_error
from mcp_notebook.session.recording import snapshot_of
from mcp_notebook.session.retest import NOT_READ_ONLY, Outcome, is_gone, retest
from mcp_notebook.session.server import Server
from mcp_notebook.snapshots import snapshot
from mcp_notebook.snapshots.snapshot import Snapshot
from mcp_notebook.text.differences import ABSENT, Difference
from mcp_notebook.text.files import check_writable
from mcp_notebook.text.names import suggestion
from mcp_notebook.text.phrases import counted
from mcp_notebook.text.values import Json, JsonObject, brief

MOST_CALLS_SHOWN = 50
MOST_DIFFERENCES_SHOWN = 10
_WIDEST_VALUE = 70
_LONGEST_FAILURE = 2_000


class Retest:
    """`passed` says whether no call differed, and `differences` lists each difference as a dict."""

    def __init__(self, outcomes: Sequence[Outcome], notes: Sequence[str], *, is_updated: bool) -> None:
        self._outcomes = outcomes
        self._notes = notes
        self.skipped = sum(bool(outcome.skipped) for outcome in outcomes)
        self.different = sum(outcome.differs for outcome in outcomes)
        self.same = len(outcomes) - self.skipped - self.different
        self.passed = is_updated or not self.different
        self.differences = [entry for at, each in enumerate(outcomes, 1) for entry in _entries(at, each)]

    def __bool__(self) -> bool:
        return self.passed

    def as_json(self) -> JsonObject:
        return {key: getattr(self, key) for key in ("passed", "same", "different", "skipped", "differences")}

    def _view(self) -> View:
        views = [heading(f"{self.same} same, {self.different} different, {self.skipped} skipped.")]
        differing = [(at, outcome) for at, outcome in enumerate(self._outcomes, 1) if outcome.differs]
        for number, outcome in differing[:MOST_CALLS_SHOWN]:
            views += _call_views(number, outcome)
        if hidden := len(differing[MOST_CALLS_SHOWN:]):
            views.append(remark(f"… and {counted(hidden, 'more call')}."))
        notes = [remark(note) for note in (*self._remarks(), *self._notes)]
        if differing and notes:
            notes[0] = View(notes[0].html, f"\n{notes[0].text}")
        return joined([*views, *notes])

    def _remarks(self) -> Iterator[str]:
        for reason, count in Counter(
            outcome.skipped for outcome in self._outcomes if outcome.skipped
        ).items():
            names = list(
                dict.fromkeys(each.recorded.label for each in self._outcomes if each.skipped == reason)
            )
            advice = " --allow TOOL runs one anyway." if reason == NOT_READ_ONLY else ""
            listed = ", ".join(names[:8]) + (", …" if names[8:] else "")
            yield f"Skipped {counted(count, 'call')} of {listed}: {reason}.{advice}"
        since_skip = dropwhile(lambda outcome: outcome.skipped != NOT_READ_ONLY, self._outcomes)
        if any(outcome.differs for outcome in since_skip):
            yield "A later call may differ only because an earlier one was skipped."
        if ignored := sum(len(outcome.ignored) for outcome in self._outcomes):
            yield f"Ignored {counted(ignored, 'difference')}."
        if not (self.same or self.different):
            yield "No call was made, so nothing was tested."

    def __repr__(self) -> str:
        return repr(self._view())

    def _repr_html_(self) -> str:
        return self._view()._repr_html_()


def _entries(number: int, outcome: Outcome) -> Iterator[JsonObject]:
    """A side that has nothing at the path is left out."""
    call = outcome.recorded
    entry = {"call": number, call.kind: call.name, "arguments": mask_json(call.arguments)}
    if outcome.failed:
        yield entry | {"path": "", "error": outcome.failed}
    for each in outcome.differences:
        sides = {"recorded": each.before, "now": each.after}
        yield (
            entry
            | {"path": each.where}
            | {side: value for side, value in sides.items() if value is not ABSENT}
        )


def _call_views(number: int, outcome: Outcome) -> Iterator[View]:
    call = outcome.recorded
    title = heading(
        f"Call {number}: {call.label} {brief(mask_json(call.arguments), 120) if call.arguments else ''}"
    )
    yield View(title.html, f"\n{title.text.rstrip()}")
    if outcome.failed:
        yield remark(outcome.failed)
        return
    if _is_about_failure(outcome):  # the reason is what matters, and a table would cut it short
        [failure] = outcome.differences
        for side, said in (("Recorded", failure.before), ("Now", failure.after)):
            yield prose_block(f"{side}: {'it succeeded.' if said is None else said}", _LONGEST_FAILURE)
        return
    shown = outcome.differences[:MOST_DIFFERENCES_SHOWN]
    yield table(("Path", "Recorded", "Now"), [(each.where or "(whole)", *_sides(each)) for each in shown])
    if hidden := len(outcome.differences) - len(shown):
        yield remark(f"… and {counted(hidden, 'more difference')}.")


def _is_about_failure(outcome: Outcome) -> bool:
    calls = (outcome.recorded, outcome.again or outcome.recorded)
    return any(call.result is None or is_error(Reply(call.result)) for call in calls)


def _sides(difference: Difference) -> list[str]:
    sides: list[Json] = [difference.before, difference.after]
    if all(isinstance(side, str) for side in sides) and max(map(len, sides)) > _WIDEST_VALUE - 2:
        start = max(difference.shared_start - 20, 0)  # or two long texts could look the same
        sides = [f"…{side[start:]}" if start else side for side in sides]
    return ["(none)" if side is ABSENT else brief(side, _WIDEST_VALUE) for side in sides]


def recorded_in(path: Path, options: Options) -> Snapshot:
    """Read before the server is started, so that a wrong name costs nothing."""
    recorded = load(path)
    if not recorded.calls:
        raise UsageError(
            f"{path} holds no calls to make again. Record some with --record or %mcp_save --calls."
        )
    if options.update:
        check_writable(path)
    return recorded


def run(path: Path, recorded: Snapshot, server: Server, options: Options) -> Retest:
    allow = [name for each in options.allow for name in each.split(",")]
    known = [*server.catalog.tools, *(call.name for call in recorded.calls)]
    for pattern in (name.removeprefix(f"{server.name}.") for name in allow):
        if not any(matches(name, pattern) for name in known):
            raise UsageError(f"--allow {pattern} names no tool. {suggestion(pattern, server.catalog.tools)}")
    outcomes = session.wait(
        lambda handler: retest(session, server, recorded.calls, handler, allow=allow, ignore=options.ignore)
    )
    notes = [f"{server.name} is a file, so no live server was tested."] if server.connection.is_replay else []
    unanswered = [each for each in outcomes if each.failed and not is_gone(server, each.recorded)]
    if options.update and unanswered:
        notes.append(f"{path.name} was not updated, since {counted(len(unanswered), 'call')} got no answer.")
    elif options.update:
        notes.append(_update(path, recorded, server, outcomes))
    return Retest(outcomes, notes, is_updated=options.update and not unanswered)


def _update(path: Path, recorded: Snapshot, server: Server, outcomes: Sequence[Outcome]) -> str:
    calls = [
        each.again if each.again and each.differs else each.recorded for each in outcomes if not each.failed
    ]
    offered = session.wait(lambda handler: snapshot_of(server, handler))
    offered = replace(offered, listings={**recorded.listings, **offered.listings})
    dropped = len(outcomes) - len(calls)
    backup = snapshot.back_up(path) if dropped else None
    snapshot.write(offered.with_calls_of(replace(recorded, calls=calls)), path)
    renewed = sum(bool(each.differences) for each in outcomes)
    told = f"Updated {path.name}, with {counted(renewed, 'new result')}."
    if backup:
        told += f" Dropped {counted(dropped, 'call')} of tools that are gone, which {backup.name} still has."
    return told


def add_test_options(parser: Parser) -> None:
    add = parser.add_argument
    add(
        "--ignore",
        action="append",
        default=[],
        metavar="PATH",
        help="a field that may differ, as items[*].id",
    )
    add(
        "--allow",
        action="append",
        default=[],
        metavar="TOOL",
        help="run this tool though it is not read-only",
    )
    add("--update", action="store_true", help="write the new results to the snapshot")
