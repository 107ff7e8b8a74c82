"""Converts one schema, combining its parts: its own structure, references, unions and intersections."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from mcp_notebook.schema.node import Node
from mcp_notebook.schema.properties import PropertyMap
from mcp_notebook.schema.schema import Schema
from mcp_notebook.schema.shape import Shape
from mcp_notebook.targets.openapi import keywords, structures
from mcp_notebook.targets.openapi.notes import AppliedRule
from mcp_notebook.text.values import ALL_KINDS, CONTAINERS, JsonObject, kind_of, type_names


@dataclass(eq=False)
class Component:
    """A schema that gets a name: a tool's parameters or result, or a definition that they use."""

    node: Node
    kinds: frozenset[str]
    body: JsonObject = field(default_factory=dict)
    references: list[tuple[JsonObject, Component]] = field(default_factory=list)
    """Each `$ref` object in the body, to be filled in once its target has a name."""
    applied: list[AppliedRule] = field(default_factory=list)
    """The rules that applied. Empty unless the converter was made with `explains`."""


class Converter:
    """The kinds that a value can have are passed down, so each part is typed as its context is."""

    def __init__(
        self, schema: Schema, names: PropertyMap, *, is_in_result: Callable[[Node], bool], explains: bool
    ) -> None:
        """`is_in_result` tells whether the type of the root, or of a definition, also serves for results."""
        self._is_in_result = is_in_result
        self._explains = explains
        self.names = names
        self._schema = schema
        self._is_copying = False
        self._with_siblings: Shape | None = None
        """Within a union's branch: what all the branches together allow at this position."""
        root, kinds = schema.root, schema.kinds
        self.components = [Component(root, kinds)]
        self._by_target = {(root, kinds): self.components[0]}
        for component in self.components:  # grows, as references are met
            self._current = component
            component.body = self.convert(component.node, component.kinds)

    def note(self, rule: str, node: Node, target: JsonObject, *details: object) -> JsonObject:
        if self._explains:
            self._current.applied.append(AppliedRule(rule, node.pointer, target, details))
        return target

    def convert(
        self, node: Node, kinds: frozenset[str] = ALL_KINDS, *, listed_nearby: bool = False
    ) -> JsonObject:
        """`listed_nearby` says that another subschema lists this same object's properties."""
        kinds &= node.kinds
        if not kinds:
            return self.note("nothing", node, {"not": {}})
        parts = self._parts(node, kinds, listed_nearby)
        out = self.note("all-of", node, {"allOf": parts}) if parts[1:] else parts[0]
        return self._with_keywords(node, out)

    def inner(self, node: Node, step: str | int | None) -> JsonObject:
        """Convert what stands under a key, at an index, or with `None` under any other key."""
        if (outer := self._with_siblings) is None:
            return self.convert(node)
        here = self._with_siblings = outer.at_index(step) if isinstance(step, int) else outer.at_key(step)
        out = self._admitting(self.convert(node), node, node.kinds, here, here.names)
        self._with_siblings = outer
        return out

    def _admitting(
        self, out: JsonObject, node: Node, kinds: frozenset[str], position: Shape, names: Iterable[str]
    ) -> JsonObject:
        """Let a converted subschema take those of the `names` that only its siblings in a union list.

        The schema lets them pass as unlisted keys, but TypeScript would check them against the sibling.
        """
        own = self._schema.shapes.of(node)
        missing = [name for name in names if name not in own.names]
        is_silent = (not any(n.extra or n.patterns for n in v.nodes) and not v.choices for v in own.objects)
        if not (missing and "object" in kinds and any(is_silent)) or (
            out == {"type": "object"} and own.is_open
        ):
            return out
        is_plain = out.get("type") == "object" and "properties" in out
        admitted: JsonObject = out if is_plain else {"type": "object", "properties": {}}
        for name in missing:
            admitted["properties"][name] = self.note("sibling-property", node, {}, name)
            if (camel := self.names.name_in(position, name)) != name:
                admitted.setdefault("x-camelCase", {})[name] = camel
        if is_plain:
            return out
        others = [structures.bare_schema(name) for name in type_names(kinds - {"object"})]
        return {"allOf": [out, {"anyOf": [admitted, *others]} if others else admitted]}

    def copy_of(self, node: Node) -> JsonObject:
        """Convert a subschema once more. Nested copies are left out, or the size would be exponential."""
        if self._is_copying:
            return {}
        self._is_copying = True
        copy = self.convert(node)
        self._is_copying = False
        return copy

    def _parts(self, node: Node, kinds: frozenset[str], listed_nearby: bool) -> list[JsonObject]:
        is_combined = bool(node.ref or node.all_of or node.any_of or node.one_of)
        if node.values is not None:
            allowed = [value for value in node.values if kind_of(value) in kinds]
            parts = [structures.enumeration(self, node, allowed)]
        elif not is_combined or structures.has_structure(node, kinds):
            parts = [self._own_structure(node, kinds, listed_nearby)]
        else:
            parts = []
        if not is_combined:
            return parts
        if node.ref:
            parts.append(self._reference(node, node.ref, kinds))
        is_listed = listed_nearby or node.lists_properties
        parts += [self.convert(part, kinds, listed_nearby=is_listed) for part in node.all_of]
        is_listed = listed_nearby or bool(node.properties)
        is_listed = is_listed or any(part.lists_properties for part in node.conjuncts)
        for keyword, branches in (("anyOf", node.any_of), ("oneOf", node.one_of)):
            if branches:
                parts.append(self._union(node, keyword, branches, kinds, is_listed))
        return [part for part in parts if part not in ({}, {"type": "object"})] or parts[:1]

    def _own_structure(self, node: Node, kinds: frozenset[str], listed_nearby: bool) -> JsonObject:
        if kinds == ALL_KINDS and not structures.has_structure(node, kinds):
            return self.note("anything", node, {})
        names = type_names(kinds)
        if len(names) == 1:
            return structures.of_kind(self, node, names[0], listed_nearby=listed_nearby)
        names = type_names(kinds - {"null"})
        choices = [structures.of_kind(self, node, name, listed_nearby=listed_nearby) for name in names]
        if "null" in kinds:
            self._allow_null(node, choices[-1])
        if not choices[1:]:
            return choices[0]
        return self.note("type-list" if "type" in node.keywords else "untyped", node, {"anyOf": choices})

    def _allow_null(self, node: Node, out: JsonObject) -> JsonObject:
        out["nullable"] = True
        if "enum" in out and None not in out["enum"]:
            out["enum"] = [*out["enum"], None]
        return self.note("nullable", node, out)

    def _reference(self, node: Node, target: Node, kinds: frozenset[str]) -> JsonObject:
        if (target, kinds) not in self._by_target:
            self._by_target[target, kinds] = Component(target, kinds)
            self.components.append(self._by_target[target, kinds])
        out = {"$ref": ""}
        self._current.references.append((out, self._by_target[target, kinds]))
        return self.note("reference", node, out, node.keywords["$ref"])

    def _union(
        self, node: Node, keyword: str, branches: Sequence[Node], kinds: frozenset[str], is_listed: bool
    ) -> JsonObject:
        possible = [branch for branch in branches if branch.kinds & kinds]
        choices = self._choices(node, possible, kinds, is_listed)
        others = [choice for choice in choices if choice != structures.null_schema()]
        if len(choices) == 1:
            return choices[0]
        if len(others) == 1 and "type" in others[0]:
            return self._allow_null(node, others[0])
        rule = "one-of" if keyword == "oneOf" else "any-of"
        if keyword == "oneOf" and node in self._widened:
            # Wider branches may overlap, and `oneOf` would then refuse a valid value.
            keyword = "anyOf"
        return self.note(rule, node, {keyword: choices})

    def _choices(
        self, node: Node, branches: list[Node], kinds: frozenset[str], is_listed: bool
    ) -> list[JsonObject]:
        # Results keep their plain unions, which `"error" in result` can narrow.
        containers = sum(bool(branch.kinds & kinds & CONTAINERS) for branch in branches)
        if containers < 2 or self._is_in_result(self._current.node):
            return [self.convert(branch, kinds, listed_nearby=is_listed) for branch in branches]
        union, outer = self._schema.shapes.of(node), self._with_siblings
        if outer is None and union.tag and all(variant.name for variant in union.objects):
            # Named types that a tag tells apart, as in `Cat | Dog`, are each closed like any other object.
            return [self.convert(branch, kinds, listed_nearby=is_listed) for branch in branches]
        names = [name for name in union.names if not all(name in variant.names for variant in union.objects)]
        self._with_siblings = outer or union
        converted = [(self.convert(branch, kinds, listed_nearby=is_listed), branch) for branch in branches]
        self._with_siblings = outer
        return [self._admitting(out, branch, branch.kinds & kinds, union, names) for out, branch in converted]

    @cached_property
    def _widened(self) -> set[Node]:
        """The subschemas that lose something in OpenAPI, or lead to one that does."""
        found = [node for node in self._schema.nodes if keywords.widens_in_openapi(node)]
        parents: dict[Node, list[Node]] = {}
        for node in self._schema.nodes if found else ():
            for child in node.children():
                parents.setdefault(child, []).append(node)
        for node in found:
            found += parents.pop(node, ())
        return set(found)

    def _with_keywords(self, node: Node, out: JsonObject) -> JsonObject:
        for keyword, value in node.keywords.items():
            if keyword in keywords.HANDLED_ELSEWHERE:
                continue
            handler = keywords.HANDLERS.get(keyword, keywords.unknown)
            rule, added = handler(keyword, value, keywords.KeywordContext(self._schema, self.names, node))
            if added and "$ref" in out:
                out = {"allOf": [out]}  # OpenAPI 3.0 ignores whatever stands beside a reference
            if "x-unchecked" in added:
                added["x-unchecked"] = [*out.get("x-unchecked", ()), keyword]
            out |= added
            if rule:
                self.note(rule, node, out, value if rule == "format" else keyword)
        return out
