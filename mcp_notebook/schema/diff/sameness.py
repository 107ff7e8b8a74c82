"""Quick answers that spare a comparison: two subschemas are the same, or no value fits both."""

from collections.abc import Sequence
from itertools import combinations

from mcp_notebook.schema import keywords
from mcp_notebook.schema.choices import Choice
from mcp_notebook.schema.node import Node
from mcp_notebook.schema.shape import Shapes, Variant
from mcp_notebook.text.values import canonical, identity

_NESTING = (keywords.SUBSCHEMAS - {*keywords.DEFINITIONS, *keywords.DEPENDENT}) | {"$ref"}


def are_same(first: Sequence[Node], second: Sequence[Node]) -> bool:
    """Whether two lists of subschemas have the same structure and constraints."""
    if len(first) != len(second):
        return False
    pairs = [(a.followed(), b.followed()) for a, b in zip(first, second, strict=True)]
    seen = set(pairs)
    for a, b in pairs:
        if _own_constraints(a) != _own_constraints(b):
            return False
        fresh = set(zip(_parts(a), _parts(b), strict=True)) - seen
        seen |= fresh
        pairs += fresh
    return True


def _parts(node: Node) -> list[Node]:
    named = [node.properties[name] for name in sorted(node.properties)]
    return named + list(node.children())[len(named) :]


def _own_constraints(node: Node) -> object:
    plain = {k: v for k, v in node.keywords.items() if k in keywords.CONSTRAINTS and k not in _NESTING}
    counts = [len(part) for part in (node.slots, node.all_of, node.any_of, node.one_of, node.conditions)]
    present = [keyword for keyword in node.keywords if keyword in _NESTING]
    # Conditions are listed in a fixed order, and a tuple's slots may stand under either of two keywords.
    return (
        node.is_false,
        canonical(plain),
        sorted(present),
        counts,
        sorted(node.properties),
        [*node.patterns],
    )


def exclude_each_other(first: Variant, second: Variant) -> bool:
    """Whether no value can fit both, as far as kinds, constants and tags can tell."""
    shared = first.kinds & second.kinds
    if not shared or _are_disjoint(first.choices, second.choices):
        return True
    tags = first.required & second.required if shared == {"object"} else ()
    pairs = ((first.at_key(tag), second.at_key(tag)) for tag in tags)
    return any(_are_disjoint(a.choices, b.choices) and not (a.nullable and b.nullable) for a, b in pairs)


def _are_disjoint(first: Sequence[Choice] | None, second: Sequence[Choice] | None) -> bool:
    if not (first and second):
        return False
    return {identity(choice.value) for choice in first}.isdisjoint(identity(c.value) for c in second)


def may_overlap(shapes: Shapes, choices: Sequence[Node]) -> bool:
    """Whether a value could fit two choices, which is when `oneOf` differs from `anyOf`."""
    pairs = combinations([shapes.of(choice).variants for choice in choices], 2)
    return not all(exclude_each_other(a, b) for first, second in pairs for a in first for b in second)
