"""What may be typed next in a Python expression that starts at `tools`, a part of it, or a result."""

import json
import re
from collections.abc import Mapping
from typing import NamedTuple

from mcp_notebook.api.namespaces import ServerTools, Tools
from mcp_notebook.api.tools import ToolProxy
from mcp_notebook.results.paths import keys_of, spelt_key
from mcp_notebook.results.reply import Reply
from mcp_notebook.schema.shape import Shape
from mcp_notebook.session.batch import Batch
from mcp_notebook.text.names import snake

_LONGEST_CODE = 2_000
_RESULT_PARTS = ("value", "data", "raw", "content")
_STEP = r"""\.\w+|\[(?:-?\d+|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')\]"""
_CHAIN = rf"(?<![\w.])(?P<root>[^\W\d]\w*)(?P<steps>(?:{_STEP})*)"
_OPEN_KEY = r"""(?P<quote>["'])(?P<key>(?:\\.|(?!(?P=quote))[^\\])*)"""
_OPEN_STEP = re.compile(rf"{_CHAIN}(?:\.(?P<name>\w*)|(?:\[|\.get\()(?:{_OPEN_KEY})?)$")
_CALLEE = re.compile(rf"{_CHAIN}$")
_WAY_TO_CALL = re.compile(r"(\.options\([^()]*\))*(\.(aio|map|pages))?$")
_TOKEN = re.compile(
    r"""#.*|(?P<quote>["'])(?P<text>(?:\\.|(?!(?P=quote)).)*)(?P<closed>(?P=quote))?|\w+\s*=(?!=)|\w+|\S"""
)


class Completions(NamedTuple):
    typed: str = ""
    """What each of them would replace."""
    texts: tuple[str, ...] = ()
    kind: str = "param"
    is_exclusive: bool = False
    """Whether nothing else can be meant here."""


class _Bracket(NamedTuple):
    at: int
    sign: str
    keyword: str | None = None
    """Whose value is being written in it."""


def completions_for(code: str, variables: Mapping[str, object]) -> Completions:
    """`code` ends at the cursor. Nothing of it is run. Raises `UnknownName` for a name that is not there."""
    code = code[-_LONGEST_CODE:]
    step = _OPEN_STEP.search(code.rpartition("\n")[2])
    path = _followed(step, variables) if step else []
    if step and step["name"] is not None and isinstance(path[-1], Tools | ServerTools | ToolProxy):
        return _attributes(path[-1], step["name"])
    if step and step["name"] is None and (keys := _keys(path)):
        if step["quote"]:
            return Completions(step["key"], tuple(_escaped(key, step["quote"]) for key in keys), "key", True)
        return Completions("", tuple(map(_literal, keys)), "key", True)
    return _in_call(code, variables)


def _attributes(holder: Tools | ServerTools | ToolProxy, typed: str) -> Completions:
    """They are exclusive, since IPython would list each of them a second time."""
    if isinstance(holder, ToolProxy):
        return Completions(typed, tuple(name for name in dir(holder) if name[0] != "_"), "property", True)
    snakes = [snake(name) for name in holder if snake(name) in holder] if "_" in typed else []
    kind = "function" if isinstance(holder, ServerTools) else "instance"
    return Completions(typed, (*dir(holder), *snakes), kind, True)


def _keys(path: list[object]) -> list[str]:
    """A dict that is no part of a result is left to IPython."""
    holder = path[-1]
    if isinstance(holder, Tools | ServerTools):
        return list(holder)
    is_in_result = any(isinstance(each, Reply) for each in path)
    return keys_of(holder.value if isinstance(holder, Reply) else holder) if is_in_result else []


def _followed(chain: re.Match[str], variables: Mapping[str, object]) -> list[object]:
    """The variable's value, and the value after each step. It is `None` where only running code can tell."""
    path = [variables.get(chain["root"])]
    for step in re.findall(_STEP, chain["steps"]):
        if step[0] == ".":
            path.append(_attribute(path[-1], step[1:]))
        elif step[1] in "\"'":
            path.append(_item(path[-1], re.sub(r"\\(.)", r"\1", step[2:-2])))
        else:
            path.append(_item(path[-1], int(step[1:-1])))
    return path


def _attribute(holder: object, name: str) -> object:
    if isinstance(holder, Tools | ServerTools):
        return holder[name]
    return getattr(holder, name) if isinstance(holder, Reply) and name in _RESULT_PARTS else None


def _item(holder: object, key: str | int) -> object:
    if isinstance(holder, Tools | ServerTools) and isinstance(key, str):
        return holder[key]
    if isinstance(holder, Reply):
        holder = holder.value
        key = (isinstance(key, str) and spelt_key(holder, key)) or key
    if isinstance(holder, list | tuple | Batch) and isinstance(key, int):
        return holder[key] if -len(holder) <= key < len(holder) else None
    return holder.get(key) if isinstance(holder, dict) else None


def _in_call(code: str, variables: Mapping[str, object]) -> Completions:
    tokens = list(_TOKEN.finditer(code))
    last = tokens[-1] if tokens and tokens[-1].end() == len(code) else None
    is_unfinished = last and (last[0].isidentifier() or (last["quote"] and not last["closed"]))
    unfinished = tokens.pop() if is_unfinished else None
    brackets = _open_brackets(tokens)
    is_in_list = bool(brackets) and brackets[-1].sign == "["
    call = next(iter(brackets[-1 - is_in_list :][:1]), None)
    tool = _tool_before(code[: call.at], variables) if call and call.sign == "(" else None
    if tool is None or call is None or tokens[-1][0][-1] not in "([,=":
        return Completions()
    typed = unfinished[0] if unfinished else ""
    if call.keyword is None:
        parameters = tool.__signature__.parameters.values()
        keywords = (f"{p.name}=" for p in parameters if p.kind is p.KEYWORD_ONLY)
        return Completions() if is_in_list else Completions(typed, tuple(keywords))
    arguments = tool._current()[1].arguments
    shape = arguments.at_key(arguments.spellings.get(call.keyword))
    values = listed_values(shape.at_index(0) if is_in_list else shape)
    if unfinished and unfinished["quote"]:
        texts = (_escaped(value, unfinished["quote"]) for value in values if isinstance(value, str))
        return Completions(unfinished["text"], tuple(texts), "value", True)
    return Completions(typed, tuple(map(_literal, values)), "value", not typed)


def listed_values(shape: Shape) -> list[object]:
    return [choice.value for variant in shape.non_null for choice in variant.choices]


def _open_brackets(tokens: list[re.Match[str]]) -> list[_Bracket]:
    brackets: list[_Bracket] = []
    for token in tokens:
        if token[0] in "([{":
            brackets.append(_Bracket(token.start(), token[0]))
        elif brackets and token[0] in ")]}":
            brackets.pop()
        elif brackets and (token[0] == "," or re.fullmatch(r"\w+\s*=", token[0])):
            brackets[-1] = brackets[-1]._replace(keyword=token[0][:-1].strip() or None)
    return brackets


def _tool_before(code: str, variables: Mapping[str, object]) -> ToolProxy | None:
    """A tool may itself be called `map`, so the code is first read as it is."""
    for callee in (code, _WAY_TO_CALL.sub("", code)):
        chain = _CALLEE.search(callee)
        if chain and isinstance(tool := _followed(chain, variables)[-1], ToolProxy):
            return tool
    return None


def _literal(value: object) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)


def _escaped(text: str, quote: str) -> str:
    escaped = json.dumps(text, ensure_ascii=False)[1:-1]
    return escaped.replace("'", "\\'") if quote == "'" else escaped
