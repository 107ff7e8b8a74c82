"""Turns the validator's errors into short messages, such as "expected a string, got 7"."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, TypeAlias

from jsonschema_rs import ValidationError, ValidationErrorKind

from mcp_notebook.errors import SchemaError, ValidationIssue
from mcp_notebook.masking import clip
from mcp_notebook.text.phrases import a_kind, either
from mcp_notebook.text.values import KINDS, Json, JsonObject, ValuePath, brief

MOST_ISSUES = 100
POSTPONED = "x-postponed"
"""A keyword that marks a replaced `$ref`, and holds its target. See `validation._explaining`."""

ErrorsAt: TypeAlias = Callable[[str, Json], Iterable[ValidationError]]
"""The errors of a value against the subschema at a pointer."""


def _kinds(names: Iterable[str]) -> str:
    return either(map(a_kind, sorted(set(names), key=KINDS.index)))


def _choices(values: list[Any]) -> str:
    return clip(either(brief(value) for value in values), 200) if values else "nothing"


_EXPECTED: dict[str, Callable[[JsonObject], str]] = {
    "type": lambda found: _kinds(found["types"]),
    "enum": lambda found: _choices(found["options"]),
    "const": lambda found: brief(found["expected_value"]),
    "minimum": "at least {limit}".format_map,
    "maximum": "at most {limit}".format_map,
    "exclusiveMinimum": "more than {limit}".format_map,
    "exclusiveMaximum": "less than {limit}".format_map,
    "multipleOf": "a multiple of {multiple_of}".format_map,
    "minLength": "{limit} or more characters".format_map,
    "maxLength": "{limit} or fewer characters".format_map,
    "minItems": "{limit} or more items".format_map,
    "maxItems": "{limit} or fewer items".format_map,
    "pattern": "text that matches {pattern}".format_map,
    "uniqueItems": lambda _: "no item twice",
    "falseSchema": lambda _: "nothing here",
}


def explain(errors: Iterable[ValidationError], errors_at: ErrorsAt = lambda *_: ()) -> list[ValidationIssue]:
    issues = (issue for error in errors for issue in _explain(error, (), errors_at))
    return list(dict.fromkeys(islice(issues, MOST_ISSUES)))


def _postponed(error: ValidationError) -> str | None:
    negated = error.kind.as_dict()["schema"] if error.kind.name == "not" else None
    return negated.get(POSTPONED) if isinstance(negated, dict) else None


def _explain(error: ValidationError, base: ValuePath, errors_at: ErrorsAt) -> Iterator[ValidationIssue]:
    """`base` is the path of the value that the error's own path starts from."""
    path, keyword = (*base, *error.instance_path), error.kind.name
    branches: list[list[ValidationError]] = getattr(error.kind, "context", [])
    if isinstance(error.kind, ValidationErrorKind.BacktrackLimitExceeded):
        raise SchemaError(f"The schema's pattern is too costly to try on {brief(error.instance)}.")
    if (pointer := _postponed(error)) is not None:
        for inner in errors_at(pointer, error.instance):
            yield from _explain(inner, path, errors_at)
    elif branches and all(branches):
        depth = len(error.instance_path)
        yield from _explain_union(error, path, [_Branch.of(b, depth, errors_at) for b in branches], errors_at)
    elif branches:
        yield ValidationIssue(path, "fits more than one choice, and exactly one is allowed")
    elif keyword == "required":
        yield ValidationIssue((*path, error.kind.as_dict()["property"]), "is required")
    elif keyword in ("additionalProperties", "unevaluatedProperties"):
        for name in error.kind.as_dict()["unexpected"]:
            yield ValidationIssue((*path, name), "is not allowed here")
    elif keyword in _EXPECTED:
        expected = _EXPECTED[keyword](error.kind.as_dict())
        yield ValidationIssue(path, f"expected {expected}, got {brief(error.instance)}")
    else:
        yield ValidationIssue(path, clip(error.message, 200))


class _Branch(list[tuple[ValuePath, ValidationError]]):
    """Why a value does not fit one choice of a union: each error, after its path within that value."""

    @classmethod
    def of(cls, errors: Iterable[ValidationError], depth: int, errors_at: ErrorsAt) -> "_Branch":
        branch = cls()
        for error in errors:
            within = tuple(error.instance_path[depth:])
            if not within and (pointer := _postponed(error)) is not None:
                branch += cls.of(errors_at(pointer, error.instance), 0, errors_at)
            else:
                branch.append((within, error))
        return branch

    @property
    def wanted_kinds(self) -> list[str]:
        """The types that the branch accepts, if the value has none of them."""
        mismatches = (error for within, error in self if error.kind.name == "type" and not within)
        return [name for mismatch in mismatches for name in mismatch.kind.as_dict()["types"]]

    @property
    def wrong_constants(self) -> list[tuple[ValuePath, ValidationError]]:
        return [(within, error) for within, error in self if error.kind.name in ("const", "enum")]

    @property
    def distance(self) -> tuple[int, int]:
        """How unlikely it is that this branch was meant. A wrong tag outweighs all other errors."""
        return sum(len(within) == 1 for within, _ in self.wrong_constants), len(self)


def _explain_union(
    error: ValidationError, path: ValuePath, branches: list[_Branch], errors_at: ErrorsAt
) -> Iterator[ValidationIssue]:
    """Explain the branch that the value was most likely meant for."""
    candidates = [branch for branch in branches if not branch.wanted_kinds]
    if not candidates:
        expected = _kinds(name for branch in branches for name in branch.wanted_kinds)
        yield ValidationIssue(path, f"expected {expected}, got {brief(error.instance)}")
    elif len(candidates) > 1 and (choices := _shared_choice(candidates, path)):
        yield choices
    else:
        for within, inner in min(candidates, key=lambda branch: branch.distance):
            whole = (*path, *within)
            yield from _explain(inner, whole[: len(whole) - len(inner.instance_path)], errors_at)


def _shared_choice(branches: list[_Branch], path: ValuePath) -> ValidationIssue | None:
    """One issue for all branches, when each wants its own constant at the same place."""
    found = [branch.wrong_constants[0] for branch in branches if branch.wrong_constants]
    if len(found) < len(branches) or len({within for within, _ in found}) > 1:
        return None
    details = [error.kind.as_dict() for _, error in found]
    allowed = [value for d in details for value in d.get("options", [d.get("expected_value")])]
    within, first = found[0]
    return ValidationIssue((*path, *within), f"expected {_choices(allowed)}, got {brief(first.instance)}")
