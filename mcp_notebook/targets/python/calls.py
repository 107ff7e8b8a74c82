"""The protocols that give `tools` its type: every way to call each tool, and the servers that hold them."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from mcp_notebook.catalog.tool import Tool
from mcp_notebook.schema.shape import Field
from mcp_notebook.targets.python.declarations import Block, Key, Printer
from mcp_notebook.targets.python.results import ResultType
from mcp_notebook.targets.python.source import INDENT, SOFT_SPACE, WIDTH, docstring, is_plain_name, wrapped
from mcp_notebook.targets.type_graph import Declaration, Record, ToolTypes, Type, TypeGraph
from mcp_notebook.text.names import camel_property, snake

_BATCH_OPTIONS = {
    "rows": "Rows",
    "concurrency": "int = 8",
    "retries": "int = 0",
    "executor": "Executor | None = None",
}


class Keyword(NamedTuple):
    """A parameter, as a Python call gives it."""

    field: Field
    spellings: list[str]
    """The wire name first, if Python allows it. With none, the parameter can only be given in a dict."""
    types: list[Type]


def keywords_of(types: ToolTypes) -> list[Keyword]:
    """The required ones first. Where the parameters are a union, each has the types of all its variants."""
    tool = types.operation.tool
    listed: dict[str, list[Type]] = {}
    for record in _records(types.params):
        for entry in record.entries:
            if record.variant.listings(entry.name) or not tool.arguments.at_key(entry.name).sources[0]:
                listed.setdefault(entry.name, []).append(entry.type)
    found = (
        Keyword(each, spellings_of(tool, each.name), listed.get(each.name, [])) for each in tool.parameters
    )
    return sorted(found, key=lambda keyword: not keyword.field.required)


def spellings_of(tool: Tool, name: str) -> list[str]:
    """The keywords by which a Python call can give a parameter."""
    meant = tool.arguments.spellings
    spelt = dict.fromkeys((name, snake(name), camel_property(name)))
    return [each for each in spelt if meant.get(each, each) == name and is_plain_name(each)]


def _records(declaration: Declaration) -> Iterable[Record]:
    if isinstance(declaration.body, Record):
        return [declaration.body]
    named = (member for member in declaration.body.members if isinstance(member, Declaration))
    return [record for member in named for record in _records(member)]


class ToolProtocols:
    """The statements for a tool: its result's keys, its optional keywords, its calls, and itself."""

    def __init__(self, types: ToolTypes, graph: TypeGraph, printer: Printer) -> None:
        self._tool = types.operation.tool
        self._printer = printer
        self._params = types.params.name
        self._result = ResultType(types, graph, printer)
        self._data = self._result.arguments
        self._keywords = keywords_of(types)
        self._required = [keyword for keyword in self._keywords if keyword.field.required]
        self._optional = [keyword for keyword in self._keywords if not keyword.field.required]
        self._annotations = {each.field.name: _annotation(each, printer) for each in self._keywords}
        self._spelt = {spelling for keyword in self._keywords for spelling in keyword.spellings}
        stem = types.operation.params_name.removesuffix("Params")
        self.name = graph.claim(f"{stem}Tool")
        self._calls_name = graph.claim(f"{stem}Call")
        self._options_name = (
            graph.claim(f"{stem}Options") if any(k.spellings for k in self._optional) else None
        )

    def blocks(self) -> list[Block]:
        found = [self._calls(), self._whole()]
        if self._options_name:
            keys = [Key(s, self._annotations[k.field.name]) for k in self._optional for s in k.spellings]
            found.insert(0, self._printer.typed_dict(self._options_name, keys, (), other=None, total=False))
        return [*self._result.blocks, *found]

    def _free(self, name: str) -> str:
        return self._free(f"_{name}") if name in self._spelt else name

    def _written(self, keyword: Keyword, spelling: str, *, may_omit: bool) -> str:
        return f"{spelling}: {self._annotations[keyword.field.name]}{' = ...' * may_omit}"

    def _rest(self) -> list[str]:
        """What takes the optional keywords, in any spelling."""
        if self._tool.arguments.is_open:
            listed = [self._written(k, s, may_omit=True) for k in self._optional for s in k.spellings]
            return [*listed, f"**{self._free('other')}: Any"]
        return [f"**{self._free('options')}: Unpack[{self._options_name}]"] if self._options_name else []

    def _by_keywords(self) -> list[list[str]]:
        """First the signature to show. Then an overload for each other spelling of the required keywords."""
        if not all(keyword.spellings for keyword in self._required):
            return []
        names = [(keyword.field.name, keyword.spellings) for keyword in self._required]
        styles = dict.fromkeys(
            tuple(style(name) if style(name) in spellings else spellings[0] for name, spellings in names)
            for style in (str, snake, camel_property)
        )
        signatures = [
            [*map(partial(self._written, may_omit=False), self._required, style), *self._rest()]
            for style in styles
        ]
        if self._tool.arguments.is_open:
            return signatures
        usable = [keyword for keyword in self._keywords if keyword.spellings]
        shown = [self._written(k, k.spellings[0], may_omit=not k.field.required) for k in usable]
        is_first_needed = any(keyword.spellings[1:] for keyword in self._optional)
        return [shown, *(signatures if is_first_needed else signatures[1:])]

    def _calls(self) -> Block:
        receiver, by_dict = self._free("self"), f"{self._free('arguments')}: {self._params}"
        signatures = [[receiver, *_keywords_only(each)] for each in self._by_keywords()]
        signatures.append([receiver, by_dict, "/", *_keywords_only(self._rest())])
        lines = [f"class {self._calls_name}(Protocol[Answer]):"]
        for number, parameters in enumerate(signatures):
            about = docstring(self._tool.description.strip().splitlines(), INDENT * 2) if not number else []
            lines += [f"{INDENT}@overload"] * (len(signatures) > 1) + _method(
                "__call__", parameters, "Answer", about
            )
        return Block(lines)

    def _whole(self) -> Block:
        receiver = self._free("self")
        given = [self._written(k, s, may_omit=True) for k in self._required for s in k.spellings]
        fixed = _keywords_only(given + self._rest())
        batch = [f"{name}: {rest}" for name, rest in _BATCH_OPTIONS.items()]
        batch += ["**fixed: Any"] if self._spelt & _BATCH_OPTIONS.keys() else fixed
        first_page = [f"{self._free('arguments')}: {self._params} = ...", "/"]
        return Block(
            [
                f"class {self.name}({self._calls_name}[Result[{self._data}]], Tool, Protocol):",
                f"{INDENT}aio: {self._calls_name}[Pending[{self._data}]]",
                f"{INDENT}start: {self._calls_name}[Task[{self._data}]]",
                "",
                *_method("map", [receiver, *batch], f"Batch[{self._data}]"),
                *_method("pages", [receiver, *first_page, *fixed], f"Pages[{self._data}]"),
            ]
        )


def _annotation(keyword: Keyword, printer: Printer) -> str:
    """`None` leaves an optional argument out."""
    return printer.expression(*keyword.types, or_none=not keyword.field.required) if keyword.types else "Any"


def _keywords_only(parameters: list[str]) -> list[str]:
    return ["*", *parameters] if parameters and not parameters[0].startswith("**") else parameters


def _method(name: str, parameters: Sequence[str], returns: str, about: Sequence[str] = ()) -> list[str]:
    end = ":" if about else ": ..."
    lines = [f"{INDENT}def {name}({', '.join(parameters)}) -> {returns}{end}".replace(SOFT_SPACE, " ")]
    if len(lines[0]) > WIDTH:
        filled = wrapped(INDENT * 2 + f",{SOFT_SPACE}".join(parameters))
        lines = [
            f"{INDENT}def {name}(",
            *(INDENT * 2 + line.lstrip() for line in filled),
            f"{INDENT}) -> {returns}{end}",
        ]
    return [*lines, *about, f"{INDENT * 2}..."] if about else lines


def namespace(name: str, members: Mapping[str, tuple[str, str]], hidden: set[str]) -> Block:
    """A protocol with an attribute for each spelling, given its type and its summary."""
    lines = [f"class {name}(Namespace, Protocol):"]
    told: set[str] = set()
    for spelling, (type_name, summary) in members.items():
        if is_plain_name(spelling) and spelling not in hidden:
            lines.append(f"{INDENT}{spelling}: {type_name}")
            lines += docstring([summary], INDENT) if summary and type_name not in told else []
            told.add(type_name)
    return Block(lines if told else [*lines, f"{INDENT}pass"])
