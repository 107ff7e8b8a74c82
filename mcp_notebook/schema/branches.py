"""Expands `$ref`, `allOf`, `anyOf` and `oneOf` into flat branches. No other module does."""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from mcp_notebook.schema import keywords
from mcp_notebook.schema.node import Node, side_by_side
from mcp_notebook.text.values import ALL_KINDS

# Unions multiply. Past these counts a union is no longer taken apart, and its branch is approximate.
MOST_BRANCHES = 256
MOST_BRANCHES_IN_A_SCHEMA = 300_000

# `oneOf` also refuses a value that fits two of its choices, so it stays a constraint once taken apart.
_OWN_CONSTRAINTS = keywords.CONSTRAINTS - {"$ref", "allOf", "anyOf"}


class Branch(NamedTuple):
    """A subschema with one alternative chosen in each of its unions."""

    nodes: tuple[Node, ...] = ()
    """The subschemas whose own keywords all hold. Their references and unions are already followed."""
    kinds: frozenset[str] = ALL_KINDS
    sometimes: tuple[Node, ...] = ()
    """Subschemas that hold only for some values, such as `then`. They name properties, at most."""
    described_by: tuple[Node, ...] = ()
    """Where to look for a title or a description: the union's choice first, then what it refers to."""
    name: str | None = None
    """The name under `$defs`, if the branch is exactly that definition."""
    is_exact: bool = True

    @property
    def meaning(self) -> Hashable:
        """Equal for two branches that differ only in the references that led to them."""
        nodes = self.nodes
        if nodes[1:]:  # a bare `type` beside a reference is already in the kinds
            nodes = tuple(n for n in nodes if n.keywords.keys() & _OWN_CONSTRAINTS != {"type"}) or nodes
        return frozenset(nodes), self.kinds, frozenset(self.sometimes)

    @property
    def constrains(self) -> bool:
        """A `type` beside a reference, as in `{"type": "object", "$ref": …}`, adds nothing to it."""
        return any(node.keywords.keys() & _OWN_CONSTRAINTS - {"type", "oneOf"} for node in self.nodes)


def structure_of(nodes: Sequence[Node], kinds: frozenset[str]) -> Hashable:
    """As a branch's meaning, but the same for a choice of a `oneOf`, which no type tells from `anyOf`."""
    own = tuple(n for n in nodes if n.keywords.keys() & _OWN_CONSTRAINTS - {"type"} != {"oneOf"})
    return Branch(own or tuple(nodes), kinds).meaning


class Flattener:
    """Finds the branches of one schema's nodes, each once."""

    def __init__(self, node_count: int) -> None:
        self._known: dict[Node, list[Branch]] = {}
        # The limit grows with the schema, so that one long union never exceeds it.
        self._most = MOST_BRANCHES + node_count
        self._left = MOST_BRANCHES_IN_A_SCHEMA

    def of_all(self, nodes: Sequence[Node]) -> list[Branch]:
        """The ways in which a value can fit all of these nodes."""
        if len(nodes) == 1:
            return self.of(nodes[0])
        branches = [Branch()]
        for node in nodes:
            branches = self._both(branches, self.of(node), [node])
        return branches

    def of(self, node: Node) -> list[Branch]:
        if node not in self._known:
            self._known[node] = self._flatten(node) if node.kinds else []
        return self._known[node]

    def _flatten(self, node: Node) -> list[Branch]:
        own = () if _OWN_CONSTRAINTS.isdisjoint(node.keywords) else (node,)
        sometimes = tuple(side_by_side(node.conditions)) if node.conditions else ()
        branches = [Branch(own, node.kinds, sometimes, (node,))]
        if node.is_leaf:
            return branches
        for part in node.conjuncts:
            branches = self._both(branches, self._as_defined(part), [part])
        for union in filter(None, (node.any_of, node.one_of)):
            self._left -= sum(len(self.of(choice)) for choice in union)
            choices = distinct(b for choice in union for b in self.of(choice)) if self._left > 0 else None
            undescribed = [branch._replace(described_by=()) for branch in branches]
            branches = self._both(undescribed, choices, union)
        return branches

    def _as_defined(self, node: Node) -> list[Branch]:
        branches, name = self.of(node), node.definition_name
        return [branches[0]._replace(name=name)] if name and len(branches) == 1 else branches

    def _both(self, first: list[Branch], second: list[Branch] | None, source: Sequence[Node]) -> list[Branch]:
        """Each way to fit one of `first` and one of `second`, which are the branches of `source`."""
        count = len(first) * len(second or ())
        self._left -= count
        if second is None or count > self._most or (count > 1 and self._left < 0):
            left_whole = Branch(sometimes=tuple(side_by_side(source)[: self._most]), is_exact=False)
            kinds = frozenset().union(*(node.kinds for node in source))
            second = [left_whole._replace(kinds=kinds)]
        return distinct(_joined(a, b) for a in first for b in second if a.kinds & b.kinds)


def _joined(a: Branch, b: Branch) -> Branch:
    return Branch(
        tuple(dict.fromkeys(a.nodes + b.nodes)),
        a.kinds & b.kinds,
        tuple(dict.fromkeys(a.sometimes + b.sometimes)),
        tuple(dict.fromkeys(a.described_by + b.described_by)),
        b.name if not a.constrains else a.name if not b.constrains else None,
        a.is_exact and b.is_exact,
    )


def distinct(branches: Iterable[Branch]) -> list[Branch]:
    found: dict[object, Branch] = {}
    for branch in branches:
        found.setdefault(branch.meaning, branch)
    return list(found.values())
