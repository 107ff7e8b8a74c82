"""What a provider refuses in a tool that is sent as it stands.

A provider judges the keywords as they are written, so these rules read the document and not its Shape.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from mcp_notebook.catalog.findings import Finding, Flag, Rule
from mcp_notebook.catalog.tool import Tool
from mcp_notebook.schema import dialects, keywords
from mcp_notebook.schema.explain import explain
from mcp_notebook.schema.schema import Schema
from mcp_notebook.targets.providers.sizes import Subschema, excesses, subschemas
from mcp_notebook.targets.providers.table import Provider
from mcp_notebook.text.values import Json, brief, pointer_to


class Sent(NamedTuple):
    """A schema, and the provider that would receive it."""

    schema: Schema
    provider: Provider
    parts: list[Subschema]

    @property
    def root(self) -> Subschema:
        return self.parts[0]


_TO_PROSE = "Remove it, and say it in the description."
_INLINE = "Write the definition out in each place that refers to it."
_INSTEAD = {
    "$ref": _INLINE,
    "$defs": _INLINE,
    "definitions": _INLINE,
    "allOf": "Merge its parts into one schema.",
    "oneOf": "Use anyOf.",
    "const": "Use an enum of one value.",
    "examples": "Move the examples into the description.",
    "exclusiveMinimum": "Use minimum, or say it in the description.",
    "exclusiveMaximum": "Use maximum, or say it in the description.",
    "nullable": "Use anyOf, with null as one of its types.",
    "prefixItems": "Use an object with a property for each position, or items of one type.",
}
_UNSUPPORTED_VALUES = {
    "type": ("a list of types is not supported", "Use one type with nullable: true, or anyOf."),
    "items": ("a list in items is not supported", _INSTEAD["prefixItems"]),
    "enum": ("an enum with values of this type is not supported", "List only strings."),
    "pattern": ("the pattern is not a simple one", "Simplify it, or say it in the description."),
}
_UNICODE_CLASS = (
    "a pattern with \\p{…} is reported to be refused",
    "Use ranges, or say it in the description.",
)
_REPORTED_VALUES = {
    "pattern": _UNICODE_CLASS,
    "patternProperties": _UNICODE_CLASS,
    "enum": ("an empty string in an enum is reported to be refused", "Make the property optional instead."),
    "additionalProperties": ("additionalProperties is reported to be refused", "Remove it."),
}


def _root_type(sent: Sent) -> Iterator[Flag]:
    if sent.root.get("type") != "object":
        yield Flag("", "the arguments are not declared as an object", 'Add "type": "object".')


def _at_the_root(*refused: str) -> Callable[[Sent], Iterator[Flag]]:
    def find(sent: Sent) -> Iterator[Flag]:
        fix = "List all the properties in one object, and say in the description which go together."
        for keyword in filter(sent.root.has, refused):
            yield Flag(f"/{keyword}", f"{keyword} is not allowed at the top level", fix)

    return find


def _root_properties(sent: Sent) -> Iterator[Flag]:
    if sent.root.is_a("object") and not sent.root.has("properties"):
        yield Flag("", "the arguments have no properties", 'Add "properties": {}.')


def _array_items(sent: Sent) -> Iterator[Flag]:
    for part in sent.parts:
        if part.is_a("array") and not part.has("items"):
            yield Flag(part.pointer, "an array has no items", "Add items, which a tuple needs too.")


def _old_draft(sent: Sent) -> Iterator[Flag]:
    if sent.schema.dialect is not dialects.DRAFT_2020:
        errors = dialects.metaschema(dialects.DRAFT_2020).iter_errors(sent.schema.document)
        fix = "Write a tuple with prefixItems, and an exclusive bound as a number."
        for issue in explain(errors):
            yield Flag(pointer_to(issue.path), "this is not valid in draft 2020-12", fix)


def _parameter_names(sent: Sent) -> Iterator[Flag]:
    pattern = sent.provider.parameter_name or ".*"
    for name in sent.root.get("properties", ()):
        if not re.fullmatch(pattern, name):
            message = f"a parameter's name does not match {pattern}"
            yield Flag(pointer_to(["properties", name]), message, "Rename it.")


def _keywords(sent: Sent) -> Iterator[tuple[Subschema, str]]:
    return ((part, key) for part in sent.parts if isinstance(part.raw, dict) for key in part.raw)


def _unsupported_keywords(sent: Sent) -> Iterator[Flag]:
    for part, keyword in _keywords(sent):
        # Strict modes name the constraints that they refuse. Gemini's SDK refuses all that it does not know.
        is_spared = sent.provider.is_strict and keyword not in keywords.CONSTRAINTS
        is_dropped_by_clients = keyword == "$schema" and not part.pointer
        if not (sent.provider.knows(keyword) or is_spared or is_dropped_by_clients):
            fix = _INSTEAD.get(keyword, _TO_PROSE if keyword in keywords.CONSTRAINTS else "Remove it.")
            yield Flag(pointer_to([keyword], part.pointer), f"{keyword} is not supported", fix)


def _unsupported_values(sent: Sent) -> Iterator[Flag]:
    for part, keyword in _keywords(sent):
        if sent.provider.knows(keyword) and not sent.provider.takes(keyword, value := part.get(keyword)):
            wording = _UNSUPPORTED_VALUES.get(
                keyword, (f"{keyword} {brief(value)} is not supported", _TO_PROSE)
            )
            yield Flag(pointer_to([keyword], part.pointer), *wording)


def _reported_values(sent: Sent) -> Iterator[Flag]:
    for part, keyword in _keywords(sent):
        if sent.provider.may_refuse(keyword, part.get(keyword)):
            yield Flag(pointer_to([keyword], part.pointer), *_REPORTED_VALUES[keyword])


def _dropped_keywords(sent: Sent) -> Iterator[Flag]:
    """Ollama passes on `items` whole. A null default or `additionalProperties: false` is no loss."""
    unread = ("items", "additionalProperties", *keywords.DEFINITIONS)
    for part, keyword in _keywords(sent._replace(parts=list(subschemas(sent.schema.document, unread)))):
        has_meaning = keyword in (*keywords.CONSTRAINTS, "default")
        is_empty = part.get(keyword) is None or (keyword in unread and not part.get(keyword))
        if has_meaning and not (is_empty or sent.provider.knows(keyword)):
            message = f"{keyword} is dropped, so the model never sees it"
            fix = _INSTEAD.get(keyword, "Say it in the description too.")
            yield Flag(pointer_to([keyword], part.pointer), message, fix)


def _untyped_enums(sent: Sent) -> Iterator[Flag]:
    for part in sent.parts[1:]:
        if part.has("enum") and not part.has("type"):
            yield Flag(part.pointer, "an enum with no type is reported to be refused", "Add its type.")


def _beside_any_of(sent: Sent) -> Iterator[Flag]:
    for part in sent.parts[1:]:
        if part.has("anyOf") and len(part.raw) > 1:
            message = "keywords beside anyOf are reported to be refused"
            yield Flag(part.pointer, message, "Move them into each choice.")


def _nested_references(sent: Sent) -> Iterator[Flag]:
    for part in sent.parts:
        if re.match(r"#/(?!(\$defs|definitions)/[^/]+$)", str(part.get("$ref"))):
            message = "a $ref to anything but a top-level definition is reported to be refused"
            yield Flag(f"{part.pointer}/$ref", message, "Move what it points to into $defs.")


def _boolean_schemas(sent: Sent) -> Iterator[Flag]:
    for part in sent.parts:
        if isinstance(part.raw, bool):
            yield Flag(part.pointer, f"{brief(part.raw)} stands for a schema", "Give it a type.")


def _is_untyped(part: Subschema) -> bool:
    return not part.has(*keywords.TYPING, *keywords.COMBINING)


def _missing_types(sent: Sent) -> Iterator[Flag]:
    for part in sent.parts[1:]:
        if _is_untyped(part) and not part.pointer.endswith("/additionalProperties"):
            yield Flag(part.pointer, "a value has no type", "Give it a type, or take it as JSON text.")


def _open_objects(sent: Sent) -> Iterator[Flag]:
    fix = 'List every property, and add "additionalProperties": false.'
    for part in sent.parts:
        if part.is_a("object") and part.get("additionalProperties") is not False:
            yield Flag(part.pointer, "an object allows keys that it does not list", fix)


def _optional_properties(sent: Sent) -> Iterator[Flag]:
    fix = "Require it, and let null stand for a missing value."
    for part in sent.parts:
        for name in part.optional:
            yield Flag(pointer_to(["properties", name], part.pointer), "a property is optional", fix)


def _beside_references(sent: Sent) -> Iterator[Flag]:
    for part in sent.parts[1:]:
        if part.has("$ref") and len(part.raw) > 1:
            yield Flag(part.pointer, "$ref has other keywords beside it", "Put the $ref alone in an anyOf.")


def _beside_unions(sent: Sent) -> Iterator[Flag]:
    for part in sent.parts[1:]:
        if part.has("anyOf") and part.has("type", "properties"):
            yield Flag(part.pointer, "anyOf stands beside type or properties", "Move them into each choice.")
        joined = [Subschema("", raw, 0) for raw in part.get("allOf", ())]
        if joined[1:] and any(each.has("$ref", "anyOf", "allOf") for each in joined):
            yield Flag(f"{part.pointer}/allOf", "allOf joins a reference or a union", _INSTEAD["allOf"])


def _recursion(sent: Sent) -> Iterator[Flag]:
    reachable = cache(lambda node: set(node.reachable()))
    for node in sent.schema.nodes:
        if node.ref and node in reachable(node.ref):
            fix = "Write out a few levels, or take the value as JSON text."
            yield Flag(f"{node.pointer}/$ref", "the schema is recursive", fix)


def _too_large(sent: Sent) -> Iterator[Flag]:
    for excess in excesses([sent.schema.document], sent.provider.most):
        yield Flag("", f"the schema has {excess}", "Split the tool, or take a part as JSON text.")


# A warning is for what is dropped and not refused, or what only users' reports show to be refused.
RULES: dict[str, Rule[Sent]] = {
    "root-type": Rule(_root_type),
    "root-union": Rule(_at_the_root("anyOf", "oneOf", "allOf")),
    "root-value": Rule(_at_the_root("enum", "const", "not")),
    "root-properties": Rule(_root_properties),
    "array-items": Rule(_array_items),
    "old-draft": Rule(_old_draft),
    "parameter-name": Rule(_parameter_names),
    "parameter-spelling": Rule(_parameter_names, "warning"),
    "unsupported-keyword": Rule(_unsupported_keywords),
    "unsupported-value": Rule(_unsupported_values),
    "boolean-schema": Rule(_boolean_schemas),
    "missing-type": Rule(_missing_types),
    "open-object": Rule(_open_objects),
    "optional-property": Rule(_optional_properties),
    "beside-reference": Rule(_beside_references),
    "beside-union": Rule(_beside_unions),
    "recursion": Rule(_recursion),
    "too-large": Rule(_too_large),
    "reported-value": Rule(_reported_values, "warning"),
    "untyped-enum": Rule(_untyped_enums, "warning"),
    "beside-any-of": Rule(_beside_any_of, "warning"),
    "nested-reference": Rule(_nested_references, "warning"),
    "dropped-keyword": Rule(_dropped_keywords, "warning"),
}


def schema_refusals(tool: Tool, provider: Provider) -> Iterator[Finding]:
    if tool.input is None:
        return
    # To Gemini's SDK, the value of additionalProperties is anything at all.
    skipping = () if provider.takes_any_schema or provider.is_strict else ("additionalProperties",)
    sent = Sent(tool.input, provider, list(subschemas(tool.input.document, skipping)))
    for name in provider.rules:
        for pointer, message, fix in RULES[name].find(sent):
            severity = RULES[name].severity
            yield Finding(tool.name, f"/inputSchema{pointer}", name, severity, provider.name, message, fix)


def refusals(tool: Tool, provider: Provider) -> Iterator[Finding]:
    if not re.fullmatch(provider.tool_name, tool.name):
        message = f"the name does not match {provider.tool_name}"
        yield Finding(tool.name, "/name", "tool-name", "error", provider.name, message, "Rename the tool.")
    yield from schema_refusals(tool, provider)


def request_refusals(schemas: Sequence[Json], provider: Provider) -> Iterator[Finding]:
    """What a provider refuses in one request that offers tools with all of these schemas."""
    over = []
    if provider.most_tools and len(schemas) > provider.most_tools:
        over.append(("too-many-tools", f"{len(schemas):,} tools, over the limit of {provider.most_tools:,}"))
    if provider.limits_whole_request and len(schemas) > 1:
        over += [("too-large", excess) for excess in excesses(schemas, provider.most)]
    for rule, excess in over:
        message = f"one request would have {excess}"
        yield Finding(None, "", rule, "error", provider.name, message, "Offer fewer tools at a time.")
