"""The garbage collector is the user's, and is left as it was found."""

import gc
import subprocess
import sys

import pytest

from mcp_notebook import connect, declarations
from mcp_notebook.collector import collecting_rarely


@pytest.fixture(autouse=True)
def _usual_threshold():
    usual = gc.get_threshold()
    gc.set_threshold(700, 11, 12)
    yield
    gc.set_threshold(*usual)


def test_many_new_objects_start_no_collection():
    with collecting_rarely():
        before = gc.get_stats()
        kept = [[] for _ in range(20_000)]
        assert gc.get_stats() == before
    assert kept


def test_the_threshold_comes_back_after_an_interrupt_and_not_before_the_outer_block_ends():
    def work():
        with collecting_rarely():
            with collecting_rarely():
                pass
            assert gc.get_threshold()[0] > 700
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        work()
    assert gc.get_threshold() == (700, 11, 12)


def test_a_threshold_that_is_set_in_the_meantime_stays():
    with collecting_rarely():
        gc.set_threshold(5_000)
    assert gc.get_threshold() == (5_000, 11, 12)


def test_generating_types_leaves_the_threshold_as_it_was():
    connect("s", [{"name": "a", "inputSchema": {"type": "object"}}])
    assert "SAParams" in declarations()
    assert gc.get_threshold() == (700, 11, 12)


@pytest.mark.parametrize("choice", ["pass", "gc.disable(); gc.set_threshold(0); gc.freeze()"])
def test_the_first_connection_leaves_the_collector_as_it_was(choice):
    program = f"""
import gc, mcp_notebook
mine = []
{choice}
def state(): return gc.isenabled(), gc.get_threshold(), any(each is mine for each in gc.get_objects())
before = state()
mcp_notebook.connect("demo", demo=True)
assert state() == before, (state(), before)
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=120)
