import json
import os
import re
import sys
import threading

import pytest

from mcp_notebook import CallTimeout, ConnectError, ConnectionLost, connect, servers, tools
from mcp_notebook.api.default import session
from mcp_notebook.errors import UsageError
from mcp_notebook.masking import mask
from tests.support.shop_server import shop_object, write_shop
from tests.support.tools import unruly


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))


def entry(**more):
    program, *arguments = unruly()
    return {"command": program, "args": arguments, **more}


def test_a_python_file_is_run_by_this_python_with_an_env_file(tmp_path):
    write_shop(tmp_path / "my shop.py")
    (tmp_path / ".env").write_text("SHOP_TOKEN=from-the-file\n")
    connect("shop", "my shop.py", env_file=".env")
    assert tools.shop.launch().data == {"argv": [], "python": sys.executable, "token": "from-the-file"}


def test_a_leading_tilde_in_a_command_is_the_home_folder(tmp_path):
    write_shop(tmp_path / "shop.py")
    connect("shop", ["~/shop.py", "~/data", "a~/b"])
    assert tools.shop.launch().data["argv"] == [f"{tmp_path}/data", "a~/b"]


@pytest.mark.parametrize("line", ["npx -y some-server", "python shop.py", "sh", "sh --config a.json"])
def test_a_command_in_one_string_is_told_to_be_a_list(line):
    with pytest.raises(ConnectError, match="pass a list") as caught:
        connect("s", line)
    assert str(line.split()) in str(caught.value)


@pytest.mark.parametrize("file", ["my tools.json", "shop.py"])
def test_a_missing_file_is_not_taken_for_a_command(file):
    with pytest.raises(ConnectError, match=f"{file} does not exist"):
        connect("s", file)


def test_a_config_gives_all_of_its_servers_or_the_named_one(tmp_path, capsys):
    listed = {"a": entry(), "off": entry(disabled=True), "broken": {"command": "no-such-program"}}
    (tmp_path / "c.json").write_text(json.dumps({"mcpServers": listed}))
    assert list(connect(config="c.json")) == list(servers) == ["a"]
    told = capsys.readouterr().err
    assert ("Skipped off" in told, "Failed: broken" in told) == (True, True)
    assert connect("off", config={"mcpServers": listed}).state == "connected"
    with pytest.raises(ConnectError, match="no-such-program"):
        connect("broken", config="c.json")


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (None, {}, "Say where the server is"),
        (["x"], {"config": "c.json"}, "only one of"),
        (["x"], {"client_id": "me"}, "client_id is for a URL"),
        (["x"], {"roots": ["nowhere"]}, "nowhere is not a folder"),
        (None, {"config": {}, "env": {"A": "1"}}, "env cannot be used with a config"),
        ("http://127.0.0.1:1/mcp", {"env_file": ".env"}, "env_file is for a command"),
        ("http://127.0.0.1:1/mcp", {"headers": {"A": None}}, "header A is None"),
        ("http://127.0.0.1:1/mcp", {"oauth": "client-credentials", "client_id": "me"}, "client_secret="),
        ("http://127.0.0.1:1/mcp", {"client_metadata_url": "http://a/b"}, "https://"),
    ],
)
def test_options_that_cannot_work_are_refused_before_anything_starts(source, options, message):
    with pytest.raises(UsageError, match=message):
        connect("s", source, **options)


def test_a_client_secret_is_masked_from_the_moment_it_is_given():
    with pytest.raises(UsageError, match="client_id="):
        connect("s", "http://127.0.0.1:1/mcp", client_secret="correct-horse")
    assert mask("it was correct-horse") == "it was ***"


def test_a_failed_reconnect_keeps_the_server_that_worked():
    connect("s", unruly())
    with pytest.raises(ConnectError, match="no-such-folder"):
        connect("s", unruly(), cwd="no-such-folder")
    assert tools.s.echo(n=1).data == {"n": 1}


@pytest.mark.parametrize("change", [{"restart": True}, {"timeout": 31}])
def test_a_restart_keeps_the_calls_so_far(change):
    connect("s", unruly())
    tools.s.echo(n=1)
    connect("s", unruly(), **change)
    tools.s.echo(n=2)
    assert [call.arguments for call in session.recorded_calls(session.find("s"))] == [{"n": 1}, {"n": 2}]


def test_a_server_object_is_served_here_and_connecting_again_finds_its_new_tools(tmp_path):
    shop = shop_object(tmp_path)
    assert connect("shop", shop).prompts.get("haggle", item="hat").text == "Be firm about the hat."
    shop.add_tool(lambda: "hello", name="greet")
    connect("shop", shop)
    assert tools.shop.greet().text == "hello"


def test_a_low_level_server_object_is_served_too():
    from mcp.server import Server
    from mcp_types import ListToolsResult

    async def list_tools(*_):
        return ListToolsResult.model_validate({"tools": [{"name": "a", "inputSchema": {"type": "object"}}]})

    connect("low", Server("low", on_list_tools=list_tools))
    assert list(tools.low) == ["a"]


def test_a_fastmcp_object_is_served_within_its_lifespan():
    from contextlib import asynccontextmanager

    from fastmcp import Context, FastMCP

    @asynccontextmanager
    async def lifespan(_):
        yield {"stock": 4}

    def stock(context: Context) -> int:
        return context.lifespan_context["stock"]

    connect("fast", FastMCP("fast", lifespan=lifespan, tools=[stock]))
    assert tools.fast.stock().data == {"result": 4}


def test_an_object_whose_tool_blocks_its_loop_times_out_and_holds_up_no_other_server(tmp_path, github):
    shop, may_end = shop_object(tmp_path), threading.Event()

    async def block() -> None:
        may_end.wait(60)

    shop.add_tool(block)
    connect("shop", shop)
    try:
        with pytest.raises(CallTimeout):
            tools.shop.block.options(timeout=0.2)()
        assert github.getIssue(issue_number=1)["number"] == 1
    finally:
        may_end.set()


FOLDER_SERVER = """
import os
from mcp.server.mcpserver import MCPServer
server = MCPServer("folder")
server.add_tool(lambda: os.path.basename(os.getcwd()), name="where")
server.add_tool(lambda: os._exit(1), name="crash")
server.run()
"""


@pytest.mark.parametrize("is_configured", [False, True])
def test_a_server_stays_in_its_folder_and_the_same_line_elsewhere_is_a_new_one(tmp_path, is_configured):
    def connect_in(folder):
        (tmp_path / folder).mkdir()
        os.chdir(tmp_path / folder)
        if is_configured:
            return connect("s", config={"mcpServers": {"s": {"command": sys.executable, "args": [script]}}})
        return connect("s", [sys.executable, script])

    (tmp_path / "folder.py").write_text(FOLDER_SERVER)
    script = str(tmp_path / "folder.py")
    server = connect_in("january")
    os.chdir(tmp_path)
    with pytest.raises(ConnectionLost):
        tools.s.crash()
    seen = [tools.s.where().text]
    server.reload()
    seen.append(tools.s.where().text)
    connect_in("february")
    assert [*seen, tools.s.where().text] == ["january", "january", "february"]


@pytest.mark.parametrize("is_configured", [False, True])
def test_a_reload_reads_the_env_file_again(tmp_path, is_configured):
    script, file = write_shop(tmp_path / "shop.py"), tmp_path / ".env"
    file.write_text("SHOP_TOKEN=first\n")
    listed = {"shop": {"command": sys.executable, "args": [str(script)], "envFile": ".env"}}
    how = {"config": {"mcpServers": listed}} if is_configured else {"source": script, "env_file": ".env"}
    shop = connect("shop", **how)
    os.chdir(tmp_path.parent)
    file.unlink()
    with pytest.raises(UsageError, match=r"\.env does not exist"):
        shop.reload()
    assert (shop.state, tools.shop.launch()["token"]) == ("connected", "first")
    file.write_text("SHOP_TOKEN=second\n")
    shop.reload()
    assert tools.shop.launch()["token"] == "second"


def test_a_variable_given_beside_the_env_file_still_wins_after_a_reload(tmp_path):
    (tmp_path / ".env").write_text("SHOP_TOKEN=first\n")
    shop = connect("shop", write_shop(tmp_path / "shop.py"), env_file=".env", env={"SHOP_TOKEN": "given"})
    (tmp_path / ".env").write_text("SHOP_TOKEN=second\nMORE=1\n")
    shop.reload()
    assert tools.shop.launch()["token"] == "given"


@pytest.mark.parametrize(
    "pattern",
    ["close_issue", "my-hub.close_issue", "myHub.closeIssue", "tools.myHub.close*", "*.close_issue"],
)
def test_a_filter_takes_a_name_or_a_selector(pattern):
    connect("my-hub", demo=True, exclude=pattern)
    assert (len(list(tools.myHub)), "close_issue" in tools.myHub) == (6, False)
    connect("my-hub", demo=True, include=pattern)
    assert (len(list(tools.myHub)), "close_issue" in tools.myHub) == (1, True)


def test_a_word_that_names_both_the_server_and_a_tool_filters_the_tool(tmp_path):
    connect("price", shop_object(tmp_path), include="price")
    connect("shop", shop_object(tmp_path), include="shop")
    assert (list(tools.price), len(list(tools.shop))) == (["price"], 3)


@pytest.mark.parametrize("option", ["include", "exclude"])
@pytest.mark.parametrize("pattern", ["close_isue", "gitlab.close_issue", "git*"])
def test_a_filter_that_matches_nothing_is_refused(option, pattern):
    with pytest.raises(UsageError, match=re.escape(f'{option}="{pattern}" matches no tool of github.')):
        connect("github", demo=True, **{option: ["get_issue", pattern]})
    assert list(servers) == []


def test_a_filter_need_match_in_only_one_server_of_a_config_whose_own_filters_may_be_stale():
    config = {"mcpServers": {"a": entry(disabledTools=["long_gone"]), "b": entry()}}
    with pytest.raises(UsageError, match=r"c\.echo. matches no tool of a or b\. Did you mean echo\?"):
        connect(config=config, exclude="c.echo")
    assert list(servers) == []
    connect(config=config, exclude="b.echo")
    assert ("echo" in tools.a, "echo" in tools.b) == (True, False)
