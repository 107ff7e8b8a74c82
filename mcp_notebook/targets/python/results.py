"""The type of a tool's `Result`: its `.data`, its `.value`, and what each `result["key"]` gives."""

from collections import defaultdict

from mcp_notebook.catalog.tool import INFERRED_KEY, PARSED_KEY
from mcp_notebook.schema.keywords import WRAPPER_KEY
from mcp_notebook.targets.python.declarations import Block, Printer
from mcp_notebook.targets.python.source import INDENT, SOFT_SPACE, quoted, wrapped
from mcp_notebook.targets.type_graph import Array, Declaration, Record, ToolTypes, Type, TypeGraph
from mcp_notebook.text.names import camel_property, snake, spelling_table


class ResultType:
    def __init__(self, types: ToolTypes, graph: TypeGraph, printer: Printer) -> None:
        self._printer = printer
        tool, declared = types.operation.tool, types.result
        self.blocks: list[Block] = []
        self.arguments = "Any"
        """Of `Result[…]`."""
        if declared is None or tool.meta(PARSED_KEY):
            return
        # An inferred type describes `.value`, and a declared one `.data`.
        is_inferred = bool(tool.meta(INFERRED_KEY))
        value = declared if is_inferred else _value_within(declared)
        arguments = ["Any" if is_inferred else declared.name]
        if value is not None:
            arguments.append(value.name if isinstance(value, Declaration) else printer.expression(value))
            if signatures := self._subscripts(_sole(value)):
                arguments.append(graph.claim(types.operation.params_name.removesuffix("Params") + "Keys"))
                self.blocks.append(_protocol(arguments[-1], signatures))
        self.arguments = ", ".join(arguments).replace(SOFT_SPACE, " ")

    def _subscripts(self, value: object) -> list[tuple[str, str]]:
        """Each type of key, with the type that it gives."""
        if isinstance(value, Array) and value.items and not value.slots:
            item = self._printer.expression(value.items)
            return [("int", item), ("slice", f"list[{item}]")]
        if not isinstance(value, Record):
            return []
        given = {entry.name: self._printer.expression(entry.type) for entry in value.entries}
        keys: dict[str, list[str]] = defaultdict(list)
        for spelling, name in spelling_table(given, camel_property, snake).items():
            keys[given[name]].append(quoted(spelling))
        listed = [(f"Literal[{f',{SOFT_SPACE}'.join(each)}]", type) for type, each in keys.items()]
        return listed + [("str", "Any")] * bool(value.other)


def _value_within(data: Declaration) -> Declaration | Type | None:
    """`None` where only the result can tell: one key may be a wrapper, and its text may hold JSON."""
    shape, record = data.shape, _sole(data)
    if len(shape.names) > 1 or not shape.objects:
        return data
    if not (isinstance(record, Record) and record.entries):
        return None
    [entry] = record.entries
    if "string" in entry.type.shape.kinds:
        return None
    if entry.name != WRAPPER_KEY:
        return data
    return entry.type if entry.required else None


def _sole(subject: object) -> object:
    """The one record or array that a type stands for, through any names. A union stays a `Type`."""
    if isinstance(subject, Declaration):
        return _sole(subject.body)
    return _sole(subject.members[0]) if isinstance(subject, Type) and len(subject.members) == 1 else subject


def _protocol(name: str, signatures: list[tuple[str, str]]) -> Block:
    lines = [f"class {name}(Protocol):"]
    for key, type in signatures:
        lines += [f"{INDENT}@overload"] * (len(signatures) > 1)
        lines += wrapped(f"{INDENT}def __call__(self, key: {key}, /) -> {type.replace(SOFT_SPACE, ' ')}: ...")
    return Block(lines)
