"""All of a schema's issues. Reading it stops at the first kind, which can hide others."""

import contextlib
import copy
from collections.abc import Iterator

from mcp_notebook.errors import SchemaIssue
from mcp_notebook.schema import keywords
from mcp_notebook.schema.reader import Malformed
from mcp_notebook.schema.schema import Schema
from mcp_notebook.text.values import Json, JsonObject, pointer_to, steps_of, value_at

_MOST_READINGS = 5


def every_issue(document: JsonObject) -> Iterator[SchemaIssue]:
    """The invalid parts are taken out of a copy, and the rest is read again."""
    with contextlib.suppress(RecursionError):
        document = copy.deepcopy(document)
        for _ in range(_MOST_READINGS):
            try:
                Schema(document)
                return
            except Malformed as error:
                issues = error.issues
            yield from issues
            if not all(issue.pointer for issue in issues):
                return
            for issue in issues:
                with contextlib.suppress(LookupError, TypeError, ValueError):  # gone with an earlier one
                    _take_out(document, steps_of(issue.pointer))


def _take_out(document: Json, steps: list[str]) -> None:
    parent = value_at(document, pointer_to(steps[:-1]))
    above = steps[-2] if steps[1:] else None
    if isinstance(parent, list) and above not in keywords.SUBSCHEMAS:
        _take_out(document, steps[:-1])
    elif isinstance(parent, list):
        parent[int(steps[-1])] = {}
    elif above in keywords.DEFINITIONS:
        parent[steps[-1]] = {}  # so that a reference to it still leads somewhere
    else:
        del parent[steps[-1]]
