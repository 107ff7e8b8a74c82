import ast
import inspect
import runpy

import pytest

from mcp_notebook import declarations, typed
from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.selection import Selection
from mcp_notebook.targets.openapi.document import Document
from mcp_notebook.targets.python.module import PythonModule
from tests.support.python_checkers import CHECKERS, refused_by
from tests.support.tools import INTEGER, STRING, catalog_of, exported, obj

ORDER = obj(["id", "total"], id=STRING, total=INTEGER)
AWKWARD = obj(
    ["from"], **dict.fromkeys(["from", "self", "page-size", "rows", "arguments", "options"], STRING)
)
SHOP = Catalog.read(
    "my-shop",
    [
        {
            "name": "get_order",
            "inputSchema": obj(["order_id"], order_id=STRING, maxLines=INTEGER, view={"enum": ["a", "b"]}),
            "outputSchema": ORDER,
        },
        {"name": "import", "inputSchema": AWKWARD},
        {
            "name": "tag",
            "inputSchema": obj(["key"], key=STRING, ttl_s=INTEGER) | {"additionalProperties": True},
        },
        {"name": "find", "inputSchema": {"anyOf": [obj(["id"], id=INTEGER), obj(["name"], name=STRING)]}},
        {"name": "clash", "inputSchema": obj(["a-b"], **{"a-b": STRING, "a_b": STRING, "aB": STRING})},
        {"name": "broken", "inputSchema": {"type": "int"}},
    ],
)
RIGHT = [
    'assert_type(tools.myShop.getOrder(order_id="x").data["total"], int)',
    'tools.my_shop.get_order(orderId="x", maxLines=1)',
    'tools.myShop.getOrder(order_id="x", max_lines=1, view="a")',
    'tools.myShop.getOrder(order_id="x", view=None)',
    'tools.myShop.getOrder({"order_id": "x"}, max_lines=2)',
    "row: dict[str, Any] = {}; tools.myShop.getOrder(**row)",
    'assert_type((await tools.myShop.getOrder.aio(orderId="x")).data, T.MyShopGetOrderResult)',
    'assert_type(tools.myShop.getOrder.options(timeout=3)(order_id="x").data["id"], str)',
    'rows = [{"order_id": "x"}]; tools.myShop.getOrder.map(rows, concurrency=2, view="b")',
    'assert_type([page.data["id"] for page in tools.myShop.getOrder.pages(order_id="x")], list[str])',
    'tools.myShop.import_(from_="a", self="b", page_size="c", rows="d", arguments="e", options="f")',
    'tools.myShop.tag(key="a", ttlS=1, colour="red")',
    'tools.myShop.find(id=1); tools.myShop.find({"name": "a"})',
    'tools.myShop.clash({"a-b": "x"})',
    'tools["my-shop"]["broken"](); assert_type(tools.myShop.tag.description, str)',
]
WRONG = [
    'tools.myShop.getOrdr(order_id="x")',
    'tools.shop.getOrder(order_id="x")',
    'tools.myShop.getOrder(order_idd="x")',
    "tools.myShop.getOrder()",
    "tools.myShop.getOrder(orderId=1)",
    "tools.myShop.getOrder(order_id=None)",
    'tools.myShop.getOrder(order_id="x", view="c")',
    'tools.myShop.getOrder({"order_id": "x", "typo": 1})',
    'tools.myShop.getOrder(order_id="x").data["totl"]',
    'await tools.myShop.getOrder.aio(order_id="x", maxLines="1")',
    'tools.myShop.getOrder.aio(order_id="x").data',
    "tools.myShop.getOrder.options(timeout=3)(order_id=1)",
    "tools.myShop.getOrder.options(time_out=3)",
    'tools.myShop.getOrder.map([], viev="a")',
    'tools.myShop.tag(key="a", ttlS="1")',
    'tools.myShop.find(id="1")',
    "tools.myShop.clash()",
]


@pytest.mark.parametrize("checker", CHECKERS)
def test_a_checker_passes_right_calls_and_refuses_wrong_ones(checker, tmp_path):
    lines = RIGHT + WRONG
    refused = refused_by(checker, tmp_path, exported("python", SHOP), lines)
    assert {lines[at]: message for at, message in refused.items() if at < len(RIGHT)} == {}
    assert [line for at, line in enumerate(lines) if at not in refused] == RIGHT


def test_the_modules_tools_are_the_live_ones(github, tmp_path):
    (tmp_path / "generated.py").write_text(declarations(language="python"))
    module = runpy.run_path(str(tmp_path / "generated.py"))
    assert module["tools"].github.get_issue(issueNumber=1).data["number"] == 1
    assert module["GithubCreateIssueParams"].__required_keys__ == {"title"}


def test_the_typed_tool_has_what_a_live_one_has(github):
    def public(holder):
        return {name for name in dir(holder) if not name.startswith("_")}

    assert public(typed.Tool) | {"aio", "start", "map", "pages"} == public(github.getIssue)
    live = inspect.signature(github.getIssue.options).parameters
    assert list(inspect.signature(typed.Tool.options).parameters) == ["self", *live]


def test_a_type_tells_its_prose_and_all_that_it_cannot_hold():
    tags = {"type": "array", "items": STRING | {"maxLength": 9}, "description": "Labels.", "default": []}
    assert (
        "class STParams(TypedDict):\n"
        "    tags: NotRequired[list[str]]\n"
        '    """Labels.\n'
        "    (default [], [] maxLength 9)\n"
        '    """\n'
    ) in exported("python", catalog_of(obj(tags=tags)))


def test_nested_types_are_named_for_their_place_or_their_tag():
    cat, dog = (obj(["kind"], kind={"const": kind}) for kind in ("cat", "big_dog"))
    schema = obj(owner=obj(address=obj(city=STRING)), pets={"type": "array", "items": {"oneOf": [cat, dog]}})
    module = exported("python", catalog_of(schema))
    assert "    owner: NotRequired[STOwner]\n" in module
    assert "    address: NotRequired[STAddress]\n" in module
    assert "    pets: NotRequired[list[STPetsItemCat | STPetsItemBigDog]]\n" in module


def test_each_property_knows_its_lines():
    module = PythonModule(Document([Selection(SHOP, ("get_order",))]))
    lines = module.text.splitlines()
    shown = {pointer: lines[first].strip() for pointer, (first, _) in module.lines.items()}
    assert shown["/inputSchema"] == "class MyShopGetOrderParams(TypedDict):"
    assert shown["/inputSchema/properties/maxLines"] == "maxLines: NotRequired[int]"
    assert shown["/outputSchema/properties/total"] == "total: int"


def test_no_name_or_text_can_break_out(tmp_path):
    evil = '"""\nleaked = 1\r\'\'\' \\"\\N{x} \0 \u2028 \ud800 \x0c\n# type: int\ntype: int\n"'
    told = {"enum": [evil], "description": evil, "default": evil, "examples": [evil]}
    alike = {"ﬁ": told, "fi": obj(Any=told)}
    schemas = [obj(**{evil: told}) | {"description": evil}, obj(**alike), obj(a=told)]
    names = ["class", "検索", "3d", '"""', "a-b", "a_b", "a$", "ﬁ", "fi", "__init__", "result"]
    tools = [{"name": n, "description": evil, "inputSchema": schemas[at % 3]} for at, n in enumerate(names)]
    module = exported("python", *(Catalog.read(server, tools) for server in ("not", "tools", "123é", "_")))
    assert "leaked" not in {node.id for node in ast.walk(ast.parse(module)) if isinstance(node, ast.Name)}
    for checker in CHECKERS:
        assert refused_by(checker, tmp_path, module, ["tools.not_.class_()"]) == {}


def test_a_long_chain_of_definitions_is_no_trouble(tmp_path):
    chain = {f"D{n}": obj(next={"$ref": f"#/$defs/D{n + 1}"}) for n in range(1500)} | {"D1500": STRING}
    catalog = catalog_of(obj(first={"$ref": "#/$defs/D0"}) | {"$defs": chain})
    assert "class SD1499(TypedDict):\n    next: NotRequired[SD1500]" in exported("python", catalog)
    assert exported("compact", catalog).count("next?:") == 1500
