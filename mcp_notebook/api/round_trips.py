"""`round_trip`: a schema to a type and back, and what did not survive."""

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from mcp_notebook.api.schemas import describe
from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.changes import Change, Verdict
from mcp_notebook.catalog.selection import Selection, select
from mcp_notebook.catalog.tool_lists import tools_in
from mcp_notebook.display import html
from mcp_notebook.display.html import View
from mcp_notebook.display.report import Report
from mcp_notebook.errors import GenerationError, SchemaError, UsageError
from mcp_notebook.results.dataframe import data_frame
from mcp_notebook.schema.diff.losses import Loss, losses
from mcp_notebook.schema.reader import Malformed
from mcp_notebook.schema.schema import Schema
from mcp_notebook.session.session import Session
from mcp_notebook.targets.cache import TypeCache
from mcp_notebook.targets.python.module import PythonModule
from mcp_notebook.targets.python.source import legal_name
from mcp_notebook.targets.table import LANGUAGES
from mcp_notebook.targets.typescript.to_schema import to_schema
from mcp_notebook.text.documents import parse_document, read_document
from mcp_notebook.text.phrases import counted, either, visible
from mcp_notebook.text.values import JsonObject

# For each kind of loss: its title, and the verdict that a diff of the two schemas would give.
_KINDS: dict[str, tuple[str, Verdict]] = {
    "wider": ("Accepts more", "safe"),
    "narrower": ("Accepts less", "breaking"),
    "closed": ("Closed", "breaking"),
    "undecided": ("Cannot be decided", "undecided"),
    "annotation": ("Only in a comment", "wording"),
}


class RoundTrip(Report):
    """`changes` lists what did not survive, as a diff does, and `schemas` has what came back, by tool.

    `passed` is true if every schema came back with the same meaning.
    """

    def __init__(
        self, language: str, schemas: dict[str, JsonObject], lost: Sequence[tuple[str, Loss]]
    ) -> None:
        self._language = LANGUAGES[language].title
        self.schemas = schemas
        self.changes: list[JsonObject] = [
            dataclasses.asdict(Change(_KINDS[kind][1], tool, _where(path), message, before)) | {"kind": kind}
            for tool, (kind, path, message, before) in lost
        ]
        self.judged = bool(schemas)
        self.passed = self.judged and all(loss.kind == "annotation" for _, loss in lost)

    def __iter__(self) -> Iterator[JsonObject]:
        return iter(self.changes)

    def to_json(self) -> JsonObject:
        return {"changes": self.changes, "schemas": self.schemas}

    def to_frame(self) -> Any:
        """A row for each change."""
        return data_frame(self.changes, [*(field.name for field in dataclasses.fields(Change)), "kind"])

    def _view(self) -> View:
        outcome = counted(len(self.changes), "change") if self.changes else "nothing was lost"
        views = [html.heading(f"To {self._language} and back: {outcome}.")]
        columns = ("tool", "where", "message") if len(self.schemas) != 1 else ("where", "message")
        header = ("Tool", "Where", "Change")[-len(columns) :]
        for kind, (title, _) in _KINDS.items():
            if rows := [[visible(c[name]) for name in columns] for c in self.changes if c["kind"] == kind]:
                table, title = html.table(header, rows), f"{title} ({len(rows)})"
                folded = html.details(title, table.html, is_open=len(rows) <= 20)
                views.append(View(folded, f"\n{title}\n{table.text}"))
        return html.joined(views)


def round_trip(session: Session, source: object, language: str = "typescript") -> RoundTrip:
    """Take a schema to a type and back, by the real generators, and report what did not survive.

    `source` is a schema, its JSON or YAML text, a `Path`, a selector, or anything that `explore` takes.
    For a tool, it is the input schema that travels. Comments are not read on the way back.
    """
    if language not in _WAYS_BACK:
        raise UsageError(f"A round trip goes through {either(_WAYS_BACK)}, not {language!r}.")
    selections = _selected(session, source)
    schemas: dict[str, JsonObject] = {}
    lost: list[tuple[str, Loss]] = []
    for selection in selections:
        for tool in selection.tools:
            label = f"{selection.catalog.server}.{tool.name}" if selections[1:] else tool.name
            try:
                if tool.input is None:
                    raise SchemaError("\n".join(map(str, tool.problems)), tool.problems)
                schemas[label] = _WAYS_BACK[language](
                    session.types, Selection(selection.catalog, (tool.name,))
                )
                lost += ((label, loss) for loss in losses(tool.input, Schema(schemas[label])))
            except (GenerationError, SchemaError, Malformed) as error:
                if sum(len(each.tools) for each in selections) == 1 and not isinstance(error, Malformed):
                    raise
                lost.append((label, Loss("undecided", (), f"did not come back: {error}")))
    if not (schemas or lost):
        raise UsageError("There is no schema to take on a round trip.")
    return RoundTrip(language, schemas, lost)


def _selected(session: Session, source: object) -> Sequence[Selection]:
    if isinstance(source, Path):
        document = read_document(source)
    elif not isinstance(source, str):
        document = describe(source).document
    elif ":" in source or source.lstrip().startswith("{"):
        document = parse_document(source, "The text")
    else:
        return select(session.catalogs, [source])
    return [Selection(Catalog.read("my", tools_in(document, "The source")))]


def _through_typescript(types: TypeCache, tool: Selection) -> JsonObject:
    module = types.module([tool], "wire")
    return to_schema(
        module.declarations, module.document.operations[0].params_name, with_comments=False
    ).schema


def _through_python(types: TypeCache, tool: Selection) -> JsonObject:
    # pydantic is slow to import.
    from mcp_notebook.sources.local.python_types import type_schema
    from mcp_notebook.targets.python.loading import loaded_type

    document = types.document([tool])
    with loaded_type(PythonModule(document).text, legal_name(document.operations[0].params_name)) as loaded:
        return type_schema(loaded)


_WAYS_BACK: dict[str, Callable[[TypeCache, Selection], JsonObject]] = {
    "typescript": _through_typescript,
    "python": _through_python,
}


def _where(path: Sequence[str]) -> str:
    return "arguments" + "".join(step if step.startswith("[") else f".{step}" for step in path)
