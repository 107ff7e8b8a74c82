"""What changed between two states of a server, and the reload that shows it."""

import asyncio
import contextlib
import dataclasses
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from mcp_notebook.api.subjects import opened, read_snapshot, require_current, resolved
from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.changes import VERDICTS, Change, Verdict, compare, is_unsafe, rewording
from mcp_notebook.catalog.listings import LISTED
from mcp_notebook.catalog.resource_diff import listing_changes
from mcp_notebook.client.request_context import CallHandler
from mcp_notebook.display.changes import report, typescript_changes
from mcp_notebook.display.html import View, heading, joined, remark
from mcp_notebook.display.report import Report
from mcp_notebook.errors import ConnectError, UsageError
from mcp_notebook.masking import mask_json
from mcp_notebook.results.dataframe import data_frame
from mcp_notebook.session.recording import snapshot_of, tools_of
from mcp_notebook.session.server import Server
from mcp_notebook.session.session import Session
from mcp_notebook.snapshots.snapshot import Snapshot
from mcp_notebook.sources.source import Attached, default_name
from mcp_notebook.text.phrases import either
from mcp_notebook.text.values import JsonObject

FAIL_ON: dict[str, tuple[Verdict, ...]] = {
    "breaking": ("breaking",),
    "undecided": ("breaking", "undecided"),
    "wording": ("breaking", "undecided", "wording"),
    "any": VERDICTS,
}
"""The verdicts that fail a diff, at each level of strictness."""
_LISTING_PATIENCE = 5.0  # a server is often reloaded because it hangs
_before_failed_reload: WeakKeyDictionary[Server, Snapshot] = WeakKeyDictionary()
_reload_locks: WeakKeyDictionary[Server, asyncio.Lock] = WeakKeyDictionary()


class Diff(Report):
    """What changed. `changes` lists it as dicts, and `breaks` says whether any caller may break.

    `passed` is true if something was compared, and no change is as bad as `fail_on`.
    """

    def __init__(
        self, session: Session, server: str, old: Snapshot, new: Snapshot, fail_on: str = "undecided"
    ) -> None:
        self._session = session
        old, new = old.comparable(), new.comparable()
        self._old, self._new = (Catalog.read(server, side.tools) for side in (old, new))
        changes = [*compare(self._old, self._new), *_other_changes(old, new)]
        self._changes = sorted(changes, key=lambda change: VERDICTS.index(change.verdict))
        self._notes = [side.warning for side in (old, new) if side.warning]
        for known, unknown in ((old, new), (new, old)):
            if any(known.listings.values()) and not (unknown.listings or unknown.warning):
                side = "old" if unknown is old else "new"
                self._notes.append(
                    f"Resources and prompts were not compared: the {side} side holds no list of them."
                )
        self.changes: list[JsonObject] = [dataclasses.asdict(change) for change in self._changes]
        self.breaks = is_unsafe(self._changes)
        self.judged = bool(changes or self._old.tools or any(old.listings.get(k) for k in new.listings))
        self.passed = self.judged and not any(change.verdict in FAIL_ON[fail_on] for change in changes)

    def __iter__(self) -> Iterator[JsonObject]:
        return iter(self.changes)

    def to_json(self) -> JsonObject:
        return {"breaks": self.breaks, "changes": self.changes}

    def to_frame(self) -> Any:
        """A row for each change."""
        return data_frame(self.changes, [field.name for field in dataclasses.fields(Change)])

    def _view(self) -> View:
        nothing = heading("Nothing was compared: neither side has a tool.")
        return joined([report(self._changes) if self.judged else nothing, *map(remark, self._notes)])

    def _repr_html_(self) -> str:
        session = self._session
        types = typescript_changes(
            self._changes, self._old, self._new, session.types, session.settings.properties
        )
        return joined([self._view(), types])._repr_html_()


def _other_changes(old: Snapshot, new: Snapshot) -> Iterator[Change]:
    """Of the instructions, the resources and the prompts."""
    if not (old.is_tool_list or new.is_tool_list):
        said, says = (mask_json(side.server.get("instructions") or None) for side in (old, new))
        yield from rewording("", "server", "instructions", said, says)
    yield from listing_changes(mask_json(old.listings), mask_json(new.listings))
    for kind, (noun, _) in LISTED.items():
        if new.warning and old.listings.get(kind) and kind not in new.listings:
            yield Change("undecided", "", f"{noun}s", "could not be listed")


class Diffs(dict[str, Diff]):
    """The diffs of several servers, by their names."""

    def __repr__(self) -> str:
        return "\n\n".join(f"{name}: {diff!r}" for name, diff in self.items()) or "Nothing is connected."

    def _repr_html_(self) -> str:
        return "".join(heading(name).html + diff._repr_html_() for name, diff in self.items()) or repr(self)


def diff(session: Session, old: object, new: object, *, fail_on: str = "undecided") -> Diff:
    """Compare two sources: a connected server's name, a snapshot, or anything that `connect` takes.

    It passes if no change is as bad as `fail_on`: `breaking`, `undecided`, `wording` or `any`.
    """
    if fail_on not in FAIL_ON:
        raise UsageError(f"fail_on is {either(FAIL_ON)}, not {fail_on!r}.")
    sides = [resolved(session, source) for source in (old, new)]
    servers = [session.find(side.name) for side in sides if isinstance(side, Attached)]
    # One may keep the old code running on purpose, to compare it with a server that runs the new.
    is_kept = len(servers) == 2 and servers[0].connection.state == "connected"
    for server in servers[1:] if is_kept else servers:
        require_current(session, server)
    name = sides[1].name if isinstance(sides[1], Attached) else default_name(new)
    snapshots = _snapshot(session, old), _snapshot(session, new)
    with session.computing("Comparing"):
        return Diff(session, name, *snapshots, fail_on)


def _snapshot(session: Session, source: object) -> Snapshot:
    if isinstance(file := resolved(session, source), Path):
        return read_snapshot(session, file)
    with opened(session, source) as server:
        return session.wait(lambda handler: snapshot_of(server, handler), f"Listing {server.name}")


def reload(session: Session, server: Server) -> Diff:
    """Start a server afresh. If that fails, it stays attached for the next try."""
    if session.servers.get(server.name) is not server:
        raise ConnectError(f"{server.name} was disconnected or replaced. Connect it again.")

    async def restart(handler: CallHandler) -> tuple[Snapshot, Snapshot]:
        async with _reload_locks.setdefault(server, asyncio.Lock()):
            old = _before_failed_reload.get(server) or await _last_known(server, handler)
            _before_failed_reload[server] = old
            await session.restart(server, handler)
            del _before_failed_reload[server]
            return old, await snapshot_of(server, handler)

    old, new = session.wait(restart, f"Reloading {server.name}")
    with session.computing("Comparing"):
        return Diff(session, server.name, old, new)


async def _last_known(server: Server, handler: CallHandler) -> Snapshot:
    known = tools_of(server)
    if server.connection.state == "connected":  # asking a lost server would start the new code
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_LISTING_PATIENCE):
                return await snapshot_of(server, handler)
    return known
