"""Chooses a tool's arguments: from what was given, then from earlier results, then from examples."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import islice, product
from random import Random
from typing import NamedTuple

from mcp_notebook.catalog.arguments import prepare
from mcp_notebook.catalog.examples import example_arguments
from mcp_notebook.catalog.tool import Tool
from mcp_notebook.errors import SchemaError
from mcp_notebook.masking import is_sensitive
from mcp_notebook.probing.given import Given
from mcp_notebook.probing.seen import Seen
from mcp_notebook.schema.examples.edges import edges_of
from mcp_notebook.schema.examples.values import Examples, is_enumerated, is_quantity, unlikely_numbers
from mcp_notebook.schema.shape import Shape
from mcp_notebook.text.values import Json, JsonObject, canonical

_MOST_CHOICES = 6
_MOST_COMBINATIONS = 2_000
_BEFORE_EXAMPLES = 4
_LARGE_NUMBER = 1_000


class Origin(IntEnum):
    GIVEN = 0
    RESULT = 1
    SCHEMA = 2
    """One of the values that the schema lists."""
    BARE_KEY = 3
    """From a result that has the same key, but for another kind of thing."""
    RESEMBLANCE = 4
    INVENTED = 5

    @property
    def is_guess(self) -> bool:
        """Whether a tool may well refuse it and still be sound."""
        return self >= Origin.BARE_KEY


class Choice(NamedTuple):
    value: Json
    origin: Origin


@dataclass(frozen=True, slots=True)
class Plan:
    """The arguments of one call."""

    choices: Mapping[str, Choice] = field(default_factory=dict)
    edge: str | None = None
    """The parameter that is at a limit, or left out."""

    @property
    def arguments(self) -> JsonObject:
        return {name: choice.value for name, choice in self.choices.items()}

    @property
    def key(self) -> str:
        return canonical(self.arguments)

    @property
    def guessed(self) -> list[str]:
        return [name for name, choice in self.choices.items() if choice.origin.is_guess]

    def setting(self, name: str, choice: Choice, edge: str | None = None) -> "Plan":
        return Plan({**self.choices, name: choice}, edge)

    def without(self, name: str, edge: str | None = None) -> "Plan":
        return Plan({key: choice for key, choice in self.choices.items() if key != name}, edge)


class Planner:
    """Every plan that it yields is valid."""

    def __init__(self, tool: Tool, given: Mapping[str, Given], seen: Seen, seed: int) -> None:
        self._tool = tool
        self._seen = seen
        self._seed = seed
        self.given = given
        self.replaceable: set[str] = set()
        """The given values that may make way for others."""
        self.needed = list(dict.fromkeys([*self._required(), *given]))

    def _required(self) -> list[str]:
        """Those of an example that it cannot do without, which a union or a condition may decide."""
        try:
            needed = example_arguments(self._tool, self._seed)
        except SchemaError:
            return [each.name for each in self._tool.parameters if each.required]
        needed |= {name: each.value for name, each in self.given.items()}
        for name in [name for name in needed if name not in self.given]:
            rest = {key: value for key, value in needed.items() if key != name}
            needed = rest if self._fits(rest) else needed
        return list(needed)

    def _fits(self, arguments: JsonObject) -> bool:
        return not prepare(self._tool, arguments, validate=True, respell=False)[1]

    def is_valid(self, plan: Plan) -> bool:
        return self._fits(plan.arguments)

    def _random(self, name: str) -> Random:
        return Random(f"{self._seed} {self._tool.name} {name}")

    def choices(self, name: str) -> list[Choice]:
        """The best first."""
        given = [Choice(self.given[name].value, Origin.GIVEN)] if name in self.given else []
        if given and name not in self.replaceable:
            return given
        shape = self._tool.arguments.at_key(name)
        is_listed = is_enumerated(shape)
        found = given + ([] if is_listed or is_sensitive(name) else self._from_results(name, shape))
        made = [] if given else self._examples().some(shape, name, _MOST_CHOICES if is_listed else 2)
        if is_listed and self._seed:
            self._random(name).shuffle(made)
        origin = Origin.SCHEMA if is_listed else Origin.INVENTED
        # Not after them all, or a tool's tries could run out before any example had one.
        found[_BEFORE_EXAMPLES:_BEFORE_EXAMPLES] = [Choice(value, origin) for value in made]
        distinct: dict[str, Choice] = {}
        for choice in found:
            distinct.setdefault(canonical(choice.value), choice)
        return list(distinct.values())

    def _examples(self) -> Examples:
        return Examples(self._seed, self._tool.description)

    def _from_results(self, name: str, shape: Shape) -> list[Choice]:
        found = list(self._seen.named_for(self._tool.name, name))
        named = list(_fitted((value for value, _ in found), shape))
        sure = list(_fitted((value for value, is_bare in found if not is_bare), shape))
        self._random(name).shuffle(named)
        # A tool that writes must not be handed a real file just because its name looked like a path.
        resembling = self._seen.resembling(name) if self._tool.hint("readOnlyHint") else ()
        similar = [value for value in _fitted(resembling, shape) if value not in named]
        return [
            *(
                Choice(value, Origin.RESULT if value in sure else Origin.BARE_KEY)
                for value in named[:_MOST_CHOICES]
            ),
            *(Choice(value, Origin.RESEMBLANCE) for value in similar[:_MOST_CHOICES]),
        ]

    def count_unknown(self) -> int:
        """How many of the parameters that it needs would have to be guessed."""
        shape = self._tool.arguments
        open_ones = (n for n in self.needed if n not in self.given and not is_enumerated(shape.at_key(n)))
        return sum(next(self._seen.named_for(self._tool.name, name), None) is None for name in open_ones)

    def ordinary(self) -> Iterator[Plan]:
        """With the parameters that it needs, the likeliest to succeed first."""
        choices = [list(enumerate(self.choices(name))) for name in self.needed]
        ranked = sorted(
            islice(product(*choices), _MOST_COMBINATIONS), key=lambda row: sum(rank for rank, _ in row)
        )
        plans = [
            Plan({name: each for name, (_, each) in zip(self.needed, row, strict=True)}) for row in ranked
        ]
        yield from filter(self.is_valid, plans)
        with suppress(SchemaError):  # its parts agree with each other, which those above may not
            whole = example_arguments(self._tool, self._seed)
            choice = {name: Choice(value, Origin.INVENTED) for name, value in whole.items()}
            given = {name: Choice(each.value, Origin.GIVEN) for name, each in self.given.items()}
            if not any(map(self.is_valid, plans)):
                yield from filter(self.is_valid, [Plan(choice | given)])

    def with_one_more(self, plan: Plan, origins: Iterable[Origin]) -> Iterator[Plan]:
        """The plan with each optional parameter in turn, where that has a value of such an origin."""
        names, wanted = (
            [name for name in self._tool.arguments.names if name not in plan.choices],
            set(origins),
        )
        self._random("").shuffle(names)
        for name in names:
            default = self._tool.arguments.at_key(name).annotations.get("default")
            usable = (each for each in self.choices(name) if each.origin in wanted and each.value != default)
            yield from filter(self.is_valid, (plan.setting(name, each) for each in islice(usable, 1)))

    def edges(self, plan: Plan) -> Iterator[Plan]:
        """The plan with one parameter left out, or at a limit. The parameters take turns.

        What was given to a tool that writes stays as it is: it may be `dry_run`, or the thing to delete.
        """
        fixed = () if self._tool.hint("readOnlyHint") else self.given
        columns = []
        for name in (name for name in self._tool.arguments.names if name not in fixed):
            shape = self._tool.arguments.at_key(name)
            chosen = plan.choices.get(name)
            usual = [chosen.value] if chosen else self._examples().some(shape, name, 1) or [None]
            values = edges_of(shape, name, usual[0])
            changed = [plan.setting(name, Choice(value, Origin.SCHEMA), name) for value in values]
            columns.append([plan.without(name, name), *changed])
        for turn in range(max(map(len, columns), default=0)):
            yield from filter(self.is_valid, (column[turn] for column in columns if turn < len(column)))

    def control(self, plan: Plan, usual: Plan) -> Plan | None:
        """The same call with an invented value that is at no limit.

        If the tool refuses that in the same words, it takes only values that exist: the limit was no cause.
        """
        name = plan.edge
        if name is None or name not in plan.choices or plan.choices[name].value is None:
            return None
        shape, before = self._tool.arguments.at_key(name), usual.choices.get(name)
        values = self._examples().some(shape, name, 1)
        if is_enumerated(shape):
            return None
        edge = plan.choices[name].value
        is_large = isinstance(edge, int | float) and abs(edge) > _LARGE_NUMBER
        if (is_large or (before and before.origin != Origin.INVENTED)) and not is_quantity(name):
            values = [*unlikely_numbers(shape), *values]  # an example may exist by chance, as issue 1 does
        plans = (plan.setting(name, Choice(value, Origin.INVENTED), name) for value in values)
        return next((each for each in plans if self.is_valid(each) and each.key != plan.key), None)


def _fitted(values: Iterable[Json], shape: Shape) -> Iterator[Json]:
    """Each as the shape takes it: as it is, in a list, or a number as text."""
    for value in dict.fromkeys(values):
        forms = (value, [value], *([] if isinstance(value, str) else [str(value)]))
        yield from islice(filter(shape.fits, forms), 1)
