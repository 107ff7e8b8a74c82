"""Values at a shape's limits, and values just beyond them, which its type still accepts."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

from mcp_notebook.errors import SchemaError
from mcp_notebook.schema.examples.strings import LONGEST_STRING, is_address
from mcp_notebook.schema.examples.values import MOST_ITEMS, Examples, bounds_of, repeated
from mcp_notebook.schema.shape import Shape, Variant
from mcp_notebook.text.values import Json, identity

_MOST_CHOICES = 8
_DEEPEST = 2
_MOST_TRIED = 60


def edges_of(shape: Shape, name: str, usual: Json, depth: int = 0) -> list[Json]:
    """Valid values: zero, empty, least, greatest, each choice, null. `usual` has its parts changed too."""
    found: dict[object, Json] = {}
    for variant in shape.stated:
        with suppress(SchemaError):
            for value in _edges(variant, name, usual):
                found.setdefault(identity(value), value)
    if depth < _DEEPEST:
        for value in _inner_edges(shape, name, usual, depth + 1):
            found.setdefault(identity(value), value)
    return [value for value in found.values() if shape.fits(value)]


def _edges(variant: Variant, name: str, usual: Json) -> Iterator[Json]:
    limits = variant.limits
    match variant.type:
        case "integer" | "number":
            yield from (bound for bound in (0, *bounds_of(variant)) if bound is not None)
        case "string" if not (is_address(variant, name) or "format" in limits):
            lengths = (limits.get("minLength", 0), limits.get("maxLength", 0))
            yield from ("x" * length for length in lengths if length <= LONGEST_STRING)
        case "array":
            for length in (limits.get("minItems", 0), limits.get("maxItems", 0)):
                if isinstance(usual, list) and usual and not (variant.slots or limits.get("uniqueItems")):
                    yield repeated(usual[0], length)
                else:
                    yield Examples().array(variant, name, length)
        case "object" if isinstance(usual, dict):
            yield {key: value for key, value in usual.items() if key in variant.required}
        case "choice" | "boolean" | "null":
            yield from islice(Examples().of_variant(variant), _MOST_CHOICES)


def _inner_edges(shape: Shape, name: str, usual: Json, depth: int) -> Iterator[Json]:
    if isinstance(usual, list) and usual:
        yield from ([edge, *usual[1:]] for edge in edges_of(shape.at_index(0), name, usual[0], depth))
    for field in shape.fields if isinstance(usual, dict) else ():
        edges = edges_of(field.shape, field.name, usual.get(field.name), depth)
        yield from (usual | {field.name: edge} for edge in edges)


def counterexamples(shape: Shape, keyword: str) -> Iterator[Json]:
    """Values of the right type that the schema refuses, because of a keyword that no type holds."""
    for variant in shape.stated:
        with suppress(SchemaError, OverflowError):
            tried = _BEYOND.get(keyword, _any_container)(variant, keyword)
            yield from (value for value in islice(tried, _MOST_TRIED) if not shape.fits(value))


def _fraction(variant: Variant, keyword: str) -> Iterator[Json]:
    if variant.type == "integer" or "multipleOf" in variant.limits:
        least, greatest = bounds_of(variant)
        start = least if least is not None else min(1, 1 if greatest is None else greatest - 1)
        is_stepped = keyword == "multipleOf" and variant.type == "integer"
        yield start + (1 if is_stepped else variant.limits.get(keyword, 1) / 2)


def _past_bound(variant: Variant, keyword: str) -> Iterator[Json]:
    if keyword in variant.limits:
        yield variant.limits[keyword] + {"minimum": -1, "maximum": 1}.get(keyword, 0)


def _wrong_size(variant: Variant, keyword: str) -> Iterator[Json]:
    size = variant.limits.get(keyword, -2) + (1 if keyword.startswith("max") else -1)
    if variant.type == "string" and 0 <= size <= LONGEST_STRING:
        yield "x" * size
    elif variant.type == "array" and 0 <= size <= MOST_ITEMS and not variant.slots:
        yield Examples().array(variant, "", size)


def _unmatched(variant: Variant, keyword: str) -> Iterator[Json]:
    if keyword in variant.limits:
        shortest, longest = variant.limits.get("minLength", 0), variant.limits.get("maxLength")
        if shortest <= LONGEST_STRING:
            yield from (text.ljust(shortest, "?")[:longest] for text in ("example", "?", " ", ""))


def _duplicates(variant: Variant, keyword: str) -> Iterator[Json]:
    if keyword in variant.limits and not variant.slots:
        for item in Examples().array(variant, "", 1):
            yield repeated(item, max(variant.limits.get("minItems", 0), 2))


def _any_container(variant: Variant, keyword: str) -> Iterator[Json]:
    """Its parts are all valid, so only a rule about the whole can refuse it."""
    if variant.type in ("object", "array") and variant.limits.keys() <= {keyword}:
        yield from Examples().of_variant(variant)


_BEYOND: dict[str, Callable[[Variant, str], Iterator[Json]]] = {
    **dict.fromkeys(("integer", "multipleOf"), _fraction),
    **dict.fromkeys(("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"), _past_bound),
    **dict.fromkeys(("minLength", "maxLength", "minItems", "maxItems"), _wrong_size),
    "pattern": _unmatched,
    "uniqueItems": _duplicates,
}
