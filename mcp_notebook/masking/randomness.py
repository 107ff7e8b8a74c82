"""Tells a generated value, such as a token, from one that a person made up."""

import re

SHORTEST_PIECE = 12
"""The fewest characters of a random-looking secret that are masked on their own."""

_LEAST_NOISE = 10
_LONGEST_NUMBER = 19  # a 64-bit id
_LONGEST_DATE = 8
_RUN = re.compile(r"[A-Za-z\d]+")
_CHUNK = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_UNPRONOUNCEABLE = re.compile(
    r"[^aeiouyh]{6}|(.)\1\1|q[^ula]|[jvx][^aeiouyptcms]|[^aeiouybdnr]j", re.IGNORECASE
)
_SHORT_WORDS = frozenset({"ai", "db", "id", "in", "is", "my", "of", "on", "to", "us"})
_VOWEL = re.compile("[aeiouy]", re.IGNORECASE)
_SIGNS_OF_A_PASSWORD = tuple(map(re.compile, ("[a-z]", "[A-Z]", r"\d", r"[^\w./:@,=+-].*[^\w./:@,=+-]")))
_ODD = re.compile(r"[A-Za-z\d]{16}|[^\w./@-].*[^\w./@-]")
_UUID = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", re.IGNORECASE)
_HOST = r"(?:[a-z\d-]+\.)+[a-z]{2,12}"
_PUBLIC = re.compile(
    rf"""
    (?:[~.]{{1,2}}/|/[a-z]+/|/(?:Users|Volumes|Library|Applications)/|[A-Za-z]:[\\/]).*  # a path
    | (?:[\w.+-]+@)?{_HOST}(?::\d+)?  # a host, or an e-mail address
    | [\d-]{{8,10}}T[\d:.+-]+Z?  # a time
    """,
    re.VERBOSE,
)
_STRUCTURED = re.compile(r"""\s|://|^[{\[]["{]|^\w+=[^=].*;""")
_ORIGIN = re.compile(r"://(?:[^\s/]*@)?[^\s/?]*")
_FIELD = re.compile(r"[\w.+/=~%-]+")
_ORDINARY = re.compile(r"[^\W\d_]{1,20}(?:[-_ ][^\W\d_]{1,20})?|[\w.-]{1,7}")
_NUMBER = re.compile(rf"[-+]?\d{{1,{_LONGEST_NUMBER}}}(?:\.\d+)?")


def is_number(value: str) -> bool:
    return bool(_NUMBER.fullmatch(value))


def is_ordinary(value: str) -> bool:
    """Whether it is a number, a word or two, or as short as `base64`. Data may hold those by chance."""
    return is_number(value) or (bool(_ORDINARY.fullmatch(value)) and not _looks_random(value))


def random_parts(value: str, *, is_secret: bool = False) -> list[str]:
    """All of a token, the generated parts of a URL or a document, and nothing of `acme-billing-2024`.

    Where the value is known to be a secret, it takes less: anything but short words and numbers.
    """
    if _PUBLIC.fullmatch(value):
        return []
    if not _STRUCTURED.search(value):
        return [value] if _looks_random(value) or (is_secret and _may_be_random(value)) else []
    fields = _FIELD.findall(_ORIGIN.sub(" ", value))
    return [part for part in map(_without_plain_ends, fields) if _looks_random(part)]


def _without_plain_ends(field: str) -> str:
    """`/services/T0A1/x7Kq9ZpL/messages` gives `T0A1/x7Kq9ZpL`."""
    noisy = [step for step in re.finditer(r"[^/=]+", field) if _noise(step[0])]
    return field[noisy[0].start() : noisy[-1].end()] if noisy else ""


def _looks_random(text: str) -> bool:
    if len(text) < SHORTEST_PIECE:
        return False
    if _UUID.search(text) or all(kind.search(text) for kind in _SIGNS_OF_A_PASSWORD):
        return True
    return _noise(text) >= max(_LEAST_NOISE, len(text) / 3)


def _may_be_random(text: str) -> bool:
    is_odd = _noise(text) or _ODD.search(text)
    return len(text) >= SHORTEST_PIECE and bool(is_odd) and not is_ordinary(text)


def _noise(text: str) -> int:
    """How many characters are in runs that do not read as words and a number."""
    return sum(len(run) for run in _RUN.findall(text) if not _is_readable(run))


def _is_word(letters: str) -> bool:
    return letters.lower() in _SHORT_WORDS or (len(letters) > 2 and bool(_VOWEL.search(letters)))


def _is_readable(run: str) -> bool:
    """`backup20240101`, `MyProject` and `k8s` are. `x7Kq9ZpL` and `xkqjzvbn` are not."""
    chunks = _CHUNK.findall(run)
    numbers = [chunk for chunk in chunks if chunk.isdigit()]
    words = [chunk for chunk in chunks if not chunk.isdigit()]
    odd = [word for word in words if not _is_word(word)]
    return len(run) < 4 or (
        len(numbers) <= 1
        and len(odd) <= max(len(words) // 3, 1 if len(words) > 1 or not numbers else 0)
        and all(len(number) <= (_LONGEST_DATE if words else _LONGEST_NUMBER) for number in numbers)
        and not any(len(word) > 28 or (len(word) > 3 and _UNPRONOUNCEABLE.search(word)) for word in words)
    )
