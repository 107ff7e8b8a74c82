"""Skills, checked by the SDK's skills client. The requests are ours, so they are logged like any other."""

from mcp_notebook.errors import ToolError
from mcp_notebook.text.values import JsonObject

EXTENSION = "io.modelcontextprotocol/skills"
MAIN_FILE = "SKILL.md"


def is_valid(entry: JsonObject) -> bool:
    from mcp.extensions.skills.types import Skill

    try:
        Skill.model_validate(entry)
    except ValueError:
        return False
    return True


def verify(entry: JsonObject, uri: str, content: bytes) -> None:
    """Raises unless the file has the size, the digest and the frontmatter that its skill's entry promises."""
    from mcp.extensions.skills.client import verify_file
    from mcp.extensions.skills.types import Skill

    try:
        verify_file(Skill.model_validate(entry), uri, content, allow_dynamic=True)
    except ValueError as error:
        raise ToolError(
            f"The skill was refused: {error}. List the skills again, or tell its author."
        ) from error
