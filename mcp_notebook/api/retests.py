"""Testing a server against a snapshot: the report, and updating the snapshot."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile
from pathlib import Path
from typing import Any

from mcp_notebook.api.subjects import opened, read_snapshot, require_current
from mcp_notebook.catalog.selection import matches
from mcp_notebook.client.locations import expand_home
from mcp_notebook.display.html import View, heading, joined, prose_block, remark, table
from mcp_notebook.display.report import Report
from mcp_notebook.errors import UsageError
from mcp_notebook.masking import mask_json
from mcp_notebook.results.dataframe import data_frame
from mcp_notebook.session.comparison import failure_of
from mcp_notebook.session.recording import snapshot_of
from mcp_notebook.session.retest import NOT_READ_ONLY, Outcome, call_again, is_gone
from mcp_notebook.session.server import Server
from mcp_notebook.session.session import Session
from mcp_notebook.snapshots import snapshot
from mcp_notebook.snapshots.snapshot import Snapshot
from mcp_notebook.sources.options import AnyPath
from mcp_notebook.text.differences import ABSENT, Difference
from mcp_notebook.text.doors import option
from mcp_notebook.text.files import check_writable
from mcp_notebook.text.names import suggestion
from mcp_notebook.text.phrases import counted, visible
from mcp_notebook.text.values import Json, JsonObject, brief
from mcp_notebook.text.words import listed, names_in

MOST_CALLS_SHOWN = 50
MOST_DIFFERENCES_SHOWN = 10
_WIDEST_VALUE = 70
_LONGEST_FAILURE = 2_000


class Retest(Report):
    """`passed` is true if a call was made and none differed. `differences` lists each one as a dict."""

    def __init__(self, outcomes: Sequence[Outcome], notes: Sequence[str], *, is_updated: bool) -> None:
        self._outcomes = outcomes
        self._notes = notes
        self.skipped = sum(bool(outcome.skipped) for outcome in outcomes)
        self.different = sum(outcome.differs for outcome in outcomes)
        self.same = len(outcomes) - self.skipped - self.different
        self.judged = bool(self.same or self.different)
        self.passed = self.judged and (is_updated or not self.different)
        self.differences = [entry for at, each in enumerate(outcomes, 1) for entry in _entries(at, each)]

    def to_json(self) -> JsonObject:
        return {key: getattr(self, key) for key in ("passed", "same", "different", "skipped", "differences")}

    def to_frame(self) -> Any:
        """A row for each difference."""
        return data_frame(
            self.differences, None if self.differences else ["call", "tool", "arguments", "path"]
        )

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
            advice = f" {option('allow', 'TOOL')} runs one anyway." if reason == NOT_READ_ONLY else ""
            listed = ", ".join(names[:8]) + (", …" if names[8:] else "")
            yield f"Skipped {counted(count, 'call')} of {listed}: {reason}.{advice}"
        since_skip = dropwhile(lambda outcome: outcome.skipped != NOT_READ_ONLY, self._outcomes)
        if any(outcome.differs for outcome in since_skip):
            yield "A later call may differ only because an earlier one was skipped."
        if ignored := sum(len(outcome.comparison.ignored) for outcome in self._outcomes):
            yield f"Ignored {counted(ignored, 'difference')}."
        if not self.judged:
            yield "No call was made, so nothing was tested."


def _entries(number: int, outcome: Outcome) -> Iterator[JsonObject]:
    """A side that has nothing at the path is left out."""
    call = outcome.recorded
    entry = {"call": number, call.kind: call.name, "arguments": mask_json(call.arguments)}
    if error := outcome.failed or outcome.invalid:
        yield entry | {"path": "", "error": error}
    for each in outcome.comparison.differences:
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
    if error := outcome.failed or outcome.invalid:
        yield remark(error)
    if not (found := outcome.comparison.differences):
        return
    if any(failure_of(each) is not None for each in (call, outcome.again or call)):
        # The reason is what matters, and a table would cut it short.
        for side, said in (("Recorded", found[0].before), ("Now", found[0].after)):
            yield prose_block(f"{side}: {'it succeeded.' if said is None else said}", _LONGEST_FAILURE)
        return
    shown = found[:MOST_DIFFERENCES_SHOWN]
    rows = [(visible(each.where) or "(whole)", *_sides(each)) for each in shown]
    yield table(("Path", "Recorded", "Now"), rows)
    if hidden := len(found) - len(shown):
        yield remark(f"… and {counted(hidden, 'more difference')}.")


def _sides(difference: Difference) -> list[str]:
    sides: list[Json] = [difference.before, difference.after]
    if all(isinstance(side, str) for side in sides) and max(map(len, sides)) > _WIDEST_VALUE - 2:
        start = max(difference.shared_start - 20, 0)  # or two long texts could look the same
        sides = [f"…{side[start:]}" if start else side for side in sides]
    return ["(none)" if side is ABSENT else visible(brief(side, _WIDEST_VALUE)) for side in sides]


def _check_testable(path: Path, recorded: Snapshot, *, update: bool) -> None:
    if not recorded.calls:
        raise UsageError(
            f"{path} holds no calls to make again. Connect with {option('record', 'FILE')} to record some."
        )
    if update:
        check_writable(path)


def retest(
    session: Session,
    snapshot: AnyPath,
    name: object,
    ignore: str | Sequence[str] = (),
    allow: str | Sequence[str] = (),
    update: bool = False,
    force: bool = False,
) -> Retest:
    """Make a snapshot's calls again on a connected server, or any other source, and compare the results.

    Only read-only tools run, unless `allow` names others. `ignore` has the paths that may differ.
    `update` writes the new results to the snapshot, and with `force` even a failure over a success.
    """
    if force and not update:
        raise UsageError(f"{option('force', True)} goes with {option('update', True)}.")
    path = expand_home(snapshot)
    recorded = read_snapshot(session, path)
    _check_testable(path, recorded, update=update)
    with opened(session, name) as server:
        require_current(session, server)
        outcomes = _call_again(session, server, recorded, names_in(allow), listed(ignore))
        notes = [f"{server.name} is a file, so no live server was tested."] * server.connection.is_replay
        obstacle = _why_not_update(server, outcomes, force=force) if update else None
        if obstacle:
            notes.append(f"{path.name} was not updated, since {obstacle}")
        elif update:
            notes.append(_update(session, path, recorded, server, outcomes))
    return Retest(outcomes, notes, is_updated=update and not obstacle)


def _call_again(
    session: Session, server: Server, recorded: Snapshot, allowed: list[str], ignore: list[str]
) -> Sequence[Outcome]:
    known = [*server.catalog.tools, *(call.name for call in recorded.calls)]
    for pattern in (name.removeprefix(f"{server.name}.") for name in allowed):
        if not any(matches(name, pattern) for name in known):
            raise UsageError(
                f"{option('allow', pattern)} names no tool. {suggestion(pattern, server.catalog.tools)}"
            )
    return session.wait(
        lambda handler: call_again(session, server, recorded.calls, handler, allow=allowed, ignore=ignore),
        f"Testing {server.name}",
    )


def _why_not_update(server: Server, outcomes: Sequence[Outcome], *, force: bool) -> str | None:
    if unanswered := sum(bool(each.failed) and not is_gone(server, each.recorded) for each in outcomes):
        return f"{counted(unanswered, 'call')} got no answer."
    if not any(each.again for each in outcomes):
        return "no call was made."
    if invalid := sum(bool(each.invalid) for each in outcomes):
        return f"{counted(invalid, 'result')} broke an output schema."
    if not force and (failing := sum(each.now_fails for each in outcomes)):
        advice = f"If you mean that, add {option('force', True)}."
        return f"{counted(failing, 'failure')} would replace a success. {advice}"
    return None


def _update(
    session: Session, path: Path, recorded: Snapshot, server: Server, outcomes: Sequence[Outcome]
) -> str:
    calls = [
        each.again if each.again and each.differs else each.recorded for each in outcomes if not each.failed
    ]
    offered = session.wait(lambda handler: snapshot_of(server, handler))
    offered = replace(offered, listings={**recorded.listings, **offered.listings})
    dropped = len(outcomes) - len(calls)
    backup = snapshot.back_up(path) if dropped else None
    snapshot.renew(path, recorded, replace(offered, calls=calls))
    renewed = sum(bool(each.comparison.differences) for each in outcomes)
    told = f"Updated {path.name}, with {counted(renewed, 'new result')}."
    if backup:
        told += f" Dropped {counted(dropped, 'call')} of tools that are gone, which {backup.name} still has."
    return told
