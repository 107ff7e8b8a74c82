"""What is left of the explorer in an exported notebook, and in the files that `docs` writes."""

import json

import nbformat
import pytest
from markdown_it import MarkdownIt
from nbclient import NotebookClient
from nbconvert import HTMLExporter
from nbconvert.filters.markdown_mistune import markdown2html_mistune
from playwright.sync_api import expect

from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.selection import Selection
from mcp_notebook.display.reference import reference_page
from mcp_notebook.display.tools import static_view
from mcp_notebook.masking import plain
from mcp_notebook.targets.cache import TypeCache
from tests.support.explorer import DEMO, accessibility_faults, button, choose, downloaded, pane, show_pane
from tests.support.lab import running_browser
from tests.support.tools import STRING, catalog_of, cli, obj

MARKUP = "<script>document.title = 'broken'</script> | [x](javascript:1) ![y](http://127.0.0.1/y)"


@pytest.fixture(scope="module")
def browser():
    with running_browser() as browser:
        yield browser


@pytest.fixture
def page(browser):
    context = browser.new_context(offline=True, viewport={"width": 1280, "height": 900})
    yield context.new_page()
    context.close()


@pytest.fixture(scope="module")
def executed():
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(f"{DEMO}\n%mcp_types")])
    return NotebookClient(notebook, timeout=120).execute()


@pytest.mark.parametrize("sanitize", [True, False], ids=["as the menu does", "as nbconvert does"])
@pytest.mark.parametrize("has_state", [True, False], ids=["widget state", "no widget state"])
def test_an_export_shows_every_tools_typescript_and_no_raw_tags(
    executed, page, tmp_path, sanitize, has_state
):
    notebook = nbformat.from_dict(executed)
    if not has_state:
        del notebook.metadata["widgets"]
    html, _ = HTMLExporter(sanitize_html=sanitize).from_notebook_node(notebook)
    (tmp_path / "export.html").write_text(html, encoding="utf-8")
    page.goto((tmp_path / "export.html").as_uri())
    shown = page.locator(".jp-Cell-outputWrapper").inner_text()
    assert shown.count("export declare const tools") == 7
    assert "GithubRebuildIndexParams" in shown
    assert [mark for mark in ("</", "<style", "display: none") if mark in shown] == []


def test_the_static_view_says_where_it_stops():
    schema = obj(a=STRING | {"description": "Words. " * 1_000})
    catalog = Catalog.read("s", [{"name": f"t{n}", "inputSchema": schema} for n in range(30)])
    text = static_view([Selection(catalog)], TypeCache(), "camel").text
    assert "This view has room for the types of 13 of 30 tools of s." in text


def test_a_long_list_leaves_room_for_every_server_in_the_static_view():
    schema = obj(a=STRING | {"description": "Words. " * 2_000})
    selections = [
        Selection(Catalog.read(server, [{"name": f"t{n}", "inputSchema": schema} for n in range(count)]))
        for server, count in (("first", 250), ("second", 300), ("last", 1))
    ]
    text = static_view(selections, TypeCache(), "camel").text
    for expected in ("interface FirstT0Params", "interface SecondT0Params", "interface LastT0Params"):
        assert expected in text
    assert "… and 151 more of first, 200 more of second." in text


def test_docs_as_html_is_the_explorer_with_no_kernel_and_no_network(page, tmp_path):
    tools = [
        {"name": "first", "description": MARKUP, "inputSchema": obj()},
        {"name": "second", "inputSchema": obj(page_size=STRING | {"description": "How many fit"})},
    ]
    (tmp_path / "shop.json").write_text(json.dumps(tools))
    assert cli("docs", tmp_path / "shop.json", "-o", tmp_path / "tools.html").returncode == 0
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda line: line.type == "error" and errors.append(line.text))
    page.goto((tmp_path / "tools.html").as_uri())
    explorer = page.locator(".mcpn")
    expect(explorer.locator(".mcpn-description")).to_contain_text("<script>")
    explorer.get_by_label("Search tools").fill("many fit")
    expect(explorer.locator(".mcpn-name")).to_have_text(["second"])
    choose(explorer, "second", "Types")
    show_pane(explorer, "Python")
    expect(pane(explorer, "python")).to_contain_text("page_size: NotRequired[str]")
    expect(button(explorer, "Try it")).to_be_hidden()
    explorer.get_by_label("What Copy and Download take").select_option("server")
    assert "ShopFirstParams" in downloaded(explorer, "Download all TypeScript")[1]
    assert (page.title(), len(requests), errors) == ("Tools of shop", 1, [])
    assert accessibility_faults(explorer) == []


def test_docs_as_markdown_lists_each_tool_with_its_fields_and_types():
    text = cli("docs", "--demo", "--name", "github").stdout
    assert "| [getIssue](#githubgetissue) | read-only |" in text
    assert "| `milestone.due_on` |" in text
    assert text.count("```ts") == 7


def test_what_a_server_wrote_stays_text_in_markdown():
    catalog = catalog_of(obj(**{"a|`b": STRING | {"description": f"```\n{MARKUP}"}}), description=MARKUP)
    text = reference_page([Selection(catalog)], TypeCache(), "camel")
    html = MarkdownIt("commonmark").enable("table").render(text)
    assert [tag for tag in ("<script", "<img", 'javascript:1"') if tag in html] == []
    assert "<td><code>a|`b</code></td>" in html


@pytest.mark.parametrize(
    "text",
    [
        "See https://docs.example/<img src=x>",
        "See https://docs.example/`<img src=x>`",
        "See https://`<img src=x>` or HTTP://a.example/*![a](x)",
        "See h\x01ttps://docs.example/`<img src=x>`",
        "`\x01` `<img src=x>` `\x01`",
        "a\\|<img src=x>",
        "A heading\n---",
    ],
)
def test_no_renderer_finds_markup_in_what_a_server_wrote(text):
    field = {"enum": [text], "description": text, "default": text}
    catalog = catalog_of(obj(**{text: field}), description=text, title=text)
    page = plain(reference_page([Selection(catalog)], TypeCache(), "camel"))
    for html in (MarkdownIt("commonmark").enable("table").render(page), markdown2html_mistune(page)):
        assert ("<img" in html, html.count("<h2")) == (False, 1)


def test_a_url_in_markdown_links_to_the_whole_of_it():
    catalog = catalog_of(obj(), description="See https://docs.example/_a?b=1&c=2#d.")
    html = markdown2html_mistune(reference_page([Selection(catalog)], TypeCache(), "camel"))
    assert 'href="https://docs.example/_a?b=1&amp;c=2#d"' in html


def test_each_choice_is_whole_in_markdown():
    first, second = (f"{'long/' * 100}{end}" for end in "ab")
    catalog = catalog_of(obj(kind={"enum": [first, second, "a", "a\u200b"]}))
    page = reference_page([Selection(catalog)], TypeCache(), "camel")
    assert rf'| `"{first}" \| "{second}" \| "a" \| "a\u200b"` |' in page


def test_docs_refuses_another_kind_of_file(tmp_path):
    done = cli("docs", "--demo", "-o", tmp_path / "tools.pdf")
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "must end in .html" in done.stderr
