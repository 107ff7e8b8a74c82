"""Every field of a shape, nested ones too, as the rows of a table."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice

from typing_extensions import TypedDict

from mcp_notebook.schema.outline import outline
from mcp_notebook.schema.shape import Field, Shape, Variant, distinct_choices
from mcp_notebook.targets.form import limits_of
from mcp_notebook.text.phrases import visible
from mcp_notebook.text.values import brief

MOST_ROWS = 1_000


class ParameterRow(TypedDict):
    parent: str
    """The path up to the name, such as `labels[].`, or `reason(fixed).` in one variant of a union."""
    name: str
    type: str
    required: bool
    description: str
    facts: str
    """Its limits and its default."""


def parameter_rows(shape: Shape, most: int = MOST_ROWS) -> list[ParameterRow]:
    """If there are too many, the most deeply nested are left out, and a last row says so."""

    def down_to(depth: int) -> list[ParameterRow]:
        return list(islice(_rows(shape, "", (), depth), most + 1))

    if len(rows := down_to(sys.maxsize)) <= most:
        return rows
    depth = next(depth for depth in count() if len(down_to(depth + 1)) > most)
    rows = down_to(max(depth, 1))[:most]
    left_out = "The most deeply nested fields" if depth else f"Fields after the first {most:,}"
    more = f"{left_out} are not listed. The schema has them all."
    return [*rows, ParameterRow(parent="", name="…", type="", required=False, description=more, facts="")]


def description_of(row: ParameterRow) -> str:
    return " ".join(filter(None, [row["description"], row["facts"] and f"({row['facts']})"]))


def _rows(shape: Shape, path: str, around: tuple[object, ...], depth: int) -> Iterator[ParameterRow]:
    """`around` identifies the enclosing shapes, so that a recursive type is listed once."""
    if not shape.has_parts or shape.meaning in around or len(around) == depth:
        return
    around = (*around, shape.meaning)

    def field_rows(fields: Iterable[Field], owner: str) -> Iterator[ParameterRow]:
        parent = f"{owner}." if owner else ""
        for field in fields:
            yield _row(parent, field)
            yield from _rows(field.shape, parent + field.name, around, depth)

    objects = _objects(shape)
    shared, own = _split_fields(objects)
    yield from field_rows(shared, path)
    if len(objects) > 1:
        for at, (variant, label) in enumerate(zip(objects, _labels(objects, own), strict=True)):
            needed = [field.name for field in shared if field.name in variant.required and not field.required]
            facts = f"variant {at + 1} of {len(objects)}" + f", requires {', '.join(needed)}" * bool(needed)
            about = _own_description(variant, shape)
            yield ParameterRow(
                parent=path, name=f"({label})", type="object", required=False, description=about, facts=facts
            )
            yield from field_rows(own[at], f"{path}({label})")
    if "array" in shape.kinds:
        for at in range(shape.slot_count):
            yield _row(path, Field(f"[{at}]", shape.at_index(at), required=False))
            yield from _rows(shape.at_index(at), f"{path}[{at}]", around, depth)
        items = shape.at_index(shape.slot_count)
        if description_of(row := _row(path, Field("[]", items, required=False))):
            yield row
        yield from _rows(items, f"{path}[]", around, depth)


def _objects(shape: Shape) -> list[Variant]:
    return [variant for variant in shape.variants if variant.type == "object"]


def _split_fields(objects: Sequence[Variant]) -> tuple[list[Field], list[list[Field]]]:
    """The fields that are alike in all the variants, and each variant's others."""
    tables = [{(f.name, f.shape.meaning, f.shape.description): f for f in _fields(v)} for v in objects]
    shared = {
        key: Field(field.name, field.shape, all(table[key].required for table in tables))
        for key, field in (tables[0].items() if tables else ())
        if all(key in table for table in tables)
    }
    return list(shared.values()), [[f for key, f in table.items() if key not in shared] for table in tables]


def _fields(variant: Variant) -> Iterator[Field]:
    yield from (Field(name, variant.listed(name), name in variant.required) for name in variant.names)
    if variant.other and not variant.other.is_any:
        yield Field("*", variant.other, required=False)


def _labels(objects: Sequence[Variant], own: Sequence[Sequence[Field]]) -> list[str]:
    """For each, the first of its tags, its name and its title that no other has, or else its number."""

    def candidates(variant: Variant, fields: Sequence[Field]) -> dict[str, None]:
        tags = [variant.tags[field.name] for field in fields if field.name in variant.tags]
        words = [visible(tag) if isinstance(tag, str) else brief(tag) for tag in tags]
        return dict.fromkeys(filter(None, [*words, variant.name, str(variant.annotations.get("title", ""))]))

    found = list(map(candidates, objects, own))
    uses = Counter(label for labels in found for label in labels)
    return [
        next((label for label in labels if uses[label] == 1), f"variant {number}")
        for number, labels in enumerate(found, 1)
    ]


def _row(parent: str, field: Field) -> ParameterRow:
    about = field.shape.annotations
    facts = [
        limits_of(field.shape),
        f"default: {brief(about['default'], 300)}" if "default" in about else "",
        "deprecated" if about.get("deprecated") else "",
    ]
    lines = [field.shape.description, *_variant_descriptions(field.shape)]
    return ParameterRow(
        parent=parent,
        name=field.name,
        type=visible(outline(field.shape, most_choices=sys.maxsize)),
        required=field.required,
        description="\n".join(dict.fromkeys(filter(None, lines))),
        facts=", ".join(filter(None, facts)),
    )


def _variant_descriptions(shape: Shape) -> Iterator[str]:
    """A line for each choice or variant that is described, and has no row of its own."""
    choices = distinct_choices(shape.variants)
    for value, title, description in choices:
        is_titled = len(choices) > 1 and title != value  # a lone constant's title is its field's
        if said := [
            text for text in (is_titled and title, description) if text and text != shape.description
        ]:
            yield f"{brief(value, sys.maxsize)}: {'. '.join(dict.fromkeys(said))}"
    with_rows = objects if len(objects := _objects(shape)) > 1 else []
    for variant in shape.stated:
        if variant in with_rows or len(variant.choices) == 1:
            continue
        if about := _own_description(variant, shape):
            values = " | ".join(brief(choice.value, sys.maxsize) for choice in variant.choices)
            yield f"{variant.name or values or variant.type}: {about}"


def _own_description(variant: Variant, shape: Shape) -> str:
    about = str(variant.annotations.get("description", ""))
    return "" if about == shape.description else about
