"""How time and memory grow with size, and what the extension adds to a kernel."""

import json
import re
import shlex
import statistics
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.harness import FIRST_CELL, SERVER, Row, timed
from benchmarks.tool_lists import tool_list
from tests.support.endpoints import calls, endpoint
from tests.support.kernel import Kernel, running_kernel
from tests.support.tools import eventually


def _ours(kernel: Kernel) -> list[psutil.Process]:
    """The kernel and the processes that we start for it. A server's own memory is not ours."""
    parent = psutil.Process(kernel.manager.provisioner.pid)
    return [each for each in (parent, *parent.children(recursive=True)) if each.cmdline() != SERVER]


def _resident(kernel: Kernel) -> int:
    return sum(process.memory_info().rss for process in _ours(kernel))


def _peak(kernel: Kernel) -> int:
    """Since the last time of asking. Linux keeps this figure, while sampling would miss a short peak."""
    total = 0
    for folder in (Path("/proc", str(process.pid)) for process in _ours(kernel)):
        total += int(re.search(r"VmHWM:\s*(\d+) kB", (folder / "status").read_text())[1]) * 1024
        (folder / "clear_refs").write_text("5")  # which starts it afresh
    return total


def _cost(folder: str, setup: str, warm_up: str, cell: str) -> tuple[float, int]:
    """A cell's seconds in a new kernel, and the most memory that it added."""
    with running_kernel(folder) as kernel:
        kernel.run(f"from mcp_notebook import *\n{setup}\n{warm_up}")
        kernel.run("declarations();")  # or the worker's start would be counted as this cell's
        _peak(kernel)
        before = _resident(kernel)
        return timed(lambda: kernel.run(cell))(), _peak(kernel) - before


class _Work(NamedTuple):
    title: str
    size: int
    cell: str
    """`SIZE` stands for the size. It is run at `_WARM_UP` first."""
    setup: str = ""


_WARM_UP = 10
_CONNECT = f"%mcp_connect s {shlex.join(SERVER)}"
_CHOICE = calls("s__get_issue", {"issue_number": 1})
_WORKS = (
    _Work(
        "Connecting, typing and showing 5,000 tools",
        5_000,
        "%mcp_connect s SIZE.json\n%mcp_types\nstart_gateway().stop()",  # a gateway types every tool
    ),
    _Work("Receiving and showing a 50 MB result", 50_000_000, "tools.s.text(size=SIZE)", _CONNECT),
    _Work("Receiving 100,000 rows as a DataFrame", 100_000, "tools.s.rows(count=SIZE).to_frame()", _CONNECT),
    _Work(
        "Recording `map` over 2,000 rows, and replaying it",
        2_000,
        'rows = [{"text": f"{n:>2000}"} for n in range(SIZE)]\n'
        "assert not tools.s.echo.map(rows).failed\n"
        'connect("replayed", "calls.json")\n'
        "assert not tools.replayed.echo.map(rows).failed",
        f'!rm -f calls.json\nconnect("s", {SERVER}, record="calls.json")',
    ),
    _Work(
        "Evaluating 2,000 cases",
        2_000,
        'cases = [{"prompt": f"{n:>2000}", "tool": "get_issue"} for n in range(SIZE)]\n'
        'report = evaluate(cases, base_url="MODEL")\n'
        "assert report.accuracy == 1\n"
        "report",
        "%mcp_connect s --demo",
    ),
)


def growth(files: Sequence[Path]) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, endpoint(lambda _: _CHOICE) as model:
        for count in (_WARM_UP, 500, 5_000):
            Path(folder, f"{count}.json").write_text(json.dumps(tool_list(count, files, distinct=500)))
        for work in _WORKS:
            warm_up, *cells = (
                work.cell.replace("SIZE", str(size)).replace("MODEL", model.url)
                for size in (_WARM_UP, work.size, work.size // 10)
            )
            rounds = [[_cost(folder, work.setup, warm_up, cell) for cell in cells] for _ in range(3)]
            for at, (measure, unit) in enumerate((("time", "ms"), ("peak memory", "MB"))):
                whole, tenth = (statistics.median(r[size][at] for r in rounds) for size in (0, 1))
                yield Row(f"{work.title}: {measure}", "a tenth of it", whole, tenth, 12, unit)


def footprint(files: Sequence[Path]) -> Iterator[Row]:
    steps = {
        "Kernel, with the extension loaded": "%load_ext mcp_notebook",
        "… and the demo connected and the explorer shown, with the worker": FIRST_CELL,
        "… and a `%%mcp_ts` cell run": "%%mcp_ts\nconsole.log(1);",
    }
    with running_kernel(Path.cwd(), first_cell="pass") as kernel:
        bare = _resident(kernel)
        for step, cell in steps.items():
            kernel.run(cell)
            most = 4.1 if cell == FIRST_CELL else None
            yield Row(step, "a bare kernel", _resident(kernel), bare, most, "MB")
        kernel.run("from mcp_notebook.targets.typescript.worker_process import WORKER")
        eventually(lambda: kernel.run("print(WORKER.pid)").text == "None", seconds=200)
        yield Row("… once the idle worker has gone", "a bare kernel", _resident(kernel), bare, unit="MB")
