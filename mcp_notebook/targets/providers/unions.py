"""Which variants of a union stay apart in a repaired schema.

A repair must be undone without a guess. So two objects stay apart only if their keys or a tag tell which
one a value was written for, and otherwise they become one object with the properties of both.
"""

from collections.abc import Sequence
from itertools import combinations

from mcp_notebook.schema.shape import Variant
from mcp_notebook.text.values import CONTAINERS, JsonObject, brief, identity, kind_of

_MOST_TOLD = 12


def tags_of(variant: Variant) -> JsonObject:
    tags = variant.tags.items()
    return {name: tag for name, tag in tags if name in variant.required and kind_of(tag) not in CONTAINERS}


def is_closed(variant: Variant) -> bool:
    return any(node.forbids_extras for node in variant.nodes)


def grouped(variants: Sequence[Variant]) -> list[list[Variant]]:
    """Objects, or arrays: each in a group of its own, or all in one."""
    if not variants[1:]:
        are_apart = True
    elif variants[0].type == "array":
        are_apart = all(_holds_scalars(variant) for variant in variants)
    else:
        tags = {variant: tags_of(variant) for variant in variants}
        are_apart = all(
            any(identity(tag) != identity(tags[b].get(name, tag)) for name, tag in tags[a].items())
            or _lacks_a_key_of(a, b)
            or _lacks_a_key_of(b, a)
            for a, b in combinations(variants, 2)
        )
    return [[variant] for variant in variants] if are_apart else [list(variants)]


def _holds_scalars(array: Variant) -> bool:
    """Of one type, since a union of them might have to travel as text."""
    items = array.items
    return not array.slots and items is not None and len(items.variants) == 1 and not items.kinds & CONTAINERS


def _lacks_a_key_of(variant: Variant, other: Variant) -> bool:
    """Whether `other` requires a key that a value of `variant` cannot have."""
    is_exclusive = variant.every("oneOf") or is_closed(variant)
    return bool(is_exclusive and not variant.is_open and other.required - variant.names.keys())


def what_goes_together(objects: Sequence[Variant]) -> str:
    """Such as `Give one of these: url; kind="file" and path.`"""
    common = frozenset.intersection(*(variant.required for variant in objects))

    def needs(variant: Variant) -> str:
        tags = tags_of(variant)
        own = (name for name in variant.names if name in tags or name in variant.required - common)
        return " and ".join(f"{name}={brief(tags[name])}" if name in tags else name for name in own)

    ways = list(dict.fromkeys(map(needs, objects)))
    if not ways[1:] or not all(ways):
        return ""
    return f"Give one of these: {'; '.join(ways[:_MOST_TOLD])}{'; …' if ways[_MOST_TOLD:] else '.'}"
