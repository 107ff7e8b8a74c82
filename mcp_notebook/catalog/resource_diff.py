"""The changes in what a server offers beside its tools: instructions, resources and prompts."""

from collections.abc import Iterator

from mcp_notebook.catalog.changes import Change, reworded_fields
from mcp_notebook.catalog.listings import LISTED, Listings
from mcp_notebook.text.values import Json, JsonObject, brief


def listing_changes(old: Listings, new: Listings) -> Iterator[Change]:
    for kind, (noun, key) in LISTED.items():
        if kind in old and kind in new:
            yield from _entry_changes(noun, _by(key, old[kind]), _by(key, new[kind]))


def _by(key: str, entries: Json) -> dict[str, JsonObject]:
    listed = entries if isinstance(entries, list) else []
    return {str(entry.get(key)): entry for entry in listed if isinstance(entry, dict)}


def _entry_changes(noun: str, old: dict[str, JsonObject], new: dict[str, JsonObject]) -> Iterator[Change]:
    for name in sorted(old.keys() | new.keys()):
        where, before, after = f"{noun} {name}", old.get(name), new.get(name)
        if after is None:
            yield Change("breaking", "", where, "was removed")
        elif before is None and after.get("required"):
            yield Change("breaking", "", where, "was added, and is required")
        elif before is None:
            yield Change("safe", "", where, "was added")
        else:
            yield from _field_changes(where, before, after)


def _field_changes(where: str, old: JsonObject, new: JsonObject) -> Iterator[Change]:
    yield from reworded_fields("", where, old, new, without=("mimeType", "required", "arguments"))
    if (was := old.get("mimeType")) != (now := new.get("mimeType")):
        yield Change("undecided", "", where, f"mimeType: {brief(was)} → {brief(now)}")
    if new.get("required") and not old.get("required"):
        yield Change("breaking", "", where, "is now required")
    if old.get("required") and not new.get("required"):
        yield Change("safe", "", where, "is now optional")
    arguments = (_by("name", entry.get("arguments")) for entry in (old, new))
    yield from _entry_changes(f"{where}, argument", *arguments)
