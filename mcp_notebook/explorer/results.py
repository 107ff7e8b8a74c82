"""A result for the explorer: its view, its rows a page at a time, and its downloads."""

import base64
from functools import cached_property

from mcp_notebook.display.html import heading, joined, remark
from mcp_notebook.display.replies import block_view, cell_text, reply_view, shown_rows
from mcp_notebook.explorer.protocol import File, TablePage, Target
from mcp_notebook.masking import mask, mask_json, shorten, well_formed
from mcp_notebook.results.files import files_in
from mcp_notebook.results.reply import is_structured, json_value, other_blocks
from mcp_notebook.session.result import Result
from mcp_notebook.text.names import camel
from mcp_notebook.text.values import Json, JsonObject, canonical, pretty

PAGE = 25
MOST_COLUMNS = 200


class ShownResult:
    def __init__(self, target: Target, result: Result) -> None:
        self._target = target
        self._result = result
        self._rows = [] if target["kind"] == "prompt" else shown_rows(result)
        self.files = {mask(file.name): file for file in result.files}

    @property
    def result(self) -> Result:
        return self._result

    @property
    def has_data(self) -> bool:
        """Whether it holds anything but its files."""
        is_only_files = 0 < len(self.files) == len(self._result.content) and not is_structured(self._result)
        return not is_only_files or self._target["kind"] == "prompt"

    def file(self, name: str) -> str:
        """Its bytes in base64. They are as the server sent them, except for a secret in text."""
        file = self.files[name]
        text = file.text or ""
        content = file.bytes if (masked := mask(text)) == text else well_formed(masked).encode()
        return base64.b64encode(content).decode()

    def html(self) -> str:
        if self._target["kind"] != "prompt":
            return reply_view(self._result, with_table=False)._repr_html_()
        listed, about = self._result.raw.get("messages"), self._result.raw.get("description")
        messages = [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []
        views = [remark(shorten(str(about), 2_000))] if about else []
        for message, block in zip(messages, self._result.content, strict=True):
            views += [heading(shorten(str(message.get("role")), 40)), block_view(block)]
        return joined(views or [remark("The prompt has no messages.")])._repr_html_()

    @cached_property
    def _columns(self) -> list[str]:
        return list(dict.fromkeys(name for row in self._rows for name in row))

    def first_page(self) -> TablePage | None:
        return self.page(0, None, descending=False) if self._rows else None

    def page(self, start: int, column: int | None, *, descending: bool) -> TablePage:
        rows = self._rows if column is None else _sorted(self._rows, self._columns[column], descending)
        columns = self._columns[:MOST_COLUMNS]
        return TablePage(
            columns=[shorten(str(name), 40) for name in columns],
            moreColumns=len(self._columns) - len(columns),
            rows=[[cell_text(row.get(name, "")) for name in columns] for row in rows[start : start + PAGE]],
            start=start,
            size=PAGE,
            total=len(rows),
            sortedBy=column,
            isDescending=descending,
        )

    def whole(self) -> File:
        """Its value, or all that the server sent where that and its files would leave something out."""
        result, stem = self._result, camel(self._target["name"])[:80]
        has_more = self._target["kind"] == "prompt" or any(not files_in([b]) for b in other_blocks(result))
        value = result.raw if has_more else json_value(result)
        if isinstance(value, str):
            return File(name=f"{stem}.txt", text=mask(value))
        return File(name=f"{stem}.json", text=pretty(mask_json(value)))


def _sorted(rows: list[JsonObject], column: str, descending: bool) -> list[JsonObject]:
    """Numbers, then text, then the rest. Rows that lack a value come last in either direction."""

    def key(row: JsonObject) -> tuple[int, Json]:
        value = row[column]
        if isinstance(value, int | float):
            return 0, value
        return (1, value.casefold()) if isinstance(value, str) else (2, canonical(value))

    filled = sorted((row for row in rows if row.get(column) is not None), key=key, reverse=descending)
    return filled + [row for row in rows if row.get(column) is None]
