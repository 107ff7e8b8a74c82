"""A valid JSON Schema, with its shape and its validator."""

import json
import re
from functools import cached_property, partial

from mcp_notebook.errors import SchemaError, SchemaIssue, ValidationIssue
from mcp_notebook.masking import well_formed
from mcp_notebook.schema import dialects
from mcp_notebook.schema.dialects import Dialect
from mcp_notebook.schema.explain import explain
from mcp_notebook.schema.node import Node
from mcp_notebook.schema.reader import DEEPEST_SCHEMA, Malformed, Reader, issue_at
from mcp_notebook.schema.repair import repaired
from mcp_notebook.schema.shape import Shape, Shapes
from mcp_notebook.schema.validation import Validator, is_quick
from mcp_notebook.schema.validation_process import PROCESS, TookTooLong
from mcp_notebook.text.values import ALL_KINDS, Json, brief, pointer_to

LARGEST_SCHEMA = 2_000_000
MOST_REFERENCED = 2_000

_STRICT_JSON = json.JSONEncoder(allow_nan=False, check_circular=False)
_TOO_DEEP = f"is nested more than {DEEPEST_SCHEMA} levels deep"


class Schema:
    """A well-formed schema whose references all lead somewhere. Anything else raises `Malformed`."""

    def __init__(self, document: Json) -> None:
        if "\\ud" in _serialise(document):  # a description cut short in JavaScript can end in half an emoji
            document = json.loads(well_formed(json.dumps(document, ensure_ascii=False)))
        self.repairs: list[SchemaIssue] = []
        """The mistakes that were repaired in `document`."""
        try:
            self.dialect = _dialect_of(document)
        except Malformed:
            document = repaired(document, self.repairs)
            self.dialect = _dialect_of(document)
        self.document = document
        self._reader = Reader(document, self.dialect, partial(_check_part, self.dialect))
        self.root = self._reader.root
        self.nodes = self.root.reachable()
        if broken := [self._reader.broken[node] for node in self.nodes if node in self._reader.broken]:
            raise Malformed(*(issue for error in broken for issue in error.issues))
        targets = {node.ref for node in self.nodes if node.ref}
        if len(targets) > MOST_REFERENCED:
            raise Malformed(issue_at("", f"refers to more than {MOST_REFERENCED:,} definitions"))
        self.has_references = bool(targets)
        if targets:
            _refuse_endless_chains(self.nodes)
        self.shapes = Shapes(len(self.nodes), self.accepts)
        self._gave_up: TookTooLong | None = None

    @property
    def kinds(self) -> frozenset[str]:
        """Arguments are objects, so a root that lists properties need not say that it is one."""
        is_object = self.root.properties and self.root.kinds == ALL_KINDS
        return frozenset({"object"}) if is_object else self.root.kinds

    @cached_property
    def shape(self) -> Shape:
        return self._root_among(self.shapes)

    def unkept_shape(self) -> Shape:
        """As `shape`, but made anew, so that it and the shapes within it are freed after use."""
        return self._root_among(Shapes(len(self.nodes), self.accepts))

    def _root_among(self, shapes: Shapes) -> Shape:
        return shapes.any_of([(self.root,)], self.kinds)

    def validation_issues(self, value: Json) -> list[ValidationIssue]:
        """Why the value does not fit; empty if it does. Raises `SchemaError` if that cannot be told."""
        return (
            self._validator.validation_issues(value)
            if self._is_quick
            else PROCESS.validation_issues(self._validator, value)
        )

    def accepts(self, node: Node, value: Json) -> bool:
        """Whether the value fits one subschema. Raises `SchemaError` if that cannot be told."""
        if self._is_quick:
            return self._validator.accepts(node.pointer, value)
        if self._gave_up:  # or a schema with a hundred defaults would take a hundred times as long
            raise SchemaError(str(self._gave_up))
        try:
            return PROCESS.accepts(self._validator, node.pointer, value)
        except TookTooLong as error:
            self._gave_up = error
            raise

    @cached_property
    def _is_quick(self) -> bool:
        return is_quick(self.root)

    @cached_property
    def _validator(self) -> Validator:
        return Validator.of(self.document, self.dialect, self._reader)


def _serialise(document: Json) -> str:
    try:
        text = _STRICT_JSON.encode(document)
    except RecursionError as error:
        raise Malformed(issue_at("", _TOO_DEEP)) from error
    except (TypeError, ValueError) as error:
        raise Malformed(issue_at("", f"is not JSON: {error}")) from error
    if len(text) > LARGEST_SCHEMA:
        raise Malformed(issue_at("", f"is {len(text):,} bytes, over the limit of {LARGEST_SCHEMA:,}"))
    return text


def _dialect_of(document: Json) -> Dialect:
    if not isinstance(document, dict | bool):
        raise Malformed(issue_at("", f"expected a schema, got {brief(document)}"))
    candidates: tuple[Dialect, ...] = dialects.UNDECLARED
    if isinstance(document, dict) and "$schema" in document:
        declared = dialects.declared_by(document["$schema"])
        if declared is None:
            known = ", ".join(dialect.name for dialect in dialects.DIALECTS)
            named = brief(document["$schema"], 120)
            raise Malformed(issue_at("/$schema", f"{named} is an unknown dialect. Use one of {known}"))
        candidates = (declared,)
    found = []
    for dialect in candidates:
        found.append(_metaschema_issues(document, dialect))
        if not found[-1]:
            return dialect
    raise Malformed(*found[0])


def _check_part(dialect: Dialect, part: Json, pointer: str) -> None:
    if not isinstance(part, bool) and (issues := _metaschema_issues(part, dialect)):
        raise Malformed(*(issue_at(pointer + issue.pointer, issue.message) for issue in issues))


def _metaschema_issues(document: Json, dialect: Dialect) -> list[SchemaIssue]:
    metaschema = dialects.metaschema(dialect)
    try:
        issues = [] if metaschema.is_valid(document) else explain(metaschema.iter_errors(document))
    except ValueError as error:
        is_too_deep = re.search("recursion", str(error), re.IGNORECASE)
        return [issue_at("", _TOO_DEEP if is_too_deep else f"is not JSON: {error}")]
    return [issue_at(pointer_to(issue.path), issue.message) for issue in issues]


def _refuse_endless_chains(nodes: list[Node]) -> None:
    """A reference may lead back to where it stands only through a property or an item."""
    heights: dict[Node, int] = {}

    def height(node: Node, trail: tuple[Node, ...]) -> int:
        if node in trail:
            cause = "refers back to itself without passing through a property or an item"
            raise Malformed(issue_at(trail[-1].pointer, cause))
        if node not in heights and len(trail) <= DEEPEST_SCHEMA:
            heights[node] = 1 + max((height(other, (*trail, node)) for other in node.alongside), default=0)
        if heights.get(node, DEEPEST_SCHEMA + 1) > DEEPEST_SCHEMA:
            cause = f"chains more than {DEEPEST_SCHEMA} references and combinations"
            raise Malformed(issue_at(node.pointer, cause))
        return heights[node]

    for node in nodes:
        if not node.is_leaf:
            height(node, ())
