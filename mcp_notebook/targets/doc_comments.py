"""Doc comments: the schema's descriptions, and the constraints that a type cannot express."""

import json
from typing import NamedTuple

from mcp_notebook.schema.shape import Shape, Variant
from mcp_notebook.targets.type_graph import Array, Declaration, Map, Type
from mcp_notebook.text.values import Json, JsonObject


class _Remark(NamedTuple):
    text: str
    is_prose: bool = False
    within: str = ""
    """Where in the value it applies: `[]` for each item, `[0]` for the first, `*` for each value of a map."""


def remarks_on(subject: Type | Declaration) -> tuple[list[str], list[str]]:
    """Its descriptions, and short facts such as `minimum 1`. A named type keeps its own."""
    if isinstance(subject, Type):
        remarks = _on_type(subject, set())
    elif isinstance(subject.body, Type):
        remarks = _on_type(subject.body, set()) if subject.is_definition else []
    elif subject.is_definition:
        remarks = _annotated(subject.shape.annotations, set()) + _limits(subject.body.variant)
    else:  # the position's own description goes where the type is used
        variant = subject.body.variant
        remarks = _annotated(variant.annotations, _said(subject.shape)) + _limits(variant)
    prose = {r.text: r.within for r in reversed(remarks) if r.is_prose}
    facts = dict.fromkeys(_told(remark) for remark in remarks if not remark.is_prose)
    return (
        [f"{within}: {text}" if within else text for text, within in reversed(prose.items())],
        sorted(facts, key=lambda fact: fact.startswith("example ")),
    )


def _told(fact: _Remark) -> str:
    return f"{fact.within} {fact.text}".lstrip()


def _on_type(type: Type, said: set[str]) -> list[_Remark]:
    definitions = [m for m in type.members if isinstance(m, Declaration) and m.is_definition]
    own = _annotated(type.shape.annotations, set())
    told = said.union(*(_said(each.shape) for each in definitions))
    found = [remark for remark in own if remark.text not in told]
    said = said | {remark.text for remark in own}
    in_place = [member for member in type.members if not isinstance(member, Declaration)]
    remarks = [_on_member(member, said, has_rivals=len(type.members) > 1) for member in in_place]
    kinds = [_variant(member).type for member in in_place if not _variant(member).choices]
    if len(set(kinds)) == len(kinds):
        return found + [remark for each in remarks for remark in each]
    # Two kinds of list, say, whose limits would read as a contradiction if they stood side by side.
    facts = dict.fromkeys(" ".join(_told(r) for r in each if not r.is_prose) or "any" for each in remarks)
    found += [remark for each in remarks for remark in each if remark.is_prose]
    return found + [_Remark(" or ".join(facts))] * (list(facts) != ["any"])


def _on_member(member: Variant | Array | Map, said: set[str], *, has_rivals: bool) -> list[_Remark]:
    variant = _variant(member)
    labels = [
        (c.value, c.description or c.title) for c in variant.choices if has_rivals or variant.choices[1:]
    ]
    found = [_Remark(f"{_json(value)}: {text}", True) for value, text in labels if text and text not in said]
    found = (found or _annotated(variant.annotations, said)) + _limits(variant)
    inner: list[tuple[str, Type | None]] = []
    if isinstance(member, Array):
        inner = [*((f"[{at}]", slot) for at, slot in enumerate(member.slots)), ("[]", member.items)]
    elif isinstance(member, Map):
        inner = [("*", member.values)]
    for step, type in inner:
        found += [r._replace(within=step + r.within) for r in _on_type(type, said)] if type else []
    return found


def _variant(member: Variant | Array | Map) -> Variant:
    return member if isinstance(member, Variant) else member.variant


def _said(shape: Shape) -> set[str]:
    return {remark.text for remark in _annotated(shape.annotations, set())}


def _annotated(annotations: JsonObject, said: set[str]) -> list[_Remark]:
    if not annotations:
        return []
    found = [_Remark(str(annotations.get("description", "")).strip(), True)]
    if annotations.get("deprecated") is True:
        found.append(_Remark("deprecated"))
    if annotations.get("default") is not None:
        found.append(_Remark(f"default {_json(annotations['default'])}"))
    found += [_Remark(f"example {_json(example)}") for example in annotations.get("examples", ())]
    return [remark for remark in found if remark.text and remark.text not in said]


def _limits(variant: Variant) -> list[_Remark]:
    limits = (keyword if value is True else f"{keyword} {value}" for keyword, value in variant.limits.items())
    unchecked = [f"also limited by {' and '.join(variant.unchecked)}"] if variant.unchecked else []
    return [_Remark(text) for text in (*limits, *unchecked)]


def _json(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
