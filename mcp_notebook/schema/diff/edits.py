"""Where two schemas differ as written, whatever that does to the values that they accept."""

from collections.abc import Iterator
from typing import NamedTuple

from mcp_notebook.schema import keywords
from mcp_notebook.schema.diff.pairs import Path
from mcp_notebook.text.values import Json, canonical

_STEPS = {"items": ("[]",), "additionalProperties": ("*",)}


class Edit(NamedTuple):
    """The keywords that differ at one position, with their old and their new values."""

    path: Path
    before: Json
    after: Json
    is_whole: bool = False
    """Whether the subschema was added, removed or replaced. Each side is then all of it, or `None`."""


def edits(old: Json, new: Json) -> Iterator[Edit]:
    """References are not followed, so an edit of a definition has a path such as `$defs.Pet.name`."""
    queue: list[tuple[Path, Json, Json]] = [((), old, new)]
    for path, before, after in queue:
        if not (isinstance(before, dict) and isinstance(after, dict)):
            if canonical(before) != canonical(after):
                yield Edit(path, before, after, is_whole=True)
            continue
        edited = before.keys() ^ after.keys()
        for keyword in (k for k in before if k in after and canonical(before[k]) != canonical(after[k])):
            if pairs := _subschemas(keyword, before[keyword], after[keyword]):
                queue += [((*path, *steps), mine, theirs) for steps, mine, theirs in pairs]
            else:
                edited.add(keyword)
        if edited:
            was, now = ({k: value for k, value in side.items() if k in edited} for side in (before, after))
            yield Edit(path, was, now)


def _subschemas(keyword: str, old: Json, new: Json) -> list[tuple[Path, Json, Json]]:
    """Each pair of subschemas under a keyword, with its steps. Empty if they cannot be paired."""
    if isinstance(old, dict) and isinstance(new, dict):
        if keyword in keywords.ONE_SUBSCHEMA:
            return [(_STEPS.get(keyword, ()), old, new)]
        if keyword in keywords.SUBSCHEMAS_BY_NAME:
            prefix = (keyword,) if keyword in keywords.DEFINITIONS else ()
            return [((*prefix, name), old.get(name), new.get(name)) for name in old | new]
    is_paired = isinstance(old, list) and isinstance(new, list) and len(old) == len(new)
    if is_paired and keyword in keywords.SUBSCHEMAS:
        is_tuple = keyword not in keywords.COMBINING
        return [((f"[{at}]",) if is_tuple else (), old[at], new[at]) for at in range(len(old))]
    return []
