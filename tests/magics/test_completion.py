import IPython
import pytest

PAINT = """
import mcp_notebook
from typing import Literal

@mcp_notebook.tool
def paint(shades: list[Literal["dark red", 'say "hi"']], coats: Literal[1, 2] | None = None): ...

hub, paint = tools.github, tools.local.paint
result, batch = hub.getIssue(issue_number=1), hub.listIssues.map([{}])
odd = hub.getIssue.options(parse=lambda _: {"it's": {'say "hi"': 1, "due on": 2, 3: 4}})(issue_number=1)
"""
CASES = {
    "tools.g": ["ithub"],
    "hub.c": ["hartLabels", "loseIssue", "reateIssue"],
    "paint(coa": ["ts="],
    "tools.github.cre": ["ateIssue"],
    "tools.github.create_": ["issue"],
    'tools["git': ["hub"],
    'tools["github"]["cre': ["ate_issue"],
    "tools['github'].cre": ["ateIssue"],
    "hub['list_i": ["ssues"],
    "hub.listIssues.pag": ["es"],
    'tools["github"]["list_issues"](per_p': ["age="],
    "hub.listIssues.options(timeout=5).map(rows, label='a, b', per_p": ["age="],
    'hub.listIssues(state="': ["open", "closed"],
    "x = 1\nhub.listIssues(\n    perPage=max(1, 2),\n    state='c": ["losed"],
    "hub.listIssues(state=": ['"open"', '"closed"'],
    'paint(shades=["dark red", "': ["dark red", 'say \\"hi\\"'],
    'paint(shades=["dark r': ["ed"],
    "paint([], coats=": ["1", "2"],
    'result["ti': ["tle"],
    'result.value["ti': ["tle"],
    "x = result.data['m": ["ilestone"],
    'result.raw["struct': ["uredContent"],
    'result.content[0]["t': ["ype", "ext"],
    'result.get("ti': ["tle"],
    'batch[0].value["issues"][-1]["ti': ["tle"],
    'batch[0]["issues"][0].get("ti': ["tle"],
    'hub.createIssue(title=result.value["ti': ["tle"],
    "odd.value[": ['"it\'s"'],
    "odd.value[\"it'": ["s"],
    "odd['it\\'s'][\"": ['say \\"hi\\"', "due on"],
    'odd.value["it\'s"]["due o': ["n"],
    "%mcp_call github.listIssues --state ": ["open", "closed"],
}
if IPython.version_info < (8,):  # which shows a matcher only the line of the cursor
    CASES = {typed: endings for typed, endings in CASES.items() if "\n" not in typed}


@pytest.mark.parametrize("jedi", [False, True])
def test_tab_completes_names_keywords_and_values(kernel, jedi):
    kernel.run(f"%mcp_connect github --demo\n%config Completer.use_jedi = {jedi}\n{PAINT}")
    found = {typed: sorted(kernel.complete(typed)) for typed in CASES}
    assert found == {typed: sorted(typed + ending for ending in endings) for typed, endings in CASES.items()}


def test_other_code_is_left_to_ipython(kernel):
    kernel.run("%mcp_connect github --demo\nstate_name = 'open'")
    assert kernel.complete("tools.github.listIssues(state=state_n") == [
        "tools.github.listIssues(state=state_name"
    ]
    assert kernel.complete("tools.nope.x(zzz") == kernel.complete(")] (zzz") == []


def test_keys_are_offered_without_running_anything(kernel):
    kernel.run(f"%mcp_connect github --demo\n{PAINT}")
    kernel.run("before = len(mcp_notebook.log().to_frame())")
    for holder in (
        "hub.listIssues()",
        "batch[9].value",
        'result["nope"]',
        "result.value[0]",
        'result["title"][0]',
    ):
        assert kernel.complete(f'{holder}["zzz') == []
    kernel.run("assert len(mcp_notebook.log().to_frame()) == before")


def test_help_shows_one_signature(kernel):
    kernel.run("%mcp_connect github --demo\ntool = tools.github.listIssues")
    shown = kernel.client.inspect("tool", reply=True, timeout=60)["content"]["data"]["text/plain"]
    assert (shown.lower().count("signature"), shown.lower().count("docstring")) == (1, 1)
    assert "per_page" in shown
