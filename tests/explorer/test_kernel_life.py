"""The explorer while its kernel is busy, after a reload, and once the kernel is gone."""

import pytest
from playwright.sync_api import expect

from tests.support.explorer import (
    DEMO,
    DESK,
    accessibility_faults,
    box,
    busy_kernel,
    button,
    choose,
    clipboard,
    command,
    copied,
    downloaded,
    pane,
    press,
    reload,
    restart_kernel,
    run_in_kernel,
    without_subshells,
)

SCHEMA = "type: object\nproperties:\n  repo_name: {type: string}\nrequired: [repo_name]"


@pytest.fixture(scope="module")
def page(lab):
    cells = [f"{DEMO}\n{DESK}", "%mcp_types", f"%%mcp_types --properties camel\n{SCHEMA}"]
    with lab.notebook(cells, size=(1280, 2200)) as page:
        expect(page.locator(".mcpn-playground .cm-editor")).to_have_count(2)
        yield page


@pytest.fixture
def explorer(page):
    return page.locator(".mcpn:not(:has(.mcpn-playground))")


@pytest.fixture
def playground(page):
    return page.locator(".mcpn:has(.mcpn-playground)")


def verdicts(playground):
    return playground.locator(".mcpn-verdict strong")


def start_waiting(explorer, until):
    choose(explorer, "wait", "Try it")
    box(explorer, "until").fill(str(until))
    press(explorer, "Call")
    expect(explorer.locator(".mcpn-output")).to_contain_text("waiting")


def test_the_compiler_judges_what_was_typed_and_the_two_names_are_the_lesson(playground):
    box(playground, "Try a value").fill('{"repoName": "a"}')
    expect(verdicts(playground)).to_have_text(["The schema refuses it", "TypeScript accepts it"])
    expect(playground.locator(".mcpn-lesson")).to_contain_text("repo_name in the schema, and repoName in")
    playground.get_by_label("TypeScript options").select_option("wire names")
    expect(verdicts(playground)).to_have_text(["The schema refuses it", "TypeScript refuses it"])
    playground.get_by_label("TypeScript options").select_option("camelCase")


def test_a_syntax_error_is_marked_on_its_line_and_no_verdict_stands_beside_it(playground):
    box(playground, "Try a value").fill('{"size": 1.5}')
    box(playground, "Edit the schema").fill("properties:\n  size: {type: integer}")
    expect(verdicts(playground)).to_have_text(["The schema refuses it", "TypeScript accepts it"])
    box(playground, "Edit the schema").fill('properties:\n  size:\n    title: "Size\n    type: integer\n')
    expect(playground.get_by_role("alert")).to_contain_text("line 3")
    expect(playground.locator(".cm-lintRange-error")).to_contain_text(["title"])
    expect(playground.locator(".mcpn-verdicts")).to_have_text(
        "There is no verdict until the schema can be read."
    )
    press(playground, "Undo all")
    expect(pane(playground, "typescript")).to_contain_text("repoName: string;")
    expect(verdicts(playground)).to_have_count(2)
    assert accessibility_faults(playground) == []


def test_on_a_subshell_a_busy_kernel_still_calls_and_cancels_and_still_shows_as_busy(explorer, tmp_path):
    with busy_kernel(explorer.page, tmp_path):
        start_waiting(explorer, tmp_path / "never")
        press(explorer, "Cancel")
        expect(explorer.get_by_role("status")).to_contain_text("Cancelled after")
        explorer.page.wait_for_timeout(300)
        expect(explorer.page.locator("#jp-main-statusbar")).to_contain_text("Busy")


def test_without_subshells_reading_goes_on_and_what_waits_says_so(explorer, playground, tmp_path):
    page = explorer.page
    box(playground, "Try a value").fill('{"repo_name": "a"}')
    expect(verdicts(playground).first).to_have_text("The schema accepts it")
    with without_subshells(page), busy_kernel(page, tmp_path):
        choose(explorer, "getComments", "Types")
        assert "GithubGetCommentsParams" in copied(explorer, "Copy TypeScript")
        explorer.get_by_label("Search tools").fill("duplicateOf")
        expect(explorer.locator(".mcpn-name")).to_have_text(["closeIssue"])
        expect(explorer.locator(".mcpn-notice")).to_contain_text("The kernel is busy")
        explorer.get_by_label("Search tools").fill("")
        box(playground, "Try a value").fill('{"repo_name": 1}')
        expect(playground.locator(".mcpn-verdicts")).to_contain_text("Waiting for a verdict, which will come")
        choose(explorer, "count", "Try it")
        press(explorer, "Copy as Python")
        page.evaluate("navigator.clipboard.writeText('mine')")
        page.wait_for_timeout(3_100)
    expect(verdicts(playground).first).to_have_text("The schema refuses it")
    expect(explorer.get_by_role("button", name="Copy as Python")).to_contain_text("press again")
    assert clipboard(page) == "mine"
    expect(explorer.locator(".mcpn-notice")).to_be_hidden()


def test_without_subshells_cancel_says_that_it_is_queued_and_then_that_it_came_too_late(explorer, tmp_path):
    page, until = explorer.page, tmp_path / "now"
    start_waiting(explorer, until)
    with without_subshells(page), busy_kernel(page, tmp_path):
        press(explorer, "Cancel")
        expect(explorer.locator(".mcpn-output")).to_contain_text("Cancel is queued")
        until.touch()
        expect(explorer.get_by_role("status")).to_contain_text("Done in")
    expect(explorer.get_by_role("status")).to_contain_text("Cancel came too late")


def test_edits_and_a_running_call_outlast_a_move_and_a_reload(explorer, playground, tmp_path):
    page, edited = explorer.page, "properties:\n  page_size: {type: integer}"
    box(playground, "Edit the schema").fill(edited)
    box(playground, "Try a value").fill('{"pageSize": 2}')
    expect(pane(playground, "typescript")).to_contain_text("pageSize?: number;")
    start_waiting(explorer, tmp_path / "never")
    page.evaluate("jupyterapp.shell.currentWidget.content.moveCell(2, 1)")
    expect(box(playground, "Edit the schema")).to_contain_text("page_size")
    page.evaluate("jupyterapp.shell.currentWidget.content.moveCell(1, 2)")
    reload(page)
    expect(pane(playground, "typescript")).to_contain_text("pageSize?: number;")
    expect(box(playground, "Try a value")).to_contain_text('{"pageSize": 2}')
    assert copied(playground, "Copy the edited cell") == f"%%mcp_types --properties camel\n{edited}"
    expect(explorer.get_by_label("Progress")).to_have_attribute("value", "3")
    expect(box(explorer, "until")).to_have_value(str(tmp_path / "never"))
    press(explorer, "Cancel")
    expect(explorer.get_by_role("status")).to_contain_text("Cancelled after")


def test_after_a_restart_what_was_shown_stays_usable_and_after_a_reload_the_static_view_shows(
    explorer, tmp_path
):
    page = explorer.page
    start_waiting(explorer, tmp_path / "never")
    for _ in range(8):  # the tools are fetched ahead, a few between each two cells
        run_in_kernel(page, "pass")
    restart_kernel(page)
    expect(explorer.locator(".mcpn-notice")).to_contain_text("run the cells that connect")
    expect(explorer.locator(".mcpn-output")).to_contain_text("The kernel stopped before this ended")
    expect(explorer.get_by_label("Progress")).to_be_hidden()
    expect(button(explorer, "Call")).to_be_disabled()
    choose(explorer, "rebuildIndex", "Types")
    assert "GithubRebuildIndexParams" in copied(explorer, "Copy TypeScript")
    assert '"inputSchema"' in downloaded(explorer, "Download Schema")[1]

    reload(page)
    static = page.locator(".mcpn-static").first
    expect(static).to_be_visible()
    expect(static).to_contain_text("export interface GithubRebuildIndexParams")
    expect(page.get_by_text("model not found")).to_have_count(2)
    expect(page.get_by_text("model not found").first).to_be_hidden()
    command(page, "notebook:run-all-cells")
    expect(pane(explorer, "typescript")).to_be_visible()
    expect(static).to_be_hidden()
