"""What may be typed next in a Python expression that starts at `tools`, or at a part of it."""

import json
import re
from collections.abc import Mapping
from typing import NamedTuple

from mcp_notebook.api.tools import ServerTools, ToolProxy, Tools
from mcp_notebook.schema.shape import Shape
from mcp_notebook.text.names import snake

_LONGEST_CODE = 2_000
_STEP = r"""\.(\w+)|\[(?:"([^"\n]*)"|'([^'\n]*)')\]"""
_CHAIN = rf"(?<![\w.])(?P<root>[^\W\d]\w*)(?P<steps>(?:{_STEP})*)"
_OPEN_STEP = re.compile(rf"""{_CHAIN}(?:\.(?P<name>\w*)|\[(?P<quote>["'])(?P<key>[^"'\n]*))$""")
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
    holder = _followed(step, variables) if step else None
    if step and isinstance(holder, Tools | ServerTools):
        if step["quote"]:
            return Completions(step["key"], tuple(_escaped(n, step["quote"]) for n in holder), "key", True)
        snakes = [snake(name) for name in holder if snake(name) in holder] if "_" in step["name"] else []
        kind = "function" if isinstance(holder, ServerTools) else "instance"
        return Completions(step["name"], (*dir(holder), *snakes), kind)
    if step and isinstance(holder, ToolProxy) and not step["quote"]:
        return Completions(step["name"], tuple(n for n in dir(holder) if n[0] != "_"), "property")
    return _in_call(code, variables)


def _followed(chain: re.Match[str], variables: Mapping[str, object]) -> object:
    holder = variables.get(chain["root"])
    for names in re.findall(_STEP, chain["steps"]):
        holder = holder["".join(names)] if isinstance(holder, Tools | ServerTools) else None
    return holder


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
    literals = (f'"{_escaped(v, chr(34))}"' if isinstance(v, str) else repr(v) for v in values)
    return Completions(typed, tuple(literals), "value", not typed)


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
        if (chain := _CALLEE.search(callee)) and isinstance(tool := _followed(chain, variables), ToolProxy):
            return tool
    return None


def _escaped(text: str, quote: str) -> str:
    escaped = json.dumps(text, ensure_ascii=False)[1:-1]
    return escaped.replace("'", "\\'") if quote == "'" else escaped
