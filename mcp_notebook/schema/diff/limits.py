"""Whether one variant's limits on numbers, text and sizes lie within another's."""

import math
from collections.abc import Iterator
from fractions import Fraction

from mcp_notebook.schema.shape import Variant
from mcp_notebook.text.phrases import counted
from mcp_notebook.text.values import brief

_MOST_ENUMERATED = 32
_SIZES = {
    "string": ("Length", "text of", "character", "empty text"),
    "array": ("Items", "a list of", "item", "an empty list"),
    "object": ("Properties", "an object of", "key", "an empty object"),
}


def values_past_limits(source: Variant, target: Variant, kind: str) -> Iterator[tuple[str, bool]]:
    """A phrase for each sort of value that only `source` allows, and whether that is certain."""
    mine, theirs = source.limits, target.limits
    if kind == "array" and not source.at_index(source.slot_count).variants:  # as with `items: false`
        mine = mine | {"maxItems": min(source.slot_count, mine.get("maxItems", math.inf))}
    if kind in ("integer", "number"):
        yield from ((phrase, True) for phrase in _numbers_past(source, target, is_integer=kind == "integer"))
    if kind in _SIZES:
        suffix, thing, unit, empty = _SIZES[kind]
        if mine.get(f"min{suffix}", 0) < (least := theirs.get(f"min{suffix}", 0)):
            yield empty if least == 1 else f"{thing} fewer than {least} {unit}s", True
        if mine.get(f"max{suffix}", math.inf) > (most := theirs.get(f"max{suffix}", math.inf)):
            yield f"{thing} more than {counted(most, unit)}", True
    if kind == "array" and "uniqueItems" in theirs and "uniqueItems" not in mine:
        yield "a list with repeats", True
    for pattern in target.every("pattern") if kind == "string" else ():
        if pattern not in source.every("pattern"):
            yield f"text that does not match {brief(pattern)}", "pattern" not in mine
    for name in target.every("format") if kind == "string" else ():
        if name not in source.every("format"):  # only the server knows whether it checks
            yield f"text that is not in the format {brief(name)}", False


def few_integers(variant: Variant) -> list[int] | None:
    """Every integer within its bounds, if there are only a few."""
    least, most = _bound(variant, 1, is_integer=True)[0], -_bound(variant, -1, is_integer=True)[0]
    is_few = least > -(2**53) and most < 2**53 and most - least < _MOST_ENUMERATED
    return list(range(int(least), int(most) + 1)) if is_few else None


def _bound(variant: Variant, sign: int, *, is_integer: bool) -> tuple[float, bool]:
    """The lower bound, and whether it is exclusive. With a `sign` of -1, the upper bound negated."""
    plain, exclusive = ("minimum", "exclusiveMinimum") if sign > 0 else ("maximum", "exclusiveMaximum")
    is_exclusive = exclusive in variant.limits
    given = variant.limits.get(exclusive if is_exclusive else plain)
    if given is None:
        return -math.inf, False
    if is_integer:
        return math.floor(sign * given) + 1 if is_exclusive else math.ceil(sign * given), False
    return sign * given, is_exclusive


def _numbers_past(source: Variant, target: Variant, *, is_integer: bool) -> Iterator[str]:
    for sign, beyond in ((1, "below"), (-1, "above")):
        if _bound(source, sign, is_integer=is_integer) < _bound(target, sign, is_integer=is_integer):
            bound, is_exclusive = _bound(target, sign, is_integer=False)
            yield f"a number {'at or ' if is_exclusive else ''}{beyond} {sign * bound}"
    steps = [Fraction(str(step)) for step in source.every("multipleOf")] + [Fraction(1)] * is_integer
    for wanted in target.every("multipleOf"):
        if not any(step % Fraction(str(wanted)) == 0 for step in steps):
            yield f"a number that is no multiple of {wanted}"
