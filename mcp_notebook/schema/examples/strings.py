"""Text that a person might give, going by a format, a name and a description.

An invented address is under `.invalid`, or in a range kept for documentation, so it reaches nobody.
"""

import re
from collections.abc import Iterator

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
      (?<=://) [^/?#\s]*
    | (?<=@) [\w.-]+ \. [a-z]+
    | \b (?: localhost | \d{1,3} (?:\.\d{1,3}){3} | [\w.-]{1,253} \. (?:com|org|net|io|dev) ) \b
    """,
    re.VERBOSE | re.IGNORECASE,
)


def is_address(variant: Variant, name: str) -> bool:
    words = singular_words(name)[-2:]
    return variant.limits.get("format") in _ADDRESS_FORMATS or any(word in _ADDRESS_WORDS for word in words)


def strings_for(variant: Variant, name: str, description: str, context: str, seed: int) -> Iterator[str]:
    """The likeliest first. Not all of them fit. `context` is prose about the whole, such as a tool's."""
    shortest, longest = variant.limits.get("minLength", 0), variant.limits.get("maxLength")
    if shortest > LONGEST_STRING:
        return
    if is_address(variant, name):
        known = [
            _FORMATS.get(variant.limits.get("format", "")),
            *map(_ADDRESS_WORDS.get, singular_words(name)),
        ]
        yield from filter(None, known[:1] + known[:0:-1])
        yield from (_URL.ljust(shortest, "x"), f"http://{HOST}/", _EMAIL, HOST)
    else:
        usual = list(_usual(variant, name, description, context))
        yield from usual
        yield from (text.ljust(shortest, "x")[:longest] for text in usual[-1:])
    for pattern in variant.every("pattern"):
        for text in strings_matching(pattern, shortest, seed):
            moved = _HOST.sub(HOST, text)
            if HOST in moved or not is_address(variant, name):
                yield moved


def _usual(variant: Variant, name: str, description: str, context: str) -> Iterator[str]:
    if variant.limits.get("format") in _FORMATS:
        yield _FORMATS[variant.limits["format"]]
    if introduction := _INTRODUCTION.search(description):
        quoted = (found[2] for found in _QUOTED.finditer(description, introduction.end()))
        yield from (text for text in quoted if not _HOST.search(text))
    last = "".join(singular_words(name)[-1:])
    if last in _BY_DESCRIPTION and _BY_DESCRIPTION[last][0] in (description or context).lower():
        yield _BY_DESCRIPTION[last][1]
    if last in _WORDS:
        yield _WORDS[last]
    yield "example"
