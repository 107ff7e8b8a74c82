"""Follows a list to its last page."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from mcp_notebook.catalog.catalog import MOST_TOOLS
from mcp_notebook.client.failures import ErrorAnswer, HttpRefusal, Unusable
from mcp_notebook.errors import SchemaError
from mcp_notebook.text.values import Json, JsonObject, brief, canonical

MOST_PAGES = 5_000

KEY_OF_LIST = {
    "tools/list": "tools",
    "prompts/list": "prompts",
    "skills/list": "skills",
    "resources/list": "resources",
    "resources/templates/list": "resourceTemplates",
}


class Listing(NamedTuple):
    entries: list[Json]
    lifetime: float | None
    """For how many seconds the server says that it stays fresh."""
    is_circular: bool
    """Whether it ended because a cursor or a page came a second time."""


async def every_page(
    server: str, method: str, fetch: Callable[[JsonObject], Awaitable[JsonObject]]
) -> Listing:
    entries: list[Json] = []
    seen: set[str] = set()
    cursors: set[Json] = set()
    lifetimes: list[float] = []
    cursor: Json = None
    while cursor not in cursors:
        if len(cursors) >= MOST_PAGES or len(entries) > MOST_TOOLS:
            limit = f"{MOST_TOOLS:,} entries" if len(entries) > MOST_TOOLS else f"{MOST_PAGES:,} pages"
            raise SchemaError(f"{server} lists {KEY_OF_LIST[method]} past the limit of {limit}.")
        cursors.add(cursor)
        # An empty cursor is a cursor, but some servers mean the end by it, and then refuse it or start over.
        is_empty_cursor = cursor == ""
        try:
            result = await fetch({} if cursor is None else {"cursor": cursor})
        except (ErrorAnswer, HttpRefusal) as error:
            if not is_empty_cursor or (isinstance(error, HttpRefusal) and error.status != 400):
                raise
            return Listing(entries, min(lifetimes, default=None), False)
        page, cursor = _entries(method, result), result.get("nextCursor")
        if type(result.get("ttlMs")) in (int, float):
            lifetimes.append(min(result["ttlMs"], 10**12) / 1000)
        is_last = type(cursor) not in (str, int)
        texts = set(map(canonical, page)) if seen or not is_last else set()
        if is_repeat := bool(texts) and texts <= seen:
            if not (is_empty_cursor or is_last):
                break
        else:
            seen |= texts
            entries += page
        if is_last or (is_empty_cursor and (is_repeat or cursor == "")):
            return Listing(entries, min(lifetimes, default=None), False)
    return Listing(entries, min(lifetimes, default=None), cursor != "")


def _entries(method: str, result: JsonObject) -> list[Json]:
    """Go sends an empty list as null, or leaves it out."""
    page = result.get(KEY_OF_LIST[method])
    if page is not None and not isinstance(page, list):
        raise Unusable(f"answered {method} with {brief(page)} in place of a list")
    return page or []
