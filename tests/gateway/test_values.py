"""What happens to values on their way through TypeScript."""

import math

import httpx2
import pytest

from mcp_notebook import (
    GenerationError,
    connect,
    declarations,
    log,
    run_typescript,
    start_gateway,
    tool,
    tools,
)
from tests.support.tools import cli

ID = 1234567890123456789


@pytest.fixture
def removed():
    ids = []

    @tool
    def latest() -> dict[str, int]:
        return {"id": ID}

    @tool
    def remove(id: int, weight: float = 0) -> float:
        ids.append(id)
        return weight

    return ids


def test_run_typescript_takes_inputs_and_returns_the_default_export(github, capsys):
    code = (
        "console.log('hello');\nexport default (await tools.github.getIssue({ issueNumber })).commentCount;"
    )
    assert run_typescript(code, issueNumber=1) == 2
    assert capsys.readouterr().out == "hello\n"
    assert run_typescript(code="1;") is None


@pytest.mark.parametrize("code", ["\nconst a: string = 1;", "\nconst a = {", "\nnope();"])
def test_its_errors_count_lines_from_one(code):
    with pytest.raises(GenerationError, match=r"nothing ran\.\nline 2: "):
        run_typescript(code)


def test_a_big_integer_stays_exact_on_every_way(removed):
    code = """
        const row = await tools.local.latest();
        await tools.local.remove({ id: row.id });
        await tools.local.remove({ id: given });
        export default [row.id, `${given}`, JSON.stringify(row), text];
    """
    text = f'"{ID}" \\" {ID}'
    assert run_typescript(code, given=-ID, text=text) == [ID, str(-ID), f'{{"id":{ID}}}', text]
    assert removed == [ID, -ID]


def test_a_number_that_was_rounded_addresses_no_record(removed):
    with pytest.raises(GenerationError, match="was not called") as refusal:
        run_typescript(f"await tools.local.remove({{ id: {ID} }});")
    assert "may have been rounded" in str(refusal.value)
    assert str(refusal.value).endswith("a bigint\n    at line 1")
    with pytest.raises(GenerationError, match="arrives as a bigint"):
        run_typescript("(await tools.local.latest()).id + 1;")
    assert removed == []
    assert run_typescript("export default await tools.local.remove({ id: 1, weight: 6e18 });") == 6e18


def test_what_python_has_a_match_for_is_kept():
    code = """export default {
        map: new Map([["a", new Set([1, 2])]]), bytes: new Uint8Array([7]), gone: undefined,
        when: new Date(0), error: new RangeError("far"), far: -Infinity, point: new (class { x = 1 })(),
    };"""
    assert run_typescript(code) == {
        "map": {"a": [1, 2]},
        "bytes": [7],
        "when": "1970-01-01T00:00:00.000Z",
        "error": {"name": "RangeError", "message": "far"},
        "far": -math.inf,
        "point": {"x": 1},
    }
    assert run_typescript("export default Promise.resolve(1);") == 1


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("[1].map(async (n) => n)", "export[0]: it is a promise. Await it"),
        ("{ f() {} }", "export.f: a function cannot be sent"),
        ("new Map([[1, 2]])", "keys must be strings"),
        ("{ keys: new Map().keys() }", "export.keys: it is an iterator"),
        ("/a/", "a RegExp cannot be sent"),
        ("new Date('soon')", "invalid date"),
        ("((a: unknown[]) => (a.push(a), a))([])", "contains itself"),
    ],
)
def test_anything_else_is_refused_with_its_place(value, cause):
    with pytest.raises(GenerationError) as refusal:
        run_typescript(f"export default {value};")
    assert cause in str(refusal.value)


def test_an_argument_that_would_be_lost_is_not_sent(removed):
    code = "export default await tools.local.remove({ id: VALUE as any }).catch((e) => [e.kind, e.message]);"
    assert run_typescript(code.replace("VALUE", "NaN")) == [
        "InvalidArguments",
        "id: NaN cannot be sent as JSON.",
    ]
    assert "id: it is a promise" in run_typescript(code.replace("VALUE", "Promise.resolve(1)"))[1]
    assert removed == []


UNTYPED = """
import json
from mcp.server.mcpserver import MCPServer

server = MCPServer("people")

@server.tool(structured_output=False)
def person(id: int):
    return json.dumps({"full_name": "Ada" if id == 1 else None})

@server.tool()
def as_text() -> str:
    return json.dumps([{"full_name": "Ada"}])

server.run()
"""


@pytest.fixture
def people(tmp_path):
    (file := tmp_path / "people.py").write_text(UNTYPED)
    return str(file)


def test_with_infer_values_match_the_types_and_without_it_nothing_changes(kernel, people):
    kernel.run(f"%mcp_connect people {people}")
    typed = """const [one, [other]] = [await tools.people.person({ id: 1 }), await tools.people.asText()];
        console.log(one.fullName, other.fullName);"""
    early = kernel.attempt(f"%%mcp_ts --infer\n{typed}")
    assert ("no results to go by" in early.text, "unknown" in early.error) == (True, True)
    kernel.run("tools.people.person(id=1), tools.people.as_text()")
    assert kernel.run(f"%%mcp_ts --infer\n{typed}").text == "Ada Ada"
    plain = kernel.run("%%mcp_ts\nconsole.log(await tools.people.person({ id: 1 }));")
    assert plain.text == '{ full_name: "Ada" }'

    other = "%%mcp_ts --infer\nfor (const id of [2, 3]) await tools.people.person({ id });"
    assert kernel.run(other).text.count("does not fit the type inferred from earlier ones: full_name") == 1
    widened = kernel.attempt("%%mcp_ts --infer\n(await tools.people.person({ id: 1 })).fullName.length;")
    assert "possibly 'null'" in widened.error


def test_a_type_that_is_shown_for_copying_fits_what_arrives_without_infer(people):
    connect("people", people)
    tools.people.person(id=1)
    copied = declarations("people.person", infer=True).partition("export declare const tools")[0]
    call = "export default (await tools.people.person({ id: 1 }) as PeoplePersonResult).full_name;"
    assert run_typescript(copied + call) == "Ada"


def test_a_gateway_changes_a_result_only_once_it_has_served_the_type(people):
    connect("people", people)
    gateway = start_gateway(infer=True)
    with httpx2.Client(base_url=gateway.url, trust_env=False, timeout=60) as http:

        def person(query=""):
            return http.post(f"/tools/people__person?properties=camel{query}", json={"id": 1}).json()

        assert [person(), person()] == [{"full_name": "Ada"}] * 2
        assert "fullName: string" in http.get("/runtime/tools.ts").text
        assert [person(), person("&infer=false")] == [{"fullName": "Ada"}, {"full_name": "Ada"}]
    gateway.stop()
    assert len(log()) == 4


def test_run_infers_from_a_snapshot(people, tmp_path):
    connect("people", people, record=tmp_path / "people.json")
    tools.people.person(id=1)
    (script := tmp_path / "name.ts").write_text(
        "console.log((await tools.people.person({ id: 1 })).fullName);"
    )
    assert cli("run", script, tmp_path / "people.json", "--infer").stdout == "Ada\n"


def test_a_script_is_the_main_module_and_what_it_imports_is_not(tmp_path):
    (tmp_path / "lib.ts").write_text("console.log(import.meta.main);")
    (tmp_path / "job.ts").write_text(
        '#!/usr/bin/env deno\nimport "./lib.ts";\nconsole.log(import.meta.main);\nthrow 1;'
    )
    assert cli("run", tmp_path / "job.ts", "--demo").stdout.split() == ["false", "true"]
    assert run_typescript("export default import.meta.main") is True


def test_the_logs_typescript_makes_the_same_call(kernel):
    kernel.run(
        "import mcp_notebook\nseen = []\n"
        "@mcp_notebook.tool\ndef keep(id: int, by: dict[str, list[float]]): seen.append((id, by))\n"
        f"tools.local.keep(id={ID}, by={{'__proto__': [1.5], 'none': []}})"
    )
    shown = kernel.run("%mcp_log --last 1 --messages").text
    kernel.run(shown[shown.index("%%mcp_ts") : shown.index("console.log(result);")])
    assert kernel.run("len(seen), seen[0] == seen[1]").text == "(2, True)"
