"""The properties and named types of one tool, by which its panes are linked."""

from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple, NotRequired, TypeAlias

from typing_extensions import TypedDict

from mcp_notebook.schema.properties import Properties
from mcp_notebook.targets.counterexamples import counterexample
from mcp_notebook.targets.openapi.document import Document
from mcp_notebook.targets.openapi.notes import Note as MappingNote
from mcp_notebook.text.values import steps_of

Span: TypeAlias = tuple[int, int]
"""A first and a last line, from 0."""

_STEP_NAMES = {"items": "[]", "x-restItems": "[]", "additionalProperties": ".*"}
_LOST_IN = {"typescript": "not in the type", "both": "not in OpenAPI or the type", None: None}
_NEVER_REFUSED = ("format", "unknown-keyword")
_RENAMING_RULES = ("camel-case", "wire-name")


class Link(TypedDict):
    """A property or a named type, whose lines light up in every pane."""

    name: str
    pointer: str


class Note(TypedDict):
    link: int
    target: str
    """Whose rule it is: a language's, or a provider's."""
    rule: str
    sentence: str
    loss: str | None
    counterexample: NotRequired[str | None]
    """A value that the type accepts and the schema refuses."""


class Linked(NamedTuple):
    """A target's text for one tool, with a span for each link."""

    text: str
    spans: list[Span | None]
    notes: Sequence[Note] = ()


def spans_of(pointers: Sequence[str], known: Mapping[str, Span]) -> list[Span | None]:
    return [known.get(nearest(pointer, known) or "?") for pointer in pointers]


def nearest(pointer: str, known: Container[str]) -> str | None:
    """The pointer, or the closest one around it, that is known."""
    while pointer and pointer not in known:
        pointer = pointer.rpartition("/")[0]
    return pointer or None


class Links:
    def __init__(self, document: Document) -> None:
        [operation] = document.operations
        self._tool = operation.tool
        grouped: dict[tuple[str, str], list[MappingNote]] = {}
        for note in document.notes(operation):
            side = steps_of(note.schema_pointer)[0]  # one definition may serve the input and the output
            grouped.setdefault((_member(note.openapi_pointer)[0], side), []).append(note)
        self.notes = list(grouped.values())
        """For each link, the rules that applied there."""
        self.openapi_pointers = [pointer for pointer, _ in grouped]
        self.all = [
            Link(name=_member(pointer)[1], pointer=min((note.schema_pointer for note in notes), key=len))
            for (pointer, _), notes in grouped.items()
        ]
        self.schema_pointers = [link["pointer"] for link in self.all]
        self._by_pointer = {pointer: at for at, pointer in reversed(list(enumerate(self.schema_pointers)))}

    def mapping_notes(self, properties: Properties) -> list[Note]:
        """The rules that made the OpenAPI document and its TypeScript."""
        return [
            Note(
                link=at,
                target="TypeScript",
                rule=note.rule.name,
                sentence=note.sentence,
                loss=_LOST_IN[note.rule.loss],
                counterexample=self.counterexample(note),
            )
            for at, notes in enumerate(self.notes)
            for note in notes
            if properties == "camel" or note.rule.name not in _RENAMING_RULES
        ]

    def counterexample(self, note: MappingNote) -> str | None:
        if note.rule.loss is None or note.rule.name in _NEVER_REFUSED:
            return None
        return counterexample(self._tool, note.schema_pointer, next(iter(note.details), note.rule.name))

    def around(self, pointer: str) -> int:
        """The link that a pointer into the tool's definition belongs to."""
        return self._by_pointer.get(nearest(pointer, self._by_pointer) or "", 0)


def _member(pointer: str) -> tuple[str, str]:
    """The property or the type that an OpenAPI pointer is in: its pointer, and a name like `Issue.labels`."""
    escaped, steps = pointer.split("/"), steps_of(pointer)
    name, end, passed, at = steps[2], 3, "", 3
    while at < len(steps):
        if steps[at] == "properties" and at + 1 < len(steps):  # the next step is a name, whatever it says
            name, end, passed = f"{name}{passed}.{steps[at + 1]}", at + 2, ""
            at += 1
        passed += _STEP_NAMES.get(steps[at], "") if at >= end else ""
        at += 1
    return "/".join(escaped[: end + 1]), name
