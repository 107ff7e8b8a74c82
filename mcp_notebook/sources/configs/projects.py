"""Where configs are kept, which project one belongs to, and which other files its client reads with it."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from platformdirs import user_config_dir

from mcp_notebook.errors import UsageError
from mcp_notebook.sources.configs.formats import FORMATS
from mcp_notebook.text.documents import parse_document
from mcp_notebook.text.files import read_text
from mcp_notebook.text.values import Json, JsonObject

_SETTINGS_FOLDERS = (
    *(".vscode", ".cursor", ".gemini", ".codex", ".zed", ".roo", ".kiro/settings", ".amazonq"),
    *(".continue", ".continue/mcpServers"),
)
_PROJECT_FILES = (".mcp.json", "opencode.json", "opencode.jsonc", ".toolscript.json")
_OPENCODE_FILES = ("opencode.json", "opencode.jsonc")
_CLAUDE_MANAGED_FOLDER = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": "C:/Program Files/ClaudeCode",
}.get(sys.platform, "/etc/claude-code")


def usual_places() -> Iterator[Path]:
    """The config files that exist where clients usually keep them."""
    places = (_expanded(place) for client in FORMATS for place in client.places)
    return (path for path in places if path.is_file())


def _expanded(place: str) -> Path:
    return Path(place.replace("%", user_config_dir(roaming=True))).expanduser()


def is_user_wide(path: Path) -> bool:
    """Whether the file serves every project. To Cursor, the home folder is itself the project."""
    places = (place for client in FORMATS for place in client.places if place.startswith(("~", "%")))
    return path.parent.name != ".cursor" and path in map(_expanded, places)


def project_of(path: Path) -> Path | None:
    """The folder whose own config this is, if the file's name or place says so."""
    for folder in _SETTINGS_FOLDERS:
        if path.parent.match(folder):
            return path.parents[len(Path(folder).parts)]
    return path.parent if path.name in _PROJECT_FILES else None


def claude_project(document: Json, start: Path) -> tuple[Path | None, JsonObject]:
    """The nearest project at or above `start` with MCP settings in `~/.claude.json`, and those settings."""
    projects = document.get("projects") if isinstance(document, dict) else None
    if not isinstance(projects, dict):
        return None, {}
    known = {Path(folder): settings for folder, settings in projects.items() if isinstance(settings, dict)}
    around = [folder for folder in (start, *start.parents) if folder in known]
    # Any folder in which Claude Code was once started has an entry, most of them with nothing in it.
    used = (f for f in around if any(value for key, value in known[f].items() if "mcp" in key.lower()))
    return next(((folder, known[folder]) for folder in used), (None, {}))


def layered_settings(config: Path, document: JsonObject, project: Path) -> list[JsonObject]:
    """A config among the other files in which its client restricts servers and tools, broadest first."""
    home = Path.home()
    if config.name in (".mcp.json", ".claude.json"):
        shared = (Path(_CLAUDE_MANAGED_FOLDER, "managed-settings.json"), home / ".claude/settings.json")
        layers = _read(*shared, *sorted(project.glob(".claude/settings*.json")), home / ".claude.json")
        return [*layers, *(claude_project(layer, project)[1] for layer in layers), document]
    if config.match(".gemini/settings.json"):
        switches = _read(home / ".gemini/mcp-server-enablement.json")
        states = (state for layer in switches for state in layer.items() if isinstance(state[1], dict))
        disabled = [name for name, state in states if state.get("enabled") is False]
        layers = _read(home / ".gemini/settings.json", project / ".gemini/settings.json")
        return [*layers, document, {"disabledMcpServers": disabled}]
    if config.name in _OPENCODE_FILES:
        folders = (home / ".config/opencode", *reversed(project.parents), project, project / ".opencode")
        files = tuple(folder / name for folder in folders for name in _OPENCODE_FILES)
        return [layer for file in files for layer in ([document] if file == config else _read(file))]
    return [document]


def _read(*files: Path) -> list[JsonObject]:
    """Those that exist. Going on without one that cannot be read would drop its restrictions."""
    try:
        texts = {file: read_text(file) for file in files if os.path.isfile(file)}  # noqa: PTH113, which can raise
        documents = [
            parse_document(text, str(f), suffix=f.suffix) for f, text in texts.items() if text.strip()
        ]
    except UsageError as error:
        raise UsageError(f"{error} It may restrict this config's servers, so none was started.") from error
    return [document for document in documents if isinstance(document, dict)]
