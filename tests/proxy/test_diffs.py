import pytest

from mcp_notebook import ConnectError, connect, disconnect, tools
from mcp_notebook.api import session
from mcp_notebook.commands.snapshots import current
from mcp_notebook.proxy.diffs import Diff
from mcp_notebook.snapshots import snapshot
from mcp_notebook.snapshots.snapshot import Snapshot
from tests.support.shop_server import shop_object, write_shop
from tests.support.tools import cli


def lines(diff):
    return [" ".join(filter(None, (c["verdict"], c["tool"], c["where"], c["message"]))) for c in diff]


def test_a_reload_shows_the_edit_and_a_failed_one_loses_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    file = write_shop(tmp_path / "shop.py")
    shop = connect("shop", "shop.py", env={"SHOP_TOKEN": "kept"})
    price = tools.shop.price
    price(item="hat")
    monkeypatch.chdir("/")

    write_shop(file, {"def order(": "def order(("})
    with pytest.raises(ConnectError, match="SyntaxError"):
        shop.reload()
    assert shop.state == "lost"

    write_shop(file, {"def order(": "def buy(", "3 * count": "4 * count", "def haggle": "def bargain"})
    assert lines(shop.reload()) == [
        "breaking order was removed",
        "breaking prompt haggle was removed",
        "safe buy was added",
        "safe prompt bargain was added",
    ]
    assert (price(item="hat")["lines"][0]["total"], tools.shop.launch()["token"]) == (4, "kept")
    assert len(session.recorded_calls(session.find("shop"))) == 3


def test_a_server_that_is_gone_cannot_be_reloaded():
    demo = connect("demo", demo=True)
    assert repr(demo.reload()) == "No change."
    disconnect()
    with pytest.raises(ConnectError, match="Connect it again"):
        demo.reload()


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        (
            {"shop://hours": "shop://times"},
            ["breaking resource shop://hours was removed", "safe resource shop://times was added"],
        ),
        ({'"""Order an item."""': ""}, ['wording order description removed: "Order an item."']),
        ({'tone: str = "firm"': "tone: str"}, ["breaking prompt haggle, argument tone is now required"]),
        (
            {"item: str, tone": "item: str, by: str, tone"},
            ["breaking prompt haggle, argument by was added, and is required"],
        ),
        (
            {'"shop://hours"': '"shop://hours", mime_type="application/json"'},
            ['undecided resource shop://hours mimeType: "text/plain" → "application/json"'],
        ),
    ],
)
def test_changes_to_resources_and_prompts_are_judged(tmp_path, edits, expected):
    connect("old", shop_object(tmp_path))
    connect("new", shop_object(tmp_path, edits))
    assert lines(Diff(session, "shop", *(current(session.find(name)) for name in ("old", "new")))) == expected


def test_changed_instructions_are_a_change_of_wording():
    old, new = (Snapshot({"instructions": text}, []) for text in ("Use euros.", "Use pounds."))
    [change] = Diff(session, "s", old, new)
    assert (change["verdict"], change["before"], change["after"]) == ("wording", "Use euros.", "Use pounds.")


def test_what_one_side_does_not_hold_is_no_change_and_the_report_says_so():
    live = Snapshot({"instructions": "Hello."}, [], listings={"prompts": [{"name": "p"}]})
    diff = Diff(session, "s", Snapshot({}, [], is_tool_list=True), live)
    assert (diff.changes, "not compared: the old side" in repr(diff)) == ([], True)


def test_fail_on_chooses_the_mildest_verdict_that_gives_status_1(tmp_path):
    snapshot.write(Snapshot({"instructions": "Old."}, []), tmp_path / "old.json")
    snapshot.write(Snapshot({"instructions": "New."}, []), tmp_path / "reworded.json")
    snapshot.write(
        Snapshot({"instructions": "Old."}, [{"name": "a", "inputSchema": {}}]), tmp_path / "more.json"
    )

    def status(new, *options):
        return cli("diff", tmp_path / "old.json", tmp_path / new, *options).returncode

    assert [status("reworded.json"), status("reworded.json", "--fail-on", "wording")] == [0, 1]
    assert [status("more.json", "--fail-on", level) for level in ("wording", "any")] == [0, 1]
