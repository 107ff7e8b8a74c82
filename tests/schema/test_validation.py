"""No schema or value can hang the process that asks for a verdict."""

import json
import os
import signal
import threading

import pytest

from mcp_notebook import InvalidArguments, SchemaError, connect, tools
from mcp_notebook.errors import McpNotebookWarning
from mcp_notebook.schema import validation_process
from mcp_notebook.schema.inference import infer_schema
from mcp_notebook.schema.schema import Schema
from tests.support.tools import ROOT, STRING, catalog_of, module_of, obj


def ref(number, keyword="$ref"):
    return {keyword: f"#/$defs/d{number}"}


def chain(length, link):
    definitions = {f"d{n}": link(n + 1) for n in range(length)} | {f"d{length}": STRING}
    return obj(x=ref(0)) | {"$defs": definitions}


def wrapped(inner, times, around):
    for _ in range(times):
        inner = around(inner)
    return inner


def two_lists(number):
    items = {"type": "array", "items": ref(number)}
    return {"anyOf": [items, items | {"minItems": 1}]}


DIAMOND, DEEP_LIST = chain(45, two_lists), wrapped(1, 45, lambda inner: [inner])
EXPENSIVE = {
    "unions of lists": (DIAMOND, DEEP_LIST),
    "dynamic references": (chain(45, lambda n: {"anyOf": [ref(n, "$dynamicRef")] * 2}), 1),
    "unevaluated properties": (
        wrapped(obj(x=STRING), 28, lambda inner: {"allOf": [inner], "unevaluatedProperties": False}),
        1,
    ),
    "a pattern that backtracks": (obj(x={"pattern": "^(?!-)([a-z]+-?)+(?<!-)$"}), "a" * 60 + "!"),
}


@pytest.fixture(autouse=True)
def _impatient(monkeypatch):
    monkeypatch.setattr(validation_process, "SECONDS", 1.0)


def recorded(tmp_path, definition, result):
    """A tool that gives this result."""
    call = {"tool": "t", "arguments": {}, "result": {"content": [], "structuredContent": result}}
    snapshot = json.loads((ROOT / "tests/samples/snapshot-format-1.json").read_text())
    (tmp_path / "s.json").write_text(json.dumps(snapshot | {"tools": [definition], "calls": [call]}))
    connect("s", tmp_path / "s.json")
    return tools.s.t


@pytest.mark.parametrize("case", EXPENSIVE)
def test_arguments_get_a_refusal_in_time_and_the_next_check_works(case, tmp_path):
    schema, value = EXPENSIVE[case]
    with pytest.raises((InvalidArguments, SchemaError)):
        recorded(tmp_path, {"name": "t", "inputSchema": schema}, {})(x=value)
    assert [str(fault) for fault in Schema(DIAMOND).validation_issues({"x": 1})] == [
        "x: expected an array, got 1"
    ]


@pytest.mark.parametrize("case", EXPENSIVE)
def test_a_result_is_kept_whatever_becomes_of_its_check(case, tmp_path):
    schema, value = EXPENSIVE[case]
    tool = recorded(tmp_path, {"name": "t", "inputSchema": obj(), "outputSchema": schema}, {"x": value})
    with pytest.warns(McpNotebookWarning):
        assert tool().data == {"x": value}


def test_a_very_deep_result_is_kept(tmp_path):
    deep = wrapped(1, 600, lambda inner: {"x": inner})
    tool = recorded(tmp_path, {"name": "t", "inputSchema": obj(), "outputSchema": obj(x={"$ref": "#"})}, deep)
    with pytest.warns(McpNotebookWarning):
        result = tool()
    assert result.data == deep
    assert "x" in result._repr_html_()


def test_a_very_deep_value_gets_a_schema_that_it_fits():
    deep = wrapped(1, 600, lambda inner: {"x": [inner, 1]})
    schema = Schema(infer_schema([deep]))
    assert schema.validation_issues(wrapped(1, 40, lambda inner: {"x": [inner, 1]})) == []
    assert schema.validation_issues({"x": ["a"]})


def test_defaults_that_cannot_be_checked_do_not_hold_up_the_types():
    costly = {f"p{n}": ref(0) | {"default": DEEP_LIST} for n in range(300)}
    assert "p299?: " in module_of(catalog_of(DIAMOND | {"properties": costly})).declarations


def test_one_wrong_leaf_deep_in_a_recursive_union_is_named():
    branches = [
        obj(["op", "args"], op={"const": op}, args={"type": "array", "items": ref(0)})
        for op in ("and", "or", "not")
    ]
    schema = Schema(obj(x=ref(0)) | {"$defs": {"d0": {"anyOf": [*branches, STRING]}}})
    [fault] = schema.validation_issues({"x": wrapped(5, 25, lambda inner: {"op": "and", "args": [inner]})})
    assert fault.path == ("x", *("args", 0) * 25)


def test_an_interrupt_stops_a_check(monkeypatch, request):
    monkeypatch.setattr(validation_process, "SECONDS", 600.0)
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        Schema(EXPENSIVE["dynamic references"][0]).validation_issues({"x": 1})
    assert Schema(DIAMOND).validation_issues({}) == []
