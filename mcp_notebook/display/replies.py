"""A call's result: text, JSON, tables, images, audio and links, shortened where it is huge."""

import json
import re
from collections.abc import Callable
from itertools import islice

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
from mcp_notebook.results.reply import NOT_JSON, Reply, is_structured, parsed, text_of, wrapper_key
from mcp_notebook.results.rows import Table, are_counts, table_in
from mcp_notebook.text.phrases import counted
from mcp_notebook.text.values import Json, JsonObject, brief, entries_of, pretty

MOST_BLOCKS = 30
MOST_ROWS = 25
MOST_COLUMNS = 12
MOST_VALUES = 1_000
LONGEST_TEXT = 10_000
LONGEST_REASON = 2_000
LARGEST_MEDIA = 12_000_000

_MEDIA_TYPE = re.compile(r"(image|audio)/[\w.+-]{1,40}", re.ASCII)
_BASE64 = re.compile(r"[A-Za-z0-9+/=\r\n]*")


def reply_view(reply: Reply, *, with_table: bool = True) -> View:
    """Without its table, it is for a caller that draws `shown_rows` itself."""
    has_data = is_structured(reply) or isinstance(reply.value, dict | list)
    has_data = has_data or (not reply.content and reply.value not in (None, ""))
    views = _data_views(reply, with_table) if has_data else []
    blocks = _blocks_beside_data(reply) if has_data else reply.content
    shown = [block_view(block) for block in blocks[:MOST_BLOCKS]]
    views = shown + views if is_structured(reply) else views + shown
    if len(blocks) > MOST_BLOCKS:
        views.append(remark(f"… and {len(blocks) - MOST_BLOCKS:,} more blocks, all in .content"))
    views = views or [remark("The result is empty.")]
    views += [remark(f"Warning: {warning}") for warning in reply.warnings]
    if reply.replayed:
        views.append(remark("Replayed from a snapshot."))
    return joined(views)


def reason_of(reply: Reply) -> str:
    """Why a call failed, in the server's words, wherever in its answer they are."""
    blocks = _blocks_beside_data(reply) if is_structured(reply) else reply.content
    views = [block_view(block) for block in blocks[:MOST_BLOCKS]]
    if (is_structured(reply) or not blocks) and reply.value not in (None, "", {}):
        views.append(prose_block(reply.value) if isinstance(reply.value, str) else _one_line(reply.value))
    return clip(joined(views).text, LONGEST_REASON).strip() or "it gave no reason"


def shown_rows(reply: Reply) -> list[JsonObject] | None:
    """All the rows of the table that the reply shows as, if it does."""
    found = None if _is_only_the_blocks(reply) else _shown_table(reply.value)
    return found.rows if found else None


def _is_only_the_blocks(reply: Reply) -> bool:
    fields = list(reply.data.values()) if isinstance(reply.data, dict) else None
    return bool(reply.content) and _same(fields, [reply.content])


def _data_views(reply: Reply, with_table: bool) -> list[View]:
    if _is_only_the_blocks(reply):
        return []
    view = data_view(reply.value, with_table=with_table)
    if (key := wrapper_key(reply)) is None:
        return [view]
    what = "the text in " if reply.data[key] == reply.text else ""
    return [view, remark(f"This is {what}.data[{brief(key)}].")]


def _blocks_beside_data(reply: Reply) -> list[JsonObject]:
    """All but the text that only repeats the data, as servers are told to."""
    texts = [text for block in reply.content if (text := text_of(block)) is not None]
    items = reply.value if isinstance(reply.value, list) else []
    if not is_structured(reply) or (len(items) == len(texts) and all(map(_repeats, texts, items))):
        return [block for block in reply.content if text_of(block) is None]
    fields = reply.data.values() if isinstance(reply.data, dict) else ()
    parts = [reply.data, *islice(fields, MOST_COLUMNS)]

    def is_repeat(text: str | None) -> bool:
        value = NOT_JSON if text is None else parsed(text)
        return text is not None and any(text == part or _same(value, part) for part in parts)

    return [block for block in reply.content if not is_repeat(text_of(block))]


def _repeats(text: str, value: Json) -> bool:
    return text == value or _same(parsed(text), value)


def _same(one: Json, other: Json) -> bool:
    try:
        return bool(one == other)
    except RecursionError:
        return False


def _shown_table(data: Json) -> Table | None:
    """The rows, if they are the point of the value."""
    found = table_in(data)
    is_filled = found and any(found.rows[:MOST_ROWS]) and len(found.beside) <= 4
    return found if found and is_filled and (found.columns or are_counts(found.beside)) else None


def data_view(data: Json, *, with_table: bool = True) -> View:
    if isinstance(data, str):
        return prose_block(data, LONGEST_TEXT)
    as_json = code_block(pretty(_pruned(data, [MOST_VALUES])), "json", LONGEST_TEXT)
    if (found := _shown_table(data)) is None:
        return as_json
    counts = [f"{name}: {brief(_pruned(value, [20]))}" for name, value in found.beside.items()]
    size = counted(len(found.rows), "row")
    if with_table and len(found.rows) > MOST_ROWS:
        size = f"the first {MOST_ROWS} of {size}; .to_frame() has them all"
    caption = remark(" · ".join([f"{'.'.join(found.path)}: {size}" if found.path else size, *counts]))
    rows = [rows_view(found.rows[:MOST_ROWS])] if with_table else []
    return joined([*rows, caption, View(details("JSON", as_json.html), "")])


def rows_view(rows: list[JsonObject]) -> View:
    columns = list(dict.fromkeys(name for row in rows for name in row))
    more = ["…"] if columns[MOST_COLUMNS:] else []
    columns = columns[:MOST_COLUMNS]
    header = [shorten(name, 40) for name in columns] + more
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
        return mask_json(value)
    kept: JsonObject = {}
    for key, item in entries_of(value):
        if budget[0] <= 0 or depth > 30:
            kept["…"] = f"… {len(value) - len(kept):,} more"
            break
        kept[printable(str(key))] = _pruned(item, budget, depth + 1)
    return kept if isinstance(value, dict) else list(kept.values())


def _text(block: JsonObject) -> View:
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
    body = _text(resource) if "text" in resource else _media(resource)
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
