"""One table of the ways in which MCP clients write their configs, and where they keep them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from mcp_notebook.client.addresses import HttpTransport
from mcp_notebook.text.values import Json, JsonObject

Syntax = Literal["${}", "$", "{}", "${{}}", "$env:"]
"""`${VAR}` with relatives such as `${env:VAR}`; `$VAR`; `{env:VAR}`; `${{ secrets.VAR }}`; `$env:VAR`."""


@dataclass(frozen=True, slots=True)
class ClientFormat:
    name: str
    entries: tuple[str, ...]
    """The keys that lead to the servers."""
    places: tuple[str, ...] = ()
    """Where the file usually is. `%` is the system's folder for application settings."""
    syntaxes: tuple[Syntax, ...] = ("${}",)
    fills_own_variables: bool = False
    """Whether `$VAR` and `${VAR}` in a URL or a header stand for the entry's own variables, and no others."""
    timeout_unit: float | None = None
    """Seconds per unit of `timeout`. With `None`, a value of 1000 or more is taken as milliseconds."""
    bare_url: HttpTransport = "auto"
    """The transport of a `url` with no `type`."""
    recognises: Callable[[JsonObject, list[JsonObject]], bool] = lambda document, entries: True


def _any_entry_has(*keys: str) -> Callable[[JsonObject, list[JsonObject]], bool]:
    return lambda document, entries: any(key in entry for entry in entries for key in keys)


def _is_gemini(document: JsonObject, entries: list[JsonObject]) -> bool:
    has_filters = any({"includeTools", "excludeTools"} & e.keys() and "type" not in e for e in entries)
    has_lists = isinstance(mcp := document.get("mcp"), dict) and bool({"allowed", "excluded"} & mcp.keys())
    return has_filters or has_lists or _any_entry_has("httpUrl", "trust")(document, entries)


def _is_cline(document: JsonObject, entries: list[JsonObject]) -> bool:
    return any("autoApprove" in entry or isinstance(entry.get("transport"), dict) for entry in entries)


# The first match wins, so the more specific formats come first.
FORMATS = (
    ClientFormat(
        "Ollama bridge",
        ("mcpServers",),
        ("bridge.config.json", "bridge_config.json"),
        recognises=lambda document, entries: (
            "mcpServer" in document
            or "llmConfig" in document
            or _any_entry_has("connectionMethod", "allowedDirectory")(document, entries)
        ),
    ),
    ClientFormat(
        "Continue",
        ("mcpServers",),
        ("~/.continue/config.yaml",),
        syntaxes=("${{}}",),
        recognises=lambda document, entries: isinstance(document.get("mcpServers"), list),
    ),
    ClientFormat(
        "Gemini CLI",
        ("mcpServers",),
        (".gemini/settings.json", "~/.gemini/settings.json"),
        syntaxes=("${}", "$"),
        timeout_unit=0.001,
        recognises=_is_gemini,
    ),
    ClientFormat(
        "Cline",
        ("mcpServers",),
        (
            "~/.cline/data/settings/cline_mcp_settings.json",
            "%/Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json",
        ),
        timeout_unit=1,
        recognises=_is_cline,
    ),
    ClientFormat(
        "mcporter",
        ("mcpServers",),
        ("config/mcporter.json", "~/.mcporter/mcporter.json"),
        syntaxes=("${}", "$env:"),
        recognises=_any_entry_has("baseUrl", "bearerTokenEnv"),
    ),
    ClientFormat(
        "Claude, Copilot, Cursor, Windsurf or toolscript",
        ("mcpServers",),
        (
            *(".mcp.json", "~/.claude.json", "%/Claude/claude_desktop_config.json"),
            *(".cursor/mcp.json", "~/.cursor/mcp.json", "~/.copilot/mcp-config.json"),
            *("~/.codeium/windsurf/mcp_config.json", "~/.codeium/mcp_config.json", ".toolscript.json"),
        ),
    ),
    ClientFormat("VS Code", ("servers",), (".vscode/mcp.json", "%/Code/User/mcp.json")),
    ClientFormat(
        "Codex",
        ("mcp_servers",),
        (".codex/config.toml", "~/.codex/config.toml"),
        syntaxes=(),
        bare_url="http",
    ),
    ClientFormat(
        "Zed", ("context_servers",), (".zed/settings.json", "~/.config/zed/settings.json"), syntaxes=()
    ),
    ClientFormat(
        "OpenCode 2, or VS Code's settings", ("mcp", "servers"), syntaxes=("${}", "{}"), timeout_unit=0.001
    ),
    ClientFormat(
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
    ClientFormat(
        "Goose",
        ("extensions",),
        ("~/.config/goose/config.yaml", "%/Block/goose/config/config.yaml"),
        syntaxes=(),
        fills_own_variables=True,
        timeout_unit=1,
    ),
)


def servers_in(document: JsonObject, client: ClientFormat) -> dict[str, Json] | None:
    """The servers by name, if the document has this format's place for them."""
    found: Json = document
    for key in client.entries:
        found = found.get(key) if isinstance(found, dict) else None
    if isinstance(found, list) and all(isinstance(e, dict) and "name" in e for e in found):
        found = {str(entry["name"]): entry for entry in found}
    if isinstance(document.get("mcpServer"), dict):
        main = {str(document.get("mcpServerName") or "main"): document["mcpServer"]}
        found = main | (found if isinstance(found, dict) else {})
    return found if isinstance(found, dict) else None
