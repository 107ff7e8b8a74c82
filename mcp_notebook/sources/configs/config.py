"""A config as a whole: which client wrote it, and which servers it holds."""

import os
from collections.abc import Sequence
from pathlib import Path

from mcp_notebook.catalog.selection import find_server
from mcp_notebook.errors import UsageError
from mcp_notebook.sources.configs.entry import Entry
from mcp_notebook.sources.configs.fields import is_launchable
from mcp_notebook.sources.configs.formats import FORMATS, ClientFormat, servers_in
from mcp_notebook.sources.configs.projects import claude_project, is_user_wide, layered_settings, project_of
from mcp_notebook.sources.configs.variables import Ask, Variables
from mcp_notebook.text.documents import read_document
from mcp_notebook.text.values import Json, JsonObject

_MODEL_SETTINGS = {
    "model": "model",
    "baseUrl": "base_url",
    "apiKey": "api_key",
    "temperature": "temperature",
    "maxTokens": "max_tokens",
    "systemPrompt": "system_prompt",
}


class Config:
    """`path` is `None` for a config that was pasted."""

    def __init__(self, document: Json, path: Path | None, ask: Ask) -> None:
        file = Path(os.path.normpath(path.absolute())) if path else None
        project, own = claude_project(document, Path.cwd())
        self._document = _with_servers(document, own)
        if (recognised := _recognise(self._document, file)) is None:
            keys = ", ".join(dict.fromkeys(f'"{client.entries[0]}"' for client in FORMATS))
            raise UsageError(
                f"{path or 'The config'} is not an MCP client's config. Expected its servers under one of "
                f'{keys}, as in {{"mcpServers": {{"NAME": {{"command": "…"}}}}}}.'
            )
        client, entries = recognised
        folder = workspace = file.parent if file else Path.cwd()
        if file and is_user_wide(file):
            workspace = Path.cwd()
        elif file:
            project = project or project_of(file)
        layers = layered_settings(file, self._document, project or workspace) if file else [self._document]
        nested = self._document.get("mcp")
        inputs = self._document.get("inputs") or (nested.get("inputs") if isinstance(nested, dict) else None)
        self._variables = Variables(client.syntaxes, project or workspace, folder, inputs, ask)
        self.entries = {
            name: Entry(name, entry, client, self._variables, project, [*layers, own])
            for name, entry in entries.items()
        }

    @classmethod
    def read(cls, path: Path, ask: Ask) -> "Config":
        return cls(read_document(path, is_config=True), path, ask)

    def named(self, names: Sequence[str]) -> list[Entry]:
        found = (find_server(name, list(self.entries)) for name in names)
        return [self.entries[name] for name in dict.fromkeys(found)]

    def model_settings(self) -> JsonObject:
        """A bridge config's `llmConfig`, under the names of our own settings."""
        given = {"systemPrompt": self._document.get("systemPrompt")}
        if isinstance(nested := self._document.get("llmConfig"), dict):
            given |= nested
        for key in ("apiKey", "baseUrl"):
            if given.get(key) is not None:
                given[key] = self._variables.expand(str(given[key]))
        return {ours: given[key] for key, ours in _MODEL_SETTINGS.items() if given.get(key) is not None}


def is_config(document: Json) -> bool:
    return _recognise(_with_servers(document, claude_project(document, Path.cwd())[1]), None) is not None


def _with_servers(document: Json, project: JsonObject) -> JsonObject:
    """The document, with its project's servers or its unwrapped ones under `mcpServers`."""
    if not isinstance(document, dict):
        return {}
    shared, own = document.get("mcpServers") or {}, project.get("mcpServers")
    if isinstance(shared, dict) and isinstance(own, dict):
        return document | {"mcpServers": shared | own}
    entries = {name: entry for name, entry in document.items() if not name.startswith("$")}
    is_unwrapped = entries and "mcpServer" not in entries and all(map(is_launchable, entries.values()))
    return {"mcpServers": entries} if is_unwrapped and "llmConfig" not in entries else document


def _recognise(document: JsonObject, path: Path | None) -> tuple[ClientFormat, dict[str, Json]] | None:
    for client in FORMATS:
        entries = servers_in(document, client)
        if entries is None and "llmConfig" in document:
            entries = {}
        if entries is not None:
            # A small file has no key that tells its client, so the client's usual path counts too.
            is_in_place = path and any(path.match(place.lstrip("~%/")) for place in client.places)
            settings = [entry for entry in entries.values() if isinstance(entry, dict)]
            if is_in_place or client.recognises(document, settings):
                return client, entries
    return None
