"""Reads YAML as JSON values: `no`, `on`, `12:30` and `2024-01-31` stay text."""

import re
from typing import Any

import yaml

from mcp_notebook.text.values import Json

MOST_VALUES = 5_000_000

_TAG = "tag:yaml.org,2002:"
_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(?:0|[1-9][0-9]*)",
    "float": r"[-+]?(?:\.[0-9]+|(?:0|[1-9][0-9]*)(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?",
    "merge": r"<<",
}
_NEAREST_IN_JSON = {"timestamp": "str", "binary": "str", "set": "map", "omap": "seq", "pairs": "seq"}

# In `title: issue\xa0#5` a no-break space starts no comment, and in `title: see:\xa0this` no mapping.
_NO_BREAK_SPACES = re.compile(r"(?P<kept>\S\xa0#\S|(?<=:[ \xa0])[^\s,#\[{][^,#\[{\n]{0,500}:\xa0(?=\S))|\xa0")


class JsonLoader(yaml.SafeLoader):
    """Reads the structure with each no-break space as a space, and the values as they are written."""

    def __init__(self, text: str) -> None:
        super().__init__(_NO_BREAK_SPACES.sub(lambda match: match["kept"] or " ", text))
        self._written = text

    def prefix(self, length: int = 1) -> str:
        """PyYAML's scanner takes every value's characters through this."""
        return self._written[self.index : self.index + length]

    def construct_scalar(self, node: yaml.ScalarNode | yaml.MappingNode) -> str:
        """Joins the two halves of an escape such as `\\ud83d\\ude00`, which PyYAML leaves apart."""
        text = str(super().construct_scalar(node))
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")

    def construct_document(self, node: yaml.Node) -> Any:
        if _expanded_size(node, {}) > MOST_VALUES:
            raise yaml.YAMLError(f"its aliases expand to over {MOST_VALUES:,} values")
        return super().construct_document(node)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        if isinstance(node, yaml.MappingNode):  # a `!!map` tag can stand before anything
            self.flatten_mapping(node)
            node.value = [(_as_text(key), value) for key, value in node.value]
        return super().construct_mapping(node, deep)


JsonLoader.yaml_implicit_resolvers = {
    None: [(_TAG + tag, re.compile(f"(?:{pattern})$")) for tag, pattern in _SCALARS.items()]
}
JsonLoader.yaml_constructors = JsonLoader.yaml_constructors | {
    _TAG + tag: JsonLoader.yaml_constructors[_TAG + nearest] for tag, nearest in _NEAREST_IN_JSON.items()
}


class VerbatimLoader(JsonLoader):
    """For configs, whose values become a command's words: `1.10` is a version there, and not 1.1."""

    def construct_fraction(self, node: yaml.ScalarNode) -> float | str:
        number = self.construct_yaml_float(node)
        return number if repr(number) == node.value else str(node.value)


VerbatimLoader.add_constructor(f"{_TAG}float", VerbatimLoader.construct_fraction)


def load(text: str, loader: type[JsonLoader]) -> Json:
    """The one document in the text. A `ValueError` says what is wrong, to follow the file's name."""
    try:
        documents = [document for document in yaml.load_all(text, loader) if document is not None]
    except yaml.MarkedYAMLError as error:
        raise ValueError(f"is not valid YAML at {_described(error)}.") from error
    except (yaml.YAMLError, ValueError, LookupError, OverflowError) as error:  # the last for `!!bool x`
        raise ValueError(f"cannot be read as YAML: {error}.") from error
    if len(documents) != 1:
        raise ValueError(f"holds {len(documents)} YAML documents. Give exactly one.")
    return documents[0]


def _as_text(key: yaml.Node) -> yaml.Node:
    return yaml.ScalarNode(f"{_TAG}str", key.value) if isinstance(key, yaml.ScalarNode) else key


def _expanded_size(node: yaml.Node, sizes: dict[yaml.Node, int]) -> int:
    if isinstance(node, yaml.ScalarNode):
        return 1
    if node not in sizes:
        parts = (
            node.value if isinstance(node, yaml.SequenceNode) else [n for pair in node.value for n in pair]
        )
        sizes[node] = 1 + sum(_expanded_size(part, sizes) for part in parts)
    return sizes[node]


def _described(error: yaml.MarkedYAMLError) -> str:
    """Where the parser stopped, and where what it was reading began: an open quote is noticed much later."""
    stopped, began = (mark.line + 1 if mark else 1 for mark in (error.problem_mark, error.context_mark))
    context = (
        f", {error.context} that starts on line {began}" if error.context_mark and began < stopped else ""
    )
    return f"line {stopped}: {error.problem}{context}"
