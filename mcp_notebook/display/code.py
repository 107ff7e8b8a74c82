"""A call as code that can be pasted and run."""

import json
import pprint
from collections.abc import Callable

from mcp_notebook.catalog.arguments import prepare
from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.tool import Tool
from mcp_notebook.masking import MASK, mask_json
from mcp_notebook.results.parsers import parser_source
from mcp_notebook.schema.properties import Properties
from mcp_notebook.text.conversion import LARGEST_EXACT
from mcp_notebook.text.names import is_python_name, snake
from mcp_notebook.text.values import Json, JsonObject, entries_of

_LINE = 88
_MASKED = f"Put the secret back where {MASK} stands."


def _python_member(identifier: str, name: str) -> str:
    return f".{identifier}" if is_python_name(identifier) and identifier.isascii() else f"[{name!r}]"


def python_keyword(tool: Tool, name: str) -> str | None:
    """How a parameter is written in a Python call, if it can be a keyword at all."""
    spellings = tool.arguments.spellings
    candidates = (
        spelt
        for spelt in (name, snake(name))
        if spellings.get(spelt, name if spelt == name else None) == name
    )
    return next((spelt for spelt in candidates if is_python_name(spelt) and spelt.isascii()), None)


def python_call(
    server: str,
    catalog: Catalog,
    tool: Tool,
    arguments: JsonObject,
    **readers: str | Callable[..., object] | None,
) -> str:
    """`server` is the server's identifier. `readers` are the call's `parse=` and `failed=`."""
    function = "tools" + _python_member(server, catalog.server)
    function += _python_member(catalog.identifiers[tool.name], tool.name)
    options = [] if tool.input else ["validate=False"]
    if is_exact := prepare(tool, arguments, validate=False, respell=True)[0] != arguments:
        options.append("respell=False")  # or an extra key `userId` would be taken for a listed `user_id`
    options += [f"{name}={parser_source(reader)}" for name, reader in readers.items() if reader]
    function += f".options({', '.join(options)})" if options else ""
    shown = mask_json(arguments)
    warning = "" if shown == arguments else f"# {_MASKED}\n"
    warning += "# Put your function back where ... stands.\n" if "=..." in function else ""
    keywords = [python_keyword(tool, name) for name in shown]
    if is_exact or not all(keywords):
        return f"{warning}{function}({pprint.pformat(shown, sort_dicts=False)})"
    pairs = [f"{keyword}={value!r}" for keyword, value in zip(keywords, shown.values(), strict=True)]
    line = f"{function}({', '.join(pairs)})"
    if len(line) > _LINE:
        line = f"{function}(\n" + "".join(f"    {pair},\n" for pair in pairs) + ")"
    return warning + line


def _literal(value: Json, margin: str = "") -> str:
    """TypeScript with this value, which JSON's text is not always. With a margin, an item to a line."""
    if type(value) is int and abs(value) > LARGEST_EXACT:
        return f"{value}n as never"  # a number would be rounded, though that is what its type asks for
    if not (value and isinstance(value, dict | list)):
        return json.dumps(value, ensure_ascii=False)
    inner = margin and f"{margin}  "
    items = [_key(key) + _literal(item, inner) for key, item in entries_of(value)]
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    return opening + inner + ("," + (inner or " ")).join(items) + margin + closing


def _key(key: str | int) -> str:
    if key == "__proto__":  # which without brackets sets the prototype
        return '["__proto__"]: '
    return f"{json.dumps(key, ensure_ascii=False)}: " if isinstance(key, str) else ""


def typescript_call(
    server: str, catalog: Catalog, tool: Tool, arguments: JsonObject, properties: Properties
) -> str:
    """A whole cell."""
    if properties == "camel" and tool.input_names:
        arguments = tool.input_names.to_camel(arguments)
    shown = mask_json(arguments)
    warning = "" if shown == arguments else f"// {_MASKED}\n"
    literal = _literal(shown)
    if len(literal) > _LINE // 2:
        literal = _literal(shown, "\n")
    call = f"tools.{server}.{catalog.identifiers[tool.name]}({literal})"
    return f"%%mcp_ts\n{warning}const result = await {call};\nconsole.log(result);"
