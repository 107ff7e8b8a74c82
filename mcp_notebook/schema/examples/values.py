"""A value that fits a shape, as a person might give it."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import chain, combinations, islice

from mcp_notebook.errors import SchemaError
from mcp_notebook.schema.examples.patterns import strings_matching
from mcp_notebook.schema.examples.strings import strings_for
from mcp_notebook.schema.shape import Shape, Variant
from mcp_notebook.text.values import Json, JsonObject, brief, canonical, identity
from mcp_notebook.text.words import singular_words

MOST_ITEMS = 1_000
_LARGEST_LIST = 100_000
_MOST_TRIES = 3_000
_MOST_COMBINATIONS = 40
_DEEPEST = 40
_UNLIKELY_NUMBER = 987_654
_NUMBERS = {
    **dict.fromkeys(("limit", "count", "size", "max", "result"), 10),
    **dict.fromkeys(("offset", "skip", "index"), 0),
    **dict.fromkeys(("latitude", "lat"), 48.86),
    **dict.fromkeys(("longitude", "lon", "lng"), 2.35),
    "height": 600,
    "width": 800,
    "year": 2025,
}


class NoExample(SchemaError):
    """No value was found for the part of the schema at `pointer`."""

    def __init__(self, shape: Shape, name: str) -> None:
        self.name, self.pointer = name, shape.pointer or ""
        rules = [f"{key}: {brief(limit)}" for v in shape.variants[:3] for key, limit in v.limits.items()]
        rules += [keyword for variant in shape.variants[:3] for keyword in variant.unchecked]
        cause = f"no value was found that fits {', '.join(dict.fromkeys(rules)) or 'it'}"
        where = f"{name} (at {self.pointer})" if name and self.pointer else name or "the whole"
        super().__init__(f"For {where}, {cause if shape.variants else 'the schema allows no value'}.")


class Examples:
    """One search, with a bound on its work. `context` is prose about the whole, such as a tool's."""

    def __init__(self, seed: int = 0, context: str = "") -> None:
        self._seed = seed
        self._context = context
        self._tries = 0
        self._within: list[Shape] = []
        self._defeat: NoExample | None = None

    def one(self, shape: Shape, name: str = "") -> Json:
        """Raises `NoExample`, which names the innermost part that has none."""
        self._defeat = None
        for value in self.some(shape, name, 1):
            return value
        raise self._defeat or NoExample(shape, name)

    def some(self, shape: Shape, name: str, count: int) -> list[Json]:
        """Up to `count` different values, the likeliest first. The validator has accepted each."""
        if shape in self._within or len(self._within) > _DEEPEST:
            return []
        found: dict[object, Json] = {}
        self._within.append(shape)
        try:
            for value in self._candidates(shape, name, count):
                self._tries += 1
                if identity(value) not in found and shape.fits(value):
                    found[identity(value)] = value
                if len(found) >= count or self._tries > _MOST_TRIES:
                    break
        finally:
            self._within.pop()
        return list(found.values())

    def _candidates(self, shape: Shape, name: str, count: int) -> Iterator[Json]:
        if self._tries > _MOST_TRIES:
            return
        yield from _stated_values(shape)
        for variant in shape.stated:
            self._tries += 1
            try:
                yield from self.of_variant(variant, name, shape.description, count)
            except NoExample as defeat:
                self._defeat = defeat

    def of_variant(
        self, variant: Variant, name: str = "", description: str = "", count: int = 1
    ) -> Iterator[Json]:
        """Values of the variant's type, which the schema may yet refuse. Raises `NoExample` for a part."""
        match variant.type:
            case "choice":
                yield from (choice.value for choice in variant.choices)
            case "null":
                yield None
            case "boolean":
                yield from (False, True)
            case "integer" | "number":
                yield from _numbers(variant, name)
            case "array":
                yield from self._arrays(variant, name)
            case "object":
                yield from self._objects(variant)
            case "string":
                yield from strings_for(variant, name, description, self._context, self._seed, count)
                numbers = () if variant.limits.get("format") else range(2, count + 5)
                yield from (f"example {number}" for number in numbers)
            case _:
                yield from strings_for(variant, name, description, self._context, self._seed, count)
                yield from (1, True, {}, [], None)

    def _arrays(self, variant: Variant, name: str) -> Iterator[list[Json]]:
        fewest = variant.limits.get("minItems", 0)
        usual = max(fewest, len(variant.slots), 1 if variant.items else 0)
        for length in dict.fromkeys((usual, fewest)):
            try:
                items = self.array(variant, name, length)
            except NoExample:
                if length == fewest:
                    raise
                continue
            yield items
            for wanted in variant.tested("contains"):
                for item in self.some(wanted, name, 1):
                    found = repeated(item, int(max([1, *variant.every("minContains")])))
                    yield from (items[: -len(found)] + found, items + found)

    def array(self, variant: Variant, name: str, length: int) -> list[Json]:
        """It is shorter than `length` if the schema allows no more, or that is very long."""
        items = [self.one(slot, name) for slot in variant.slots[:length]]
        missing = min(length, MOST_ITEMS) - len(items)
        if missing <= 0 or not variant.items:
            return items
        if missing > 1 and variant.limits.get("uniqueItems"):
            return items + self.some(variant.items, name, missing)
        return items + repeated(self.one(variant.items, name), missing)

    def _objects(self, variant: Variant) -> Iterator[JsonObject]:
        required = {f.name: self.one(f.shape, f.name) for f in variant.fields if f.required}
        optional = [f.name for f in variant.fields if not f.required]
        shown = [name for name in optional if _examples(variant.at_key(name))]
        if not (required or shown):  # an empty object would show nothing of how it is used
            stated = [f.name for f in variant.fields if _stated_values(f.shape) or f.shape.choices]
            shown = (stated or (optional if self._within[1:] else []))[:1]
        # A rule such as `dependentRequired` or `if` may ask for fields that are otherwise optional.
        few = chain.from_iterable(combinations(optional, size) for size in (1, 2))
        wanted = variant.limits.get("minProperties", 0) - len(required)
        others = [f"key{number + 1}" for number in range(min(wanted, MOST_ITEMS))]
        enough = (optional + (self._keys(variant) + others if variant.other else []))[: max(wanted, 0)]
        for names in (shown, (), enough, *islice(few, _MOST_COMBINATIONS), optional):
            yield required | self._fields(variant, names)
        for field in variant.fields:
            if field.required:
                yield from (required | {field.name: v} for v in self.some(field.shape, field.name, 4)[1:])

    def _keys(self, variant: Variant) -> list[str]:
        """Keys that `propertyNames` or `patternProperties` asks for."""
        named = (key for shape in variant.tested("propertyNames") for key in self.some(shape, "", 4))
        patterns = (pattern for each in variant.every("patternProperties") for pattern in each)
        matching = (key for pattern in patterns for key in strings_matching(pattern, 1, self._seed))
        return list(dict.fromkeys(key for key in chain(named, matching) if isinstance(key, str)))

    def _fields(self, variant: Variant, names: Sequence[str]) -> JsonObject:
        return {name: value for name in names for value in self.some(variant.at_key(name), name, 1)}


def repeated(item: Json, count: int) -> list[Json]:
    """Fewer if that would be too large, as lists of long lists soon are."""
    return [item] * min(count, MOST_ITEMS, max(_LARGEST_LIST // len(canonical(item)), 1))


def _examples(shape: Shape) -> list[Json]:
    examples = shape.annotations.get("examples")
    return examples if isinstance(examples, list) else []


def _stated_values(shape: Shape) -> list[Json]:
    """The schema's own examples and default. A default of null says only that there is none."""
    default = shape.annotations.get("default")
    return [*_examples(shape), *([] if default is None else [default])]


def is_enumerated(shape: Shape) -> bool:
    """Whether the schema leaves only a few values to choose from, so that none need be invented."""
    return bool(shape.choices) or shape.kinds - {"null"} == {"boolean"}


def bounds_of(variant: Variant) -> tuple[float | None, float | None]:
    """The least and the greatest number that fit, or for an exclusive bound, one close to it."""
    step = _step(variant)

    def inside(sign: int, inclusive: str, exclusive: str) -> float | None:
        bound = variant.limits.get(inclusive, variant.limits.get(exclusive))
        if bound is None:
            return None
        exact, is_exclusive = sign * Fraction(str(bound)), exclusive in variant.limits
        if step is None:
            return _plain(sign * (exact + Fraction(is_exclusive, 1000)))
        return _plain(sign * step * (exact // step + 1 if is_exclusive else math.ceil(exact / step)))

    return inside(1, "minimum", "exclusiveMinimum"), inside(-1, "maximum", "exclusiveMaximum")


def is_quantity(name: str) -> bool:
    """As `limit` and `page_size` are, which do not stand for something that has to exist."""
    return "".join(singular_words(name)[-1:]) in _NUMBERS


def unlikely_numbers(shape: Shape) -> Iterator[float]:
    """Numbers inside the bounds, that are probably nothing's id."""
    for variant in (each for each in shape.stated if each.type in ("integer", "number")):
        step, (least, greatest) = _step(variant) or Fraction(1), bounds_of(variant)
        low = Fraction(str(least or 0))
        number = max(low, Fraction(0)) + _UNLIKELY_NUMBER
        if greatest is not None and number >= greatest:
            high = Fraction(str(greatest))
            number = high - max(abs(high - low) / 8, step)
        yield _plain(number // step * step)


def _step(variant: Variant) -> Fraction | None:
    """What every number that fits is a multiple of."""
    steps = [Fraction(str(each)) for each in variant.every("multipleOf")]
    steps += [Fraction(1)] * (variant.type == "integer")
    if not steps:
        return None
    return Fraction(math.lcm(*(s.numerator for s in steps)), math.gcd(*(s.denominator for s in steps)))


def _plain(number: Fraction) -> float:
    return int(number) if number.denominator == 1 else float(number)


def _numbers(variant: Variant, name: str) -> Iterator[float]:
    yield from (_NUMBERS[word] for word in singular_words(name)[::-1] if word in _NUMBERS)
    step, (least, greatest) = _step(variant) or Fraction(1), bounds_of(variant)
    start = step if least is None else max(step, Fraction(str(least)))
    start = start if greatest is None else min(start, Fraction(str(greatest)))
    yield from (_plain(start + step * count) for count in (0, 1, 2))
    if least is not None and greatest is not None:
        with suppress(OverflowError):
            yield least / 2 + greatest / 2
    yield from (_plain(start + step * count) for count in (*range(3, 30), *range(-1, -30, -1)))
    yield 0.5
