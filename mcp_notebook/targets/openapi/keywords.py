"""Rules for the keywords that leave a type's structure alone: annotations, limits, and what is lost."""

import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

import jsonschema_rs

from mcp_notebook.errors import SchemaError
from mcp_notebook.schema.keywords import (
    BEYOND_TYPES,
    BOOKKEEPING,
    COMBINING,
    CONSTRAINTS,
    ITEMS,
    LIMITS,
    MEMBERS,
    TYPING,
    says_something,
)
from mcp_notebook.schema.node import Node
from mcp_notebook.schema.properties import PropertyMap
from mcp_notebook.schema.schema import Schema
from mcp_notebook.schema.shape import Shape
from mcp_notebook.text.values import Json, JsonObject, kind_of


@dataclass(slots=True)
class KeywordContext:
    """Where a keyword stands."""

    schema: Schema
    names: PropertyMap
    node: Node

    @property
    def shape(self) -> Shape:
        return self.schema.shapes.of(self.node)


Outcome: TypeAlias = tuple[str | None, JsonObject]
"""The rule that applied, if it is worth reporting, and what to add to the OpenAPI schema."""
Handler: TypeAlias = Callable[[str, Json, KeywordContext], Outcome]


def _text(keyword: str, value: Json, context: KeywordContext) -> Outcome:
    return ("description" if keyword == "description" else None), {keyword: value}


def _deprecated(keyword: str, value: Json, context: KeywordContext) -> Outcome:
    return ("deprecated", {keyword: True}) if value is True else (None, {})


def _format(keyword: str, value: Json, context: KeywordContext) -> Outcome:
    return ("format", {keyword: value}) if isinstance(value, str) else (None, {})


def _limit(keyword: str, value: Json, context: KeywordContext) -> Outcome:
    if keyword in ("minimum", "maximum") and _exclusive_wins(f"exclusive{keyword.title()}", context):
        return None, {}
    is_count = keyword.endswith(("Length", "Items", "Properties")) and isinstance(value, float)
    return (None, {}) if value is False else ("limit", {keyword: int(value) if is_count else value})


def _exclusive_wins(keyword: str, context: KeywordContext) -> bool:
    """OpenAPI 3.0 has one bound a side, so of an exclusive and a plain one the tighter is kept."""
    plain = keyword.removeprefix("exclusive").lower()
    bound, other = context.node.keywords.get(keyword), context.node.keywords.get(plain)
    if bound is None or isinstance(bound, bool):
        return False
    return other is None or bool(bound >= other if plain == "minimum" else bound <= other)


def _exclusive(keyword: str, value: Json, context: KeywordContext) -> Outcome:
    if value is True:
        return "exclusive-limit", {keyword: True}
    if _exclusive_wins(keyword, context):
        return "exclusive-limit", {keyword.removeprefix("exclusive").lower(): value, keyword: True}
    return None, {}


def _pattern(keyword: str, value: Json, context: KeywordContext) -> Outcome:
    return ("limit", {keyword: value}) if _is_classic(value) else ("modern-pattern", {"x-pattern": value})


@lru_cache(maxsize=1024)
def _is_classic(pattern: str) -> bool:
    """OpenAPI 3.0 patterns are ECMAScript 5. Python's parser refuses the later syntax too."""
    with warnings.catch_warnings(action="ignore"):
        try:
            re.compile(pattern)
        except (re.error, OverflowError, RecursionError):
            return False
    return True


def _default(keyword: str, value: Json, context: KeywordContext) -> Outcome:
    fits = _fits(value, context)
    added = {"default" if fits else "x-default": value}
    if isinstance(value, dict | list) and (camel := context.names.to_camel(value, context.shape)) != value:
        added["x-camelDefault"] = camel
    return ("default" if fits else "invalid-default"), added


def _fits(value: Json, context: KeywordContext) -> bool:
    node = context.node
    if kind_of(value) not in node.kinds:
        return False
    if value is None or CONSTRAINTS.intersection(node.keywords) <= {"type"}:
        return True
    try:
        hints = {"format": node.keywords["format"]} if "format" in node.keywords else None
        if hints and not jsonschema_rs.is_valid(hints, value, validate_formats=True):
            return False
        return context.schema.accepts(node, value)
    except (SchemaError, ValueError):
        return False


def _examples(keyword: str, value: Json, context: KeywordContext) -> Outcome:
    if not (examples := context.node.examples):
        return None, {}
    added = {"example": examples[0]} | ({"x-examples": examples} if examples[1:] else {})
    if (camel := [context.names.to_camel(example, context.shape) for example in examples]) != examples:
        added["x-camelExamples"] = camel
    return "examples", added


def _unchecked(keyword: str, value: Json, context: KeywordContext) -> Outcome:
    return ("unchecked", {"x-unchecked": [keyword]}) if says_something(keyword, value) else (None, {})


def unknown(keyword: str, value: Json, context: KeywordContext) -> Outcome:
    return (None if keyword.startswith("x-") else "unknown-keyword"), {}


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(("title", "description"), _text),
    **dict.fromkeys(("examples", "example"), _examples),
    **dict.fromkeys(LIMITS, _limit),
    **dict.fromkeys(("exclusiveMinimum", "exclusiveMaximum"), _exclusive),
    **dict.fromkeys(BEYOND_TYPES, _unchecked),
    "default": _default,
    "deprecated": _deprecated,
    "format": _format,
    "pattern": _pattern,
}


# The keywords that give a type its structure, and those that say nothing of values.
HANDLED_ELSEWHERE = TYPING | MEMBERS | ITEMS | COMBINING | BOOKKEEPING


def widens_in_openapi(node: Node) -> bool:
    """Whether the OpenAPI form of this one subschema accepts values that it refuses."""
    keywords = node.keywords
    lost = any(says_something(key, keywords[key]) for key in BEYOND_TYPES if key in keywords)
    return lost or bool(node.slots or node.patterns) or not _is_classic(keywords.get("pattern", ""))
