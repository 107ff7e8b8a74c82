"""Checks of a tool's definition that apply to every model and client."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from mcp_notebook.catalog.findings import Finding, Flag, Rule
from mcp_notebook.catalog.selection import Selection
from mcp_notebook.catalog.tool import Tool
from mcp_notebook.errors import SchemaError
from mcp_notebook.schema.issues import every_issue
from mcp_notebook.schema.node import Node, side_by_side
from mcp_notebook.schema.schema import Schema
from mcp_notebook.text.names import camel, suggestion, words_of
from mcp_notebook.text.values import Json, brief, entries_of, pointer_to

MANY_TOOLS = 100

_MCP_NAME = r"[A-Za-z0-9_.-]{1,128}"
_HINTS = ("readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint")
_UNCOMMON = re.compile(r"[^\t\n\r -~]+")
# Joiners and direction marks belong in many scripts and in emoji, and so does one variation selector.
_BELONGING = re.compile(r"(?<=[^\x00-\x7f\u200b-\u200f])[\u200c-\u200f]")
_SELECTORS = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]{2,}")


def _schemas(tool: Tool) -> Iterator[tuple[str, Schema]]:
    both = (("/inputSchema", tool.input), ("/outputSchema", tool.output))
    return ((base, schema) for base, schema in both if schema)


def _repaired_mistakes(tool: Tool) -> Iterator[Flag]:
    for base, schema in _schemas(tool):
        for issue in schema.repairs:
            said, _, fix = issue.message.rpartition(". ")
            yield Flag(base + issue.pointer, said, f"{fix}.")


def _unsound_schemas(tool: Tool) -> Iterator[Flag]:
    repaired = {flag.pointer for flag in _repaired_mistakes(tool)}
    found = [(issue.pointer, issue.message) for issue in tool.problems]
    for field, schema in (("inputSchema", tool.input), ("outputSchema", tool.output)):
        if schema is None and isinstance(document := tool.definition.get(field), dict):
            found += [(f"/{field}{issue.pointer}", issue.message) for issue in every_issue(document)]
    for pointer, message in dict.fromkeys(found):
        if pointer not in repaired:
            yield Flag(pointer, message, "Correct it. Until then the schema cannot be used.")


def _tool_descriptions(tool: Tool) -> Iterator[Flag]:
    if not tool.description.strip():
        yield Flag("/description", "the tool has no description", "Say what it does, and when to use it.")


def _parameter_descriptions(tool: Tool) -> Iterator[Flag]:
    """A parameter needs none if it lists its values or fields, or the tool's description speaks of it."""
    for field in tool.parameters:
        shape, words = field.shape, "[ _-]?".join(map(re.escape, words_of(field.name)))
        is_plain = not (shape.description.strip() or shape.choices or shape.names or shape.at_index(0).names)
        if is_plain and shape.pointer and not re.search(rf"(?i)\b{words}\b", tool.description):
            fix = "Say what it means, and in what form to give it."
            yield Flag(f"/inputSchema{shape.pointer}", "a parameter has no description", fix)


def _refused_samples(keyword: str) -> Callable[[Tool], Iterator[Flag]]:
    def samples(node: Node) -> list[tuple[str, Json]]:
        if keyword == "default":
            return [("default", node.keywords["default"])] if "default" in node.keywords else []
        is_listed = isinstance(node.keywords.get("examples"), list)
        return [(f"examples/{at}" if is_listed else "example", v) for at, v in enumerate(node.examples)]

    def find(tool: Tool) -> Iterator[Flag]:
        for base, schema in _schemas(tool):
            found = [(node, *sample) for node in schema.nodes for sample in samples(node)]
            for node, step, value in found:
                with suppress(SchemaError):
                    if not schema.accepts(node, value):
                        fix = (
                            "Allow null in the type, or remove it."
                            if value is None
                            else "Correct or remove it."
                        )
                        message = f"the schema refuses its own {keyword}, {brief(value)}"
                        yield Flag(f"{base}{node.pointer}/{step}", message, fix)

    return find


def _required_but_unlisted(tool: Tool) -> Iterator[Flag]:
    for base, schema in _schemas(tool):
        listed: dict[Node, set[str]] = defaultdict(set)
        for node in schema.nodes:  # parents first, so that each group of subschemas is visited about once
            together = side_by_side([node]) if node not in listed else []
            names = {name for other in together for name in other.properties}
            for other in together:
                listed[other] |= names
        for node in schema.nodes:
            for at, name in enumerate(node.required):
                if name not in listed[node] and not node.patterns:
                    near = suggestion(name, sorted(listed[node]))
                    fix = (
                        near
                        if near.startswith("Did")
                        else "Add it to properties, or take it out of required."
                    )
                    yield Flag(
                        f"{base}{node.pointer}/required/{at}", f"{name} is required, but not listed", fix
                    )


def _illegal_names(tool: Tool) -> Iterator[Flag]:
    if not re.fullmatch(_MCP_NAME, tool.name):
        yield Flag("/name", f"the name does not match {_MCP_NAME}, as MCP asks", "Rename the tool.")


def _annotations(tool: Tool) -> Iterator[Flag]:
    for hint, value in entries_of(tool.definition.get("annotations")):
        if hint in _HINTS and not isinstance(value, bool | None):
            yield Flag(f"/annotations/{hint}", f"{hint} is neither true nor false", "Give a boolean.")
    if tool.hint("readOnlyHint") and tool.hint("destructiveHint"):
        fix = "Keep the one that is true. A client may run a read-only tool without asking."
        yield Flag("/annotations", "the tool is marked both read-only and destructive", fix)


def _hidden_in(text: str) -> list[str]:
    uncommon = "".join(_UNCOMMON.findall(_BELONGING.sub("", text)))
    found = [char for char in uncommon if unicodedata.category(char) in ("Cc", "Cf")]
    return list(dict.fromkeys([*found, *"".join(_SELECTORS.findall(text))]))


def _hidden_characters(tool: Tool) -> Iterator[Flag]:
    waiting: list[tuple[str, str | int, Json]] = [("", "", tool.definition)]
    for pointer, key, value in waiting:
        waiting += [(pointer_to([step], pointer), step, item) for step, item in entries_of(value)]
        if hidden := _hidden_in(f"{key} {value if isinstance(value, str) else ''}"):
            codes = ", ".join(f"U+{ord(char):04X}" for char in hidden[:4]) + ", …" * (len(hidden) > 4)
            fix = "Remove them. A model reads what a person cannot see."
            yield Flag(pointer, f"the text holds hidden characters: {codes}", fix)


RULES: dict[str, Rule[Tool]] = {
    "unsound-schema": Rule(_unsound_schemas),
    "schema-slip": Rule(_repaired_mistakes),
    "hidden-characters": Rule(_hidden_characters),
    "illegal-name": Rule(_illegal_names, "warning"),
    "missing-description": Rule(_tool_descriptions, "warning"),
    "missing-parameter-description": Rule(_parameter_descriptions, "warning"),
    "invalid-default": Rule(_refused_samples("default"), "warning"),
    "invalid-example": Rule(_refused_samples("example"), "warning"),
    "required-not-listed": Rule(_required_but_unlisted, "warning"),
    "annotations": Rule(_annotations, "warning"),
}


def tool_findings(tool: Tool) -> Iterator[Finding]:
    for name, rule in RULES.items():
        for pointer, message, fix in rule.find(tool):
            yield Finding(tool.name, pointer, name, rule.severity, None, message, fix)


def list_findings(selections: Sequence[Selection]) -> Iterator[tuple[str, Finding]]:
    """Findings about the list as a whole, such as a name clash, as (server, finding)."""
    alike: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for selection in selections:
        server = selection.catalog.server
        for problem in selection.catalog.unlisted if selection.only is None else ():
            fix = "Give each tool a name of its own."
            yield (
                server,
                Finding(problem.tool, problem.pointer, "unusable-name", "error", None, problem.message, fix),
            )
        for tool in selection.tools:
            alike[camel(tool.name).lower()].append((server, tool.name))
        if len(selection.tools) > MANY_TOOLS:
            message = f"{server} has {len(selection.tools):,} tools, and a model chooses worse among so many"
            fix = "Let users switch on only the groups of tools that they need."
            yield server, Finding(None, "", "many-tools", "warning", None, message, fix)
    for (first_server, first), *others in alike.values():
        for server, name in others:
            if server == first_server:
                message, fix = (
                    f"the name differs from {first} only in case or punctuation",
                    "Rename one of them.",
                )
            else:
                message = f"{first_server} has a tool of this name too"
                fix = "Rename one, or use a client that puts the server's name first."
            yield server, Finding(name, "/name", "name-clash", "warning", None, message, fix)
