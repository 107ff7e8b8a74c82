import json

import pytest

import mcp_notebook
from mcp_notebook import connect, disconnect, tools
from mcp_notebook.errors import UsageError
from mcp_notebook.snapshots import snapshot
from mcp_notebook.snapshots.snapshot import RecordedCall, Snapshot
from mcp_notebook.text.differences import Difference, differences
from tests.support.shop_server import shop_object, write_shop
from tests.support.tools import cli

DEARER = {"3 * count": "4 * count"}


@pytest.fixture
def file(tmp_path):
    shop = connect("shop", shop_object(tmp_path), record=tmp_path / "shop.json")
    tools.shop.price(item="hat", count=2)
    tools.shop.order(item="hat")
    shop.resources.read("shop://hours")
    shop.prompts.get("haggle", item="hat")
    return tmp_path / "shop.json"


def retest(file, edits=None, **options):
    if edits is not None:
        connect("shop", shop_object(file.parent, edits))
    return mcp_notebook.retest(file, "shop", **options)


def found(result):
    return [
        (each["call"], each["path"], each.get("recorded"), each.get("now")) for each in result.differences
    ]


def test_only_read_only_tools_run_and_the_test_is_not_itself_recorded(file):
    before = file.read_bytes()
    result = retest(file)
    assert (result.passed, result.same, result.skipped, file.read_bytes()) == (True, 3, 1, before)
    assert "Skipped 1 call of order: not marked read-only" in repr(result)
    assert tools.shop.order(item="hat").text == "2"


def test_allow_runs_another_tool_and_must_name_one(file):
    assert found(retest(file, allow="order")) == [(2, "", 1, 2)]
    with pytest.raises(UsageError, match="Did you mean order"):
        retest(file, allow="ordr")


def test_it_is_the_live_server_that_says_which_tools_only_read(file):
    assert retest(file, edits={'"readOnlyHint": True': '"readOnlyHint": False'}).skipped == 2


def test_each_difference_is_shown_by_its_path(file):
    result = retest(file, edits=DEARER | {'"opens": 9': '"opens": 8', "Be {tone}": "Stay {tone}"})
    assert found(result) == [
        (1, "lines[0].total", 6, 8),
        (3, "contents[0].text.opens", 9, 8),
        (4, "messages[0].content.text", "Be firm about the hat.", "Stay firm about the hat."),
    ]
    assert (result.passed, repr(result).splitlines()[0]) == (False, "0 same, 3 different, 1 skipped.")


def test_an_ignored_field_hides_no_other(file):
    ticking = {'"tick": 0': '"tick": 1'}
    assert "Ignored 1 difference" in repr(passed := retest(file, ignore="tick", edits=ticking))
    assert passed.passed
    assert found(retest(file, ignore="tick", edits=ticking | DEARER)) == [(1, "lines[0].total", 6, 8)]


def test_a_call_that_now_fails_or_whose_tool_is_gone_is_a_difference(file):
    [failing] = retest(file, edits={"3 * count": "3 / 0"}).differences
    assert (failing["path"], failing["recorded"], "price" in failing["now"]) == ("error", None, True)
    [gone] = retest(file, edits={"def price": "def cost"}).differences
    assert gone["error"] == "The server no longer has this tool."


def test_the_report_gives_a_new_failures_whole_reason(file):
    report = repr(retest(file, edits={"count: int = 1": "count: int, colour: str"}))
    assert ("Recorded: it succeeded.\nNow: " in report, "colour\n  Field required" in report) == (True, True)


def test_a_difference_after_a_skipped_call_is_said_to_be_in_doubt(file):
    doubt = "only because an earlier one was skipped"
    assert doubt not in repr(retest(file, edits=DEARER))
    assert doubt in repr(retest(file, edits={'"opens": 9': '"opens": 8'}))


def test_update_takes_the_new_results_and_keeps_the_skipped_calls(file):
    assert retest(file, update=True, edits=DEARER).passed
    assert (retest(file).same, [call.name for call in snapshot.load(file).calls][:2]) == (
        3,
        ["price", "order"],
    )
    assert "shop.json.bak still has" in repr(retest(file, update=True, edits={"def price": "def cost"}))
    assert [len(snapshot.load(path).calls) for path in (file, file.with_suffix(".json.bak"))] == [3, 4]


def test_a_masked_argument_is_never_sent_and_a_test_of_nothing_says_so(file):
    snapshot.write(Snapshot({}, [], [RecordedCall("price", {"item": "***"}, {})]), file)
    before = file.read_bytes()
    for result in (retest(file), retest(file, update=True)):
        assert ("nothing was tested" in repr(result), result.passed) == (True, False)
    assert file.read_bytes() == before
    assert cli("test", file, file).returncode == 2


def test_update_writes_a_failure_over_a_success_only_with_force(file):
    before = file.read_bytes()
    refused = retest(file, update=True, edits={"3 * count": "3 / 0"})
    assert (refused.passed, "add force=True" in repr(refused), file.read_bytes()) == (False, True, before)
    assert retest(file, update=True, force=True).passed
    assert snapshot.load(file).calls[0].result["isError"]
    assert retest(file, update=True, edits={}).passed
    assert not snapshot.load(file).calls[0].result.get("isError")


def answer(*texts, data=None, **fields):
    blocks = [{"type": "text", "text": each if isinstance(each, str) else json.dumps(each)} for each in texts]
    return {"content": blocks} | ({} if data is None else {"structuredContent": data}) | fields


def retest_answer(folder, old, new, options=None, **definition):
    """The report on a read-only tool that gave one answer, and now gives another."""
    tool = {"name": "t", "inputSchema": {}, "annotations": {"readOnlyHint": True}} | definition
    for name, result in (("old.json", old), ("new.json", new)):
        snapshot.write(Snapshot({}, [tool], [RecordedCall("t", {}, result)]), folder / name)
    connect("shop", folder / "new.json")
    return retest(folder / "old.json", **options or {})


def both(data):
    return answer(data, data=data)


def wrapped(value):
    return answer(value, data={"result": json.dumps(value)})


def items(*values):
    return answer(*values, data={"result": list(values)})


def with_image(result, data):
    return result | {
        "content": [*result["content"], {"type": "image", "mimeType": "image/png", "data": data}]
    }


@pytest.mark.parametrize(
    ("old", "new", "ignored", "paths"),
    [
        (both({"at": 1, "n": 1}), both({"at": 2, "n": 1}), "$.at", []),
        (both({"at": 1, "n": 1}), both({"at": 2, "n": 2}), "at", ["n"]),
        (wrapped({"at": 1, "n": 1}), wrapped({"at": 2, "n": 2}), "at", ["n"]),
        (items({"at": 1}, {"at": 2}), items({"at": 3}, {"at": 4}), "$.result[*].at", []),
        (items(), items("a", "b"), "at", ["[0]", "[1]"]),
        (answer("Found:", {"at": 1}), answer("Found:", {"at": 2}), "at", []),
        (answer("Owe 5.", data={"at": 1}), answer("Owe 9.", data={"at": 2}), "at", ["content[0].text"]),
        (answer("At 9:00.", data={"at": "9:00"}), answer("At 9:05.", data={"at": "9:05"}), "at", []),
        (both({"at": 1}), answer("Oops.", data={"at": 2}), "at", ["content[0].text"]),
        (both({"n": 1}), answer(data={"n": 1}), "at", ["content[0]"]),
        (both({"at": 1}), answer(data={"at": 2}), "at", ["content[0]"]),
        (both({"n": 1}), answer({"n": 1}), "at", ["structuredContent"]),
        (both({"n": 1}), wrapped({"n": 1}), "at", ["structuredContent"]),
        (with_image(both({"at": 1}), "AA=="), with_image(both({"at": 2}), "BB=="), "at", ["content[1].data"]),
        (answer("a", _meta={"n": 1}), answer("a", _meta={"n": 2}), "at", ["_meta.n"]),
        (answer("a"), answer("a", _meta={"io.modelcontextprotocol/serverInfo": {}}), "at", []),
        (answer({"error": 0.1}), answer("Crashed.", isError=True), "error", ["error"]),
        (answer({"error": 0.1}), answer({"error": 0.2}, isError=True), "*", ["error"]),
        (answer("No such hat.", isError=True), answer("Crashed.", isError=True), "error", ["error"]),
        (answer({"at": 1}, isError=True), answer({"at": 2}, isError=True), "at", []),
    ],
)
def test_all_of_a_result_is_compared_but_for_the_ignored_field(tmp_path, old, new, ignored, paths):
    report = retest_answer(tmp_path, old, new, {"ignore": ignored})
    assert ([each["path"] for each in report.differences], report.passed) == (paths, not paths)


@pytest.mark.parametrize(
    ("result", "said"),
    [
        (both({"cents": None}), "does not fit its output schema: cents: expected an integer, got null"),
        (answer({"cents": 1}), "has no structured content"),
    ],
)
def test_a_result_that_breaks_its_schema_fails_though_it_is_the_same(tmp_path, result, said):
    schema = {"type": "object", "properties": {"cents": {"type": "integer"}}}
    for options in ({"ignore": "cents"}, {"update": True, "force": True}):
        report = retest_answer(tmp_path, result, result, options, outputSchema=schema)
        assert (report.passed, report.different, said in repr(report)) == (False, 1, True)


def test_the_command_exits_with_1_on_a_difference(file):
    disconnect()
    same = cli("test", file, write_shop(file.with_name("shop.py")))
    changed = cli("test", file, write_shop(file.with_name("shop.py"), DEARER), "--format", "json")
    assert (same.returncode, changed.returncode) == (0, 1)
    assert json.loads(changed.stdout)["differences"] == [
        {
            "call": 1,
            "tool": "price",
            "arguments": {"item": "hat", "count": 2},
            "path": "lines[0].total",
            "recorded": 6,
            "now": 8,
        }
    ]


@pytest.mark.parametrize(
    ("pattern", "is_ignored"),
    [
        *(
            (each, True)
            for each in (
                "id",
                "items",
                "items[*].id",
                "items[].id",
                "items.2.id",
                "$.items",
                "/items/*/id",
                "i*d",
            )
        ),
        *((each, False) for each in ("i", "items.id", "items[1].id", "$.id", "/id", "id.more", "", "$")),
    ],
)
def test_a_path_to_ignore_may_start_at_any_depth_unless_it_is_anchored(pattern, is_ignored):
    assert Difference(("items", 2, "id"), 1, 2).is_at(pattern) == is_ignored


def test_values_differ_as_json_does():
    before, after = {"a": 2, "b": 1, "c": None, "d": [1]}, {"d": [1, 2], "b": True, "a": 2.0}
    assert [each.where for each in differences(before, after)] == ["b", "c", "d[1]"]
