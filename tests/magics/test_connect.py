import pytest

from tests.support.shop_server import write_shop


@pytest.fixture
def shop(kernel, tmp_path):
    kernel.run(f"%cd -q {tmp_path}")
    yield write_shop(tmp_path / "shop.py")
    kernel.run("%config McpNotebook.replay = False")


def test_a_script_is_connected_edited_reloaded_and_tested(kernel, shop):
    assert "Recording to shop.json" in kernel.run("%mcp_connect shop shop.py --record shop.json").text
    kernel.run("tools.shop.price(item='hat')")
    write_shop(shop, {"3 * count": "5 * count", "def order(": "def buy("})
    reloaded = kernel.run("%mcp_reload")
    assert ("Reloaded shop: 3 tools." in reloaded.text, "was removed" in reloaded.html) == (True, True)
    assert "lines[0].total  3         5" in kernel.run("%mcp_test shop.json shop").text


def test_a_colleague_with_no_token_runs_the_same_cell(kernel, shop):
    cell = "%mcp_connect shop --record shop.json --env SHOP_TOKEN=${SHOP_KEY} --env SHOP_KEY shop.py {flag}"
    kernel.run(f"%env SHOP_KEY=a-long-secret\nflag = 'x'\n{cell}\ntools.shop.price(item='hat')")
    kernel.run("%mcp_disconnect\nimport os\ndel os.environ['SHOP_KEY'], flag\nos.remove('shop.py')")
    refused = kernel.attempt(cell).error
    assert ("SHOP_KEY is not set" in refused, "McpNotebook.replay = True" in refused) == (True, True)
    replayed = kernel.run(f"%config McpNotebook.replay = True\n{cell}\ntools.shop.price(item='hat').replayed")
    assert replayed.text == "Connected shop: 3 tools from shop, read from a file with 1 call.\nTrue"


@pytest.mark.parametrize(
    ("before", "after", "warned_of"),
    [
        ("", "--restart", "--restart"),
        ("", "--timeout=5 --env A=1", "--timeout"),
        ("--", "--restart", None),
        ("", "--transport stdio", None),
        ("", "--env A=1 image", None),
    ],
)
def test_a_trailing_option_of_ours_that_goes_to_the_server_gets_a_warning(kernel, before, after, warned_of):
    told = kernel.attempt(f"%mcp_connect s {before} no-such-program {after}").text
    assert told.startswith(f"Warning: {warned_of} comes after the command") if warned_of else not told


def test_reloading_all_servers_goes_on_past_one_that_fails(kernel, shop):
    kernel.run("%mcp_connect shop shop.py\n%mcp_connect --demo")
    shop.write_text("raise SystemExit('out of stock')")
    cell = kernel.attempt("%mcp_reload")
    assert ("demo: No change." in cell.text, "out of stock" in cell.error) == (True, True)


def test_a_server_object_is_connected_by_its_variable(kernel):
    kernel.run("from mcp.server.mcpserver import MCPServer\nmine = MCPServer('mine')")
    kernel.run("mine.add_tool(lambda: 'hello', name='greet')\n%mcp_connect s {mine} --timeout 30")
    assert kernel.run("print(tools.s.greet().text)").text == "hello"
    assert "{mine} cannot be filled in" in kernel.attempt("%mcp_connect s program {mine}").error


def test_a_missing_script_is_not_taken_for_a_program_to_install(kernel, shop):
    assert "shpo.py does not exist. Paths start from" in kernel.attempt("%mcp_connect shop shpo.py").error


def test_recording_over_another_kind_of_file_is_refused_with_no_false_advice(kernel, shop):
    refused = kernel.attempt("%mcp_connect --demo --record shop.py").error
    assert refused.endswith("is not a snapshot that this release can read. Record to another name.")
    assert "def order(" in shop.read_text()


@pytest.mark.parametrize("name", ["'x' * 5_000", "'a\\0b'"])
@pytest.mark.parametrize(
    "line",
    [
        "%mcp_connect s --demo --record {odd}",
        "%mcp_connect s --demo --root {odd}",
        "%mcp_connect s --cwd {odd} shop.py",
        "%mcp_connect s {odd}.py",
        "%mcp_save demo {odd}",
        "%mcp_diff {odd} demo",
        "%mcp_test {odd} demo",
    ],
)
def test_a_name_that_no_file_can_have_is_refused(kernel, line, name):
    assert "cannot be used as a path" in kernel.attempt(f"%mcp_connect --demo\nodd = {name}\n{line}").error


def test_connecting_again_after_an_edit_says_that_the_old_code_runs(kernel, shop):
    kernel.run("%mcp_connect shop shop.py")
    assert "old shop.py" not in kernel.run("%mcp_connect shop shop.py").text
    write_shop(shop, {"3 * count": "5 * count"})
    assert "still runs the old shop.py" in kernel.run("%mcp_connect shop shop.py").text
    assert "old shop.py" not in kernel.run("%mcp_reload\n%mcp_connect shop shop.py").text


def test_types_replace_only_their_own_file(kernel, shop):
    shop.with_name("mine.py").write_text("answer = 42\n")
    kernel.run("%mcp_connect shop shop.py --record shop.json\n%mcp_types -o made.py\n%mcp_types -o made.py")
    before = {file: file.read_bytes() for file in shop.parent.glob("*.*")}
    for name in ("shop.py", "./shop.json"):
        assert "is a file of the server shop" in kernel.attempt(f"%mcp_types -o {name}").error
    assert "is Python that we did not write" in kernel.attempt("%mcp_types -o mine.py").error
    assert {file: file.read_bytes() for file in before} == before


def test_a_writers_slips_get_the_next_step(kernel, shop):
    assert "%mcp_connect shop shop.py" in kernel.attempt("%mcp_connect shop.py").error
    write_shop(shop, {"3 * count": "3 / 0"})
    kernel.run("%mcp_connect shop shop.py")
    assert "takes keywords, as in item=…" in kernel.attempt("tools.shop.price('hat')").error
    assert "%mcp_log shop shows" in kernel.attempt("tools.shop.price(item='hat')").error
    assert "ZeroDivisionError" in kernel.run("%mcp_log shop").html
    write_shop(shop, {"3 * count": "3 *"})
    assert kernel.attempt("%mcp_reload").error.endswith("Fix the file, and try again.")
