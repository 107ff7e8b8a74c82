"""Which parts of a variable, a header or a command line are secret. Each comes with its name."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, TypeAlias
from urllib.parse import unquote, unquote_plus

from mcp_notebook.masking.randomness import random_parts

Named: TypeAlias = tuple[str, str]
"""A name, and the secret that was given under it."""


class Digits(str):
    """A secret that was given as a number."""


SHORTEST_SECRET = 6
_SHORTEST_WORD_OR_NUMBER = 8
_SMALLEST_NUMBER: int = 10 ** (_SHORTEST_WORD_OR_NUMBER - 1)
_LARGEST_NUMBER = 10**300

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
# These may end a longer word, as in PGPASSWORD.
_SECRET_WORD = re.compile(
    r"(?:token|secret|passw(?:or)?d|passphrase|passcode|credentials?|authorization|cookies?"
    r"|(?:api|app|access|auth|secret|private|license)keys?)$"
)
# These say so only as a name's last word: SESSION does, and SESSION_STORE does not.
_SECRET_ENDINGS = frozenset(
    {"auth", "bearer", "creds", "jwt", "key", "keys", "pass", "pat", "pin", "pw", "pwd", "sas", "secrets"}
    | {"session", "sig", "signature", "tokens", "webhook"}
)
_SECRET_PHRASE = re.compile(r"\b(?:(?:api|access|private) key(?! id)|session ?id|webhook url|auth header)\b")
# As in TOKEN_URL: the value is about a secret.
_ABOUT_A_SECRET = frozenset(
    {"algorithm", "arn", "audience", "count", "dir", "directory", "domain", "email", "enabled", "endpoint"}
    | {
        "expiry",
        "field",
        "file",
        "format",
        "host",
        "id",
        "issuer",
        "length",
        "limit",
        "method",
        "mode",
        "name",
    }
    | {"path", "policy", "prefix", "provider", "region", "scope", "scopes", "source", "store", "timeout"}
    | {"ttl", "type", "uri", "url", "user", "username", "version"}
)
_NO_SECRET = re.compile(
    r"\b(?:(?:cache|foreign|issue|object|partition|primary|project|public|sort|space) keys?"
    r"|(?:max|page|pagination|next|continuation|sync|resume) tokens?)$"
)

_AUTH_SCHEME = re.compile(r"(?:bearer|basic|token)\s+", re.IGNORECASE)
# People paste passwords into URLs without escaping them, so this reads on to the last `@`.
_USER_INFO = re.compile(r"://(?:[^\s:/@]*:(?!\d+(?:[/?#]|$))(\S+)|([^\s:/@]+))@")
# `a=b` in a query, a connection string or a command's word, and `A: b` in a header.
_ASSIGNMENT = re.compile(r"""(?<![\w.-])([\w.-]+) ?= ?(?=("[^"]*"|'[^']*'|\{[^}]*\}|[^\s;&]+))""")
_NAMED_WORD = re.compile(r"([\w.-]+)(?:=|:(?!//))\s*(.+)", re.DOTALL)


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def is_sensitive(name: str) -> bool:
    """Whether a name says that its value is a secret. `keyword`, `SESSION_MODE` and `KEY_ID` don't."""
    words = _words(name)
    phrase = " ".join(words)
    if not words or name == "PWD" or _NO_SECRET.search(phrase):  # PWD alone is the working directory
        return False
    said = _SECRET_PHRASE.search(phrase)
    if words[-1] in _ABOUT_A_SECRET:
        return bool(said and phrase.endswith(said[0]))
    return bool(said) or words[-1] in _SECRET_ENDINGS or any(map(_SECRET_WORD.search, words))


def _hints_at_a_secret(name: str) -> bool:
    """`OPENAI_KEY_PROD` may hold one, and so may `KEY_COLUMN`. The value decides."""
    words = _words(name)
    return not _SECRET_ENDINGS.isdisjoint(words[:-1]) and words[-1] not in _ABOUT_A_SECRET


def is_long_enough(secret: str) -> bool:
    """Masking `true` or `1` would hide nothing, and garble much."""
    is_simple = secret.isalpha() or secret.isdigit()
    return len(secret) >= (_SHORTEST_WORD_OR_NUMBER if is_simple else SHORTEST_SECRET)


def is_long_number(value: Any) -> bool:
    """Whether it is a whole number with enough digits for a secret."""
    return type(value) in (int, float) and _SMALLEST_NUMBER <= value < _LARGEST_NUMBER and value % 1 == 0


def secrets_in_value(name: str, value: str) -> Iterator[Named]:
    """All of a named value, or what a URL, a connection string or JSON holds."""
    if is_sensitive(name):
        yield from ((name, secret) for secret in _whole(name, value.strip()))
    elif _hints_at_a_secret(name):
        yield from ((name, part) for part in random_parts(value.strip()))
    for password, user in _USER_INFO.findall(value):
        if password or random_parts(user):  # a token may stand in the user's place
            yield from ((f"{name} password", text) for text in (unquote(password or user), password or user))
    for key, given in _ASSIGNMENT.findall(value):
        if is_sensitive(key):
            bare = given[1:-1] if given[0] in "\"'{" else given
            yield from ((key, text.strip()) for text in (unquote(bare), bare, unquote_plus(bare)))
    for key, text in _strings_in_json(value):
        yield from secrets_in_value(key, text)


def secrets_in_variable(name: str, value: str) -> Iterator[Named]:
    """In the environment or an env file, whatever looks random is a secret too."""
    yield from secrets_in_value(name, value)
    yield from ((name, part) for part in random_parts(value.strip()))


def secrets_in_arguments(arguments: object) -> Iterator[Named]:
    """A tool's arguments are mostly data, so their names must say more: its `key` is as often a record's."""
    waiting = [arguments]
    for value in waiting:
        if isinstance(value, list):
            waiting += value
        for name, item in value.items() if isinstance(value, dict) else ():
            if is_long_number(item) and names_a_credential(name):
                yield name, Digits(int(item))
            elif not isinstance(item, str):
                waiting.append(item)
            elif names_a_credential(name) and (name.lower() != "token" or random_parts(item)):
                yield from secrets_in_value(name, item)


@lru_cache(maxsize=4096)
def names_a_credential(name: str) -> bool:
    """As `is_sensitive`, for an argument: `api_key` does, and `key` and `session_id` don't."""
    words = _words(name)
    is_vague = words[-1:] == ["id"] or not (
        any(map(_SECRET_WORD.search, words)) or _SECRET_PHRASE.search(" ".join(words))
    )
    return is_sensitive(name) and not is_vague


def secrets_in_words(words: Sequence[str]) -> Iterator[Named]:
    """The secrets in a command line: `--api-key V`, `TOKEN=V`, `Cookie: V`, and URLs."""
    for before, word in zip(("", *words), words, strict=False):
        option, is_joined, value = word.partition("=")
        if is_joined and option.startswith("-"):
            before, word = option, value
        yield from secrets_in_value(
            before if _takes_a_secret(before) and not word.startswith("--") else "", word
        )
        if named := _NAMED_WORD.fullmatch(word):
            yield from secrets_in_value(named[1], named[2])


def _whole(name: str, value: str) -> list[str]:
    scheme = _AUTH_SCHEME.match(value)
    bare = value[scheme.end() :] if scheme else value
    cookies = (
        [pair.partition("=")[2].strip() for pair in value.split(";")] if "cookie" in name.lower() else []
    )
    return [bare if is_long_enough(bare) else value, *cookies]


def _strings_in_json(text: str) -> list[tuple[str, str]]:
    found: list[tuple[str, str]] = []

    def keep(pairs: list[tuple[str, object]]) -> None:
        for key, value in pairs:
            items = value if isinstance(value, list) else [value]
            found.extend((key, item) for item in items if isinstance(item, str))

    try:
        json.loads(text, object_pairs_hook=keep)
    except (ValueError, RecursionError):
        return []
    return found


def _takes_a_secret(option: str) -> bool:
    """`--api-key` does. `--token-file`, `--keywords` and the switch `--keep-tokens` do not."""
    words = _words(option)
    is_option = option.startswith("-") and "=" not in option and "no" not in words
    ends_so = bool(words) and (words[-1] in _SECRET_ENDINGS - {"tokens"} or _SECRET_WORD.search(words[-1]))
    return bool(is_option and ends_so) and is_sensitive(option)
