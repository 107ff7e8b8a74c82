"""The file that `docs -o tools.html` writes: what it holds, and finding things in it."""

import base64
import gzip
import json
import re
import sys

import pytest
from playwright.sync_api import expect

from mcp_notebook.api.default import session
from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.selection import Selection
from mcp_notebook.explorer.browsing import Browsing
from mcp_notebook.explorer.page import explorer_page
from mcp_notebook.explorer.panes import PANES
from mcp_notebook.explorer.subjects import Fixed
from mcp_notebook.targets.cache import TypeCache
from tests.support.explorer import accessibility_faults, button, row
from tests.support.lab import running_browser
from tests.support.tools import STRING, cli, obj


@pytest.fixture(scope="module")
def demo_file(tmp_path_factory):
    file = tmp_path_factory.mktemp("docs") / "tools.html"
    assert cli("docs", "--demo", "--name", "github", "-o", file).returncode == 0
    return file


@pytest.fixture(scope="module")
def browser():
    with running_browser() as browser:
        yield browser


@pytest.fixture
def explorer(browser, demo_file):
    context = browser.new_context(offline=True, viewport={"width": 1280, "height": 900})
    page = context.new_page()
    page.goto(demo_file.as_uri())
    yield page.locator(".mcpn")
    context.close()


def parts_of(html, kind):
    packed = base64.b64decode(re.search('id="opening">(.*?)<', html)[1])
    _, *parts = map(json.loads, gzip.decompress(packed).splitlines())
    return [part[1:] for part in parts if part[0] == kind]


def test_search_takes_other_forms_of_a_word_and_enter_opens_the_best(explorer):
    explorer.get_by_label("Search tools").fill("create issues")
    expect(explorer.locator(".mcpn-name").first).to_have_text("createIssue")
    explorer.page.keyboard.press("Enter")
    expect(explorer.locator(".mcpn-heading")).to_have_text("github.createIssue")


@pytest.mark.parametrize("chosen", ["getIssue", "prompts"], ids=["a hit is chosen", "no hit is chosen"])
def test_the_hits_are_one_stop_for_tab(explorer, chosen):
    row(explorer, chosen).click()
    explorer.get_by_label("Search tools").fill("issue")
    expect(row(explorer, "prompts")).to_be_hidden()
    stops = explorer.locator(".mcpn-list button:not([tabindex='-1'])")
    assert explorer.locator(".mcpn-row").count() > 3
    expect(stops).to_have_count(1)
    explorer.get_by_label("Search tools").press("ArrowDown")
    explorer.page.keyboard.press("ArrowDown")
    expect(explorer.locator(".mcpn-row").nth(1)).to_be_focused()
    expect(stops).to_be_focused()


def test_the_best_hit_is_in_sight_though_the_list_was_scrolled(explorer):
    explorer.page.set_viewport_size({"width": 480, "height": 700})
    row(explorer, "instructions").click()
    explorer.get_by_label("Search tools").fill("issue")
    expect(explorer.locator(".mcpn-row").first).to_be_in_viewport(ratio=1)


def test_keys_that_an_input_method_takes_do_not_move_in_the_list(explorer):
    search = explorer.get_by_label("Search tools")
    search.fill("issue")
    search.dispatch_event("keydown", {"key": "ArrowDown", "isComposing": True})
    expect(search).to_be_focused()


def test_it_lists_resources_and_prompts_with_their_arguments(explorer):
    row(explorer, "resources").click()
    expect(explorer.locator(".mcpn-offer")).to_have_count(2)
    row(explorer, "prompts").click()
    explorer.locator(".mcpn-offer-head", has_text="triage").click()
    expect(explorer.get_by_role("list", name="Arguments")).to_contain_text("label (optional) Only issues")
    expect(button(explorer, "Get")).to_be_hidden()
    assert accessibility_faults(explorer) == []


UNLISTABLE = """
import json, sys
for request in map(json.loads, sys.stdin):
    result = {
        "initialize": {
            "protocolVersion": "2025-06-18",
            "capabilities": {"tools": {}, "prompts": {}},
            "serverInfo": {"name": "s", "version": "1"},
        },
        "tools/list": {"tools": [{"name": "t", "inputSchema": {"type": "object"}}]},
    }.get(request["method"])
    reply = {"result": result} if result else {"error": {"code": -32601, "message": "Not today"}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"]} | reply), flush=True)
"""


def test_a_list_that_fails_is_reported_and_the_tools_are_still_written(tmp_path):
    (tmp_path / "s.py").write_text(UNLISTABLE)
    done = cli("docs", "--name", "s", "-o", tmp_path / "s.html", "--", sys.executable, tmp_path / "s.py")
    html = (tmp_path / "s.html").read_text(encoding="utf-8")
    [(_, kind, listed)] = parts_of(html, "offers")
    assert (kind, len(parts_of(html, "detail"))) == ("prompt", 1)
    assert "The prompts of s could not be listed" in done.stderr
    assert "Not today" in listed["problem"]


def shop():
    """More tools than the worker takes at once, some of which share a definition."""
    shared = obj(to={"$ref": "#/$defs/Place"}) | {"$defs": {"Place": obj(zip_code=STRING)}}
    schemas = [shared, obj(page_size={"type": "integer", "maximum": 1.5}), {"type": "int"}]
    tools = [
        {"name": f"t_{n}", "description": f"Größe {n}", "inputSchema": schemas[n % 3]} for n in range(44)
    ]
    return Catalog.read("shop", tools)


@pytest.mark.parametrize("only", [None, ("t_42", "t_1")], ids=["all", "selected"])
def test_it_holds_what_the_live_explorer_shows(only):
    selections = [Selection(shop(), only)]
    html = explorer_page(session, Fixed(selections), selections, "camel")
    live = Browsing(TypeCache(), Fixed([Selection(shop(), only)]))
    exports = [["shop", pane, live.export("shop", pane, infer=False)] for pane in PANES]
    details = live.details("shop", [tool.name for tool in selections[0].tools], infer=False)
    assert parts_of(html, "export") == exports
    assert [each | {"version": 0} for [each] in parts_of(html, "detail")] == [
        json.loads(json.dumps(each | {"version": 0})) for each in details
    ]


def test_writing_it_shows_progress(monkeypatch):
    seen = []

    class Recorder:
        def update(self, progress):
            seen.append((progress.done, progress.total))

        def close(self):
            seen.append("closed")

    monkeypatch.setattr(session.console, "progress_bar", lambda label: Recorder())
    selections = [Selection(shop())]
    explorer_page(session, Fixed(selections), selections, "camel")
    assert list(dict.fromkeys(seen)) == [(0, 44), (20, 44), (40, 44), (44, 44), "closed"]
