"""One tool, as its server describes it."""

from dataclasses import dataclass
from functools import cached_property

from mcp_notebook import masking
from mcp_notebook.catalog.prose import MaskedChoices, with_masked_prose
from mcp_notebook.errors import SchemaIssue
from mcp_notebook.schema.properties import PropertyMap
from mcp_notebook.schema.reader import Malformed
from mcp_notebook.schema.schema import Schema
from mcp_notebook.schema.shape import Field, Shape
from mcp_notebook.text.values import Json, JsonObject

SOURCE_KEY = "mcp-notebook/source"
"""In a tool's `_meta`: the Python source of a tool that a notebook made."""
INFERRED_KEY = "mcp-notebook/inferred-from"
"""In a tool's `_meta`: how many results its output schema was inferred from."""
APPLIED_KEY = "mcp-notebook/inference-applied"
"""In a tool's `_meta`: set where a gateway makes the results fit the inferred schema."""
PARSED_KEY = "mcp-notebook/inferred-with-parser"
"""In a tool's `_meta`: set if those results were read with `parse=`."""
_ANYTHING = Schema(True)
_MARKS = {"readOnlyHint": "read-only", "destructiveHint": "destructive", "idempotentHint": "idempotent"}


@dataclass(frozen=True, eq=False)
class Tool:
    """A definition, and what of it is sound. A schema that cannot be read is `None`."""

    name: str
    served: JsonObject
    """The definition as it came, for the user's own code. We never show or store it."""
    definition: JsonObject
    """The same with its secrets masked. Everything that we make of the tool is made from this."""
    input: Schema | None
    output: Schema | None
    problems: tuple[SchemaIssue, ...]

    @classmethod
    def read(cls, served: JsonObject) -> "Tool":
        return cls._of(served, with_masked_prose(served) if masking.current().version else served)

    @classmethod
    def _of(cls, served: JsonObject, definition: JsonObject) -> "Tool":
        name = definition["name"]
        problems: list[SchemaIssue] = []

        def schema(field: str) -> Schema | None:
            try:
                read = None if definition.get(field) is None else Schema(definition[field])
                issues = read.repairs if read else []
            except Malformed as error:
                read, issues = None, list(error.issues)
            problems.extend(SchemaIssue(name, f"/{field}{issue.pointer}", issue.message) for issue in issues)
            return read

        input_schema, output_schema = schema("inputSchema"), schema("outputSchema")
        if definition.get("inputSchema") is None:
            problems.append(SchemaIssue(name, "", "lacks the field inputSchema, which every tool needs"))
        return cls(name, served, definition, input_schema, output_schema, tuple(problems))

    @cached_property
    def masked_choices(self) -> MaskedChoices:
        return MaskedChoices(self.definition, self.served)

    @cached_property
    def unmasked(self) -> "Tool":
        """The tool to validate against, since a choice of this one may be masked. Never show it."""
        return Tool._of(self.served, self.served) if self.masked_choices else self

    @property
    def description(self) -> str:
        description = self.definition.get("description")
        return description if isinstance(description, str) else ""

    @property
    def title(self) -> str:
        """Its name for people, if it has one. Older servers put that among the annotations."""
        title = self.definition.get("title") or self._entry("annotations", "title")
        return title if isinstance(title, str) else ""

    @property
    def summary(self) -> str:
        """The first line of the description."""
        return self.description.strip().partition("\n")[0]

    def hint(self, name: str) -> bool:
        """Whether an annotation such as `readOnlyHint` is set. That is the server's word only."""
        return self._entry("annotations", name) is True

    @property
    def marks(self) -> list[str]:
        """Its hints, and whether it needs a task. The other two hints mean nothing beside `readOnlyHint`."""
        found = [mark for hint, mark in _MARKS.items() if self.hint(hint)]
        needs_task = self._entry("execution", "taskSupport") == "required"
        return (found[:1] if "read-only" in found else found) + ["task"] * needs_task

    def meta(self, key: str) -> Json:
        return self._entry("_meta", key)

    def _entry(self, field: str, key: str) -> Json:
        entries = self.definition.get(field)
        return entries.get(key) if isinstance(entries, dict) else None

    @property
    def arguments(self) -> Shape:
        """The shape of its arguments, which is anything at all if their schema is unsound."""
        return (self.input or _ANYTHING).shape

    @property
    def parameters(self) -> list[Field]:
        return self.arguments.fields

    @property
    def needs_arguments(self) -> bool:
        return not (self.input and any(not variant.required for variant in self.arguments.objects))

    @cached_property
    def input_names(self) -> PropertyMap | None:
        return PropertyMap(self.input) if self.input else None

    @cached_property
    def output_names(self) -> PropertyMap | None:
        return PropertyMap(self.output, renames=not self.has_only_shown_type) if self.output else None

    @property
    def has_only_shown_type(self) -> bool:
        """Whether its result type is inferred, and results still arrive as they would without one."""
        return bool(self.meta(INFERRED_KEY)) and not self.meta(APPLIED_KEY)

    @property
    def needs_parser(self) -> bool:
        """Whether its result type holds only for a call with `parse=`."""
        return self.has_only_shown_type and bool(self.meta(PARSED_KEY))
