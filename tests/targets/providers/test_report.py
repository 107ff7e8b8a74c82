"""Each rule of the check, with a tool that breaks it."""

import pytest

from mcp_notebook.api.default import session
from mcp_notebook.catalog import checks
from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.selection import Selection
from mcp_notebook.targets.providers import refusals
from mcp_notebook.targets.providers.changes import CHANGES
from mcp_notebook.targets.providers.report import findings_of, judge
from mcp_notebook.targets.providers.table import PROVIDERS
from mcp_notebook.targets.providers.tokens import counted_text, estimated_tokens
from tests.support.tools import INTEGER, ROOT, STRING, o200k_tokens, obj, tool_of

A = "/inputSchema/properties/a"
DRAFT_7 = {"$schema": "http://json-schema.org/draft-07/schema#"}


def closed(a, name="a"):
    return obj([name], **{name: a}) | {"additionalProperties": False}


def found_in(schema, provider=None, **fields):
    tool = tool_of(schema, **{"description": "Takes a."} | fields)
    findings = findings_of(tool, [PROVIDERS[provider]] if provider else [])
    assert all(finding.message and finding.fix for finding in findings)
    return [(finding.rule, finding.pointer) for finding in findings if finding.provider == provider]


GENERAL = [
    ("unsound-schema", f"{A}/$ref", obj(a={"$ref": "#/nowhere"}), {}),
    ("schema-slip", f"{A}/required", obj(a=STRING | {"required": True}), {}),
    ("hidden-characters", "/description", obj(), {"description": "Adds.\U000e0041"}),
    ("illegal-name", "/name", obj(), {"name": "a b"}),
    ("missing-description", "/description", obj(), {"description": " "}),
    ("missing-parameter-description", A, obj(a=STRING), {"description": "Does it."}),
    ("invalid-default", f"{A}/default", obj(a=STRING | {"default": None}), {}),
    ("invalid-example", f"{A}/examples/1", obj(a=INTEGER | {"examples": [1, "2"]}), {}),
    ("required-not-listed", "/inputSchema/required/0", obj(["b"], a=STRING), {"description": "a, b"}),
    ("annotations", "/annotations", obj(), {"annotations": {"readOnlyHint": True, "destructiveHint": True}}),
]
REFUSED = [
    ("claude", "root-type", "/inputSchema", {"properties": {}}),
    ("claude", "root-union", "/inputSchema/oneOf", obj(a=STRING) | {"oneOf": [{"required": ["a"]}]}),
    ("openai", "root-value", "/inputSchema/not", obj(a=STRING) | {"not": {"required": ["a"]}}),
    ("openai", "root-properties", "/inputSchema", {"type": "object"}),
    ("openai", "array-items", A, obj(a={"type": "array", "prefixItems": [STRING]})),
    ("claude", "old-draft", f"{A}/items", obj(a={"type": "array", "items": [STRING]}) | DRAFT_7),
    ("claude", "parameter-name", "/inputSchema/properties/a[]", closed(STRING, "a[]")),
    ("gemini", "parameter-spelling", "/inputSchema/properties/a-b", obj(**{"a-b": STRING})),
    ("gemini", "unsupported-keyword", f"{A}/const", obj(a={"const": "x"})),
    ("claude-strict", "unsupported-keyword", f"{A}/minimum", closed(INTEGER | {"minimum": 1})),
    ("gemini", "unsupported-value", f"{A}/enum", obj(a=INTEGER | {"enum": [1]})),
    ("openai-strict", "unsupported-value", f"{A}/format", closed(STRING | {"format": "uri"})),
    ("gemini", "boolean-schema", A, obj(a=True)),
    ("openai-strict", "missing-type", A, closed({})),
    ("claude-strict", "open-object", "/inputSchema", obj(a=STRING)),
    ("openai-strict", "optional-property", A, closed(STRING) | {"required": []}),
    ("openai-strict", "beside-reference", A, closed({"$ref": "#", "description": "Again."})),
    ("claude-strict", "beside-union", A, closed(STRING | {"anyOf": [{"const": "x"}]})),
    ("claude-strict", "recursion", f"{A}/items/$ref", closed({"type": "array", "items": {"$ref": "#"}})),
    ("openai-strict", "too-large", "/inputSchema", closed({"enum": list(range(1001))})),
    ("openai", "reported-value", f"{A}/pattern", obj(a=STRING | {"pattern": r"^\P{Cc}+$"})),
    ("gemini", "reported-value", f"{A}/enum", obj(a=STRING | {"enum": ["x", ""]})),
    ("gemini", "reported-value", "/inputSchema/additionalProperties", closed(STRING)),
    ("gemini", "untyped-enum", A, obj(a={"enum": ["x"]})),
    ("gemini", "beside-any-of", A, obj(a={"anyOf": [STRING, INTEGER], "title": "A"})),
    (
        "openai-strict",
        "nested-reference",
        f"{A}/items/$ref",
        closed({"type": "array", "items": {"$ref": "#/properties/a"}}),
    ),
    ("ollama", "dropped-keyword", f"{A}/$ref", closed({"$ref": "#/$defs/A"}) | {"$defs": {"A": STRING}}),
    ("ollama", "dropped-keyword", f"{A}/maximum", closed(INTEGER | {"maximum": 3, "default": None})),
]


@pytest.mark.parametrize(("rule", "pointer", "schema", "fields"), GENERAL, ids=[case[0] for case in GENERAL])
def test_what_hurts_any_model_is_found_where_it_is(rule, pointer, schema, fields):
    tool = Catalog.read("s", [{"name": "t", "description": "Takes a.", "inputSchema": schema} | fields])
    [found] = findings_of(*tool.tools.values(), [])
    assert (found.rule, found.pointer, found.fix[-1]) == (rule, pointer, ".")


@pytest.mark.parametrize(("provider", "rule", "pointer", "schema"), REFUSED, ids=[c[1] for c in REFUSED])
def test_what_a_provider_refuses_is_found_where_it_is(provider, rule, pointer, schema):
    assert found_in(schema, provider) == [(rule, pointer)]


def test_every_rule_has_a_case_here_and_a_row_in_the_manual():
    assert {case[0] for case in GENERAL} == checks.RULES.keys()
    assert {case[1] for case in REFUSED} == refusals.RULES.keys()
    manual = "".join(
        (ROOT / "docs" / page).read_text("utf-8") for page in ("checks.md", "models.md", "providers.md")
    )
    assert [
        name for name in (*checks.RULES, *refusals.RULES, *CHANGES) if f"| `{name}` |" not in manual
    ] == []


@pytest.mark.parametrize("provider", [None, *PROVIDERS])
def test_a_good_tool_has_no_findings(provider):
    schema = obj(["a"], a=STRING) if provider == "gemini" else closed(STRING)
    assert found_in(schema, provider, description="Takes a: 👩‍💻, ❤️, می‌خواهم.") == []


def test_an_escaped_backslash_before_a_p_is_no_unicode_class():
    assert found_in(obj(a=STRING | {"pattern": r"^C:\\path"}), "openai") == []


def test_all_of_a_schemas_faults_are_reported():
    schema = obj(a={"type": "strin"}, b={"minimum": "1"}, c={"anyOf": [5, {"$ref": "#/nowhere"}]})
    schema["properties"]["d"] = {"$ref": "#/$defs/Bad"}
    assert sorted(pointer for _, pointer in found_in(schema | {"$defs": {"Bad": 5}})) == [
        "/inputSchema/$defs/Bad",
        "/inputSchema/properties/a/type",
        "/inputSchema/properties/b/minimum",
        "/inputSchema/properties/c/anyOf/0",
        "/inputSchema/properties/c/anyOf/1/$ref",
    ]


def listed(server, *names):
    tools = [{"name": name, "description": "Does it.", "inputSchema": obj()} for name in names]
    return Selection(Catalog.read(server, tools))


def test_names_are_judged_together():
    verdict = judge(
        [listed("s", "get_a", "getA", "b", "b", "c.d"), listed("z", "b")], [PROVIDERS["openai"]], None
    )
    assert [(finding.tool, finding.rule) for finding in verdict.findings] == [
        ("s.c.d", "tool-name"),
        ("s.b", "unusable-name"),
        ("s.getA", "name-clash"),
        ("z.b", "name-clash"),
    ]


def test_too_many_tools_and_tokens():
    verdict = judge([listed("s", *(f"t{n}" for n in range(129)))], [PROVIDERS["openai"]], 100)
    assert [finding.rule for finding in verdict.findings] == [
        "too-many-tools",
        "too-many-tokens",
        "many-tools",
    ]


def test_the_estimate_is_within_15_percent_of_o200k(github):
    texts = [
        "".join(counted_text(tool) for tool in session.catalogs[0].tools.values()),
        (ROOT / "docs" / "models.md").read_text("utf-8"),
        (ROOT / "tests" / "samples" / "snapshot-format-1.json").read_text("utf-8"),
    ]
    assert [estimated_tokens(text) for text in texts] == pytest.approx(o200k_tokens(texts), rel=0.15)
