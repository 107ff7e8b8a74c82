"""Splits a magic's line into words, and then fills in variables within each word."""

import json
import os
import re
from collections.abc import Collection, Mapping
from decimal import Decimal
from pathlib import Path

from mcp_notebook import masking
from mcp_notebook.errors import UsageError, ValidationIssue
from mcp_notebook.sources.configs.variables import from_environment
from mcp_notebook.sources.local.objects import in_process
from mcp_notebook.text.conversion import plain_json
from mcp_notebook.text.names import is_python_name

# A backslash is itself, for Windows paths. Only in double quotes can it escape a double quote.
_PIECE = r"""'[^']*'|"(?:\\"|[^"])*"|[^\s'"]+"""
_WORD = re.compile(rf"""#.*|(?:{_PIECE})+|(?P<unclosed>['"])""")
_VARIABLE = re.compile(r"\$\{(?P<environment>[A-Za-z_]\w*)\}|(?<!\$)\{(?P<python>[^\W\d]\w*)\}")


def split_words(
    line: str, variables: Mapping[str, object], *, keep_unset: bool = False, keep: Collection[str] = ()
) -> list[str]:
    """`${NAME}` is from the environment and `{name}` from Python. A value never splits its word.

    With `keep_unset`, a variable that has no value, or holds a server object, stays as it was typed.
    So do the words in `keep`.
    """
    words = []
    for match in _WORD.finditer(line):
        if match["unclosed"]:
            raise UsageError(f"The line opens a quote ({match[0]}) that it does not close.")
        if match[0] in keep:
            words.append(match[0])
        elif not match[0].startswith("#"):
            word = "".join(_expanded(piece, variables, keep_unset) for piece in re.findall(_PIECE, match[0]))
            words.append(str(Path.home()) + word[1:] if match[0].startswith("~/") else word)
    return words


def held_values(line: str, variables: Mapping[str, object]) -> dict[str, object]:
    """Each word that is just `{name}`, with the variable's value unless that is text."""
    words = (match[0] for match in _WORD.finditer(line))
    names = (found["python"] for word in words if (found := _VARIABLE.fullmatch(word)))
    return {f"{{{n}}}": variables[n] for n in names if n in variables and not isinstance(variables[n], str)}


def check_variable_name(name: str) -> None:
    if not is_python_name(name):
        raise UsageError(f"{name} cannot be a variable's name. -i and -o each take a plain name.")


def dollar_names(line: str, variables: Mapping[str, object]) -> list[str]:
    """The Python variables that stand as a bare `$name`, which other magics would fill in."""
    words = (match[0] for match in _WORD.finditer(line))
    return [word[1:] for word in words if word.startswith("$") and word[1:] in variables]


def _expanded(piece: str, variables: Mapping[str, object], keep_unset: bool) -> str:
    def value(match: re.Match[str]) -> str:
        outside, name = match["environment"], match["python"]
        if keep_unset and not (outside in os.environ if outside else name in variables):
            return match[0]
        if keep_unset and name and in_process(variables[name]):
            return match[0]
        if outside:
            return from_environment(outside)
        if name not in variables:
            raise UsageError(
                f"The Python variable {name} is not defined. For the braces themselves, use single quotes."
            )
        return _text_of(name, variables[name])

    if piece.startswith("'"):
        return piece[1:-1]
    return _VARIABLE.sub(value, piece[1:-1].replace('\\"', '"') if piece.startswith('"') else piece)


def _text_of(name: str, given: object) -> str:
    """What a call from Python would send: text as it is, and anything else as JSON."""
    faults: list[ValidationIssue] = []
    value = str(given) if type(given) in (str, Decimal) else plain_json(given, faults, (name,))
    has_own_text = type(given).__str__ is not object.__str__ and not isinstance(given, Collection)
    if faults and not (has_own_text and faults[0].path == (name,)):
        raise UsageError(f"{{{name}}} cannot be filled in. {faults[0]}.")
    text = str(given) if faults else value if isinstance(value, str) else json.dumps(value)
    masking.note_value("" if isinstance(value, dict | list) else name, text)
    return text
