"""How a tool is asked for its next page: by a cursor, an offset or a page number.

Names are compared in snake_case, and each list has the likeliest first.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from mcp_notebook.catalog.tool import Tool
from mcp_notebook.errors import UsageError
from mcp_notebook.schema.shape import Shape
from mcp_notebook.text.names import snake, suggestion
from mcp_notebook.text.values import Json, JsonObject

Path: TypeAlias = tuple[str, ...]
Style: TypeAlias = Literal["cursor", "offset", "page"]

_TOKENS = ["cursor", "page_token", "pagination_token", "continuation_token", "continuation", "marker"]
_ARGUMENTS: dict[Style, list[str]] = {
    "cursor": [*_TOKENS, "next_token", "next_cursor", "next_page_token", "start_cursor", "after", "next"],
    "offset": ["offset", "skip", "start_index", "start_at", "start", "from_"],
    "page": ["page", "page_number", "page_num", "page_no", "page_index"],
}
_NEXT_FIELDS: dict[Style, list[str]] = {
    "cursor": [
        *(f"next_{name}" for name in _TOKENS),
        *["next_token", "end_cursor", "next_page", "next", "after", *_TOKENS],
    ],
    "offset": ["next_offset", "next_start_index", "next_start", "next_skip"],
    "page": ["next_page", "next_page_number"],
}
_MORE_FIELDS = ["has_more", "has_next_page", "has_next", "has_more_results", "more", "is_truncated"]
_LAST_FIELDS = ["is_last", "is_last_page"]
_TOTAL_FIELDS = ["total", "total_count", "total_items", "total_results", "total_rows", "total_records"]
_DEEPEST_FIELD = 3


@dataclass(frozen=True, slots=True)
class Paging:
    style: Style
    argument: Path
    shape: Shape
    """Of the argument."""
    field: Path | None = None
    """Where a result has the next value, if the caller said. Else it is looked for by name."""

    @property
    def start(self) -> int | None:
        """The offset or number of the first page, if the schema tells."""
        default = self.shape.annotations.get("default")
        least = next((v.limits["minimum"] for v in self.shape.non_null if "minimum" in v.limits), None)
        if type(default) is int:
            return default
        return 1 if least == 1 else 0 if self.style == "offset" else None


def pagings_of(tool: Tool) -> list[Paging]:
    """Each way that the schemas leave open, the likeliest first."""
    places = dict(_places(tool.arguments, 2))
    output = tool.output.shape if tool.output else None
    if output and list(output.names) == ["result"]:
        output = output.at_key("result")
    fields = dict(_places(output, _DEEPEST_FIELD)) if output and output.names else None
    found = []
    for style, names in _ARGUMENTS.items():
        fitting = [p for p, shape in places.items() if style == "cursor" or "integer" in shape.kinds]
        argument = _named(fitting, names)
        if style == "cursor" and argument is None:
            argument = _only([p for p in fitting if snake(p[-1]).endswith(("_cursor", "_page_token"))])
        if argument is None and style == "page":  # as in `page: string`, answered by `next_page`
            style, argument = "cursor", _named(places, ["page"])
        if argument and (style != "cursor" or fields is None or _next_field(fields, style, argument)):
            found.append(Paging(style, argument, places[argument]))
    return found


def chosen_paging(tool: Tool, choice: tuple[str, str | None]) -> Paging:
    """What `.options(cursor=(argument, field))` means. With no field, the argument counts rows or pages."""
    shape, steps = tool.arguments, []
    for step in [choice[0]] if choice[0] in shape.spellings else choice[0].split("."):
        if step not in shape.spellings and not shape.is_open:
            raise UsageError(f"{tool.name} has no parameter {step}. {suggestion(step, shape.names)}")
        steps.append(shape.spellings.get(step, step))
        shape = shape.at_key(steps[-1])
    if choice[1] is None:
        return Paging("page" if "page" in snake(steps[-1]).split("_") else "offset", tuple(steps), shape)
    return Paging("cursor", tuple(steps), shape, tuple(choice[1].split(".")))


class Notes:
    """What one page says beside its rows."""

    def __init__(self, value: Json) -> None:
        self.fields = dict(_scalars(value, ()))

    def next_field(self, paging: Paging) -> Path | None:
        """A link to the next page is no cursor."""
        plain = (
            path for path, value in self.fields.items() if not _is_link(value) and type(value) is not bool
        )
        return _next_field(list(plain), paging.style, paging.argument)

    @property
    def has_more(self) -> bool | None:
        if (more := self._typed(_MORE_FIELDS, bool)) is not None:
            return bool(more)
        if (is_last := self._typed(_LAST_FIELDS, bool)) is not None:
            return not is_last
        return True if _is_link(self._typed(["next", "next_url", "next_link", "next_page"], str)) else None

    @property
    def total(self) -> int | None:
        return self._count(_TOTAL_FIELDS)

    @property
    def page(self) -> int | None:
        return self._count([*_ARGUMENTS["page"], "current_page"])

    def _count(self, names: list[str]) -> int | None:
        count = self._typed(names, int)
        return None if count is None or count < 0 else int(count)

    def _typed(self, names: list[str], kind: type) -> Json:
        path = _named([path for path, value in self.fields.items() if type(value) is kind], names)
        return self.fields[path] if path else None


def with_required_start(tool: Tool, arguments: JsonObject, paging: Paging) -> JsonObject:
    """The arguments, with the first offset or page number if the tool requires one and they have none."""
    name, shape = paging.argument[0], tool.arguments
    is_required = any(field.name == name and field.required for field in shape.fields)
    is_given = any(shape.spellings.get(key) == name for key in arguments)
    if is_given or not is_required or paging.argument[1:] or paging.start is None:
        return arguments
    return arguments | {name: paging.start}


def with_value(arguments: JsonObject, path: Path, value: Json) -> JsonObject:
    first, *rest = path
    return arguments | {first: with_value(arguments.get(first) or {}, tuple(rest), value) if rest else value}


def _next_field(paths: Iterable[Path], style: Style, argument: Path) -> Path | None:
    name = snake(argument[-1])
    echoes = [name] if style == "cursor" and name != "page" else []
    return _named(paths, [f"next_{name}", *_NEXT_FIELDS[style], *echoes])


def _named(paths: Iterable[Path], names: list[str]) -> Path | None:
    ranked = [(names.index(name), len(path), path) for path in paths if (name := snake(path[-1])) in names]
    return min(ranked)[2] if ranked else None


def _only(paths: list[Path]) -> Path | None:
    return paths[0] if len(paths) == 1 else None


def _places(shape: Shape, depth: int) -> Iterator[tuple[Path, Shape]]:
    """Each position for text or a number."""
    for field in shape.fields:
        if field.shape.kinds & {"string", "integer"}:
            yield (field.name,), field.shape
        if depth > 1:
            yield from (((field.name, *path), inner) for path, inner in _places(field.shape, depth - 1))


def _scalars(value: Json, path: Path) -> Iterator[tuple[Path, Json]]:
    if isinstance(value, dict) and len(path) < _DEEPEST_FIELD:
        for key, item in value.items():
            yield from _scalars(item, (*path, key))
    elif path and not isinstance(value, dict | list):
        yield path, value


def _is_link(value: Json) -> bool:
    return isinstance(value, str) and value.startswith(("http://", "https://"))
