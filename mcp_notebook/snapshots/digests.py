"""Digests of secrets. A placeholder gives only a secret's name, and resuming must know its value."""

import hashlib
import hmac
import os
import re
from collections.abc import Mapping
from functools import cache

from mcp_notebook import masking
from mcp_notebook.masking.placeholders import placeholder, placeholders_in, with_placeholders
from mcp_notebook.masking.randomness import random_parts
from mcp_notebook.text.values import Json

_SHORTEST_UNGUESSABLE = 20
_PROCESS_KEY = os.urandom(32)


@cache
def _digest(secret: str) -> str:
    """One that could be guessed gets a key that is never stored, so only this process can match it."""
    is_unguessable = any(len(part) >= _SHORTEST_UNGUESSABLE for part in random_parts(secret))
    key = b"" if is_unguessable else _PROCESS_KEY
    return hmac.new(key, secret.encode(errors="replace"), hashlib.sha256).hexdigest()[:16]


def labels_in(value: Json) -> list[str]:
    return sorted({match["label"] for match in placeholders_in(value) if match["label"]})


def digests_of(plain: Json, masked: Json) -> dict[str, str]:
    """By label, for each secret that masking took out."""
    if plain == masked:
        return {}
    labels = sorted({*labels_in(masked)} - {*labels_in(plain)})
    secrets = masking.current().restore([placeholder(label) for label in labels])
    return dict(zip(labels, map(_digest, secrets), strict=True))


def with_digests(masked: Json, digests: Mapping[str, str]) -> Json:
    """Equal for two masked values only if they held the same secrets."""

    def replacement(match: re.Match[str]) -> str:
        digest = digests.get(match["label"])
        return placeholder(digest) + (match["piece"] or "") if digest else match[0]

    return with_placeholders(masked, replacement)


def with_secrets(masked: Json, digests: Mapping[str, str]) -> Json:
    """Each secret that this session knows is put back."""
    if not digests:
        return masked
    known = {_digest(secret): secret for _, secret in masking.current().secrets}
    secrets = {placeholder(label): known[digest] for label, digest in digests.items() if digest in known}
    return with_placeholders(masked, lambda match: secrets.get(match[0], match[0]))
