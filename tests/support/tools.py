"""Shorthand for the tests: schemas, catalogs, outside programs, and waiting."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from deno import find_deno_bin

from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.selection import Selection
from mcp_notebook.targets.cache import TypeCache
from mcp_notebook.targets.table import TARGETS
from tests.support.lab import free_port, wait_for_port

ROOT = Path(__file__).parent.parent.parent
NODE_MODULES = Path(sys.prefix, "node_modules")
TASKS_PYTHON = Path(sys.prefix, "fastmcp-tasks", "Scripts/python.exe" if os.name == "nt" else "bin/python")
STRING, NUMBER, INTEGER = {"type": "string"}, {"type": "number"}, {"type": "integer"}


def obj(required=(), **properties):
    return {"type": "object", "properties": properties, **({"required": list(required)} if required else {})}


def catalog_of(schema, output=None, *, name="t", server="s", **fields):
    definition = {"name": name, "inputSchema": schema, **fields}
    return Catalog.read(server, [definition | ({"outputSchema": output} if output else {})])


def tool_of(schema, output=None, **fields):
    return catalog_of(schema, output, **fields).tools["t"]


def module_of(*catalogs, properties="camel"):
    return TypeCache().module([Selection(catalog) for catalog in catalogs], properties)


def numbered(schemas):
    """A catalog whose tools have the types `ST0Params`, `ST1Params` and so on."""
    return Catalog.read("s", [{"name": f"t{n}", "inputSchema": schema} for n, schema in enumerate(schemas)])


def exported(name, *catalogs, properties="wire"):
    return TARGETS[name].write(TypeCache(), [Selection(catalog) for catalog in catalogs], properties)


def need(found, what):
    if not found:
        (pytest.fail if os.environ.get("MCP_NOTEBOOK_NO_SKIPS") else pytest.skip)(f"needs {what}")
    return found


def node_program(path):
    script = NODE_MODULES / path
    need(
        shutil.which("node") and script.exists(), "Node, and the packages that scripts/test installs with npm"
    )
    return ["node", str(script)]


def o200k_tokens(texts):
    node_program("js-tiktoken")
    count = """const o200k = require("js-tiktoken").getEncoding("o200k_base");
        const texts = JSON.parse(require("node:fs").readFileSync(0));
        console.log(JSON.stringify(texts.map((text) => o200k.encode(text, "all").length)));"""
    given = json.dumps(texts).encode()
    return json.loads(
        subprocess.check_output(["node", "-e", count], input=given, cwd=NODE_MODULES, timeout=170)
    )


def everything():
    return node_program("@modelcontextprotocol/server-everything/dist/index.js")


@contextlib.contextmanager
def everything_over(transport, port=None):
    port = port or free_port()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        [*everything(), transport], env=os.environ | {"PORT": str(port)}, **quiet
    ) as server:
        try:
            wait_for_port(port)
            yield f"http://127.0.0.1:{port}/{'sse' if transport == 'sse' else 'mcp'}"
        finally:
            server.kill()


def unruly(era="old", *habits):
    return [sys.executable, "-S", str(ROOT / "tests/support/unruly_server.py"), era, *habits]


def cli(*words, **options):
    command = [sys.executable, "-m", "mcp_notebook", *map(str, words)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=False, **options)


def deno(*words, cwd, env=None):
    settings = {"NO_COLOR": "1", "DENO_NO_UPDATE_CHECK": "1", "DENO_DIR": str(cwd / "deno-cache")}
    return subprocess.run(
        [find_deno_bin(), *words],
        cwd=cwd,
        env=settings | (env or {}),
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )


def refused_by_deno(folder, declarations, probes):
    """The positions of the (type name, value) pairs that do not compile. The types themselves must."""
    (folder / "types.ts").write_text(declarations, encoding="utf-8")  # the compiler skips a .d.ts's errors
    lines = [
        f"export const p{at}: T.{name} = {json.dumps(value)};" for at, (name, value) in enumerate(probes)
    ]
    (folder / "probes.ts").write_text("\n".join(['import type * as T from "./types.ts";', *lines]))
    checked = deno("check", "--no-config", "probes.ts", cwd=folder)
    places = re.findall(r"(?ms)^TS\d+ \[ERROR\].*?^    at file://\S+/(\w+)\.ts:(\d+)", checked.stderr)
    assert bool(places) == bool(checked.returncode), checked.stderr
    assert all(file == "probes" for file, _ in places), checked.stderr[-3000:]
    return {int(line) - 2 for _, line in places}


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.02)


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
