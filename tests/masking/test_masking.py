import json
import shlex
import subprocess
import sys

import nbformat
import pytest
from IPython.lib.pretty import pretty
from nbclient import NotebookClient

from mcp_notebook import InvalidArguments, connect, declarations, disconnect, log, masking, servers, tools
from mcp_notebook.client.request_context import Elicitation
from mcp_notebook.session.elicitation import ElicitationPrompt
from tests.support.http_servers import unruly_http
from tests.support.tools import STRING, catalog_of, cli, exported, obj, unruly

TOKEN = "shp_4Fq9Zk2Lm8Xv6Tb1Nc7Rd3Hs5Jw0Ye2Ua9Pg"

LOGGING_SERVER = """
import logging, os, sys

if sys.argv[1] == "fastmcp":
    from fastmcp import FastMCP as Server
    from fastmcp.utilities.logging import get_logger
else:
    from mcp.server.mcpserver import MCPServer as Server
    get_logger = logging.getLogger

server, token = Server("shop"), os.environ["SHOP_TOKEN"]

@server.tool()
def buy() -> str:
    get_logger("shop").error(f"Refused: https://shop.example/orders?access_token={token}")
    raise ValueError(f"Bad credentials {token}")

@server.tool()
def die() -> str:
    get_logger("shop").error(f"Giving up: https://shop.example/orders?access_token={token}")
    os._exit(1)

die() if "log" in sys.argv else server.run()
"""


def executed(cells, folder):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    NotebookClient(
        notebook, timeout=90, allow_errors=True, resources={"metadata": {"path": folder}}
    ).execute()
    return notebook


def errors_in(notebook):
    return [out.ename for cell in notebook.cells for out in cell.outputs if out.output_type == "error"]


@pytest.mark.parametrize("sdk", ["mcp", "fastmcp"])
def test_a_token_that_a_real_logger_folds_is_not_saved_in_the_notebook(sdk, tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", TOKEN)
    (tmp_path / "shop.py").write_text(LOGGING_SERVER)
    command = [sys.executable, "shop.py", sdk]
    cells = [
        "%load_ext mcp_notebook",
        f"%mcp_connect shop --env SHOP_TOKEN {shlex.join(command)}",
        "tools.shop.buy()",
        "%mcp_types",
        "%mcp_log --messages",
        "tools.shop.die()",
        "%mcp_log",
        "from mcp_notebook import servers\nprint(servers['shop'].stderr)",
    ]
    notebook = executed(cells, tmp_path)
    stored = nbformat.writes(notebook)
    assert errors_in(notebook) == ["ToolError", "ConnectionLost"]
    assert all(trace in stored for trace in ("Refused:", "Giving up:", "widget-state"))
    assert [TOKEN[at : at + 12] for at in range(29) if TOKEN[at : at + 12] in stored] == []
    logged = subprocess.run(
        [*command, "log"], cwd=tmp_path, capture_output=True, text=True, timeout=60, check=False
    ).stderr
    assert "Giving up" in logged
    assert TOKEN not in logged, "the logger no longer folds it"


def test_a_saved_notebook_holds_no_trace_of_its_tokens(tmp_path, monkeypatch):
    monkeypatch.setenv("HEADER_VALUE", "sesame-in-a-header")
    monkeypatch.setenv("OTHER_KEY", "sesame-in-a-variable")
    (tmp_path / ".env").write_text("API_TOKEN=sesame-in-a-file\n")
    with unruly_http("old") as server:
        server.unruly.tools[0]["description"] = "Called with sesame-in-a-header."
        cells = [
            "%load_ext mcp_notebook\nimport os",
            f'%mcp_connect web {server.url} --header "Authorization: Bearer ${{HEADER_VALUE}}"',
            f"%mcp_connect u --env-file .env --env OTHER_KEY {shlex.join(unruly())}",
            "tools.u.env()",
            "tools.u.complain()",
            "tools.web.echo(said=os.environ['HEADER_VALUE'])",
            "tools.web.echo",
            "%mcp_types",
            "%%mcp_ts\nconsole.log(await tools.u.env());",
            "%mcp_call u.env --format json",
            "%mcp_log --messages",
            "%mcp_save u saved.json --calls",
            "tools.u.die()",
        ]
        notebook = executed(cells, tmp_path)
    stored = nbformat.writes(notebook) + (tmp_path / "saved.json").read_text()
    assert errors_in(notebook) == ["ConnectionLost"]
    assert "sesame" not in stored
    assert all(
        trace in stored
        for trace in (
            "[stderr] token is ***",
            "[log] warning: disk is full",
            "Called with ***",
            "widget-state",
        )
    )


@pytest.mark.parametrize("form", ["typescript", "client", "sdk", "compact", "python"])
def test_masking_changes_only_the_comments_of_generated_code(form):
    def written(said):
        text = f'{said}/ }}; run(); /* {said}""" \\{said}'
        inner = obj(a=STRING | {"default": text}) | {"description": text}
        return exported(form, catalog_of(obj(x=inner), description=text))

    expected = written("***")  # which is escaped as any other text is
    masking.add_secret("tok_0123456789")
    assert written("tok_0123456789") == expected


def test_a_password_that_is_also_a_name_leaves_the_name_alone(tmp_path):
    definition = {"name": "postgres_query", "inputSchema": obj(postgres={"enum": ["postgres", "mysql"]})}
    (tmp_path / "tools.json").write_text(json.dumps(definition))
    connect("postgres", tmp_path / "tools.json")
    before = declarations()
    masking.note_words(["postgresql://me:postgres@localhost/db"])
    connect("postgres", tmp_path / "tools.json")
    assert declarations() == before
    assert "postgres.postgresQuery" in repr(tools)
    assert masking.printable("cannot reach me:postgres@localhost") == "cannot reach me:***@localhost"


def test_a_snapshot_made_with_such_a_password_equals_its_server(tmp_path):
    source = ["--name", "complain", "--env", "PASSWORD=complain", "--", *unruly()]
    assert cli("save", tmp_path / "s.json", *source).returncode == 0
    assert '"name": "complain"' in (tmp_path / "s.json").read_text()
    assert cli("diff", tmp_path / "s.json", "--fail-on", "any", *source).returncode == 0


def test_a_save_says_how_many_values_it_masked(kernel):
    kernel.run(f"%mcp_connect u --env API_TOKEN=hunter2hunter2 {shlex.join(unruly())}")
    kernel.run("tools.u.echo(key='hunter2hunter2', stars='***');")
    # Once in the arguments, and once in the result.
    assert "Masked 2 secret values." in kernel.run("%mcp_save u saved.json --calls").text


def test_a_choice_that_holds_a_secret_is_shown_masked_and_can_be_passed_in_either_form():
    address = "postgres://app:Zq7-hunter2-Zq7@db.example/shop"
    with unruly_http("old") as server:
        server.unruly.tools[0]["inputSchema"] = obj(database={"enum": [address, "sqlite://"]})
        masking.note_value("DATABASE_URL", address)
        connect("s", server.url)
        for given in (address, "postgres://app:***@db.example/shop"):
            result = tools.s.echo(database=given)
            assert result.value == {"database": address}
        with pytest.raises(InvalidArguments) as refused:
            tools.s.echo(database="postgres://app:other@db.example/shop")
        shown = [repr(result), str(refused.value), declarations(), pretty(tools.s.echo)]
    assert not any("hunter2" in text for text in shown)
    assert "postgres://app:***@db.example/shop" in shown[2]


def test_a_listed_resource_is_shown_masked_and_can_be_read():
    from mcp.server.mcpserver import MCPServer

    server = MCPServer("files")
    server.resource(f"files://report/{TOKEN}", name="report")(lambda: "a,b")
    masking.add_secret(TOKEN)
    connect("s", server)
    listed = servers["s"].resources.list()
    for shown in (repr(listed), pretty(listed), repr(listed[0]), pretty(listed[:1])):
        assert "files://report/***" in shown
        assert TOKEN not in shown
    assert servers["s"].resources.read(listed[0]["uri"]).text == "a,b"


@pytest.mark.parametrize(("field", "shown"), [("keyword", "authentication"), ("password", "***")])
def test_an_answer_is_a_secret_only_if_its_field_says_so(field, shown):
    question = Elicitation(server="s", message="Say", schema=obj([field], **{field: STRING}), url=None)
    assert ElicitationPrompt(question, lambda *_: "authentication").hold() == {field: "authentication"}
    assert masking.mask("3 pages on authentication") == f"3 pages on {shown}"


def test_a_colleague_replays_a_choice_that_holds_their_own_password(tmp_path):
    file, address = tmp_path / "run.json", "postgres://app:{}@db.example/shop"
    with unruly_http("old") as server:
        ours = address.format("Zq7-hunter2-Zq7")
        server.unruly.tools[0]["inputSchema"] = obj(database={"enum": [ours, "sqlite://"]}, n={})
        masking.note_value("DATABASE_URL", ours)
        connect("s", server.url, record=file)
        tools.s.echo(database=ours, n=1)
        disconnect()
    assert "hunter2" not in file.read_text()
    masking.current().clear()
    masking.note_value("DATABASE_URL", theirs := address.format("another-password-7"))
    connect("s", file)
    assert tools.s.echo(database=theirs, n=1)["n"] == 1


def test_a_credential_passed_to_a_tool_is_not_logged_or_recorded_but_data_is(tmp_path):
    secrets = {"password": "correct-horse-9", "login": [{"apiKey": "x7Kq9ZpL2mWv5Rt8"}]}
    data = {
        "key": "user:123456",
        "token": "ETHEREUM",
        "page_token": "Zq81LmNx77TtPw4k",
        "session_id": "s-123456",
    }
    connect("u", unruly(), record=tmp_path / "u.json")
    assert tools.u.echo(secrets | data) == secrets | data
    tools.u.echo.map([{"password": "battery-staple-7"}])
    kept = repr(log(messages=True)) + (tmp_path / "u.json").read_text()
    assert [word for word in ("horse", "x7Kq9", "staple") if word in kept] == []
    assert all(value in (tmp_path / "u.json").read_text() for value in data.values())
