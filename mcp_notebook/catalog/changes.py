"""The changes between two catalogs, each with its verdict."""

import json
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.tool import Tool
from mcp_notebook.schema import keywords
from mcp_notebook.schema.diff.containment import ABSENT, FORBIDDEN_KEY, Refused, refused_values
from mcp_notebook.schema.diff.edits import edits
from mcp_notebook.schema.diff.pairs import Pair, Path, paired_positions, wordings
from mcp_notebook.schema.properties import PropertyMap
from mcp_notebook.schema.schema import Schema
from mcp_notebook.text.phrases import differing_words, visible
from mcp_notebook.text.values import Json, JsonObject, brief, canonical, identity

Verdict: TypeAlias = Literal["breaking", "undecided", "safe", "wording"]
VERDICTS: tuple[Verdict, ...] = ("breaking", "undecided", "safe", "wording")
_Judged: TypeAlias = tuple[Verdict, Path, str]

# For arguments and for results: what breaks callers, what may, and what is safe.
_SENTENCES = {
    True: ("no longer accepts {}", "may no longer accept {}", "now accepts {}"),
    False: ("may now be {}", "might now be {}", "can no longer be {}"),
}
_ABOUT_ABSENCE = {
    True: ("is now required", "may now be required", "is now optional"),
    False: ("may now be absent", "might now be absent", "is now always there"),
}
_SCHEMA_FIELDS = {"inputSchema": "arguments", "outputSchema": "result"}
# These are compared by meaning. Any other keyword, such as `examples`, is compared as it is written.
_JUDGED_KEYWORDS = {
    *(*keywords.CONSTRAINTS, *keywords.DEFINITIONS),
    *("description", "default", "deprecated"),
}


@dataclass(frozen=True, slots=True)
class Change:
    verdict: Verdict
    tool: str
    where: str
    message: str
    before: Json = None
    """For a change of wording, the old and the new."""
    after: Json = None


def compare(old: Catalog, new: Catalog) -> list[Change]:
    changes = []
    for name in sorted(old.tools.keys() | new.tools.keys()):
        if name not in new.tools:
            changes.append(Change("breaking", name, "", "was removed"))
        elif name not in old.tools:
            changes.append(Change("safe", name, "", "was added"))
        else:
            changes += _tool_changes(old.tools[name], new.tools[name])
            if old.identifiers[name] != new.identifiers[name]:
                changes.append(Change("breaking", name, "", f"is now called {new.identifiers[name]} in code"))
    return sorted(changes, key=lambda change: VERDICTS.index(change.verdict))


def is_unsafe(changes: list[Change]) -> bool:
    return any(change.verdict in ("breaking", "undecided") for change in changes)


def _tool_changes(old: Tool, new: Tool) -> Iterator[Change]:
    yield from reworded_fields(old.name, "", old.definition, new.definition, without=_SCHEMA_FIELDS)
    for field, side in _SCHEMA_FIELDS.items():
        was, now = old.definition.get(field), new.definition.get(field)
        if canonical(was) == canonical(now):
            continue
        if side == "result" and now is None:
            yield Change("breaking", old.name, side, "no longer has a schema")
        elif side == "result" and was is None and new.output:
            yield Change("safe", old.name, side, "now has a schema")
        else:
            yield from _changes_of_schema(old, new, field)


def _changes_of_schema(old: Tool, new: Tool, field: str) -> Iterator[Change]:
    """Yields at least one change if the two schemas differ at all."""
    side, is_input = _SCHEMA_FIELDS[field], field == "inputSchema"
    (before, old_names), (after, new_names) = (
        (tool.input, tool.input_names) if is_input else (tool.output, tool.output_names)
        for tool in (old, new)
    )
    found: list[tuple[Path, Change]] = []
    if before and after and old_names and new_names:
        pairs = list(paired_positions(before.shape, after.shape))
        judged = _schema_changes(before, after, pairs, is_input=is_input)
        for verdict, path, message in (*judged, *_respellings(pairs, old_names, new_names)):
            found.append((path, Change(verdict, old.name, _where(side, path), message)))
        for path, said, says in wordings(pairs):
            found += ((path, each) for each in _annotation_changes(old.name, _where(side, path), said, says))
    elif after:
        yield Change(
            "undecided", old.name, side, "now has a sound schema, but the old one cannot be compared"
        )
    else:
        yield Change("undecided", old.name, side, "changed, and its schema is unsound")
    yield from (change for _, change in found)
    yield from _rewrites(old.name, side, old.definition.get(field), new.definition.get(field), found)


def _rewrites(
    tool: str, side: str, old: Json, new: Json, found: Sequence[tuple[Path, Change]]
) -> Iterator[Change]:
    """The edits of a schema that no change in `found` accounts for."""
    around = {path[:length] for path, _ in found for length in range(len(path) + 1)}
    judged = {path for path, change in found if change.verdict != "wording"}
    described = {path for path, change in found if change.message.startswith("description")}
    for path, before, after, is_whole in edits(old, new):
        where = _where(side, path)
        is_in_judged = any(path[:length] in judged for length in range(1, len(path) + 1))
        # A change in a definition was reported where the definition is used.
        is_reported = path in around or is_in_judged or (found and path and path[0] in keywords.DEFINITIONS)
        for keyword in [] if is_whole else _unjudged_keywords(before, after):
            yield _reworded(tool, where, keyword, before.pop(keyword, None), after.pop(keyword, None))
        if not is_whole and _field_around(path) in described:
            before.pop("description", None)
            after.pop("description", None)
        if (is_whole or before or after) and not is_reported:
            yield Change("wording", tool, where, f"is rewritten: {_from_to(before, after)}", before, after)


def _field_around(path: Path) -> Path:
    """The description of a list's items, or of a map's values, is reported as that of their field."""
    while path and path[-1].startswith(("[", "*")):
        path = path[:-1]
    return path


def _unjudged_keywords(before: JsonObject, after: JsonObject) -> list[str]:
    """A new `format` may refuse values, and is judged. One that was dropped is only an annotation less."""
    return [k for k in before | after if k not in _JUDGED_KEYWORDS or (k == "format" and k not in after)]


def _where(side: str, path: Path) -> str:
    return side + "".join(step if step.startswith("[") else f".{step}" for step in path)


def reworded_fields(
    tool: str, where: str, old: JsonObject, new: JsonObject, *, without: Container[str]
) -> Iterator[Change]:
    for field in old | new:
        if field not in without:
            yield from rewording(tool, where, field, old.get(field), new.get(field))


def rewording(tool: str, where: str, field: str, before: Json, after: Json) -> Iterator[Change]:
    """The change, if any, in something that only people and models read."""
    if canonical(before) != canonical(after):
        yield _reworded(tool, where, field, before, after)


def _reworded(tool: str, where: str, field: str, before: Json, after: Json) -> Change:
    if not (before and after) and (text := before or after) and isinstance(text, str):
        message = f"{field} {'added' if after else 'removed'}: {visible(brief(text, 160))}"
    else:
        message = f"{field}: {_from_to(before, after)}"
    return Change("wording", tool, where, message, before, after)


def _from_to(before: Json, after: Json) -> str:
    old, new = (visible(json.dumps(value, ensure_ascii=False)) for value in (before, after))
    if old.split() == new.split():  # a table shows a run of spaces as one
        old, new = (text.replace("  ", " \\u0020") for text in (old, new))
    return " → ".join(differing_words(old, new, 80))


def _annotation_changes(tool: str, where: str, said: JsonObject, says: JsonObject) -> Iterator[Change]:
    for keyword in ("description", "deprecated"):
        yield from rewording(tool, where, keyword, said.get(keyword), says.get(keyword))
    was, now = said.get("default"), says.get("default")
    if ("default" in said) != ("default" in says):
        message = (
            f"now has the default {brief(now)}"
            if "default" in says
            else f"no longer has its default, {brief(was)}"
        )
        yield Change("wording", tool, where, message, was, now)
    elif identity(was) != identity(now):
        yield Change("wording", tool, where, f"default: {_from_to(was, now)}", was, now)


def _schema_changes(old: Schema, new: Schema, pairs: list[Pair], *, is_input: bool) -> list[_Judged]:
    # Callers write arguments and read results, so the two must hold in opposite directions.
    writer, reader = (old, new) if is_input else (new, old)

    def sentence(refused: Refused, which: int) -> str:
        sentences = _ABOUT_ABSENCE if refused.values == ABSENT else _SENTENCES
        return sentences[is_input][which].format(refused.values)

    named = {path: (verdict, message) for verdict, path, message in _name_changes(pairs, is_input=is_input)}
    safe = [
        r for r in refused_values(reader, writer, is_input=is_input) if r.is_certain and r.path not in named
    ]
    unsafe: list[_Judged] = []
    for refused in refused_values(writer, reader, is_input=is_input):
        verdict, said = named.get(refused.path, (None, ""))
        message = sentence(refused, 0 if refused.is_certain else 1)
        if verdict == "breaking":
            continue
        if verdict == "safe":
            is_closed = refused.values == FORBIDDEN_KEY
            message = (
                f"{said}, {'where the old schema forbade other keys' if is_closed else f'and {message}'}"
            )
        # A field that changed its type is one change, although it also takes values that it did not.
        if other := next(
            (r for r in safe if r.path == refused.path and ABSENT not in (r.values, refused.values)), None
        ):
            safe.remove(other)
            message += f", and {sentence(other, 2)}"
        unsafe.append(("breaking" if refused.is_certain else "undecided", refused.path, message))
    at_risk = {path for _, path, _ in unsafe}
    judged: list[_Judged] = [
        (verdict, path, said) for path, (verdict, said) in named.items() if path not in at_risk
    ]
    return [*judged, *unsafe, *(("safe", refused.path, sentence(refused, 2)) for refused in safe)]


def _name_changes(pairs: list[Pair], *, is_input: bool) -> Iterator[_Judged]:
    for path, before, after in pairs:
        if before.objects and after.objects and not (before.is_any or after.is_any):
            yield from (("breaking", (*path, n), "was removed") for n in before.names if n not in after.names)
            yield from (("safe", (*path, n), "was added") for n in after.names if n not in before.names)
        if is_input and before.objects and before.is_open and not after.is_open:
            yield "breaking", (*path, "*"), "no longer accepts keys that it does not list"


def _respellings(pairs: list[Pair], old: PropertyMap, new: PropertyMap) -> Iterator[_Judged]:
    """A new neighbour can take a property's camelCase name away, and a removed one can give it back."""
    for path, before, after in pairs:
        for name in (name for name in before.names if name in after.names):
            if (now := new.name_in(after, name)) != old.name_in(before, name):
                yield "breaking", (*path, name), f"is now called {now} in TypeScript"
