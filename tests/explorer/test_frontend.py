"""The front end without a browser: its unit tests, its protocol, and values through its forms."""

import inspect
import json
import os
import random
import subprocess
import types
import typing

from deno import find_deno_bin
from typing_extensions import is_typeddict

from mcp_notebook.api.default import session
from mcp_notebook.explorer import protocol
from mcp_notebook.explorer.backend import Backend
from mcp_notebook.explorer.browsing import form_text
from mcp_notebook.explorer.playground import Playground
from mcp_notebook.targets.form import Form
from tests.support.rule_cases import CASES
from tests.support.strategies import SCHEMAS, VALUES, drawn, sample
from tests.support.tools import ROOT, numbered

FRONTEND = ROOT / "frontend"
_PLAIN = {str: "string", int: "number", float: "number", bool: "boolean", type(None): "null"}


def frontend_deno(command, *words, text=""):
    """With the packages that the bundle was made from, which Deno has cached."""
    done = subprocess.run(
        [find_deno_bin(), command, f"--config={ROOT / 'mcp_notebook/deno.json'}", "--frozen", *words],
        input=text,
        env=os.environ | {"NO_COLOR": "1", "DENO_NO_UPDATE_CHECK": "1"},
        capture_output=True,
        encoding="utf-8",
        timeout=150,
        check=False,
    )
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    return done.stdout


def test_its_unit_tests_pass():
    assert " 0 failed" in frontend_deno("test", "--no-check", str(FRONTEND / "tests"))


def typescript_for(hint):
    origin, parts = typing.get_origin(hint), typing.get_args(hint)
    if is_typeddict(hint):
        return members(typing.get_type_hints(hint), hint.__optional_keys__)
    if origin is typing.Literal:
        return " | ".join(map(json.dumps, parts))
    inner = list(map(typescript_for, parts))
    if origin in (typing.Union, types.UnionType):
        return " | ".join(inner)
    if origin:
        return {list: "Array<{}>", tuple: "[{}]", dict: "Record<{}>"}[origin].format(", ".join(inner))
    return "unknown" if hint in (object, typing.Any) else _PLAIN[hint]


def members(hints, optional=()):
    lines = [f"{name}{'?' * (name in optional)}: {typescript_for(hint)}" for name, hint in hints.items()]
    return f"{{ {'; '.join(lines)} }}" if lines else "Record<string, never>"


def test_the_browser_and_the_kernel_declare_the_same_protocol(tmp_path):
    backend = Backend(session, Playground(session.types, "%%mcp_types", "type: object"), print)
    named = {"Opening": protocol.Opening, "Request": protocol.Request, "Message": protocol.Message}
    pairs = {f"P.{name}": typescript_for(hint) for name, hint in (named | {"Form": Form}).items()}
    pairs["keyof P.Methods"] = " | ".join(map(json.dumps, backend.methods))
    for name, handler in backend.methods.items():
        hints = typing.get_type_hints(handler)
        parameters = {each: hints[each] for each in inspect.signature(handler).parameters}
        pairs[f'P.Methods["{name}"]'] = f"[{members(parameters)}, {typescript_for(hints['return'])}]"
    lines = [
        f'import type * as P from "{(FRONTEND / "protocol.ts").as_uri()}";',
        "type Probe<A> = <T>() => T extends A ? 1 : 2;",
        "type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends Probe<B> ? true : false;",
        *(f"true satisfies Same<{ours}, {theirs}>;" for ours, theirs in pairs.items()),
    ]
    (tmp_path / "same.ts").write_text("\n".join(lines))
    frontend_deno("check", str(tmp_path / "same.ts"))


def form_faults(cases):
    """For pairs of a schema and values: each value that comes out changed, or is valid and needs JSON."""
    asked = [(form_text(schema), list(map(json.dumps, values))) for schema, values in cases]
    found = json.loads(frontend_deno("run", str(FRONTEND / "tests/round_trip.ts"), text=json.dumps(asked)))
    faults = []
    for (schema, values), readings in zip(cases, found, strict=True):
        for value, (text, needs_json) in zip(values, readings, strict=True):
            if not text or json.dumps(json.loads(text), sort_keys=True) != json.dumps(value, sort_keys=True):
                faults.append(("changed", schema.document, value))
            elif needs_json and not schema.validation_issues(value):
                faults.append(("no controls", schema.document, value))
    return faults


def test_each_rules_values_have_real_controls_and_come_out_unchanged():
    # These rules' values are valid, but are not what the schema's author described.
    undescribed = ("sibling-property", "untyped")
    cases = [(schema, good) for rule, schema, good, _ in CASES if rule not in undescribed]
    tools = numbered([schema for schema, _ in cases]).tools.values()
    assert form_faults([(tool.input, good) for tool, (_, good) in zip(tools, cases, strict=True)]) == []


def test_any_value_comes_out_of_any_form_unchanged():
    rng, schemas = random.Random(1), drawn(SCHEMAS)
    awkward = [1.0, 10**20 + 1, 6.022e23, " a\r\n", {"": 1, " ": 2, "__proto__": {"toString": 3}}]
    values = [{"value": value} for value in drawn(VALUES) + awkward * 20]
    cases = [
        (tool.input, [*(sample(rng, schema, schema) for _ in range(10)), *rng.sample(values, 10)])
        for schema, tool in zip(schemas, numbered(schemas).tools.values(), strict=True)
        if tool.input
    ]
    assert len(cases) > 100
    assert [fault for fault in form_faults(cases) if fault[0] == "changed"] == []


def test_variants_that_differ_only_deep_inside_are_told_apart():
    point = {"type": "array", "items": {"type": "number"}}
    line = {"type": "array", "items": point}
    polygon = {"type": "array", "items": line}
    schema = {"type": "object", "properties": {"geometry": {"anyOf": [point, line, polygon]}}}
    [tool] = numbered([schema]).tools.values()
    assert form_faults([(tool.input, [{"geometry": [[1.5]]}, {"geometry": [[[1.5]]]}])]) == []
