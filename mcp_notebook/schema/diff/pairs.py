"""The positions that two versions of a schema share, and what each version says of them."""

from collections.abc import Iterator
from typing import TypeAlias

from mcp_notebook.schema.diff.containment import MOST_STEPS
from mcp_notebook.schema.shape import Shape
from mcp_notebook.text.values import JsonObject

Path: TypeAlias = tuple[str, ...]
Pair: TypeAlias = tuple[Path, Shape, Shape]


def paired_positions(old: Shape, new: Shape) -> Iterator[Pair]:
    """The root, and each position whose parts both versions describe, by its shortest path."""
    queue: list[Pair] = [((), old, new)]
    seen: set[object] = set()
    for path, before, after in queue:
        is_described = (
            not path or (before.has_parts and after.variants) or (after.has_parts and before.variants)
        )
        if is_described and (before.meaning, after.meaning) not in seen and len(seen) < MOST_STEPS:
            seen.add((before.meaning, after.meaning))
            yield path, before, after
            theirs = dict(after.inner())
            queue += [((*path, step), mine, theirs[step]) for step, mine in before.inner() if step in theirs]


def wordings(pairs: list[Pair]) -> Iterator[tuple[Path, JsonObject, JsonObject]]:
    """Each position, with its old and its new description, default and deprecation."""
    for path, before, after in pairs:
        if not path:
            yield path, *_said(before, after)
        theirs = {field.name: field.shape for field in after.fields}
        yield from (
            ((*path, f.name), *_said(f.shape, theirs[f.name])) for f in before.fields if f.name in theirs
        )


def _said(old: Shape, new: Shape) -> tuple[JsonObject, JsonObject]:
    def said(shape: Shape, other: Shape) -> JsonObject:
        theirs = _descriptions(other)
        own = "\n".join(text for text in _descriptions(shape) if text not in theirs)
        kept = {key: shape.annotations[key] for key in ("default", "deprecated") if key in shape.annotations}
        return kept | ({"description": own} if own else {})

    return said(old, new), said(new, old)


def _descriptions(root: Shape) -> dict[str, None]:
    """Of a shape, its variants, its items and a map's values. Fields have positions of their own."""
    shapes, texts = [root], []
    for shape in shapes:
        texts += [shape.description, *(v.annotations.get("description") for v in shape.variants)]
        unnamed = (inner for step, inner in shape.inner() if step not in shape.names)
        shapes += [inner for inner in unnamed if inner not in shapes and len(shapes) < 100]
    return dict.fromkeys(filter(None, texts))
