"""Turns a JSON Schema document into linked nodes, following references within it."""

from collections.abc import Callable
from urllib.parse import unquote, urldefrag, urljoin

from mcp_notebook.errors import SchemaIssue
from mcp_notebook.schema.dialects import Dialect
from mcp_notebook.schema.keywords import (
    ANNOTATIONS,
    CONDITIONS,
    CONSTRAINTS,
    DEFINITIONS,
    DEPENDENT,
    IDENTIFIERS,
    SUBSCHEMAS,
    TESTS,
)
from mcp_notebook.schema.node import Node
from mcp_notebook.text.values import Json, JsonObject, brief, escape_step, pointer_to, steps_of, value_at

DEEPEST_SCHEMA = 64

_BESIDE_A_REFERENCE = ANNOTATIONS | {"$ref"}
_BY_NAME = {"properties": "properties", "patternProperties": "patterns"}
_LISTED = {"prefixItems": "slots", "allOf": "all_of", "anyOf": "any_of", "oneOf": "one_of"}
_CHECKED_ONLY = frozenset({*CONDITIONS, *DEPENDENT, *TESTS})
_NAMING = IDENTIFIERS | {"$ref"}
_NO_BASE = "https://schema.invalid/"


def issue_at(pointer: str, message: str) -> SchemaIssue:
    """A schema does not know its tool, so `Tool.read` fills that in."""
    return SchemaIssue("", pointer, message)


class Malformed(Exception):
    """The schema cannot be used, for each of these `issues`."""

    def __init__(self, *issues: SchemaIssue) -> None:
        super().__init__("; ".join(f"{issue.pointer} {issue.message}".strip() for issue in issues))
        self.issues = issues


def _absolute(base: str, reference: str) -> tuple[str, str]:
    """The document that a reference names, and the fragment within it."""
    if reference.startswith("#"):
        return base, reference[1:]
    try:
        document, fragment = urldefrag(urljoin(base, reference))
    except ValueError:
        return reference, ""
    return document, fragment


class Reader:
    """Reads one document. `check` is asked about any part that the metaschema did not reach."""

    def __init__(self, document: Json, dialect: Dialect, check: Callable[[Json, str], None]):
        self._document = document
        self._dialect = dialect
        self._check = check
        self._resources: dict[str, str] = {_NO_BASE: ""}
        self._anchors: dict[tuple[str, str], str] = {}
        self._references: list[tuple[Node, str]] = []
        self.nodes: dict[str, Node] = {}
        self.broken: dict[Node, Malformed] = {}
        """References that lead nowhere. They matter only where a value can reach them."""
        self.root = self._read(document, "", _NO_BASE, 0)
        for node, base in self._references:  # grows, as targets outside the usual places are read
            try:
                node.ref = self._follow(node, base)
            except Malformed as error:
                self.broken[node] = error

    def _read(self, raw: Json, pointer: str, base: str, depth: int) -> Node:
        if depth > DEEPEST_SCHEMA:
            top = pointer_to(steps_of(pointer)[:4])
            raise Malformed(issue_at(top, f"is nested more than {DEEPEST_SCHEMA} levels deep"))
        if pointer in self.nodes:
            return self.nodes[pointer]
        if not isinstance(raw, dict):
            node = self.nodes[pointer] = Node(pointer, {}, is_false=raw is False)
            return node
        keywords = raw
        if "$ref" in raw and self._dialect.ref_hides_siblings:
            keywords = {key: value for key, value in raw.items() if key in _BESIDE_A_REFERENCE}
        elif not self._dialect.ignored.isdisjoint(raw):
            keywords = {k: v for k, v in raw.items() if k not in self._dialect.ignored}
        node = self.nodes[pointer] = Node(pointer, keywords)
        if "$ref" in raw and self._dialect.ref_hides_siblings:
            node.hides_siblings = len(CONSTRAINTS.intersection(raw)) > 1
        if not _NAMING.isdisjoint(keywords):
            base = self._register(node, base)
        if not SUBSCHEMAS.isdisjoint(raw):
            self._read_within(node, raw, base, depth + 1)
        return node

    def _read_within(self, node: Node, raw: JsonObject, base: str, depth: int) -> None:
        def read(sub: Json, keyword: str, step: str | int | None = None) -> Node:
            pointer = f"{node.pointer}/{keyword}" + ("" if step is None else f"/{escape_step(step)}")
            return self._read(sub, pointer, base, depth)

        _link(node, read)
        for keyword in DEFINITIONS:
            if isinstance(definitions := raw.get(keyword), dict):
                unchecked = keyword == "$defs" and self._dialect.ref_hides_siblings
                for name, sub in definitions.items():
                    if unchecked:
                        self._check(sub, pointer_to((keyword, name), node.pointer))
                    read(sub, keyword, name)

    def _register(self, node: Node, base: str) -> str:
        """Record the names by which references can find this node, and return its base URI."""
        keywords = node.keywords
        if isinstance(identity := keywords.get(self._dialect.id_keyword), str):
            base, anchor = _absolute(base, identity)
            self._resources.setdefault(base, node.pointer)
            if anchor:
                self._anchors[base, anchor] = node.pointer
        for keyword in ("$anchor", "$dynamicAnchor"):
            if keyword in keywords:
                self._anchors[base, keywords[keyword]] = node.pointer
        if "$ref" in keywords:
            node.is_leaf = False
            self._references.append((node, base))
        return base

    def _follow(self, node: Node, base: str) -> Node:
        reference, here = node.keywords["$ref"], f"{node.pointer}/$ref"
        if not isinstance(reference, str):
            raise Malformed(issue_at(here, f"expected a string, got {brief(reference)}"))
        document, fragment = _absolute(base, reference)
        if document not in self._resources:
            cause = "points outside the schema, and is never fetched. Inline it under $defs"
            raise Malformed(issue_at(here, f"{brief(reference, 120)} {cause}"))
        fragment = unquote(fragment)
        is_pointer = not fragment or fragment.startswith("/")
        try:
            start = self._resources[document]
            target = start + fragment if is_pointer else self._anchors[document, fragment]
            raw = value_at(self._document, target)
        except (LookupError, TypeError, ValueError) as error:
            raise Malformed(issue_at(here, f"{brief(reference, 120)} leads nowhere in the schema")) from error
        if target not in self.nodes:
            self._check(raw, target)
        return self._read(raw, target, document, 0)


def _link(node: Node, read: Callable[..., Node]) -> None:
    keywords = node.keywords
    node.is_leaf = False
    is_old_tuple = isinstance(keywords.get("items"), list)
    for keyword, value in keywords.items():
        if keyword in _BY_NAME:
            setattr(node, _BY_NAME[keyword], {k: read(sub, keyword, k) for k, sub in value.items()})
        elif keyword in _LISTED or (keyword == "items" and is_old_tuple):
            listed = [read(sub, keyword, index) for index, sub in enumerate(value)]
            setattr(node, _LISTED.get(keyword, "slots"), listed)
        elif keyword == ("additionalItems" if is_old_tuple else "items"):
            node.items = read(value, keyword)
        elif keyword == "additionalProperties":
            node.extra = read(value, keyword)
    if not _CHECKED_ONLY.isdisjoint(keywords):
        conditions = [read(keywords[key], key) for key in CONDITIONS if key in keywords]
        for key in DEPENDENT:
            subs = keywords.get(key, {}).items()
            conditions += [read(sub, key, name) for name, sub in subs if not isinstance(sub, list)]
        node.conditions = conditions
        node.tests = [read(keywords[key], key) for key in TESTS if key in keywords]
