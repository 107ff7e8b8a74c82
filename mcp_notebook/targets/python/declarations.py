"""Prints types and their declarations, for a module that Python 3.11 imports."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from mcp_notebook.schema.shape import Shape, Variant
from mcp_notebook.targets.doc_comments import remarks_on
from mcp_notebook.targets.python.source import (
    INDENT,
    SOFT_SPACE,
    comment,
    docstring,
    is_plain_name,
    quoted,
    wrapped,
)
from mcp_notebook.targets.type_graph import Array, Declaration, Map, Member, Record, Type
from mcp_notebook.text.values import Json, kind_of

_PLAIN = {
    "any": "Any",
    "array": "list[Any]",
    "boolean": "bool",
    "integer": "int",
    "null": "None",
    "number": "float",
    "object": "dict[str, Any]",
    "string": "str",
}
_BUILT_IN = frozenset({"bool", "dict", "float", "int", "list", "str", "tuple"})
_COMMA = f",{SOFT_SPACE}"
# mypy does not know `extra_items` yet. The second code keeps this quiet once it does.
_FOR_MYPY = "  # type: ignore[{}, unused-ignore]"


@dataclass(slots=True)
class Key:
    """One key of a TypedDict, as it is to be written."""

    name: str
    annotation: str
    paragraphs: Sequence[str] = ()
    shape: Shape | None = None


@dataclass(slots=True)
class Block:
    """A top-level statement, with the first and last of its lines that each schema pointer became."""

    lines: list[str]
    places: dict[str, tuple[int, int]] = field(default_factory=dict)

    def place(self, shape: Shape | None, first: int) -> None:
        for source in shape.sources if shape else ():
            self.places |= {node.pointer: (first, len(self.lines) - 1) for node in source}


def paragraphs_on(subject: Type | Declaration) -> list[str]:
    prose, facts = remarks_on(subject)
    return [*prose, f"({', '.join(facts)})"] if facts else prose


class Printer:
    """`names` are all that the module binds. With `quotes_ahead`, a name that is used early is quoted."""

    def __init__(self, names: set[str], *, quotes_ahead: bool = True) -> None:
        self._names = names
        self._quotes_ahead = quotes_ahead
        self._written: set[Declaration] = set()

    def expression(self, *types: Type, or_none: bool = False, among_lists: bool = False) -> str:
        """The union of the types."""
        members = [member for type in types for member in type.members]
        among_lists = among_lists or sum(isinstance(member, Array) for member in members) > 1
        values = [choice.value for m in members if isinstance(m, Variant) for choice in m.choices]
        literals = dict.fromkeys(filter(None, map(_literal, values)))
        parts = [f"Literal[{_COMMA.join(literals)}]"] if literals else []
        parts += [part for member in members for part in self._parts(member, among_lists)]
        parts = sorted(dict.fromkeys(parts + ["None"] * or_none), key="None".__eq__)
        if "Any" in parts or len(parts) < 2:
            return "Any" if "Any" in parts else parts[0] if parts else "Never"
        is_quoted = any(part.startswith('"') for part in parts)  # `"Tree" | None` fails when it is run
        return f"Union[{_COMMA.join(parts)}]" if is_quoted else " | ".join(parts)

    def _parts(self, member: Member, among_lists: bool) -> Iterator[str]:
        if isinstance(member, Declaration):
            is_ahead = self._quotes_ahead and member not in self._written
            yield f'"{member.name}"' if is_ahead else member.name
        elif isinstance(member, Map):
            yield f"dict[str, {self.expression(member.values)}]"
        elif isinstance(member, Array):
            yield from self._tuples(member)
            inner = [*member.slots, *filter(None, [member.items])]
            # Pyright lets any `[[[x]]]` pass for `list[float] | list[list[list[float]]]`.
            is_loose = among_lists and all(each.shape.kinds == {"array"} for each in inner)
            yield f"{'Sequence' if is_loose else 'list'}[{self.expression(*inner, among_lists=among_lists)}]"
        elif member.choices:
            yield from (_PLAIN[kind_of(c.value)] for c in member.choices if not _literal(c.value))
        else:
            yield _PLAIN[member.type]

    def _tuples(self, array: Array) -> Iterator[str]:
        """A tuple has its positions checked. JSON's own arrays are lists, so a list is always allowed too."""
        if array.slots:
            slots = [self.expression(slot) for slot in array.slots]
            rest = [f"Unpack[tuple[{self.expression(array.items)}, ...]]"] if array.items else []
            yield f"tuple[{_COMMA.join(slots + rest)}]"

    def declaration(self, declaration: Declaration) -> Block:
        body, paragraphs = declaration.body, paragraphs_on(declaration)
        if isinstance(body, Record):
            other = body.other and self.expression(body.other)
            block = self.typed_dict(declaration.name, list(self._keys(body)), paragraphs, other=other)
            block.places |= {node.pointer: (0, len(block.lines) - 1) for node in body.variant.nodes}
        else:
            statement = wrapped(f"{declaration.name}: TypeAlias = {self.expression(body)}")
            block = Block(statement + docstring(paragraphs, ""))
        block.place(declaration.shape if declaration.is_definition else None, 0)
        self._written.add(declaration)
        return block

    def _keys(self, record: Record) -> Iterator[Key]:
        for entry in record.entries:
            annotation = self.expression(entry.type)
            annotation = annotation if entry.required else f"NotRequired[{annotation}]"
            yield Key(entry.name, annotation, paragraphs_on(entry.type), entry.type.shape)

    def typed_dict(
        self, name: str, keys: list[Key], paragraphs: Sequence[str], *, other: str | None, total: bool = True
    ) -> Block:
        options = ["total=False"] * (not total) + [f"extra_items={other}"] * bool(other)
        # In a class body, a key called `list` would hide the type from the keys below it.
        if all(is_plain_name(k.name) and k.name not in _BUILT_IN and k.name not in self._names for k in keys):
            return _as_class(name, keys, paragraphs, options, is_open=bool(other))
        return _as_call(name, keys, paragraphs, options, is_open=bool(other))


def _as_class(
    name: str, keys: list[Key], paragraphs: Sequence[str], options: list[str], *, is_open: bool
) -> Block:
    block = Block(wrapped(f"class {name}({_COMMA.join(['TypedDict', *options])}):"))
    block.lines[0] += _FOR_MYPY.format("call-arg") * is_open
    about = docstring(paragraphs, INDENT)
    block.lines += [*about, ""] if about and keys else about if about or keys else [f"{INDENT}pass"]
    for key in keys:
        first = len(block.lines)
        block.lines += wrapped(f"{INDENT}{key.name}: {key.annotation}") + docstring(key.paragraphs, INDENT)
        block.place(key.shape, first)
    return block


def _as_call(
    name: str, keys: list[Key], paragraphs: Sequence[str], options: list[str], *, is_open: bool
) -> Block:
    block = Block([f'{name} = TypedDict("{name}", {{' + _FOR_MYPY.format("misc") * is_open])
    for key in keys:
        first = len(block.lines)
        block.lines += comment(key.paragraphs, INDENT)
        block.lines += wrapped(f"{INDENT}{quoted(key.name)}: {key.annotation},")
        block.place(key.shape, first)
    block.lines += wrapped(_COMMA.join(["}", *options]) + ")") + docstring(paragraphs, "")
    return block


def _literal(value: Json) -> str | None:
    """The value as an argument of `Literal`, which cannot hold floats, lists or objects."""
    kind = kind_of(value)
    if kind == "string":
        return quoted(value)
    return str(int(value)) if kind == "integer" else str(value) if kind == "boolean" else None


def joined(blocks: Iterable[Block]) -> str:
    return "\n\n\n".join("\n".join(block.lines) for block in blocks)
