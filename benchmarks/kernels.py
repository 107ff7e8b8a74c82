"""What a cell costs in a real kernel."""

import compileall
import json
import shlex
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from benchmarks.harness import FIRST_CELL, Row, race, timed
from benchmarks.tool_lists import tool_list
from tests.support.kernel import Kernel, running_kernel
from tests.support.tools import ROOT, deno, everything

_SDK_FIRST_CALL = """
from mcp import Client, StdioServerParameters
client = Client(StdioServerParameters(command={command[0]!r}, args=[{command[1]!r}]))
await client.__aenter__()
await client.list_tools()
await client.call_tool("echo", {{"message": "hello"}})
"""
_SCRIPT = """
import { tools } from "toolscript";
const { issues } = await tools.demo.listIssues({ state: "open", perPage: %d });
console.log(issues.length);
"""


def _seconds(kernel: Kernel, code: str) -> float:
    return timed(lambda: kernel.run(code))()


def _in_new_kernels(*cells: str) -> list[float]:
    """The seconds of each, as a kernel's first cell."""
    # As pip does on install. The peer has its bytecode too.
    compileall.compile_dir(ROOT / "mcp_notebook", quiet=1)

    def seconds(cell: str) -> float:
        with running_kernel(Path.cwd(), first_cell="pass") as kernel:
            return _seconds(kernel, cell)

    return list(race(7, {cell: partial(seconds, cell) for cell in cells}).values())


def load(files: Sequence[Path]) -> Iterator[Row]:
    seconds = _in_new_kernels("%load_ext mcp_notebook", "import mcp")
    yield Row("`%load_ext mcp_notebook`", "`import mcp`", *seconds, 0.2)


def first_minute(files: Sequence[Path]) -> Iterator[Row]:
    seconds = _in_new_kernels(FIRST_CELL, "import mcp")
    yield Row("A new kernel loads, connects the demo and shows the explorer", "`import mcp`", *seconds, 1.5)


def first_result(files: Sequence[Path]) -> Iterator[Row]:
    command = everything()
    ours = f"%load_ext mcp_notebook\n%mcp_connect e {shlex.join(command)}\ntools.e.echo(message='hello')"
    seconds = _in_new_kernels(ours, _SDK_FIRST_CALL.format(command=command))
    peer = "the SDK's import, connect, list and call"
    yield Row("From a new kernel to a result of `server-everything`", peer, *seconds, 1)


def explorer(files: Sequence[Path]) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, running_kernel(folder) as kernel:

        def show(count: int) -> float:
            Path(folder, "tools.json").write_text(json.dumps(tool_list(count, files)))
            kernel.run("%mcp_connect s tools.json")  # read anew, so that nothing is cached
            return _seconds(kernel, "%mcp_types")

        seconds = race(9, {"many": partial(show, 1_000), "few": partial(show, 100)})
    yield Row("Showing the explorer for 1,000 tools", "for 100 tools", *seconds.values(), 2)


def script(files: Sequence[Path]) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name, running_kernel(name) as kernel:
        folder, edits = Path(name), iter(range(1, 100))
        start = "%mcp_connect --demo\nimport mcp_notebook\ngateway = mcp_notebook.start_gateway()"
        kernel.run(start)
        url = kernel.run("print(gateway.url)").text
        imports = {"imports": {"toolscript": f"{url}/runtime/tools.ts"}}
        (folder / "imports.json").write_text(json.dumps(imports))

        def plain_deno() -> None:
            (folder / "script.ts").write_text(_SCRIPT % next(edits))
            flags = ("--check", "--allow-net", "--allow-import", "--import-map=imports.json")
            deno("run", *flags, "script.ts", cwd=folder).check_returncode()

        def cell() -> None:
            kernel.run("%%mcp_ts" + _SCRIPT % next(edits))

        seconds = race(9, {"ours": timed(cell), "deno": timed(plain_deno)})
    yield Row("A second `%%mcp_ts` cell", "`deno run --check`", *seconds.values(), 0.5)
