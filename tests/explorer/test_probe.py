"""Examples, counterexamples and the Probe button, in a browser."""

import pytest
from playwright.sync_api import expect

from tests.support.explorer import DEMO, accessibility_faults, box, choose, press


@pytest.fixture(scope="module")
def explorer(lab):
    with lab.notebook([DEMO, "%mcp_types"], size=(1280, 1500)) as page:
        yield page.locator(".mcpn")
        assert page.errors == []


def test_the_form_is_filled_with_an_example(explorer):
    choose(explorer, "createIssue", "Try it")
    press(explorer, "Fill with an example")
    expect(box(explorer, "title")).to_have_value("Crash on save")


def test_a_loss_has_a_counterexample(explorer):
    choose(explorer, "listIssues", "Types")
    explorer.locator(".mcpn-losses summary").click()
    expect(explorer.locator(".mcpn-losses")).to_contain_text(
        "The type accepts 1.5, and the schema refuses it."
    )


def test_the_probe_button_calls_only_read_only_tools(explorer):
    press(explorer, "Probe github")
    report = explorer.get_by_role("group", name="Report")
    expect(report).to_contain_text("github: 4 ok, 3 skipped")
    press(explorer, "Try the limits too")
    expect(explorer.get_by_role("button", name="Probe again")).to_be_visible()
    expect(report).to_contain_text("github: 4 ok, 3 skipped")
    expect(report).to_contain_text("Skipped create_issue, close_issue, rebuild_index")
    assert accessibility_faults(explorer) == []
