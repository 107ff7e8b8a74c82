"""The secrets that this process knows, and how they are kept out of what we show or store.

| What is shown | Goes through | When |
|---|---|---|
| a value, or a server's prose | `mask`, `mask_json`, `shorten` | as it enters a log, a view or a file |
| a sentence of ours, with names in it | `printable`, `clip` | as it is shown |
| generated code, or a finished view | `plain`, which masks nothing | its parts were masked before |

Masking always comes before escaping: `***` put in front of a `/` would end a comment.
"""

from mcp_notebook.masking.known import KNOWN, add_secret
from mcp_notebook.masking.recognising import is_sensitive, note_value, note_variable, note_words
from mcp_notebook.masking.redact import (
    MASK,
    clip,
    mask,
    mask_json,
    plain,
    printable,
    secrets_within,
    shorten,
    well_formed,
)

__all__ = [
    "KNOWN",
    "MASK",
    "add_secret",
    "clip",
    "is_sensitive",
    "mask",
    "mask_json",
    "note_value",
    "note_variable",
    "note_words",
    "plain",
    "printable",
    "secrets_within",
    "shorten",
    "well_formed",
]
