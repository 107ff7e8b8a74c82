import json

import pytest

from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.selection import Selection
from mcp_notebook.explorer.browsing import Browsing
from mcp_notebook.explorer.panes import PANES
from mcp_notebook.explorer.subjects import Fixed
from mcp_notebook.targets.cache import TypeCache
from tests.support.rule_cases import CASES
from tests.support.tools import INTEGER, STRING, catalog_of, numbered, obj


def browsing(catalog):
    return Browsing(TypeCache(), Fixed([Selection(catalog)]))


def detail_of(schema, output=None):
    return browsing(catalog_of(schema, output)).details("s", ["t"], infer=False)[0]


def lit(detail, pane, link):
    at = [each["name"] for each in detail["links"]].index(link)
    first, last = detail["panes"][pane]["spans"][at]
    return [line.strip() for line in detail["panes"][pane]["file"]["text"].splitlines()[first : last + 1]]


@pytest.mark.parametrize(
    ("pane", "line"),
    [
        ("schema", '"page_size": {"type": "string"},'),
        ("typescript", "pageSize: string;"),
        ("typescript-wire", "page_size: string;"),
        ("python", "page_size: str"),
        ("gemini", '"page_size": {"type": "string"},'),
    ],
)
def test_a_property_is_linked_to_its_own_lines(pane, line):
    detail = detail_of(obj(["page_size"], before=INTEGER, page_size=STRING, after=INTEGER))
    assert lit(detail, pane, "STParams.page_size")[-1] == line


def test_a_property_named_properties_stays_in_its_path():
    detail = detail_of(obj(properties=obj(items={"type": "array", "items": obj(properties=STRING)})))
    assert "STParams.properties.items[].properties" in [link["name"] for link in detail["links"]]


def test_python_and_typescript_each_tell_their_own_losses():
    panes = detail_of(obj(count=INTEGER | {"minimum": 1}))["panes"]
    lost = {name: [note["rule"] for note in panes[name]["notes"] if note["loss"]] for name in panes}
    assert (lost["typescript"], lost["python"]) == (["integer", "limit"], ["limit"])


def test_openapi_claims_no_loss_of_what_it_holds():
    notes = detail_of(obj(count=INTEGER | {"minimum": 1, "not": {"const": 3}}))["panes"]["openapi"]["notes"]
    assert [note["rule"] for note in notes if note["loss"]] == ["unchecked"]


def test_pythons_notes_name_each_keyword():
    word = STRING | {"minLength": 1, "maxLength": 9, "format": "email", "not": {"const": "a"}, "colour": 1}
    notes = detail_of(obj(word=word))["panes"]["python"]["notes"]
    named = [note["sentence"].split("`")[1] for note in notes if note["loss"]]
    assert named == ["minLength", "maxLength", "format: email", "not", "colour"]


def test_every_pane_is_made_for_every_rule_and_its_links_are_within_it():
    catalog = numbered([case[1] for case in CASES])
    for detail in browsing(catalog).details("s", list(catalog.tools), infer=False):
        json.dumps(detail)
        for name, pane in detail["panes"].items():
            count = len(pane["file"]["text"].splitlines())
            assert (name, pane["problem"], len(pane["spans"])) == (name, None, len(detail["links"]))
            assert all(0 <= span[0] <= span[1] < count for span in pane["spans"] if span)


def test_a_tool_with_an_unsound_schema_still_shows_it():
    detail = detail_of({"type": "objekt"})
    assert detail["problems"]
    assert '"objekt"' in detail["panes"]["schema"]["file"]["text"]
    assert detail["form"] is None


def test_each_pane_exports_a_file_of_its_own_name():
    names = [browsing(catalog_of(obj())).export("s", pane, infer=False)["name"] for pane in PANES]
    assert names[:6] == ["s.json", "s.openapi.json", "s.d.ts", "s-wire.d.ts", "s_tools.py", "s.openai.json"]
    of_one_tool = [pane["file"]["name"] for pane in detail_of(obj())["panes"].values()]
    assert of_one_tool[2:5] == ["s.t.d.ts", "s.t-wire.d.ts", "s_t.py"]
    assert len({*names, *of_one_tool}) == 2 * len(PANES)


def test_under_a_selector_the_listed_tools_and_the_whole_server_are_two_exports():
    catalog = Catalog.read("s", [{"name": name, "inputSchema": obj()} for name in ("one", "two")])
    selected = Browsing(TypeCache(), Fixed([Selection(catalog, ("one",))]))
    listed, whole = (selected.export("s", "python", infer=False, whole=whole) for whole in (False, True))
    assert (listed["name"], "STwoParams" in listed["text"]) == ("s_selected_tools.py", False)
    assert (whole["name"], "STwoParams" in whole["text"]) == ("s_tools.py", True)


def test_the_first_list_has_tools_of_every_server():
    many = Catalog.read("many", [{"name": f"t{n}", "inputSchema": obj()} for n in range(30)])
    servers = Browsing(TypeCache(), Fixed([Selection(many), Selection(catalog_of(obj()))])).servers(10)
    assert [(server["count"], len(server["tools"])) for server in servers] == [(30, 9), (1, 1)]
