"""Reads JSON, YAML and TOML as people save them. Every file that we open comes through here."""

import contextlib
import json
import re
import tomllib
from pathlib import Path

from mcp_notebook.errors import UsageError
from mcp_notebook.text.files import read_text
from mcp_notebook.text.values import Json

_FENCE = re.compile(r"\A(\s*+)```\w*[^\S\n]*(\n.*\n)[^\S\n]*```\s*\Z", re.DOTALL)

# These patterns are for `_blanked`. A space in text copied from a web page is often a no-break space, \xa0.
# We blank comments ourselves: JSONC libraries lose the line numbers, and JSON5 reads "C:\me" as "C:me".
_STRING = r""""(?:[^"\\\n]|\\.)*+"?|'[^'\n]*'"""
_COMMENT = r"//[^\n]*|/\*.*?\*/|^[^\S\n]*#[^\n]*"
_COMMENTS_AND_TABS = re.compile(rf"(?P<kept>{_STRING}|\w://)|{_COMMENT}|(?P<unclosed>/\*.*)|\t", re.S | re.M)
_JSON_EXTRAS = re.compile(rf"(?P<kept>{_STRING})|,(?=\s*[\]}}])|\xa0")
_LONG_STRING = r'"{3}(?:[^\\]|\\.)*?"{3,5}' r"|'{3}.*?'{3,5}"
_TOML_EXTRAS = re.compile(rf"(?P<kept>{_LONG_STRING}|{_STRING}|#[^\n]*)|\xa0", re.DOTALL)

_LEADING_COMMENTS = r"(?:\s++|(?://|#)[^\n]*+|/\*(?s:.*?)\*/)*+"
_IN_BRACES = re.compile(rf"{_LEADING_COMMENTS}[{{\[]")
_TOML_TABLE = r"""\[\[?(?:[\w. \xa0-]|"[^"\n]*"|'[^'\n]*')++\]\]?[\s#]"""
_FORMAT_BY_SUFFIX = {".json": "JSON", ".jsonc": "JSON", ".toml": "TOML", ".yaml": "YAML", ".yml": "YAML"}
_FORMAT_BY_START = {
    re.compile(rf"""{_LEADING_COMMENTS}(?:{_TOML_TABLE}[^=]*+|[\w."-]+[^\S\n]*)="""): "TOML",
    re.compile(rf"(?:{_LEADING_COMMENTS}[{{\[])++{_LEADING_COMMENTS}(?:[\w$]+\s*:|')"): "YAML",  # {a: 1}
    _IN_BRACES: "JSON",
}
DATA_SUFFIXES = frozenset(_FORMAT_BY_SUFFIX)


def read_document(path: Path, *, is_config: bool = False) -> Json:
    return parse_document(read_text(path), str(path), suffix=path.suffix, is_config=is_config)


def parse_document(text: str, origin: str, *, suffix: str = "", is_config: bool = False) -> Json:
    """A known suffix chooses the parser. Without one, the text's start does. `origin` names it in errors."""
    text = _FENCE.sub(r"\1\2", text.lstrip("\ufeff").rstrip("\x1a\0"))
    if re.fullmatch(_LEADING_COMMENTS, text):
        raise UsageError(f"{origin} is empty.")
    apparent = next((name for start, name in _FORMAT_BY_START.items() if start.match(text)), "YAML")
    chosen = _FORMAT_BY_SUFFIX.get(suffix.lower(), apparent)
    try:
        if chosen == "YAML":
            return _parse_yaml(text, is_config)
        return _parse_json(text) if chosen == "JSON" else _parse_toml(text)
    except ValueError as error:
        advice = (
            "" if chosen == apparent else f" If it is {apparent}, give it the suffix .{apparent.lower()}."
        )
        raise UsageError(f"{origin} {error}{advice}") from error
    except RecursionError as error:
        raise UsageError(f"{origin} is nested too deeply to read.") from error


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """Turns each match outside a named group to spaces, so that an error's line and column stay true."""
    return pattern.sub(lambda match: match[0] if match.lastgroup else re.sub(".", " ", match[0]), text)


def _parse_json(text: str) -> Json:
    with contextlib.suppress(ValueError):  # only for speed: large files have no comments to blank
        return json.loads(text)
    try:
        return json.loads(_blanked(_JSON_EXTRAS, _blanked(_COMMENTS_AND_TABS, text)))
    except json.JSONDecodeError as error:
        where, cause = f"line {error.lineno}, column {error.colno}", error.msg.removesuffix(" at")
        advice = r" Write each backslash twice, as in C:\\Users." if "escape" in cause else ""
        raise ValueError(f"is not valid JSON at {where}: {cause}.{advice}") from error
    except ValueError as error:
        raise ValueError(f"is not valid JSON: {error}.") from error


def _parse_toml(text: str) -> Json:
    try:
        document = tomllib.loads(_blanked(_TOML_EXTRAS, text))
    except ValueError as error:
        raise ValueError(f"is not valid TOML: {error}.") from error
    return json.loads(json.dumps(document, default=str))  # a date becomes text


def _parse_yaml(text: str, is_config: bool) -> Json:
    from mcp_notebook.text import yaml_loader  # PyYAML is slow to import

    if _IN_BRACES.match(text):  # JSON, or an object copied from JavaScript
        text = _blanked(_COMMENTS_AND_TABS, text)
    return yaml_loader.load(text, yaml_loader.VerbatimLoader if is_config else yaml_loader.JsonLoader)
