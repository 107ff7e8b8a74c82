"""Keeps secrets out of all that we show or store. The session owns a `Redactor`, which has three exits.

| Exit | Is | Uses |
|---|---|---|
| views | `View`, and the widget's transport | `sealed`, on all that leaves |
| error text | `McpNotebookError` | `printable` |
| files | the snapshot writer | `Redactor.for_file` |

An exit cannot find a secret that was cut or escaped on the way, nor tell a password that is an ordinary word
from a word of code. So text is cut only by `shorten` and `clip`, which mask first, and a server's values go
through `mask` or `mask_json` as they enter a view. Generated code is made from masked definitions: `***` put
in front of a `/` afterwards would end a comment.
"""

from mcp_notebook.masking.active import (
    activate,
    add_secret,
    clip,
    current,
    mask,
    mask_json,
    note_arguments,
    note_value,
    note_variable,
    note_words,
    printable,
    sealed,
    secrets_within,
    shorten,
)
from mcp_notebook.masking.placeholders import MASK, count_masks, unnamed
from mcp_notebook.masking.plain_text import plain, well_formed
from mcp_notebook.masking.recognising import is_sensitive, names_a_credential
from mcp_notebook.masking.redactor import Masker, Redactor

__all__ = [
    "MASK",
    "Masker",
    "Redactor",
    "activate",
    "add_secret",
    "clip",
    "count_masks",
    "current",
    "is_sensitive",
    "mask",
    "mask_json",
    "names_a_credential",
    "note_arguments",
    "note_value",
    "note_variable",
    "note_words",
    "plain",
    "printable",
    "sealed",
    "secrets_within",
    "shorten",
    "unnamed",
    "well_formed",
]
