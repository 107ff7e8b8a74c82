"""A tool's arguments from command-line flags, which are made from its shape."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mcp_notebook.catalog.tool import Tool
from mcp_notebook.errors import InvalidArguments
from mcp_notebook.masking import clip
from mcp_notebook.schema.outline import describe, outline
from mcp_notebook.schema.shape import Field, Shape
from mcp_notebook.text.names import kebab, suggestion
from mcp_notebook.text.values import Json, JsonObject, kind_of

OUR_FLAGS = ("json", "format", "help")
_DEEPEST_LISTED = 3
_MOST_CHOICES = 20
_BOOLEANS = {"true": True, "false": False}


class _Flag(NamedTuple):
    path: tuple[str, ...]
    shape: Shape


def _spelt(field: Field, siblings: list[Field]) -> str:
    is_shared = sum(kebab(other.name) == kebab(field.name) for other in siblings) > 1
    return field.name if is_shared else kebab(field.name) or field.name


def _is_only(kind: str, shape: Shape) -> bool:
    return shape.kinds - {"null"} == {kind}


def listed_flags(shape: Shape, prefix: str = "", depth: int = 1) -> Iterator[tuple[str, Field]]:
    """Each flag without its dashes, and its field."""
    for field in shape.fields:
        flag = prefix + _spelt(field, shape.fields)
        yield flag, field
        if depth < _DEEPEST_LISTED:
            yield from listed_flags(field.shape, f"{flag}.", depth + 1)


def flag_help(label: str, tool: Tool) -> str:
    rows = []
    for flag, field in listed_flags(tool.arguments):
        takes = outline(field.shape, most_choices=_MOST_CHOICES)
        spelling = f"--{flag}, --no-{flag}" if _is_only("boolean", field.shape) else f"--{flag} {takes}"
        marks = ["Required."] if field.required and "." not in flag else []
        if _is_only("array", field.shape):
            names = clip(", ".join(field.shape.at_index(0).names), 200)
            marks.append(f"Repeat for each item, as JSON with {names}." if names else "Repeat for each item.")
        rows.append((spelling, " ".join([*marks, describe(field.shape)])))
    ours = "--json OBJECT gives all arguments at once, and --format text|json chooses the output."
    clash = "Where the tool has a flag of the same name, put ours before the tool's name."
    width = max((len(row[0]) for row in rows), default=0)
    lines = [f"  {row[0]:{min(width, 44)}} {row[1]}".rstrip() for row in rows]
    return "\n\n".join(filter(None, [label, tool.description.strip(), "\n".join(lines), f"{ours}\n{clash}"]))


def _dots(name: str) -> list[int]:
    return [at for at, char in enumerate(name) if char == "."]


def _find(shape: Shape, name: str) -> _Flag | None:
    """The field that a dotted name leads to. A listed name may itself hold dots."""
    exact = {field.name: field for field in shape.fields}
    by_flag = {_spelt(field, shape.fields): field for field in shape.fields}
    splits = [(name[:at], name[at + 1 :]) for at in _dots(name)]
    for head, rest in [(name, ""), *splits]:
        respelt = head if "." in head else kebab(head)
        if field := exact.get(head) or by_flag.get(head) or by_flag.get(respelt):
            inner = _find(field.shape, rest) if rest else _Flag((), field.shape)
            return inner and _Flag((field.name, *inner.path), inner.shape)
    return None


def _find_unlisted(root: Shape, name: str) -> _Flag | None:
    """A key of an object that takes any, such as `--headers.Accept`."""
    holders = [(_find(root, name[:at]), name[at + 1 :]) for at in reversed(_dots(name))]
    for holder, key in [*holders, (_Flag((), root), name)]:
        if holder and holder.shape.objects and holder.shape.is_open:
            return _Flag((*holder.path, key), holder.shape.under(key))
    return None


def parse_flags(tool: Tool, words: Sequence[str], whole: str | None) -> tuple[JsonObject, dict[str, str]]:
    """The arguments, and our own flags, unless the tool has a parameter of that name."""
    root = tool.arguments
    given: dict[tuple[str, ...], Json] = {}
    ours: dict[str, str] = {}
    remaining = list(words)
    while remaining:
        word = remaining.pop(0)
        name, has_value, text = ("--help" if word == "-h" else word).removeprefix("--").partition("=")
        if not word.startswith("-"):
            raise InvalidArguments(
                f"{word} belongs to no flag. Quote a value with spaces, and repeat a flag for a list."
            )
        flag = _find(root, name)
        if flag is None and name in OUR_FLAGS:
            ours[name] = text if has_value or name == "help" else _next_value(word, remaining)
        elif flag is None and name.startswith("no-") and (negated := _find(root, name[3:])):
            given[negated.path] = [] if _is_only("array", negated.shape) else False
        elif flag := flag or _find_unlisted(root, name):
            is_switch = "boolean" in flag.shape.kinds and (not remaining or remaining[0].startswith("--"))
            value = text if has_value else "true" if is_switch else _next_value(word, remaining)
            given[flag.path] = _combined(given.get(flag.path), value, flag.shape)
        else:
            known = [f"--{each}" for each, _ in listed_flags(root)]
            raise InvalidArguments(f"{tool.name} has no flag --{name}. {suggestion(f'--{name}', known)}")
    return _assembled(ours.get("json", whole), given), ours


def _next_value(flag: str, remaining: list[str]) -> str:
    if not remaining or remaining[0].startswith("--"):
        raise InvalidArguments(f"{flag} needs a value. Write {flag}=VALUE if it starts with dashes.")
    return remaining.pop(0)


def _combined(earlier: Json, text: str, shape: Shape) -> Json:
    """The flag's value so far. A flag for a list adds an item each time, or a JSON list of them."""
    whole = _typed(text, shape)
    if "array" not in shape.kinds or shape.is_any:
        return whole
    before = earlier if isinstance(earlier, list) else [] if earlier is None else [earlier]
    item = shape.at_index(len(before))
    is_one_item = (
        _is_only("array", item) and isinstance(whole, list) and whole and not isinstance(whole[0], list)
    )
    if isinstance(whole, list) and not is_one_item:
        return before + whole
    if earlier is None and kind_of(whole) in shape.kinds - {"array"}:
        return whole
    return [*before, _typed(text, item)]


def _typed(text: str, shape: Shape) -> Json:
    """Text where the schema takes text, and otherwise JSON. What fits nothing is left to validation."""
    is_choice = any(choice.value == text for variant in shape.variants for choice in variant.choices)
    takes_text = any(variant.type in ("string", "any") for variant in shape.variants)
    if is_choice or (takes_text and _is_only("string", shape)):
        return text
    try:
        value = _BOOLEANS[text.lower()] if text.lower() in _BOOLEANS else json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        is_padded_number = re.fullmatch(r"[+-]?\d{1,99}", text)  # such as 007, which is not JSON
        return int(text) if is_padded_number and "integer" in shape.kinds and not takes_text else text
    return value if kind_of(value) in shape.kinds or "string" not in shape.kinds else text


def _assembled(whole: str | None, given: dict[tuple[str, ...], Json]) -> JsonObject:
    try:
        arguments = json.loads(whole) if whole is not None else {}
    except (ValueError, RecursionError) as error:
        raise InvalidArguments(f"--json is not valid JSON: {error}. Put it in single quotes.") from error
    if not isinstance(arguments, dict):
        raise InvalidArguments('--json takes an object, as in --json \'{"title": "Crash"}\'.')
    for (*parents, name), value in sorted(given.items(), key=lambda item: len(item[0])):
        holder = arguments
        for parent in parents:
            holder = holder.setdefault(parent, {})
            if not isinstance(holder, dict):
                raise InvalidArguments(f"{parent} was given both as a value and as an object. Choose one.")
        holder[name] = value
    return arguments
