"""What stands for a secret in a file: `***<D29E33>`.

The digits are a digest of the name that the secret was given under. So they help nobody to guess a password,
and are the same for a colleague who has another token.
"""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Callable
from typing import Any

from mcp_notebook.masking.json_strings import replace_strings, strings_in
from mcp_notebook.masking.randomness import random_parts

MASK = "***"

_SHORTEST_UNGUESSABLE = 20

_PLACEHOLDER = re.compile(r"\*\*\*(?:<(?P<label>(?P<name>[A-Z\d]+)(?:#\d+)?)(?P<piece>\[\d+:\d+\])?>)?")
"""A bare mask counts too, since older files hold those."""


def label_for(name: str, secret: str, uses: Counter[str]) -> str:
    """`--api-key` and `API_KEY` give the same label. A second value under one name has `#2` after it.

    `uses` counts the values under each name so far, and this one is added.
    """
    label = _digest("_".join(re.findall(r"[A-Z\d]+", name.upper())))[:6].upper()
    # A token in a SecretStr has no name, and may come in another order at replay.
    if not name and len(secret) >= _SHORTEST_UNGUESSABLE and random_parts(secret) == [secret]:
        return f"{label}#{int(_digest(secret)[:8], 16)}"
    uses[label] += 1
    return label if uses[label] == 1 else f"{label}#{uses[label]}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def placeholder(label: str, piece: range | None = None) -> str:
    return f"{MASK}<{label}[{piece.start}:{piece.stop}]>" if piece else f"{MASK}<{label}>"


def count_masks(text: str) -> int:
    return text.count(MASK)


def unnamed(value: Any) -> Any:
    """A JSON value from a file, with a bare `***` for each placeholder."""
    return with_placeholders(value, lambda _: MASK)


def with_placeholders(value: Any, replacement: Callable[[re.Match[str]], str]) -> Any:
    strings, keys = strings_in(value)
    replaced = {text: _PLACEHOLDER.sub(replacement, text) for text in (*strings, *keys) if MASK in text}
    return replace_strings(value, replaced, replaced)


def placeholders_in(value: Any) -> list[re.Match[str]]:
    return list(_PLACEHOLDER.finditer(json.dumps(value, sort_keys=True)))
