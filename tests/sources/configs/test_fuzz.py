"""A config's values reach its server unchanged, and whatever a file holds, only our own errors are raised.

`MCP_NOTEBOOK_EXAMPLES=100000` makes this a long run.
"""

import contextlib
import json
from fnmatch import fnmatchcase

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from mcp_notebook import McpNotebookError, masking
from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.snapshots import snapshot
from mcp_notebook.sources.configs.config import Config
from mcp_notebook.sources.configs.fields import KEYS
from tests.support.tools import ROOT

ENTRY_KEYS = [
    *(key for keys in KEYS.values() for key in keys),
    *("args", "type", "envFile", "timeout", "startup_timeout_sec", "env_http_headers", "oauth", "auth"),
    *("path", "callbackPort", "connectionMethod", "containerId", "tools", "includeTools", "disabledTools"),
    *("transport", "requestOptions", "env_vars", "env_keys", "startup", "authProviderType", "sandbox"),
]
OTHER_KEYS = [
    *("mcpServers", "mcpServer", "servers", "mcp", "extensions", "inputs", "projects", "llmConfig", "apiKey"),
    *("tools", "permission", "permissions", "deny", "allowed", "exclude", "id", "default", "m", "m_*", "/"),
    *("format", "version", "server", "calls", "tool", "arguments", "result", "error", "inputSchema", "name"),
    *("prompts", "resources", "policies", "action", "resource", "effect"),
    *("allowedMcpServers", "deniedMcpServers", "serverName", "serverCommand", "serverUrl"),
]
WORDS = [
    *("", " ", "\0", "\ud800", "~", "~nobody/x", "a b", "'", '"', "\\", "x" * 5_000, "http://["),
    *("${", "${x:y}", "${input:m}", "${env:PATH}", "{file:~x}", "{file:\0}", "${{ secrets.X }}", "$env:X"),
    *("https://a/b", "docker-exec", "stdio", "nan", "mcp__m__", snapshot.FORMAT),
]
YAML_TAGS = ("int", "bool", "float", "null", "str", "set", "map", "seq", "binary", "timestamp")
SYNTAX = [
    *"{}[]:,\"'#&*!|>-=\\\n\t\0\u00a0\ufeff",
    *("//", "/*", "```", "---\n", "<<: ", "? ", "&a ", "*a", "1e999", "9" * 5_000, "2024-13-01"),
    *("\\U99999999", *(f"!!{tag} " for tag in YAML_TAGS)),
]
VALUES = st.recursive(
    st.sampled_from(WORDS) | st.sampled_from([None, True, False, 0, 1, 2, -1, 1.5, 10**400, float("nan")]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from([*ENTRY_KEYS, *OTHER_KEYS, *WORDS[:4]]), inner, max_size=3)
    ),
    max_leaves=6,
)
CONFIG = {
    "mcpServers": {"m": {"command": "x", "args": ["1.10", 2], "env": {"A": "b"}}, "u": {"url": "http://a"}}
}
SAMPLES = [
    json.dumps(CONFIG, indent=1),
    yaml.safe_dump(CONFIG),
    '[mcp_servers.m]\ncommand = "x"\nargs = [2024-01-31]\n[mcp_servers.m.env]\nA = "b"\n',
    "- name: t\n  inputSchema: {type: object, properties: {a: {enum: [1, no]}}}\n",
    (ROOT / "tests/samples/snapshot-format-2.json").read_text(encoding="utf-8"),
]


@st.composite
def odd_documents(draw):
    start = draw(st.sampled_from([{"command": "x"}, {"url": "http://a"}, {}]))
    entry = start | draw(st.dictionaries(st.sampled_from(ENTRY_KEYS), VALUES, max_size=3))
    wrapper = draw(st.sampled_from(["mcpServers", "servers", "mcp", "mcp_servers", "extensions"]))
    whole = draw(st.sampled_from([{wrapper: {"m": entry}}] * 3 + [json.loads(SAMPLES[-1])]))
    return json.dumps(whole | draw(st.dictionaries(st.sampled_from(OTHER_KEYS), VALUES, max_size=2))).encode()


@st.composite
def damaged_files(draw):
    text = draw(st.sampled_from(SAMPLES))
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(st.sampled_from(["", *SYNTAX])) + text[at + draw(st.integers(0, 9)) :]
    return text.encode(draw(st.sampled_from(["utf-8", "utf-8", "utf-16"]))) + draw(st.binary(max_size=1))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@given(data=odd_documents() | damaged_files(), suffix=st.sampled_from(["", ".json", ".yaml", ".toml"]))
def test_any_file_is_read_or_refused_with_our_own_error(folder, data, suffix):
    masking.current().clear()
    (path := folder / f"file{suffix}").write_bytes(data)
    with contextlib.suppress(McpNotebookError):
        Catalog.read("s", snapshot.load(path).tools)
    with contextlib.suppress(McpNotebookError):
        config = Config.read(path, lambda *_: None)
        for entry in config.entries.values():
            with contextlib.suppress(McpNotebookError):
                entry.settings(60).admits({"name": "t"})
        config.model_settings()


LITERALS = st.lists(st.sampled_from([*"a 1\\\"'#%{}é\xa0", "//", "$ ", ":-", "1.10", "no"]), max_size=4).map(
    "".join
)


@given(
    under=st.sampled_from(["mcpServers", "servers", "mcp", "mcp_servers", "context_servers", "extensions"]),
    suffix=st.sampled_from([".json", ".yaml"]),
    args=st.lists(LITERALS, min_size=1, max_size=3),
    value=LITERALS,
)
def test_arguments_and_variables_arrive_as_written(folder, under, suffix, args, value):
    document = {under: {"m": {"command": "x", "args": args, "env": {"A": value}}}}
    (path := folder / f"config{suffix}").write_text(
        json.dumps(document, ensure_ascii=False), encoding="utf-8"
    )
    target = Config.read(path, None).entries["m"].settings(60).target
    assert (target.argv, target.env) == (("x", *args), {"A": value})


@given(value=st.lists(LITERALS | st.sampled_from(["${HOME}", "${A}", "$A"]), max_size=3).map("".join))
def test_a_variables_value_is_never_expanded_again(value):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GIVEN", value)
        entry = {"command": "x", "args": ["${GIVEN}", "${A}", "${UNSET:-${A}}"], "env": {"A": "${GIVEN}"}}
        target = Config({"mcpServers": {"m": entry}}, None, None).entries["m"].settings(60).target
    assert (target.argv, target.env) == (("x", value, value, value), {"A": value})


PATTERNS = st.lists(st.sampled_from(["*", "?", "m", "_", "m_", "a", "b"]), min_size=1, max_size=3).map(
    "".join
)


@given(rules=st.lists(st.tuples(PATTERNS, st.sampled_from(["allow", "deny"])), max_size=4))
def test_a_tool_that_opencodes_last_matching_rule_denies_is_never_offered(rules):
    permissions = [{"action": action, "resource": "*", "effect": effect} for action, effect in rules]
    document = {"mcp": {"servers": {"m": {"command": ["x"]}}}, "permissions": permissions}
    settings = Config(document, None, None).entries["m"].settings(60)
    for name in ("a", "b", "ab", "ma"):
        effects = ["allow", *(effect for action, effect in rules if fnmatchcase(f"m_{name}", action))]
        if effects[-1] == "deny" or "deny" not in effects:
            assert settings.admits({"name": name}) == (effects[-1] == "allow")
