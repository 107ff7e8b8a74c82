"""The explorer as one file, from the command line. Processor time includes the TypeScript worker's."""

import contextlib
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import psutil

from benchmarks.harness import Row, race
from benchmarks.tool_lists import tool_list

_OUTPUTS = {"docs": "tools.html", "types": "tools.d.ts"}


def _cost(command: str, tools: list[dict]) -> tuple[float, int]:
    """Its processor seconds, and the most memory that it and its worker held."""
    with tempfile.TemporaryDirectory() as folder:
        listed = Path(folder, "tools.json")
        listed.write_text(json.dumps(tools))
        words = [sys.executable, "-m", "mcp_notebook", command, listed, "-o", Path(folder, _OUTPUTS[command])]
        before, peak = _childrens_seconds(), 0
        with psutil.Popen(words, stderr=subprocess.DEVNULL) as process:
            while process.poll() is None:
                with contextlib.suppress(psutil.Error):
                    peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children())))
                time.sleep(0.05)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, words)
        return _childrens_seconds() - before, peak


def _childrens_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def one_file(files: Sequence[Path]) -> Iterator[Row]:
    tools = tool_list(367, files)
    seconds = race(3, {name: lambda name=name: _cost(name, tools)[0] for name in _OUTPUTS})
    work = "The one-file explorer, 367 tools: processor time"
    yield Row(work, "`types` for the same tools", seconds["docs"], seconds["types"], 3)


def one_file_growth(files: Sequence[Path]) -> Iterator[Row]:
    whole, tenth = (_cost("docs", tool_list(count, files)) for count in (3_000, 300))
    for at, (measure, unit) in enumerate((("processor time", "ms"), ("peak memory", "MB"))):
        work = f"The one-file explorer, 3,000 tools: {measure}"
        yield Row(work, "a tenth of it", whole[at], tenth[at], 12, unit)
