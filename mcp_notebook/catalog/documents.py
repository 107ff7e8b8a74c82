"""Reads JSON, YAML and TOML as people save them. Every file that we open comes through here."""

import codecs
import json
import re
from pathlib import Path
from typing import Any

from mcp_notebook.catalog.values import Json
from mcp_notebook.errors import UsageError

LARGEST_FILE = 256_000_000
MOST_YAML_VALUES = 5_000_000

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_NO_BREAK_SPACE = "\u00a0"  # what a space often is, in text copied from a web page
_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_COMMENTS = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?\*/|^[ \t]*#[^\n]*", re.DOTALL | re.MULTILINE)
_TRAILING_COMMAS = re.compile(rf"({_STRING})|,(?=\s*[\]}}])")
_FENCE = re.compile(r"\A(\s*)```\w*[ \t]*(\n.*\n)\s*```\s*\Z", re.DOTALL)
_TOML_START = re.compile(r"""\[\[?[\w."' -]+\]\]?[ \t]*(#.*)?\n|[\w."-]+[ \t]*=""")


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise UsageError(f"{path} is over the limit of {LARGEST_FILE // 10**6} MB for a file.")
        data = path.read_bytes()
    except FileNotFoundError:
        raise UsageError(f"{path} does not exist. Paths start from {Path.cwd()}.") from None
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from None
    try:
        return re.sub(r"\r\n?", "\n", _decode(data))
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not text that can be read. Save it as UTF-8.") from None


def _decode(data: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return data.decode(encoding)
    if b"\0" in data[:2]:
        return data.decode("utf-16-be" if data[0] == 0 else "utf-16-le")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252")  # what older Windows editors call ANSI


def read_document(path: Path, *, is_config: bool = False) -> Json:
    return parse_document(read_text(path), str(path), is_config=is_config)


def parse_document(text: str, origin: str, *, is_config: bool = False) -> Json:
    """The value in the text, whose format is told by its content. `origin` names it in errors."""
    text = _FENCE.sub(r"\1\2", text.lstrip("\ufeff").rstrip("\x1a\0"))
    try:
        try:
            return json.loads(text)
        except ValueError:
            return _parse_by_content(text, origin, is_config)
    except UsageError:
        if _NO_BREAK_SPACE not in text:
            raise
        return parse_document(text.replace(_NO_BREAK_SPACE, " "), origin, is_config=is_config)
    except RecursionError:
        raise UsageError(f"{origin} is nested too deeply to read.") from None


def _parse_by_content(text: str, origin: str, is_config: bool) -> Json:
    bare = _COMMENTS.sub(_blank, text)
    start = bare.lstrip()
    if not start:
        raise UsageError(f"{origin} is empty.")
    if _TOML_START.match(start) and "=" in start:
        return _parse_toml(text, origin)
    if start[0] not in "{[":
        return _parse_yaml(text, origin, is_config)
    try:
        return json.loads(_TRAILING_COMMAS.sub(_blank, bare))
    except json.JSONDecodeError as error:
        if re.match(r"""[\s{\[]*(?:[\w$]+\s*:|')""", start):  # YAML's flow style, not broken JSON
            return _parse_yaml(bare, origin, is_config)
        where = f"line {error.lineno}, column {error.colno}"
        raise UsageError(f"{origin} is not valid JSON at {where}: {error.msg}.") from None
    except ValueError as error:
        raise UsageError(f"{origin} is not valid JSON: {error}") from None


def _blank(match: re.Match[str]) -> str:
    """Keep a string; turn anything else to spaces, so that an error's line and column hold."""
    return match[1] or re.sub(r"[^\n]", " ", match[0])


def _parse_toml(text: str, origin: str) -> Json:
    import tomllib

    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{origin} is not valid TOML: {error}.") from None


def _parse_yaml(text: str, origin: str, is_config: bool) -> Json:
    import yaml

    from mcp_notebook.catalog.yaml_loader import JsonLoader, VerbatimLoader

    loader = VerbatimLoader if is_config else JsonLoader
    try:
        documents = [d for d in yaml.load_all(text, loader) if d is not None]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UsageError(f"{origin} is not valid YAML at line {line}: {error.problem}.") from None
    except (yaml.YAMLError, ValueError) as error:
        raise UsageError(f"{origin} is not JSON or YAML: {error}") from None
    if len(documents) != 1:
        raise UsageError(f"{origin} holds {len(documents)} YAML documents. Give exactly one.")
    if _expanded_size(documents[0], {}) > MOST_YAML_VALUES:
        raise UsageError(f"{origin} has aliases that expand to over {MOST_YAML_VALUES:,} values.")
    return documents[0]


def _expanded_size(value: Any, sizes: dict[int, int]) -> int:
    if not isinstance(value, dict | list):
        return 1
    if id(value) not in sizes:
        items = value.values() if isinstance(value, dict) else value
        sizes[id(value)] = 1 + sum(_expanded_size(item, sizes) for item in items)
    return sizes[id(value)]
