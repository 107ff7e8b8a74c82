"""A shape as the JSON from which the browser builds a form."""

from collections.abc import Callable
from typing import Literal, NotRequired, TypeAlias, cast

from typing_extensions import TypedDict

from mcp_notebook.catalog.passwords import is_password
from mcp_notebook.masking import names_a_credential
from mcp_notebook.schema.shape import Shape, Variant, distinct_choices
from mcp_notebook.text.values import Json, brief

MOST_SHAPES = 5_000
"""Past this many, a position is a box for any JSON."""


class Option(TypedDict):
    value: Json
    label: str
    description: str


class MenuControl(TypedDict):
    kind: Literal["menu"]
    label: str
    options: list[Option]


class TextControl(TypedDict):
    kind: Literal["string", "number", "integer", "json"]
    label: str


class FormField(TypedDict):
    name: str
    shape: int
    required: bool


class ObjectControl(TypedDict):
    kind: Literal["object"]
    label: str
    fields: list[FormField]
    other: int | None


class ListControl(TypedDict):
    kind: Literal["list"]
    label: str
    slots: list[int]
    requiredSlots: int
    items: int | None


Control: TypeAlias = MenuControl | TextControl | ObjectControl | ListControl


class FormShape(TypedDict):
    controls: list[Control]
    """One for each variant but null."""
    nullable: bool
    isSecret: bool
    """Whether its text is hidden as it is typed."""
    title: str
    description: str
    limits: str
    examples: list[Json]
    default: NotRequired[Json]


Form: TypeAlias = list[FormShape]
"""The root comes first. Shapes refer to each other by their place, so that a recursive one is finite."""

_ANY_JSON: TextControl = {"kind": "json", "label": "any JSON"}
_BOOLEANS = [Option(value=value, label=brief(value), description="") for value in (True, False)]


def form_of(root: Shape, names_a_secret: Callable[[str], bool] = names_a_credential) -> Form:
    numbers, waiting = {(root, False): 0}, [(root, False)]

    def number_of(shape: Shape, name: str) -> int:
        key = (shape, names_a_secret(name))
        if key not in numbers:
            numbers[key] = len(waiting)
            waiting.append(key)
        return numbers[key]

    form: Form = []
    for shape, has_secret_name in waiting:  # which grows, as inner shapes are met
        is_any, about = shape.is_any or len(form) > MOST_SHAPES, shape.annotations
        entry = FormShape(
            controls=[_ANY_JSON] if is_any else _controls(shape, number_of),
            nullable=is_any or any("null" in variant.kinds for variant in shape.stated),
            isSecret=has_secret_name or is_password(shape),
            title=str(about.get("title", "")),
            description=shape.description,
            limits=limits_of(shape),
            examples=about.get("examples", []),
        )
        if "default" in about:
            entry["default"] = about["default"]
        form.append(entry)
    return form


def limits_of(shape: Shape) -> str:
    """Such as `minimum: 1, maximum: 100`."""
    by_variant = (", ".join(f"{k}: {brief(v, 300)}" for k, v in each.limits.items()) for each in shape.stated)
    return "; or ".join(dict.fromkeys(filter(None, by_variant)))


def _controls(shape: Shape, number_of: Callable[[Shape, str], int]) -> list[Control]:
    controls = [_control(v, number_of) for v in shape.stated if v.type not in ("choice", "null")]
    if choices := distinct_choices(shape.variants):  # one menu, however many enums they come from
        options = [
            Option(value=value, label=_option_label(value, title), description=description or "")
            for value, title, description in choices
        ]
        label = options[0]["label"] if len(options) == 1 else "one of a list"
        controls.insert(0, MenuControl(kind="menu", label=label, options=options))
    return controls


def _option_label(value: Json, title: str | None) -> str:
    """Text goes without quotes only where it cannot be taken for another value, as `"1"` or `" "` could."""
    is_word = isinstance(value, str) and value[:1].isalpha() and value not in ("true", "false", "null")
    spelt = value if is_word and value == value.strip() else brief(value, 200)
    return f"{title} ({spelt})" if title and title != value else spelt


def _control(variant: Variant, number_of: Callable[[Shape, str], int]) -> Control:
    label = _label(variant)
    if variant.type == "object":
        fields = [
            FormField(name=field.name, shape=number_of(field.shape, field.name), required=field.required)
            for field in variant.fields
            if field.shape.variants or field.required
        ]
        other = number_of(variant.other, "") if variant.other else None
        return ObjectControl(kind="object", label=label, fields=fields, other=other)
    if variant.type == "array":
        return ListControl(
            kind="list",
            label=label,
            slots=[number_of(slot, "") for slot in variant.slots],
            requiredSlots=cast(int, variant.limits.get("minItems", 0)),
            items=number_of(variant.items, "") if variant.items else None,
        )
    if variant.type == "boolean":
        return MenuControl(kind="menu", label=label, options=_BOOLEANS)
    return TextControl(kind=cast(Literal["string", "number", "integer"], variant.type), label=label)


def _label(variant: Variant) -> str:
    """What a union's menu calls a variant: its tag, its title, or failing those its type."""
    if variant.type == "array" and not variant.slots and variant.items and not variant.items.is_any:
        items = (each.type if each.type == "array" else _label(each) for each in variant.items.stated)
        return f"array of {' or '.join(dict.fromkeys(items))}"
    if variant.type != "object":
        return str(variant.limits.get("format") or variant.type)
    if variant.tags:
        return ", ".join(tag if isinstance(tag, str) else brief(tag) for tag in variant.tags.values())
    names = ", ".join(
        [name for name in variant.names if name in variant.required or not variant.required][:3]
    )
    return str(
        variant.annotations.get("title") or variant.name or (f"object with {names}" if names else "object")
    )
