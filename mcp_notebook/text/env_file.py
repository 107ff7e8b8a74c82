"""Parses a `.env` file, and fills in `${NAME}`.

python-dotenv would change values unannounced: it expands `${NAME}` inside single quotes, turns an unset
one into nothing, and skips a line that it cannot parse.
"""

import re
from collections.abc import Callable

from mcp_notebook.errors import UsageError

_DEEPEST_DEFAULT = 8
BRACED = r"(?:[^{}]|\{" * _DEEPEST_DEFAULT + r"[^{}]*+" + r"\})*+" * _DEEPEST_DEFAULT
"""Matches what stands between two braces, such as `DIR:-${HOME}/notes`."""

_SPACE = r"[^\S\n]"
_BLANK_LINES = re.compile(r"(?:\s++|#.*+)*+")
_ASSIGNMENT = re.compile(
    rf"""(?:export{_SPACE}+)? (?P<name>[\w.:/-]++) {_SPACE}*+ =
    (?: {_SPACE}*+ '(?P<single>(?:[^']|(?<=\\)')*?)' (?:{_SPACE}++\#.*|{_SPACE}*+)
      | {_SPACE}*+ "(?P<double>(?:[^"\\]|\\[\s\S])*\\?)" (?:{_SPACE}++\#.*|{_SPACE}*+)
      | (?!{_SPACE}*+['"]) (?P<bare>.*?) (?:{_SPACE}\#.*)?
    )$""",
    re.VERBOSE | re.MULTILINE,
)
_REFERENCE = rf"\$\{{(?P<name>[^\W\d][\w.]*+)(?::-(?P<default>{BRACED}))?\}}"
_REFERENCES = re.compile(_REFERENCE)
_REFERENCES_AND_ESCAPES = re.compile(rf"""{_REFERENCE}|\\(?P<escape>[nrt"'$\\])""")
_CONTROL_CHARACTERS = {"n": "\n", "r": "\r", "t": "\t"}
_WINDOWS_PATH = re.compile(r"(?:[A-Za-z]:|\.\.?|~|\\\\[\w.-]+)\\(?!\\)")


def parse_env(text: str, origin: str, lookup: Callable[[str], str | None]) -> dict[str, str]:
    """`${NAME}` comes from an earlier line, or else from `lookup`. `origin` names the file in errors."""
    values: dict[str, str] = {}
    position = _skip_blank_lines(text, 0)
    while position < len(text):
        try:
            if not (assignment := _ASSIGNMENT.match(text, position)):
                # The line is not quoted in the message, as it may hold a secret.
                raise ValueError("expected NAME=value, with any quote closed at the end of a line.")
            values[assignment["name"]] = _value(assignment, lambda name: values.get(name, lookup(name)))
        except ValueError as error:
            line = text.count("\n", 0, position) + 1
            raise UsageError(f"{origin}, line {line}: {error}") from error
        position = _skip_blank_lines(text, assignment.end())
    return values


def _skip_blank_lines(text: str, position: int) -> int:
    skipped = _BLANK_LINES.match(text, position)
    return skipped.end() if skipped else position


def _value(assignment: re.Match[str], lookup: Callable[[str], str | None]) -> str:
    if (single := assignment["single"]) is not None:
        return str(single).replace(r"\'", "'")
    if (double := assignment["double"]) is not None:
        # "C:\temp\new" holds no tab and no line break.
        return _expand(
            double, _REFERENCES if _WINDOWS_PATH.match(double) else _REFERENCES_AND_ESCAPES, lookup
        )
    return _expand(assignment["bare"].strip(), _REFERENCES, lookup)


def _expand(text: str, pattern: re.Pattern[str], lookup: Callable[[str], str | None]) -> str:
    def replacement(match: re.Match[str]) -> str:
        if (name := match["name"]) is None:
            return _CONTROL_CHARACTERS.get(match["escape"], match["escape"])
        value = lookup(name)
        if not value and match["default"] is not None:
            return _expand(match["default"], pattern, lookup)
        if value is None:
            raise ValueError(
                f"the variable {name} is not set. Set it, or keep the text by putting it in single quotes."
            )
        return value

    return pattern.sub(replacement, text)
