"""Records a live server's calls as they happen, over those of earlier runs.

A run lasts from connecting or reloading until the next time, or until disconnecting. Equal calls are
numbered in the order in which the run asks them, and each answer goes to the slot of that number.
"""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from mcp_notebook import masking
from mcp_notebook.errors import McpNotebookError, UsageError
from mcp_notebook.snapshots.calls import RecordedCall, Slot
from mcp_notebook.snapshots.recording_file import Calls, RecordingFile
from mcp_notebook.snapshots.resuming import Resumable
from mcp_notebook.snapshots.snapshot import Snapshot
from mcp_notebook.snapshots.turns import Turn
from mcp_notebook.text.phrases import counted


@dataclass(slots=True)
class _Ticket:
    """A turn's place among the equal calls of a run."""

    series: "_Series"
    turn: Turn
    repeat: int
    is_running: bool = True
    is_resumed: bool = False
    is_answered: bool = False
    """Whether the file holds the server's answer to this very turn."""

    @property
    def slot(self) -> Slot:
        return self.series.request.masked().key, self.repeat


@dataclass(slots=True)
class _Series:
    """The equal calls of one run."""

    request: RecordedCall
    tickets: list[_Ticket] = field(default_factory=list)
    has_changed: bool = False
    """Whether one of them got another answer than in the run before."""

    def take(self, turn: Turn) -> _Ticket:
        """A cell that is run again after it got no answer takes the places that it left open."""
        while self.tickets and self._is_open(self.tickets[-1], turn):
            self.tickets.pop()
        self.tickets.append(ticket := _Ticket(self, turn, len(self.tickets) + 1))
        return ticket

    @staticmethod
    def _is_open(ticket: _Ticket, turn: Turn) -> bool:
        return not (ticket.is_running or ticket.is_answered) and ticket.turn.batch != turn.batch


class Recorder:
    """Used on the background loop only."""

    def __init__(self, path: Path, tell: Callable[[str], None]) -> None:
        self.path = path
        self._file = RecordingFile(path)
        self._tell = tell
        self._series: dict[bytes, _Series] = {}
        self._tickets: dict[Turn, _Ticket] = {}
        self._to_resume: Resumable | None = None
        self.resumed_tasks: dict[str, RecordedCall] = {}
        """By id. The server may know nothing of these."""
        self._of_earlier_runs: set[Slot] = set()
        """What the present code answered in this connection's earlier runs."""
        self._of_old_code: set[Slot] = set()
        self._is_failing = False

    @property
    def count(self) -> int:
        """How many calls the file holds."""
        return self._file.count

    def start_run(self, offered: Snapshot, *, resume: bool, is_new_code: bool = False) -> None:
        """Raises if the file cannot be recorded to."""
        earlier = self._file.read()
        origin, name = earlier.server.get("name"), masking.current().for_file(offered.server.get("name"))
        if resume and earlier.calls and origin and origin != name:
            raise UsageError(
                f"{self.path} is a recording of another server, {origin}, so it cannot be resumed."
            )
        self._file.offered = offered
        calls = self._file.rewrite(self._finished)
        self._of_earlier_runs |= {ticket.slot for ticket in self._answered() if not ticket.is_resumed}
        if is_new_code and not resume:
            self._of_old_code |= self._of_earlier_runs
            self._of_earlier_runs = set()
        self._series, self._tickets = {}, {turn: t for turn, t in self._tickets.items() if t.is_running}
        self._to_resume = Resumable(calls, offered.tools) if resume else None
        if earlier.warning:
            self._tell(f"Warning: {earlier.warning}")

    def finish_run(self) -> None:
        if self._series and not self._file.is_deleted:
            with self._warning_of("The recording was not tidied"):
                self._file.rewrite(self._finished)

    def update(self, offered: Snapshot) -> None:
        """Follow a change in the server. Lists that `offered` lacks stay as they were."""
        offered = replace(offered, listings={**self._file.offered.listings, **offered.listings})
        if offered != self._file.offered:
            self._file.offered = offered
            with self._warning_of("The server's changes were not recorded"):
                self._file.rewrite()

    def begin(self, request: RecordedCall, turn: Turn) -> RecordedCall | None:
        """Give a call its place. When resuming, returns the call that is already there."""
        if self._file.is_deleted:  # which starts afresh
            self._series, self._to_resume = {}, None
            with self._warning_of("The recording was not started afresh"):
                self._file.rewrite()
        series = self._series.setdefault(request.key, _Series(request))
        ticket = self._tickets[turn] = self._tickets.get(turn) or series.take(turn)
        # Taken out, so that a row whose result is rejected goes to the server at its next try.
        earlier = self._to_resume.take(request, ticket.repeat) if self._to_resume else None
        ticket.is_running, ticket.is_resumed = True, earlier is not None
        if earlier and earlier.task:
            self.resumed_tasks[earlier.task] = earlier
        return earlier

    def end(self, turn: Turn, call: RecordedCall | None, *, was_sent: bool) -> None:
        """`call` is `None` if it was interrupted."""
        if (ticket := self._tickets.get(turn)) is None:
            return
        ticket.is_running, ticket.is_answered = False, ticket.is_resumed
        if call is None or ticket.is_resumed:
            return
        self.resumed_tasks.pop(call.task or "", None)  # the server has used the id again
        if call.error and not was_sent:  # the real message names the server's URL or command
            call = replace(call, error=call.error | {"message": "The server did not take the call."})
        with self._warning_of(f"{call.label} was not recorded, nor are later calls until this is fixed"):
            if self._of_old_code and not call.has_failed:
                self._drop_old_code()
            written = self._file.put(call, ticket.repeat)
            ticket.is_answered = was_sent and written != "refused"
            ticket.series.has_changed |= written == "replaced" and not call.has_failed
            if self._file.is_due_for_tidying:
                self._file.rewrite(self._in_asked_order)

    def _drop_old_code(self) -> None:
        """Waits for the new code's first answer, so that a test can compare it with the old code's."""
        outdated = self._of_old_code - {ticket.slot for ticket in self._answered()}
        self._file.rewrite(lambda calls: {slot: call for slot, call in calls.items() if slot not in outdated})
        self._of_old_code = set()
        if outdated:
            self._tell(f"Dropped {counted(len(outdated), 'answer')} of the old code from {self.path.name}.")

    def _answered(self) -> list[_Ticket]:
        return [ticket for series in self._series.values() for ticket in series.tickets if ticket.is_answered]

    def _in_asked_order(self, calls: Calls) -> Calls:
        """This run's calls swap places among themselves, since `test` makes calls in the file's order."""
        turns = {ticket.slot: ticket.turn for ticket in self._answered()}
        ours = iter(sorted(turns.keys() & calls.keys(), key=turns.__getitem__))
        order = (next(ours) if slot in turns else slot for slot in calls)
        return {slot: calls[slot] for slot in order}

    def _finished(self, calls: Calls) -> Calls:
        """If a call's answers have changed, an older run's further repeats of it no longer follow on."""
        last_repeats = {
            series.request.masked().key: len(series.tickets)
            for series in self._series.values()
            if series.has_changed and all(ticket.is_answered for ticket in series.tickets)
        }
        kept = {(key, n): call for (key, n), call in calls.items() if n <= last_repeats.get(key, n)}
        return self._in_asked_order(kept)

    @contextlib.contextmanager
    def _warning_of(self, loss: str) -> Iterator[None]:
        """A call has run by now, so its caller gets the result whatever becomes of the file."""
        try:
            yield
            self._is_failing = False
        except (OSError, ValueError, McpNotebookError, RecursionError) as error:
            if not self._is_failing:
                self._tell(f"Warning: {loss}. {self.path.name}: {getattr(error, 'strerror', None) or error}")
            self._is_failing = True
