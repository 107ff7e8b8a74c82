"""Lists as callers give them, and the words in a name."""

import os
import re
from typing import Any

from mcp_notebook.text.names import words_of


def listed(given: Any) -> list[Any]:
    """One string or path stands for a list of one, and `None` for none."""
    return [given] if isinstance(given, str | os.PathLike) else list(given or ())


def names_in(given: Any) -> list[str]:
    """Each item may hold several names, with commas between them."""
    return [name.strip() for each in listed(given) for name in each.rstrip(", ").split(",")]


def singular_words(name: str) -> tuple[str, ...]:
    """`issueNumbers` has `issue` and `number`. Near enough to match names, and never shown."""
    words = (re.sub("(?<=..)ies$", "y", word.lower()) for word in words_of(name))
    return tuple(re.sub(r"(?:(?<=ch|sh|ss)es|(?<=x)es|(?<=.[^su])s)$", "", word) for word in words)
