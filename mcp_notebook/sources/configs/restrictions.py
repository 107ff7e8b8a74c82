"""What a config forbids. A restriction is either honoured, or stops the server that it is about."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from mcp_notebook.errors import UsageError
from mcp_notebook.text.values import Json, JsonObject, brief

# In a server's own entry.
_ALLOWED_TOOLS = ("includeTools", "enabled_tools", "available_tools", "allowedTools", "tools")
_DENIED_TOOLS = ("excludeTools", "disabled_tools", "disabledTools", "blockedTools")
# Anywhere else in the settings, by their dotted paths.
_ALLOWED_SERVERS = ("mcp.allowed", "allowMCPServers")
_DENIED_SERVERS = ("mcp.excluded", "excludeMCPServers", "disabledMcpServers", "disabledMcpjsonServers")


@dataclass(frozen=True, slots=True)
class Restrictions:
    """On one server. `settings` are the config's own, and any others that its client would apply."""

    server: str
    entry: JsonObject
    settings: Sequence[JsonObject]

    @property
    def is_disabled(self) -> bool:
        disabled, enabled = (str(self.entry.get(key)).lower() for key in ("disabled", "enabled"))
        return (
            disabled in ("true", "yes", "on")
            or enabled in ("false", "no", "off")
            or any(self.server in names for names in self._lists(*_DENIED_SERVERS))
            or any(names and self.server not in names for names in self._lists(*_ALLOWED_SERVERS))
        )

    def check_command(self) -> None:
        """Raises if the command is meant to run confined, or on another machine."""
        # Gemini's `sandbox` is true or a program. An object of that name only describes one.
        whole = [value for value in self._values("sandbox", "tools.sandbox") if not isinstance(value, dict)]
        if self.entry.get("sandboxEnabled") or any(whole):
            place = "in a sandbox"
        elif self.entry.get("experimental_environment") == "remote":
            place = "on a remote executor"
        else:
            return
        raise UsageError(
            f"Its config has it run {place}, which mcp-notebook cannot do, so it was not started. "
            "To run it here with your own rights, connect its command directly."
        )

    def tool_filters(self) -> tuple[tuple[str, ...] | None, tuple[str, ...]]:
        """The patterns to include, or `None` for every tool, and those to exclude."""
        include, exclude = self._allowed_by_entry(), list(self._denied())
        allowed, denied = self._by_opencode_rules()
        if allowed is not None:
            include = allowed if include is None else [name for name in include if name in allowed]
        return None if include is None else tuple(include), (*exclude, *denied)

    def _allowed_by_entry(self) -> list[str] | None:
        for key in _ALLOWED_TOOLS:
            given = self.entry.get(key)
            describes_tools = key == "tools" and not isinstance(given, str) and not _is_names(given)
            # An empty list allows nothing, except to Goose and toolscript, which write it for "all".
            is_unset = key == "available_tools" or (key == "includeTools" and "type" in self.entry)
            if given is not None and not describes_tools and (given or not is_unset):
                names = _names(key, given)
                return None if "*" in names else names
        return None

    def _denied(self) -> Iterator[str]:
        for key in _DENIED_TOOLS:
            yield from _names(key, self.entry.get(key) or [])
        if isinstance(tools := self.entry.get("tools"), dict):  # Codex
            yield from (name for name, each in tools.items() if _at(each, "enabled") is False)
        for names in self._lists("excludeTools", "tools.exclude"):  # Gemini
            yield from (name.removeprefix(f"{self.server}__") for name in names)
        for rule in (rule for rules in self._lists("permissions.deny") for rule in rules):  # Claude Code
            kind, server, tool, *_ = [*rule.split("__", 2), "*", "*"]
            if kind == "mcp" and fnmatchcase(self.server, server):
                yield tool

    def _by_opencode_rules(self) -> tuple[list[str] | None, list[str]]:
        """Its patterns match `SERVER_TOOL`, and a later rule overrides an earlier one."""
        allowed: list[str] | None = None
        denied: list[str] = []
        prefix = f"{self.server}_"
        tables = (table for table in self._values("tools", "permission") if isinstance(table, dict))
        for pattern, verdict in (rule for table in tables for rule in table.items()):
            is_denied = verdict is False or verdict == "deny"
            if pattern.endswith("*") and fnmatchcase(prefix, pattern):
                allowed, denied = [] if is_denied else None, []
            elif pattern.startswith((prefix, "*")):
                tools = sorted(
                    {pattern.removeprefix(prefix), pattern.removeprefix(prefix).removeprefix("*_")}
                )
                denied = denied + tools if is_denied else [name for name in denied if name not in tools]
                allowed = allowed if allowed is None or is_denied else allowed + tools
        return allowed, denied

    def _values(self, *paths: str) -> list[Json]:
        return [_at(settings, path) for settings in self.settings for path in paths]

    def _lists(self, *paths: str) -> list[list[str]]:
        lists = (value for value in self._values(*paths) if isinstance(value, list))
        return [[name for name in names if isinstance(name, str)] for names in lists]


def _at(value: Json, path: str) -> Json:
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _is_names(value: Json) -> bool:
    return isinstance(value, list) and not any(isinstance(name, dict | list) for name in value)


def _names(key: str, given: Json) -> list[str]:
    if isinstance(given, str):
        return given.replace(",", " ").split()
    if not _is_names(given):
        raise UsageError(f'"{key}" must be a list of tool names, not {brief(given)}.')
    return list(map(str, given))
