"""What a schema means: the one reading that flags, forms, signatures, types and the diff share.

A `Shape` is what may stand at one position in a value. It is a list of `Variant`s, each of one type and
free of references, unions and intersections, and a variant's fields and items are shapes again. Shapes
are made as they are asked for, and each only once, so that a recursive schema gives a finite graph.

A shape never refuses a value that its schema accepts, except for a key that nothing lists or invites,
which is taken for a typo. It is wider where a keyword is beyond types, which `Variant.unchecked` tells.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TypeAlias

from mcp_notebook.schema import keywords
from mcp_notebook.schema.branches import Branch, Flattener, distinct
from mcp_notebook.schema.caching import cached_property
from mcp_notebook.schema.choices import Choice, choices_of
from mcp_notebook.schema.limits import tightest_limits
from mcp_notebook.schema.node import Node, annotations_of
from mcp_notebook.schema.patterns import matches
from mcp_notebook.text.names import camel_property, snake, spelling_table
from mcp_notebook.text.values import ALL_KINDS, CONTAINERS, Json, JsonObject, identity, kind_of, type_names

Source: TypeAlias = tuple[Node, ...]
"""Subschemas that a value must all fit. With none, anything fits."""

_NULL = frozenset({"null"})
_KINDS_OF_TYPE = {"number": frozenset({"number", "integer"})}


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    shape: Shape
    required: bool


class Shapes:
    """Makes the shapes of one schema. `accepts` is the validator's verdict for a subschema."""

    def __init__(self, node_count: int, accepts: Callable[[Node, Json], bool]) -> None:
        self.flattener = Flattener(node_count)
        self.accepts = accepts
        self._made: dict[object, Shape] = {}

    def of(self, *nodes: Node) -> Shape:
        return self.any_of([nodes])

    def any_of(self, sources: Iterable[Source], kinds: frozenset[str] = ALL_KINDS) -> Shape:
        key = (tuple(dict.fromkeys(sources)), kinds)
        return self._made.get(key) or self._made.setdefault(key, Shape(self, *key))


class Shape:
    def __init__(self, shapes: Shapes, sources: tuple[Source, ...], within: frozenset[str]) -> None:
        self._shapes = shapes
        self._within = within
        self._inner: dict[str | int | None, Shape] = {}
        self.sources = sources
        """A value fits if it fits any one of these."""

    def __repr__(self) -> str:
        return f"Shape({self.sources})"

    @cached_property
    def variants(self) -> list[Variant]:
        """Each way to fit, with null last. With none, nothing fits."""
        branches = [b for source in self.sources for b in self._shapes.flattener.of_all(source)]
        branches = distinct(branches) if self.sources[1:] else branches
        found = [v for branch in branches for v in _variants_of(self._shapes, branch, self._within)]
        nulls = [variant for variant in found if variant.type == "null"]
        return [variant for variant in found if variant.type != "null"] + nulls[:1]

    @property
    def non_null(self) -> list[Variant]:
        return [variant for variant in self.variants if variant.type != "null"]

    @property
    def stated(self) -> list[Variant]:
        """The variants to show to a user: not those that only a missing `type` allows."""
        return [variant for variant in self.variants if not variant.is_implied] or self.variants

    @cached_property
    def kinds(self) -> frozenset[str]:
        return frozenset().union(*(variant.kinds for variant in self.variants))

    @property
    def nullable(self) -> bool:
        return "null" in self.kinds

    @property
    def is_any(self) -> bool:
        return any(variant.type == "any" for variant in self.variants)

    @cached_property
    def meaning(self) -> object:
        """Equal for two shapes that differ only in the references that led to them."""
        return frozenset(variant.meaning for variant in self.variants)

    @cached_property
    def choices(self) -> list[Choice] | None:
        """The values other than null that fit, if the schema lists them all."""
        if not self.non_null or any(variant.type != "choice" for variant in self.non_null):
            return None
        return distinct_choices(self.non_null)

    @property
    def pointer(self) -> str | None:
        """Where in the schema this position is described."""
        return next((node.pointer for source in self.sources for node in source), None)

    @cached_property
    def name(self) -> str | None:
        """The definition that this position refers to, if it adds nothing to it."""
        target = self.sources[0][0].followed() if [len(source) for source in self.sources] == [1] else None
        return target.definition_name if target else None

    @cached_property
    def annotations(self) -> JsonObject:
        """`title`, `description`, `default`, `examples` and `deprecated`, from here or from a definition."""
        own = annotations_of(part for source in self.sources for node in source for part in node.always())
        return self.non_null[0].annotations | own if len(self.non_null) == 1 else own

    @property
    def description(self) -> str:
        return str(self.annotations.get("description", ""))

    def fits(self, value: Json) -> bool:
        """The validator's verdict. Raises `SchemaError` if it can give none."""
        fitting = (all(self._shapes.accepts(node, value) for node in source) for source in self.sources)
        return kind_of(value) in self._within and any(fitting)

    # What follows takes all variants together, for a reader who does not know which one is meant.

    @cached_property
    def objects(self) -> list[Variant]:
        return [variant for variant in self.variants if "object" in variant.kinds]

    @cached_property
    def names(self) -> dict[str, None]:
        """The property names of all variants, in order."""
        return dict.fromkeys(name for variant in self.objects for name in variant.names)

    @cached_property
    def fields(self) -> list[Field]:
        """A field for each name, merged from the variants that list it. It is required if all require it."""

        def listed(name: str) -> Shape:
            return self._shapes.any_of([s for v in self.objects for s in v.listings(name)] or [()])

        return [Field(n, listed(n), all(n in v.required for v in self.objects)) for n in self.names]

    @cached_property
    def tag(self) -> str | None:
        """The required field, such as `kind`, whose value tells which of several objects is meant."""
        objects = self.objects

        def tells(name: str) -> bool:
            values = {identity(v.tags[name]) for v in objects if name in v.tags and name in v.required}
            return len(values) == len(objects)

        return next(filter(tells, objects[0].tags), None) if objects[1:] else None

    @cached_property
    def holds_data(self) -> bool:
        """Whether some variant is an object whose keys are data, as a map's are."""
        return any(not variant.lists_keys for variant in self.objects)

    @cached_property
    def is_open(self) -> bool:
        """Whether a key that no variant lists is allowed."""
        return not self.objects or any(variant.is_open for variant in self.objects)

    @cached_property
    def spellings(self) -> dict[str, str]:
        """The wire name for each way in which a caller may spell a property."""
        if self.holds_data:
            return {name: name for name in self.names}
        return spelling_table(self.names, camel_property, snake)

    @cached_property
    def slot_count(self) -> int:
        return max((variant.slot_count for variant in self.variants if variant.type == "array"), default=0)

    def at_key(self, name: str | None) -> Shape:
        """What may stand under a key, or with `None` under any key that is not listed."""
        name = name if name in self.names else None
        if name not in self._inner:
            self._inner[name] = self.under(name)
        return self._inner[name]

    def under(self, key: str | None) -> Shape:
        """As `at_key`, but an unlisted key is matched against the patterns, which takes longer."""
        found: list[Source] = []
        for variant in self.objects:
            listings = [] if key is None else variant.listings(key)
            found += listings or (variant.at_key(key).sources if variant.is_open else ())
        return self._shapes.any_of(found or [()])

    def at_index(self, index: int) -> Shape:
        index = min(index, self.slot_count)
        if index not in self._inner:
            arrays = (variant for variant in self.variants if "array" in variant.kinds)
            found = [source for variant in arrays for source in variant.at_index(index).sources]
            self._inner[index] = self._shapes.any_of(found or [()])
        return self._inner[index]

    def inner(self) -> list[tuple[str, Shape]]:
        """Each position within, after its step: a name, `*` for other keys, `[0]`, or `[]` for items."""
        if not self.has_parts:
            return []
        found = [(name, self.at_key(name)) for name in self.names]
        if self.objects and self.is_open:
            found.append(("*", self.at_key(None)))
        if "array" in self.kinds:
            found += [(f"[{at}]", self.at_index(at)) for at in range(self.slot_count)]
            found.append(("[]", self.at_index(self.slot_count)))
        return found

    @cached_property
    def has_parts(self) -> bool:
        """Whether the schema says anything of keys or items here. If not, a walk can stop."""
        nodes = (node for source in self.sources for node in source)
        return any(node.kinds & CONTAINERS for node in nodes) and any(v.has_parts for v in self.variants)


class Variant:
    """One way to fit a shape. Its `type` is one of JSON Schema's, or `choice`, or `any`."""

    def __init__(self, shapes: Shapes, branch: Branch, type: str, choices: Sequence[Choice] = ()) -> None:
        self._shapes = shapes
        self._branch = branch
        self.type = type
        self.kinds = branch.kinds
        self.nodes = branch.nodes
        self.choices = choices
        self.name = branch.name
        """The name under `$defs`, if the variant is exactly that definition."""

    def __repr__(self) -> str:
        return f"Variant({self.type}, {self.nodes})"

    @cached_property
    def meaning(self) -> Hashable:
        return self._branch.meaning

    @property
    def applicable_schemas(self) -> Sequence[Node]:
        """Every subschema that may apply to a value of this variant."""
        return self.nodes + self._branch.sometimes

    @cached_property
    def annotations(self) -> JsonObject:
        return annotations_of(self._branch.described_by)

    @cached_property
    def limits(self) -> JsonObject:
        """`minimum`, `maxLength`, `pattern` and the like, as draft 2020-12 spells them."""
        return tightest_limits(self.nodes, self.kinds) if not self.choices else {}

    def every(self, keyword: str) -> list[Json]:
        """Each value that a keyword has here. An intersection can have two patterns, for example."""
        return [node.keywords[keyword] for node in self.nodes if keyword in node.keywords]

    def tested(self, keyword: str) -> list[Shape]:
        """What `contains` asks of some item, or `propertyNames` of each key."""
        tests = (test for node in self.nodes for test in node.tests)
        return [self._shapes.of(test) for test in tests if test.pointer.endswith(f"/{keyword}")]

    @cached_property
    def unchecked(self) -> list[str]:
        """The keywords that refuse some values which this variant's type and limits let through."""
        given = (entry for node in self.nodes for entry in node.keywords.items())
        found = [k for k, v in given if k in keywords.BEYOND_TYPES and keywords.says_something(k, v)]
        found += ["patternProperties"] if self.type == "object" and self.every("patternProperties") else []
        return list(dict.fromkeys(found if self.is_exact else [*found, "anyOf"]))

    @property
    def is_exact(self) -> bool:
        """False if its unions were too many to take apart."""
        return self._branch.is_exact

    @property
    def is_implied(self) -> bool:
        """Whether it is there only because `type` is missing, as text is in `{"properties": {…}}`."""
        is_listed = any(node.values is not None for node in self.nodes)
        return self.type != "any" and not is_listed and not self.every("type") and not self.has_parts

    @cached_property
    def has_parts(self) -> bool:
        return _has_parts(self.applicable_schemas, self.kinds)

    @cached_property
    def names(self) -> dict[str, None]:
        applicable_schemas = self.applicable_schemas if "object" in self.kinds else ()
        return dict.fromkeys(name for node in applicable_schemas for name in node.mentioned)

    @cached_property
    def required(self) -> frozenset[str]:
        return frozenset(name for node in self.nodes for name in node.required)

    @cached_property
    def fields(self) -> list[Field]:
        return [Field(name, self.at_key(name), name in self.required) for name in self.names]

    @cached_property
    def tags(self) -> JsonObject:
        """The fields that can have only one value, by which a union's variants are told apart."""
        single = (f for f in self.fields if len(f.shape.choices or ()) == 1 and not f.shape.nullable)
        return {field.name: field.shape.non_null[0].choices[0].value for field in single}

    @cached_property
    def lists_keys(self) -> bool:
        return self.type == "object" and any(node.properties or node.forbids_extras for node in self.nodes)

    @cached_property
    def is_open(self) -> bool:
        """Whether unlisted keys are allowed: the schema says so, or lists none."""
        if any(node.forbids_extras for node in self.nodes):
            return False
        return not self.lists_keys or any(node.invites_extras for node in self.applicable_schemas)

    @property
    def other(self) -> Shape | None:
        """What unlisted keys may hold, if they are allowed."""
        return self.at_key(None) if self.is_open and self.at_key(None).variants else None

    def listings(self, name: str) -> list[Source]:
        """What `properties` says of a name: always, or else under some condition."""
        if any(name in node.properties for node in self.nodes):
            return list(self.at_key(name).sources)
        return [(node.properties[name],) for node in self._branch.sometimes if name in node.properties]

    def listed(self, name: str) -> Shape:
        return self._shapes.any_of(self.listings(name) or [()])

    def at_key(self, name: str | None) -> Shape:
        """What the schema lets a key hold, listed or not. `None` stands for any that is not listed."""
        if name is not None:
            return self._shapes.of(*(sub for node in self.nodes for sub in _ruling(node, name)))
        always = tuple(node.extra for node in self.nodes if node.extra and not node.patterns)
        patterned = next((node for node in self.nodes if node.patterns), None)
        if patterned is None:
            return self._shapes.of(*always)
        either = [(*always, sub) for sub in patterned.patterns.values()]
        if not patterned.has_pattern_for_every_key:
            either.append((*always, patterned.extra) if patterned.extra else always)
        return self._shapes.any_of(either)

    @property
    def unmatched(self) -> Shape:
        """What a key may hold that is not listed and matches no pattern."""
        return self._shapes.of(*(node.extra for node in self.nodes if node.extra))

    @cached_property
    def slot_count(self) -> int:
        return max((len(node.slots) for node in self.nodes), default=0)

    def at_index(self, index: int) -> Shape:
        ruling = (node.slots[index] if index < len(node.slots) else node.items for node in self.nodes)
        return self._shapes.of(*filter(None, ruling))

    @cached_property
    def slots(self) -> list[Shape]:
        """A tuple's positions, as far as an item can stand in them. `minItems` says how many must."""
        slots = [self.at_index(at) for at in range(self.slot_count)][: self.limits.get("maxItems")]
        return slots[: next((at for at, slot in enumerate(slots) if not slot.variants), None)]

    @cached_property
    def items(self) -> Shape | None:
        """What follows the slots, if anything may."""
        rest = self.at_index(self.slot_count)
        is_full = len(self.slots) < self.slot_count or self.limits.get("maxItems") == self.slot_count
        return None if is_full or not rest.variants else rest


def _variants_of(shapes: Shapes, branch: Branch, within: frozenset[str]) -> list[Variant]:
    def variant(type: str, kinds: frozenset[str], choices: Sequence[Choice] = ()) -> Variant:
        narrowed = branch if kinds == branch.kinds else branch._replace(kinds=kinds)
        return Variant(shapes, narrowed, type, choices)

    kinds = branch.kinds & within
    if any(node.values is not None for node in branch.nodes):
        listed = choices_of(branch, kinds, shapes.accepts)
        choices = [choice for choice in listed if choice.value is not None]
        found = [variant("choice", frozenset(kind_of(c.value) for c in choices), choices)] if choices else []
        return found + [variant("null", _NULL)] * (len(choices) < len(listed))
    if kinds == ALL_KINDS and not _has_parts(branch.nodes + branch.sometimes, kinds):
        return [variant("any", kinds)]
    return [variant(name, own) for name, own in _by_type(kinds)]


@cache
def _by_type(kinds: frozenset[str]) -> list[tuple[str, frozenset[str]]]:
    return [(name, kinds & _KINDS_OF_TYPE.get(name, {name})) for name in type_names(kinds)]


def distinct_choices(variants: Iterable[Variant]) -> list[Choice]:
    return list({identity(c.value): c for variant in variants for c in variant.choices}.values())


def _has_parts(nodes: Sequence[Node], kinds: frozenset[str]) -> bool:
    if "array" in kinds and any(node.slots or node.items for node in nodes):
        return True
    return "object" in kinds and any(node.mentioned or node.extra or node.patterns for node in nodes)


def _ruling(node: Node, name: str) -> list[Node]:
    """The subschemas of a node that surely apply to a key. A pattern that we cannot run might match."""
    found = [node.properties[name]] if name in node.properties else []
    verdicts = {sub: matches(pattern, name) for pattern, sub in node.patterns.items()}
    found += [sub for sub, verdict in verdicts.items() if verdict]
    return found if found or None in verdicts.values() or not node.extra else [node.extra]
