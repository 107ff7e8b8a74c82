"""The playground on TypeScript source, in JupyterLab."""

from playwright.sync_api import expect

from tests.support.explorer import box, pane


def test_an_edit_shows_its_schema_and_a_compile_error_keeps_it(lab):
    cells = ["%load_ext mcp_notebook", "%%mcp_types --from typescript\ninterface Pet { name: string }"]
    with lab.notebook(cells) as page:
        playground = page.locator(".mcpn")
        expect(playground.locator(".cm-editor")).to_have_count(2)
        box(playground, "Edit the source").fill("interface Pet {\n  good_boy: boolean;\n}")
        expect(pane(playground, "schema")).to_contain_text('"good_boy": {"type": "boolean"}')
        box(playground, "Edit the source").fill("interface Pet {\n  age: integer;\n}")
        expect(playground.get_by_role("alert")).to_contain_text("Line 2: Cannot find name 'integer'")
        expect(playground.locator(".cm-lintRange-error")).to_contain_text(["age"])
        expect(pane(playground, "schema")).to_contain_text("good_boy")
