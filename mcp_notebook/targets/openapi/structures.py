"""Rules for what one subschema says about one kind of value."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Protocol

from mcp_notebook.schema.node import Node, side_by_side
from mcp_notebook.schema.properties import PropertyMap
from mcp_notebook.text.names import camel_property
from mcp_notebook.text.values import ALL_KINDS, CONTAINERS, Json, JsonObject, kind_of, type_names


class Converter(Protocol):
    """What these rules need of `converter.py`, which calls them."""

    names: PropertyMap

    def note(self, rule: str, node: Node, target: JsonObject, *details: object) -> JsonObject: ...

    def inner(self, node: Node, step: str | int | None) -> JsonObject: ...

    def copy_of(self, node: Node) -> JsonObject: ...


def null_schema() -> JsonObject:
    return {"type": "string", "nullable": True, "enum": [None]}


def bare_schema(kind: str) -> JsonObject:
    """The OpenAPI schema for any value of one kind."""
    if kind == "null":
        return null_schema()
    return {"type": "array", "items": {}} if kind == "array" else {"type": kind}


def has_structure(node: Node, kinds: frozenset[str]) -> bool:
    """Whether the subschema itself says more about these kinds than that they are allowed."""
    if "array" in kinds and (node.slots or node.items):
        return True
    return "object" in kinds and bool(node.extra or node.invites_extras or any(_mentions(node)))


def of_kind(converter: Converter, node: Node, kind: str, *, listed_nearby: bool) -> JsonObject:
    if kind == "object":
        return _object(converter, node, listed_nearby=listed_nearby)
    if kind == "array":
        return _tuple(converter, node) if node.slots else _array(converter, node)
    return converter.note(kind, node, bare_schema(kind))


def enumeration(converter: Converter, node: Node, values: list[Json]) -> JsonObject:
    distinct = list({(kind_of(value), repr(value)): value for value in values}.values())
    kinds = frozenset(map(kind_of, distinct))
    names = type_names(kinds - {"null"})
    if not names:
        out = null_schema()
    elif len(names) == 1 and names != ("object",):  # the generator reads such values as schemas
        out = bare_schema(names[0]) | ({"nullable": True} if "null" in kinds else {})
    else:
        out = {}
    out["enum"] = distinct
    rule = "wide-enum" if kinds & {"number", *CONTAINERS} else "const" if "const" in node.keywords else "enum"
    return converter.note(rule, node, out)


def _array(converter: Converter, node: Node) -> JsonObject:
    items = converter.inner(node.items, 0) if node.items else {}
    return converter.note("array", node, {"type": "array", "items": items})


def _tuple(converter: Converter, node: Node) -> JsonObject:
    most = node.keywords.get("maxItems", float("inf"))
    most = next((min(at, most) for at, slot in enumerate(node.slots) if not slot.kinds), most)
    if node.items and not node.items.kinds:
        most = min(most, len(node.slots))
    slots = [slot for at, slot in enumerate(node.slots) if at < most]
    is_open = most > len(slots)

    # `items` gets the plain types only: a second copy of each slot would double at every level.
    kinds = frozenset().union(*(slot.kinds for slot in slots))
    kinds |= (node.items.kinds if node.items else ALL_KINDS) if is_open else set()
    choices = [] if kinds == ALL_KINDS else [bare_schema(name) for name in type_names(kinds)]
    items = {"anyOf": choices} if choices[1:] else choices[0] if choices else {}

    out: JsonObject = {"type": "array", "items": items}
    out["x-prefixItems"] = [converter.inner(slot, at) for at, slot in enumerate(slots)]
    if is_open:
        out["x-restItems"] = converter.inner(node.items, len(slots)) if node.items else {}
    else:
        out["maxItems"] = len(slots)
    out["x-requiredItems"] = min(int(node.keywords.get("minItems", 0)), len(slots))
    return converter.note("tuple", node, out)


def _mentions(node: Node) -> Iterator[tuple[Node, str]]:
    """Each name that an object needs a member for, and the subschema that mentions it."""
    yield from ((node, name) for name in node.properties)
    if not node.forbids_extras:
        yield from ((node, name) for name in node.mentioned[len(node.properties) :])
    if node.conditions and node.extra is None:
        yield from ((other, n) for other in side_by_side(node.conditions) for n in other.mentioned)


def _object(converter: Converter, node: Node, *, listed_nearby: bool) -> JsonObject:
    out: JsonObject = {"type": "object"}
    required = dict.fromkeys(node.required)
    members: JsonObject = {}
    camel_names = {}
    forbidden = ((node, name) for name in required if node.forbids_extras)
    for subschema, name in (*_mentions(node), *forbidden):
        if name in members:
            continue
        source = node.properties.get(name, node)
        if name in node.properties:
            member = converter.inner(source, name)
            converter.note("required" if name in required else "optional", source, member, name)
        else:
            member = converter.copy_of(node.extra) if node.extra and not node.patterns else {}
            converter.note("implied-property", node, member, name)
        members[name] = member
        if (camel := converter.names.camel_name(subschema, name)) != name:
            camel_names[name] = camel
            converter.note("camel-case", source, member, name, camel)
        elif camel_property(name) != name:
            converter.note("wire-name", source, member, name)
    if members:
        out["properties"] = members
    if required:
        out["required"] = list(required)
    rule, extra = _other_keys(converter, node, is_listed=listed_nearby or node.lists_properties)
    if extra is not None and (members or extra is not True):
        out["additionalProperties"] = extra
    if camel_names:
        out["x-camelCase"] = camel_names
    return converter.note(rule, node, out)


def _other_keys(converter: Converter, node: Node, *, is_listed: bool) -> tuple[str, Json]:
    """The rule for the keys that are not listed, and OpenAPI's `additionalProperties` for them."""
    if node.patterns:
        choices = [*node.patterns.values(), *([node.extra] if node.extra else [])]
        if node.extra is None and not node.has_pattern_for_every_key:
            return "pattern-properties", True
        converted = [converter.inner(choice, None) for choice in choices if choice.kinds]
        if converted[1:]:
            return "pattern-properties", {"anyOf": converted}
        return "pattern-properties", converted[0] if converted else False
    if node.forbids_extras:
        return ("object" if node.properties else "empty-object"), False
    if node.extra and (extra := converter.inner(node.extra, None)):
        return ("mixed-object" if node.properties else "map"), extra
    if node.invites_extras or not is_listed:
        return ("open-object" if node.properties else "free-form"), True
    return "object", None
