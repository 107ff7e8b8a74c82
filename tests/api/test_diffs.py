from concurrent.futures import ThreadPoolExecutor

import pytest

from mcp_notebook import ConnectError, McpNotebookError, check, connect, diff, disconnect, retest, save, tools
from mcp_notebook.api.default import session
from mcp_notebook.api.diffs import Diff
from mcp_notebook.errors import UsageError
from mcp_notebook.snapshots import snapshot
from mcp_notebook.snapshots.snapshot import Snapshot
from tests.support.shop_server import shop_object, write_shop
from tests.support.tools import cli


def lines(changes):
    return [" ".join(filter(None, (c["verdict"], c["tool"], c["where"], c["message"]))) for c in changes]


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
    assert save("shop", tmp_path / "since.json", calls=True).calls == 2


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
    assert lines(diff("old", "new")) == expected


def test_changed_instructions_are_a_change_of_wording():
    old, new = (Snapshot({"instructions": text}, []) for text in ("Use euros.", "Use pounds."))
    [change] = Diff(session, "s", old, new)
    assert (change["verdict"], change["before"], change["after"]) == ("wording", "Use euros.", "Use pounds.")


def test_what_one_side_does_not_hold_is_no_change_and_the_report_says_so():
    live = Snapshot({"instructions": "Hello."}, [], listings={"prompts": [{"name": "p"}]})
    report = Diff(session, "s", Snapshot({}, [], is_tool_list=True), live)
    assert (report.changes, "not compared: the old side" in repr(report)) == ([], True)


def test_a_diff_of_nothing_does_not_pass(tmp_path):
    snapshot.write(Snapshot({}, []), empty := tmp_path / "empty.json")
    done = cli("diff", empty, empty)
    assert (done.returncode, done.stdout) == (2, "Nothing was compared: neither side has a tool.\n")


def test_a_list_that_the_server_now_fails_to_give_is_undecided():
    old = Snapshot({}, [], listings={"prompts": [{"name": "p"}]})
    report = Diff(session, "s", old, Snapshot({}, [], warning="It crashed."))
    assert (lines(report), report.passed) == (["undecided prompts could not be listed"], False)


def test_no_verdict_is_given_on_code_that_has_been_edited_or_fails_to_start(tmp_path):
    file, saved = write_shop(tmp_path / "shop.py"), tmp_path / "shop.json"
    shop = connect("shop", str(file), record=saved)
    tools.shop.price(item="hat")
    verdicts = [
        lambda: check("shop"),
        lambda: diff(saved, "shop"),
        lambda: retest(saved, "shop"),
    ]
    assert [verdict().passed for verdict in verdicts] == [True] * 3

    write_shop(file, {"def order(": "def order(("})
    for verdict in verdicts:
        with pytest.raises(UsageError, match=r"shop\.py was edited after shop started"):
            verdict()
    with pytest.raises(ConnectError):
        shop.reload()
    for verdict in verdicts:
        with pytest.raises(McpNotebookError, match=r"SyntaxError|was edited"):
            verdict()


def test_an_edit_to_a_module_that_the_script_imports_counts_too(tmp_path):
    (tmp_path / "stock").mkdir()
    (tmp_path / "stock/prices.py").write_text("from . import taxes")
    for name in ("stock/taxes.py", "unused.py"):
        (tmp_path / name).write_text("RATE = 1")
    file = write_shop(tmp_path / "shop.py")
    file.write_text(f"{file.read_text()}\nimport stock.prices\n")
    connect("shop", str(file))
    (tmp_path / "unused.py").write_text("RATE = 2")
    assert check("shop").passed
    (tmp_path / "stock/taxes.py").write_text("RATE = 2")
    with pytest.raises(UsageError, match=r"taxes\.py was edited after shop started"):
        check("shop")


def test_old_code_that_still_runs_can_be_compared_with_the_new(tmp_path):
    connect("shop", str(file := write_shop(tmp_path / "shop.py")))
    write_shop(file, {"def order(": "def buy("})
    connect("new", str(file))
    assert lines(diff("shop", "new"))[0] == "breaking order was removed"


def test_reloads_from_two_threads_each_give_a_diff(tmp_path):
    shop = connect("shop", str(write_shop(tmp_path / "shop.py")))
    with ThreadPoolExecutor(2) as pool:
        reloads = [pool.submit(shop.reload) for _ in range(2)]
        assert [repr(each.result(timeout=60)) for each in reloads] == ["No change."] * 2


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


def test_a_secret_in_a_definition_is_no_change_and_breaks_no_result(tmp_path):
    token, saved = "ghp_9fKq2LmZx7Vb4Tn8Wc1Rd6Ys3Hj5Ua0EpGiO", tmp_path / "shop.json"
    edits = {
        "import Any": "import Any, Literal",
        "def launch() -> dict[str, Any]:": 'def launch() -> Literal[os.environ["SHOP_TOKEN"], "none"]:',
        'return {"argv"': 'return os.environ["SHOP_TOKEN"]  # {"argv"',
        'instructions="Prices are in euros."': 'instructions="Use " + os.environ["SHOP_TOKEN"]',
    }
    connect("shop", str(write_shop(tmp_path / "shop.py", edits)), env={"SHOP_TOKEN": token}, record=saved)
    assert tools.shop.launch().value == token
    assert token not in saved.read_text("utf-8")
    assert repr(diff(saved, "shop")) == "No change."
    assert repr(retest(saved, "shop")) == "1 same, 0 different, 0 skipped."
