"""From a result as it was sent to the value that the tool meant. Nothing else interprets its blocks."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, Literal, NamedTuple

from mcp_notebook.results.parsers import NOT_JSON, Parser, json_in, parse_text, parser_source
from mcp_notebook.schema.keywords import WRAPPER_KEY
from mcp_notebook.schema.schema import Schema
from mcp_notebook.text.values import Json, JsonObject

_PROTOCOL_FIELDS = {"content", "structuredContent", "isError", "_meta", "resultType", "ttlMs", "cacheScope"}
_MOST_REPEATED_FIELDS = 12


class Decoded(NamedTuple):
    data: Json
    value: Any
    source: Literal["structured", "text", "parser", "nothing"]
    """What the value was read from. With `nothing`, the result has no blocks."""
    wrapper: str | None = None
    """The only key of structured content that is an object just because the protocol wanted one."""
    columns: Sequence[str] = ()
    """The header of a table that was parsed from text."""
    warning: str | None = None


def decode(raw: JsonObject, output: Schema | None = None, parser: Parser | None = None) -> Decoded:
    """What cannot be read stays text."""
    structured = _body(raw).get("structuredContent")
    decoded = _from_blocks(raw) if structured is None else _from_structured(structured, raw, output)
    if parser is None or reports_error(raw):
        return decoded
    wrapped = decoded.data[decoded.wrapper] if decoded.wrapper is not None else None
    try:
        value, columns = parse_text(wrapped if isinstance(wrapped, str) else text_in(raw), parser)
    except Exception as error:  # the tool has run, so its caller gets the result whatever the parser does
        cause = f"{type(error).__name__}: {str(error)[:200]}"
        return decoded._replace(warning=f"parse={parser_source(parser)} could not read the result. {cause}")
    return decoded._replace(value=value, source="parser", columns=columns)


def _from_structured(data: Json, raw: JsonObject, output: Schema | None) -> Decoded:
    if isinstance(data, dict) and len(data) == 1:
        [(key, inner)] = data.items()
        is_wrapper = key == WRAPPER_KEY or (
            isinstance(inner, str) and blocks_in(raw) and inner == text_in(raw)
        )
        if is_wrapper and (output is None or output.shape.names.keys() <= {key}):
            within = json_in(inner) if isinstance(inner, str) else None
            return Decoded(data, within if isinstance(within, dict | list) else inner, "structured", key)
    return Decoded(data, data, "structured")


def _from_blocks(raw: JsonObject) -> Decoded:
    if not blocks_in(raw):
        stray = {key: value for key, value in extra_fields(raw).items() if value not in (None, [], {})}
        value = stray.get("toolResult", stray) or (None if "structuredContent" in raw else "")
        return Decoded("", value, "nothing")
    texts = _texts(raw)
    text = "\n".join(texts)
    if (data := json_in(text)) is not NOT_JSON:
        return Decoded(data, data, "text")
    items = [json_in(each) for each in texts] if texts[1:] else [NOT_JSON]  # the Python SDK's lists
    return Decoded(text, text if any(item is NOT_JSON for item in items) else items, "text")


def blocks_beside(raw: JsonObject, decoded: Decoded) -> list[JsonObject]:
    """The blocks that say what the value does not. Servers are told to repeat their data as text."""
    blocks, data = blocks_in(raw), decoded.data
    others = [block for block in blocks if text_of(block) is None]
    if decoded.source != "structured":
        return others
    texts, items = _texts(raw), decoded.value if isinstance(decoded.value, list) else []
    if len(items) == len(texts) and all(_repeats(t, [item]) for t, item in zip(texts, items, strict=True)):
        return others
    parts = [data, *islice(data.values() if isinstance(data, dict) else (), _MOST_REPEATED_FIELDS)]
    return [block for block in blocks if (text := text_of(block)) is None or not _repeats(text, parts)]


def _repeats(text: str, values: list[Json]) -> bool:
    try:
        return text in values or json_in(text) in values
    except RecursionError:
        return False


def _body(raw: JsonObject) -> JsonObject:
    """The first protocol had `toolResult`, and some servers still put a whole result there."""
    old = raw.get("toolResult")
    is_moved = isinstance(old, dict) and isinstance(old.get("content"), list) and not raw.get("content")
    return raw["toolResult"] if is_moved else raw


def reports_error(raw: JsonObject) -> bool:
    return raw.get("isError") is True or _body(raw).get("isError") is True


def has_structured_content(raw: JsonObject) -> bool:
    return _body(raw).get("structuredContent") is not None


def extra_fields(raw: JsonObject) -> JsonObject:
    """What a server put beside the protocol's fields."""
    return {key: value for key, value in _body(raw).items() if key not in _PROTOCOL_FIELDS}


def blocks_in(raw: JsonObject) -> list[JsonObject]:
    blocks = _body(raw).get("content") or []
    listed = blocks if isinstance(blocks, list) else [blocks]
    return [block if isinstance(block, dict) else text_block(str(block)) for block in listed]


def text_in(raw: JsonObject) -> str:
    return "\n".join(_texts(raw))


def _texts(raw: JsonObject) -> list[str]:
    return [text for block in blocks_in(raw) if (text := text_of(block)) is not None]


def text_of(block: JsonObject) -> str | None:
    text = block.get("text")
    return text if block.get("type") == "text" and isinstance(text, str) else None


def text_block(text: str) -> JsonObject:
    return {"type": "text", "text": text}


def failure(message: str) -> JsonObject:
    """A result, as it would be sent, that reports an error."""
    return {"content": [text_block(message)], "isError": True}
