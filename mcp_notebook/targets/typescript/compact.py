"""TypeScript for a model's prompt: all that it needs to write a call, in the fewest tokens.

Types are written in place, and each remark follows on its line. Only what is recursive, or is long and
repeated, gets a name. There is no indentation and no semicolon, since each would be a token.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator

from mcp_notebook.catalog.selection import Selection, server_identifiers
from mcp_notebook.schema.properties import Properties
from mcp_notebook.schema.shape import Variant
from mcp_notebook.targets.doc_comments import remarks_on
from mcp_notebook.targets.openapi.document import Document
from mcp_notebook.targets.type_graph import (
    Array,
    Declaration,
    Entry,
    Map,
    Member,
    Record,
    ToolTypes,
    Type,
    TypeGraph,
)
from mcp_notebook.targets.typescript.module import member_key
from mcp_notebook.text.values import Json

_PLAIN = {"any": "unknown", "integer": "int"}
_SHORTEST_NAMED = 80
_DEEPEST_IN_PLACE = 20
_ON_EVERY_OBJECT = frozenset(
    {
        "constructor",
        "hasOwnProperty",
        "isPrototypeOf",
        "propertyIsEnumerable",
        "toLocaleString",
        "toString",
        "valueOf",
    }
)
# Marks where a declaration is used, until we know whether it gets a name. No comment or literal holds a NUL.
_USE = re.compile(r"\0(\d+)\0")


class _Drafts:
    """The text of each declaration, with a numbered mark for each that it uses. Equal texts share one."""

    def __init__(self, properties: Properties) -> None:
        self._is_camel = properties == "camel"
        self._numbers: dict[Declaration, int] = {}
        self._by_text: dict[str, int] = {}
        self.texts: dict[int, str] = {}
        self.names: dict[int, str] = {}
        self.used_early: set[int] = set()

    def add(self, declaration: Declaration) -> None:
        body = declaration.body
        comment = _comment(*remarks_on(declaration))
        if isinstance(body, Record):
            text = self._record(body, comment)
        else:
            text = self._union(body) + (f"/*{comment[3:].replace('*/', '* /')}*/" if comment else "")
        number = self._numbers.get(declaration)
        if number is None:
            number = self._numbers[declaration] = self._by_text.setdefault(text, len(self._numbers))
        self.texts[number] = text
        # The shortest tends to be the thing's own: `GithubIssue`, and not `GithubCloseIssueOut`.
        self.names[number] = min(self.names.get(number, declaration.name), declaration.name, key=len)

    def use(self, declaration: Declaration) -> str:
        if declaration not in self._numbers:
            self.used_early.add(self._numbers.setdefault(declaration, len(self._numbers)))
        return f"\0{self._numbers[declaration]}\0"

    def _union(self, *types: Type) -> str:
        return _either([part for type in types for member in type.members for part in self._parts(member)])

    def _parts(self, member: Member) -> Iterator[str]:
        if isinstance(member, Declaration):
            yield self.use(member)
        elif isinstance(member, Map):
            yield f"{{[k:string]:{self._union(member.values)}}}"
        elif isinstance(member, Array):
            yield self._array(member)
        elif member.choices:
            yield from (_literal(choice.value) for choice in member.choices)
        else:
            yield _PLAIN.get(member.type, member.type)

    def _array(self, array: Array) -> str:
        def operand(type: Type) -> str:
            text = self._union(type)
            is_alias = any(isinstance(m, Declaration) and isinstance(m.body, Type) for m in type.members)
            if array.slots and "\0" in text and not all(isinstance(m, Declaration) for m in type.members):
                return f"NoInfer<{text}>"  # or the compiler reports a recursive `Tree[]` here as circular
            return f"({text})" if is_alias or "|" in text else text

        if not array.slots:
            return f"{operand(array.items)}[]" if array.items else "[]"
        least = array.variant.limits.get("minItems", 0)
        slots = [self._union(s) if at < least else f"{operand(s)}?" for at, s in enumerate(array.slots)]
        return f"[{','.join([*slots, f'...{operand(array.items)}[]'] if array.items else slots)}]"

    def _record(self, record: Record, comment: str) -> str:
        lines = [self._entry(entry) for entry in record.entries]
        if record.other:
            # An index signature must cover the named members too.
            covered = ["undefined", *(name for entry in record.entries for name in _outline(entry.type))]
            values = _either([self._union(record.other), *covered])
            lines.append(f"[k:string]:{values}{_comment(*remarks_on(record.other))}")
        is_flat = not comment and not any(" //" in line for line in lines)
        text = ",".join(lines or ["[k:string]:never"]) if is_flat else "\n".join([comment, *lines, ""])
        if not lines and comment:
            text += "[k:string]:never"
        # A string has a `length`, so it could pass for such an object.
        is_confusable = any(
            entry.name == "length" or entry.name in _ON_EVERY_OBJECT for entry in record.entries
        )
        return f"({{{text}}}&object)" if is_confusable else f"{{{text}}}"

    def _entry(self, entry: Entry) -> str:
        name = entry.camel_name if self._is_camel else entry.name
        type = self._union(entry.type)
        if name in _ON_EVERY_OBJECT and not entry.required:
            type += f'|Object["{name}"]'
        return f"{_key(name)}{'' if entry.required else '?'}:{type}{_comment(*remarks_on(entry.type))}"


def compact_declarations(document: Document, properties: Properties) -> str:
    graph, drafts = TypeGraph(document.type_names, _apart_from_full_types), _Drafts(properties)
    servers = server_identifiers([selection.catalog for selection in document.selections])
    lines = ["export declare const tools:{"]
    for selection in document.selections:
        lines += [
            *_comment_lines(selection.catalog.instructions),
            f"{servers[selection.catalog.server]}:{{",
        ]
        for operation in document.servers[selection.catalog.server]:
            lines += _function(selection, graph.add(operation), drafts) if operation.inputs else []
        lines.append("}")
    text = _finished("\n".join([*lines, "}"]), drafts)
    return "type int=number\n" * bool(re.search(r"\bint\b", text)) + text + "\n"


def _apart_from_full_types(name: str) -> str:
    """Tools may share a type here, so avoid the names that a `.d.ts` gives to one tool's types."""
    return re.sub(r"Params$", "In", re.sub(r"Result$", "Out", name))


def _function(selection: Selection, types: ToolTypes, drafts: _Drafts) -> list[str]:
    tool = types.operation.tool
    for declaration in types.inputs + types.outputs:
        drafts.add(declaration)
    marks = "".join(f"[{mark}] " for mark in tool.marks if mark not in ("idempotent", "task"))
    name = member_key(selection.catalog.identifiers[tool.name])
    params = f"p{'' if tool.needs_arguments else '?'}:{drafts.use(types.params)}"
    result = drafts.use(types.result) if types.result else "unknown"
    about = [marks + (tool.description.strip() or tool.title), types.operation.caution or ""]
    return [*_comment_lines("\n".join(about)), f"{name}({params}):Promise<{result}>"]


def _finished(main: str, drafts: _Drafts) -> str:
    """The text with each mark replaced, after the declarations that got a name."""
    uses = Counter(int(number) for text in (main, *drafts.texts.values()) for number in _USE.findall(text))
    named: dict[int, str] = {}
    in_place: dict[int, tuple[str, int]] = {}

    def filled(text: str) -> tuple[str, int]:
        inner = [in_place[n] for n in map(int, _USE.findall(text)) if n in in_place]
        whole = _USE.sub(lambda use: in_place.get(n := int(use[1]), (drafts.names[n],))[0], text)
        return whole, 1 + max((depth for _, depth in inner), default=0)

    for number, draft in drafts.texts.items():
        text, depth = filled(draft)
        is_repeated = uses[number] > 1 and len(text) > _SHORTEST_NAMED
        if is_repeated or number in drafts.used_early or depth > _DEEPEST_IN_PLACE:
            named[number] = f"type {drafts.names[number]}={text}"
        else:
            in_place[number] = text, depth
    return "\n".join([*named.values(), filled(main)[0]])


def _either(parts: list[str]) -> str:
    return "unknown" if "unknown" in parts else "|".join(dict.fromkeys(parts)) or "never"


def _outline(type: Type) -> Iterator[str]:
    """Short types that together hold all of this one's values."""
    kinds = {"integer": "number", "array": "object"}
    is_any = any(isinstance(member, Variant) and member.type == "any" for member in type.members)
    yield from ["unknown"] if is_any else sorted(kinds.get(kind, kind) for kind in type.shape.kinds)


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z_$][\w$]*", name, re.ASCII) else _literal(name)


def _literal(value: Json) -> str:
    """A JSON value is also the type of that very value, but for `{}`."""
    if isinstance(value, dict):
        return f"{{{','.join(f'{_key(k)}:{_literal(v)}' for k, v in value.items()) or '[k:string]:never'}}}"
    if isinstance(value, list):
        return f"[{','.join(map(_literal, value))}]"
    return json.dumps(value, ensure_ascii=not str(value).isprintable())


def _comment(prose: list[str], facts: list[str]) -> str:
    text = _one_line(" ".join([*prose, f"({', '.join(facts)})"] if facts else prose))
    return f" // {text}" if text else ""


def _comment_lines(text: str) -> list[str]:
    return [f"// {line}" for line in map(_one_line, text.splitlines()) if line]


def _one_line(text: str) -> str:
    """With nothing that ends a comment, and no `@ts-ignore` at its start, which the compiler would obey."""
    line = " ".join(text.replace("\0", " ").split())
    return f"\\{line}" if line.lstrip("/* ").startswith("@") else line
