"""What the panes mark and light, in the one-file explorer, which needs no kernel."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.explorer import choose, downloaded, pane, press, show_pane
from tests.support.lab import running_browser
from tests.support.tools import INTEGER, STRING, cli, obj

ESSAY = STRING | {"description": "A long story. " * 400, "minLength": 1}
CODES = {"enum": [f"code-{n}" for n in range(5_100)]}
TOOLS = [
    {"name": "count", "inputSchema": obj(count=INTEGER), "outputSchema": obj(total=STRING)},
    {"name": "wordy", "inputSchema": obj(first=STRING, essay=ESSAY, last=STRING)},
    {"name": "huge", "inputSchema": obj(code=CODES, last=INTEGER)},
    {"name": "unlisted", "inputSchema": obj()},
]
_IS_IN_SIGHT = """(line) => {
  const [own, box] = [line, line.parentElement].map((each) => each.getBoundingClientRect());
  return own.top >= box.top - 1 && own.bottom <= box.bottom + 1;
}"""


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    (folder / "shop.json").write_text(json.dumps(TOOLS))
    selectors = [word for name in ("count", "wordy", "huge") for word in ("--tool", name)]
    done = cli("docs", folder / "shop.json", *selectors, "-o", folder / "tools.html")
    assert done.returncode == 0, done.stderr
    return folder / "tools.html"


@pytest.fixture(scope="module")
def browser():
    with running_browser() as browser:
        yield browser


@pytest.fixture
def explorer(browser, file):
    """With room for two panes."""
    page = browser.new_page(viewport={"width": 1000, "height": 900})
    page.goto(file.as_uri())
    expect(page.locator(".mcpn-pane-head strong")).to_have_text(["Schema", "TypeScript"])
    yield page.locator(".mcpn")
    page.close()


def expect_in_sight(explorer, name, text):
    line = pane(explorer, name).locator(".mcpn-lit", has_text=text)
    explorer.page.wait_for_function(_IS_IN_SIGHT, arg=line.element_handle())


def test_the_model_pane_shows_no_loss_of_typescripts(explorer):
    expect(pane(explorer, "typescript").locator("[data-marked]")).to_contain_text("count?: number")
    show_pane(explorer, "Model")
    expect(pane(explorer, "openai")).to_contain_text('"integer"')
    expect(explorer.locator("[data-marked], .mcpn-losses")).to_have_count(0)
    explorer.page.set_viewport_size({"width": 1500, "height": 900})
    expect(explorer.locator(".mcpn-losses")).to_contain_text("TypeScript")
    expect(pane(explorer, "openai").locator("[data-marked]")).to_have_count(0)


def test_a_pane_that_lacks_the_lit_name_says_so(explorer):
    show_pane(explorer, "Model")
    pane(explorer, "schema").locator(".mcpn-line", has_text='"total"').hover()
    expect(explorer.locator(".mcpn-explanation")).to_contain_text("The Model pane has no line for this.")


def test_a_lit_name_is_in_sight_below_a_long_comment_and_at_any_width(explorer):
    choose(explorer, "wordy", "Types")
    pane(explorer, "schema").locator(".mcpn-code").press("ArrowDown")
    expect_in_sight(explorer, "typescript", "essay?: string")
    pane(explorer, "schema").locator(".mcpn-code").press("ArrowDown")
    for action in ("Schema", "Schema"):  # one wide pane, and then two again
        press(explorer.get_by_role("group", name="Panes"), action)
        expect_in_sight(explorer, "typescript", "last?: string")


def test_a_lit_name_is_in_sight_beyond_the_lines_that_were_drawn(explorer):
    choose(explorer, "huge", "Types")
    explorer.locator(".mcpn-losses summary").click()
    press(explorer, "ShopHugeParams.last")
    expect_in_sight(explorer, "schema", '"last"')


def test_a_file_of_selected_tools_offers_to_export_just_those(explorer):
    scope = explorer.get_by_label("What Copy and Download take")
    expect(scope.locator("option")).to_have_text(["Export: this tool", "Export: the 3 listed tools"])
    scope.select_option("listed")
    name, text = downloaded(explorer, "Download all TypeScript")
    assert (name, "wordy(" in text, "unlisted(" in text) == ("shop-selected.d.ts", True, False)
