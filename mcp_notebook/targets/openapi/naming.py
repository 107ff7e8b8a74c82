"""Names for shared definitions: equal ones share a name, and different ones never do."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping

from mcp_notebook.schema.node import Node
from mcp_notebook.targets.openapi.converter import Component
from mcp_notebook.text.names import pascal
from mcp_notebook.text.values import canonical, steps_of

# Names that the client module or TypeScript's own library already uses.
RESERVED = frozenset(
    {
        "AbortSignal",
        "Promise",
        "Record",
        "CallOptions",
        "ToolCallError",
        "ToolClient",
        "ToolErrorKind",
        "ToolReply",
    }
)
_NAMELESS_STEPS = {
    "items": "Item",
    "prefixItems": "Item",
    "additionalProperties": "Value",
    **dict.fromkeys(("properties", "anyOf", "oneOf", "allOf"), ""),
}


def name_definitions(
    prefix: str,
    owners: Mapping[Component, str],
    roots: Mapping[Component, str],
    taken: set[str],
    spell: Callable[[str], str] = pascal,
) -> dict[Component, str]:
    """Name each definition in `owners`, which maps it to the type name of the tool that has it.

    `roots` are the components that have names already, and `taken` is every name in use.
    """
    groups: dict[int, list[Component]] = defaultdict(list)
    for component, number in _equivalence(list(owners), roots).items():
        groups[number].append(component)
    rivals: dict[str, list[list[Component]]] = defaultdict(list)
    for group in groups.values():
        rivals[own_name(group[0].node, spell)].append(group)

    names: dict[Component, str] = {}
    taken = taken | RESERVED
    for own, same_name in sorted(rivals.items()):
        for group in sorted(same_name, key=lambda g: min((owners[c], c.node.pointer) for c in g)):
            is_free = len(same_name) == 1 and prefix + own not in taken
            wanted = name = (prefix if is_free else min(owners[c] for c in group)) + own
            number = 1
            while name in taken:
                number += 1
                name = f"{wanted}{number}"
            taken.add(name)
            names |= dict.fromkeys(group, name)
    return names


def as_written(name: str) -> str:
    """Keeps a class's name, such as `HTTPError`, where it can be a type's."""
    return name if name.isascii() and name.isidentifier() and name[0].isupper() else pascal(name)


def own_name(node: Node, spell: Callable[[str], str] = pascal) -> str:
    """What the schema calls a definition, or else the property that it stands under."""
    suffix = ""
    for step in reversed(steps_of(node.pointer)):
        if step in _NAMELESS_STEPS:
            suffix = _NAMELESS_STEPS[step] + suffix
        elif not step.isdigit():
            return spell(step[:80]) + suffix
    return suffix or "Root"


def _equivalence(components: list[Component], roots: Mapping[Component, str]) -> dict[Component, int]:
    """Number the components so that equal ones, recursive or not, share a number."""

    def numbered(marks: dict[Component, Hashable]) -> dict[Component, int]:
        numbers: dict[Hashable, int] = {}
        return {c: numbers.setdefault(mark, len(numbers)) for c, mark in marks.items()}

    groups = numbered({c: (own_name(c.node), canonical(c.body)) for c in components})
    while True:
        finer = numbered(
            {
                c: (groups[c], *(roots.get(target) or groups[target] for _, target in c.references))
                for c in components
            }
        )
        if finer == groups:
            return groups
        groups = finer
