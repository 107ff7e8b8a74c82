"""Every field of a shape, nested ones too, as the rows of a table."""

import sys
from collections.abc import Iterator
from itertools import islice

from typing_extensions import TypedDict

from mcp_notebook.schema.outline import outline
from mcp_notebook.schema.shape import Field, Shape
from mcp_notebook.targets.form import limits_of
from mcp_notebook.text.values import brief

MOST_ROWS = 1_000


class ParameterRow(TypedDict):
    parent: str
    """The path up to the name, such as `labels[].`"""
    name: str
    type: str
    required: bool
    description: str
    facts: str
    """Its limits and its default."""


def parameter_rows(shape: Shape) -> list[ParameterRow]:
    rows = list(islice(_rows(shape, "", ()), MOST_ROWS + 1))
    if len(rows) > MOST_ROWS:
        more = f"Only the first {MOST_ROWS:,} fields are listed. The schema has them all."
        rows[-1] = ParameterRow(parent="", name="…", type="", required=False, description=more, facts="")
    return rows


def description_of(row: ParameterRow) -> str:
    return " ".join(filter(None, [row["description"], row["facts"] and f"({row['facts']})"]))


def _rows(shape: Shape, path: str, around: tuple[object, ...]) -> Iterator[ParameterRow]:
    """`around` identifies the enclosing shapes, so that a recursive type is listed once."""
    if not shape.has_parts or shape.meaning in around:
        return
    around = (*around, shape.meaning)
    parent = f"{path}." if path else ""
    for field in shape.fields:
        yield _row(parent, field)
        yield from _rows(field.shape, parent + field.name, around)
    if shape.objects and shape.is_open and not (other := shape.at_key(None)).is_any:
        yield _row(parent, Field("*", other, required=False))
        yield from _rows(other, f"{parent}*", around)
    if "array" in shape.kinds:
        for at in range(shape.slot_count):
            yield _row(path, Field(f"[{at}]", shape.at_index(at), required=False))
            yield from _rows(shape.at_index(at), f"{path}[{at}]", around)
        yield from _rows(shape.at_index(shape.slot_count), f"{path}[]", around)


def _row(parent: str, field: Field) -> ParameterRow:
    about = field.shape.annotations
    facts = [
        limits_of(field.shape),
        f"default: {brief(about['default'], 300)}" if "default" in about else "",
        "deprecated" if about.get("deprecated") else "",
    ]
    return ParameterRow(
        parent=parent,
        name=field.name,
        type=outline(field.shape, most_choices=sys.maxsize),
        required=field.required,
        description=field.shape.description,
        facts=", ".join(filter(None, facts)),
    )
