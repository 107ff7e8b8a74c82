"""The one mapping between wire names and camelCase properties."""

from collections import Counter
from typing import Literal, TypeAlias

from mcp_notebook.schema.node import Node
from mcp_notebook.schema.schema import Schema
from mcp_notebook.schema.shape import Shape
from mcp_notebook.text.names import camel_property
from mcp_notebook.text.values import Json

Properties: TypeAlias = Literal["camel", "wire"]
Mention: TypeAlias = tuple[Node, str]
"""A property's name, and a subschema that mentions it."""

# Unions of recursive types can have exponentially many positions. Past this, wire names stay.
MOST_POSITIONS = 20_000


class PropertyMap:
    """Renames the properties that a schema lists, and only where that can be undone."""

    def __init__(self, schema: Schema, *, renames: bool = True) -> None:
        self._schema = schema
        self._renamed = _renamable(schema) if renames else set()
        self._tables: dict[Shape, dict[str, str]] = {}

    def camel_name(self, node: Node, name: str) -> str:
        """What TypeScript calls a property that this subschema mentions."""
        return camel_property(name) if (node, name) in self._renamed else name

    def name_in(self, shape: Shape, name: str) -> str:
        """What TypeScript calls one of a shape's names."""
        return self._swaps(shape).get(name, name)

    def to_camel(self, value: Json, shape: Shape | None = None) -> Json:
        """A wire value, of the whole schema or of one position in it, as TypeScript sees it."""
        return self._rename(value, shape or self._schema.shape, to_wire=False)

    def to_wire(self, value: Json) -> Json:
        return self._rename(value, self._schema.shape, to_wire=True)

    def _rename(self, value: Json, shape: Shape, *, to_wire: bool) -> Json:
        holder = [value]
        waiting: list[tuple[Json, str | int, Shape]] = [(holder, 0, shape)] if self._renamed else []
        for parent, step, here in waiting:  # a loop, since a result may be nested deeper than Python recurses
            part = parent[step]
            if isinstance(part, list) and here.has_parts:
                parent[step] = items = list(part)
                waiting += [(items, at, here.at_index(at)) for at in range(len(items))]
            elif isinstance(part, dict) and here.has_parts:
                parent[step] = renamed = {}
                for key, item in part.items():
                    other: str = self._swaps(here).get(key) or key
                    if to_wire and key in here.names and not here.is_open and other not in part:
                        other = key  # already a wire name, which in a closed object can mean nothing else
                    renamed[other] = item
                    if isinstance(item, dict | list):
                        waiting.append((renamed, other, here.at_key(other if to_wire else key)))
        return holder[0]

    def _swaps(self, shape: Shape) -> dict[str, str]:
        """A listed `order_by` becomes `orderBy`, so an unlisted `orderBy` travels as `order_by`."""
        if shape not in self._tables:
            pairs = {m[1]: camel_property(m[1]) for m in _mentions(shape) if m in self._renamed}
            self._tables[shape] = pairs | {new: old for old, new in pairs.items()}
        return self._tables[shape]


def _mentions(shape: Shape) -> list[Mention]:
    return [
        (node, name)
        for variant in shape.objects
        for node in variant.applicable_schemas
        for name in node.mentioned
    ]


def _renamable(schema: Schema) -> set[Mention]:
    """The mentions that can be renamed at every position where they apply."""
    if all(camel_property(name) == name for node in schema.nodes for name in node.mentioned):
        return set()
    # Not cached, since most tools of a long list are never called.
    positions = _positions(schema.unkept_shape())
    if len(positions) > MOST_POSITIONS:
        return set()
    renamed = {m for shape in positions for m in _mentions(shape) if camel_property(m[1]) != m[1]}
    together: list[set[Mention]] = []
    for shape in positions:
        meeting = Counter(map(camel_property, shape.names))
        by_name: dict[str, set[Mention]] = {}
        for mention in _mentions(shape):
            by_name.setdefault(mention[1], set()).add(mention)
        for name, group in by_name.items():
            if shape.holds_data or meeting[camel_property(name)] > 1:
                renamed -= group
            elif len(group) > 1:
                together.append(group)
    # Where one branch of a union must keep `order_by`, the other branches keep it too.
    while split := [group for group in together if group & renamed and not group <= renamed]:
        renamed.difference_update(*split)
    return renamed


def _positions(root: Shape) -> list[Shape]:
    """Every shape within this one whose keys or items the schema constrains."""
    found, seen = [root], {root}
    for shape in found:
        if len(found) <= MOST_POSITIONS:
            fresh = [inner for _, inner in shape.inner() if inner not in seen and inner.has_parts]
            seen.update(fresh)
            found += dict.fromkeys(fresh)
    return found
