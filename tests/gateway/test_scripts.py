"""`%%mcp_ts`, in a real kernel."""

import os

import pytest

from tests.support.http_servers import unruly_http
from tests.support.tools import cli


@pytest.fixture
def ts(kernel):
    kernel.run("%mcp_connect github --demo")
    return lambda script, flags="": kernel.attempt(f"%%mcp_ts {flags}\n{script}")


def test_tools_is_in_scope_and_can_be_imported(ts):
    call = "console.log((await tools.github.getIssue({ issueNumber: 1 })).commentCount);"
    assert ts(call).text == "2"
    assert ts(f'import {{ tools }} from "toolscript";\n{call}').text == "2"


def test_a_type_error_points_at_the_cells_line_and_nothing_runs(ts):
    cell = ts('console.log("ran");\nawait tools.github.createIssue({ title: 1 });')
    assert cell.error == (
        "GenerationError: The script does not compile, so nothing ran.\n"
        "line 3: Type 'number' is not assignable to type 'string'. (TS2322)\n"
        "    await tools.github.createIssue({ title: 1 });\n"
        "                                     ^"
    )
    assert cell.text == ""


def test_what_only_deno_knows_is_checked_by_deno(ts):
    assert ts('import { basename } from "node:path";\nconsole.log(basename("/a/b"));').text == "b"
    assert "line 2: Cannot find name 'nope'" in ts("nope();").error


def test_check_only_checks(ts):
    assert ts('console.log("ran");', "--check").text == "The script compiles."


def test_values_pass_in_with_types_and_out(kernel, ts):
    kernel.run("import pandas\nname = 'Crash'\nrows = pandas.DataFrame({'n': [1, 2]})")
    ts(
        "export default { ...await tools.github.createIssue({ title: name }), sum: rows[0].n + rows[1].n };",
        "-i name -i rows -o issue",
    )
    assert kernel.run("issue['title'], issue['sum']").text == "('Crash', 3)"
    assert "does not exist on type 'string'" in ts("name.toFixed();", "-i name").error
    assert "no default export" in ts("1;", "-o nothing").error
    assert "missing is not defined" in ts("1;", "-i missing").error


def test_a_failure_is_said_once_with_its_line(ts):
    cell = ts("\nawait tools.github.getIssue({ issueNumber: 99 });")
    assert (
        "The script failed: ToolCallError: tools.github.getIssue failed: There is no issue 99" in cell.error
    )
    assert ("line 3" in cell.error, "runtime/tools.ts" in cell.error) == (True, False)
    assert "There is no issue" not in cell.text


def test_a_failure_keeps_its_cause_and_what_the_script_printed(ts):
    cell = ts('console.error("error: mine");\nthrow new Error("outer", { cause: new Error("inner") });')
    assert cell.text == "error: mine"
    assert "Error: outer\n    at line 3\nCaused by: Error: inner" in cell.error
    assert ts('console.error("error: Uncaught, it says")').text == "error: Uncaught, it says"


def test_blank_lines_above_the_magic_count(kernel):
    assert "line 4:" in kernel.attempt('\n\n%%mcp_ts\nconst n: number = "1";').error
    assert "line 2:" in kernel.attempt('%%mcp_ts\nconst n: number = "1";').error


def test_a_second_output_is_refused(ts):
    assert "-o names both a and b" in ts("export default 1;", "-o a -o b").error


def test_output_streams_and_an_interrupt_stops_the_script(kernel, ts):
    cell = kernel.interrupt_after('%%mcp_ts\nconsole.log("started");\nwhile (true) {}', "started")
    assert "KeyboardInterrupt" in cell.error
    running = (
        "import psutil, time; time.sleep(1); "
        "sum('launcher' in str(c.cmdline()) for c in psutil.Process().children())"
    )
    assert kernel.run(running).text == "0"


def test_a_script_reaches_nothing_else_unless_a_flag_grants_it(kernel, ts, tmp_path):
    (note := tmp_path / "note.json").write_text('"private"')
    kernel.run("%env NOTE=private")
    with unruly_http("old") as other:
        attempts = {
            f'console.log(Deno.readTextFileSync("{note}"));': f"--allow-read={tmp_path}",
            (
                f'import note from "{note.as_uri()}" with {{ type: "json" }};\nconsole.log(note);'
            ): "--allow-read",
            'console.log(Deno.env.get("NOTE"));': "--allow-env=NOTE",
            f'await (await fetch("{other.url}")).text();\nconsole.log("private");': (
                f"--allow-net={other.url[7:]}"
            ),
        }
        for script, grant in attempts.items():
            assert "Requires" in ts(script).error
            assert ts(script, grant).text.strip('"') == "private"


def test_run_works_from_a_shell_and_leaves_no_type_on_disk(tmp_path):
    (home := tmp_path / "home").mkdir()
    (script := tmp_path / "count.ts").write_text("console.log((await tools.demo.listIssues()).totalCount);")
    env = os.environ | dict.fromkeys(("HOME", "TMPDIR", "DENO_DIR", "XDG_CACHE_HOME"), str(home))
    done = cli("run", script, "--demo", cwd=home, env=env)
    assert (done.stdout, done.stderr, done.returncode) == ("3\n", "", 0)
    assert list(home.iterdir()) == []


def test_an_empty_list_from_python_fits_any_list(ts, kernel):
    kernel.run("labels = []")
    call = "console.log((await tools.github.createIssue({ title: 'a', labels })).labels);"
    assert ts(call, "-i labels").text == "[]"


def test_a_string_from_python_fits_an_enum_and_is_still_a_string(kernel, ts):
    kernel.run("state = 'open'\nrows = [{'state': 'open'}, {'state': 'closed'}]\nwrong = 'ajar'")
    script = """
        let copy = state;
        copy += "!";
        if (state === "other" || rows.map((row) => row.state).includes(copy)) throw new Error();
        for (const row of [{ state }, ...rows]) console.log((await tools.github.listIssues(row)).totalCount);
    """
    assert ts(script, "-i state -i rows").text.split() == ["3", "3", "0"]
    assert """Type '"ajar"' is not""" in ts("tools.github.listIssues({ state: wrong });", "-i wrong").error
    assert "'stray' does not exist" in ts("tools.github.listIssues({ state, stray: 1 });", "-i state").error


@pytest.mark.parametrize("again", ["const title = 1;", "function title() {}", "export let title;"])
def test_declaring_an_input_again_blames_that_line_alone(kernel, ts, again):
    kernel.run("title = 'a'")
    error = ts(f"{again}\nconsole.log('innocent');", "-i title").error
    assert "line 2: title is already declared, as an input from Python." in error
    assert "innocent" not in error


def test_an_input_cannot_have_a_reserved_name(kernel, ts):
    kernel.run("new = 1")
    assert "new is a reserved word in TypeScript" in ts("console.log(new);", "-i new").error


def test_a_prefix_grants_the_variables_that_have_it(kernel, ts):
    kernel.run("%env SHOP_REGION=north\n%env OTHER_REGION=south")
    assert ts('console.log(Deno.env.get("SHOP_REGION"));', "--allow-env=SHOP_*").text == "north"
    assert "Requires env" in ts('Deno.env.get("OTHER_REGION");', "--allow-env=SHOP_*").error


def test_a_flood_is_cut_in_the_middle_and_the_script_runs_on(kernel, ts):
    lines = ts("for (let n = 1; n <= 50_000; n++) console.log(n);\nexport default 7;", "-o seven").text.split(
        "\n"
    )
    numbers = [int(line) for line in lines if line.isdigit()]
    assert numbers == [*range(1, 10_001), *range(49_981, 50_001)]
    assert "… It ended after 50,000 lines, with:" in lines
    assert kernel.run("seven").text == "7"


def test_an_endless_flood_ends_at_an_interrupt(kernel, ts):
    cell = kernel.interrupt_after('%%mcp_ts\nwhile (true) console.log("again");', "is not shown")
    assert (cell.error, len(cell.text) < 100_000) == ("KeyboardInterrupt", True)


def test_from_a_shell_nothing_is_cut(tmp_path):
    (script := tmp_path / "count.ts").write_text("for (let n = 0; n < 100_000; n++) console.log(n);")
    assert cli("run", script, "--demo").stdout.split() == [str(n) for n in range(100_000)]


def test_a_saved_script_imports_the_code_beside_it(tmp_path):
    files = {
        "main.ts": 'import { count } from "./lib.ts";\nimport "./globals.ts";\nconsole.log(await count());',
        "lib.ts": 'export { count } from "./deep/count.ts";',
        "globals.ts": 'console.log("mine");',
        "deep/count.ts": "export const count = async () => (await tools.demo.listIssues()).totalCount;",
    }
    (tmp_path / "deep").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    done = cli("run", tmp_path / "main.ts", "--demo")
    assert (done.stdout, done.stderr) == ("mine\n3\n", "")
    (tmp_path / "deep/count.ts").write_text("export const count = () => tools.demo.nope();")
    assert "deep/count.ts:1" in cli("run", tmp_path / "main.ts", "--demo").stderr


def test_a_cell_imports_from_the_current_folder_if_it_may_read_there(kernel, ts):
    kernel.run("open('lib.ts', 'w').write('export const two: number = 2;')")
    script = 'import { two } from "./lib.ts";\nconsole.log(two);'
    assert "Requires read access" in ts(script).error
    assert ts(script, "--allow-read=lib.ts").text == "2"
