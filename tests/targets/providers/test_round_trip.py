"""Random schemas: each provider takes the repaired form, and valid arguments survive it."""

import random

import jsonschema
from google.genai.types import FunctionDeclaration
from hypothesis import Phase, assume, given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from mcp_notebook.targets.providers.refusals import refusals
from mcp_notebook.targets.providers.repair import repair
from mcp_notebook.targets.providers.table import COMPATIBLE, PROVIDERS
from mcp_notebook.text.values import identity, kind_of
from tests.support.models import JUDGES, as_a_model_writes
from tests.support.strategies import NAMES, SCHEMAS, SUBSCHEMAS, sample
from tests.support.tools import tool_of

_OBJECTS = st.fixed_dictionaries(
    {"type": st.just("object"), "properties": st.dictionaries(NAMES, SUBSCHEMAS, min_size=1, max_size=3)},
    optional={"required": st.lists(NAMES, max_size=1), "additionalProperties": SUBSCHEMAS},
)
_UNIONS = st.builds(
    lambda keyword, choices: {keyword: choices},
    st.sampled_from(["anyOf", "oneOf"]),
    st.lists(_OBJECTS, min_size=2, max_size=3),
)
_WITHIN = _UNIONS.map(lambda union: {"type": "object", "properties": {"a": union}, "required": ["a"]})
TOOL_SCHEMAS = SCHEMAS | st.builds(
    lambda top, node: top | {"$defs": {"Node": node}}, _OBJECTS | _UNIONS | _WITHIN, SUBSCHEMAS
)


def is_meant(value, shape, schema):
    """Not so if it has a key that its choice of a union neither lists nor invites, or a type left unsaid."""

    def fits(variant):
        if kind_of(value) not in variant.kinds:
            return False
        if variant.type == "array":
            return all(fits_at(item, variant.at_index(at)) for at, item in enumerate(value))
        if variant.type == "object":
            are_known = variant.is_open or value.keys() <= variant.names.keys()
            are_fitting = all(fits_at(item, variant.at_key(key)) for key, item in value.items())
            return are_known and are_fitting and variant.required <= value.keys()
        return all(schema.accepts(node, value) for node in variant.nodes)

    def fits_at(item, inner):
        return inner.fits(item) and is_meant(item, inner, schema)

    return any(map(fits, shape.stated))


@given(TOOL_SCHEMAS, st.integers())
@settings(phases=[Phase.generate])  # shrinking a schema takes minutes
def test_valid_arguments_come_back_from_the_repaired_form_as_they_were(schema, seed):
    tool, rng = tool_of(schema), random.Random(seed)
    assume(tool.input)
    values = [sample(rng, schema, schema) for _ in range(10)]
    objects = (
        value for value in values if isinstance(value, dict) and not tool.input.validation_issues(value)
    )
    valid = [value for value in objects if is_meant(value, tool.arguments, tool.input)]
    for provider in (*PROVIDERS.values(), COMPATIBLE):
        assert_round_trip(tool, provider, valid)


def assert_round_trip(tool, provider, values):
    repaired = repair("s", tool, provider)
    JUDGES.get(provider.name, dict)(repaired.definition)
    assert list(refusals(tool_of(repaired.schema), provider)) == []
    for value in values:
        written = value if provider.takes_any_schema else as_a_model_writes(value, repaired.schema)
        if provider.name != "gemini":
            jsonschema.Draft202012Validator(repaired.schema).validate(written)
        restored, faults = repaired.restore(written)
        assert (identity(restored), faults) == (identity(value), [])


@given(TOOL_SCHEMAS)
@settings(phases=[Phase.generate])
def test_the_check_names_every_schema_that_geminis_sdk_refuses(schema):
    tool = tool_of({key: part for key, part in schema.items() if key != "$defs"})
    assume(tool.input)
    try:
        FunctionDeclaration(name="t", parameters=tool.input.document)
        is_refused = False
    except (ValidationError, AttributeError):  # the second is what a list of types gets
        is_refused = True
    rules = {finding.rule for finding in refusals(tool, PROVIDERS["gemini"])}
    assert is_refused == bool(rules & {"unsupported-keyword", "unsupported-value", "boolean-schema"})
