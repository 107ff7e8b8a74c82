"""What a schema has lost, once it has been through a type and back."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from mcp_notebook.schema.diff.containment import ABSENT, FORBIDDEN_KEY, Refused, refused_values
from mcp_notebook.schema.diff.pairs import Path, paired_positions, wordings
from mcp_notebook.schema.schema import Schema
from mcp_notebook.text.values import Json, brief

CLOSED = "no longer accepts keys that it does not list"
_RESTS_ON = re.compile(r"all that it did, as that rests on `(.+)`")


class Loss(NamedTuple):
    kind: Literal["wider", "narrower", "undecided", "closed", "annotation"]
    path: Path
    message: str
    before: Json = None


def losses(original: Schema, returned: Schema) -> list[Loss]:
    pairs = list(paired_positions(original.shape, returned.shape))
    found = [
        *(_widening(each) for each in refused_values(returned, original, is_input=False)),
        *(_narrowing(each) for each in refused_values(original, returned, is_input=True)),
    ]
    for path, before, after in pairs:
        was_open = any(variant.unmatched.variants for variant in before.objects)
        if was_open and after.objects and not any(variant.unmatched.variants for variant in after.objects):
            found.append(Loss("closed", path, CLOSED))
    for path, said, says in wordings(pairs):
        found += _annotations(path, said, says)
    return found


def _widening(refused: Refused) -> Loss:
    if keyword := _RESTS_ON.fullmatch(refused.values):
        return Loss("wider", refused.path, f"has lost `{keyword[1]}`")
    if refused.values == ABSENT:
        return Loss("wider", refused.path, "is now optional")
    if refused.values == FORBIDDEN_KEY:
        return Loss("wider", refused.path, "now accepts keys that it does not list")
    if refused.values.startswith("everything,"):
        return Loss("undecided", refused.path, "is too intricate to compare")
    if refused.values.startswith(("an object other than", "an array other than")):
        # Its parts may each be fixed, as in the type `{ a: [1] }`, which the comparison does not see.
        return Loss("undecided", refused.path, f"may now accept {refused.values}")
    return Loss("wider", refused.path, f"now accepts {refused.values}")


def _narrowing(refused: Refused) -> Loss:
    if refused.values == FORBIDDEN_KEY:
        return Loss("closed", refused.path, "is no longer accepted in a choice that does not list it")
    values = "to be left out" if refused.values == ABSENT else refused.values
    if refused.is_certain:
        return Loss("narrower", refused.path, f"no longer accepts {values}")
    return Loss("undecided", refused.path, f"may no longer accept {values}")


def _annotations(path: Path, said: dict[str, Json], says: dict[str, Json]) -> Iterator[Loss]:
    for keyword in (each for each in said if each not in says):
        yield Loss("annotation", path, f"has lost its {keyword}, {brief(said[keyword])}", said[keyword])
