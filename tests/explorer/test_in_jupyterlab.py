"""Reading and calling, with a live kernel, in JupyterLab's default layout at 1280 px."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.explorer import (
    DEMO,
    DESK,
    accessibility_faults,
    box,
    button,
    choose,
    copied,
    downloaded,
    pane,
    press,
    row,
    run_in_kernel,
    show_pane,
)
from tests.support.scripted import result, scripted_over
from tests.support.skills import serve_skill
from tests.support.tools import eventually, everything

LONG_NAME = "openARequestForAChangeWithANameThatIsFarTooLongForTheList"
LOCAL = """
import sqlite3, mcp_notebook
db = sqlite3.connect(":memory:")

@mcp_notebook.tool(read_only=True)
def shout() -> str:
    '''Says <img src=x onerror="document.title='broken'"> **loudly**.'''
    return f"<script>document.title='broken'</script> {db.execute('select 42').fetchone()[0]}"
"""


@pytest.fixture(scope="module")
def page(lab):
    with lab.notebook([f"{DEMO}\n{DESK}", LOCAL, "%mcp_types"], size=(1280, 1500)) as page:
        yield page


@pytest.fixture
def explorer(page):
    explorer = page.locator(".mcpn")
    explorer.get_by_label("Search tools").fill("")
    yield explorer
    errors, page.errors[:] = list(page.errors), []
    assert errors == []


def output(explorer):
    return explorer.locator(".mcpn-output")


def titles(explorer):
    return explorer.locator(".mcpn-panes .mcpn-pane-head strong")


def empty_form(explorer, tool):
    choose(explorer, tool, "Try it")
    press(explorer, "Edit arguments as JSON")
    box(explorer, "arguments as JSON").fill("{}")
    press(explorer, "Edit arguments as JSON")


def test_two_panes_show_beside_the_file_browser_and_three_with_the_list_folded(explorer):
    expect(explorer.page.locator("#filebrowser")).to_be_visible()
    expect(explorer.page.locator(".mcpn-static")).to_be_hidden()
    expect(titles(explorer)).to_have_text(["Schema", "TypeScript"])
    press(explorer, "Fold the tool list")
    expect(titles(explorer)).to_have_text(["Schema", "OpenAPI", "TypeScript"])
    press(explorer, "Show the tool list")
    show_pane(explorer, "OpenAPI")
    choose(explorer, "getIssue", "Types")
    expect(titles(explorer)).to_have_text(["Schema", "OpenAPI"])


def test_a_highlight_follows_across_the_panes_by_pointer_and_by_key(explorer):
    choose(explorer, "listIssues", "Types")
    press(explorer, "Fold the tool list")
    for title in ("TypeScript", "OpenAPI", "Schema"):
        show_pane(explorer, title)
    pane(explorer, "schema").locator(".mcpn-line", has_text='"per_page": {').hover()
    expect(pane(explorer, "openapi").locator(".mcpn-lit").first).to_contain_text('"per_page": {')
    expect(pane(explorer, "typescript").locator(".mcpn-lit").last).to_contain_text("perPage?: number;")
    expect(explorer.locator(".mcpn-explanation")).to_contain_text("hold maximum")
    explorer.page.mouse.move(0, 0)
    pane(explorer, "typescript").locator(".mcpn-code").press("ArrowUp")
    expect(pane(explorer, "schema").locator(".mcpn-lit").first).to_contain_text('"label": {')
    press(explorer, "Show the tool list")


def test_a_providers_view_is_a_linked_pane_with_its_own_rules(explorer):
    choose(explorer, "listIssues", "Types")
    show_pane(explorer, "Model")
    show_pane(explorer, "Schema")
    explorer.get_by_label("Model options").select_option("claude-strict")
    pane(explorer, "schema").locator(".mcpn-line", has_text='"per_page": {').hover()
    expect(pane(explorer, "claude-strict").locator(".mcpn-lit").first).to_contain_text('"per_page": {')
    expect(explorer.locator(".mcpn-explanation")).to_contain_text("not enforced by")
    assert json.loads(copied(explorer, "Copy Model"))["name"] == "github__list_issues"


def test_the_checkers_findings_show_for_a_tool(explorer):
    row(explorer, "count").click()
    explorer.get_by_role("button", name=re.compile(r"Checks \(\d")).click()
    expect(explorer.locator(".mcpn-checks")).to_contain_text(re.compile(r"about \d+ tokens"))
    expect(explorer.locator(".mcpn-finding").first).to_contain_text("description")


def test_copy_takes_what_a_pane_shows_and_the_scope_outlasts_any_switch(explorer):
    choose(explorer, "getIssue", "Types")
    show_pane(explorer, "Schema")
    show_pane(explorer, "TypeScript")
    show_pane(explorer, "Schema")
    shown = pane(explorer, "schema").locator(".mcpn-line").all_text_contents()
    assert copied(explorer, "Copy Schema").splitlines() == shown
    explorer.get_by_label("What Copy and Download take").select_option("server")
    choose(explorer, "listIssues", "Parameters")
    press(explorer, "Types")
    explorer.get_by_label("TypeScript options").select_option("wire names")
    name, text = downloaded(explorer, "Download all TypeScript")
    assert (name, "issue_number: number;" in text, "rebuildIndex(" in text) == (
        "github-wire.d.ts",
        True,
        True,
    )
    explorer.get_by_label("TypeScript options").select_option("camelCase")
    explorer.get_by_label("What Copy and Download take").select_option("tool")
    assert downloaded(explorer, "Download TypeScript")[0] == "github.listIssues.d.ts"


@pytest.mark.parametrize("words", ["maintainerCanModify", "propose patch", "upstream"])
def test_search_finds_parameters_titles_and_their_descriptions_and_enter_opens_the_best(explorer, words):
    choose(explorer, "getIssue", "Types")
    explorer.get_by_label("Search tools").fill(words)
    explorer.page.keyboard.press("Enter")
    expect(explorer.locator(".mcpn-heading")).to_have_text(f"desk.{LONG_NAME}")


def test_parameters_show_every_choice_every_nested_field_and_all_of_a_description(explorer):
    choose(explorer, LONG_NAME, "Parameters")
    for expected in ('"sat" | "sun"', "properties[].weight", "Upstream may edit."):
        expect(explorer.get_by_role("group", name="Arguments")).to_contain_text(expected)
    name = row(explorer, LONG_NAME).locator(".mcpn-name")
    assert name.evaluate("(name) => name.scrollWidth <= name.clientWidth")
    press(explorer, "Types")
    show_pane(explorer, "TypeScript")
    explorer.locator(".mcpn-losses summary").click()
    losses = explorer.locator(".mcpn-losses ul")
    expect(losses).to_contain_text("Params.properties[].weight")
    assert losses.evaluate("(list) => list.scrollWidth <= list.clientWidth")


def test_the_notebook_gets_ctrl_s_and_escape_but_no_letters(explorer, lab):
    page = explorer.page
    page.evaluate("jupyterapp.commands.commandExecuted.connect((_, {id}) => (window.ran ??= []).push(id))")
    choose(explorer, "getIssue", "Types")
    for key in "ddax":
        page.keyboard.press(key)
    explorer.get_by_label("Search tools").press("Control+s")
    page.wait_for_function("window.ran?.includes('docmanager:save')")
    page.keyboard.press("Escape")
    assert page.evaluate("document.activeElement.matches('.jp-Cell')")
    expect(page.locator(".jp-Cell")).to_have_count(3)


def test_a_nested_form_tells_absent_empty_and_null_apart_and_its_code_runs(explorer):
    choose(explorer, "createIssue", "Try it")
    box(explorer, "title").fill("Crash")
    explorer.get_by_label("Send body as").select_option("empty text")
    explorer.get_by_label("Send assignee as").select_option("null")
    press(explorer.get_by_role("group", name="labels"), "Add item")
    explorer.page.keyboard.type("bug")
    explorer.get_by_label("Send milestone as").select_option("value")
    press(explorer.get_by_role("group", name="milestone"), "Use the example for title")
    code = copied(explorer, "Copy as Python")
    assert "".join(code.split()) == (
        "tools.github.createIssue(title='Crash',body='',labels=['bug'],assignee=None,"
        "milestone={'title':'v1.0'},)"
    )
    run_in_kernel(explorer.page, code)
    run_in_kernel(explorer.page, copied(explorer, "Copy as TypeScript"))
    press(explorer, "Call")
    press(explorer, "Yes, call it")
    expect(output(explorer)).to_contain_text('"number": 6')


def test_an_edit_withdraws_the_question_before_a_call(explorer):
    choose(explorer, "closeIssue", "Try it")
    box(explorer, "issue_number").fill("1")
    explorer.get_by_label("Kind of resolution").select_option("duplicate")
    box(explorer, "duplicate_of").fill("3")
    press(explorer, "Call")
    expect(output(explorer)).to_contain_text("is marked destructive")
    box(explorer, "issue_number").fill("2")
    expect(output(explorer)).to_have_text("The arguments changed, so nothing was called.")
    press(explorer, "Call")
    press(explorer, "Yes, call it")
    expect(output(explorer)).to_contain_text('"number": 2')
    run_in_kernel(explorer.page, "assert tools.github.getIssue(issue_number=1)['state'] == 'open'")


def test_an_untouched_required_field_is_refused_and_empty_text_is_a_choice(explorer):
    choose(explorer, "echo", "Try it")
    press(explorer, "Call")
    expect(explorer.get_by_role("group", name="city").get_by_role("alert")).to_have_text("is required")
    expect(box(explorer, "city")).to_be_focused()
    explorer.get_by_label("Send city as").select_option("empty text")
    press(explorer, "Call")
    expect(output(explorer)).to_contain_text('got {"city": ""}')


def test_enter_calls_and_only_what_was_typed_is_sent(explorer):
    empty_form(explorer, "echo")
    press(explorer, "Edit options as JSON")
    press(explorer, "Edit options as JSON")
    box(explorer, "amount").fill("6.022e23")
    box(explorer, "city").fill("Oslo")
    explorer.page.keyboard.press("Enter")
    expect(output(explorer)).to_contain_text('got {"city": "Oslo", "amount": 6.022e+23}')
    box(explorer, "amount").fill("9007199254740993")
    expect(output(explorer)).to_contain_text("This was for other arguments")
    explorer.page.keyboard.press("Enter")
    expect(output(explorer)).to_contain_text('"amount": 9007199254740993}')


def test_a_blank_row_or_a_typo_refuses_the_call_and_takes_the_old_result_away(explorer):
    empty_form(explorer, "echo")
    box(explorer, "city").fill("Oslo")
    press(explorer, "Call")
    expect(output(explorer)).to_contain_text("Done in")
    explorer.get_by_label("Send tags as").select_option("value")
    press(explorer, "Add key")
    press(explorer, "Call")
    expect(explorer.locator(".mcpn-issue")).to_have_text("Name the key, or remove the row")
    expect(output(explorer)).to_be_empty()
    press(explorer, "Remove key")
    press(explorer, "Edit arguments as JSON")
    expect(explorer.locator(".cm-lineNumbers")).to_be_visible()
    box(explorer, "arguments as JSON").fill('{"city": "Oslo",\n"amount": 1,,\n}')
    expect(explorer.locator(".cm-lint-marker-error")).to_be_visible()
    press(explorer, "Call")
    expect(explorer.locator(".mcpn-issue")).to_contain_text("Not valid JSON")
    box(explorer, "arguments as JSON").fill('{"city": "Rome"}')
    press(explorer, "Edit arguments as JSON")
    expect(box(explorer, "city")).to_have_value("Rome")


def slow_double_click(target, between):
    """Its second half comes after the page has moved on, as a person's does."""
    target.hover()
    mouse = target.page.mouse
    for count in (1, 2):
        mouse.down(click_count=count)
        mouse.up(click_count=count)
        between()


def test_a_double_click_calls_once(explorer):
    choose(explorer, "count", "Try it")
    slow_double_click(button(explorer, "Call"), lambda: expect(output(explorer)).to_contain_text("Done in"))
    run_in_kernel(explorer.page, "assert tools.desk.count().text == 'call number 2'")


def test_questions_have_titles_need_their_answers_and_are_never_answered_unseen(explorer):
    choose(explorer, "survey", "Try it")
    press(explorer, "Call")
    question = explorer.get_by_role("group", name="Question")
    press(question, "Accept")
    expect(question).to_contain_text("Your full name")
    button(question, "Decline").dispatch_event("click", {"detail": 2})
    press(question, "Accept")
    expect(question.locator(".mcpn-issue")).to_have_text("is required")
    box(question, "name").fill("Ada")
    question.get_by_role("combobox", name="size", exact=True).select_option("Large (l)")
    press(question, "Accept")
    expect(output(explorer)).to_contain_text('"content": {"copies": 2, "name": "Ada", "size": "l"}')


def test_a_question_can_be_declined_or_cancelled(explorer):
    choose(explorer, "survey", "Try it")
    press(explorer, "Call")
    press(explorer, "Decline")
    expect(output(explorer)).to_contain_text("Who are you?")
    press(explorer, "Cancel the question")
    expect(output(explorer)).to_contain_text('answers: [{"action": "decline"}, {"action": "cancel"}]')


def test_a_withdrawn_question_closes(explorer, tmp_path):
    choose(explorer, "fickle", "Try it")
    box(explorer, "until").fill(str(tmp_path / "now"))
    press(explorer, "Call")
    expect(button(explorer, "Accept")).to_be_visible()
    choose(explorer, "count", "Types")
    press(explorer, "fickle asks you a question")
    (tmp_path / "now").touch()
    expect(output(explorer)).to_contain_text("This question was withdrawn: Tea or coffee?")
    expect(button(explorer, "Accept")).to_be_hidden()
    press(explorer, "Cancel")
    expect(output(explorer)).to_contain_text("Cancelled after")


def test_the_last_of_quick_progress_reports_shows_and_the_notebook_stays_free(explorer):
    choose(explorer, "burst", "Try it")
    press(explorer, "Call")
    expect(output(explorer)).to_contain_text("step 5")
    run_in_kernel(explorer.page, "1 + 1")
    press(explorer, "Cancel")
    expect(output(explorer)).to_contain_text("Cancelled after")


def test_a_result_can_be_read_in_full_downloaded_and_reached_from_python(explorer):
    choose(explorer, "essay", "Try it")
    press(explorer, "Call")
    press(explorer, "Read in full")
    expect(explorer.locator(".mcpn-whole")).to_contain_text("The end.")
    assert downloaded(explorer, "Download the result") == ("essay.txt", "A long line.\n" * 5_000 + "The end.")
    line = copied(explorer, "Copy the line that gives this result")
    counting = "log = %mcp_log\n"
    check = "assert len(log) == before and result.text.endswith('The end.')"
    run_in_kernel(explorer.page, f"{counting}before = len(log)\n{line}\n{counting}{check}")


def test_a_table_pages_and_sorts(explorer):
    choose(explorer, "rows", "Try it")
    press(explorer, "Call")
    first = explorer.locator(".mcpn-table tbody tr").first.locator("td")
    press(explorer, "Next")
    expect(first).to_have_text(["26", "53"])
    expect(output(explorer)).to_contain_text("26 to 50 of 60 rows")
    press(explorer, "Sort by size")
    expect(first).to_have_text(["41", "2"])
    press(explorer, "Sort by size")
    expect(first).to_have_text(["30", "100"])


def test_a_recent_call_loads_back_into_the_form(explorer):
    run_in_kernel(explorer.page, "tools.desk.lookup(user_id='ada', more=[1.0, None])")
    choose(explorer, "lookup", "Try it")
    explorer.get_by_text("Recent calls (1)").click()
    explorer.get_by_role("button", name="Load call").click()
    expect(box(explorer, "user_id")).to_have_value("ada")
    press(explorer, "Call")
    expect(output(explorer)).to_contain_text('got {"user_id": "ada", "more": [1.0, null]}')


def test_menus_offer_what_two_enums_share_and_titled_constants(explorer):
    choose(explorer, "paint", "Try it")
    finish, shade = (explorer.get_by_role("combobox", name=n, exact=True) for n in ("finish", "shade"))
    expect(finish.locator("option")).to_have_text(["–", "silk", "gloss"])
    shade.select_option("Shade 24 (s24)")
    assert copied(explorer, "Copy as Python") == "tools.desk.paint(shade='s24')"


def test_every_resource_can_be_reached_by_its_name(explorer):
    explorer.locator(".mcpn-row", has_text="resources").last.click()
    expect(explorer.locator(".mcpn-title")).to_contain_text("250 resources")
    press(explorer, "Show more: these are 100 of 250")
    explorer.get_by_role("button", name="Ticket 249").click()
    press(explorer, "Read")
    expect(output(explorer)).to_contain_text("All about desk://249")
    explorer.locator(".mcpn-row", has_text="resources").first.click()
    explorer.get_by_role("button", name="demo://issues/{number}").click()
    box(explorer, "number").fill("1")
    press(explorer, "Read")
    expect(output(explorer)).to_contain_text("Search ignores accents")


def test_a_watched_resource_is_read_again_and_a_skill_can_be_read(explorer):
    with scripted_over("stdio") as scripted:
        texts = serve_skill(scripted)
        texts["tea://pot"] = "Cold"
        scripted.capabilities["resources"] = {"subscribe": True}
        scripted.answers["resources/list"] = result(resources=[{"uri": "tea://pot", "name": "Pot"}])
        scripted.answers |= {"resources/subscribe": result(), "resources/unsubscribe": result()}
        updated = "notifications/resources/updated"
        scripted.answers["tools/call"] = lambda _: scripted.notify(updated, uri="tea://pot") or result()
        run_in_kernel(explorer.page, f"mcp_notebook.connect('tea', {scripted.source!r})")
        try:
            explorer.locator(".mcpn-row", has_text="skills").click()
            explorer.get_by_role("button", name="brew").click()
            press(explorer, "Read")
            expect(output(explorer)).to_contain_text("Boil water.")
            explorer.locator(".mcpn-row", has_text="resources").last.click()
            explorer.get_by_role("button", name="tea://pot").click()
            explorer.get_by_label("Read it again when it changes").check()
            expect(output(explorer)).to_contain_text("Cold")
            texts["tea://pot"] = "Boiling"
            run_in_kernel(explorer.page, "tools.tea.echo()")
            expect(output(explorer)).to_contain_text("Boiling")
            expect(output(explorer)).to_contain_text("%mcp_log --result")
            explorer.get_by_label("Read it again when it changes").uncheck()
            eventually(lambda: scripted.params_of("resources/unsubscribe"))
        finally:
            run_in_kernel(explorer.page, "mcp_notebook.disconnect('tea')")


def test_a_tool_that_needs_a_task_is_marked_and_shows_its_status(explorer):
    run_in_kernel(explorer.page, f"mcp_notebook.connect('all', {everything()!r}, include='simulate*')")
    try:
        expect(row(explorer, "simulateResearchQuery")).to_contain_text("task")
        choose(explorer, "simulateResearchQuery", "Try it")
        box(explorer, "topic").fill("tea")
        press(explorer, "Call")
        press(explorer, "Yes, call it")
        expect(output(explorer)).to_contain_text(re.compile(r"(sources|content|findings|report)\.\.\."))
        expect(output(explorer)).to_contain_text("Research Report: tea")
    finally:
        run_in_kernel(explorer.page, "mcp_notebook.disconnect('all')")


def test_a_prompt_shows_its_arguments_roles_and_line_breaks_and_keeps_what_was_typed(explorer):
    prompts = explorer.locator(".mcpn-row", has_text="prompts").last
    prompts.click()
    explorer.get_by_role("button", name="greet").click()
    expect(explorer.get_by_role("group", name="who")).to_contain_text(re.compile(r"who\*.*Whom to greet"))
    box(explorer, "who").fill("Ada")
    explorer.page.keyboard.press("Shift+Enter")
    explorer.page.keyboard.type("L")
    choose(explorer, "count", "Types")
    prompts.click()
    press(explorer, "Get")
    expect(output(explorer).locator("strong")).to_have_text(["user", "assistant"])
    assert output(explorer).locator("pre").first.inner_text() == "Hello,\nAda\nL"


def test_a_notebooks_tool_shows_its_source_runs_on_the_kernel_and_its_markup_stays_text(explorer):
    choose(explorer, "shout", "Types")
    expect(explorer.locator(".mcpn-source")).to_contain_text("def shout(")
    expect(explorer.locator(".mcpn-description")).to_contain_text("Says <img src=x")
    expect(explorer.locator(".mcpn-description strong")).to_have_text("loudly")
    press(explorer, "Try it")
    press(explorer, "Call")
    expect(output(explorer)).to_contain_text("</script> 42")
    assert explorer.page.title() != "broken"


def test_an_inferred_type_follows_calls_from_cells_and_has_a_scripts_names(explorer):
    run_in_kernel(explorer.page, '@mcp_notebook.tool\ndef whoami(): return \'{"full_name": "Ada"}\'')
    choose(explorer, "whoami", "Types")
    show_pane(explorer, "TypeScript")
    press(explorer, "Infer the result")
    expect(explorer.locator(".mcpn-basis")).to_contain_text("no result to infer from yet")
    run_in_kernel(explorer.page, "tools.local.whoami()")
    expect(pane(explorer, "typescript")).to_contain_text("fullName: string;")
    expect(explorer.locator(".mcpn-basis")).to_contain_text("Inferred from 1 result")
    press(explorer, "Infer the result")
    expect(pane(explorer, "typescript")).to_contain_text("type LocalWhoamiResult = unknown;")


@pytest.mark.parametrize("scheme", ["dark", "light"])
def test_an_accessibility_scan_is_clean(explorer, scheme):
    explorer.page.emulate_media(color_scheme=scheme)
    expect(explorer.page.locator("body")).to_have_attribute(
        "data-jp-theme-light", str(scheme == "light").lower()
    )
    expect(explorer.page.locator("#jupyterlab-splash")).to_be_hidden()
    for tool, section in (("closeIssue", "Types"), (LONG_NAME, "Parameters"), ("createIssue", "Try it")):
        choose(explorer, tool, section)
        assert accessibility_faults(explorer) == []
    choose(explorer, "listIssues", "Try it")
    press(explorer, "Call")
    expect(explorer.get_by_role("cell", name="Add a dark theme")).to_be_visible()
    assert accessibility_faults(explorer) == []
    row(explorer, "count").click()
    explorer.get_by_role("button", name="Checks").click()
    assert accessibility_faults(explorer) == []
    explorer.locator(".mcpn-row", has_text="prompts").last.click()
    assert accessibility_faults(explorer) == []


def test_a_chosen_tool_stays_listed_and_a_disconnected_server_keeps_its_name_and_types(explorer, lab):
    definitions = [{"name": f"tool_{n}", "inputSchema": {"type": "object"}} for n in range(150)]
    (lab.root / "many.json").write_text(json.dumps(definitions))
    run_in_kernel(explorer.page, "%mcp_connect many many.json")
    explorer.get_by_label("Search tools").fill("tool_140")
    choose(explorer, "tool140", "Types")
    show_pane(explorer, "TypeScript")
    explorer.get_by_label("Search tools").fill("")
    expect(row(explorer, "tool140")).to_have_attribute("aria-current", "true")
    run_in_kernel(explorer.page, "%mcp_disconnect many")
    expect(explorer.locator(".mcpn-heading")).to_contain_text("github.")
    choose(explorer, "tool99", "Types")
    expect(explorer.locator(".mcpn-main")).to_contain_text("many is disconnected")
    expect(pane(explorer, "typescript")).to_contain_text("ManyTool99Params")
