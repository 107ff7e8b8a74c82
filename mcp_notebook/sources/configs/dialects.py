"""One table of the ways in which MCP clients write their configs, and where they keep them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from mcp_notebook.client.addresses import HttpTransport
from mcp_notebook.text.values import Json, JsonObject

Syntax = Literal["${}", "$", "{}", "${{}}", "$env:"]
"""`${VAR}` with relatives such as `${env:VAR}`; `$VAR`; `{env:VAR}`; `${{ secrets.VAR }}`; `$env:VAR`."""


@dataclass(frozen=True, slots=True)
class Dialect:
    name: str
    entries: tuple[str, ...]
    """The keys that lead to the servers."""
    places: tuple[str, ...] = ()
    """Where the file usually is. `%` is the system's folder for application settings."""
    syntaxes: tuple[Syntax, ...] = ("${}",)
    timeout_unit: float | None = None
    """Seconds per unit of `timeout`. With `None`, a value of 1000 or more is taken as milliseconds."""
    bare_url: HttpTransport = "auto"
    recognises: Callable[[JsonObject, list[JsonObject]], bool] = lambda document, entries: True


def _any_entry_has(*keys: str) -> Callable[[JsonObject, list[JsonObject]], bool]:
    return lambda document, entries: any(key in entry for entry in entries for key in keys)


def _is_gemini(document: JsonObject, entries: list[JsonObject]) -> bool:
    has_filters = any({"includeTools", "excludeTools"} & e.keys() and "type" not in e for e in entries)
    has_lists = isinstance(mcp := document.get("mcp"), dict) and bool({"allowed", "excluded"} & mcp.keys())
    return has_filters or has_lists or _any_entry_has("httpUrl", "trust")(document, entries)


# The first that fits is taken, so the more particular come first.
DIALECTS = (
    Dialect(
        "Ollama bridge",
        ("mcpServers",),
        ("bridge.config.json", "bridge_config.json"),
        recognises=lambda document, entries: (
            "mcpServer" in document
            or "llmConfig" in document
            or _any_entry_has("connectionMethod", "allowedDirectory")(document, entries)
        ),
    ),
    Dialect(
        "Continue",
        ("mcpServers",),
        ("~/.continue/config.yaml",),
        syntaxes=("${{}}",),
        recognises=lambda document, entries: isinstance(document.get("mcpServers"), list),
    ),
    Dialect(
        "Gemini CLI",
        ("mcpServers",),
        (".gemini/settings.json", "~/.gemini/settings.json"),
        syntaxes=("${}", "$"),
        timeout_unit=0.001,
        recognises=_is_gemini,
    ),
    Dialect(
        "Cline",
        ("mcpServers",),
        (
            "~/.cline/data/settings/cline_mcp_settings.json",
            "%/Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json",
        ),
        timeout_unit=1,
        recognises=_any_entry_has("autoApprove"),
    ),
    Dialect(
        "mcporter",
        ("mcpServers",),
        ("config/mcporter.json", "~/.mcporter/mcporter.json"),
        syntaxes=("${}", "$env:"),
        recognises=_any_entry_has("baseUrl", "bearerTokenEnv"),
    ),
    Dialect(
        "Claude, Copilot, Cursor, Windsurf or toolscript",
        ("mcpServers",),
        (
            *(".mcp.json", "~/.claude.json", "%/Claude/claude_desktop_config.json"),
            *(".cursor/mcp.json", "~/.cursor/mcp.json", "~/.copilot/mcp-config.json"),
            *("~/.codeium/windsurf/mcp_config.json", "~/.codeium/mcp_config.json", ".toolscript.json"),
        ),
    ),
    Dialect("VS Code", ("servers",), (".vscode/mcp.json", "%/Code/User/mcp.json")),
    Dialect(
        "Codex",
        ("mcp_servers",),
        (".codex/config.toml", "~/.codex/config.toml"),
        syntaxes=(),
        bare_url="http",
    ),
    Dialect("Zed", ("context_servers",), (".zed/settings.json", "~/.config/zed/settings.json"), syntaxes=()),
    Dialect(
        "OpenCode 2, or VS Code's settings", ("mcp", "servers"), syntaxes=("${}", "{}"), timeout_unit=0.001
    ),
    Dialect(
        "OpenCode",
        ("mcp",),
        (
            "opencode.json",
            "opencode.jsonc",
            "~/.config/opencode/opencode.json",
            "~/.config/opencode/opencode.jsonc",
        ),
        syntaxes=("{}",),
        timeout_unit=0.001,
    ),
    Dialect(
        "Goose",
        ("extensions",),
        ("~/.config/goose/config.yaml", "%/Block/goose/config/config.yaml"),
        syntaxes=(),
        timeout_unit=1,
    ),
)

# What each setting is called, in any dialect. No name means two things.
KEYS: Mapping[str, tuple[str, ...]] = {
    "command": ("command", "cmd"),
    "env": ("env", "envs", "environment"),
    "passed": ("env_vars", "env_keys"),
    "cwd": ("cwd", "allowedDirectory"),
    "url": ("httpUrl", "url", "serverUrl", "uri", "baseUrl"),
    "headers": ("headers", "http_headers"),
    "token": ("bearerToken",),
    "token_variable": ("bearer_token_env_var", "bearerTokenEnv"),
    "client_id": ("clientId", "CLIENT_ID", "client_id", "oauthClientId"),
    "client_secret": ("clientSecret", "CLIENT_SECRET", "client_secret", "oauthClientSecret"),
    "client_metadata_url": ("clientMetadataUrl",),
    "scopes": ("scopes", "scope"),
}


def is_launchable(entry: Json) -> bool:
    """Some entries only name what is built into their own client."""
    return isinstance(entry, dict) and any(entry.get(key) for key in (*KEYS["command"], *KEYS["url"]))


def servers_in(document: JsonObject, dialect: Dialect) -> dict[str, Json] | None:
    """The servers by name, if the document has this dialect's place for them."""
    found: Json = document
    for key in dialect.entries:
        found = found.get(key) if isinstance(found, dict) else None
    if isinstance(found, list) and all(isinstance(e, dict) and "name" in e for e in found):
        found = {str(entry["name"]): entry for entry in found}
    if isinstance(document.get("mcpServer"), dict):
        main = {str(document.get("mcpServerName") or "main"): document["mcpServer"]}
        found = main | (found if isinstance(found, dict) else {})
    return found if isinstance(found, dict) else None
