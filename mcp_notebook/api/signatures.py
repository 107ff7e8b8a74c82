"""A tool's Python signature and docstring, for Shift-Tab and `?`."""

from functools import lru_cache
from inspect import Parameter, Signature

from mcp_notebook.catalog.tool import Tool
from mcp_notebook.masking import plain, printable
from mcp_notebook.targets.openapi.operations import operation_alone
from mcp_notebook.targets.python.calls import Keyword, keywords_of
from mcp_notebook.targets.python.declarations import Printer, paragraphs_on
from mcp_notebook.targets.python.source import SOFT_SPACE, legal_name
from mcp_notebook.targets.type_graph import ToolTypes, Type, TypeGraph

MOST_LINES_OF_TYPES = 300


class _Verbatim(str):
    """Shows in a signature without quotes."""

    def __repr__(self) -> str:
        return plain(self)


def signature_of(tool: Tool) -> Signature:
    if tool.input is None:
        return Signature([Parameter("other", Parameter.VAR_KEYWORD)], return_annotation=_Verbatim("Result"))
    types = _types_of(tool)
    keywords = keywords_of(types)
    parameters = [
        Parameter(
            each.spellings[0], Parameter.KEYWORD_ONLY, default=_default(each), annotation=_type(*each.types)
        )
        for each in keywords
        if each.spellings
    ]
    if tool.arguments.is_open or len(parameters) < len(keywords):
        name = "other"
        while any(parameter.name == name for parameter in parameters):
            name += "_"
        parameters.append(Parameter(name, Parameter.VAR_KEYWORD))
    returns = f"Result[{types.result.name}]" if types.result else "Result"
    return Signature(parameters, return_annotation=_Verbatim(returns))


def docstring_of(tool: Tool) -> str:
    parts = [tool.description.strip(), *(printable(f"Problem: {problem}") for problem in tool.problems)]
    if tool.input:
        types = _types_of(tool)
        parts += [_section("Parameters", _parameter_lines(types)), _section("Types", _type_lines(types))]
    return plain("\n\n".join(filter(None, parts)))


@lru_cache(maxsize=32)
def _types_of(tool: Tool) -> ToolTypes:
    operation = operation_alone(tool)
    return TypeGraph({"Result", *operation.schemas}, legal_name).add(operation)


def _type(*types: Type) -> _Verbatim:
    written = Printer(set(), quotes_ahead=False).expression(*types) if types else "Any"
    return _Verbatim(written.replace(SOFT_SPACE, " "))


def _default(keyword: Keyword) -> object:
    if keyword.field.required:
        return Parameter.empty
    return keyword.field.shape.annotations.get("default", _Verbatim("..."))


def _section(title: str, lines: list[str]) -> str:
    return "\n".join([title, "-" * len(title), *lines]) if lines else ""


def _parameter_lines(types: ToolTypes) -> list[str]:
    lines = []
    for field, spellings, listed in keywords_of(types):
        name = spellings[0] if spellings else repr(field.name)
        lines.append(f"{name} : {_type(*listed)}{'' if field.required else ', optional'}")
        paragraphs = dict.fromkeys(paragraph for each in listed for paragraph in paragraphs_on(each))
        lines += [f"    {line}" for line in " ".join(paragraphs).splitlines()]
    return lines


def _type_lines(types: ToolTypes) -> list[str]:
    """The types that the signature names, each before those that it uses."""
    printer = Printer(set(), quotes_ahead=False)
    # The parameters are listed above, so their own type is shown only if it is a union or recursive.
    schema = types.operation.tool.input
    is_told = schema and not schema.shape.objects[1:] and all(n.ref is not schema.root for n in schema.nodes)
    inputs = types.inputs[::-1][bool(is_told) :]
    lines = [line for each in inputs + types.outputs[::-1] for line in (*printer.declaration(each).lines, "")]
    hidden = len(lines) - MOST_LINES_OF_TYPES
    return lines[:MOST_LINES_OF_TYPES] + [f"… {hidden:,} more lines. .python has them all."] * (hidden > 0)
