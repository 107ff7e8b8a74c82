"""The file of a recording. Any number of processes may write to it, and it is a whole snapshot throughout.

A call is written over the file's closing brackets, so its cost does not depend on how many came before.
One that replaces an older answer is added in the same way, with the `repeat` that it stands for. The
replaced entries are cleared out when there are enough of them to pay for writing the file anew.
"""

import contextlib
import hashlib
import json
import os
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from mcp_notebook import masking
from mcp_notebook.errors import UsageError
from mcp_notebook.snapshots import snapshot
from mcp_notebook.snapshots.calls import RecordedCall, Slot, by_slot, in_order
from mcp_notebook.snapshots.snapshot import END, END_OF_CALL, Snapshot
from mcp_notebook.text.files import LARGEST_FILE, check_writable, read_text

Calls: TypeAlias = dict[Slot, RecordedCall]
Written: TypeAlias = Literal["added", "replaced", "unchanged", "refused"]

_ALWAYS_TIDY = 20_000
"""A file of up to so many bytes is cheap to write anew after each call."""
_TAIL_LENGTH = 256


class _Answer(NamedTuple):
    """As much as we keep in memory of a call in the file."""

    digest: bytes
    has_failed: bool

    @classmethod
    def of(cls, call: RecordedCall) -> "_Answer":
        text = json.dumps([call.result, call.error, call.answers, call.task, call.digests], sort_keys=True)
        return cls(hashlib.sha256(text.encode()).digest(), call.has_failed)


class _Seen(NamedTuple):
    """The file as we last read or wrote it."""

    inode: int
    size: int
    modified: int
    tail: bytes

    @classmethod
    def of(cls, path: Path) -> "_Seen":
        with path.open("rb") as file:
            status = os.fstat(file.fileno())
            file.seek(max(status.st_size - _TAIL_LENGTH, 0))
            return cls(status.st_ino, status.st_size, status.st_mtime_ns, file.read())


class RecordingFile:
    """`offered` is the server as it is now. It is written to the file whenever that is written anew."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.offered = Snapshot({}, [])
        self._answers: dict[Slot, _Answer] = {}
        self._counts: Counter[bytes] = Counter()
        self._seen: _Seen | None = None
        self._out_of_place = 0
        """How many entries were added with a `repeat` since the file was last written anew."""

    @property
    def count(self) -> int:
        return len(self._answers)

    @property
    def is_deleted(self) -> bool:
        return not os.path.exists(self.path)  # noqa: PTH110, which can raise

    @property
    def is_due_for_tidying(self) -> bool:
        is_small = self._seen is not None and self._seen.size <= _ALWAYS_TIDY
        return self._out_of_place > (0 if is_small else self.count // 2)

    def read(self) -> Snapshot:
        """What the file holds. One that is missing or empty holds no calls."""
        if not self.path.exists() or (self.path.is_file() and not self.path.stat().st_size):
            return self.offered
        if self.path.is_file() and snapshot.is_snapshot(self.path):
            found = snapshot.load(self.path)
            if not found.is_tool_list:
                return found
        raise UsageError(
            f"{self.path} exists, and is not a snapshot that this release can read. Record to another name."
        )

    def rewrite(self, edit: Callable[[Calls], Calls] = lambda calls: calls) -> Calls:
        """Write the file anew, and return its calls."""
        with self._locked():
            return self._rewrite(edit)

    def put(self, call: RecordedCall, repeat: int) -> Written:
        """Store a call as that repeat of its request. A failure is refused where there is a success."""
        call = call.masked()
        key, answer = call.key, _Answer.of(call)
        with self._locked():
            self._catch_up()
            older = self._answers.get((key, repeat))
            if older == answer:
                return "unchanged"
            if older and answer.has_failed and not older.has_failed:
                return "refused"
            if not self._is_appendable():
                self._rewrite(lambda calls: calls | {(key, repeat): call})
            else:
                is_next = repeat == self._counts[key] + 1
                self._append(call if is_next else replace(call, repeat=repeat))
                self._answers[key, repeat], self._counts[key] = answer, max(self._counts[key], repeat)
                self._out_of_place += not is_next
        return "replaced" if older else "added"

    @contextlib.contextmanager
    def _locked(self) -> Iterator[None]:
        if not self.path.parent.is_dir():
            raise UsageError(f"{self.path} cannot be written: its folder does not exist.")
        check_writable(self.path)
        with snapshot.locked(self.path):
            yield

    def _rewrite(self, edit: Callable[[Calls], Calls]) -> Calls:
        earlier = self.read()
        calls = in_order(edit(_masked(by_slot(earlier.calls))))
        offered = replace(self.offered, listings={**earlier.listings, **self.offered.listings})
        snapshot.write(offered.with_calls_of(replace(earlier, calls=calls)), self.path)
        self._answers, self._counts, self._out_of_place = {}, Counter(), 0
        return self._take_in(calls)

    def _take_in(self, calls: list[RecordedCall]) -> Calls:
        slots = by_slot(calls, self._counts)
        self._answers |= {slot: _Answer.of(call) for slot, call in slots.items()}
        self._seen = _Seen.of(self.path)
        return slots

    def _catch_up(self) -> None:
        """Learn what others did to the file. Of another recorder's work, only the new calls are read."""
        now = _Seen.of(self.path) if self.path.is_file() else None
        if now is None or now != self._seen:
            if now and (added := self._added_since(now)):
                self._take_in(added)
            else:
                self._rewrite(lambda calls: calls)

    def _added_since(self, now: _Seen) -> list[RecordedCall] | None:
        """`None` if more happened than calls being added."""
        if not (self._seen and self._is_appendable() and now.inode == self._seen.inode):
            return None
        with self.path.open("rb") as file:
            file.seek(self._seen.size - len(self._seen.tail))
            rest = file.read()
        known = self._seen.tail.removesuffix(END) + b","
        if not (rest.startswith(known) and rest.endswith(END_OF_CALL + END)):
            return None
        return snapshot.parse_calls(json.loads(b"[" + rest[len(known) : -len(END)] + b"]"), self.path)

    def _is_appendable(self) -> bool:
        """An empty list of calls ends otherwise."""
        return self._seen is not None and self._seen.tail.endswith(END_OF_CALL + END)

    def _append(self, call: RecordedCall) -> None:
        entry = b",\n" + snapshot.encoded(call.as_json(), margin="    ") + END
        with self.path.open("r+b", buffering=0) as file:
            end, written = file.seek(-len(END), os.SEEK_END), 0
            if end + len(entry) > LARGEST_FILE:
                raise UsageError(
                    f"{self.path} has reached the limit of {LARGEST_FILE // 10**6} MB for a file."
                )
            try:
                while written < len(entry):
                    written += file.write(entry[written:])
            finally:
                if written < len(entry):  # as on a full disk
                    file.seek(end)
                    file.write(END)
                    file.truncate()
        self._seen = _Seen.of(self.path)


def mask_again(path: Path) -> None:
    """Take a secret that was learnt only now out of what was recorded before."""
    if not path.is_file():
        return
    with snapshot.locked(path):
        text = read_text(path)
        if masking.current().for_file(text) != text and (found := snapshot.found_at(path)):
            snapshot.write(replace(found, calls=in_order(_masked(by_slot(found.calls)))), path)


def _masked(calls: Calls) -> Calls:
    """Masking can make two calls equal: one from a run that knew the secret, and one from a later run."""
    masked: Calls = {}
    for (_, repeat), call in calls.items():
        call = call.masked()
        older = masked.get(slot := (call.key, repeat))
        masked[slot] = older if older and call.has_failed and not older.has_failed else call
    return masked
