"""From arguments in the repaired form back to those that the tool's own schema describes."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import NamedTuple

from mcp_notebook.errors import ValidationIssue
from mcp_notebook.text.values import Json, JsonObject, ValuePath, brief, identity, kind_of

OMIT = "<omit>"
"""Leaves a property out where null cannot, because null is one of its values."""


@dataclass(slots=True)
class Decoder:
    """Undoes the repair at one position. An unexpected value is left for validation to refuse."""

    text_of: frozenset[str] | None = None
    """If the value travels as JSON text, the kinds that it may have."""
    arrays: list[ArrayDecoder] = field(default_factory=list)
    objects: list[ObjectDecoder] = field(default_factory=list)

    def add(self, choice: ArrayDecoder | ObjectDecoder) -> None:
        if isinstance(choice, ArrayDecoder):
            self.arrays.append(choice)
        else:
            self.objects.append(choice)

    def decode(self, value: Json, path: ValuePath, issues: list[ValidationIssue]) -> Json:
        if isinstance(value, str) and self.text_of is not None:
            return _parsed(value, self.text_of, path, issues)
        if isinstance(value, list) and self.arrays:
            items = self.arrays[0].items  # a union keeps arrays apart only if none needs decoding
            return [items.decode(item, (*path, at), issues) for at, item in enumerate(value)]
        if isinstance(value, dict) and self.objects:
            return max(self.objects, key=lambda each: each.likeness(value)).decode(value, path, issues)
        return value


@dataclass(slots=True)
class ArrayDecoder:
    items: Decoder = field(default_factory=Decoder)


class Member(NamedTuple):
    name: str
    decoder: Decoder
    absent: tuple[Json, ...] = ()
    """What stands for a property that is left out."""


@dataclass(slots=True)
class ObjectDecoder:
    members: dict[str, Member] = field(default_factory=dict)
    """By the names that the model sees."""
    others: str | None = None
    """The property whose JSON text holds the keys that are not listed."""
    tags: JsonObject = field(default_factory=dict)
    required: frozenset[str] = frozenset()

    def likeness(self, value: JsonObject) -> tuple[bool, bool, bool]:
        """Highest for the choice of a union that the value was written for."""
        return (
            all(name in value and identity(value[name]) == identity(tag) for name, tag in self.tags.items()),
            value.keys() <= {*self.members, self.others},
            value.keys() >= self.required,
        )

    def decode(self, value: JsonObject, path: ValuePath, issues: list[ValidationIssue]) -> JsonObject:
        entries: list[tuple[str, Json]] = []
        for key, item in value.items():
            member = self.members.get(key) or Member(key, Decoder())
            if key == self.others:
                entries += _other_entries(item, (*path, key), issues).items()
            elif item not in member.absent:
                entries.append((member.name, member.decoder.decode(item, (*path, member.name), issues)))
        decoded: JsonObject = {}
        for name, item in entries:
            if name in decoded:
                issues.append(ValidationIssue((*path, name), "is given twice. Give it once"))
            decoded[name] = item
        return decoded


def _other_entries(given: Json, path: ValuePath, issues: list[ValidationIssue]) -> JsonObject:
    known = len(issues)
    entries = _parsed(given or "{}", frozenset(), path, issues) if isinstance(given, str) else given
    if not isinstance(entries, dict | None) and len(issues) == known:
        issues.append(ValidationIssue(path, f"expected the JSON text of an object, got {brief(given)}"))
    return entries if isinstance(entries, dict) else {}


def _parsed(text: str, kinds: frozenset[str], path: ValuePath, issues: list[ValidationIssue]) -> Json:
    """Models often forget to quote a string, so text that can be nothing else is taken as that string."""
    may_be_bare = "string" in kinds and not text.lstrip().startswith(("{", "[", '"'))
    try:
        value = json.loads(text, parse_constant=int)  # which refuses NaN and Infinity
    except ValueError as error:
        if not may_be_bare:
            issues.append(ValidationIssue(path, f"expected JSON text, got {brief(text)} ({error})"))
        return text
    return text if may_be_bare and kind_of(value) not in kinds else value
