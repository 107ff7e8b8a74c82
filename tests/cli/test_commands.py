import json
import subprocess
import sys
import urllib.request

import pytest

from tests.support.tools import STRING, cli, obj, unruly

GOOD = {"name": "find_pet", "description": "Find one.", "inputSchema": obj(pet_name=STRING)}


@pytest.fixture
def pets(tmp_path):
    (path := tmp_path / "pets.json").write_text(json.dumps({"tools": [GOOD, GOOD | {"name": "feed"}]}))
    return path


def test_types_are_named_by_the_files_stem_or_by_name(pets, tmp_path):
    assert "export interface PetsFindPetParams {" in cli("types", pets).stdout
    cli(
        "types",
        pets,
        "--name",
        "zoo",
        "--tool",
        "findPet",
        "--properties",
        "wire",
        "-o",
        tmp_path / "out.d.ts",
    )
    written = (tmp_path / "out.d.ts").read_text()
    assert ("ZooFindPetParams" in written, "pet_name?" in written, "Feed" in written) == (True, True, False)


def test_a_broken_tool_is_reported_and_the_rest_are_printed(pets):
    pets.write_text(json.dumps([GOOD, {"name": "bad", "inputSchema": obj(a={"type": "text"})}]))
    done = cli("openapi", pets)
    assert list(json.loads(done.stdout)["paths"]) == ["/tools/pets__find_pet"]
    assert (done.returncode, done.stderr.split(":")[0]) == (1, "bad at /inputSchema/properties/a/type")


def test_a_source_may_be_a_command_or_a_config(tmp_path):
    assert "server.echo" in cli("list", "--", *unruly()).stdout
    (tmp_path / "c.json").write_text(
        json.dumps({"mcpServers": {"u": {"command": unruly()[0], "args": unruly()[1:]}}})
    )
    assert (
        json.loads(cli("list", "--config", tmp_path / "c.json", "--format", "json").stdout)["tools"][0][
            "name"
        ]
        == "echo"
    )


def test_call_prints_text_or_json_and_fails_with_the_tool():
    assert cli("call", "echo", "--n", "1", "--", *unruly()).stdout == '{"n": 1}\n'
    done = cli("call", "--demo", "demo.createIssue", "--title", "a", "--format", "json")
    assert json.loads(done.stdout)["number"] == 4
    failed = cli("call", "fail", "--", *unruly())
    assert (failed.returncode, failed.stdout, failed.stderr) == (
        1,
        "",
        "ToolError: tools.server.fail failed: no such room\n",
    )


def test_a_tools_own_format_stays_reachable(tmp_path):
    tool = {"name": "t", "inputSchema": obj(format=STRING, json=STRING)}
    call = {
        "tool": "t",
        "arguments": {"format": "pdf", "json": "no"},
        "result": {"content": [{"type": "text", "text": "ok"}]},
    }
    (path := tmp_path / "s.json").write_text(
        json.dumps(
            {"format": "mcp-notebook-snapshot", "version": 1, "server": {}, "tools": [tool], "calls": [call]}
        )
    )
    assert cli("call", "--format", "json", path, "t", "--format", "pdf", "--json", "no").stdout == '"ok"\n'
    assert "STResult = string" in cli("types", path, "--infer").stdout


def test_save_and_diff_and_their_exit_statuses(pets, tmp_path):
    saved = tmp_path / "saved.json"
    assert cli("save", pets, saved).returncode == 0
    assert (cli("diff", pets, saved).returncode, cli("diff", pets, tmp_path / "gone.json").returncode) == (
        0,
        2,
    )
    pets.write_text(json.dumps([GOOD]))
    done = cli("diff", saved, pets, "--format", "json")
    assert (done.returncode, json.loads(done.stdout)["changes"][0]["message"]) == (1, "was removed")


def test_serve_prints_its_url_first_and_stops_when_told():
    with subprocess.Popen(
        [sys.executable, "-m", "mcp_notebook", "serve", "--demo"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            name, _, url = server.stdout.readline().strip().partition("=")
            with urllib.request.urlopen(f"{url}/servers", timeout=30) as reply:
                assert (name, json.load(reply)[0]["name"]) == ("TOOLSCRIPT_GATEWAY_URL", "demo")
            for _ in range(500):  # one signal may land within the handler of another
                server.terminate()
            assert server.wait(30) == 0
        finally:
            server.kill()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["typs"], "Did you mean types?"),
        (["types"], "Give one SOURCE"),
        (["list", "gone.json"], "does not exist"),
    ],
)
def test_a_mistake_is_one_line_on_stderr(words, message):
    done = cli(*words)
    assert (done.stdout, done.stderr.count("\n"), done.returncode > 0) == ("", 1, True)
    assert message in done.stderr


@pytest.mark.parametrize("words", [[sys.executable], ["npx", "-y", "some-server"]])
def test_a_command_in_place_of_a_source_is_told_where_it_goes(words):
    assert "goes at the very end, after --" in cli("list", *words).stderr


def test_a_call_starts_only_its_own_server_of_a_config(tmp_path):
    program, *arguments = unruly()
    servers = {"my-server": {"command": program, "args": arguments}, "broken": {"command": "no-such-program"}}
    (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
    done = cli("call", "--config", tmp_path / "mcp.json", "myServer.echo", "--a", "1")
    assert (done.stdout, done.stderr) == ('{"a": 1}\n', "")
