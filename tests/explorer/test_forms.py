"""What a server gets is what was chosen in the form, in JupyterLab."""

import json
import random
import shlex
import sys

import pytest
from playwright.sync_api import expect

from tests.support import forms_server
from tests.support.explorer import (
    DESK,
    accessibility_faults,
    box,
    button,
    choose,
    downloaded,
    press,
    run_in_kernel,
)

FORMS = f"%mcp_connect forms {shlex.join([sys.executable, forms_server.__file__])}"
PEM = "-----BEGIN KEY-----\nfirst line\n-----END KEY-----\n"


@pytest.fixture(scope="module")
def page(lab):
    cells = [f"%load_ext mcp_notebook\n{FORMS}\n{DESK}", "%mcp_types"]
    with lab.notebook(cells, size=(1280, 1500)) as page:
        yield page


@pytest.fixture
def explorer(page):
    yield page.locator(".mcpn")
    errors, page.errors[:] = list(page.errors), []
    assert errors == []


def output(explorer):
    return explorer.locator(".mcpn-output")


def field(explorer, name):
    return explorer.get_by_role("group", name=name, exact=True)


def chosen(menu):
    return menu.locator("option:checked")


def empty_form(explorer, tool):
    choose(explorer, tool, "Try it")
    press(explorer, "Edit arguments as JSON")
    box(explorer, "arguments as JSON").fill("{}")
    press(explorer, "Edit arguments as JSON")


def call(explorer):
    """The result, or else what the form says against the call."""
    press(explorer, "Call")
    return explorer.locator(".mcpn-result, .mcpn-issue, .mcpn-output .mcpn-problem").first.inner_text()


def run_again(page, source):
    page.evaluate(
        """async (source) => {
          const notebook = jupyterapp.shell.currentWidget.content;
          notebook.activeCellIndex = 1;
          notebook.activeCell.model.sharedModel.setSource(source);
          await jupyterapp.commands.execute("notebook:run-cell");
        }""",
        source,
    )


@pytest.mark.parametrize("case", forms_server.CASES, ids=lambda case: f"{case.tags}-{case.place}")
def test_pydantic_parses_the_variant_that_was_chosen(explorer, case):
    """A variant with no tag may be refused until one of its own fields is filled in, but never mistaken."""
    rng = random.Random(case.tool)
    choose(explorer, case.tool, "Try it")
    if case.place == "item":
        press(explorer, "Add item")
    kinds = explorer.get_by_label("Kind of item" if case.place == "item" else "Kind of op")
    for at in [len(case.words) - 1, rng.randrange(len(case.words) - 1)]:
        word = case.words[at]
        kinds.select_option(str(at))
        if case.place == "lists":
            press(explorer, "Add item")
        for name, text in (("note", "x"), ("size", "3")):
            if rng.random() < 0.5 and box(explorer, name).count():
                box(explorer, name).fill(text)
        said = call(explorer)
        if case.tags == "none" and said.startswith("The server would take this for"):
            box(explorer, f"{word}_count").fill("0")
            said = call(explorer)
        assert f"parsed as {word.title()}." in said


def test_a_union_that_is_left_out_shows_its_default_and_not_its_first_variant(explorer):
    empty_form(explorer, "edit")
    kinds = explorer.get_by_label("Kind of op")
    expect(chosen(kinds)).to_have_text('default: {"action":"restore"}')
    kinds.select_option("archive")
    assert 'got ["archive",' in call(explorer)
    kinds.select_option("restore")
    explorer.get_by_label("Send action as").select_option("absent")
    assert call(explorer).startswith("The server would take this for archive.")
    expect(kinds).to_be_focused()


def test_an_optional_list_or_map_that_is_emptied_again_is_left_out(explorer):
    empty_form(explorer, "edit")
    for name, noun in (("labels", "item"), ("counts", "key")):
        press(field(explorer, name), f"Add {noun}")
        press(field(explorer, name), f"Remove {noun}")
        expect(button(field(explorer, name), f"Add {noun}")).to_be_focused()
    assert 'got ["restore", null, null, null]' in call(explorer)
    explorer.get_by_label("Send labels as").select_option("empty list")
    explorer.get_by_label("Send counts as").select_option("empty object")
    assert 'got ["restore", [], {}, null]' in call(explorer)


def test_a_number_is_neither_dropped_nor_rounded(explorer):
    empty_form(explorer, "edit")
    explorer.get_by_label("Send amount as").select_option("value")
    assert call(explorer) == "Fill it in, or choose absent"
    box(explorer, "amount").fill("0.12345678901234567890")
    assert "would be rounded to 0.12345678901234568." in call(explorer)
    box(explorer, "amount").fill("0.12345678901234568")
    assert "0.12345678901234568]" in call(explorer)


def test_a_password_is_hidden_everywhere_and_arrives_whole(explorer):
    page = explorer.page
    choose(explorer, "login", "Try it")
    password, code, key = (
        field(explorer, name).locator("input, textarea") for name in ("password", "code", "private_key")
    )
    box(explorer, "user").fill("ada")
    password.fill("correct-horse-9")
    code.fill("battery-staple")
    assert [each.get_attribute("type") for each in (password, code, key)] == ["password"] * 3
    page.evaluate("(text) => navigator.clipboard.writeText(text)", PEM)
    key.press("Control+v")
    expect(key).to_have_value(PEM)
    expect(key).to_be_focused()
    expect(key).to_have_css("-webkit-text-security", "disc")
    press(explorer, "Show password")
    expect(password).to_have_attribute("type", "text")
    press(explorer, "Call")
    expect(output(explorer)).to_contain_text("password='***'")
    expect(output(explorer)).to_contain_text("code='***'")
    press(explorer, "Yes, call it")
    expect(output(explorer)).to_contain_text(f"lengths [15, 14, {len(PEM)}]")
    expect(explorer.locator(".mcpn-past code")).to_contain_text('"password": "***", "code": "***"')
    assert accessibility_faults(explorer) == []


def test_an_image_a_sound_and_a_pdf_download_as_themselves(explorer):
    def saved(name):
        with explorer.page.expect_download() as download:
            press(explorer, f"Download {name}")
        assert download.value.suggested_filename == name
        return download.value.path().read_bytes()

    downloads = output(explorer).get_by_role("button", name="Download")
    choose(explorer, "picture", "Try it")
    press(explorer, "Call")
    expect(downloads).to_have_text(["Download image.png"])
    assert saved("image.png") == forms_server.PNG
    choose(explorer, "report", "Try it")
    press(explorer, "Call")
    expect(downloads).to_have_text(["Download audio.wav", "Download q3.pdf", "Download the rest"])
    assert saved("audio.wav") == forms_server.WAV
    assert saved("q3.pdf") == forms_server.PDF
    assert downloaded(explorer, "Download the rest") == ("report.txt", "Third quarter")


def test_a_replayed_snapshot_lists_its_calls(explorer, lab):
    (lab.root / "weather.py").write_text(
        "from mcp.server.mcpserver import MCPServer\nserver = MCPServer('weather')\n"
        "@server.tool(annotations={'readOnlyHint': True})\n"
        "def forecast(city: str) -> str:\n    return f'Rain in {city}'\n"
    )
    run_in_kernel(
        explorer.page,
        "import mcp_notebook, weather\n"
        "mcp_notebook.connect('weather', weather.server, record='weather.json')\n"
        "for city in ('Oslo', 'Rome', 'Oslo'): tools.weather.forecast(city=city)\n"
        "mcp_notebook.disconnect('weather')\n"
        "mcp_notebook.connect('saved', 'weather.json')",
    )
    explorer.locator(".mcpn-row", has_text="forecast").last.click()
    press(explorer, "Try it")
    recorded = explorer.locator("details", has_text="Calls in the snapshot (2)")
    expect(recorded.locator("code")).to_have_text([json.dumps({"city": city}) for city in ("Oslo", "Rome")])
    press(explorer, "Load recorded call 2")
    assert "Rain in Rome" in call(explorer)


def test_a_question_can_be_answered_after_its_cell_is_run_again(explorer):
    choose(explorer, "survey", "Try it")
    press(explorer, "Call")
    expect(output(explorer)).to_contain_text("Are you sure?")
    explorer.evaluate("(first) => first.dataset.first = true")
    run_again(explorer.page, "%mcp_types")
    press(explorer.page.locator(".mcpn:not([data-first])"), "Accept")
    expect(output(explorer)).to_contain_text("Who are you?")
    run_again(explorer.page, "%mcp_types forms.edit")  # which does not list the tool
    expect(explorer).to_contain_text("desk: survey, started earlier")
    press(explorer, "Decline")
    expect(explorer).to_contain_text('answers: [{"action": "accept", "content": {}}, {"action": "decline"}]')
    run_again(explorer.page, "%mcp_types")
