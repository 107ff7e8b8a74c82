"""Regular expressions as the validator reads them."""

from functools import lru_cache

import jsonschema_rs

from mcp_notebook.schema.dialects import compile_validator


@lru_cache(maxsize=1024)
def compiles(pattern: str) -> bool:
    """Whether the validator accepts the pattern. It refuses some that JavaScript accepts."""
    try:
        compile_validator({"pattern": pattern})
    except ValueError:
        return False
    return True


@lru_cache(maxsize=1024)
def _without_backtracking(pattern: str) -> jsonschema_rs.Validator | None:
    try:
        return jsonschema_rs.validator_for({"pattern": pattern}, pattern_options=jsonschema_rs.RegexOptions())
    except ValueError:
        return None


def is_linear(pattern: str) -> bool:
    """Whether matching takes time in proportion to the text. With a look-ahead, it may not."""
    return _without_backtracking(pattern) is not None


def matches(pattern: str, text: str) -> bool | None:
    """`None` if that cannot be told safely."""
    validator = _without_backtracking(pattern)
    return validator.is_valid(text) if validator else None
