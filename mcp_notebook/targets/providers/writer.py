"""Writes a Shape in the part of JSON Schema that a provider takes, with the decoder that undoes it."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from mcp_notebook.masking import clip
from mcp_notebook.schema.outline import outline
from mcp_notebook.schema.shape import Field, Shape, Shapes, Variant, distinct_choices
from mcp_notebook.targets.providers.changes import Change, change
from mcp_notebook.targets.providers.decoding import OMIT, ArrayDecoder, Decoder, Member, ObjectDecoder
from mcp_notebook.targets.providers.sizes import size_of_enum, size_of_names
from mcp_notebook.targets.providers.table import PROVIDERS, Provider
from mcp_notebook.targets.providers.unions import grouped, is_closed, tags_of, what_goes_together
from mcp_notebook.text.values import CONTAINERS, Json, JsonObject, brief, kind_of

OTHERS = "other_properties"

# Our own limits, since references that are written out can multiply without end.
_MOST = {"levels": 20, "containers": 2_000}
_MOST_IN_A_DESCRIPTION = {"levels": 6, "containers": 30}
_LONGEST_REMARK = 4_000
_SCALARS = ("string", "number", "integer", "boolean")

Group: TypeAlias = Sequence[Variant]
"""Variants of one type that are written as one."""
Trail: TypeAlias = tuple[Group, ...]
"""The objects and arrays that stand around a position."""


@dataclass(slots=True)
class _Draft:
    """One position, while it is written."""

    shape: Shape
    choices: list[JsonObject] = field(default_factory=list)
    decoder: Decoder = field(default_factory=Decoder)
    remarks: list[str] = field(default_factory=list)
    """Sentences for the model, which follow the description."""
    changes: list[Change] = field(default_factory=list)

    def note(self, remark: str, rule: str, *found: object) -> None:
        self.remarks += [clip(remark, _LONGEST_REMARK)] if remark else []
        self.changes.append(change(rule, *found))


class Position(NamedTuple):
    schema: JsonObject
    source: str | None
    changes: list[Change]


class Writer:
    """Writes one schema. `positions` then tells where each part of it came from."""

    def __init__(self, provider: Provider, shapes: Shapes, most: Mapping[str, int] = _MOST) -> None:
        self._provider = provider
        self._shapes = shapes
        self._most = {**most, **provider.most}
        self._used: Counter[str] = Counter()
        self._met: set[object] = set()
        self._defined: dict[object, tuple[str, ObjectDecoder | ArrayDecoder]] = {}
        self._definitions: dict[str, JsonObject] = {}
        self._described: dict[Shape, str] = {}
        self.positions: list[Position] = []

    def arguments(self, shape: Shape) -> tuple[JsonObject, Decoder]:
        """The root, which every provider requires to be one object."""
        draft, decoder = _Draft(shape), ObjectDecoder()
        group = [variant for variant in shape.stated if "object" in variant.kinds]
        limits = self._limits(group, draft) if group else {}
        draft.choices = [
            {"type": "object", "properties": {}} | self._object(group, draft, decoder, ()) | limits
        ]
        return self._with_definitions(self._finished(draft)), Decoder(objects=[decoder])

    def value(self, shape: Shape) -> JsonObject:
        return self._with_definitions(self._finished(self._draft(shape, ()), is_described=False))

    def _with_definitions(self, schema: JsonObject) -> JsonObject:
        schema.update({"$defs": self._definitions} if self._definitions else {})
        return schema

    def _affords(self, cost: Mapping[str, int]) -> bool:
        """Whether the limits leave room for this, which is then counted as used."""
        if any(self._used[name] + cost[name] > self._most[name] for name in cost.keys() & self._most.keys()):
            return False
        self._used.update(cost)
        return True

    def _draft(self, shape: Shape, trail: Trail) -> _Draft:
        draft = _Draft(shape)
        if shape.is_any and self._provider.takes_any_schema:
            draft.choices = [self._limits([next(v for v in shape.variants if v.type == "any")], draft)]
            return draft
        groups = self._groups(shape)
        if obstacle := self._obstacle(shape, groups, trail):
            self._without_structure(draft, obstacle)
            return draft
        for group in groups:
            if group[0].type == "choice":
                draft.choices += self._enums(group, draft)
                continue
            written = self._limits(group, draft)
            if group[0].type in CONTAINERS:
                written = self._container(group, written, draft, trail)
            else:
                written = {"type": group[0].type} | written
            about = group[0].annotations.get("description") or group[0].annotations.get("title")
            is_own = len(shape.non_null) > 1 and not group[1:] and about not in (None, shape.description)
            draft.choices.append(self._joined([written], str(about)) if is_own else written)
        return draft

    def _groups(self, shape: Shape) -> list[Group]:
        by_type: dict[str, list[Variant]] = {}
        for variant in shape.stated:
            by_type.setdefault(variant.type, []).append(variant)
        groups: list[Group] = []
        for type, variants in by_type.items():
            if type in CONTAINERS and not self._provider.takes_any_schema:
                groups += grouped(variants)
            else:
                groups += [variants] if type == "choice" else [[variant] for variant in variants]
        return groups

    def _obstacle(self, shape: Shape, groups: list[Group], trail: Trail) -> str | None:
        """Why this position cannot be written out, if it cannot."""
        provider, variants = self._provider, shape.stated
        containers = [variant for variant in variants if variant.type in CONTAINERS]
        objects = [variant for variant in containers if variant.type == "object"]
        if not variants:
            return "no value fits"
        if not provider.takes_any_schema:
            if any(v.type in ("any", "choice") and v.kinds & CONTAINERS for v in variants):
                return "it may be any value" if shape.is_any else "its choices are objects or arrays"
            # Gemini refuses an object with no properties.
            if any(not v.lists_keys or not (provider.is_strict or self._fields([v])) for v in objects):
                return "its keys are not listed"
        around = {variant.meaning for group in trail for variant in group}
        if not provider.takes_recursion and any(variant.meaning in around for variant in containers):
            return "it is recursive"
        if containers and len(trail) >= self._most["levels"]:
            return "it is nested too deeply"
        kinds = {kind_of(choice.value) for choice in distinct_choices(variants)}
        cost = size_of_names([name for variant in objects for name in (*variant.names, OTHERS)])
        cost |= {"containers": len(containers), "unions": len(groups) > 1 or len(kinds) > 1}
        return None if self._affords(cost) else "the schema is too large"

    def _without_structure(self, draft: _Draft, obstacle: str) -> None:
        if self._provider.takes_any_schema:
            draft.choices = [{}]
            draft.note(f"Type: {outline(draft.shape)}.", "unspecified", obstacle)
        else:
            draft.choices, draft.decoder = [{"type": "string"}], Decoder(text_of=draft.shape.kinds)
            draft.note(f"JSON text of {self._description_of(draft.shape)}.", "json-text", obstacle)
            draft.remarks += ["A string needs its double quotes."] * ("string" in draft.shape.kinds)

    def _description_of(self, shape: Shape) -> str:
        """What a value that travels as text must be: a few words, or else its schema."""
        if shape not in self._described:
            schema = Writer(PROVIDERS["claude"], self._shapes, _MOST_IN_A_DESCRIPTION).value(shape)
            text = json.dumps(schema, ensure_ascii=False, separators=(",", ":"))
            if len(text) > _LONGEST_REMARK - 100:
                text = f"{outline(shape)} ({', '.join(shape.names)})"
            words = {"{}": "any value", '{"type":"object"}': "an object"}
            self._described[shape] = words.get(text, f"a value that fits {text}")
        return self._described[shape]

    def _limits(self, group: Group, draft: _Draft) -> JsonObject:
        """The limits that the provider takes. The others become remarks."""
        taken = {}
        for variant in group:
            unchecked = [
                (keyword, value) for keyword in variant.unchecked for value in variant.every(keyword)
            ]
            more_patterns = [("pattern", pattern) for pattern in variant.every("pattern")[1:]]
            for keyword, value in variant.limits.items():
                if self._provider.surely_takes(keyword, value) and all(
                    v.limits.get(keyword) == value for v in group
                ):
                    taken[keyword] = value
                else:
                    unchecked.append((keyword, value))
            for keyword, value in unchecked + more_patterns * (variant.type == "string"):
                draft.note(f"{keyword}: {brief(value, 500)}.", "limit", keyword)
        if group[1:]:
            draft.note(what_goes_together(group), "merged")
        return taken

    def _enums(self, group: Group, draft: _Draft) -> list[JsonObject]:
        """One for each type, since a provider wants a type beside an enum."""
        choices = distinct_choices(group)
        by_kind: dict[str, list[Json]] = {}
        written: list[JsonObject] = []
        for value, title, description in choices:
            by_kind.setdefault(kind_of(value), []).append(value)
            if choices[1:] and (about := description or title):
                draft.remarks.append(f"{brief(value)}: {about}")
        for kind, values in by_kind.items():
            if kind in CONTAINERS:
                written.append({"enum": values})
            elif self._provider.surely_takes("enum", values) and self._affords(size_of_enum(values)):
                written.append({"type": kind, "enum": values})
            else:
                written.append({"type": kind})
                draft.note(f"enum: {brief(values, _LONGEST_REMARK)}.", "limit", "enum")
        return written

    def _container(self, group: Group, limits: JsonObject, draft: _Draft, trail: Trail) -> JsonObject:
        """An object or an array: in place, or as a reference if it has a name or was met before."""
        key, name = frozenset(variant.meaning for variant in group), None if group[1:] else group[0].name
        if key in self._defined:
            name, decoder = self._defined[key]
            draft.decoder.add(decoder)
            return {"$ref": f"#/$defs/{name}"}
        decoder = ObjectDecoder() if group[0].type == "object" else ArrayDecoder()
        draft.decoder.add(decoder)
        is_repeated = bool(name) or key in self._met
        if self._provider.inlines_references:
            is_repeated = any(variant.meaning in key for around in trail for variant in around)
        is_shared = self._provider.takes_recursion and group[0].has_parts and is_repeated
        self._met.add(key)
        if is_shared:
            name = _free_name(re.sub(r"\W", "_", name or "Part", flags=re.ASCII)[:64], self._definitions)
            self._defined[key], self._definitions[name] = (name, decoder), {}
            self._used["characters"] += len(name)
        elif name:
            draft.note("", "inlined", name)
        if isinstance(decoder, ObjectDecoder):
            written = self._object(group, draft, decoder, trail) | limits
        else:
            written = limits | self._array(group, draft, decoder, trail)
        if is_shared and name:
            self._definitions[name] = written
            return {"$ref": f"#/$defs/{name}"}
        return written

    def _array(self, group: Group, draft: _Draft, decoder: ArrayDecoder, trail: Trail) -> JsonObject:
        within = [shape for variant in group for shape in (*variant.slots, variant.items) if shape]
        items = self._draft(self._any_of(within), (*trail, group))
        for variant in (variant for variant in group if variant.slots):
            order = [
                f"{outline(s)} ({s.description})" if s.description else outline(s) for s in variant.slots
            ]
            rest = f"then any number of {outline(variant.items)}" if variant.items else "and no more"
            draft.note(f"Items in order: {', '.join(order)}, {rest}.", "tuple")
        decoder.items = items.decoder
        return {"type": "array", "items": self._finished(items, is_described=len(within) == 1)}

    def _any_of(self, shapes: Sequence[Shape]) -> Shape:
        return self._shapes.any_of(source for shape in shapes for source in shape.sources)

    def _fields(self, group: Group) -> list[Field]:
        def merged(name: str) -> Field:
            shapes = [variant.at_key(name) for variant in group if name in variant.names or variant.is_open]
            return Field(name, self._any_of(shapes), all(name in variant.required for variant in group))

        fields = map(merged, dict.fromkeys(name for variant in group for name in variant.names))
        return [field for field in fields if field.shape.variants or field.required]

    def _object(self, group: Group, draft: _Draft, decoder: ObjectDecoder, trail: Trail) -> JsonObject:
        provider, fields, inside = self._provider, self._fields(group), (*trail, group)
        # A tool whose schema is only `{"type": "object"}` takes no arguments.
        open_ones = [v for v in group if v.is_open and (trail or v.has_parts or v.type == "choice")]
        others = self._any_of([variant.other for variant in open_ones if variant.other])
        names = [field.name for field in fields]
        sent_as = dict(zip(names, names, strict=True)) if trail else _legal_names(names, provider)
        has_room = bool(trail) or self._affords(size_of_names([*sent_as.values(), OTHERS]))
        # Every property gets its share of the limits before anything within one does.
        absences = {field.name: self._absence(field) if has_room else None for field in fields}
        properties, required = {}, []
        for member in fields:
            if (absent := absences[member.name]) is not None:
                name, inner = sent_as[member.name], self._draft(member.shape, inside)
                inner.changes += [change("renamed", name)] * (name != member.name)
                properties[name] = self._finished(self._with_absence(inner, absent))
                decoder.members[name] = Member(member.name, inner.decoder, absent)
                required += [name] * bool(member.required or absent)
        written: JsonObject = {"type": "object", "properties": properties, "required": required}
        if len(group) == 1:
            decoder.tags, decoder.required = tags_of(group[0]), group[0].required
        unlisted = [field for field in fields if absences[field.name] is None]
        if provider.takes_any_schema:
            return self._left_open(written, group, others, inside)
        if unlisted or others.variants:
            decoder.others = _free_name(OTHERS, {*draft.shape.names, *sent_as.values()})
            self._add_others(written, decoder.others, unlisted, others)
            draft.note("", "other-properties", decoder.others)
        if not provider.is_strict:
            return written if required else {"type": "object", "properties": properties}
        if not all(map(is_closed, group)):
            draft.note("", "closed")
        return written | {"additionalProperties": False}

    def _left_open(self, written: JsonObject, group: Group, others: Shape, trail: Trail) -> JsonObject:
        """For a provider that takes `additionalProperties` as it is."""
        if others.variants and (written["properties"] or not others.is_any):
            written["additionalProperties"] = self._finished(self._draft(others, trail)) or True
        elif group and all(map(is_closed, group)):
            written["additionalProperties"] = False
        return {key: value for key, value in written.items() if value not in ({}, [])}

    def _absence(self, member: Field) -> tuple[Json, ...] | None:
        """What the model must give to leave a property out. `None` if there is no room to list it."""
        if member.required or (not self._provider.requires_every_property and self._affords({"optional": 1})):
            return ()
        is_nullable = member.shape.nullable
        cost = {"unions": 1} | (size_of_enum([OMIT]) if is_nullable else {})
        return ((OMIT,) if is_nullable else (None,)) if self._affords(cost) else None

    def _with_absence(self, draft: _Draft, absent: tuple[Json, ...]) -> _Draft:
        if absent == (OMIT,):
            draft.choices += [{"type": "string", "enum": [OMIT]}, {"type": "null"}]
            draft.note(f'Give "{OMIT}" to leave it out.', "optional-nullable")
        elif absent:
            draft.choices.append({"type": "null"})
            draft.note("", "optional")
        return draft

    def _add_others(self, written: JsonObject, name: str, unlisted: list[Field], others: Shape) -> None:
        """One more property, for the keys that the schema invites and those that there is no room to list."""
        kinds = [
            f"{field.name} ({'required, ' * field.required}{self._description_of(field.shape)})"
            + f": {field.shape.description}" * bool(field.shape.description)
            for field in unlisted
        ]
        kinds += [f"any other key, with {self._description_of(others)}"] if others.variants else []
        about = f"JSON text of an object with more properties, or {{}}. It takes {'; '.join(kinds)}"
        schema: JsonObject = {"type": "string", "description": clip(about, 10 * _LONGEST_REMARK)}
        if self._provider.requires_every_property:
            schema["type"] = ["string", "null"]
        if self._provider.requires_every_property or not self._affords({"optional": 1}):
            written["required"].append(name)
        written["properties"][name] = schema

    def _finished(self, draft: _Draft, *, is_described: bool = True) -> JsonObject:
        about, default = draft.shape.annotations if is_described else {}, {}
        if about.get("default") is not None:
            is_as_sent = draft.decoder.text_of is None and kind_of(about["default"]) not in CONTAINERS
            is_union = sum(choice != {"type": "null"} for choice in draft.choices) > 1
            has_place = self._provider.knows("default") and not (
                is_union and self._provider.wants_bare_unions
            )
            if has_place and is_as_sent:
                default = {"default": about["default"]}
            else:
                draft.note(f"Default: {brief(about['default'], 500)}.", "default")
        draft.remarks += [f"Examples: {brief(about['examples'], 500)}."] if about.get("examples") else []
        draft.remarks += ["Deprecated."] * (about.get("deprecated") is True)
        paragraphs = (str(about.get("description", "")), " ".join(dict.fromkeys(draft.remarks)))
        schema = self._joined(draft.choices, "\n".join(filter(None, paragraphs))) | default
        if self._provider.wants_bare_unions and "anyOf" in schema:
            schema = _bare_union(schema)
        self.positions.append(Position(schema, draft.shape.pointer, list(dict.fromkeys(draft.changes))))
        return schema

    def _joined(self, choices: list[JsonObject], description: str) -> JsonObject:
        """The union of these schemas, in the shortest form that the provider accepts."""
        distinct = list({json.dumps(choice): choice for choice in choices}.values())
        not_null = [choice for choice in distinct if choice != {"type": "null"}]
        schema: JsonObject = distinct[0] if len(distinct) == 1 else {"anyOf": distinct}
        if not_null and len(not_null) < len(distinct):
            if not self._provider.takes("type", []):
                schema = self._joined(not_null, "") | {"nullable": True}
            elif not not_null[1:] and not_null[0].get("type") in _SCALARS and "enum" not in not_null[0]:
                schema = not_null[0] | {"type": [not_null[0]["type"], "null"]}
        if description and "$ref" in schema and self._provider.is_strict:
            schema = {"anyOf": [schema]}  # nothing may stand beside a reference
        return schema | {"description": description} if description else schema


def _bare_union(union: JsonObject) -> JsonObject:
    """What stands beside `anyOf` moves into each of its choices."""
    shared = {keyword: value for keyword, value in union.items() if keyword != "anyOf"}

    def with_shared(choice: JsonObject) -> JsonObject:
        description = "\n".join(filter(None, (part.get("description") for part in (shared, choice))))
        return choice | shared | ({"description": description} if description else {})

    return {"anyOf": list(map(with_shared, union["anyOf"]))}


def _free_name(wanted: str, taken: Mapping[str, object] | set[str]) -> str:
    numbered = (f"{wanted}{number}" for number in range(2, len(taken) + 3))
    return next(name for name in (wanted, *numbered) if name not in taken)


def _legal_names(names: list[str], provider: Provider) -> dict[str, str]:
    """What the model calls each parameter. One that the provider takes keeps its name."""
    pattern = provider.parameter_name or "(?s).*"
    legal = {name: name for name in names if re.fullmatch(pattern, name)}
    taken = set(legal)
    for name in sorted(set(names) - taken):
        plain = re.sub(r"\W", "_", name, flags=re.ASCII)[:60]
        legal[name] = _free_name(plain if re.fullmatch(pattern, plain) else f"_{plain}", taken)
        taken.add(legal[name])
    return legal
