"""The stored form of a server: its identity, what it offers and, if asked for, its recorded calls."""

import contextlib
import itertools
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, TypeAlias

from mcp_notebook.catalog.prose import with_masked_prose
from mcp_notebook.catalog.resource_diff import LISTED, Listings
from mcp_notebook.catalog.tool_lists import tools_in
from mcp_notebook.errors import UsageError
from mcp_notebook.masking import MASK, mask_json
from mcp_notebook.text.documents import read_document
from mcp_notebook.text.files import LARGEST_FILE, check_writable, write_atomically
from mcp_notebook.text.values import Json, JsonObject, brief, kind_of, pretty

FORMAT = "mcp-notebook-snapshot"
VERSION = 2

CallKind: TypeAlias = Literal["tool", "resource", "prompt"]
KIND_OF_METHOD: dict[str, CallKind] = {
    "tools/call": "tool",
    "resources/read": "resource",
    "prompts/get": "prompt",
}

_IDENTITY = ("name", "version", "protocol", "instructions")
# `calls` comes last, so that one more is added by writing over the file's end.
_START, _END_OF_CALL, _END = f'{{\n  "format": "{FORMAT}"'.encode(), b"\n    }", b"\n  ]\n}\n"


@dataclass(frozen=True, slots=True)
class RecordedCall:
    """Has a `result`, as the server sent it, or else an `error` with a `kind` and a `message`."""

    name: str
    """Of a tool or a prompt, or a resource's URI."""
    arguments: JsonObject
    result: JsonObject | None = None
    error: JsonObject | None = None
    kind: CallKind = "tool"
    answers: tuple[JsonObject, ...] = ()
    """To the questions that the server asked on the way, each with its `action` and any `content`."""
    is_rejected: bool = field(default=False, compare=False)
    """Whether its caller took the result for a failure, even if the server did not say so."""

    @classmethod
    def of_request(cls, method: str, params: JsonObject) -> "RecordedCall":
        kind = KIND_OF_METHOD[method]
        return cls(params["uri" if kind == "resource" else "name"], params.get("arguments") or {}, kind=kind)

    @property
    def request(self) -> tuple[str, JsonObject]:
        """Its method and parameters."""
        method = next(method for method, kind in KIND_OF_METHOD.items() if kind == self.kind)
        return method, {"uri": self.name} if self.kind == "resource" else {
            "name": self.name,
            "arguments": self.arguments,
        }

    @property
    def label(self) -> str:
        return self.name if self.kind == "tool" else f"{self.kind} {self.name}"

    @property
    def version(self) -> int:
        """The first format that can hold it."""
        return 1 if self.kind == "tool" else 2

    def as_json(self) -> JsonObject:
        outcome = {"error": self.error} if self.result is None else {"result": self.result}
        return {self.kind: self.name, "arguments": self.arguments} | outcome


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


def _is_snapshot(document: Json) -> bool:
    return isinstance(document, dict) and document.get("format") == FORMAT


def load(path: Path) -> Snapshot:
    """Any other file of tools reads as a snapshot with no identity and no calls."""
    try:
        document = read_document(path)
    except UsageError:
        if (whole_calls := _up_to_last_whole_call(path)) is None:
            raise
        warning = f"{path} is cut off, as by a kernel killed while recording. Its whole calls were read."
        return replace(_parse(whole_calls, path), warning=warning)
    if _is_snapshot(document):
        return _parse(document, path)
    return Snapshot({}, tools_in(document, str(path)), is_tool_list=True)


def _up_to_last_whole_call(path: Path) -> JsonObject | None:
    with contextlib.suppress(OSError, ValueError, RecursionError):
        data = path.read_bytes() if path.is_file() and path.stat().st_size <= LARGEST_FILE else b""
        if data.startswith(_START) and not data.rstrip().endswith(_END.rstrip()):
            whole = data.rpartition(_END_OF_CALL)[0] + _END_OF_CALL + _END
            return document if "calls" in (document := json.loads(whole)) else None
    return None


def _parse(document: JsonObject, path: Path) -> Snapshot:
    def damaged(cause: str) -> UsageError:
        return UsageError(f"{path} is a damaged snapshot: {cause}. Restore it, or save it again.")

    version: Json = document.get("version")
    if kind_of(version) != "integer" or version < 1:
        raise damaged(f"its version is {brief(version)}")
    if version > VERSION:
        raise UsageError(
            f"{path} is a snapshot of format {version}, and this release reads up to {VERSION}. "
            "Upgrade mcp-notebook to open it."
        )
    parts: JsonObject = {"server": None, "tools": None, "calls": []} | document
    for name, kind in (("server", dict), ("tools", list), ("calls", list)):
        if not isinstance(parts[name], kind):
            raise damaged(f'"{name}" is {brief(parts[name])}')
    calls = [_parse_call(call) for call in parts["calls"]]
    if None in calls:
        raise damaged(f"call {calls.index(None) + 1} lacks its tool, its arguments or its outcome")
    listings = {kind: parts[kind] for kind in LISTED if isinstance(parts.get(kind), list)}
    return Snapshot(parts["server"], parts["tools"], list(filter(None, calls)), listings)


def _parse_call(call: Json) -> RecordedCall | None:
    match call:
        case {"arguments": dict(arguments), "result": dict(result)}:
            error = None
        case {"arguments": dict(arguments), "error": {"kind": str(), "message": str()} as error}:
            if (result := call.get("result")) is not None:
                return None
        case _:
            return None
    kinds = (kind for kind in KIND_OF_METHOD.values() if isinstance(call.get(kind), str))
    return next(
        (RecordedCall(call[kind], arguments, result, error and dict(error), kind) for kind in kinds), None
    )


def save(
    snapshot: Snapshot,
    path: Path,
    *,
    force: bool = False,
    advice: str = "Choose another name, or save over it with --force.",
) -> Saved:
    """Write over nothing that would be missed: another kind of file needs `force`, and calls are kept."""
    replaced = found_at(path)
    if path.exists() and not force and replaced is None:
        raise UsageError(f"{path} exists, and is not a snapshot that this release can read. {advice}")
    check_writable(path)
    kept = {_encoded(mask_json(call.as_json())) for call in snapshot.calls} if replaced else set()
    loses_calls = replaced and any(_encoded(mask_json(c.as_json())) not in kept for c in replaced.calls)
    backup = back_up(path) if loses_calls else None
    return Saved(replaced, backup, write(snapshot, path))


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
    """Returns how many values were masked. The oldest format that holds it all is used."""
    content: JsonObject = {
        "server": {key: snapshot.server[key] for key in _IDENTITY if snapshot.server.get(key)},
        "tools": sorted(snapshot.tools, key=_name_of),
        **snapshot.listings,
        "calls": [call.as_json() for call in snapshot.calls],
    }
    masked = mask_json(content | {"tools": None}) | {"tools": with_masked_prose(content["tools"])}
    version = max((call.version for call in snapshot.calls), default=1)
    data = _encoded({"format": FORMAT, "version": version} | masked) + b"\n"
    if len(data) > LARGEST_FILE:
        raise UsageError(f"{path} would be too large to open again. Save it without --calls.")
    write_atomically(path, data)
    return data.count(MASK.encode()) - json.dumps(content).count(MASK)


def append(call: RecordedCall, path: Path) -> None:
    """Add a call. What that costs does not depend on how many the file holds."""
    entry = b",\n" + _encoded(mask_json(call.as_json()), margin="    ") + _END
    check_writable(path)
    with path.open("r+b", buffering=0) as file:
        head, size = file.read(100), file.seek(0, 2)
        if size + len(entry) > LARGEST_FILE:
            raise UsageError(f"{path} has reached the limit of {LARGEST_FILE // 10**6} MB for a file.")
        file.seek(max(size - len(_END_OF_CALL + _END), 0))
        holds_it = call.version == 1 or f'"version": {call.version},'.encode() in head
        if holds_it and head.startswith(_START) and file.read() == _END_OF_CALL + _END:
            end, written = file.seek(size - len(_END)), 0
            try:
                while written < len(entry):
                    written += file.write(entry[written:])
            finally:
                if written < len(entry):  # as on a full disk
                    file.seek(end)
                    file.write(_END)
                    file.truncate()
            return
    # The first call, the first that needs a newer format, or a file that an editor has laid out anew.
    earlier = load(path)
    write(replace(earlier, calls=[*earlier.calls, call]), path)


def _encoded(value: Json, margin: str = "") -> bytes:
    return (margin + pretty(value).replace("\n", f"\n{margin}")).encode(errors="backslashreplace")


def found_at(path: Path) -> Snapshot | None:
    with contextlib.suppress(UsageError):
        if path.is_file() and not (found := load(path)).is_tool_list:
            return found
    return None
