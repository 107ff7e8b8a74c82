"""A shape in a few words, for tables and help."""

import sys

from mcp_notebook.masking import clip
from mcp_notebook.schema.shape import Shape, Variant
from mcp_notebook.text.values import brief, type_names

MOST_CHOICES = 6
_ROOM_PER_CHOICE = 60
_DEEPEST = 2


def outline(shape: Shape, *, most_choices: int = MOST_CHOICES, depth: int = 0) -> str:
    """Such as `string[] | null`. Choices are listed whole. If they do not fit, their type is given."""
    if shape.is_any:
        return "any"

    def fit(texts: list[str]) -> bool:
        return len(texts) <= most_choices and sum(map(len, texts)) <= most_choices * _ROOM_PER_CHOICE

    choices = [choice for variant in shape.variants for choice in variant.choices]
    is_listed = len(choices) <= most_choices and fit([brief(c.value, sys.maxsize) for c in choices])
    names = [variant.name or "" for variant in shape.variants if variant.type == "object"]
    are_named = all(names) and fit(names)

    def words(variant: Variant) -> list[str]:
        if variant.type == "choice" and is_listed:
            return [brief(choice.value, sys.maxsize) for choice in variant.choices]
        if variant.type == "choice":
            return list(type_names(variant.kinds))
        if variant.type == "array" and variant.has_parts and not variant.slots and variant.items:
            inner = (
                outline(variant.items, most_choices=most_choices, depth=depth + 1) if depth < _DEEPEST else ""
            )
            return [f"({inner})[]" if " " in inner else f"{inner}[]" if inner else "array"]
        return [variant.name if variant.type == "object" and are_named and variant.name else variant.type]

    return " | ".join(dict.fromkeys(word for v in shape.stated for word in words(v))) or "never"


def describe(shape: Shape, limit: int = 300) -> str:
    """Its description, and its default."""
    default = f" Default: {brief(shape.annotations['default'])}." if "default" in shape.annotations else ""
    return f"{clip(shape.description, limit)}{default}".strip()
