"""What a server lists beside its tools."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from mcp_notebook.text.values import JsonObject

Listings: TypeAlias = Mapping[str, Sequence[JsonObject]]
"""The entries of each kind in `LISTED`. A kind is left out when nothing is known of it."""

# Each kind of list, with what an entry is called, and the key that tells entries apart.
LISTED = {
    "resources": ("resource", "uri"),
    "resourceTemplates": ("resource template", "uriTemplate"),
    "prompts": ("prompt", "name"),
}
