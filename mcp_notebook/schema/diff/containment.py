"""Finds the values that one schema allows and another does not. If it finds none, none exist."""

from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import NamedTuple

from mcp_notebook.errors import SchemaError
from mcp_notebook.masking import clip
from mcp_notebook.schema import keywords
from mcp_notebook.schema.diff.limits import few_integers, values_past_limits
from mcp_notebook.schema.diff.sameness import are_same, exclude_each_other, may_overlap
from mcp_notebook.schema.node import Node
from mcp_notebook.schema.schema import Schema
from mcp_notebook.schema.shape import Shape, Variant
from mcp_notebook.text.phrases import a_kind, either
from mcp_notebook.text.values import ALL_KINDS, KINDS, Json, brief, identity, kind_of

ABSENT = "absent"
FORBIDDEN_KEY = "a key that the other version forbids"
MOST_STEPS = 20_000

# Constraints that we can only compare for equality.
_OPAQUE = (*(k for k in keywords.BEYOND_TYPES if k not in keywords.CONTEXTUAL), "patternProperties")
_FEW_VALUES: dict[str, list[Json]] = {"null": [None], "boolean": [True, False]}


class Refused(NamedTuple):
    """Values at a path that one schema allows, and the other refuses or may refuse."""

    path: tuple[str, ...]
    values: str
    is_certain: bool = True
    origin: object = None
    """Where in the schemas it arises. A shared definition is one origin, however many paths lead to it."""
    is_past_limit: bool = False


class _TooIntricate(Exception):
    pass


def refused_values(source: Schema, target: Schema, *, is_input: bool) -> list[Refused]:
    """With `is_input`, keys that `source` neither lists nor invites are known never to be sent."""
    try:
        return _Comparison(target, is_input).compare(source.shape, target.shape, source.shape)
    except (_TooIntricate, SchemaError, RecursionError):
        return [Refused((), "everything, as the schemas are too intricate to compare", is_certain=False)]


def _under(step: str, found: Iterable[Refused]) -> list[Refused]:
    return [each._replace(path=(step, *each.path)) for each in found]


def _doubted(found: list[Refused]) -> list[Refused]:
    return [each._replace(is_certain=False) for each in found]


def _distance(found: list[Refused]) -> tuple[int, int]:
    """A choice that differs only in its limits is nearer than one with other types or keys."""
    return sum(not each.is_past_limit for each in found), len(found)


def _once_each(found: Iterable[Refused], question: object) -> list[Refused]:
    """Without duplicates, each at its shortest path. `question` is the origin of any that has none."""
    best: dict[object, Refused] = {}
    for each in found:
        origin = each.origin or (question, each.path, each.values)
        rival = best.get(origin)
        if rival is None or (not each.is_certain, len(each.path)) < (not rival.is_certain, len(rival.path)):
            best[origin] = each._replace(origin=origin)
    return list({each[:3]: each for each in best.values()}.values())


class _Comparison:
    def __init__(self, target: Schema, is_input: bool) -> None:
        self._is_input = is_input
        self._may_overlap = cache(partial(may_overlap, target.shapes))
        self._failed: dict[object, list[Refused]] = {}
        self._assumed: dict[object, None] = {}
        """Comparisons in progress, which are assumed to succeed, and those that relied on that."""
        self._steps = 0

    def compare(self, source: Shape, target: Shape, position: Shape) -> list[Refused]:
        """`position` is all that the source's schema allows here, in this branch and its siblings."""
        question = (source.meaning, target.meaning, position.meaning)
        if question in self._failed:
            return self._failed[question]
        if question in self._assumed or _is_plainly_within(source, target):
            return []  # a recursive type fits if all the rest of it does
        self._steps += 1
        if self._steps > MOST_STEPS or not all(variant.is_exact for variant in target.variants):
            raise _TooIntricate
        before = len(self._assumed)
        self._assumed[question] = None
        found = _once_each(self._refused(source, target, position), question[:2])
        if found:
            self._failed[question] = found
            while len(self._assumed) > before:
                self._assumed.popitem()
        return found

    def _refused(self, source: Shape, target: Shape, position: Shape) -> Iterator[Refused]:
        values: list[Json] = []
        kinds: list[str] = []
        for variant in source.variants:
            for kind in (kind for kind in KINDS if kind in variant.kinds):
                if kind not in target.kinds and not variant.choices:
                    kinds.append(kind)
                elif (few := _enumerated(variant, kind)) is not None:
                    values += few
                else:
                    yield from self._refused_of_kind(variant, target, kind, position)
        if kinds:
            is_fraction = kinds == ["number"] and "integer" in target.kinds
            yield Refused((), _describe([kind for kind in KINDS if kind in kinds]), is_past_limit=is_fraction)
        if refused := [value for value in self._not_taken(values, target) if source.fits(value)]:
            yield Refused((), clip(either(map(brief, refused)), 300))

    def _not_taken(self, values: list[Json], target: Shape) -> list[Json]:
        # A long enum is looked up, where asking the validator for each value would be quadratic.
        plain = [v for v in target.variants if v.choices and not v.unchecked and not v.every("oneOf")]
        listed = {identity(choice.value) for variant in plain for choice in variant.choices}
        distinct = {identity(value): value for value in values}
        return [value for key, value in distinct.items() if key not in listed and not target.fits(value)]

    def _refused_of_kind(self, source: Variant, target: Shape, kind: str, position: Shape) -> list[Refused]:
        of_kind = [variant for variant in target.variants if kind in variant.kinds]
        unlisted = [variant for variant in of_kind if not variant.choices]
        if not unlisted:
            listed = [choice.value for variant in of_kind for choice in variant.choices]
            return [Refused((), f"{a_kind(kind)} other than {brief(listed, 120)}")]
        candidates = [variant for variant in unlisted if not exclude_each_other(source, variant)]
        if not candidates and unlisted[1:]:
            tags = ", ".join(f"{name} {brief(value)}" for name, value in source.tags.items())
            return [Refused((), f"the choice with {tags}" if tags else "one of its choices")]
        attempts = []
        for variant in candidates or unlisted:
            attempts.append(list(self._against(source, variant, kind, position)))
            if not attempts[-1]:
                return []
        # Several choices together may cover what none covers alone.
        return _doubted(min(attempts, key=_distance)) if attempts[1:] else attempts[0]

    def _against(self, source: Variant, target: Variant, kind: str, position: Shape) -> Iterator[Refused]:
        yield from (
            Refused((), phrase, is_certain, is_past_limit=True)
            for phrase, is_certain in values_past_limits(source, target, kind)
        )
        for node in target.nodes:
            if unproven := self._unproven(node, source):
                yield Refused((), f"all that it did, as that rests on `{unproven}`", is_certain=False)
        if kind == "array":
            slots = max(source.slot_count, target.slot_count)
            for at in range(min(slots + 1, source.limits.get("maxItems", slots + 1))):
                found = self.compare(source.at_index(at), target.at_index(at), position.at_index(at))
                yield from _under("[]" if at == slots else f"[{at}]", found)
        if kind == "object":
            yield from self._refused_members(source, target, position)

    def _refused_members(self, source: Variant, target: Variant, position: Shape) -> Iterator[Refused]:
        yield from (Refused((name,), ABSENT) for name in sorted(target.required - source.required))
        own, theirs = ({name for node in side.nodes for name in node.properties} for side in (source, target))
        for name in (*position.names | source.names | target.names, None):
            if self._is_input and not position.is_open and name not in position.names:
                continue
            # Patterns are compared for equality elsewhere, so only keys that match none are left here.
            if name is None and source.every("patternProperties") and target.every("patternProperties"):
                found = self.compare(source.unmatched, target.unmatched, position.at_key(name))
            else:
                within = target.unmatched if name is None else target.at_key(name)
                found = self.compare(source.at_key(name), within, position.at_key(name))
            if found and name not in theirs and any(node.forbids_extras for node in target.nodes):
                # An added result field troubles only a caller who validates by the old schema.
                found = [Refused((), FORBIDDEN_KEY, self._is_input)]
            elif name is not None and name not in own:
                # It matters only if someone used the name while it was unlisted.
                found = [
                    each._replace(is_certain=not own and each.is_certain, origin=None) for each in found[:1]
                ]
            yield from _under("*" if name is None else name, found)

    def _unproven(self, node: Node, source: Variant) -> str | None:
        """A keyword of the node that we cannot show to hold for the source's values."""
        opaque = [k for k in _OPAQUE if k in node.keywords and keywords.says_something(k, node.keywords[k])]
        if opaque and not any(_same_opaque(other, node) for other in source.nodes):
            return opaque[0]
        is_same_choice = (are_same(other.one_of, node.one_of) for other in source.nodes)
        if node.one_of and not any(is_same_choice) and self._may_overlap(tuple(node.one_of)):
            return "oneOf"
        return next((keyword for keyword in keywords.CONTEXTUAL if keyword in node.keywords), None)


def _is_plainly_within(source: Shape, target: Shape) -> bool:
    is_same = (any(are_same(mine, theirs) for theirs in target.sources) for mine in source.sources)
    return () in target.sources or all(is_same)


def _enumerated(source: Variant, kind: str) -> list[Json] | None:
    """Every value of one kind that could fit, if they can be listed."""
    if source.choices:
        return [choice.value for choice in source.choices if kind_of(choice.value) == kind]
    return few_integers(source) if kind == "integer" else _FEW_VALUES.get(kind)


def _describe(kinds: list[str]) -> str:
    if len(kinds) >= len(ALL_KINDS) - 2:
        return "a value of another type"
    if "number" in kinds and "integer" not in kinds:
        return either("a fraction" if kind == "number" else a_kind(kind) for kind in kinds)
    return either(a_kind(kind) for kind in kinds if kind != "integer" or "number" not in kinds)


def _same_opaque(first: Node, second: Node) -> bool:
    if any(first.keywords.get(key) != second.keywords.get(key) for key in _OPAQUE):
        return False
    parts = ([*n.conditions, *n.tests, *n.patterns.values()] for n in (first, second))
    return are_same(*parts)  # equal text may still refer to definitions that differ
