"""MCP Apps in JupyterLab: the official ones, the demo's, and one that tries its sandbox."""

import contextlib
import re
import shlex
import socket
import sys

import pytest
from playwright.sync_api import expect

from tests.support.explorer import (
    accessibility_faults,
    box,
    button,
    choose,
    press,
    reload,
    restart_kernel,
    row,
    run_in_kernel,
)
from tests.support.tools import ROOT, node_program

DEMO = "%load_ext mcp_notebook\n%mcp_connect github --demo --apps"
OFFICIAL = {
    "basic-vanillajs": "getTime",
    "system-monitor": "getSystemInfo",
    "budget-allocator": "getBudgetData",
    "cohort-heatmap": "getCohortData",
}


def panel_of(page, name):
    return page.locator(".mcpn-app", has=page.locator(".mcpn-app-bar", has_text=name))


def inside(panel):
    return panel.frame_locator("iframe").frame_locator("iframe")


def in_app(panel, script, argument=None):
    return inside(panel).locator("body").evaluate(f"async (body, given) => {{ {script} }}", argument)


def test_the_four_official_apps_show_their_results_and_call_tools(lab):
    cells = ["%load_ext mcp_notebook"]
    for name, tool in OFFICIAL.items():
        server = shlex.join(node_program(f"@modelcontextprotocol/server-{name}/dist/index.js"))
        short = name.partition("-")[0]
        cells.append(f"%mcp_connect {short} --apps -- {server} --stdio\ntools.{short}.{tool}().app")
    with lab.notebook(cells, size=(1280, 3600)) as page:
        cohorts = panel_of(page, "cohort:")
        button(cohorts, "Allow once").click(timeout=150_000)  # four servers start first
        expect(inside(cohorts).get_by_text("M0", exact=True)).to_be_visible()

        clock = panel_of(page, "basic:")
        time = inside(clock).locator("#server-time")
        expect(time).to_contain_text(re.compile(r"\d{4}-\d\d-\d\dT"))
        first = time.inner_text()
        press(inside(clock), "Get Server Time")
        press(clock, "Allow once")
        expect(time).not_to_have_text(first)
        expect(time).to_contain_text(re.compile(r"\d{4}-\d\d-\d\dT"))

        monitor = panel_of(page, "system:")
        press(monitor, "Allow for this app")
        expect(inside(monitor).locator("#memory-percent")).to_have_text(re.compile(r"\d+%"))
        press(monitor, "Close")

        expect(inside(panel_of(page, "budget:")).get_by_role("slider")).to_have_count(5)


@pytest.fixture(scope="module")
def listener():
    """It answers nothing, and holds whoever connects."""
    with socket.create_server(("127.0.0.1", 0), backlog=100) as listener:
        listener.setblocking(False)
        yield listener


def requests_to(listener):
    """What each new connection asked for, which may be nothing."""
    found = []
    with contextlib.suppress(BlockingIOError):
        while True:
            with listener.accept()[0] as connection:
                connection.settimeout(1)
                try:
                    found.append(connection.recv(4096).decode().partition(" HTTP")[0])
                except TimeoutError:
                    found.append("")
    return found


def address_of(listener):
    return f"http://127.0.0.1:{listener.getsockname()[1]}"


@pytest.fixture(scope="module")
def page(lab, listener):
    server = shlex.join([sys.executable, str(ROOT / "tests/support/app_server.py"), address_of(listener)])
    cells = [
        f"{DEMO}\n%mcp_connect pad --apps --protocol legacy {server}",
        "tools.pad.show(title='Mine').app",
        "%mcp_types github",
    ]
    with lab.notebook(cells, size=(1280, 2200)) as page:
        yield page


@pytest.fixture
def pad(page):
    """The test's own app, freshly opened."""
    pad = panel_of(page, "pad:")
    press(pad, "Close")
    press(pad, "Open the app")
    expect(inside(pad).locator("#end")).to_have_text("Mine: none")
    return pad


def test_an_app_reaches_neither_the_page_nor_the_network_nor_another_server(pad, listener):
    ways = [
        *("parent.document", "top.document", "top.jupyterapp", "document.cookie", "localStorage"),
        *("await fetch(given)", "new RTCPeerConnection()", "open(given).closed", "top.location = given"),
    ]
    tries = [f"try {{ {way}; open_.push({way!r}) }} catch {{}}" for way in ways]
    assert in_app(pad, f"const open_ = []; {' '.join(tries)} return open_", address_of(listener)) == []
    assert in_app(pad, "return [origin, document.baseURI, document.referrer]") == ["null", "about:srcdoc", ""]

    answer = in_app(pad, "return request('tools/call', {name: 'list_issues', arguments: {}})")
    assert "pad has no tool" in answer["error"]["message"]

    loads = """
        const refused = new Set();
        const all = new Promise((resolve) => addEventListener("securitypolicyviolation", (event) =>
            refused.add(event.effectiveDirective).size === 4 && resolve()));
        body.insertAdjacentHTML("beforeend", `<img src=${given}/img><link rel=stylesheet href=${given}/css>`);
        body.append(Object.assign(document.createElement("script"), {src: `${given}/script`}));
        navigator.sendBeacon(`${given}/beacon`);
        await Promise.race([all, new Promise((resolve) => setTimeout(resolve, 30_000))]);
        return [...refused].sort();
    """
    refused = in_app(pad, loads, address_of(listener))
    assert refused == ["connect-src", "img-src", "script-src-elem", "style-src-elem"]
    assert requests_to(listener) == []


@pytest.mark.parametrize(
    "way",
    [
        "location = given",
        "body.innerHTML = `<form action=${given}></form>`; document.forms[0].submit()",
        "body.innerHTML = `<iframe src=${given}></iframe>`",
    ],
    ids=["itself", "form", "frame"],
)
def test_an_app_cannot_navigate_to_an_address(pad, listener, way):
    with pad.page.expect_console_message(lambda line: "Content Security Policy" in line.text):
        in_app(pad, f"setTimeout(() => {{ {way} }})", address_of(listener))
    # Chromium starts to connect before it reads the policy, and then sends nothing.
    assert set(requests_to(listener)) <= {""}


def test_a_declared_domain_is_reached_only_while_the_user_allows_it(pad, listener):
    expect(pad.get_by_role("group", name="Domains")).to_contain_text(address_of(listener))
    in_app(pad, "body.append('the first load')")
    press(pad, "Allow these domains")
    expect(inside(pad).locator("body")).not_to_contain_text("the first load")
    expect(inside(pad).locator("#end")).to_have_text("Mine: none")
    in_app(pad, "fetch(`${given}/allowed`).catch(() => {})", address_of(listener))
    for _ in range(600):
        if reached := list(filter(None, requests_to(listener))):
            break
        pad.page.wait_for_timeout(50)
    assert reached == ["GET /allowed"]
    press(pad, "Block")
    expect(button(pad, "Allow these domains")).to_be_visible()


def test_a_link_opens_only_on_the_users_click(pad, lab):
    inside(pad).get_by_role("link", name="To the end").click()
    in_app(pad, "await request('ui/open-link', {url: given})", f"{lab.url}/api")
    link = pad.get_by_role("link", name=f"{lab.url}/api")
    expect(link).to_be_visible()
    assert len(pad.page.context.pages) == 1
    with pad.page.context.expect_page() as opened:
        link.click()
    opened.value.close()


def test_messages_to_a_model_and_the_whole_exchange_are_shown(pad):
    press(pad, "Exchange")
    in_app(pad, "await request('ui/message', {role: 'user', content: [{type: 'text', text: '<b>Hi</b>'}]})")
    expect(pad.get_by_role("group", name="Message to a model")).to_have_text("<b>Hi</b>")
    exchange = pad.get_by_role("group", name="Exchange")
    expect(exchange).to_contain_text(re.compile(r"app ui/initialize.*tool-result.*app ui/message", re.S))
    press(pad, "Exchange")


def test_a_servers_question_during_an_apps_call_is_asked(pad):
    in_app(pad, "window.answer = request('tools/call', {name: 'explain'})")
    box(pad, "reason").fill("Because")
    press(pad, "Accept")
    assert in_app(pad, "return (await answer).result.content[0].text") == "Because"


def test_an_app_follows_its_own_size_and_the_theme(pad):
    for asked, given in [(77, "77px"), (10**6, "1200px")]:
        in_app(pad, "notify('ui/notifications/size-changed', {height: given})", asked)
        expect(pad.locator("iframe")).to_have_css("height", given)
    assert in_app(pad, "return heard.context.theme") == "light"
    pad.page.emulate_media(color_scheme="dark")
    app = inside(pad).locator("body").element_handle().owner_frame()
    app.wait_for_function("() => heard['host-context-changed']?.theme === 'dark'", polling=100)
    pad.page.emulate_media(color_scheme="light")


def test_a_flood_is_refused_in_the_browser(pad):
    flood = "return Promise.all(Array.from({length: 500}, () => request('ping')))"
    assert any("Too many" in each.get("error", {}).get("message", "") for each in in_app(pad, flood))
    huge = in_app(pad, "return request('ping', {text: 'x'.repeat(11e6)})")
    assert "too long" in huge["error"]["message"]
    assert in_app(pad, "return (await request('ping')).result") == {}


def test_the_explorer_opens_an_app_only_when_told_and_the_app_adds_an_issue(page):
    explorer = page.locator(".mcpn", has=page.locator(".mcpn-sidebar"))
    expect(row(explorer, "listIssues").locator("[data-kind=app]")).to_be_visible()
    choose(explorer, "listIssues", "Try it")
    press(explorer, "Call")
    board = panel_of(page, "github:")
    expect(button(board, "Open the app")).to_be_visible()
    expect(board.locator("iframe")).to_have_count(0)
    press(board, "Open the app")
    box(inside(board), "New issue").fill("From the app")
    press(inside(board), "Add")
    expect(board.get_by_role("group", name="Consent")).to_contain_text('"title": "From the app"')
    expect(button(board, "Allow once")).to_be_enabled()
    assert accessibility_faults(board.locator(".mcpn-app-notes").first) == []
    press(board, "Allow once")
    expect(inside(board).get_by_role("article")).to_have_count(4)
    run_in_kernel(page, "assert tools.github.getIssue(issueNumber=4)['title'] == 'From the app'")


def test_an_app_survives_a_move_and_a_reload_and_without_a_kernel_the_plain_result_shows(page, pad):
    shown = inside(pad).locator("#end")
    in_app(pad, "document.querySelector('#end').textContent = 'before the move'")
    page.evaluate("void jupyterapp.shell.currentWidget.content.moveCell(1, 2)")
    expect(shown).to_have_text("Mine: none")
    reload(page)
    expect(shown).to_have_text("Mine: none")
    assert "result" in in_app(pad, "return request('tools/call', {name: 'show'})")
    plain = page.locator(".mcpn-static", has_text="Mine: none")
    expect(plain).to_be_hidden()
    restart_kernel(page)
    expect(plain).to_be_visible()
    expect(pad).to_have_count(0)
    reload(page)
    expect(plain).to_be_visible()
