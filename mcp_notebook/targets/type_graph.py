"""A tool's shapes as declarations that refer to each other by name: what Python and compact types print.

A `Shape` can be recursive anywhere. A type can be so only through a name, so every object that lists keys,
every definition and every deeply nested list becomes a `Declaration` here.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, TypeAlias

from mcp_notebook.schema.branches import structure_of
from mcp_notebook.schema.properties import PropertyMap
from mcp_notebook.schema.schema import Schema
from mcp_notebook.schema.shape import Shape, Variant
from mcp_notebook.targets.openapi.converter import Component
from mcp_notebook.targets.openapi.operations import Operation
from mcp_notebook.text.names import pascal
from mcp_notebook.text.values import CONTAINERS

_DEEPEST_INLINE = 4
# An intersection of recursive unions can have exponentially many positions. Past this, they hold anything.
_POSITIONS_FOR_EACH_NODE = 50


class Type(NamedTuple):
    """A union. With no members, nothing fits."""

    shape: Shape
    members: tuple[Member, ...]


class Array(NamedTuple):
    variant: Variant
    slots: list[Type]
    items: Type | None


class Map(NamedTuple):
    """An object that lists no keys."""

    variant: Variant
    values: Type


class Entry(NamedTuple):
    name: str
    camel_name: str
    type: Type
    required: bool


class Record(NamedTuple):
    variant: Variant
    entries: list[Entry]
    other: Type | None


@dataclass(eq=False)
class Declaration:
    name: str
    shape: Shape
    """Where it was first met."""
    is_definition: bool
    """Whether the schema itself sets it apart, as its root or as the target of a reference."""
    body: Record | Type = field(init=False)


Member: TypeAlias = Variant | Array | Map | Declaration


class ToolTypes(NamedTuple):
    operation: Operation
    params: Declaration
    result: Declaration | None
    inputs: list[Declaration]
    """Those that no earlier tool declared. Unless it is shared or recursive, each comes before its user."""
    outputs: list[Declaration]


class TypeGraph:
    """The declarations of one module. `spell` makes a name legal in its language."""

    def __init__(self, reserved: set[str], spell: Callable[[str], str] = str) -> None:
        self._reserved = reserved
        self._spell = spell
        self.names: set[str] = set()
        self.definitions: dict[str, Declaration] = {}
        """By their names in TypeScript, where equal definitions of different tools share one."""

    def add(self, operation: Operation) -> ToolTypes:
        """For a tool whose input schema is sound."""
        tool = operation.tool
        if not (tool.input and tool.input_names):
            raise ValueError(f"{tool.name} has no sound input schema")
        given = _Reading(self, tool.input, tool.input_names, operation.inputs, borrows=not operation.is_plain)
        if not (tool.output and tool.output_names):
            return ToolTypes(operation, given.root, None, given.declarations, [])
        returned = _Reading(self, tool.output, tool.output_names, operation.outputs, borrows=False)
        return ToolTypes(operation, given.root, returned.root, given.declarations, returned.declarations)

    def claim(self, *wishes: str, is_own: bool = False) -> str:
        """The first of these names that is free, or the last with a number. `is_own`: it was reserved."""

        def is_free(name: str) -> bool:
            return name not in self.names and (name not in self._reserved or (is_own and name == wishes[0]))

        spelt = [self._spell(wish) for wish in wishes]
        name, number = next(filter(is_free, spelt), spelt[-1]), 1
        while not is_free(name):
            number += 1
            name = f"{spelt[-1]}{number}"
        self.names.add(name)
        return name


class _Path(NamedTuple):
    """The path to a position, from which an unnamed type gets its name."""

    definition: str
    parent: str
    steps: str = ""
    depth: int = 0

    def then(self, step: str) -> _Path:
        return _Path(self.definition, self.parent, self.steps + step, self.depth + 1)

    @property
    def names(self) -> tuple[str, str]:
        return self.definition + self.steps, self.parent[:120] + self.steps


class _Reading:
    """Declares what one schema needs."""

    def __init__(
        self,
        graph: TypeGraph,
        schema: Schema,
        names: PropertyMap,
        components: dict[Component, str],
        *,
        borrows: bool,
    ) -> None:
        """With `borrows`, a choice of a union takes the keys that only the other choices list."""
        self._graph = graph
        self._names = names
        self._borrows = borrows
        self._anything = Type(schema.shapes.of(), tuple(schema.shapes.of().variants))
        self._positions_left = _POSITIONS_FOR_EACH_NODE * (len(schema.nodes) + 20)
        self._nameless: dict[Hashable, Declaration] = {}
        self._waiting: list[tuple[Declaration, Callable[[], Record | Type]]] = []
        self._defined: dict[Hashable, list[tuple[str, Shape]]] = defaultdict(list)
        """For a variant's structure, the definitions that have such a variant."""
        shapes = {name: schema.shapes.any_of([(c.node,)], c.kinds) for c, name in components.items()}
        for name, shape in shapes.items() if schema.has_references else ():
            for variant in shape.non_null:
                self._defined[_structure(variant)] += [(name, shape)] if variant.nodes else []
        self.root = self._definition(*next(iter(shapes.items())))
        for (
            declaration,
            fill,
        ) in self._waiting:  # a queue, since a chain of definitions may be too long for recursion
            declaration.body = fill()
        self.declarations = [declaration for declaration, _ in reversed(self._waiting)]

    def _definition(self, name: str, shape: Shape) -> Declaration:
        if name not in self._graph.definitions:
            declaration = Declaration(self._graph.claim(name, is_own=True), shape, is_definition=True)
            self._graph.definitions[name] = declaration
            path = _Path(name.removesuffix("Params"), name)
            if len(shape.variants) == 1 and _is_record(shape.variants[0]):
                self._waiting.append((declaration, partial(self._record, shape, shape.variants[0], path)))
            else:
                self._waiting.append((declaration, partial(self._union, shape, path, is_defining=True)))
        return self._graph.definitions[name]

    def _declare(
        self, key: Hashable, shape: Shape, path: _Path, fill: Callable[[_Path], Record | Type]
    ) -> Declaration:
        if key not in self._nameless:
            self._nameless[key] = Declaration(self._graph.claim(*path.names), shape, is_definition=False)
            inner = _Path(path.definition, self._nameless[key].name)
            self._waiting.append((self._nameless[key], partial(fill, inner)))
        return self._nameless[key]

    def _type(self, shape: Shape, path: _Path, around: Shape | None) -> Type:
        """`around` is what all the branches of an enclosing union allow at this position."""
        self._positions_left -= 1
        if not shape.has_parts:
            return self._union(shape, path)
        if self._positions_left < 0:
            return self._anything._replace(shape=shape)
        if path.depth > _DEEPEST_INLINE and not all(map(_is_record, shape.non_null)):
            alias = self._declare((shape, around), shape, path, partial(self._union, shape, around=around))
            return Type(shape, (alias,))
        return self._union(shape, path, around)

    def _union(
        self, shape: Shape, path: _Path, around: Shape | None = None, *, is_defining: bool = False
    ) -> Type:
        if around is None and self._borrows and _has_lookalikes(shape):
            around = shape
        members: list[Member] = []
        covering: dict[Hashable, Shape] = {}
        for number, variant in enumerate(shape.variants, start=1):
            meaning = _structure(variant) if self._defined else None
            if meaning and meaning not in covering and (found := self._defining(variant, shape, is_defining)):
                members.append(self._definition(*found))
                covering |= {_structure(each): found[1] for each in found[1].variants}
            label = _label(shape, variant, number, is_named=not path.steps)
            here = path._replace(steps=path.steps + label) if label else path
            if definition := covering.get(meaning):
                if not set(_borrowed(variant, around)) <= definition.names.keys():
                    members.append(self._member(shape, variant, here, around))
            elif variant.type != "null" or not any(each.nullable for each in covering.values()):
                members.append(self._member(shape, variant, here, around))
        return Type(shape, tuple(members))

    def _defining(self, variant: Variant, shape: Shape, is_defining: bool) -> tuple[str, Shape] | None:
        """The largest definition with this variant that the shape holds whole, but not the shape itself."""
        candidates = self._defined.get(_structure(variant), ())
        own = _meanings(shape) if candidates else frozenset()
        held = (
            c for c in candidates if _meanings(c[1]) < own or (_meanings(c[1]) == own and not is_defining)
        )
        return max(held, key=lambda candidate: len(candidate[1].variants), default=None)

    def _member(self, shape: Shape, variant: Variant, path: _Path, around: Shape | None) -> Member:
        if _is_record(variant):
            fill = partial(self._record, shape, variant, around=around)
            return self._declare((variant.meaning, around), shape, path, fill)
        if variant.type == "object" and variant.other:
            return Map(variant, self._type(variant.other, path.then("Value"), around and around.at_key(None)))
        if variant.type != "array":
            return variant

        def at(index: int, inner: Shape) -> Type:
            return self._type(inner, path.then("Item"), around and around.at_index(index))

        slots = [at(index, slot) for index, slot in enumerate(variant.slots)]
        return Array(variant, slots, at(len(slots), variant.items) if variant.items else None)

    def _record(self, shape: Shape, variant: Variant, path: _Path, around: Shape | None = None) -> Record:
        def entry(name: str, type: Type, required: bool) -> Entry:
            return Entry(name, self._names.name_in(around or shape, name), type, required)

        def at(name: str | None, inner: Shape) -> Type:
            step = "Value" if name is None else pascal(name[:60]).lstrip("_") or "Field"
            return self._type(inner, path.then(step), around and around.at_key(name))

        entries = [entry(each.name, at(each.name, each.shape), each.required) for each in variant.fields]
        entries += [entry(name, self._anything, False) for name in _borrowed(variant, around)]
        return Record(variant, entries, at(None, variant.other) if variant.other else None)


def _is_record(variant: Variant) -> bool:
    return variant.type == "object" and bool(variant.names or not variant.other)


def _structure(variant: Variant) -> Hashable:
    return structure_of(variant.applicable_schemas, variant.kinds)


def _meanings(shape: Shape) -> frozenset[Hashable]:
    return frozenset("null" if variant.type == "null" else _structure(variant) for variant in shape.variants)


def _has_lookalikes(shape: Shape) -> bool:
    """Whether it is a union whose objects or lists no tag tells apart, so that a value may mix their keys."""
    containers = [variant for variant in shape.variants if variant.type in CONTAINERS]
    return len(containers) > 1 and not (shape.tag and len(containers) == len(shape.objects))


def _borrowed(variant: Variant, around: Shape | None) -> list[str]:
    """The keys that only other branches list. This one does not forbid them, so its type must not."""
    if around is None or variant.type != "object" or variant.is_open or not variant.unmatched.variants:
        return []
    return [name for name in around.names if name not in variant.names]


def _label(shape: Shape, variant: Variant, number: int, *, is_named: bool) -> str:
    """What sets one variant's name apart. `is_named`: the union has taken the plain name."""
    if variant.type not in CONTAINERS or (len(shape.objects) < 2 and not is_named):
        return ""
    if len(shape.objects) < 2 or variant.type == "array":
        return "Object" if _is_record(variant) else ""
    own = variant.tags[shape.tag] if shape.tag and shape.tag in variant.tags else variant.name
    return pascal(str(own or variant.annotations.get("title") or number)[:60]).lstrip("_") or str(number)
