"""What each mapping rule gives in Python. The rules themselves are named in `openapi/rules.py`."""

from typing import NamedTuple


class PythonRule(NamedTuple):
    gives: str
    sentence: str
    """`{0}` takes what the rule found, such as the keyword of a limit."""
    is_lost: bool = False


_CHECKED = "it is checked when the tool is called"
_IN_THE_DOCSTRING = PythonRule(
    "the docstring", f"The type does not hold `{{0}}`, so it goes in the docstring; {_CHECKED}.", True
)
_AS_ON_THE_WIRE = PythonRule(
    "unchanged", "`{0}` keeps its wire name. A keyword argument may also be in snake_case or camelCase."
)


def _documented(keyword: str) -> PythonRule:
    return PythonRule("the docstring", f"`{keyword}` goes in the docstring, which an editor shows.")


# fmt: off
PYTHON_RULES = {
    "string": PythonRule("`str`", "Text is `str`."),
    "number": PythonRule("`float`", "A number is `float`, for which a checker also takes an `int`."),
    "integer": PythonRule("`int`", "Python has whole numbers, so a checker refuses 1.5 here."),
    "boolean": PythonRule("`bool`", "True or false is `bool`."),
    "null": PythonRule("`None`", "Null is `None`."),
    "nullable": PythonRule("`T \\| None`", "Null is allowed too, which adds `| None`."),
    "type-list": PythonRule("`A \\| B`", "A list of types becomes a union."),
    "anything": PythonRule("`Any`", "Nothing limits the type, so it is `Any`."),
    "nothing": PythonRule("`Never`", "No value can fit, so the type is `Never`."),
    "untyped": PythonRule("`T \\| str \\| …`", "With no `type`, any other kind of value passes too."),
    "const": PythonRule("`Literal`", "The one allowed value becomes a `Literal`."),
    "enum": PythonRule("`Literal`", "The allowed values become a `Literal`."),
    "wide-enum": PythonRule("`float`, `list` or `dict`",
        f"A `Literal` has no room for an `enum`'s fractions, lists or objects; {_CHECKED}.", True),
    "array": PythonRule("`list[T]`", "An array is a `list` of its item type."),
    "tuple": PythonRule("`tuple[A, B] \\| list[A \\| B]`",
        f"A checker applies `prefixItems` to a tuple, but not to a list; {_CHECKED}.", True),
    "object": PythonRule("a `TypedDict`",
        "The listed properties become the keys of a `TypedDict`, which has no others."),
    "required": PythonRule("`name: T`", "`{0}` is in `required`, so the key must be there."),
    "optional": PythonRule("`name: NotRequired[T]`", "`{0}` is not in `required`, so it is `NotRequired`."),
    "implied-property": PythonRule("`name: Any`",
        "`{0}` is spoken of but not listed, so the key may hold anything."),
    "sibling-property": PythonRule("`name: NotRequired[Any]`, unless a tag tells the choices apart",
        "`{0}` belongs to another choice. It may hold anything here, unless a tag says which is meant."),
    "camel-case": _AS_ON_THE_WIRE,
    "wire-name": _AS_ON_THE_WIRE,
    "free-form": PythonRule("`dict[str, Any]`",
        "No property is listed, so any key is allowed, with any value."),
    "empty-object": PythonRule("an empty `TypedDict`", "No key is allowed, so only `{{}}` fits."),
    "map": PythonRule("`dict[str, T]`", "The keys are data and the values share a type, which is a `dict`."),
    "open-object": PythonRule("`extra_items=Any`", "Other keys are welcome too, which `extra_items` says."),
    "mixed-object": PythonRule("`extra_items=T`",
        "`extra_items` gives the other keys their type, and nothing is lost."),
    "pattern-properties": PythonRule("`dict[str, T]` or `extra_items`",
        f"No type ties a value to a pattern in its key, as `patternProperties` does; {_CHECKED}.", True),
    "any-of": PythonRule("`A \\| B`", "A value may fit any of the choices, which is a union."),
    "one-of": PythonRule("`A \\| B`",
        f"A union cannot insist that exactly one choice fits, as `oneOf` does; {_CHECKED}.", True),
    "all-of": PythonRule("the parts, merged",
        "Python has no intersection, so the parts are merged into one type."),
    "reference": PythonRule("a named type",
        "`{0}` is a shared definition. It keeps its name, in quotes where it is used early."),
    "description": _documented("description"),
    "default": _documented("default"),
    "invalid-default": _documented("default"),
    "examples": _documented("examples"),
    "deprecated": _documented("deprecated"),
    "format": PythonRule("the docstring", "`format: {0}` is a hint that only the server may check.", True),
    "limit": _IN_THE_DOCSTRING,
    "exclusive-limit": _IN_THE_DOCSTRING,
    "modern-pattern": _IN_THE_DOCSTRING,
    "unchecked": _IN_THE_DOCSTRING,
    "unknown-keyword": PythonRule("left out", "`{0}` means nothing in this draft of JSON Schema.", True),
}
# fmt: on
