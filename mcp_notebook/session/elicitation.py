"""An elicitation, asked line by line in a cell or a terminal."""

import json
from collections.abc import Callable, Iterator
from typing import Literal

from mcp_notebook import masking
from mcp_notebook.catalog.passwords import is_password
from mcp_notebook.client.request_context import Answer, Elicitation
from mcp_notebook.errors import SchemaError
from mcp_notebook.schema.choices import Choice
from mcp_notebook.schema.outline import outline
from mcp_notebook.schema.reader import Malformed
from mcp_notebook.schema.schema import Schema
from mcp_notebook.schema.shape import Field, Shape
from mcp_notebook.text.values import Json, JsonObject, brief

YES, NO = ("y", "yes", "true"), ("n", "no", "false")

_MOST_TRIES = 3
_MOST_CHOICES = 50
_HOW_TO_REFUSE = "(Type /decline to refuse, or /cancel to dismiss the question.)"


class _Unanswered(Exception):
    def __init__(self, action: Literal["decline", "cancel"]) -> None:
        self.action = action


class ElicitationPrompt:
    """`ask` takes a prompt and whether to hide the typing, and gives `None` at the end of input."""

    def __init__(self, question: Elicitation, ask: Callable[[str, bool], str | None]) -> None:
        self.is_withdrawn = False
        self._question = question
        self._ask = ask
        self._preamble = f"{question.server} asks: {masking.shorten(question.message, 2_000)}\n"
        """What goes before the next prompt."""

    def hold(self) -> Answer:
        try:
            return self._answers()
        except _Unanswered as unanswered:
            return unanswered.action

    def _answers(self) -> JsonObject:
        if self._question.url:
            self._confirm(f"Visit {masking.mask(self._question.url)}\nDid you finish there?")
            return {}
        try:
            fields = Schema(self._question.schema or {}).shape.fields
        except (Malformed, SchemaError) as error:
            self._line(f"Its form cannot be read ({error}), so it is declined. Press Enter.")
            raise _Unanswered("decline") from error
        self._preamble += f"{_HOW_TO_REFUSE}\n" if fields else ""
        typed = {field.name: value for field in fields if (value := self._field(field)) is not None}
        answers = {f.name: value for f in fields if (value := typed.get(f.name, _default(f))) is not None}
        # Pressing Enter until it goes away must not agree to anything.
        if not any(field.required and field.name in typed for field in fields):
            self._confirm("Accept?")
        return answers

    def _field(self, field: Field) -> Json:
        """What was typed for it, or `None` for its default."""
        is_secret = masking.is_sensitive(field.name) or is_password(field.shape)
        for _ in range(_MOST_TRIES):
            typed = self._line(_prompt(field), is_secret)
            if not typed and field.required and _default(field) is None:
                raise _Unanswered("decline")
            if not typed:
                return None
            if is_secret:
                masking.add_secret(typed, field.name)
            for value in _readings(typed, field.shape):
                if field.shape.fits(value):
                    return value
            self._preamble = "That does not fit.\n"
        raise _Unanswered("cancel")

    def _confirm(self, prompt: str) -> None:
        typed = self._line(f"{prompt} [y/N/cancel] ").strip().lower()
        if typed not in YES:
            raise _Unanswered("cancel" if typed in ("c", "cancel") else "decline")

    def _line(self, prompt: str, is_secret: bool = False) -> str:
        preamble, self._preamble = self._preamble, ""
        typed = None if self.is_withdrawn else self._ask(preamble + prompt, is_secret)
        if typed is None or typed.strip() == "/cancel":
            raise _Unanswered("cancel")
        if typed.strip() == "/decline":
            raise _Unanswered("decline")
        return typed


def _default(field: Field) -> Json:
    return field.shape.annotations.get("default")


def _items(shape: Shape) -> Shape | None:
    return shape.at_index(0) if "array" in shape.kinds and not shape.is_any else None


def _choices(shape: Shape) -> list[Choice]:
    """Of the value itself, or of the items of a list."""
    return (_items(shape) or shape).choices or []


def _prompt(field: Field) -> str:
    shape, choices = field.shape, _choices(field.shape)
    is_listed = len(choices) <= _MOST_CHOICES and (len(choices) > 6 or any(each.title for each in choices))
    facts = [outline(shape, most_choices=0) if is_listed else outline(shape)]
    facts += ["with commas between"] if _items(shape) else []
    facts += ["required" if field.required else "optional"]
    facts += [f"default {brief(_default(field))}"] if _default(field) is not None else []
    head = f"{shape.annotations.get('title') or field.name} ({', '.join(facts)}) {shape.description}".strip()
    lines = [f"  {brief(each.value)}  {each.title or ''}".rstrip() for each in choices if is_listed]
    return masking.mask("\n".join([head, *lines, "Choose: "]) if lines else f"{head}: ")


def _readings(typed: str, shape: Shape) -> Iterator[Json]:
    """What a typed answer may mean, the most literal first."""
    yield typed
    shown_so = [each.value for each in shape.choices or [] if masking.mask_json(each.value) == typed.strip()]
    yield from shown_so if len(shown_so) == 1 else ()  # a choice that holds a secret is listed masked
    word = typed.strip().lower()
    yield from (each.value for each in shape.choices or [] if word == str(each.title or each.value).lower())
    if word in (*YES, *NO):
        yield word in YES
    try:
        value = json.loads(typed)
        json.dumps(value, allow_nan=False)
    except (ValueError, RecursionError):
        pass
    else:
        yield value
    if (items := _items(shape)) and not _items(items):
        parts = [part.strip() for part in typed.split(",")]
        yield [next(filter(items.fits, _readings(part, items)), part) for part in parts]
