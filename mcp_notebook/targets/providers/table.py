"""What each provider takes. `docs/providers.md` gives the source of every entry."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from mcp_notebook.errors import UsageError
from mcp_notebook.schema.patterns import is_linear
from mcp_notebook.text.names import suggestion
from mcp_notebook.text.values import Json, JsonObject


@dataclass(frozen=True, slots=True, eq=False)
class Provider:
    name: str
    title: str
    declare: Callable[[str, str, JsonObject], JsonObject]
    """A tool in the provider's format, from its name, description and schema."""
    schema_pointer: str
    """Where the schema is, in that format."""
    tool_name: str
    """A pattern for the names that it takes."""
    rules: tuple[str, ...]
    """The entries of `refusals.RULES` that apply."""
    parameter_name: str | None = None
    most_tools: int | None = None
    keywords: frozenset[str] | None = None
    """All that it knows of JSON Schema, if it knows only a part. Its objects then list all their keys."""
    conditions: Mapping[str, Callable[[Json], bool]] = field(default_factory=dict)
    """For a keyword that it takes with only some values."""
    reported: Mapping[str, Callable[[Json], bool]] = field(default_factory=dict)
    """For a keyword, true of the values that only users' reports show to be refused."""
    is_strict: bool = False
    requires_every_property: bool = False
    takes_recursion: bool = True
    inlines_references: bool = False
    """Whether a `$ref` is kept only for recursion."""
    wants_bare_unions: bool = False
    """Whether nothing may stand beside `anyOf`."""
    most: Mapping[str, int] = field(default_factory=dict)
    """Limits on a schema's size, by the entries of `sizes.MEASURES`."""
    limits_whole_request: bool = False
    """Whether `most` holds for all the tools of a request together."""

    @property
    def takes_any_schema(self) -> bool:
        return self.keywords is None

    def knows(self, keyword: str) -> bool:
        return self.keywords is None or keyword in self.keywords

    def takes(self, keyword: str, value: Json) -> bool:
        return self.knows(keyword) and (keyword not in self.conditions or self.conditions[keyword](value))

    def may_refuse(self, keyword: str, value: Json) -> bool:
        return keyword in self.reported and self.reported[keyword](value)

    def surely_takes(self, keyword: str, value: Json) -> bool:
        return self.takes(keyword, value) and not self.may_refuse(keyword, value)


def _for_openai(name: str, description: str, schema: JsonObject, **more: Json) -> JsonObject:
    function = {"name": name, "description": description, "parameters": schema, **more}
    return {"type": "function", "function": function}


def _for_claude(name: str, description: str, schema: JsonObject, **more: Json) -> JsonObject:
    return {"name": name, "description": description, "input_schema": schema, **more}


def _for_gemini(name: str, description: str, schema: JsonObject) -> JsonObject:
    # An object with no properties has been refused, and leaving it out is the documented way.
    return {"name": name, "description": description} | (
        {"parameters": schema} if schema["properties"] else {}
    )


def _is_simple(pattern: str) -> bool:
    """With no look-around or back-reference, no `\\b` or `\\p{…}`, and no repeat count of 100 or more."""
    return is_linear(pattern) and not re.search(r"\\[bBpP]|\{\d*,?\d{3,},?\}", pattern)


def _has_unicode_class(pattern: str) -> bool:
    return any(escape in ("p", "P") for escape in re.findall(r"\\(.)", pattern))


def _are_scalars(values: list[Json]) -> bool:
    return not any(isinstance(value, dict | list) for value in values)


_STRUCTURE = {"type", "description", "title", "properties", "required", "items", "enum", "anyOf"}
_STRICT_STRUCTURE = _STRUCTURE | {"additionalProperties", "const", "$ref", "$defs", "definitions"}
_BOUNDS = {"minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"}
_FORMATS = {"date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}
_STRICT_CONDITIONS: dict[str, Callable[[Json], bool]] = {
    "enum": _are_scalars,
    "const": lambda value: _are_scalars([value]),
}
_STRICT_RULES = ("unsupported-keyword", "unsupported-value", "open-object", "missing-type", "too-large")

_OPENAI = Provider(
    "openai",
    "OpenAI",
    _for_openai,
    "/function/parameters",
    tool_name=r"[a-zA-Z0-9_-]{1,64}",
    rules=(
        *("root-type", "root-union", "root-value", "root-properties", "array-items", "old-draft"),
        "reported-value",
    ),
    most_tools=128,
    reported={
        "pattern": _has_unicode_class,
        "patternProperties": lambda schemas: any(map(_has_unicode_class, schemas)),
    },
)
_OPENAI_STRICT = replace(
    _OPENAI,
    name="openai-strict",
    title="OpenAI (strict)",
    declare=lambda *parts: _for_openai(*parts, strict=True),
    rules=(*_OPENAI.rules, *_STRICT_RULES, "optional-property", "beside-reference", "nested-reference"),
    keywords=frozenset(
        _STRICT_STRUCTURE
        | _BOUNDS
        | {"exclusiveMinimum", "exclusiveMaximum", "multipleOf", "pattern", "format"}
    ),
    conditions=_STRICT_CONDITIONS | {"format": lambda name: name in _FORMATS, "pattern": is_linear},
    is_strict=True,
    requires_every_property=True,
    most={"levels": 10, "properties": 5_000, "choices": 1_000, "characters": 120_000, "long enum": 15_000},
)
_CLAUDE = Provider(
    "claude",
    "Claude",
    _for_claude,
    "/input_schema",
    tool_name=r"[a-zA-Z0-9_-]{1,128}",
    rules=("root-type", "root-union", "old-draft", "parameter-name"),
    parameter_name=r"[a-zA-Z0-9_.-]{1,64}",
)
_CLAUDE_STRICT = replace(
    _CLAUDE,
    name="claude-strict",
    title="Claude (strict)",
    declare=lambda *parts: _for_claude(*parts, strict=True),
    rules=(*_CLAUDE.rules, *_STRICT_RULES, "recursion", "beside-union"),
    most_tools=20,
    keywords=frozenset(_STRICT_STRUCTURE | {"allOf", "default", "minItems", "pattern", "format"}),
    conditions=_STRICT_CONDITIONS
    | {
        "format": lambda name: name in {*_FORMATS, "uri"},
        "minItems": lambda count: count in (0, 1),
        "pattern": _is_simple,
    },
    is_strict=True,
    takes_recursion=False,
    most={"optional": 24, "unions": 16},
    limits_whole_request=True,
)
_GEMINI = Provider(
    "gemini",
    "Gemini",
    _for_gemini,
    "/parameters",
    tool_name=r"[a-zA-Z_][a-zA-Z0-9_.:-]{0,127}",
    rules=(
        *("root-type", "array-items", "unsupported-keyword", "unsupported-value", "boolean-schema"),
        *("parameter-spelling", "reported-value", "untyped-enum", "beside-any-of"),
    ),
    parameter_name=r"[a-zA-Z_][a-zA-Z0-9_]{0,63}",
    most_tools=512,
    keywords=frozenset(
        _STRUCTURE
        | _BOUNDS
        | {"additionalProperties", "default", "example", "format", "nullable", "pattern"}
        | {"minProperties", "maxProperties", "propertyOrdering"}
    ),
    conditions={
        "type": lambda name: isinstance(name, str),
        "enum": lambda values: all(isinstance(value, str) for value in values),
        "items": lambda items: not isinstance(items, list),
        "nullable": lambda flag: isinstance(flag, bool),
    },
    reported={
        "enum": lambda values: isinstance(values, list) and "" in values,
        "additionalProperties": lambda _: True,
    },
    takes_recursion=False,
    wants_bare_unions=True,
)
_OLLAMA = Provider(
    "ollama",
    "Ollama",
    _for_openai,
    "/function/parameters",
    tool_name=r".+",
    rules=("dropped-keyword",),
    keywords=frozenset(_STRUCTURE - {"title"}),
    takes_recursion=False,
)

PROVIDERS = {each.name: each for each in (_OPENAI, _OPENAI_STRICT, _CLAUDE, _CLAUDE_STRICT, _GEMINI, _OLLAMA)}
DEFAULT_PROVIDERS = (_OPENAI, _CLAUDE, _GEMINI)
COMPATIBLE = replace(_OPENAI, inlines_references=True)
"""For an endpoint of unknown kind, which may drop a `$ref` as Ollama does."""


def for_responses(provider: Provider) -> Provider:
    """The same rules, in the format of OpenAI's Responses API."""

    def declare(name: str, description: str, schema: JsonObject) -> JsonObject:
        function = _for_openai(name, description, schema, strict=provider.is_strict)["function"]
        return {"type": "function", **function}

    return replace(provider, declare=declare, schema_pointer="/parameters")


def find_provider(name: str) -> Provider:
    if name not in PROVIDERS:
        raise UsageError(f"There is no provider {name}. {suggestion(str(name), PROVIDERS)}")
    return PROVIDERS[name]
