"""How a tool is asked for its next page: by a cursor, an offset or a page number.

Names are compared in snake_case, and each list has the likeliest first.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

from mcp_notebook.catalog.tool import Tool
from mcp_notebook.errors import UsageError
from mcp_notebook.results.paths import MISSING, Path, dotted, find
from mcp_notebook.results.reply import Reply, is_structured
from mcp_notebook.results.rows import AmbiguousRows, is_record
from mcp_notebook.results.signals import RESULT, TOKENS, Fields, Signals, fields_beside, is_link, named
from mcp_notebook.results.tables import rows_path
from mcp_notebook.schema.shape import Shape
from mcp_notebook.text.names import snake, suggestion
from mcp_notebook.text.values import Json, JsonObject

Style: TypeAlias = Literal["cursor", "offset", "page"]

ADVICE = (
    'Name the argument and the result\'s field, as in .options(cursor=("page_token", "next_page_token")).'
)
_VAGUE = ["after", "next"]
"""An `after` is as often a date."""
_ARGUMENTS: dict[Style, list[str]] = {
    "cursor": [*TOKENS, "next_token", "next_cursor", "next_page_token", "start_cursor", *_VAGUE],
    "offset": ["offset", "skip", "start_index", "start_at", "start", "from_"],
    "page": ["page", "page_number", "page_num", "page_no", "page_index"],
}
NEXT_FIELDS: dict[Style, list[str]] = {
    "cursor": [
        *(f"next_{name}" for name in TOKENS),
        *["next_token", "next_page_cursor", "end_cursor", "next_page", "next", "after", *TOKENS],
    ],
    "offset": ["next_offset", "next_start_index", "next_start", "next_skip"],
    "page": ["next_page", "next_page_number"],
}
_DEEPEST_FIELD = 5


@dataclass(frozen=True, slots=True)
class PageArgument:
    """An argument that may choose the page."""

    style: Style
    path: Path
    shape: Shape
    field: Path | None = None
    """Where a result has its next value, if the caller said."""
    is_ordinary: bool = False
    """Whether it is such an argument as `range`, which only a `next_range` in the result makes a cursor."""

    @property
    def start(self) -> int | None:
        """The offset or number of the first page, if the schema tells."""
        default = self.shape.annotations.get("default")
        least = next((v.limits["minimum"] for v in self.shape.non_null if "minimum" in v.limits), None)
        if type(default) is int:
            return default
        return 1 if least == 1 else 0 if self.style == "offset" else None

    def next_among(self, paths: Iterable[Path]) -> Path | None:
        name = snake(self.path[-1])
        if self.is_ordinary:
            return named(paths, [f"next_{name}"])
        echoes = [name] if self.style == "cursor" and name != "page" else []
        return named(paths, [f"next_{name}", *NEXT_FIELDS[self.style], *echoes])


def page_arguments(tool: Tool) -> list[PageArgument]:
    """Each argument that the schemas leave open, the likeliest first."""
    places = dict(_places(tool.arguments, 2))
    output = tool.output.shape if tool.output else None
    if output and list(output.names) == ["result"]:
        output = output.at_key("result")
    fields = dict(_places(output, _DEEPEST_FIELD)) if output and output.names else None
    found = []
    for style, names in _ARGUMENTS.items():
        fitting = [p for p, shape in places.items() if style == "cursor" or "integer" in shape.kinds]
        path = named(fitting, names)
        if style == "cursor" and path is None:
            cursors = [p for p in fitting if snake(p[-1]).endswith(("_cursor", "_page_token"))]
            path = cursors[0] if len(cursors) == 1 else None
        if path is None and style == "page":  # as in `page: string`, answered by `next_page`
            style, path = "cursor", named(places, ["page"])
        if path:
            found.append(PageArgument(style, path, places[path]))
    if fields is not None:
        found = [each for each in found if snake(each.path[-1]) not in _VAGUE or each.next_among(fields)]
    others = [PageArgument("cursor", path, shape, is_ordinary=True) for path, shape in places.items()]
    return found + [each for each in others if fields is None or each.next_among(fields)]


def is_documented(tool: Tool, argument: PageArgument) -> bool:
    """Whether the tool's definition speaks of the field that makes an ordinary argument a cursor."""
    field = f"next{snake(argument.path[-1])}".replace("_", "")
    return field in json.dumps(tool.definition).replace("_", "").lower()


def chosen_argument(tool: Tool, choice: tuple[str, str | None]) -> PageArgument:
    """What `.options(cursor=(argument, field))` means. With no field, the argument counts rows or pages."""
    shape, steps = tool.arguments, []
    for step in [choice[0]] if choice[0] in shape.spellings else choice[0].split("."):
        if step not in shape.spellings and not shape.is_open:
            raise UsageError(f"{tool.name} has no parameter {step}. {suggestion(step, shape.names)}")
        steps.append(shape.spellings.get(step, step))
        shape = shape.at_key(steps[-1])
    if choice[1] is None:
        return PageArgument(
            "page" if "page" in snake(steps[-1]).split("_") else "offset", tuple(steps), shape
        )
    return PageArgument("cursor", tuple(steps), shape, tuple(choice[1].split(".")))


class Paginator(NamedTuple):
    """How one run of pages goes on. The first page fixes it, and later ones are read only at its paths."""

    argument: PageArgument
    next_field: Path | None
    """Without one, an offset or a page number is counted on, and a cursor has no next page."""
    rows: Path | None
    """`None` if they cannot be told."""
    signals: Signals
    page_field: Path | None

    @classmethod
    def of(
        cls, arguments: Sequence[PageArgument], given: JsonObject, first: Reply, key: str | None
    ) -> "Paginator":
        rows = _rows_of(first, key, may_be_one_row=any(each.style != "cursor" for each in arguments))
        fields = fields_beside(first, rows or ())
        if rows == () and is_record(first.value):  # its fields are a row's cells
            fields = {path: value for path, value in fields.items() if path[0] == RESULT}
        argument, next_field = _chosen(arguments, given, first, fields)
        counts = [path for path, value in fields.items() if type(value) is int]
        page_field = named(counts, [*_ARGUMENTS["page"], "current_page"])
        return cls(argument, next_field, rows, Signals.among(fields, rows or ()), page_field)

    def __str__(self) -> str:
        source = f" from {dotted(self.next_field)}" if self.next_field else ""
        rows = f", rows in {dotted(self.rows)}" if self.rows else ""
        return f"by {dotted(self.argument.path)}{source}{rows}"


def _rows_of(page: Reply, key: str | None, *, may_be_one_row: bool) -> Path | None:
    # The Python SDK sends a list of one as that one.
    is_page = not (may_be_one_row and not is_structured(page) and is_record(page.value))
    with suppress(AmbiguousRows):
        return rows_path(page, key, is_page=is_page)
    return None


def _chosen(
    arguments: Sequence[PageArgument], given: JsonObject, page: Reply, fields: Fields
) -> tuple[PageArgument, Path | None]:
    """The first argument whose next value the page has. Else one that can be counted."""
    plain = [path for path, value in fields.items() if not is_link(value) and type(value) is not bool]
    for argument in arguments:
        if argument.field:
            is_beside = find(page.value, argument.field) is MISSING and find(page.raw, argument.field, None)
            return argument, (RESULT, *argument.field) if is_beside else argument.field
        # A null beside a real cursor is only an echo of the request, as is the cursor that was sent.
        filled = (path for path in plain if fields[path] not in (None, "", find(given, argument.path)))
        if field := argument.next_among(filled) or argument.next_among(plain):
            return replace(argument, is_ordinary=False), field
    return next((each for each in arguments if each.style != "cursor"), arguments[0]), None


def with_required_start(tool: Tool, given: JsonObject, arguments: Sequence[PageArgument]) -> JsonObject:
    """What was given, with the first offset or page number if the tool requires one and it has none."""
    shape = tool.arguments
    missing = {field.name for field in shape.fields if field.required} - set(map(shape.spellings.get, given))
    counted = (each for each in arguments if not each.is_ordinary and each.start is not None)
    return given | {
        each.path[0]: each.start for each in counted if each.path in [(name,) for name in missing]
    }


def with_value(arguments: JsonObject, path: Path, value: Json) -> JsonObject:
    first, *rest = path
    return arguments | {first: with_value(arguments.get(first) or {}, tuple(rest), value) if rest else value}


def _places(shape: Shape, depth: int) -> Iterator[tuple[Path, Shape]]:
    """Each position for text or a number."""
    for field in shape.fields:
        if field.shape.kinds & {"string", "integer"}:
            yield (field.name,), field.shape
        if depth > 1:
            yield from (((field.name, *path), inner) for path, inner in _places(field.shape, depth - 1))
