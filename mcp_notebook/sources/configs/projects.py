"""Where configs are kept, and which project one belongs to."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from platformdirs import user_config_dir

from mcp_notebook.errors import UsageError
from mcp_notebook.sources.configs.dialects import DIALECTS
from mcp_notebook.text.documents import read_document
from mcp_notebook.text.values import Json, JsonObject

_SETTINGS_FOLDERS = (
    *(".vscode", ".cursor", ".gemini", ".codex", ".zed", ".roo", ".kiro/settings", ".amazonq"),
    *(".continue", ".continue/mcpServers"),
)
_PROJECT_FILES = (".mcp.json", "opencode.json", "opencode.jsonc", ".toolscript.json")


def usual_places() -> Iterator[Path]:
    """The config files that exist where clients usually keep them."""
    places = (_expanded(place) for dialect in DIALECTS for place in dialect.places)
    return (path for path in places if path.is_file())


def _expanded(place: str) -> Path:
    return Path(place.replace("%", user_config_dir(roaming=True))).expanduser()


def is_user_wide(path: Path) -> bool:
    """Whether the file serves every project. To Cursor, the home folder is itself the project."""
    places = (place for dialect in DIALECTS for place in dialect.places if place.startswith(("~", "%")))
    return path.parent.name != ".cursor" and path in map(_expanded, places)


def project_of(path: Path) -> Path | None:
    """The folder whose own config this is, if the file's name or place says so."""
    for folder in _SETTINGS_FOLDERS:
        if path.parent.match(folder):
            return path.parents[len(Path(folder).parts)]
    return path.parent if path.name in _PROJECT_FILES else None


def claude_project(document: Json, start: Path) -> tuple[Path | None, JsonObject]:
    """`~/.claude.json` has settings for each project. These are of the nearest one around a folder."""
    projects = document.get("projects") if isinstance(document, dict) else None
    if not isinstance(projects, dict):
        return None, {}
    known = {Path(folder): settings for folder, settings in projects.items() if isinstance(settings, dict)}
    around = [folder for folder in (start, *start.parents) if folder in known]
    # Any folder in which Claude Code was once started has an entry, most of them with nothing in it.
    used = (f for f in around if any(value for key, value in known[f].items() if "mcp" in key.lower()))
    return next(((folder, known[folder]) for folder in used), (None, {}))


def claude_settings(project: Path) -> list[JsonObject]:
    """The other files in which Claude Code switches off a project's servers and tools."""
    home = Path.home()
    files = (home / ".claude/settings.json", *project.glob(".claude/settings*.json"), home / ".claude.json")
    found = []
    for file in filter(os.path.isfile, files):
        with contextlib.suppress(UsageError):  # Claude Code too goes on without a file that it cannot read
            document = read_document(file)
            found += [document, claude_project(document, project)[1]]
    return [settings for settings in found if isinstance(settings, dict)]
