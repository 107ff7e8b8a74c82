import pytest

from mcp_notebook import ConnectError, connect, tools
from mcp_notebook.snapshots import snapshot
from mcp_notebook.snapshots.calls import RecordedCall
from mcp_notebook.snapshots.nearest import NearestCalls
from mcp_notebook.snapshots.snapshot import Snapshot
from tests.support.tools import obj

PAGE = {"$ref": "#/$defs/Page"}
SCHEMA = obj(query={}, limit={"default": 10}, tag={"default": None}, pages={"items": PAGE}) | {
    "$defs": {"Page": obj(size={"default": 1})}
}


@pytest.fixture
def replay(tmp_path):
    def connected(*recorded, schema=SCHEMA):
        calls = [RecordedCall("t", each, {"structuredContent": n}) for n, each in enumerate(recorded)]
        snapshot.write(Snapshot({}, [{"name": "t", "inputSchema": schema}], calls), tmp_path / "s.json")
        connect("s", tmp_path / "s.json")
        return tools.s.t

    return connected


@pytest.mark.parametrize(
    ("one", "other"),
    [({}, {"limit": 10}), ({"tag": None}, {"limit": 10.0}), ({"pages": [{}]}, {"pages": [{"size": 1}]})],
)
def test_an_omitted_argument_and_its_default_are_the_same_call(replay, one, other):
    assert (replay(one)(**other).data, replay(other)(**one).data) == (0, 0)


@pytest.mark.parametrize("asked", [{"limit": 11}, {"limit": None}, {"pages": [{"size": True}]}])
def test_any_other_value_is_another_call(replay, asked):
    with pytest.raises(ConnectError, match="no recording"):
        replay({}, {"pages": [{}]})(**asked)


def test_a_default_of_only_one_branch_is_not_assumed(replay):
    branches = [obj(kind={"const": kind}, size={"default": size}) for kind, size in (("a", 1), ("b", 2))]
    with pytest.raises(ConnectError, match="no recording"):
        replay({"kind": "b"}, schema={"anyOf": branches})(kind="b", size=1)


def test_of_two_recordings_that_mean_the_same_the_one_spelt_alike_answers(replay):
    tool = replay({}, {"limit": 10})
    assert [tool(limit=10).data, tool().data, tool(limit=10).data, tool().data] == [1, 0, 1, 0]


@pytest.mark.parametrize(
    ("recorded", "asked", "nearest"),
    [
        ([{"limit": n} for n in range(100, 2_000, 2)], {"limit": 1_997}, '"limit": 1998'),
        (
            [{"query": "x" * 400, "tag": tag} for tag in ("bug", "feature")],
            {"query": "x" * 400, "tag": "featrue"},
            "in tag",
        ),
        (
            [{"query": "cats", "limit": 3, "tag": "a"}, {"query": "elephants", "limit": 2, "tag": "b"}],
            {"query": "cats", "limit": 2, "tag": "b"},
            "elephants",
        ),
    ],
    ids=["late in a long recording", "after a long argument", "fewest arguments differ"],
)
def test_the_nearest_recording_is_the_nearest(replay, recorded, asked, nearest):
    with pytest.raises(ConnectError, match=nearest):
        replay(*recorded)(**asked)


def test_a_miss_is_compared_with_a_few_calls_however_many_there_are():
    class Counting(list):
        reads = 0

        def __getitem__(self, at):
            self.reads += 1
            return super().__getitem__(at)

    calls = Counting(RecordedCall("t", {"sku": n, "currency": "EUR"}) for n in range(5_000))
    at = NearestCalls(calls).index_of_nearest(RecordedCall("t", {"sku": 4_321, "currency": "USD"}))
    assert (at, calls.reads < 30) == (4_321, True)
