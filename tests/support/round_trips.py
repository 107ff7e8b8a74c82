"""Holds what a round trip loses against what the explorer marks as lost.

For files of tools of your own: python -m tests.support.round_trips FILE…
"""

import re
import sys
from collections import Counter
from pathlib import Path

from mcp_notebook import round_trip
from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.selection import Selection
from mcp_notebook.catalog.tool_lists import tools_in
from mcp_notebook.schema.diff.losses import losses
from mcp_notebook.schema.schema import Schema
from mcp_notebook.targets.openapi.document import Document
from mcp_notebook.text.documents import read_document

# What a change says, and the rules that may account for it.
CAUSES = {
    r"accepts a fraction": {"integer"},
    r"not in the format": {"format"},
    r"has lost `": {"unchecked", "one-of", "pattern-properties"},
    r"accepts (a number \w|text|empty|an empty|a list|an object of)": {
        "limit",
        "exclusive-limit",
        "modern-pattern",
    },
    r"": {"mixed-object", "pattern-properties", "unchecked"},
}


def shapes_along(shape, path):
    yield shape
    for step in path:
        index = re.fullmatch(r"\[(\d*)\]", step)
        if index and step not in shape.names:
            shape = shape.at_index(int(index[1] or sys.maxsize))
        else:
            shape = shape.at_key(None if step == "*" else step)
        yield shape


def sorted_losses(definition):
    """Each difference in meaning, as `closed`, `marked` or `other`."""
    catalog = Catalog.read("my", [definition])
    [tool] = catalog.tools.values()
    document = Document([Selection(catalog)])
    marked = [note for note in document.notes(document.operations[0]) if note.rule.loss]
    returned = Schema(round_trip(definition).schemas[tool.name])
    for loss in (each for each in losses(tool.input, returned) if each.kind != "annotation"):
        rules = next(rules for said, rules in CAUSES.items() if re.search(said, loss.message))
        shapes = list(shapes_along(tool.input.shape, loss.path))[-2 if "mixed-object" in rules else -1 :]
        places = {f"/inputSchema{n.pointer}" for shape in shapes for v in shape.variants for n in v.nodes}
        is_marked = loss.kind == "wider" and any(
            note.rule.name in rules and {note.schema_pointer, note.schema_pointer.rpartition("/")[0]} & places
            for note in marked
        )
        yield "closed" if loss.kind == "closed" else "marked" if is_marked else "other", loss


def main(files):
    counts = Counter()
    for file in map(Path, files):
        for definition in tools_in(read_document(file), str(file)):
            counts["schemas"] += 1
            for sort, loss in sorted_losses(definition):
                counts[sort] += 1
                if sort == "other":
                    print(file.stem, definition["name"], ".".join(loss.path), loss.message)
    print(dict(counts))
    return 1 if counts["other"] or not counts["schemas"] else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
