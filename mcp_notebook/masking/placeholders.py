"""What stands for a secret in a file: `***<D29E33>`.

The digits are a digest of the name that the secret was given under, and nothing is derived from its value.
So they help nobody to guess a password, and are the same for a colleague who has another token.
"""

import hashlib
import json
import re
from collections.abc import Callable
from typing import Any

from mcp_notebook.masking.json_strings import replace_strings, strings_in

MASK = "***"

_PLACEHOLDER = re.compile(r"\*\*\*(?:<(?P<label>(?P<name>[A-Z\d]+)(?:#\d+)?)(?P<piece>\[\d+:\d+\])?>)?")
"""A bare mask counts too, since older files hold those."""


def label_for(name: str, taken: set[str]) -> str:
    """`--api-key` and `API_KEY` give the same label. A second value under one name has `#2` after it."""
    spelling = "_".join(re.findall(r"[A-Z\d]+", name.upper()))
    label = hashlib.sha256(spelling.encode()).hexdigest()[:6].upper()
    count = sum(other.partition("#")[0] == label for other in taken)
    return f"{label}#{count + 1}" if count else label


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
