"""Tool lists of any length, from the given files or from a seeded generator."""

import json
import random
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path

from mcp_notebook.snapshots.snapshot import load

_WORDS = ["owner", "repo", "page", "sort", "label", "state", "query", "branch", "title", "size"]


def tool_list(count: int, files: Sequence[Path], salt: str = "", distinct: int | None = None) -> list[dict]:
    """The tools, or `distinct` of them, repeated as needed. Each schema is made unique, so no cache helps."""
    dice = random.Random(0)
    given = [tool for file in files for tool in load(file).tools]
    dice.shuffle(given)
    pool = given or [_generated(dice) for _ in range(min(count, 500))]
    tools = json.loads(json.dumps(list(islice(cycle(pool[:distinct]), count))))
    for number, tool in enumerate(tools):
        tool["name"] = f"{tool['name']}_{number}{salt}"
        for field in ("inputSchema", "outputSchema"):
            if isinstance(tool.get(field), dict):
                tool[field]["$comment"] = f"{tool['name']} {field}"
    return tools


def _generated(dice: random.Random) -> dict:
    tool = {"name": "_".join(dice.sample(_WORDS, 2)), "description": " ".join(dice.choices(_WORDS, k=30))}
    output = {"outputSchema": _object(dice, 1)} if dice.random() < 1 / 3 else {}
    return tool | {"inputSchema": _object(dice, 1)} | output


def _object(dice: random.Random, depth: int) -> dict:
    names = ["_".join(dice.sample(_WORDS, 2)) for _ in range(dice.randint(1, 8))]
    properties = {name: _property(dice, depth) | {"description": f"The {name}."} for name in names}
    return {"type": "object", "properties": properties, "required": names[:1]}


def _property(dice: random.Random, depth: int) -> dict:
    choices = [
        {"type": "string"},
        {"type": "integer", "minimum": 1},
        {"type": "string", "enum": dice.sample(_WORDS, 3)},
        {"type": "array", "items": {"type": "string"}},
        {"anyOf": [{"type": "boolean"}, {"type": "null"}]},
    ]
    return _object(dice, depth - 1) if depth and dice.random() < 0.15 else dice.choice(choices)
