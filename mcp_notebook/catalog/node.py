"""One subschema, with the differences between drafts smoothed out."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from mcp_notebook.catalog.values import ALL_KINDS, Json, JsonObject, kind_of

_NUMBERS = frozenset({"number", "integer"})


class Node:
    """A subschema. `Schema` builds and links these, and nothing changes them afterwards."""

    def __init__(self, pointer: str, keywords: JsonObject, *, is_false: bool = False) -> None:
        self.pointer = pointer
        self.keywords = keywords
        """The keywords that count in the schema's draft."""
        self.is_false = is_false
        self.properties: dict[str, Node] = {}
        self.patterns: dict[str, Node] = {}
        self.extra: Node | None = None
        """What `additionalProperties` says, if the schema has it."""
        self.slots: list[Node] = []
        """The fixed positions of a tuple."""
        self.items: Node | None = None
        """The items of an array, or those after a tuple's slots."""
        self.all_of: list[Node] = []
        self.any_of: list[Node] = []
        self.one_of: list[Node] = []
        self.ref: Node | None = None
        self.conditions: list[Node] = []
        """Subschemas that apply to this same value only sometimes, such as `then`."""
        self.tests: list[Node] = []
        """Subschemas that only validation reads, such as `contains`."""

    def __repr__(self) -> str:
        return f"Node({self.pointer!r})"

    @property
    def conjuncts(self) -> list[Node]:
        """The subschemas that every value of this one must also fit."""
        return [self.ref, *self.all_of] if self.ref else self.all_of

    @property
    def alongside(self) -> list[Node]:
        """Every subschema that may apply to the same value as this one."""
        return [*self.conjuncts, *self.any_of, *self.one_of, *self.conditions]

    def children(self) -> Iterator[Node]:
        yield from (*self.properties.values(), *self.patterns.values(), *self.slots)
        yield from (node for node in (self.extra, self.items) if node)
        yield from (*self.alongside, *self.tests)

    def reachable(self) -> list[Node]:
        """This node and all that it leads to, each once."""
        found, seen = [self], {self}
        for node in found:
            fresh = [child for child in dict.fromkeys(node.children()) if child not in seen]
            seen.update(fresh)
            found += fresh
        return found

    @property
    def required(self) -> list[str]:
        return list(self.keywords.get("required", ()))

    @property
    def values(self) -> list[Json] | None:
        """The only values allowed, if `const` or `enum` lists them."""
        return [self.keywords["const"]] if "const" in self.keywords else self.keywords.get("enum")

    @property
    def description(self) -> str:
        return str(self.annotation("description") or "")

    def annotation(self, keyword: str) -> Json:
        """A keyword such as `description`, from here or from the definition that this refers to."""
        if keyword in self.keywords or len(self.conjuncts) != 1:
            return self.keywords.get(keyword)
        return self.conjuncts[0].annotation(keyword)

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
        kinds = frozenset([names] if isinstance(names, str) else names)
        if "number" in kinds:
            kinds |= _NUMBERS
        return kinds | {"null"} if self.keywords.get("nullable") is True else kinds

    @cached_property
    def kinds(self) -> frozenset[str]:
        """The kinds of value that can fit. No other kind can."""
        if self.is_false or self.keywords.get("not") in ({}, True):
            return frozenset()
        kinds = self.declared_kinds
        if self.values is not None:
            kinds &= {kind_of(value) for value in self.values}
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

    @cached_property
    def mentioned(self) -> list[str]:
        """The property names that this subschema speaks of in any way, the listed ones first."""
        names = [*self.properties, *self.required]
        for keyword in ("dependencies", "dependentRequired", "dependentSchemas"):
            for name, needs in self.keywords.get(keyword, {}).items():
                names += [name, *(needs if isinstance(needs, list) else ())]
        return list(dict.fromkeys(names))

    @property
    def forbids_extras(self) -> bool:
        return self.extra is not None and not self.extra.kinds and not self.patterns

    @property
    def invites_extras(self) -> bool:
        """Whether the schema says outright that keys it does not list are welcome."""
        if self.patterns or self.extra is not None:
            return not self.forbids_extras
        return self.keywords.get("unevaluatedProperties", False) is not False or any(
            keyword in self.keywords for keyword in ("$dynamicRef", "$recursiveRef")
        )


def side_by_side(nodes: list[Node]) -> list[Node]:
    """The nodes, and every subschema that may apply to the same value, each once."""
    found = dict.fromkeys(nodes)
    waiting = list(found)
    for node in waiting:
        for other in node.alongside:
            if other not in found:
                found[other] = None
                waiting.append(other)
    return waiting
