"""A resource's contents, as the blocks of a result."""

import base64
import re
from email.message import Message

from mcp_notebook.results.decoding import text_block
from mcp_notebook.text.values import JsonObject

_TEXT_TYPE = re.compile(r"text/.+|application/(.+[+-])?(json|jsonl|ndjson|xml|yaml|toml|javascript|sql)")


def resource_blocks(contents: list[JsonObject]) -> list[JsonObject]:
    """Text becomes a text block. Unless that says all, it keeps the item, with its URI, as `resource`."""
    if len(contents) == 1 and isinstance(contents[0].get("text"), str):
        return [text_block(contents[0]["text"])]
    return [
        ({"type": "resource"} if (text := resource_text(item)) is None else text_block(text))
        | {"resource": item}
        for item in contents
    ]


def resource_text(item: JsonObject) -> str | None:
    """Its `text`, or a `blob` whose media type says that it is text, if it is."""
    if isinstance(text := item.get("text"), str):
        return text
    header = Message()
    try:
        header["Content-Type"] = str(item.get("mimeType") or "application/octet-stream")
        if not (_TEXT_TYPE.fullmatch(header.get_content_type()) and isinstance(item.get("blob"), str)):
            return None
        content = base64.b64decode("".join(item["blob"].split()), validate=True)
        return content.decode(header.get_content_charset("utf-8-sig"))
    except (LookupError, ValueError):  # an unknown charset, or not what it claims to be
        return None
