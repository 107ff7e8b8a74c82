"""One subschema, with the differences between drafts smoothed out."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from types import MappingProxyType

from mcp_notebook.schema import keywords
from mcp_notebook.schema.caching import cached_property
from mcp_notebook.text.values import ALL_KINDS, Json, JsonObject, kind_of, steps_of

_MATCHES_EVERY_KEY = frozenset({"", "^", ".*", "^.*", "^.*$", "^(.*)$"})
_DEPENDENCIES = (*keywords.DEPENDENT, "dependentRequired")
_MENTIONING = frozenset({"properties", "required", *_DEPENDENCIES})


@lru_cache(maxsize=256)
def _kinds_named(*names: str) -> frozenset[str]:
    return frozenset({*names, "integer"} if "number" in names else names)


class Node:
    """A subschema. `Schema` builds and links these, and nothing changes them afterwards."""

    # Defaults on the class, since most subschemas have none of these.
    is_leaf = True
    properties: Mapping[str, Node] = MappingProxyType({})
    patterns: Mapping[str, Node] = MappingProxyType({})
    extra: Node | None = None
    """What `additionalProperties` says, if the schema has it."""
    slots: Sequence[Node] = ()
    """The fixed positions of a tuple."""
    items: Node | None = None
    """The items of an array, or those after a tuple's slots."""
    all_of: Sequence[Node] = ()
    any_of: Sequence[Node] = ()
    one_of: Sequence[Node] = ()
    ref: Node | None = None
    conditions: Sequence[Node] = ()
    """Subschemas that apply to this same value only sometimes, such as `then`."""
    tests: Sequence[Node] = ()
    """Subschemas that only validation reads, such as `contains`."""
    hides_siblings = False
    """Whether it has a `$ref` beside constraints that its draft then ignores."""

    def __init__(self, pointer: str, keywords: JsonObject, *, is_false: bool = False) -> None:
        self.pointer = pointer
        self.keywords = keywords
        """The keywords that count in the schema's draft."""
        self.is_false = is_false

    def __repr__(self) -> str:
        return f"Node({self.pointer!r})"

    @property
    def conjuncts(self) -> Sequence[Node]:
        """The subschemas that every value of this one must also fit."""
        return [self.ref, *self.all_of] if self.ref else self.all_of

    @property
    def alongside(self) -> list[Node]:
        """Every subschema that may apply to the same value as this one."""
        return [*self.conjuncts, *self.any_of, *self.one_of, *self.conditions]

    def children(self) -> Sequence[Node]:
        if self.is_leaf:
            return ()
        named = (*self.properties.values(), *self.patterns.values())
        return (*named, *self.slots, *filter(None, (self.extra, self.items)), *self.alongside, *self.tests)

    def reachable(self) -> list[Node]:
        """This node and all that it leads to, each once."""
        found, seen = [self], {self}
        for node in found:
            for child in node.children():
                if child not in seen:
                    seen.add(child)
                    found.append(child)
        return found

    @property
    def required(self) -> list[str]:
        return list(self.keywords.get("required", ()))

    @property
    def values(self) -> list[Json] | None:
        """The only values allowed, if `const` or `enum` lists them."""
        return [self.keywords["const"]] if "const" in self.keywords else self.keywords.get("enum")

    @property
    def definition_name(self) -> str | None:
        """Its name under `$defs`, if that is where it stands."""
        *_, holder, name = ["", "", *steps_of(self.pointer)]
        return name if holder in keywords.DEFINITIONS else None

    def followed(self) -> Node:
        """The definition behind a subschema that is nothing but a reference."""
        constraints = keywords.CONSTRAINTS.intersection(self.keywords)
        is_bare = len(constraints) == len(self.conjuncts) == 1
        return self.conjuncts[0].followed() if is_bare else self

    def always(self) -> list[Node]:
        """This subschema, and those that it refers to or is an intersection of."""
        found = [self]
        for node in found:
            found += [part for part in dict.fromkeys(node.conjuncts) if part not in found]
        return found

    @property
    def examples(self) -> list[Json]:
        listed = self.keywords.get("examples")
        single = [self.keywords["example"]] if "example" in self.keywords else []
        return listed if isinstance(listed, list) else single

    @property
    def declared_kinds(self) -> frozenset[str]:
        """The kinds that `type` and `nullable` allow."""
        names = self.keywords.get("type")
        if names is None:
            return ALL_KINDS
        kinds = _kinds_named(names) if isinstance(names, str) else _kinds_named(*names)
        return kinds | {"null"} if self.keywords.get("nullable") is True else kinds

    @cached_property
    def kinds(self) -> frozenset[str]:
        """The kinds of value that can fit. No other kind can."""
        if self.is_false or self.keywords.get("not") in ({}, True):
            return frozenset()
        kinds = self.declared_kinds
        if self.values is not None:
            kinds &= {kind_of(value) for value in self.values}
        if self.is_leaf:
            return kinds
        for part in self.conjuncts:
            kinds &= part.kinds
        for union in (self.any_of, self.one_of):
            if union:
                kinds &= frozenset().union(*(branch.kinds for branch in union))
        return kinds

    @cached_property
    def lists_properties(self) -> bool:
        """Whether this or a subschema for the same value names any property."""
        return bool(self.properties) or any(node.lists_properties for node in self.alongside)

    @property
    def mentioned(self) -> Sequence[str]:
        """The property names in any keyword, such as `required`, with those in `properties` first."""
        return () if _MENTIONING.isdisjoint(self.keywords) else self._mentioned

    @cached_property
    def _mentioned(self) -> Sequence[str]:
        names = [*self.properties, *self.required]
        for keyword in _DEPENDENCIES:
            for name, needs in self.keywords.get(keyword, {}).items():
                names += [name, *(needs if isinstance(needs, list) else ())]
        return list(dict.fromkeys(names))

    @property
    def forbids_extras(self) -> bool:
        return self.extra is not None and not self.extra.kinds and not self.patterns

    @property
    def has_pattern_for_every_key(self) -> bool:
        return not _MATCHES_EVERY_KEY.isdisjoint(self.patterns)

    @property
    def invites_extras(self) -> bool:
        """Whether the schema explicitly allows keys that it does not list."""
        if self.patterns or self.extra is not None:
            return not self.forbids_extras
        return self.keywords.get("unevaluatedProperties", False) is not False or any(
            keyword in self.keywords for keyword in keywords.DYNAMIC_REFERENCES
        )


def side_by_side(nodes: Sequence[Node]) -> list[Node]:
    """The nodes, and every subschema that may apply to the same value, each once."""
    found = dict.fromkeys(nodes)
    waiting = list(found)
    for node in waiting:
        for other in node.alongside:
            if other not in found:
                found[other] = None
                waiting.append(other)
    return waiting


def annotations_of(nodes: Iterable[Node]) -> JsonObject:
    """`title`, `description` and the like, each from the first node that has it."""
    found: JsonObject = {}
    for node in nodes:
        for keyword in keywords.ANNOTATIONS.intersection(node.keywords):
            if keyword.startswith("example"):
                found.setdefault("examples", node.examples)
            else:
                found.setdefault(keyword, node.keywords[keyword])
    return found
