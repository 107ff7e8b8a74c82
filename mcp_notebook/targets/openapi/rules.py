"""The table of mapping rules. The explorer and the reference page both read from it."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Loss: TypeAlias = Literal["typescript", "both"]
"""Where a constraint goes missing: in the type alone, or already in the OpenAPI document."""


@dataclass(frozen=True, slots=True)
class Rule:
    name: str
    construct: str
    openapi: str
    typescript: str
    sentence: str
    """For a learner. `{0}`, `{1}` take what the rule found."""
    loss: Loss | None = None


_CHECKED = "it is checked when the tool is called"

# fmt: off
RULES = {rule.name: rule for rule in (
    Rule("string", "`type: string`", "`type: string`", "`string`",
         "Text is `string` in the schema, OpenAPI and TypeScript."),
    Rule("number", "`type: number`", "`type: number`", "`number`",
         "A number is `number` in the schema, OpenAPI and TypeScript."),
    Rule("integer", "`type: integer`", "`type: integer`", "`number`",
         f"TypeScript has one kind of number, so 1.5 compiles; {_CHECKED}.", "typescript"),
    Rule("boolean", "`type: boolean`", "`type: boolean`", "`boolean`",
         "True or false is `boolean` in the schema, OpenAPI and TypeScript."),
    Rule("null", "`type: null`", "`nullable: true` with `enum: [null]`", "`null`",
         "OpenAPI 3.0 has no null type, so this is a nullable whose only value is null."),
    Rule("nullable", "a type or null, or `nullable: true`", "`nullable: true`", "`T \\| null`",
         "Null is allowed too: OpenAPI 3.0 says `nullable`, and TypeScript adds `| null`."),
    Rule("type-list", "`type: [a, b]`", "`anyOf`", "`A \\| B`",
         "OpenAPI 3.0 allows one type at a time, so a list of types becomes a union."),
    Rule("anything", "`true` or `{}`", "`{}`", "`unknown`",
         "Nothing limits the type, so it is `unknown`: narrow it before you use it."),
    Rule("nothing", "`false`, or parts that contradict", "`not: {}`", "`never`",
         "No value can fit, so the type is `never`."),
    Rule("untyped", "`properties` or `items` with no `type`", "`anyOf` of every type",
         "`{…} \\| string \\| …`",
         "With no `type`, these keywords bind only objects or arrays, and any other value passes."),
    Rule("const", "`const`", "`enum` of one value", "a literal type",
         "OpenAPI 3.0 has no `const`, so it is an enum of one, and in TypeScript a literal type."),
    Rule("enum", "`enum`, of mixed types too", "`enum`", "a union of literals",
         "Each allowed value becomes a literal type, and the type is their union."),
    Rule("wide-enum", "`enum` or `const` with a fraction, array or object", "`enum`", "a union of literals",
         "Each allowed value becomes a literal type, which in TypeScript can be any JSON value."),
    Rule("array", "`items`", "`items`", "`T[]`",
         "A list becomes an array of its item type."),
    Rule("tuple", "`prefixItems`, or a list in `items`", "`x-prefixItems`", "`[A, B?, ...C[]]`",
         "OpenAPI 3.0 has no tuples, so an extension carries the positions to a TypeScript tuple."),
    Rule("object", "`properties`", "`properties`", "an interface",
         "The listed properties become members, and TypeScript refuses others, which catches typos."),
    Rule("required", "a name in `required`", "`required`", "`name: T`",
         "`{0}` is in `required`, so it has no question mark."),
    Rule("optional", "a name not in `required`", "not in `required`", "`name?: T`",
         "`{0}` is not in `required`, so it gets a question mark and may be left out."),
    Rule("implied-property", "a name only in `required`, `then` or the like", "a property",
         "`name: unknown`",
         "`{0}` is spoken of but not listed here, so it is supplied for TypeScript to know it."),
    Rule("sibling-property", "an argument that only another choice of a union lists", "a property",
         "`name?: unknown`",
         "`{0}` belongs to another choice. This one does not forbid it, so here it may hold anything."),
    Rule("camel-case", "`snake_case` and other names", "`x-camelCase`", "`camelCase`",
         "`{0}` is `{1}` in TypeScript, and the gateway renames it on the way."),
    Rule("wire-name", "names that would meet, or may be data", "unchanged", "unchanged",
         "`{0}` keeps its wire name, because in camelCase it could be taken for another key."),
    Rule("free-form", "an object that lists nothing", "`type: object`", "`{ [key: string]: unknown }`",
         "No property is listed, so any key is allowed, with any value."),
    Rule("empty-object", "`additionalProperties: false` alone", "the same", "`{ [key: string]: never }`",
         "No key is allowed, so only the empty object fits."),
    Rule("map", "`additionalProperties` alone", "the same", "`{ [key: string]: T }`",
         "The keys are data and the values share a type, which is an index signature."),
    Rule("open-object", "`properties`, and any other key", "`additionalProperties`",
         "members and `[key: string]: unknown`",
         "Other keys are welcome too, so TypeScript cannot catch a typo here."),
    Rule("mixed-object", "`properties` with typed `additionalProperties`", "the same",
         "members and a wider index signature",
         f"An index signature must also cover the named members, so it is wider; {_CHECKED}.",
         "typescript"),
    Rule("pattern-properties", "`patternProperties`", "`additionalProperties`", "an index signature",
         f"Neither can tie a value's type to a pattern in its key; {_CHECKED}.", "both"),
    Rule("any-of", "`anyOf`", "`anyOf`", "`A \\| B`",
         "A value may fit any of the choices, which is a union."),
    Rule("one-of", "`oneOf`", "`oneOf`, or `anyOf` if a branch lost something", "`A \\| B`",
         f"A union cannot insist that exactly one choice fits; {_CHECKED}.", "typescript"),
    Rule("all-of", "`allOf`, or a union beside `properties`", "`allOf`", "`A & B`",
         "A value must fit all of these parts at once, which is an intersection."),
    Rule("reference", "`$ref` to a pointer, `$anchor` or `$id`", "`$ref` into `components`",
         "a named type",
         "`{0}` is a shared definition, so it becomes a named type, which may be recursive."),
    Rule("description", "`description`, `title`", "the same", "JSDoc",
         "The description becomes the comment that an editor shows."),
    Rule("default", "`default`", "`default`", "`@default`",
         "The default is documentation: it does not change what is required."),
    Rule("invalid-default", "a `default` that the schema refuses", "`x-default`", "`@default`",
         "The schema refuses its own default, which OpenAPI 3.0 forbids, so an extension holds it."),
    Rule("examples", "`examples`, `example`", "`example`, `x-examples`", "`@example`",
         "Each example becomes an `@example`; OpenAPI 3.0 has room for one, and an extension for more."),
    Rule("deprecated", "`deprecated`", "`deprecated`", "`@deprecated`",
         "Editors will strike this through."),
    Rule("format", "`format`", "`format`", "`@format`",
         "`format: {0}` is a hint that no type holds, and only the server may check it.", "typescript"),
    Rule("limit", "`minimum`, `maxLength`, `pattern` and the like", "the same", "`@minimum` and so on",
         f"The type does not hold `{{0}}`, so it goes in the comment; {_CHECKED}.", "typescript"),
    Rule("exclusive-limit", "`exclusiveMinimum`, `exclusiveMaximum`", "the bound, and a flag",
         "`@exclusiveMinimum` and so on",
         f"OpenAPI 3.0 spells `{{0}}` as a bound and a flag, and no type holds it; {_CHECKED}.",
         "typescript"),
    Rule("modern-pattern", "a `pattern` in newer JavaScript syntax", "`x-pattern`", "`@pattern`",
         "OpenAPI 3.0 tools cannot read this pattern, so it is kept as a comment.", "both"),
    Rule("unchecked", "`if`, `not`, `contains`, `$dynamicRef` and any other constraint",
         "named in `x-unchecked`", "a wider type, and `@remarks`",
         f"`{{0}}` is left out, so the type accepts more than the schema does; {_CHECKED}.", "both"),
    Rule("unknown-keyword", "a keyword that the schema's draft does not define", "left out", "left out",
         "`{0}` means nothing in this draft of JSON Schema, so only the server may act on it.", "both"),
)}
# fmt: on
