"""Lists as callers give them."""

import os
from typing import Any


def listed(given: Any) -> list[Any]:
    """One string or path stands for a list of one, and `None` for none."""
    return [given] if isinstance(given, str | os.PathLike) else list(given or ())


def names_in(given: Any) -> list[str]:
    """Each item may hold several names, with commas between them."""
    return [name.strip() for each in listed(given) for name in each.rstrip(", ").split(",")]
