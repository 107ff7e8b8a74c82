"""The session's redactor, for code that has no session at hand: an error, a view, a parser of options."""

from collections.abc import Sequence
from typing import Any

from mcp_notebook.masking.plain_text import plain
from mcp_notebook.masking.recognising import (
    secrets_in_arguments,
    secrets_in_value,
    secrets_in_variable,
    secrets_in_words,
)
from mcp_notebook.masking.redactor import Redactor

_active = Redactor()


def current() -> Redactor:
    return _active


def activate(redactor: Redactor) -> Redactor:
    """Use this one from now on. It takes over the secrets that were given before its session was made."""
    global _active
    redactor.learn(_active.secrets)
    _active = redactor
    return redactor


def add_secret(secret: str, name: str = "") -> None:
    """Hide a value, whatever it looks like. `name` decides its placeholder in files."""
    _active.add(secret, name)


def note_value(name: str, value: str) -> None:
    """Hide whatever is secret in a named value."""
    _active.learn(secrets_in_value(name, value))


def note_variable(name: str, value: str) -> None:
    """As `note_value`, for the environment or an env file, where whatever looks random is secret too."""
    _active.learn(secrets_in_variable(name, value))


def note_arguments(arguments: object) -> None:
    """Hide what a call, or a list of them, passes under a name such as `password`."""
    _active.learn(secrets_in_arguments(arguments))


def note_words(words: Sequence[str]) -> list[str]:
    """Hide and return the secrets in a command line."""
    return _active.learn(secrets_in_words(words))


def secrets_within(text: str) -> list[str]:
    """The known secrets that stand in a text."""
    return list(dict.fromkeys(found.secret for found in _active.views.finder.find(text, "data")))


def mask(text: str) -> str:
    """A value or some prose, with every known secret replaced."""
    return _active.views.text(text)


def mask_json(value: Any) -> Any:
    """A JSON value with every known secret replaced."""
    return _active.views.json(value)


def shorten(text: str, limit: int) -> str:
    """A value or some prose, masked, in at most `limit` characters."""
    return _active.views.cut(text, limit, "data")


def printable(text: str) -> str:
    """A sentence of ours, made plain and masked. The names in it stay as they are."""
    return _active.views.text(plain(text), "sentence")


def clip(text: str, limit: int) -> str:
    """As `shorten`, for text in which names stand."""
    return _active.views.cut(text, limit, "sentence")


def sealed(value: Any) -> Any:
    """A finished view or message, without the secrets that cannot be a word of its markup or its code."""
    return _active.views.json(value, "code")
