"""`client.py URL`: what the conformance suite runs. It uses the public API alone, as a person would.

It connects with the default options and the credentials that the scenario hands out, uses all that the
server offers, and agrees to every question. `client.py --browse URL` is that person's browser.
"""

import contextlib
import io
import json
import os
import shlex
import socket
import sys
import urllib.request

SAMPLES = {"string": "text", "integer": 2, "number": 3, "boolean": True}
METADATA_URL = "https://conformance-test.local/client-metadata.json"


def only_loopback(event, arguments):
    """Some scenarios name example hosts, which must never be looked up."""
    if event == "socket.getaddrinfo" and arguments[0] not in (
        "localhost",
        b"localhost",
        "127.0.0.1",
        b"127.0.0.1",
        "::1",
    ):
        raise socket.gaierror(f"{arguments[0]} is not loopback")


class Terminal(io.StringIO):
    """Says yes to a yes-or-no prompt, fills in what is required, and leaves the rest to its default."""

    def isatty(self):
        return True

    def readline(self):
        prompt = self.getvalue().rpartition("\n")[2]
        self.write("\n")
        return "yes\n" if "[y/N" in prompt or ("required" in prompt and "default" not in prompt) else "\n"


def sample_call(tool, name):
    listed = (tool.schema or {}).get("properties", {})
    required = (tool.schema or {}).get("required", [])
    return {"name": name, "arguments": {key: SAMPLES.get(listed[key].get("type")) for key in required}}


def use_skills(server, *, reads):
    """It goes on to a skill's other files, unless its instructions are refused."""
    from mcp_notebook import ToolError

    for skill in server.skills.list():
        with contextlib.suppress(ToolError):
            root = skill["uri"].removesuffix("SKILL.md")
            others = [file["uri"].removeprefix(root) for file in skill["resources"]]
            for path in dict.fromkeys(["SKILL.md", *others]) if reads else ():
                server.skills.read(skill["name"], path)


def main(url):
    from mcp_notebook import connect, tools

    scenario = os.environ["MCP_CONFORMANCE_SCENARIO"]
    context = json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}"))
    options = {key: context[key] for key in ("client_id", "client_secret") if key in context}
    if "client-credentials" in scenario:
        options["oauth"] = "client-credentials"
    if "cimd" in scenario:
        options["client_metadata_url"] = METADATA_URL
    os.environ["BROWSER"] = shlex.join([sys.executable, __file__, "--browse", "%s"])
    for remote_sign in ("SSH_CONNECTION", "JUPYTERHUB_USER"):
        os.environ.pop(remote_sign, None)
    sys.stdin = sys.stdout = Terminal()

    server = connect("suite", url, **options)
    if scenario.startswith("sep-2640"):
        use_skills(server, reads="no-prefetch" not in scenario)
        return
    offered = tools["suite"]
    unsound = {problem.tool for problem in server.problems}
    samples = [sample_call(offered[name], name) for name in offered if name not in unsound]
    for call in context.get("toolCalls") or samples:
        # The suite's own calls break their schemas on purpose, as with null for a boolean.
        offered[call["name"]].options(validate="toolCalls" not in context)(call["arguments"])
    for resource in server.resources.list():
        server.resources.read(resource["uri"])
    for prompt in server.prompts.list():
        server.prompts.get(prompt["name"])


if __name__ == "__main__":
    sys.addaudithook(only_loopback)
    for variable in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[variable]
    if sys.argv[1] == "--browse":
        urllib.request.urlopen(sys.argv[2], timeout=60).close()
    else:
        main(sys.argv[1])
