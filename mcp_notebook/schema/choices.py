"""The values that `enum` and `const` allow, with their titles."""

from collections.abc import Callable
from typing import NamedTuple

from mcp_notebook.errors import SchemaError
from mcp_notebook.schema import keywords
from mcp_notebook.schema.branches import Branch
from mcp_notebook.schema.node import Node, annotations_of
from mcp_notebook.text.values import Json, identity, kind_of

# An enum beside any of these may list a value that the schema as a whole refuses.
_NARROWING = keywords.CONSTRAINTS - keywords.TYPING - keywords.COMBINING - {"format"}


class Choice(NamedTuple):
    value: Json
    title: str | None = None
    description: str | None = None


def choices_of(branch: Branch, kinds: frozenset[str], accepts: Callable[[Node, Json], bool]) -> list[Choice]:
    first, *others = (node for node in branch.nodes if node.values is not None)
    allowed = [set(map(identity, node.values or ())) for node in others]
    narrowing = [node for node in branch.nodes if not _NARROWING.isdisjoint(node.keywords)]

    def fits(value: Json) -> bool:
        try:
            is_listed = kind_of(value) in kinds and all(identity(value) in each for each in allowed)
            return is_listed and all(accepts(node, value) for node in narrowing)
        except SchemaError:
            return True

    values = first.values or []
    about = annotations_of(branch.described_by) if len(values) == 1 else {}
    titles = first.keywords.get("enumNames")  # how older servers title the choices of an elicitation
    if not (isinstance(titles, list) and len(titles) == len(values)):
        titles = [about.get("title")] * len(values)
    titled = (Choice(v, t and str(t), about.get("description")) for v, t in zip(values, titles, strict=True))
    return list({identity(choice.value): choice for choice in titled if fits(choice.value)}.values())
