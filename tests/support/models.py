"""Stands in for a model and for its provider. Neither knows anything of how the repair is done."""

import copy
import json
import re

import jsonschema
from agents.strict_schema import ensure_strict_json_schema
from anthropic import transform_schema
from google.genai.types import FunctionDeclaration


class DoesNotFit(Exception):
    pass


def as_a_model_writes(value, schema, root=None):
    """The value in the repaired form, by what the schema and its descriptions say."""
    root = root or schema
    if schema is True or (value is None and schema.get("nullable")):
        return value
    if "$ref" in schema:
        return as_a_model_writes(value, root["$defs"][schema["$ref"].split("/")[-1]], root)
    if "JSON text of" in schema.get("description", ""):
        return json.dumps(value)
    for choice in schema.get("anyOf", ()):
        try:
            return as_a_model_writes(value, choice, root)
        except DoesNotFit:
            continue
    own = {key: given for key, given in schema.items() if key not in _WITHIN}
    if "anyOf" in schema or not jsonschema.Draft202012Validator(own).is_valid(value):
        raise DoesNotFit(f"{value!r} in {schema}")
    if isinstance(value, list):
        return [as_a_model_writes(item, schema.get("items", True), root) for item in value]
    return _object(value, schema, root) if isinstance(value, dict) and "type" in schema else value


_WITHIN = ("properties", "required", "additionalProperties", "items", "$defs")


def _object(value, schema, root):
    listed, written, others = schema.get("properties", {}), {}, {}
    spare = next((n for n, s in listed.items() if s.get("description", "").startswith(_FOR_OTHERS)), None)
    for key, item in value.items():
        name = key if key in listed or schema is not root else key.replace("-", "_")
        if name in listed and name != spare:
            written[name] = as_a_model_writes(item, listed[name], root)
        elif spare:
            others[key] = item
        elif schema.get("additionalProperties", False) is not False or "properties" not in schema:
            if schema.get("additionalProperties") is False:
                raise DoesNotFit(key)
            written[key] = as_a_model_writes(item, schema.get("additionalProperties", True), root)
        else:
            raise DoesNotFit(key)
    if others or spare in schema.get("required", ()):
        written[spare] = json.dumps(others)
    for name in schema.get("required", ()):
        if name not in written:
            written[name] = _nothing(listed[name], root)
    return written


_FOR_OTHERS = "JSON text of an object with more properties"


def _nothing(schema, root):
    if '"<omit>" to leave it out' in schema.get("description", ""):
        return "<omit>"
    if not jsonschema.Draft202012Validator(schema | {"$defs": root.get("$defs", {})}).is_valid(None):
        raise DoesNotFit("a required property")
    return None


def parts_of(schema):
    yield schema
    within = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
    for part in [*within, *schema.get("anyOf", ()), *([schema["items"]] if "items" in schema else ())]:
        yield from parts_of(part)


def assert_openai_strict_takes(definition):
    schema = definition["function"]["parameters"]
    assert definition["function"]["strict"] is True
    assert ensure_strict_json_schema(copy.deepcopy(schema)) == schema
    assert all("items" in part for part in parts_of(schema) if part.get("type") == "array")
    assert sum(len(part.get("enum", ())) for part in parts_of(schema)) <= 1000


def assert_claude_strict_takes(definition):
    """By its documented rules."""
    schema = definition["input_schema"]
    transform_schema(schema)
    parts = list(parts_of(schema))
    known = {"type", "description", "default", "enum", "anyOf", "format", "pattern", "items", "minItems"}
    for part in parts:
        assert part.keys() <= {*known, "properties", "required", "additionalProperties"}
        assert ("anyOf" in part) != ("type" in part)
        assert part.get("minItems", 0) <= 1
        assert not re.search(r"\(\?<?[=!]|\\[bB1-9]", part.get("pattern", ""))
        assert not any(isinstance(value, dict | list) for value in part.get("enum", ()))
        assert part.get("type") != "object" or part["additionalProperties"] is False
    assert "anyOf" not in schema
    assert sum(len(part.get("properties", ())) - len(part.get("required", ())) for part in parts) <= 24
    assert sum("anyOf" in part or isinstance(part["type"], list) for part in parts) <= 16


def assert_gemini_takes(definition):
    FunctionDeclaration(**definition)
    for part in parts_of(definition["parameters"]) if "parameters" in definition else ():
        assert part.get("type") != "array" or part["items"]
        assert part.get("type") != "object" or part["properties"]


def assert_ollama_keeps(definition):
    kept = {"anyOf", "type", "items", "description", "enum", "properties", "required"}
    assert all(part.keys() <= kept for part in parts_of(definition["function"]["parameters"]))


JUDGES = {
    "openai-strict": assert_openai_strict_takes,
    "claude-strict": assert_claude_strict_takes,
    "gemini": assert_gemini_takes,
    "ollama": assert_ollama_keeps,
}
