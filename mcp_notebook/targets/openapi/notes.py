"""What the rules report while they convert a schema."""

from dataclasses import dataclass
from typing import NamedTuple

from mcp_notebook.targets.openapi.rules import RULES, Rule
from mcp_notebook.text.values import JsonObject


class AppliedRule(NamedTuple):
    """A rule, with the part of the schema that it read and the OpenAPI object that it made."""

    rule: str
    pointer: str
    target: JsonObject
    details: tuple[object, ...] = ()


@dataclass(frozen=True, slots=True)
class Note:
    """An applied rule, once the document exists and the target has a place in it."""

    rule: Rule
    sentence: str
    schema_pointer: str
    """Into the tool's definition, as in `/inputSchema/properties/title`."""
    openapi_pointer: str
    details: tuple[str, ...]
    """What the rule found, such as the keyword of a limit."""


def locate(applied: list[AppliedRule], field: str, places: dict[int, str], root: str) -> list[Note]:
    """A note for each. One whose target was merged away points at its nearest parent."""
    by_pointer = {use.pointer: places[id(use.target)] for use in applied if id(use.target) in places}

    def place_of(use: AppliedRule) -> str:
        pointer = use.pointer
        while pointer and pointer not in by_pointer:
            pointer = pointer.rpartition("/")[0]
        return places.get(id(use.target)) or by_pointer.get(pointer, root)

    notes = (
        Note(
            RULES[use.rule],
            RULES[use.rule].sentence.format(*use.details),
            f"/{field}{use.pointer}",
            place_of(use),
            tuple(map(str, use.details)),
        )
        for use in applied
    )
    return list(dict.fromkeys(notes))
