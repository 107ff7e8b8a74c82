"""Where each part of a JSON or YAML schema stands, and what in it a learner did not mean."""

import re
from collections.abc import Iterator
from itertools import pairwise

import yaml

from mcp_notebook.schema import keywords
from mcp_notebook.text.values import steps_of
from mcp_notebook.text.yaml_loader import JsonLoader

Hint = tuple[int, str]
"""A line, and what to say about it."""

_FENCE = re.compile(r"(?m)^[ \t]*```\w*[ \t]*$")
_JSON_COMMENT = re.compile(r'(?P<kept>"(?:[^"\\\n]|\\.)*"|\w://)|//[^\n]*|/\*.*?\*/|\t', re.DOTALL)
_UNSPACED = re.compile(r"[\w$]+:[^\s/].*")
_DATA = frozenset({"const", "default", "enum", "example", "examples"})
_TYPE_NAMES = {
    "int": "integer",
    "float": "number",
    "double": "number",
    "str": "string",
    "text": "string",
    "bool": "boolean",
    "list": "array",
    "dict": "object",
    "map": "object",
    "None": '"null"',
}
_ABOUT_NULLABLE = (
    "`nullable` is OpenAPI 3.0's word, not JSON Schema's. It counts here beside a `type`, but most "
    'validators ignore it. JSON Schema says `type: [string, "null"]`.'
)


class Outline:
    """For a text that YAML cannot read it has no lines, and hints only at missing spaces."""

    def __init__(self, text: str) -> None:
        text = _FENCE.sub("", text)
        if text.lstrip().startswith(("{", "[", "/")):  # JSON is YAML, but for its comments and tabs
            text = _JSON_COMMENT.sub(lambda found: found["kept"] or re.sub(".", " ", found[0]), text)
        self._text = text
        try:
            self._root: yaml.Node | None = yaml.compose(text, JsonLoader)
        except (yaml.YAMLError, RecursionError):
            self._root = None

    @property
    def is_no_mapping(self) -> bool:
        """Whether YAML reads one text or nothing at all, as when `type:object` comes first."""
        return self._root is None or bool(_unquoted(self._root))

    def line_of(self, pointer: str) -> int | None:
        """The line of that part, or of the nearest one around it."""
        node, line = self._root, _line(self._root) if self._root else None
        for step in steps_of(pointer):
            if (found := _children(node).get(step)) is None:
                break
            line, node = _line(found[0]), found[1]
        return line

    def hints(self) -> list[Hint]:
        if self.is_no_mapping:
            lines = enumerate(map(str.strip, self._text.split("\n")), 1)
            return [(line, _about_space(text)) for line, text in lines if _UNSPACED.fullmatch(text)]
        found: list[Hint] = []
        # Each with whether its keys are the author's own names, as under `properties`, and not keywords.
        waiting, seen = [(self._root, False)], set()
        for node, has_names in waiting:
            if node in seen:  # by an alias
                continue
            seen.add(node)
            if isinstance(node, yaml.MappingNode):
                found += [*_duplicates(node), *_missing_spaces(node, has_names)]
                found += [] if has_names else [*_cut_texts(node), *_keyword_slips(node)]
            for key, (_, child) in _children(node).items():
                if has_names or key not in _DATA:
                    waiting.append((child, not has_names and key in keywords.SUBSCHEMAS_BY_NAME))
        return sorted(dict.fromkeys(found))


def _line(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1


def _children(node: yaml.Node | None) -> dict[str, tuple[yaml.Node, yaml.Node]]:
    """By key or index: where the entry starts, and its value."""
    if isinstance(node, yaml.MappingNode):
        return {str(key.value): (key, value) for key, value in node.value}
    items = node.value if isinstance(node, yaml.SequenceNode) else []
    return {str(at): (item, item) for at, item in enumerate(items)}


def _unquoted(node: yaml.Node) -> str | None:
    return node.value if isinstance(node, yaml.ScalarNode) and not node.style else None


def _duplicates(mapping: yaml.MappingNode) -> Iterator[Hint]:
    lines: dict[str, int] = {}
    for key, _ in mapping.value:
        name = str(key.value)
        if name in lines and name != "<<":
            yield _line(key), f"`{name}` is given twice, so the one on line {lines[name]} is dropped."
        lines[name] = _line(key)


def _missing_spaces(mapping: yaml.MappingNode, has_names: bool) -> Iterator[Hint]:
    """`{type:string}` is a key with no value, and `type:string` on its own line is a text."""
    for key, value in mapping.value:
        is_schema = has_names or str(key.value) in keywords.ONE_SUBSCHEMA
        node = key if _unquoted(value) == "" else value if is_schema else None
        if node and _UNSPACED.fullmatch(text := _unquoted(node) or ""):
            yield _line(node), _about_space(text)


def _about_space(text: str) -> str:
    return f"YAML reads `{text}` as one word. Write `{text.replace(':', ': ', 1)}`, with a space."


def _cut_texts(mapping: yaml.MappingNode) -> Iterator[Hint]:
    for (key, value), (rest, nothing) in pairwise(mapping.value if mapping.flow_style else ()):
        is_cut = (
            _unquoted(value) and _unquoted(nothing) == "" and rest.end_mark.index == nothing.end_mark.index
        )
        if is_cut and not re.match(r"[\w$]+:\S", str(rest.value)):
            advice = "Put the whole text in quotes."
            yield (
                _line(rest),
                f"In braces a comma ends a value, so `{key.value}` stops before `{rest.value}`. {advice}",
            )


def _keyword_slips(mapping: yaml.MappingNode) -> Iterator[Hint]:
    for key, value in mapping.value:
        if key.value == "nullable" and _unquoted(value) == "true":
            yield _line(key), _ABOUT_NULLABLE
        if key.value != "type":
            continue
        for name in value.value if isinstance(value, yaml.SequenceNode) else [value]:
            if _unquoted(name) in ("null", "~"):
                yield _line(name), 'A bare `null` is the value null. For the type, write `"null"` in quotes.'
            elif meant := _TYPE_NAMES.get(str(name.value)):
                yield _line(name), f"JSON Schema has no type `{name.value}`. Write `{meant}`."
