"""Text that a person might give, going by a format, a name and a description.

An invented address is under `.invalid`, or in a range kept for documentation, so it reaches nobody.
"""

import re
from collections.abc import Callable, Iterator
from datetime import date, timedelta

from mcp_notebook.schema.examples.patterns import strings_matching
from mcp_notebook.schema.shape import Variant
from mcp_notebook.text.words import singular_words

LONGEST_STRING = 10_000
HOST = "example.invalid"
_URL, _EMAIL, _IP = f"https://{HOST}/", f"ada@{HOST}", "192.0.2.1"
_MOMENT, _UUID = "2025-01-15T09:30:00Z", "123e4567-e89b-42d3-a456-426614174000"

_ADDRESS_FORMATS = {
    **dict.fromkeys(("uri", "url", "iri", "uri-reference", "iri-reference", "uri-template"), _URL),
    **dict.fromkeys(("email", "idn-email"), _EMAIL),
    **dict.fromkeys(("hostname", "idn-hostname"), HOST),
    "ipv4": _IP,
    "ipv6": "2001:db8::1",
}
_FORMATS = _ADDRESS_FORMATS | {
    "date-time": _MOMENT,
    "date": "2025-01-15",
    "time": "09:30:00Z",
    "duration": "PT1H",
    "uuid": _UUID,
    "json-pointer": "/example",
    "byte": "ZXhhbXBsZQ==",
}
_DAY = date(2025, 1, 15)
# For a list of different values: the second of its kind, the third, and so on.
_NUMBERED: dict[str, Callable[[int], str]] = {
    _URL: lambda n: f"{_URL}{n}",
    _EMAIL: lambda n: f"ada{n}@{HOST}",
    HOST: lambda n: f"host{n}.{HOST}",
    _IP: lambda n: f"192.0.2.{n % 256}",
    _MOMENT: lambda n: f"{_DAY + timedelta(n - 1)}T09:30:00Z",
    _UUID: lambda n: f"{_UUID[:-4]}{n:04}",
    _FORMATS["ipv6"]: lambda n: f"2001:db8::{n}",
    _FORMATS["date"]: lambda n: str(_DAY + timedelta(n - 1)),
    _FORMATS["time"]: lambda n: f"09:{30 + n // 60}:{n % 60:02}Z",
    _FORMATS["duration"]: lambda n: f"PT{n}H",
    _FORMATS["json-pointer"]: lambda n: f"/example/{n}",
    _FORMATS["byte"]: lambda n: f"ZXhh{n:04}",
}
_ADDRESS_WORDS = {
    **dict.fromkeys(("url", "uri", "link", "href", "endpoint", "website", "webhook"), _URL),
    **dict.fromkeys(("host", "hostname", "domain"), HOST),
    **dict.fromkeys(("email", "recipient", "cc", "bcc"), _EMAIL),
    "ip": _IP,
}
_WORDS = _ADDRESS_WORDS | {
    **dict.fromkeys(("timestamp", "datetime", "since", "until"), _MOMENT),
    **dict.fromkeys(("path", "file", "filename", "filepath"), "example.txt"),
    **dict.fromkeys(("directory", "dir", "folder"), "."),
    **dict.fromkeys(("revision", "commit", "ref"), "HEAD"),
    **dict.fromkeys(("language", "lang", "locale"), "en"),
    **dict.fromkeys(("user", "username", "login", "owner", "author", "assignee"), "ada"),
    **dict.fromkeys(("body", "content", "text", "message", "description", "comment"), "An example."),
    **dict.fromkeys(("cell", "range"), "A1"),
    "branch": "main",
    "city": "Paris",
    "color": "#3366cc",
    "country": "FR",
    "currency": "EUR",
    "date": "2025-01-15",
    "glob": "*",
    "id": "1",
    "sql": "SELECT 1",
    "time": "09:30",
    "timezone": "UTC",
    "title": "An example",
    "uuid": _UUID,
    "version": "1.0.0",
}
# Where a name says too little, as `query` and `pattern` do, a word in the description may say more.
_BY_DESCRIPTION = {"query": ("sql", "SELECT 1"), "pattern": ("glob", "*")}

_INTRODUCTION = re.compile(r"e\.g\.|example|such as|one of|either|whether|accepts|\blike\b", re.IGNORECASE)
_QUOTED = re.compile(r"""(?<!\w)(['"`])([^\s'"`][^'"`\n]{0,59})\1(?!\w)""")
_HOST = re.compile(
    r"""
      (?<=//) [^/?#\s]+
    | (?<=@) [\w.-]+ \. [a-z]+
    | \b (?: localhost | \d{1,3} (?:\.\d{1,3}){3} ) \b
    | (?<![\w/-]) (?: [\w-]{1,63} \. ){1,20} (?P<suffix> [^\W\d_] [\w-]+ )
    """,
    re.VERBOSE | re.IGNORECASE,
)
_FILE_SUFFIX = re.compile(
    "bin|cfg|conf|cpp|css|csv|db|docx?|gif|go|gz|html?|ini|ipynb|jpe?g|jsx?|jsonl?|lock|log|md|mp[34]|parquet"
    "|pdf|png|pptx?|py|rb|sql|sqlite|svg|tar|toml|tsx?|tsv|txt|wav|webp|xls[mx]?|xml|ya?ml",
    re.IGNORECASE,
)
_FILE_WORDS = ("path", "file", "filename", "filepath", "script")
# These end many a host's name too, so they count only where a file is asked for.
_SHARED_SUFFIX = re.compile("cc|java|mov|pl|rs|sh|so|zip", re.IGNORECASE)
# Even one word may be a host, on a local network.
_BARE_HOST = re.compile(r"[\w.:\[\]-]+")


def _last_word(name: str) -> str:
    """It says what a value is: a `link_id` is no link. An `ip_address` or a `host_name` goes by its first."""
    *_, before, last = "", "", *singular_words(name)
    is_filler = last in ("address", "addr", "list") or (
        last == "name" and before in ("host", "domain", "file")
    )
    return before if is_filler else last


def _address(variant: Variant, name: str) -> str | None:
    by_format = variant.limits.get("format", "")
    return _ADDRESS_FORMATS.get(by_format) if by_format in _FORMATS else _ADDRESS_WORDS.get(_last_word(name))


def is_address(variant: Variant, name: str) -> bool:
    return _address(variant, name) is not None


def strings_for(
    variant: Variant, name: str, description: str, context: str, seed: int, count: int
) -> Iterator[str]:
    """The likeliest first. Not all of them fit. `context` is prose about the whole, such as a tool's.

    `count` says how many different ones are wanted.
    """
    shortest, longest = variant.limits.get("minLength", 0), variant.limits.get("maxLength")
    if shortest > LONGEST_STRING:
        return
    address = _address(variant, name)
    usual = [address] if address else list(_usual(variant, name, description, context))
    for text in usual:
        yield text
        yield from map(_NUMBERED[text], range(2, count + 1)) if text in _NUMBERED else ()
    if address:
        yield from (_URL.ljust(shortest, "x"), f"http://{HOST}/", _EMAIL, HOST)
    else:
        yield usual[-1].ljust(shortest, "x")[:longest]
    for pattern in variant.every("pattern"):
        for text in strings_matching(pattern, shortest, seed):
            moved = _without_hosts(text, name)
            may_be_host = address not in (None, _URL, _EMAIL) and _BARE_HOST.fullmatch(moved)
            if HOST in moved or not (may_be_host or (address and "@" in moved)):
                yield moved


def _without_hosts(text: str, name: str) -> str:
    """With ours in the place of each. Any dotted name is a host, unless it ends as a file's does."""

    def moved(found: re.Match[str]) -> str:
        suffix = found["suffix"] or ""
        is_shared = _last_word(name) in _FILE_WORDS and _SHARED_SUFFIX.fullmatch(suffix)
        return found[0] if is_shared or _FILE_SUFFIX.fullmatch(suffix) else HOST

    return _HOST.sub(moved, text)


def _usual(variant: Variant, name: str, description: str, context: str) -> Iterator[str]:
    if variant.limits.get("format") in _FORMATS:
        yield _FORMATS[variant.limits["format"]]
    if introduction := _INTRODUCTION.search(description):
        quoted = (found[2] for found in _QUOTED.finditer(description, introduction.end()))
        yield from (text for text in quoted if _without_hosts(text, name) == text)
    last = _last_word(name)
    if last in _BY_DESCRIPTION and _BY_DESCRIPTION[last][0] in (description or context).lower():
        yield _BY_DESCRIPTION[last][1]
    if last in _WORDS:
        yield _WORDS[last]
    yield "example"
