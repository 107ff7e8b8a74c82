"""The keywords of JSON Schema, by what they do. `dialects.py` says which draft has which."""

# Where subschemas stand.
DEFINITIONS = ("$defs", "definitions")
DEPENDENT = ("dependencies", "dependentSchemas")
SUBSCHEMAS_BY_NAME = frozenset({"properties", "patternProperties", *DEFINITIONS, *DEPENDENT})
SUBSCHEMAS_IN_A_LIST = frozenset({"prefixItems", "allOf", "anyOf", "oneOf"})
CONDITIONS = ("if", "then", "else", "not")
UNEVALUATED = ("unevaluatedItems", "unevaluatedProperties")
TESTS = ("contains", "propertyNames", *UNEVALUATED)
ONE_SUBSCHEMA = frozenset({"items", "additionalItems", "additionalProperties", *CONDITIONS, *TESTS})
SUBSCHEMAS = SUBSCHEMAS_BY_NAME | SUBSCHEMAS_IN_A_LIST | ONE_SUBSCHEMA

# What limits a value without changing its type, for each kind that it applies to.
_NUMBER_LIMITS = ("minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf")
LIMITS_BY_KIND = {
    "number": _NUMBER_LIMITS,
    "integer": _NUMBER_LIMITS,
    "string": ("minLength", "maxLength", "pattern", "format"),
    "array": ("minItems", "maxItems", "uniqueItems"),
    "object": ("minProperties", "maxProperties"),
}
LIMITS = frozenset(keyword for keywords in LIMITS_BY_KIND.values() for keyword in keywords)

# Constraints that no type can express. The contextual ones depend on the schemas around them.
DYNAMIC_REFERENCES = ("$dynamicRef", "$recursiveRef")
CONTEXTUAL = (*UNEVALUATED, *DYNAMIC_REFERENCES)
BEYOND_TYPES = (
    *(*CONDITIONS, "contains", "minContains", "maxContains", "propertyNames"),
    *(*DEPENDENT, "dependentRequired", *CONTEXTUAL),
)

# What gives a type its shape.
TYPING = frozenset({"type", "nullable", "enum", "const"})
MEMBERS = frozenset({"properties", "required", "additionalProperties", "patternProperties"})
ITEMS = frozenset({"items", "prefixItems", "additionalItems"})
COMBINING = frozenset({"$ref", "allOf", "anyOf", "oneOf"})

# Annotations and identifiers, which do not affect validation.
SAMPLES = frozenset({"default", "examples", "example"})
ANNOTATIONS = SAMPLES | {"title", "description", "deprecated"}
IDENTIFIERS = frozenset({"$id", "id", "$anchor", "$dynamicAnchor", "$recursiveAnchor"})
BOOKKEEPING = IDENTIFIERS | {
    *("$schema", "$vocabulary", *DEFINITIONS, "$comment", "readOnly", "writeOnly", "discriminator"),
    *("contentEncoding", "contentMediaType", "contentSchema"),
}

CONSTRAINTS = TYPING | MEMBERS | ITEMS | COMBINING | LIMITS | set(BEYOND_TYPES)

WRAPPER_KEY = "result"
"""The one property of an output schema that is an object only because the protocol wanted one."""


def says_something(keyword: str, value: object) -> bool:
    """Whether a keyword that is beyond types can refuse any value. Every key is a string, for example."""
    if keyword == "propertyNames" and value == {"type": "string"}:
        return False
    return keyword == "if" or value not in ({}, True)
