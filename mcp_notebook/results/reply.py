"""What a server answered to a call, and what it meant by it."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic

from typing_extensions import TypeVar

from mcp_notebook.errors import UnknownName
from mcp_notebook.text.names import camel_property, snake, spelling_table, suggestion
from mcp_notebook.text.values import Json, JsonObject

Data = TypeVar("Data", covariant=True, default=Any)

NOT_JSON: Any = object()
_PROTOCOL_FIELDS = {"content", "structuredContent", "isError", "_meta", "resultType", "ttlMs", "cacheScope"}


def text_block(text: str) -> JsonObject:
    return {"type": "text", "text": text}


def failure(message: str) -> JsonObject:
    """The raw form of a reply that reports an error."""
    return {"content": [text_block(message)], "isError": True}


def _refuse_constant(name: str) -> Json:
    raise ValueError(f"{name} is not JSON")


_DECODER = json.JSONDecoder(parse_constant=_refuse_constant)


def parsed(text: str) -> Json:
    """The text as JSON, or `NOT_JSON`."""
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError):
        return NOT_JSON


def text_of(block: JsonObject) -> str | None:
    text = block.get("text")
    return text if block.get("type") == "text" and isinstance(text, str) else None


@dataclass(frozen=True, eq=False, repr=False)
class Reply(Generic[Data]):
    raw: JsonObject
    """The result, exactly as the server sent it."""
    warnings: tuple[str, ...] = ()
    replayed: bool = False
    """Whether this came from a snapshot, and no server ran."""

    @cached_property
    def content(self) -> list[JsonObject]:
        """The content blocks, those of unknown kinds included."""
        blocks = _body(self).get("content") or []
        listed = blocks if isinstance(blocks, list) else [blocks]
        return [block if isinstance(block, dict) else text_block(str(block)) for block in listed]

    @cached_property
    def text(self) -> str:
        """The text blocks, joined."""
        return "\n".join(_texts(self))

    @cached_property
    def data(self) -> Data:
        """The structured content; else the text parsed as JSON; else the text."""
        data: Any = _body(self)["structuredContent"] if is_structured(self) else parsed(self.text)
        return self.text if data is NOT_JSON else data  # type: ignore[return-value]

    @cached_property
    def value(self) -> Any:
        """What the tool meant to return: `.data`, less a wrapper, with a block for each item as a list."""
        data: Json = self.data
        if (key := wrapper_key(self)) is not None:
            inner = parsed(data[key]) if isinstance(data[key], str) else None
            return inner if isinstance(inner, dict | list) else data[key]
        if is_structured(self) or data is not self.text:
            return data
        if not self.content:
            return _stray_fields(self) or (None if "structuredContent" in self.raw else data)
        items = [parsed(text) for text in _texts(self)]
        return items if items[1:] and all(item is not NOT_JSON for item in items) else data


def _body(reply: Reply) -> JsonObject:
    """The first protocol had `toolResult`, and some servers still put a whole result there."""
    old = reply.raw.get("toolResult")
    is_moved = isinstance(old, dict) and isinstance(old.get("content"), list) and not reply.raw.get("content")
    return reply.raw["toolResult"] if is_moved else reply.raw


def _texts(reply: Reply) -> list[str]:
    return [text for block in reply.content if (text := text_of(block)) is not None]


def _stray_fields(reply: Reply) -> Json:
    """What a server put beside the protocol's fields, in place of them."""
    fields = {k: v for k, v in _body(reply).items() if k not in _PROTOCOL_FIELDS and v not in (None, [], {})}
    return fields.get("toolResult", fields)


def is_structured(reply: Reply) -> bool:
    return _body(reply).get("structuredContent") is not None


def is_error(reply: Reply) -> bool:
    return reply.raw.get("isError") is True or _body(reply).get("isError") is True


def wrapper_key(reply: Reply) -> str | None:
    """The only key of structured content that is an object just because the protocol wanted one."""
    data = reply.data
    if not (isinstance(data, dict) and len(data) == 1 and is_structured(reply)):
        return None
    [(key, inner)] = data.items()
    return str(key) if key == "result" or (reply.content and inner == reply.text) else None


def spelt_key(value: Json, key: str) -> str | None:
    """The key as the value spells it, if it is an object that has it."""
    if not isinstance(value, dict):
        return None
    return key if key in value else spelling_table(value, camel_property, snake).get(key)


def key_in(value: Json, key: str) -> str:
    """As `spelt_key`, but a miss raises."""
    if not isinstance(value, dict):
        kind = "a list" if isinstance(value, list) else "not an object"
        raise UnknownName(f"The result is {kind}, so it has no key {key}. See .value or .text.")
    if (name := spelt_key(value, key)) is None:
        raise UnknownName(f"The result has no key {key}. {suggestion(key, value)}")
    return name


def payload(reply: Reply, *, as_meant: bool = False) -> Json:
    """What a script gets: `.data`, or `.value` if it asks, or the blocks where those leave some out."""
    if not is_structured(reply) and any(block.get("type") != "text" for block in reply.content):
        return reply.content
    return reply.value if as_meant else reply.data
