"""From schemas to types, against the usual generator for each language. Both sides are warm."""

import itertools
import json
import tempfile
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from benchmarks.harness import HERE, Row, line_server, race, timed
from benchmarks.tool_lists import tool_list
from mcp_notebook import schema_of
from mcp_notebook.api.default import session
from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.explorer.backend import Backend
from mcp_notebook.explorer.playground import Playground
from mcp_notebook.snapshots.snapshot import load
from mcp_notebook.text.values import pretty
from tests.support.tools import NODE_MODULES, exported, o200k_tokens


def _written(name: str, tools: list[dict]) -> str:
    return exported(name, Catalog.read("bench", tools), properties="camel")


def types(files: Sequence[Path]) -> Iterator[Row]:
    tools = tool_list(1_000, files)
    with tempfile.TemporaryDirectory() as folder:
        listed = Path(folder, "tools.json")
        listed.write_text(json.dumps(tools))
        command = ["node", str(HERE / "generation_peer.mjs"), str(NODE_MODULES), str(listed)]
        with line_server(command) as ask:
            seconds = race(
                5,
                {
                    "ours": timed(lambda: _written("typescript", tools)),
                    "as it comes": lambda: float(ask("{}")),
                    "with `format: false`": lambda: float(ask('{"format": false}')),
                },
            )
    for manner, most in (("as it comes", None), ("with `format: false`", 0.8)):
        peer = f"`json-schema-to-typescript`, {manner}"
        yield Row("1,000 tools to a `.d.ts`", peer, seconds["ours"], seconds[manner], most)


def python_types(files: Sequence[Path]) -> Iterator[Row]:
    import datamodel_code_generator as peer

    tools = tool_list(1_000, files)
    schemas = [json.dumps(tool[key]) for tool in tools for key in tool if key.endswith("putSchema")]

    def by_the_peer(**options: object) -> None:
        for schema in schemas:
            peer.generate(
                schema,
                input_file_type=peer.InputFileType.JsonSchema,
                output_model_type=peer.DataModelType.TypingTypedDict,
                **options,
            )

    with warnings.catch_warnings(action="ignore"):  # the peer's, about each format that it does not know
        seconds = race(
            3,
            {
                "ours": timed(lambda: _written("python", tools)),
                "as it comes": timed(by_the_peer),
                "with no formatter": timed(lambda: by_the_peer(formatters=[])),
            },
        )
    for manner, most in (("as it comes", 0.1), ("with no formatter", None)):
        named = f"`datamodel-code-generator`, {manner}"
        yield Row("1,000 tools to Python types", named, seconds["ours"], seconds[manner], most)


def compact_types(files: Sequence[Path]) -> Iterator[Row]:
    """With no output schemas or instructions on either side."""
    servers = [load(file).tools for file in files] or [tool_list(100, files)]
    lists = [[{key: tool[key] for key in tool if key != "outputSchema"} for tool in each] for each in servers]
    ours = o200k_tokens([_written("compact", tools) for tools in lists])
    theirs = o200k_tokens([json.dumps(tools, separators=(",", ":"), ensure_ascii=False) for tools in lists])
    yield Row("Compact types", "the minified JSON", sum(ours), sum(theirs), 0.75, "tokens")


PET = """interface Owner { name: string; phones: string[] }
export interface Pet {
  /** What it answers to. */
  nameNUMBER: string;
  kind: "cat" | "dog";
  /** @minimum 0 */
  age?: number;
  owner: Owner | null;
  tags: Record<string, string>;
}"""


def edits(_: Sequence[Path]) -> Iterator[Row]:
    """The kernel's part of an edit: it reads the text, and makes the panes that the browser then asks for."""
    numbers = itertools.count()

    def editing(text: str, *, is_typescript: bool) -> Callable[[], float]:
        playground = Playground(session.types, "", text, is_typescript=is_typescript)
        backend = Backend(session, playground, lambda _: None)

        def edit() -> None:
            playground.edit(text.replace("NUMBER", str(next(numbers))), "")
            [tool] = backend.state()["servers"][0]["tools"]
            backend.browsing.detail(
                "my", tool["name"], False, ["typescript", "schema", "openapi"], with_checks=False
            )

        return timed(edit, 10)

    schema = pretty(schema_of(PET, "typescript"))
    seconds = race(
        9, {"ours": editing(PET, is_typescript=True), "schema": editing(schema, is_typescript=False)}
    )
    yield Row(
        "An edit of TypeScript in the playground",
        "an edit of its schema",
        seconds["ours"],
        seconds["schema"],
        2,
    )
