"""Recorded calls as samples of what each tool returns."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from os import PathLike
from pathlib import Path

from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.client.locations import usable_path
from mcp_notebook.errors import UsageError
from mcp_notebook.results.parsers import Parser
from mcp_notebook.results.reply import Reply, is_error
from mcp_notebook.snapshots import snapshot
from mcp_notebook.snapshots.calls import RecordedCall
from mcp_notebook.snapshots.snapshot import Snapshot
from mcp_notebook.text.doors import option


def replies_in(
    calls: Iterable[RecordedCall], catalog: Catalog, parsers: Mapping[str, Parser]
) -> dict[str, list[Reply]]:
    """The successful results of each of the catalog's tools."""
    replies = defaultdict[str, list[Reply]](list)
    for call in calls:
        tool = catalog.tools.get(call.name) if call.kind == "tool" else None
        if tool and call.result is not None and not call.is_rejected:
            reply = Reply(call.result, output=tool.output, parser=parsers.get(call.name))
            replies[call.name] += [] if is_error(reply) else [reply]
    return replies


def samples_file(file: str | PathLike[str]) -> Path:
    """Raises unless it is a snapshot with calls to infer from."""
    path = usable_path(file).absolute()
    if not read_samples(path).calls:
        raise UsageError(
            f"{file} holds no calls to infer from. Connect with {option('record', 'FILE')} to record some."
        )
    return path


def read_samples(path: Path) -> Snapshot:
    """The same object for as long as the file is unchanged."""
    status = path.stat() if path.is_file() else None
    return _read(path, status and (status.st_mtime_ns, status.st_size))


@lru_cache(maxsize=8)
def _read(path: Path, version: object) -> Snapshot:
    return snapshot.load(path)
