"""Validation by `jsonschema-rs`, whose calls cannot be interrupted.

So a schema is checked in this process only if that is sure to be quick. Any other is checked by
`validation_process.py`, in a process that can be ended.
"""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from urllib.parse import quote

import jsonschema_rs

from mcp_notebook.errors import SchemaError, ValidationIssue
from mcp_notebook.schema import keywords
from mcp_notebook.schema.dialects import Dialect
from mcp_notebook.schema.explain import POSTPONED, explain
from mcp_notebook.schema.node import Node
from mcp_notebook.schema.patterns import compiles, is_linear
from mcp_notebook.schema.reader import Reader
from mcp_notebook.text.values import Json, value_at

MOST_EFFORT = 100
"""How many subschemas may apply to one part of a value, for a check to count as quick."""

_OWN_URI = "urn:mcp-notebook:schema"
_DEEPEST_MEASURED = 100


def is_quick(root: Node) -> bool:
    """Whether checking any value takes time in proportion to its size."""
    return _effort(root, {}, 0) <= MOST_EFFORT


def _effort(node: Node, known: dict[Node, float], depth: int) -> float:
    if node not in known:
        known[node] = math.inf  # set first, so that a recursive schema counts as slow
        patterns = [*node.patterns, *([node.keywords["pattern"]] if "pattern" in node.keywords else [])]
        is_unbounded = any(keyword in node.keywords for keyword in keywords.CONTEXTUAL)
        if depth < _DEEPEST_MEASURED and not is_unbounded and all(map(is_linear, patterns)):
            # All of `together` may apply to one value, but only one of `apart`.
            together = [*node.alongside, *node.patterns.values(), *node.tests]
            apart = [*node.properties.values(), *node.slots, *filter(None, (node.extra, node.items))]
            own = 1 + (len(node.values or ()) + len(node.mentioned)) / 100
            known[node] = own + sum(_effort(other, known, depth + 1) for other in together)
            known[node] += max((_effort(inner, known, depth + 1) for inner in apart), default=0)
    return known[node]


class Validator:
    """Made of text and pointers only, so that it can be sent to another process."""

    def __init__(self, text: str, postponed: tuple[tuple[str, str], ...]) -> None:
        self.text = text
        self.postponed = postponed
        """The references whose issues are explained only if they matter: where each is, and leads."""
        self._compiled: dict[tuple[str, bool], jsonschema_rs.Validator] = {}

    @classmethod
    def of(cls, document: Json, dialect: Dialect, reader: Reader) -> Validator:
        """From a copy of the document, adjusted so that the library reads it as we do."""
        copy = json.loads(json.dumps(document))
        nodes = list(reader.nodes.values())
        for node in nodes[::-1]:  # children before their parents
            if not _NEED_CARE.isdisjoint(node.keywords):
                _adapt(value_at(copy, node.pointer), node, node in reader.broken)
        if isinstance(copy, dict):
            copy["$schema"] = dialect.uri
        known: dict[Node, float] = {}
        # `unevaluatedProperties` looks through a reference, but not through what stands in for one.
        can_postpone = not any(key in node.keywords for node in nodes for key in keywords.UNEVALUATED)
        postponed = tuple(
            (node.pointer, node.ref.pointer)
            for node in (nodes if can_postpone else ())
            if node.ref and _effort(node.ref, known, 0) > MOST_EFFORT and not node.hides_siblings
        )
        return cls(json.dumps(copy), postponed)

    def accepts(self, pointer: str, value: Json) -> bool:
        with _as_schema_error():
            return self._at(pointer, explains=False).is_valid(value)

    def validation_issues(self, value: Json) -> list[ValidationIssue]:
        def errors_at(pointer: str, part: Json) -> Iterator[jsonschema_rs.ValidationError]:
            return self._at(pointer, explains=True).iter_errors(part)

        if self.accepts("", value):
            return []
        with _as_schema_error():
            return explain(errors_at("", value), errors_at) or [
                ValidationIssue((), "does not fit the schema")
            ]

    def _at(self, pointer: str, *, explains: bool) -> jsonschema_rs.Validator:
        key = (pointer, explains and bool(self.postponed))
        if key not in self._compiled:
            document = self._explaining if key[1] else self._document
            reference = {"$ref": f"{_OWN_URI}#{quote(pointer, errors='replace')}"}
            self._compiled[key] = jsonschema_rs.validator_for(
                reference if pointer else document,
                registry=jsonschema_rs.Registry([(_OWN_URI, document)]) if pointer else None,
                offline=True,
                validate_formats=False,
            )
        return self._compiled[key]

    @cached_property
    def _document(self) -> Json:
        return json.loads(self.text)

    @cached_property
    def _explaining(self) -> Json:
        """The library gathers the errors of every branch of a union, which in a recursive one multiply.

        Under `not` it asks only whether a value fits. So `not not $ref` means the same as the reference,
        and fails with one error, which `explain` looks into if its branch is the one that was meant.
        """
        document = json.loads(self.text)
        for pointer, target in self.postponed:
            holder = value_at(document, pointer)
            twice_negated = {"not": {"not": {"$ref": holder.pop("$ref")}, POSTPONED: target}}
            holder["allOf"] = [*holder.get("allOf", ()), twice_negated]
        return document


@contextmanager
def _as_schema_error() -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, RecursionError, jsonschema_rs.ReferencingError) as error:
        if isinstance(error, SchemaError):
            raise
        raise SchemaError(
            f"The schema cannot check this value: {getattr(error, 'message', error)}"
        ) from error


_NEED_CARE = frozenset({"$ref", "nullable", "pattern", "patternProperties"})


def _adapt(raw: Json, node: Node, is_broken: bool) -> None:
    if is_broken:
        del raw["$ref"]
    if raw.get("nullable") is True and "type" in node.keywords:
        raw["type"] = sorted(node.declared_kinds)
    # A pattern that only JavaScript can read is left to the server.
    if "pattern" in node.keywords and not compiles(raw["pattern"]):
        del raw["pattern"]
    if not all(map(compiles, node.patterns)):
        raw["patternProperties"] = {p: s for p, s in raw["patternProperties"].items() if compiles(p)}
        raw.pop("additionalProperties", None)
