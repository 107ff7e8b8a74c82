import json

import pytest

from mcp_notebook import connect, disconnect, tools
from mcp_notebook.api import session
from mcp_notebook.commands import retesting
from mcp_notebook.errors import UsageError
from mcp_notebook.magics.snapshots import TEST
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


def retest(file, *words, edits=None):
    if edits is not None:
        connect("shop", shop_object(file.parent, edits))
    options = TEST.read([str(file), "shop", *words])
    return retesting.run(file, retesting.recorded_in(file, options), session.find("shop"), options)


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
    assert found(retest(file, "--allow", "order")) == [(2, "result", 1, 2)]
    with pytest.raises(UsageError, match="Did you mean order"):
        retest(file, "--allow", "ordr")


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
    assert "Ignored 1 difference" in repr(passed := retest(file, "--ignore", "tick", edits=ticking))
    assert passed.passed
    assert found(retest(file, "--ignore", "tick", edits=ticking | DEARER)) == [(1, "lines[0].total", 6, 8)]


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
    assert retest(file, "--update", edits=DEARER).passed
    assert (retest(file).same, [call.name for call in snapshot.load(file).calls][:2]) == (
        3,
        ["price", "order"],
    )
    assert "shop.json.bak still has" in repr(retest(file, "--update", edits={"def price": "def cost"}))
    assert [len(snapshot.load(path).calls) for path in (file, file.with_suffix(".json.bak"))] == [3, 4]


def test_a_masked_argument_is_never_sent_and_a_test_of_nothing_says_so(file):
    snapshot.write(Snapshot({}, [], [RecordedCall("price", {"item": "***"}, {})]), file)
    assert "nothing was tested" in repr(retest(file))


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
