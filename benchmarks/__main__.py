"""Prints the table of figures. Exits 1 if a target is missed."""

import argparse
import sys
from pathlib import Path

import mcp_notebook
from benchmarks import batches, calls, generation, kernels, memory, one_file, soak

BENCHMARKS = {
    run.__name__: run
    for run in (
        *(calls.call, calls.rows, kernels.load, kernels.first_minute, kernels.first_result),
        *(generation.types, generation.python_types, generation.compact_types, generation.edits),
        *(kernels.explorer, kernels.script, memory.growth, memory.footprint),
        *(one_file.one_file, one_file.one_file_growth),
        *(batches.throughput, batches.batch_memory, batches.waiting),
    )
}


def main() -> int:
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=BENCHMARKS)
    parser.add_argument(
        "--tools",
        nargs="+",
        type=Path,
        default=[],
        metavar="FILE",
        help="tool lists, in place of generated ones",
    )
    parser.add_argument("--soak", action="store_true", help="run the soak instead")
    options = parser.parse_args()
    if options.soak:
        return soak.main()
    print("| Work | Peer | Ours | Peer's | Ratio | Target |\n|---|---|--:|--:|--:|---|")
    is_missed = False
    for name in options.only:
        for row in BENCHMARKS[name](options.tools):
            print(row, flush=True)
            is_missed |= row.is_missed
        mcp_notebook.disconnect()
    return int(is_missed)


sys.exit(main())
