"""A server on the SDK whose tools tell what pydantic made of their arguments. Its unions are generated."""

import base64
import itertools
import json
import random
from typing import Annotated, Literal, NamedTuple, Union

from mcp.server.mcpserver import Audio, Image, MCPServer
from mcp.types import BlobResourceContents, EmbeddedResource
from pydantic import BaseModel, Field, SecretStr, create_model

READS = {"readOnlyHint": True}
PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
WAV, PDF = b"RIFF\xff\x00WAVE", b"%PDF-1.4\n\xe2\xe3\xcf\xd3"

TAGS = {
    "required": lambda word: {"action": (Literal[word], ...)},
    "default": lambda word: {"action": (Literal[word], word)},
    "discriminator": lambda word: {"action": (Literal[word], word)},
    "one_of_two": lambda word: {"action": (Literal[word, f"{word}_all"], word)},
    "nullable": lambda word: {"action": (Literal[word] | None, None)},
    "own_name": lambda word: {f"is_{word}": (Literal[word], word)},
    "none": lambda word: {f"{word}_count": (int, 0)},
}
PLACES = {
    "required": lambda union, models: (union, ...),
    "optional": lambda union, models: (union | None, None),
    "default": lambda union, models: (union, models[-1].model_construct()),
    "item": lambda union, models: (list[union], []),
    "lists": lambda union, models: (Union[tuple(list[model] for model in models)], ...),  # noqa: UP007
}
EXTRAS = {"note": (str, ""), "size": (int, 1), "force": (bool, False), "why": (str | None, None)}


class Case(NamedTuple):
    tool: str
    tags: str
    place: str
    words: list[str]
    """Each variant's class is called by its word, with a capital."""


def union_cases(rng):
    """Each kind of tag in each place, with a random set of variants."""
    words = ["archive", "restore", "purge", "move"]
    return [
        Case(f"union{number}", tags, place, rng.sample(words, rng.randint(2, 3)))
        for number, (tags, place) in enumerate(itertools.product(TAGS, PLACES))
    ]


def add_union_tool(server, case, rng):
    def model(word):
        extras = dict(rng.sample(sorted(EXTRAS.items()), rng.randint(0, 2)))
        return create_model(word.title(), **TAGS[case.tags](word), **extras)

    models = list(map(model, case.words))
    union = Union[tuple(models)]  # noqa: UP007
    if case.tags == "discriminator":
        union = Annotated[union, Field(discriminator="action")]
    annotation, default = PLACES[case.place](union, models)

    def tool(op=default) -> str:
        return f"parsed as {type(op[0] if isinstance(op, list) else op).__name__}."

    tool.__annotations__["op"] = annotation
    tool.__defaults__ = None if default is ... else (default,)
    server.add_tool(tool, name=case.tool, annotations=READS)


server = MCPServer("forms", log_level="ERROR")
_rng = random.Random(1)
CASES = union_cases(_rng)


class Archive(BaseModel):
    action: Literal["archive"] = "archive"


class Restore(BaseModel):
    action: Literal["restore"] = "restore"


@server.tool(annotations=READS)
def edit(
    op: Archive | Restore = Restore(),  # noqa: B008
    labels: list[str] | None = None,
    counts: dict[str, int] | None = None,
    amount: float | None = None,
) -> str:
    return f"got {json.dumps([op.action, labels, counts, amount])}"


@server.tool()
def login(user: str, password: str, code: SecretStr, private_key: str = "") -> str:
    return f"lengths {[len(password), len(code.get_secret_value()), len(private_key)]}"


@server.tool(annotations=READS, structured_output=False)
def picture():
    return Image(data=PNG, format="png")


@server.tool(annotations=READS, structured_output=False)
def report():
    blob = base64.b64encode(PDF).decode()
    pdf = BlobResourceContents(uri="file:///q3.pdf", mime_type="application/pdf", blob=blob)
    return ["Third quarter", Audio(data=WAV, format="wav"), EmbeddedResource(type="resource", resource=pdf)]


if __name__ == "__main__":
    for each in CASES:
        add_union_tool(server, each, _rng)
    server.run()
