import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import pytest

from mcp_notebook import connect, disconnect, log, start_gateway, tool, tools
from mcp_notebook.api.default import session
from mcp_notebook.gateway.gateway import Gateway
from mcp_notebook.targets.typescript.worker_process import WORKER
from tests.support.tools import cli, deno, eventually, everything, node_program, unruly


@pytest.fixture
def gateway(github):
    gateway = start_gateway()
    yield gateway
    gateway.stop()


@pytest.fixture
def http(gateway):
    with httpx2.Client(base_url=gateway.url, trust_env=False, timeout=60) as client:
        yield client


def test_the_module_is_served_as_typescript_without_the_secret(gateway, http):
    reply = http.get("/runtime/tools.ts")
    assert reply.headers["content-type"] == "application/typescript"
    assert '"/tools/github__create_issue?properties=camel"' in reply.text
    assert "import " not in reply.text
    assert urlsplit(gateway.url).path[1:] not in reply.text + repr(gateway)
    assert "export declare const tools" in http.get("/runtime/tools.d.ts").text


def test_filters_give_a_server_or_one_tool(http):
    connect("u", unruly())
    everything_, server, one = (
        http.get(f"/runtime/tools.ts{q}").text
        for q in ("", "?server=github", "?server=github&tool=createIssue")
    )
    assert ("UEchoParams" in everything_, "UEchoParams" in server) == (True, False)
    assert ("GithubGetIssueParams" in server, "GithubGetIssueParams" in one) == (True, False)
    assert "GithubMilestone" in one


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("tool=*Issue", ["close_issue", "create_issue", "get_issue"]),
        ("server=github&tool=get_*&tool=listIssues", ["get_comments", "get_issue", "list_issues"]),
        ("tool=github.getI*&tool=u.echo", ["get_issue", "echo"]),
        ("tool=echo", ["echo"]),
        ("server=u&server=github&tool=echo", ["echo"]),
        ("q=create+an+issue&limit=1", ["create_issue"]),
        ("q=charts", ["chart_labels"]),
        ("q=charts&server=u", []),
        ("q=zebra", []),
    ],
)
def test_tools_are_found_by_patterns_and_by_words(http, query, names):
    connect("u", unruly())
    assert sorted(each["tool"] for each in http.get(f"/tools?{query}").json()) == sorted(names)
    assert len(http.get(f"/openapi.json?{query}").json()["paths"]) == len(names)


def test_the_best_match_comes_first(http):
    assert [each["tool"] for each in http.get("/tools?q=list issues").json()][:1] == ["list_issues"]
    assert http.get("/tools?q=list&limit=few").status_code == 400


@pytest.mark.parametrize(
    ("query", "name"), [("server=gitlab", "gitlab"), ("server=github&tool=nope", "nope"), ("tool=z*", "z*")]
)
def test_an_unknown_name_in_a_filter_is_a_404_that_names_it(http, query, name):
    reply = http.get(f"/runtime/tools.ts?{query}")
    assert reply.status_code == 404
    assert name in reply.json()["error"]["message"]


def test_with_no_servers_the_module_is_empty(http):
    disconnect()
    assert http.get("/runtime/tools.ts").text.endswith("export const tools = {};\n")


def test_health_servers_and_tools(http):
    assert http.get("/health").json() == {"status": "ok"}
    assert http.get("/servers").json() == [{"name": "github", "state": "connected", "tools": 7}]
    assert http.get("/tools").json()[0]["path"] == "/tools/github__create_issue"


def test_types_are_ready_at_the_start_cached_on_a_miss_and_dropped_at_the_end(gateway, http, monkeypatch):
    requests, generate = [], WORKER.request
    monkeypatch.setattr(WORKER, "request", lambda *given: requests.append(given) or generate(*given))
    http.get("/runtime/tools.ts")
    assert requests == []
    for _ in range(2):
        http.get("/runtime/tools.ts?server=github&tool=getIssue")
    assert len(requests) == 1
    gateway.stop()
    gateway.module()
    assert len(requests) == 2


def test_the_module_follows_a_tool_change_and_a_reconnect(http):
    connect("u", unruly())
    first = http.get("/runtime/tools.ts")
    unchanged = {"if-none-match": first.headers["etag"]}
    assert http.get("/runtime/tools.ts", headers=unchanged).status_code == 304
    tools.u.grow()
    assert "grownTool" in http.get("/runtime/tools.ts", headers=unchanged).text
    assert http.post("/tools/u__die").json()["error"]["kind"] == "ConnectionLost"
    tools.u.echo()
    assert http.get("/runtime/tools.ts").text == first.text


def test_a_plain_post_uses_wire_names_and_the_client_camel_case(http):
    assert http.post("/tools/github__get_issue", json={"issue_number": 1}).json()["comment_count"] == 2
    assert (
        http.post("/tools/github__get_issue?properties=camel", json={"issueNumber": 1}).json()["commentCount"]
        == 2
    )
    assert [call["outcome"] for call in log()] == ["ok", "ok"]


def test_a_result_with_an_image_is_its_blocks(http):
    assert [block["type"] for block in http.post("/tools/github__chart_labels").json()] == ["image", "text"]


@pytest.mark.parametrize(
    ("name", "body", "status", "kind"),
    [
        ("github__create_issue", '{"title": 1}', 400, "InvalidArguments"),
        ("github__create_issue", "{", 400, "InvalidArguments"),
        ("github__get_issue", '{"issue_number": 99}', 409, "ToolError"),
        ("github__nope", "{}", 404, "UnknownName"),
        ("u__hang", "{}", 504, "CallTimeout"),
    ],
)
def test_a_failure_has_its_kind_and_tool(http, name, body, status, kind):
    if name == "u__hang":
        connect("u", unruly(), timeout=3)
    reply = http.post(f"/tools/{name}", content=body)
    error = reply.json()["error"]
    assert (reply.status_code, error["kind"], error["tool"], set(error)) == (
        status,
        kind,
        name,
        {"kind", "message", "tool", "details"},
    )


def test_names_with_underscores_dots_and_slashes_route(http):
    for server, name in (("a", "b__c"), ("a__b", "c"), ("a__b", "d"), ("x/y.z", "p/q.r")):
        tool(server=server, name=name)(lambda said=f"{server} {name}": said)
    paths = {f"{each['server']} {each['tool']}": each["path"] for each in http.get("/tools").json()[7:]}
    assert [http.post(path).json() for path in paths.values()] == list(paths)
    assert [http.post(f"/tools/{name}").json() for name in ("a__b__d", "x/y.z__p/q.r")] == [
        "a__b d",
        "x/y.z p/q.r",
    ]


def test_a_call_is_cancelled_when_its_caller_goes(http):
    connect("u", unruly())
    with pytest.raises(httpx2.ReadTimeout):
        http.post("/tools/u__hang", timeout=1)
    eventually(lambda: tools.u.cancelled().data == 1)


def test_nothing_is_answered_without_the_secret_or_to_a_stranger(gateway, http):
    origin = gateway.url.rpartition("/")[0]
    replies = [
        http.get(f"{origin}/health"),
        http.get(f"{origin}/{'0' * 32}/health"),
        http.post(f"{origin}/tools/github__list_issues"),
        http.get("/health", headers={"host": "elsewhere.example"}),
        http.post("/tools/github__list_issues", headers={"origin": "https://elsewhere.example"}),
    ]
    assert [reply.status_code for reply in replies] == [403] * 5
    assert (urlsplit(gateway.url).hostname, list(log())) == ("127.0.0.1", [])


def test_a_body_past_the_limit_is_refused(http):
    assert http.post("/tools/github__create_issue", content=b" " * 16_000_001).status_code == 413


@pytest.mark.parametrize(("path", "status"), [("/tools/github__create_issue", 413), ("/nowhere", 404)])
def test_a_caller_that_sends_it_all_before_it_reads_gets_the_refusal(gateway, path, status):
    url = urlsplit(gateway.url)
    with closing(HTTPConnection(url.netloc, timeout=60)) as caller:
        caller.request("POST", url.path + path, b" " * 40_000_000, {"Connection": "close"})
        assert caller.getresponse().status == status


def test_fifty_callers_at_once_each_get_their_own_answer(http):
    def create(number):
        return http.post("/tools/github__create_issue", json={"title": str(number)}).json()["title"]

    with ThreadPoolExecutor(50) as pool:
        assert list(pool.map(create, range(50))) == [str(number) for number in range(50)]


def test_a_stopped_gateway_no_longer_listens(gateway):
    gateway.stop()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", urlsplit(gateway.url).port), timeout=5)


PROGRAM = """
import { tools, ToolCallError } from "toolscript";
const issue = await tools.github.createIssue({ title: "a", milestone: { title: "v2", dueOn: "May" } });
const due: string | null | undefined = issue.milestone?.dueOn;
console.log(due, (await tools.github.listIssues()).totalCount);
await tools.github.getIssue({ issueNumber: 99 }).catch((error: unknown) => {
  if (error instanceof ToolCallError) console.log(error.kind, error.tool, error.status, !!error.details);
});
const signal = AbortSignal.timeout(200);
await tools.github.rebuildIndex({ seconds: 20 }, { signal }).catch((error) => console.log(error.name));
"""
PRINTED = "May 4\nToolError github__get_issue 409 true\nTimeoutError\n"


def test_plain_deno_calls_with_types_and_refuses_a_wrong_argument(gateway, tmp_path):
    connect("everything", everything())
    weather = 'const w = await tools.everything.getStructuredContent({ location: "Chicago" });'
    (tmp_path / "right.ts").write_text(f"{PROGRAM}{weather}console.log(typeof w.temperature.toFixed());")
    (tmp_path / "wrong.ts").write_text(
        'import { tools } from "toolscript"; tools.everything.getSum({ a: "1", b: 2 });'
    )
    (tmp_path / "map.json").write_text(
        json.dumps({"imports": {"toolscript": f"{gateway.url}/runtime/tools.ts"}})
    )
    flags = ["run", "--check", "--import-map=map.json", "--allow-import=127.0.0.1", "--allow-net=127.0.0.1"]
    env = {"TOOLSCRIPT_GATEWAY_URL": gateway.url}
    assert deno(*flags, "right.ts", cwd=tmp_path, env=env).stdout == f"{PRINTED}string\n"
    assert "TS2322" in deno(*flags, "wrong.ts", cwd=tmp_path, env=env).stderr


def test_the_client_written_to_a_file_runs_on_node(gateway, tmp_path):
    cli("types", "--demo", "--name", "github", "--client", "-o", tmp_path / "tools.mts")
    (tmp_path / "main.mts").write_text(PROGRAM.replace("toolscript", "./tools.mjs"))
    compile_ = [
        *node_program("typescript/bin/tsc"),
        "--strict",
        "--module",
        "nodenext",
        "--target",
        "es2022",
        "main.mts",
    ]
    options = {"cwd": tmp_path, "capture_output": True, "text": True, "timeout": 100}
    assert subprocess.run(compile_, **options, check=False).stdout == ""
    env = os.environ | {"TOOLSCRIPT_GATEWAY_URL": gateway.url}
    assert subprocess.run(["node", "main.mjs"], env=env, **options, check=False).stdout == PRINTED


def test_schemathesis_finds_no_departure_from_the_document(gateway, tmp_path):
    command = [
        Path(sys.executable).with_name("schemathesis"),
        "run",
        f"{gateway.url}/openapi.json",
        "--url",
        gateway.url,
    ]
    # rebuild_index sleeps for as long as it is asked to.
    options = [
        "--checks=all",
        "--max-examples=20",
        "--seed=1",
        "--generation-database=none",
        "--exclude-path-regex=rebuild",
    ]
    done = subprocess.run(
        [*command, *options], cwd=tmp_path, capture_output=True, text=True, timeout=170, check=False
    )
    assert done.returncode == 0, done.stdout[-4000:]
    assert len(log()) > 100


def test_a_gateway_for_some_tools_neither_lists_nor_calls_the_others(github):
    gateway = Gateway(session, selectors=["github.getIssue"])
    with httpx2.Client(base_url=gateway.url, trust_env=False, timeout=60) as http:
        assert [each["tool"] for each in http.get("/tools?tool=*").json()] == ["get_issue"]
        assert "listIssues" not in http.get("/runtime/tools.ts").text
        assert http.post("/tools/github__list_issues").status_code == 404
        assert http.post("/tools/github__get_issue", json={"issue_number": 1}).status_code == 200
    gateway.stop()
