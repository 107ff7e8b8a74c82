"""Generated modules in a Node project, with no Python in the path of a call."""

import json
import subprocess

import pytest

from mcp_notebook.catalog.catalog import Catalog
from tests.support.results import texts, wrapped
from tests.support.rule_cases import CASES
from tests.support.tools import NODE_MODULES, cli, everything, exported, node_program, numbered, unruly

IMPORTS = {
    1: ("@modelcontextprotocol/sdk/client/index.js", "@modelcontextprotocol/sdk/client/stdio.js"),
    2: ("@modelcontextprotocol/client", "@modelcontextprotocol/client/stdio"),
}
CONNECT = """
import { Client } from "CLIENT";
import { StdioClientTransport } from "TRANSPORT";

const [command, ...args] = SERVER as [string, ...string[]];
const client = new Client({ name: "test", version: "1" });
await client.connect(new StdioClientTransport({ command, args, stderr: "ignore" }));
"""
SCRIPT = """
import { createTools, ToolCallError } from "./tools.js";

const { all } = createTools({ all: client });
const failure = (error: unknown) => error instanceof ToolCallError ? error.tool : String(error);
const slow = { duration: 30, steps: 1 };

const humidity: number = (await all.getStructuredContent({ location: "Chicago" })).humidity;
console.log(JSON.stringify({
  humidity: typeof humidity,
  text: await all.getSum({ a: 1, b: 2 }),
  media: (await all.getTinyImage() as { type: string }[]).map((block) => block.type),
  // @ts-expect-error: the server has no such city
  refused: await all.getStructuredContent({ location: "Oslo" }).catch(failure),
  notANumber: await all.getSum({ a: NaN, b: 2 }).catch(failure),
  late: await all.triggerLongRunningOperation(slow, { timeout: 50 }).catch(failure),
  aborted: await all.triggerLongRunningOperation(slow, { signal: AbortSignal.timeout(50) }).catch(failure),
}));
await client.close();
"""
VALUES_SCRIPT = """
import { createTools } from "./tools.js";

const { u } = createTools({ u: client });
console.warn = console.log;

console.log(await u.echo({ set: new Set([1]), map: new Map([["a", 2n]]) }));
console.log(await u.echo({ id: 2n ** 53n + 1n }).catch(String));
console.log(await u.echo({ later: Promise.resolve(1) }).catch(String));
const content = [{ type: "text", text: '{"id": 9007199254740993}' }];
const structuredContent = { id: 2 ** 53 }; // as the SDK reads that integer
console.log(await u.verbatim({ result: { content } }));
console.log(await u.verbatim({ result: { content, structuredContent } }));
console.log(await u.verbatim({ result: { content: [], structuredContent } }));
await client.close();
"""


SENT = [
    *(
        texts(text)
        for text in ("3.10", "52e8371", "42", "3.0", "-0.0", "1e-05", "0.00001", "42\n", "NaN", "null")
    ),
    texts('{"sd": NaN, "word": "NaN", "low": -Infinity}'),
    texts('{"a": 1}', '{"a": 2}'),
    texts("1", "found"),
    wrapped('{"a": [1]}'),
    wrapped("3"),
    wrapped([1, 2]),
    texts("note", structuredContent={"content": "note"}),
    texts("other", structuredContent={"content": "note"}),
]
DECODING_SCRIPT = f"""
import {{ createTools }} from "./tools.js";

for (const result of {json.dumps([each.raw for each in SENT])}) {{
  console.log(JSON.stringify(await createTools({{ u: client }}).u.verbatim({{ result }})));
}}
await client.close();
"""


def run(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=150, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def tsc(tmp_path):
    """Runs the compiler in a project that is fresh from `tsc --init`."""
    command = node_program("typescript/bin/tsc")
    (tmp_path / "node_modules").symlink_to(NODE_MODULES)
    (tmp_path / "package.json").write_text('{"type": "module"}')
    run(tmp_path, *command, "--init")
    return lambda *options: run(tmp_path, *command, *options)


@pytest.fixture
def printed_by_each_major(tsc, tmp_path):
    def printed(script, name, server):
        assert cli("types", "--sdk", "--name", name, "-o", tmp_path / "tools.ts", "--", *server).stderr == ""
        for major, (client, transport) in IMPORTS.items():
            connect = CONNECT.replace("CLIENT", client).replace("TRANSPORT", transport)
            (tmp_path / f"main{major}.ts").write_text(connect.replace("SERVER", json.dumps(server)) + script)
        tsc()
        return [run(tmp_path, "node", f"main{major}.js") for major in IMPORTS]

    return printed


def test_the_sdk_module_calls_a_real_server_through_either_major(printed_by_each_major):
    for got in map(json.loads, printed_by_each_major(SCRIPT, "all", everything())):
        assert "timed out" in got.pop("late")
        assert "aborted" in got.pop("aborted")
        assert got == {
            "humidity": "number",
            "text": "The sum of 1 and 2 is 3.",
            "media": ["text", "image", "text"],
            "refused": "get-structured-content",
            "notANumber": "TypeError: get-sum was not called. a: NaN cannot be sent as JSON.",
        }


def test_the_sdk_module_changes_no_value_in_silence(printed_by_each_major):
    for printed in printed_by_each_major(VALUES_SCRIPT, "u", unruly()):
        assert printed.splitlines() == [
            "{ set: [ 1 ], map: { a: 2 } }",
            "TypeError: echo was not called. id: 9007199254740993 is too large for the SDK to send.",
            "TypeError: echo was not called. later: it is a promise. Await it, or use Promise.all.",
            "{ id: 9007199254740993n }",
            "{ id: 9007199254740993n }",
            "verbatim gave a number past 2^53, which the SDK may have rounded.",
            "{ id: 9007199254740992 }",
        ]


def test_the_sdk_module_reads_a_result_as_python_does(printed_by_each_major):
    expected = [json.loads(json.dumps(each.value), parse_constant=lambda _: None) for each in SENT]
    for printed in printed_by_each_major(DECODING_SCRIPT, "u", unruly()):
        assert list(map(json.loads, printed.splitlines())) == expected


def test_every_form_compiles_in_a_fresh_project(tsc, tmp_path):
    catalogs = [numbered(case[1] for case in CASES), Catalog.read("empty", [])]
    for form in ("typescript", "client", "sdk", "compact"):
        (tmp_path / f"{form}.ts").write_text(exported(form, *catalogs), encoding="utf-8")
    assert tsc("--noEmit", "--noPropertyAccessFromIndexSignature") == ""
    assert tsc("--noEmit", "--noPropertyAccessFromIndexSignature", "--types", "node", "--lib", "esnext") == ""
