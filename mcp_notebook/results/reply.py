"""What a server answered to a call, decoded once."""

from typing import Any, Generic

from typing_extensions import TypeVar

from mcp_notebook.errors import ValidationIssue
from mcp_notebook.results.decoding import (
    blocks_beside,
    blocks_in,
    decode,
    has_structured_content,
    reports_error,
    text_in,
    text_of,
)
from mcp_notebook.results.decoding import failure as failure
from mcp_notebook.results.decoding import text_block as text_block
from mcp_notebook.results.files import File, files_in
from mcp_notebook.results.parsers import Parser
from mcp_notebook.schema.schema import Schema
from mcp_notebook.schema.shape import Shape
from mcp_notebook.text.conversion import plain_json
from mcp_notebook.text.values import Json, JsonObject

Data = TypeVar("Data", covariant=True, default=Any)
Value = TypeVar("Value", covariant=True, default=Any)
Keys = TypeVar("Keys", covariant=True, default=Any)
"""The type of `result[…]`, as a function of the key."""


class Reply(Generic[Data, Value]):
    """The part of a `Result` that needs no display. The functions below are for our own use of one."""

    def __init__(
        self,
        raw: JsonObject,
        warnings: tuple[str, ...] = (),
        replayed: bool = False,
        output: Schema | None = None,
        parser: Parser | None = None,
    ) -> None:
        self.raw = raw
        """The result, exactly as the server sent it."""
        self.replayed = replayed
        """Whether this came from a snapshot, and no server ran."""
        self._output = output
        self._parser = parser
        self._decoded = decode(raw, output, parser)
        self.warnings = (*warnings, self._decoded.warning) if self._decoded.warning else warnings

    @property
    def value(self) -> Value:
        """What the tool meant to return: `.data` without a wrapper, or what `parse=` made of the text."""
        return self._decoded.value  # type: ignore[no-any-return]

    @property
    def data(self) -> Data:
        """The structured content; else the text parsed as JSON; else the text."""
        return self._decoded.data  # type: ignore[no-any-return]

    @property
    def content(self) -> list[JsonObject]:
        """The content blocks, those of unknown kinds included."""
        return blocks_in(self.raw)

    @property
    def text(self) -> str:
        """The text blocks, joined."""
        return text_in(self.raw)

    @property
    def files(self) -> list[File]:
        """Each image, sound and embedded file."""
        return files_in(self.content)


def is_structured(reply: Reply) -> bool:
    return has_structured_content(reply.raw)


def is_error(reply: Reply) -> bool:
    return reports_error(reply.raw)


def other_blocks(reply: Reply) -> list[JsonObject]:
    """The blocks that `.value` leaves out."""
    return blocks_beside(reply.raw, reply._decoded)


def value_shape(reply: Reply) -> Shape | None:
    """What the output schema says of `.value`."""
    decoded = reply._decoded
    if reply._output is None or decoded.source == "parser":
        return None
    shape = reply._output.shape
    if decoded.wrapper is None:
        return shape
    return None if isinstance(decoded.data[decoded.wrapper], str) else shape.at_key(decoded.wrapper)


def json_value(reply: Reply) -> Json:
    """`.value`, in JSON's own types even if a parser made others. Failing that, its `repr`."""
    if reply._decoded.source != "parser":
        return reply.value
    issues: list[ValidationIssue] = []
    value = plain_json(reply.value, issues, is_row=True)
    return repr(reply.value) if issues else value


def payload(reply: Reply) -> Json:
    """For a caller that gets one JSON value: `.value`, or the blocks if they hold media and no data."""
    return reply.content if has_media(reply) else json_value(reply)


def has_media(reply: Reply) -> bool:
    """Whether it has no structured content, and a block that is not text."""
    return reply._decoded.source == "text" and any(text_of(block) is None for block in reply.content)
