"""A skill, for a scripted server."""

import hashlib

from tests.support.scripted import result

FILES = {"SKILL.md": "---\nname: brew\ndescription: Make tea\n---\nBoil water.", "notes/my tea.md": "Green."}
URIS = {path: f"skill://brew/{path.replace(' ', '%20')}" for path in FILES}
SKILL = {
    "uri": URIS["SKILL.md"],
    "frontmatter": {"name": "brew", "description": "Make tea"},
    "resources": [
        {
            "uri": URIS[path],
            "size": len(text),
            "digest": f"sha256:{hashlib.sha256(text.encode()).hexdigest()}",
        }
        for path, text in FILES.items()
    ],
}


def serve_skill(scripted, *other_entries):
    """Returns the text of each resource by its URI, for a test to change."""
    texts = {URIS[path]: text for path, text in FILES.items()}
    scripted.capabilities["extensions"] = {"io.modelcontextprotocol/skills": {}}
    scripted.answers["skills/list"] = result(skills=[SKILL, *other_entries])
    scripted.answers["resources/read"] = lambda p: result(
        contents=[{"uri": p["uri"], "text": texts[p["uri"]]}]
    )
    return texts
