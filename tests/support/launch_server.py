"""A server that starts quickly, and whose tools all answer with how it was started."""

import json
import os
import sys
from pathlib import Path

TOOLS = ("read", "read_all", "delete")
ENTRY = {"command": sys.executable, "args": ["-I", "-S", __file__]}
"""Starts this server from a config."""


def answer(request):
    launch = {"args": sys.argv[1:], "env": dict(os.environ), "cwd": str(Path.cwd())}
    results = {
        "initialize": {
            "protocolVersion": "2025-11-25",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "launch", "version": "1"},
        },
        "tools/list": {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in TOOLS]},
        "tools/call": {"content": [], "structuredContent": launch},
    }
    if request["method"] in results:
        return {"result": results[request["method"]]}
    return {"error": {"code": -32601, "message": "Method not found"}}


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            sys.stdout.write(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer(request)}) + "\n")
            sys.stdout.flush()
