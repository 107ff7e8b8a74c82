"""The manual's examples run, and its tables are those of the code."""

import inspect
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import mcp_notebook
from mcp_notebook.commands.table import MAGICS, SUBCOMMANDS
from mcp_notebook.magics.running import parser_for
from mcp_notebook.sources.configs.formats import FORMATS
from mcp_notebook.targets.openapi.rules import RULES
from mcp_notebook.targets.python.rules import PYTHON_RULES
from tests.support.kernel import running_kernel
from tests.support.tools import ROOT

PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
EXAMPLE = re.compile(r"(?ms)^```(python|sh)\n(.*?)^```\n(?:```text\n(.*?)^```)?")


def page(name):
    return PAGES[ROOT / "docs" / name]


def rows_under(text, first_header):
    table = re.search(rf"(?m)^\| {first_header} \|.*\n\|-.*\n((?:\|.*\n)+)", text)[1]
    return [[cell.strip() for cell in re.split(r"(?<!\\)\|", row)[1:-1]] for row in table.splitlines()]


def shell(script, cwd):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = os.environ | {"PATH": path, "DENO_DIR": str(cwd / "deno"), "DENO_NO_UPDATE_CHECK": "1"}
    with (cwd / "output").open("w+") as output:  # a pipe would wait for a job in the background
        command = ["sh", "-ec", f"trap 'kill $! 2>/dev/null || true; wait' EXIT\n{script}"]
        done = subprocess.run(command, cwd=cwd, env=env, stdout=output, stderr=output, timeout=90)
    assert done.returncode == 0, (cwd / "output").read_text()
    return (cwd / "output").read_text()


@pytest.mark.parametrize("path", sorted(p for p in PAGES if EXAMPLE.search(PAGES[p])), ids=lambda p: p.name)
def test_the_examples_run_and_print_what_the_page_shows(path, tmp_path):
    with running_kernel(tmp_path, first_cell="pass") as kernel:
        for language, code, shown in EXAMPLE.findall(PAGES[path]):
            output = kernel.run(code).text if language == "python" else shell(code, tmp_path)
            for line in shown.splitlines():
                assert line in output


def test_the_mapping_table_is_the_table_of_rules():
    def row(rule, python):
        losing = {"OpenAPI": rule.loss == "both", "TypeScript": rule.loss, "Python": python.is_lost}
        lost = ", ".join(target for target, is_lost in losing.items() if is_lost)
        return [rule.name, rule.construct, rule.openapi, rule.typescript, python.gives, lost]

    assert list(PYTHON_RULES) == list(RULES)
    assert rows_under(page("types.md"), "Rule") == list(map(row, RULES.values(), PYTHON_RULES.values()))


def test_every_config_format_has_its_row():
    listed = [row[0] for row in rows_under(page("configs.md"), "Client")]
    assert listed == [client.name for client in FORMATS]


def test_the_reference_has_each_exported_name_with_its_signature():
    def entry(name):
        value = getattr(mcp_notebook, name)
        if inspect.isclass(value) or not callable(value):
            return name
        bare = [each.replace(annotation=each.empty) for each in inspect.signature(value).parameters.values()]
        return f"{name}{inspect.Signature(bare)}"

    exported = [re.sub(r"\*, demo=.*", "…)", entry(name)) for name in mcp_notebook.__all__]
    assert sorted(re.findall(r"(?m)^\| `(.*?)` \|", page("reference.md"))) == sorted(exported)


def test_every_keyword_of_connect_is_in_its_table():
    keywords = list(inspect.signature(mcp_notebook.connect).parameters)[2:]
    listed = " ".join(row[1] for row in rows_under(page("connecting.md"), "Option"))
    assert [name for name in keywords if not re.search(rf"`{name}[`=]", listed)] == []


def test_the_readme_lists_every_page():
    assert [path.name for path in PAGES if f"(docs/{path.name})" not in PAGES[ROOT / "README.md"]] == [
        "README.md"
    ]


def test_every_command_option_and_setting_is_documented():
    magics = list(map(parser_for, MAGICS))
    names = [
        *SUBCOMMANDS,
        *mcp_notebook.settings.values(),
        *(parser.prog for parser in magics),
        *(option for parser in magics for option in parser.options if option.startswith("--")),
    ]
    manual = "\n".join(PAGES.values())
    assert [name for name in names if not re.search(rf"[` ]{name}[` (]", manual)] == []


def test_the_snapshot_format_on_its_page_opens(tmp_path):
    sample = json.loads(re.search(r"(?s)```json\n(.*?)```", page("snapshots.md"))[1])
    (tmp_path / "lamp.json").write_text(json.dumps(sample))
    mcp_notebook.connect("lamp", tmp_path / "lamp.json")
    assert mcp_notebook.tools.lamp.toggle().text == "on"


def test_every_link_between_pages_leads_somewhere():
    for path, text in PAGES.items():
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            linked = (path.parent / (target or path.name)).resolve()
            assert linked.exists(), f"{path.name} links to {target}"
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", PAGES[linked].lower())
                assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings], (
                    path.name
                )
