"""A pasted schema that the user edits, and the two verdicts on a value."""

import json
import re
from collections.abc import Iterator, Sequence

from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.selection import Selection
from mcp_notebook.catalog.tool_lists import tools_in
from mcp_notebook.errors import SchemaError, UsageError
from mcp_notebook.explorer.panes import TYPESCRIPT_PANES
from mcp_notebook.explorer.protocol import Edits, SyntaxIssue, Verdicts
from mcp_notebook.explorer.subjects import Subject
from mcp_notebook.masking import mask
from mcp_notebook.schema.properties import PropertyMap
from mcp_notebook.targets.cache import TypeCache
from mcp_notebook.targets.typescript import compiler
from mcp_notebook.text.documents import parse_document
from mcp_notebook.text.names import camel_property
from mcp_notebook.text.values import Json, entries_of

_UNLISTED_KEY_CODES = (2353, 2561)
_NOT_IN_THE_TYPE = (
    "They differ: this type does not hold the constraint, so only the check at call time catches it."
)
_UNLISTED_KEY = "They differ: TypeScript refuses keys that are not listed, to catch typos."
_STRICTER = "They differ: TypeScript is the stricter here."


class Playground(Subject):
    def __init__(self, types: TypeCache, magic: str, text: str) -> None:
        self._types = types
        # The magic's own line comes first, so that an error counts lines as the cell does.
        catalog, issues = _read(f"\n{text}", "The cell")
        if catalog is None:
            raise UsageError("\n".join(issue["message"] for issue in issues))
        self._catalog, text = catalog, text.rstrip()
        self._edits = Edits(magic=magic, original=text, text=text, sample="", syntaxIssues=_read(text)[1])

    def selections(self) -> Sequence[Selection]:
        return [Selection(self._catalog)]

    def edits(self) -> Edits:
        texts = self._edits
        return texts | {
            "original": mask(texts["original"]),
            "text": mask(texts["text"]),
            "sample": mask(texts["sample"]),
        }

    def edit(self, text: str, sample: str) -> list[SyntaxIssue]:
        """A text that cannot be read is kept too, while the tools stay as they last were."""
        if text != self._edits["text"]:
            catalog, self._edits["syntaxIssues"] = _read(text)
            self._catalog = catalog or self._catalog
        self._edits.update({"text": text, "sample": sample})
        return self._edits["syntaxIssues"]

    def judge(self, tool: str, pane: str, sample: str) -> Verdicts:
        """Both judge the value as it was typed, and the compiler against the type in that pane."""
        catalog = self._catalog
        chosen = catalog.find(tool)
        if chosen.input is None or chosen.input_names is None:
            raise SchemaError("There is no verdict until the schema's problems are fixed.")
        value = _sample_value(sample)
        is_camel = pane == TYPESCRIPT_PANES["camel"]
        module = self._types.module([Selection(catalog, (chosen.name,))], "camel" if is_camel else "wire")
        refusals = compiler.check_value(module.declarations, module.document.operations[0].params_name, value)
        issues = chosen.input.validation_issues(value)
        lesson = _naming_lesson(value, chosen.input_names) if is_camel else None
        if not lesson and issues and not refusals:
            lesson = _NOT_IN_THE_TYPE
        elif not lesson and refusals and not issues:
            lesson = _UNLISTED_KEY if refusals[0].code in _UNLISTED_KEY_CODES else _STRICTER
        return Verdicts(
            schema=[str(issue) if issue.path else issue.message for issue in issues],
            typescript=[refusal.message for refusal in refusals],
            lesson=lesson,
        )


def _sample_value(text: str) -> Json:
    def refuse(constant: str) -> Json:
        raise ValueError(f"JSON has no {constant}")

    def finite(digits: str) -> float:
        return refuse(f"room for {digits}") if abs(number := float(digits)) == float("inf") else number

    try:
        return json.loads(text, parse_constant=refuse, parse_float=finite)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The value is not JSON: {error}.") from error


def _naming_lesson(value: Json, names: PropertyMap) -> str | None:
    pairs = [*_renamed_keys(value, names.to_camel(value)), *_renamed_keys(value, names.to_wire(value))]
    if not pairs:
        return None
    wire, camel = sorted(pairs[0], key=lambda name: name == camel_property(name))
    return (
        f"They know this key by two names: `{wire}` in the schema, and `{camel}` in the type. "
        "A script writes the second, and the gateway sends the first. With wire names, both judge alike."
    )


def _renamed_keys(typed: Json, renamed: Json) -> Iterator[tuple[str, str]]:
    for (key, item), (other, other_item) in zip(entries_of(typed), entries_of(renamed), strict=False):
        if key != other:
            yield str(key), str(other)
        yield from _renamed_keys(item, other_item)


def _read(text: str, origin: str = "The schema") -> tuple[Catalog | None, list[SyntaxIssue]]:
    hints: list[SyntaxIssue] = []
    try:
        document = parse_document(text, origin)
        hints = list(_yaml_hints(document, text))
        return Catalog.read("my", tools_in(document, origin)), hints
    except (UsageError, SchemaError) as error:
        # A quote that is never closed is noticed only at the end of the text, so its start is marked.
        opening = re.search(r"quoted scalar that starts on line (\d+)", str(error))
        line = opening or re.search(r" at line (\d+)", str(error))
        return None, [
            SyntaxIssue(line=int(line[1]) if line else None, message=str(error), isFatal=True),
            *hints,
        ]


def _yaml_hints(document: Json, text: str) -> Iterator[SyntaxIssue]:
    """Valid YAML that a learner did not mean."""

    def hint(pattern: str, message: str) -> SyntaxIssue:
        found = re.search(pattern, text, re.MULTILINE)
        line = text.count("\n", 0, found.start()) + 1 if found else None
        return SyntaxIssue(line=line, message=mask(message), isFatal=False)

    waiting = [document]
    for part in waiting:
        for key, item in entries_of(part):
            if key == "type" and (item is None or (isinstance(item, list) and None in item)):
                message = 'A bare `null` is the value null. For the type\'s name, write `"null"` in quotes.'
                yield hint(r"""(?:\btype\b.*|^[ \t]*-[ \t]*)(?<!["'])\bnull\b""", message)
            elif item is None and re.fullmatch(r"[\w$]+:\S.*", str(key)):
                spaced = str(key).replace(":", ": ", 1)
                yield hint(re.escape(str(key)), f"YAML reads `{key}` as one key. Write `{spaced}`.")
            waiting.append(item)
