"""Runs a config's `headersHelper`: a shell command that prints a server's headers, such as a fresh token."""

import json
import os
import subprocess
from pathlib import Path

from mcp_notebook import masking
from mcp_notebook.errors import UsageError

TIMEOUT = 10


def run_headers_helper(command: str, server: str, url: str, cwd: Path | None) -> dict[str, str]:
    env = os.environ | {"CLAUDE_CODE_MCP_SERVER_NAME": server, "CLAUDE_CODE_MCP_SERVER_URL": url}
    try:
        done = subprocess.run(
            command,
            shell=True,
            cwd=cwd,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TIMEOUT,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise UsageError(f"Its headersHelper did not finish within {TIMEOUT} seconds.") from None
    except (OSError, ValueError) as error:
        raise UsageError(f"Its headersHelper could not be run: {error}.") from error
    if done.returncode:
        said = masking.shorten(done.stderr.decode(errors="replace").strip(), 300)
        raise UsageError(f"Its headersHelper exited with status {done.returncode}. {said}".strip())
    try:
        headers = json.loads(done.stdout)
    except ValueError:
        headers = None
    if not (isinstance(headers, dict) and all(isinstance(value, str) for value in headers.values())):
        # The output is not shown, as it may be a bare token.
        raise UsageError('Its headersHelper must print a JSON object, such as {"Authorization": "Bearer …"}.')
    for name, value in headers.items():
        masking.note_variable(name, value)
    return {name: value.strip() for name, value in headers.items()}
