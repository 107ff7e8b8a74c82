"""The stored form of a server: its identity, what it offers and, if asked for, its recorded calls."""

import contextlib
import itertools
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from mcp_notebook import masking
from mcp_notebook.catalog.listings import LISTED, Listings
from mcp_notebook.catalog.prose import with_masked_prose
from mcp_notebook.catalog.tool_lists import tools_in
from mcp_notebook.errors import UsageError
from mcp_notebook.snapshots.calls import RecordedCall, by_slot, in_order
from mcp_notebook.text.documents import read_document
from mcp_notebook.text.doors import option
from mcp_notebook.text.files import LARGEST_FILE, check_writable, read_text, write_atomically
from mcp_notebook.text.values import Json, JsonObject, brief, kind_of, pretty

FORMAT = "mcp-notebook-snapshot"
VERSION = 3
LOCK_PATIENCE = 30.0

# `calls` comes last, so that one more is added by writing over the file's end.
END_OF_CALL, END = b"\n    }", b"\n  ]\n}\n"
_START = f'{{\n  "format": "{FORMAT}",\n  "version": '.encode()

_FORMAT_ENTRY = re.compile(rf'"format"\s*:\s*"{FORMAT}"')
_IDENTITY = ("name", "version", "protocol", "instructions")


@dataclass(frozen=True, slots=True)
class Snapshot:
    server: JsonObject
    tools: Sequence[Json]
    calls: Sequence[RecordedCall] = ()
    listings: Listings = field(default_factory=dict)
    is_tool_list: bool = False
    """Whether it was read from a plain file of tools, which says nothing of a server."""
    warning: str | None = None

    def with_calls_of(self, earlier: "Snapshot") -> "Snapshot":
        """A tool that has since gone stays if it was called, so that its calls can be replayed."""
        gone = {call.name for call in earlier.calls if call.kind == "tool"} - set(map(_name_of, self.tools))
        tools = [*self.tools, *(tool for tool in earlier.tools if _name_of(tool) in gone)]
        return replace(self, tools=tools, calls=earlier.calls)

    def comparable(self) -> "Snapshot":
        """What it offers with `***` for each secret, whether it was live, or stored in any format."""
        server, listings = masking.unnamed(masking.mask_json([self.server, self.listings]))
        tools = masking.unnamed(with_masked_prose(list(self.tools)))
        return replace(self, server=server, tools=tools, listings=listings)


@dataclass(frozen=True, slots=True)
class Saved:
    replaced: Snapshot | None
    """What the file held before."""
    backup: Path | None
    """Where that went, if it had calls which would have been lost."""
    masked: int
    """How many secret values were masked."""


def _name_of(tool: Json) -> str:
    return str(tool.get("name")) if isinstance(tool, dict) else ""


# Reading


def is_snapshot(path: Path) -> bool:
    """True of a damaged one too, and of one that a newer release wrote."""
    try:
        return bool(_FORMAT_ENTRY.search(read_text(path)))
    except UsageError:
        return False


def found_at(path: Path) -> Snapshot | None:
    with contextlib.suppress(UsageError):
        if path.is_file() and not (found := load(path)).is_tool_list:
            return found
    return None


def load(path: Path) -> Snapshot:
    """Any other file of tools reads as a snapshot with no identity and no calls."""
    try:
        document = read_document(path)
    except UsageError:
        if (whole_calls := _up_to_last_whole_call(path)) is None:
            raise
        warning = f"{path} is cut off, as by a kernel killed while recording. Its whole calls were read."
        return replace(_parse(whole_calls, path), warning=warning)
    if isinstance(document, dict) and document.get("format") == FORMAT:
        return _parse(document, path)
    return Snapshot({}, tools_in(document, str(path)), is_tool_list=True)


def _up_to_last_whole_call(path: Path) -> JsonObject | None:
    with contextlib.suppress(OSError, ValueError, RecursionError):
        data = path.read_bytes() if path.is_file() and path.stat().st_size <= LARGEST_FILE else b""
        if data.startswith(_START) and not data.rstrip().endswith(END.rstrip()):
            whole = data.rpartition(END_OF_CALL)[0] + END_OF_CALL + END
            return document if "calls" in (document := json.loads(whole)) else None
    return None


def _parse(document: JsonObject, path: Path) -> Snapshot:
    version: Json = document.get("version")
    if kind_of(version) != "integer" or version < 1:
        raise _damaged(path, f"its version is {brief(version)}")
    if version > VERSION:
        raise UsageError(
            f"{path} is a snapshot of format {version}, and this release reads up to {VERSION}. "
            "Upgrade mcp-notebook to open it."
        )
    parts: JsonObject = {"server": None, "tools": None, "calls": []} | document
    for name, kind in (("server", dict), ("tools", list), ("calls", list)):
        if not isinstance(parts[name], kind):
            raise _damaged(path, f'"{name}" is {brief(parts[name])}')
    calls = parse_calls(parts["calls"], path)
    if any(call.repeat for call in calls):
        calls = in_order(by_slot(calls))
    listings = {kind: parts[kind] for kind in LISTED if isinstance(parts.get(kind), list)}
    return Snapshot(parts["server"], parts["tools"], calls, listings)


def parse_calls(entries: list[Json], path: Path) -> list[RecordedCall]:
    calls = [RecordedCall.from_json(entry) for entry in entries]
    if None in calls:
        raise _damaged(path, f"call {calls.index(None) + 1} lacks its tool, its arguments or its outcome")
    return list(filter(None, calls))


def _damaged(path: Path, cause: str) -> UsageError:
    return UsageError(f"{path} is a damaged snapshot: {cause}. Restore it, or save it again.")


# Writing


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other writers out. The lock is a file of its own, since writing replaces the snapshot."""
    import filelock

    lock = filelock.FileLock(_lock_file(path))
    try:
        lock.acquire(timeout=LOCK_PATIENCE, poll_interval=0.002)
    except filelock.Timeout as error:
        raise UsageError(f"{path} is locked by another process that is writing to it. Try again.") from error
    except OSError as error:
        raise UsageError(f"{path} cannot be written: {error.strerror}.") from error
    try:
        yield
    finally:
        lock.release()


def locked_if_recorded(path: Path) -> contextlib.AbstractContextManager[None]:
    """A snapshot that nobody records to gets no lock file beside it."""
    return locked(path) if _lock_file(path).exists() else contextlib.nullcontext()


def _lock_file(path: Path) -> Path:
    target = path.resolve()
    return target.parent / f".{target.name[:200]}.lock"


def save(snapshot: Snapshot, path: Path, *, force: bool = False) -> Saved:
    """Write over nothing that would be missed: another kind of file needs `force`, and calls are kept."""
    with locked_if_recorded(path):
        replaced = found_at(path)
        if path.exists() and not force and replaced is None:
            raise UsageError(
                f"{path} exists, and is not a snapshot that this release can read. "
                f"Choose another name, or save over it with {option('force', True)}."
            )
        check_writable(path)
        loses_calls = replaced and not _entries(replaced) <= _entries(snapshot)
        backup = back_up(path) if loses_calls else None
        return Saved(replaced, backup, write(snapshot, path))


def _entries(snapshot: Snapshot) -> set[bytes]:
    return {encoded(replace(call, repeat=None).masked().as_json()) for call in snapshot.calls}


def renew(path: Path, read: Snapshot, renewed: Snapshot) -> None:
    """Write `renewed` over what was `read` from the file, and keep what a recorder has put there since."""
    with locked_if_recorded(path):
        before, now = by_slot(read.calls), found_at(path) or read
        since = {slot: call for slot, call in by_slot(now.calls).items() if before.get(slot) != call}
        calls = in_order(by_slot(renewed.calls) | since)
        write(renewed.with_calls_of(replace(now, calls=calls)), path)


def back_up(path: Path) -> Path:
    """Copy a file to one beside it, and over no earlier copy that differs."""
    data = path.read_bytes()
    endings = itertools.chain([".bak"], (f".{number}.bak" for number in itertools.count(2)))
    copies = (path.with_name(path.name + ending) for ending in endings)
    copy = next(
        each for each in copies if not each.exists() or (each.is_file() and each.read_bytes() == data)
    )
    if not copy.exists():
        write_atomically(copy, data, like=path)
    return copy


def write(snapshot: Snapshot, path: Path) -> int:
    """Returns how many values were masked. A file that already holds exactly this is left alone."""
    redactor = masking.current()
    server = {key: snapshot.server[key] for key in _IDENTITY if snapshot.server.get(key)}
    document = {
        "format": FORMAT,
        "version": VERSION,
        "server": redactor.for_file(server),
        "tools": with_masked_prose(sorted(snapshot.tools, key=_name_of), redactor.files),
        **redactor.for_file(snapshot.listings),
        "calls": [call.masked().as_json() for call in snapshot.calls],
    }
    data = encoded(document) + b"\n"
    if len(data) > LARGEST_FILE:
        raise UsageError(f"{path} would be too large to open again. Save it without {option('calls', True)}.")
    if not (path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data):
        write_atomically(path, data)
    given = [server, snapshot.tools, snapshot.listings, [call.as_json() for call in snapshot.calls]]
    return masking.count_masks(data.decode()) - masking.count_masks(json.dumps(given))


def encoded(value: Json, margin: str = "") -> bytes:
    return (margin + pretty(value).replace("\n", f"\n{margin}")).encode(errors="backslashreplace")
