"""`%mcp_probe` and `probe`, whose `--given` takes words where the function takes a dict."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from mcp_notebook.api import probes
from mcp_notebook.errors import UsageError
from mcp_notebook.probing.given import Word
from mcp_notebook.session.session import Session


def probe(session: Session, *selectors: str, given: Sequence[str] = (), **options: Any) -> probes.ProbeReport:
    values = {name: value for word in given for name, value in _values_in(word).items()}
    return probes.probe(session, *selectors, given=values, **options)


def _values_in(word: str) -> dict[str, object]:
    name, is_pair, text = word.partition("=")
    if word.startswith("{"):
        with suppress(ValueError):
            return dict(json.loads(word))
    elif is_pair:
        return {name: Word(text)}
    raise UsageError("--given takes NAME=VALUE, TOOL.NAME=VALUE or a JSON object.")
