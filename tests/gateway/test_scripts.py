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


def test_a_failure_is_short_and_its_stack_hides_the_secret(ts):
    cell = ts("\nawait tools.github.getIssue({ issueNumber: 99 });")
    assert (
        "The script failed: ToolCallError: tools.github.getIssue failed: There is no issue 99" in cell.error
    )
    assert "/***/runtime/tools.ts" in cell.text
    assert "line 3" in cell.text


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
