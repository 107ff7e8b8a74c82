"""Which of a server's tools its config allows, as selectors to include and to exclude."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import TypeAlias

from mcp_notebook.errors import UsageError
from mcp_notebook.sources.configs.server_rules import ALLOWED_TOOLS, DENIED_TOOLS, Layers, at
from mcp_notebook.text.values import Json, JsonObject, brief

Allowed: TypeAlias = list[str] | None
"""`None` allows every tool."""
Rule: TypeAlias = tuple[str, bool]
"""A pattern for `SERVER_TOOL`, and whether it denies."""


def tool_filters(
    server: str, entry: JsonObject, layers: Layers
) -> tuple[tuple[str, ...] | None, tuple[str, ...]]:
    # Clients join a server's name to a tool's, and replace the characters that a model's API refuses.
    prefix = re.sub(r"[^\w-]", "_", server, flags=re.ASCII)
    include = _allowed_by_entry(entry)
    exclude = [*_denied_by_entry(entry), *_denied_by_settings({server, prefix}, layers)]
    for rules in (_opencode_permissions(layers), _opencode_policies(layers)):
        allowed, denied = _last_match_wins(rules, f"{prefix}_")
        include = _allowed_by_both(include, allowed)
        exclude += ["*"] if allowed == [] else denied  # `--include` replaces `include`, and never `exclude`
    return None if include is None else _selectors(server, include), _selectors(server, exclude)


def _selectors(server: str, tools: list[str]) -> tuple[str, ...]:
    """A bare `search` could be read as a selector for the whole of a server called `search`."""
    return tuple(f"{server}.{tool}" for tool in dict.fromkeys(tools))


def _allowed_by_entry(entry: JsonObject) -> Allowed:
    allowed: Allowed = None
    for key in ALLOWED_TOOLS:
        given = entry.get(key)
        describes_tools = key == "tools" and not isinstance(given, str) and not _is_names(given)
        # An empty list allows nothing, except to Goose and toolscript, which write it for "all".
        empty_means_all = key == "available_tools" or (key == "includeTools" and "type" in entry)
        if given is not None and not describes_tools and (given or not empty_means_all):
            names = _names(key, given)
            allowed = _allowed_by_both(allowed, None if "*" in names else names)
    return allowed


def _allowed_by_both(first: Allowed, second: Allowed) -> Allowed:
    if first is None or second is None:
        return second if first is None else first
    pairs = ((a, b) for one in first for other in second for a, b in ((one, other), (other, one)))
    return list(dict.fromkeys(narrow for narrow, wide in pairs if fnmatchcase(narrow, wide)))


def _denied_by_entry(entry: JsonObject) -> Iterator[str]:
    for key in DENIED_TOOLS:
        yield from _names(key, entry.get(key) or [])
    if isinstance(tools := entry.get("tools"), dict):  # Codex
        yield from (name for name, each in tools.items() if each is False or at(each, "enabled") is False)


def _denied_by_settings(spellings: set[str], layers: Layers) -> Iterator[str]:
    for server in sorted(spellings):
        for name in map(str, layers.items("excludeTools", "tools.exclude")):  # Gemini
            yield name.removeprefix(f"{server}__").removeprefix(f"mcp_{server}_")
        for rule in map(str, layers.items("permissions.deny")):  # Claude Code
            kind, named, tool, *_ = [*rule.split("__", 2), "*", "*"]
            if fnmatchcase("mcp", kind) and fnmatchcase(server, named):
                yield tool


def _opencode_permissions(layers: Layers) -> Iterator[Rule]:
    """OpenCode checks an MCP tool against the resource `*`, so a rule for `*.env` does not apply to it."""
    for document in layers.documents:
        tools, permission = document.get("tools"), document.get("permission")
        for table in (tools, {"*": permission} if isinstance(permission, str) else permission):
            for action, effects in table.items() if isinstance(table, dict) else ():
                by_resource = effects if isinstance(effects, dict) else {"*": effects}
                if applied := [
                    effect for resource, effect in by_resource.items() if fnmatchcase("*", resource)
                ]:
                    yield action, applied[-1] is False or applied[-1] == "deny"
        for rule in Layers([document]).items("permissions"):
            if fnmatchcase("*", str(at(rule, "resource") or "*")):
                yield str(at(rule, "action")), at(rule, "effect") == "deny"


def _opencode_policies(layers: Layers) -> Iterator[Rule]:
    """A policy names a tool as `SERVER_TOOL:*`."""
    for resource, denies in layers.policies("tool.use"):
        if ":" not in (pattern := resource.removesuffix(":*")):
            yield pattern, denies


def _last_match_wins(rules: Iterable[Rule], prefix: str) -> tuple[Allowed, list[str]]:
    allowed: Allowed = None
    denied: list[str] = []
    for pattern, denies in rules:
        tools = _after_prefix(pattern, prefix)
        if "*" in tools:
            allowed, denied = [] if denies else None, []
        elif denies:
            denied += tools
        else:
            denied = [name for name in denied if not any(fnmatchcase(name, tool) for tool in tools)]
            allowed = None if allowed is None else allowed + tools
    return allowed, denied


def _after_prefix(pattern: str, prefix: str) -> list[str]:
    """The patterns that the rest of a name may match. After `db_`, `*_drop` leaves `*_drop` and `drop`."""
    rests = {pattern}
    for char in prefix:
        unstarred = [rest.lstrip("*") for rest in rests]
        rests = {rest for rest in rests if rest.startswith("*")}
        rests |= {rest[1:] for rest in unstarred if rest.startswith((char, "?"))}
    return sorted(filter(None, rests))


def _is_names(value: Json) -> bool:
    return isinstance(value, list) and not any(isinstance(name, dict | list) for name in value)


def _names(key: str, given: Json) -> list[str]:
    if isinstance(given, str):
        return given.replace(",", " ").split()
    if not _is_names(given):
        raise UsageError(f'"{key}" must be a list of tool names, not {brief(given)}.')
    return list(map(str, given))
