"""A schema or a TypeScript type that the user edits, and the two verdicts on a value."""

import json
from collections.abc import Iterator, Sequence
from functools import partial

from mcp_notebook.api.schemas import Described, describe
from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.selection import Selection
from mcp_notebook.errors import SchemaError, UsageError, ValidationIssue
from mcp_notebook.explorer.panes import TYPESCRIPT_PANES
from mcp_notebook.explorer.protocol import Edits, SyntaxIssue, Verdicts
from mcp_notebook.explorer.reading import Reading, is_source_code, read_schema, read_typescript
from mcp_notebook.explorer.subjects import Subject
from mcp_notebook.masking import mask
from mcp_notebook.schema.properties import Properties, PropertyMap
from mcp_notebook.targets.cache import TypeCache
from mcp_notebook.targets.typescript import compiler
from mcp_notebook.targets.typescript.compiler import Diagnostic
from mcp_notebook.text.names import camel_property
from mcp_notebook.text.values import Json, entries_of, pretty

_UNLISTED_KEY_CODES = (2353, 2561)


class Playground(Subject):
    def __init__(
        self,
        types: TypeCache,
        magic: str,
        text: str,
        *,
        is_typescript: bool = False,
        made_from: Described | None = None,
        is_cell: bool = True,
    ) -> None:
        self._types, self._is_typescript, self._made_from = types, is_typescript, made_from
        edited = text.lstrip("\r\n").rstrip()
        # In a cell the magic's own line comes first.
        self._as_given = (f"\n{text}", "The cell") if is_cell else (text, "The value")
        catalog, issues = self._read(edited)
        if catalog is None:
            raise UsageError("\n".join(self.messages()))
        self._catalog = catalog
        self._edits = Edits(
            magic=magic,
            language="typescript" if is_typescript else "yaml",
            original=edited,
            text=edited,
            sample="",
            syntaxIssues=issues,
        )

    def messages(self) -> list[str]:
        """Errors and hints on the text as it was given, for where no editor shows them."""
        return [issue["message"] for issue in self._read(*self._as_given).issues]

    @property
    def properties(self) -> Properties | None:
        """An interface's properties are named as their author wants them."""
        return "wire" if self._is_typescript else None

    def _read(self, text: str, origin: str = "The schema", shown: Catalog | None = None) -> Reading:
        if self._is_typescript:
            return read_typescript(text)
        return read_schema(text, origin, self._made_from, shown)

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
            catalog, self._edits["syntaxIssues"] = self._read(text, shown=self._catalog)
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
        refusals_of = partial(
            compiler.check_value, module.declarations, module.document.operations[0].params_name
        )
        refusals, issues = refusals_of(value), chosen.input.validation_issues(value)
        names = chosen.input_names
        if is_camel and (naming := _naming_lesson(value, names)):
            wire = names.to_wire(value)
            wire_issues = chosen.input.validation_issues(wire)
            reason = _why_they_differ(wire_issues, refusals_of(names.to_camel(wire)))
            verdict = (
                f"they differ: {reason}" if reason else f"both {'refuse' if wire_issues else 'accept'} it."
            )
            lesson: str | None = f"{naming} With each given its own spelling, {verdict}"
        else:
            lesson = (reason := _why_they_differ(issues, refusals)) and f"They differ: {reason}"
        return Verdicts(
            schema=[str(issue) if issue.path else issue.message for issue in issues],
            typescript=[refusal.message for refusal in refusals],
            lesson=lesson,
        )


def playground_on(
    types: TypeCache, given: Sequence[object], language: str | None = None
) -> Playground | None:
    """For a class, a function, a schema, tools or TypeScript source. `None` if all are selectors."""
    if language not in (None, "typescript"):
        raise UsageError(
            f"Only typescript is read as source, not {language!r}. A Python type is given as itself."
        )
    if not language and all(isinstance(each, str) and not is_source_code(each) for each in given):
        return None
    if len(given) != 1 or (language and not isinstance(given[0], str)):
        what = "one text of TypeScript" if language else "one class, function, schema or list of tools"
        raise UsageError(f"A playground opens on {what}, with no selector beside it.")
    if isinstance(text := given[0], str):
        magic = "%%mcp_types --from typescript"
        return Playground(types, magic, text, is_typescript=bool(language), is_cell=False)
    described = describe(given[0])
    return Playground(types, "%%mcp_types", pretty(described.document), made_from=described, is_cell=False)


def _why_they_differ(issues: Sequence[ValidationIssue], refusals: Sequence[Diagnostic]) -> str | None:
    if bool(issues) == bool(refusals):
        return None
    if issues:
        return "this type does not hold the constraint, so only the check at call time catches it."
    if refusals[0].code in _UNLISTED_KEY_CODES:
        return "TypeScript refuses keys that are not listed, to catch typos."
    return "TypeScript is the stricter here."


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
        "A script writes the second, and the gateway sends the first."
    )


def _renamed_keys(typed: Json, renamed: Json) -> Iterator[tuple[str, str]]:
    for (key, item), (other, other_item) in zip(entries_of(typed), entries_of(renamed), strict=False):
        if key != other:
            yield str(key), str(other)
        yield from _renamed_keys(item, other_item)
