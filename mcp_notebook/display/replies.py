"""A call's result: text, JSON, tables, images, audio and links, shortened where it is huge."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any

from mcp_notebook.display.html import (
    View,
    code,
    code_block,
    details,
    escape,
    joined,
    prose_block,
    remark,
    table,
)
from mcp_notebook.masking import clip, mask_json, printable, shorten
from mcp_notebook.results.decoding import text_of
from mcp_notebook.results.paths import dotted, find
from mcp_notebook.results.reply import Reply, is_structured, json_value, other_blocks
from mcp_notebook.results.resources import resource_text
from mcp_notebook.results.rows import COLUMN_KEYS, TYPE_KEYS
from mcp_notebook.results.tables import Table, shown_table
from mcp_notebook.text.names import snake
from mcp_notebook.text.phrases import counted
from mcp_notebook.text.values import Json, JsonObject, brief, entries_of, pretty

MOST_BLOCKS = 30
MOST_ROWS = 25
MOST_COLUMNS = 12
MOST_VALUES = 1_000
LONGEST_TEXT = 10_000
LONGEST_REASON = 2_000
LARGEST_MEDIA = 12_000_000

_MOST_NOTES = 8
_LONGEST_NOTE = 120
_SDK_PREFIX = re.compile(r"^(Error (executing|calling) tool \S+|MCP error -?\d+): (?=\S)")
_MEDIA_TYPE = re.compile(r"(image|audio)/[\w.+-]{1,40}", re.ASCII)
_BASE64 = re.compile(r"[A-Za-z0-9+/=\r\n]*")


def reply_view(reply: Reply, *, with_table: bool = True) -> View:
    """Without its table, it is for a caller that draws `shown_rows` itself."""
    source = reply._decoded.source
    is_prose = source == "text" and not isinstance(reply.value, dict | list)
    is_by_block = is_prose or _has_several_contents(reply)
    has_value = not is_by_block and (source != "nothing" or reply.value not in (None, ""))
    views = _value_views(reply, with_table) if has_value else []
    blocks = other_blocks(reply) if has_value else reply.content
    shown = [block_view(block) for block in blocks[:MOST_BLOCKS]]
    views = shown + views if source == "structured" else views + shown
    if len(blocks) > MOST_BLOCKS:
        views.append(remark(f"… and {len(blocks) - MOST_BLOCKS:,} more blocks, all in .content"))
    views = views or [remark("The result is empty.")]
    views += [remark(f"Warning: {warning}") for warning in reply.warnings]
    if reply.replayed:
        views.append(remark("Replayed from a snapshot."))
    return joined(views)


def reason_of(reply: Reply) -> str:
    """Why a call failed, in the server's words, wherever in its answer they are."""
    blocks = other_blocks(reply) if is_structured(reply) else reply.content
    views = [block_view(block) for block in blocks[:MOST_BLOCKS]]
    if (is_structured(reply) or not blocks) and (value := json_value(reply)) not in (None, "", {}):
        views.append(prose_block(value) if isinstance(value, str) else _one_line(value))
    return clip(joined(views).text, LONGEST_REASON).strip() or "it gave no reason"


def whole_text(reply: Reply) -> str:
    """All of a result for a reader of text, such as a model: its value, then what that leaves out."""
    value = json_value(reply)
    parts = [value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)]
    parts = [] if _is_only_the_blocks(reply) else parts
    blocks = reply.content if not parts else other_blocks(reply)
    return "\n".join(filter(None, [*parts, *map(block_text, blocks)]))


def block_text(block: JsonObject) -> str:
    """Text is given whole, where a view would shorten it. Media are only named."""
    resource = block.get("resource")
    text = resource_text(resource) if isinstance(resource, dict) else text_of(block)
    return block_view(block).text if text is None else text


def error_line(error: Exception) -> str:
    """For a table's cell, of which pandas shows 50 characters: the reason first, and then the class."""
    reply, reason = getattr(error, "result", None), str(error)
    if isinstance(reply, Reply) and (said := reason_of(reply)) in reason:
        places = (("error", "message"), ("error",), ("message",))
        within = next((x for path in places if isinstance(x := find(reply.value, path), str) and x), None)
        reason = shorten(within, LONGEST_REASON) if within else _SDK_PREFIX.sub("", said, count=1)
    return f"{reason} ({type(error).__name__})"


def shown_rows(reply: Reply) -> list[JsonObject]:
    """All the rows of the table that the reply shows as, if it does."""
    found = None if _is_only_the_blocks(reply) or _has_several_contents(reply) else _table_and_notes(reply)
    return found[0].rows if found else []


def _has_several_contents(reply: Reply) -> bool:
    """Whether it is a resource whose parts each show under their URI."""
    blocks = reply.content
    return reply._decoded.source == "text" and len(blocks) > 1 and all("resource" in each for each in blocks)


def _is_only_the_blocks(reply: Reply) -> bool:
    try:
        return isinstance(reply.data, dict) and list(reply.data.values()) == [reply.content] != [[]]
    except RecursionError:
        return False


def _value_views(reply: Reply, with_table: bool) -> list[View]:
    if _is_only_the_blocks(reply):
        return []
    view, key = _value_view(reply, with_table), reply._decoded.wrapper
    if reply._decoded.source == "parser":
        return [view, remark("This is .text, as parse= read it.")]
    if key is None:
        return [view]
    what = "the text in " if isinstance(reply.data[key], str) else ""
    note = remark(f"This is {what}.data[{brief(key)}].")
    # As text, a number is only that, since pandas shows a result in a cell by its repr.
    return [view, View(note.html, "") if isinstance(reply.value, int | float) else note]


def _table_and_notes(reply: Reply) -> tuple[Table, list[str]] | None:
    """The table and the fields beside it. Without named columns, only if a caption can hold those."""
    if (found := shown_table(reply)) is None:
        return None
    notes, is_short = [], True
    for end, step in enumerate(found.path):
        for name, value in entries_of(find(reply.value, found.path[:end])):
            if name != step and not (found.columns and snake(str(name)) in COLUMN_KEYS + TYPE_KEYS):
                notes.append(f"{name}: {brief(_pruned(value, [20]), _LONGEST_NOTE)}")
                is_short &= "…" not in notes[-1] and len(notes) <= _MOST_NOTES
            if len(notes) > _MOST_NOTES:
                break
    return (found, notes) if is_short or found.columns else None


def _value_view(reply: Reply, with_table: bool) -> View:
    value = json_value(reply)
    if isinstance(value, str):
        return prose_block(value, LONGEST_TEXT)
    as_json = code_block(pretty(_pruned(value, [MOST_VALUES])), "json", LONGEST_TEXT)
    if (shown := _table_and_notes(reply)) is None:
        return as_json
    found, notes = shown
    size = counted(len(found.rows), "row")
    if with_table and len(found.rows) > MOST_ROWS:
        size = f"the first {MOST_ROWS} of {size}; .to_frame() has them all"
    caption = remark(" · ".join([f"{dotted(found.path)}: {size}" if found.path else size, *notes]))
    rows = [rows_view(found.rows[:MOST_ROWS], found.columns)] if with_table or not found.rows else []
    return joined([*rows, caption, View(details("JSON", as_json.html), "")])


def rows_view(rows: list[JsonObject], names: Sequence[Any] = ()) -> View:
    columns = list(names or dict.fromkeys(name for row in rows for name in row))
    more = ["…"] if columns[MOST_COLUMNS:] else []
    columns = columns[:MOST_COLUMNS]
    header = [shorten(str(name), 40) for name in columns] + more
    return table(header, [[cell_text(row.get(name, "")) for name in columns] + more for row in rows])


def cell_text(value: Json) -> str:
    """Masked, and short."""
    return shorten(value, 80) if isinstance(value, str) else brief(_pruned(value, [20]), 80)


def _pruned(value: Json, budget: list[int], depth: int = 0) -> Json:
    """The start of a value, so that a huge one is never serialised only to be cut."""
    budget[0] -= 1
    if isinstance(value, str):
        return shorten(value, LONGEST_TEXT // 2)
    if not isinstance(value, dict | list):
        return mask_json(value) if isinstance(value, int | float | None) else _pruned(repr(value), budget)
    kept: JsonObject = {}
    for key, item in entries_of(value):
        if budget[0] <= 0 or depth > 30:
            kept["…"] = f"… {len(value) - len(kept):,} more"
            break
        kept[printable(str(key))] = _pruned(item, budget, depth + 1)
    return kept if isinstance(value, dict) else list(kept.values())


def _text(block: JsonObject) -> View:
    if isinstance(block.get("resource"), dict):
        return _embedded(block)
    return prose_block(str(block.get("text", "")), LONGEST_TEXT)


def _media(block: JsonObject) -> View:
    kind, data = str(block.get("mimeType", "")), str(block.get("data") or block.get("blob") or "")
    label = f"[{shorten(kind, 60) or 'binary data'}, {len(data) * 3 // 4:,} bytes]"
    is_safe = len(data) <= LARGEST_MEDIA and _MEDIA_TYPE.fullmatch(kind) and _BASE64.fullmatch(data)
    if not is_safe:
        return remark(label)
    source = f'src="data:{kind};base64,{data}"'
    if kind.startswith("audio"):
        return View(f"<p><audio controls {source}></audio></p>", label)
    return View(f'<p><img alt="{escape(label)}" style="max-width:100%" {source}></p>', label)


def _link(block: JsonObject) -> View:
    uri = shorten(str(block.get("uri", "")), 2_000)
    name = shorten(str(block.get("title") or block.get("name") or "Resource"), 200)
    about = shorten(str(block.get("description") or ""), 300)
    target = code(uri)
    if re.match(r"https?://", uri):
        target = f'<a target="_blank" rel="noopener noreferrer" href="{escape(uri)}">{escape(uri)}</a>'
    html = f"<p><strong>{escape(name)}</strong> {target} {escape(about)}</p>"
    return View(html, f"{name} <{uri}> {about}".strip())


def _embedded(block: JsonObject) -> View:
    resource = block.get("resource")
    if not isinstance(resource, dict):
        return _one_line(block)
    text = resource_text(resource)
    body = _media(resource) if text is None else prose_block(text, LONGEST_TEXT)
    return joined([remark(shorten(str(resource.get("uri", "")), 300)), body])


def _one_line(value: Json) -> View:
    return code_block(json.dumps(_pruned(value, [50]), ensure_ascii=False), "json", 1_000)


RENDERERS: dict[str, Callable[[JsonObject], View]] = {
    "text": _text,
    "image": _media,
    "audio": _media,
    "resource_link": _link,
    "resource": _embedded,
}


def block_view(block: JsonObject) -> View:
    return RENDERERS.get(str(block.get("type")), _one_line)(block)
