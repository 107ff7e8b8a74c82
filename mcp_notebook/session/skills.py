"""A server's skills: folders of instructions, which it lists with a digest of each file."""

import asyncio
import base64
from urllib.parse import quote, unquote

from mcp_notebook.client.request_context import CallHandler
from mcp_notebook.client.sdk import skills
from mcp_notebook.errors import ToolError, UnknownName
from mcp_notebook.session.result import Result
from mcp_notebook.session.server import Server
from mcp_notebook.text.names import suggestion
from mcp_notebook.text.phrases import counted, either
from mcp_notebook.text.values import JsonObject


async def listed_skills(server: Server, handler: CallHandler) -> list[JsonObject]:
    """Each entry as it was served, with the `name` and `description` of its frontmatter beside that."""
    served = await server.listing("skills", handler)
    valid = await asyncio.to_thread(lambda: list(filter(skills.is_valid, served)))
    if invalid := len(served) - len(valid):
        handler.tell(f"{server.name} lists {counted(invalid, 'invalid skill')}, which cannot be read.")
    return [{key: entry["frontmatter"][key] for key in ("name", "description")} | entry for entry in valid]


async def read_skill(server: Server, name: str, path: str, handler: CallHandler) -> Result:
    """`name` may be a skill's URI, since two can share a name."""
    listed = await listed_skills(server, handler)
    found = {entry["uri"]: entry for entry in listed if name in (entry["name"], entry["uri"])}
    if not found:
        raise UnknownName(
            f"{server.name} has no skill {name}. {suggestion(name, [e['name'] for e in listed])}"
        )
    if len(found) > 1:
        raise UnknownName(f"Several skills are called {name}. Read one by its URI: {either(found)}.")
    [entry] = found.values()
    uri = _file_uri(entry, path)
    result = await server.read_resource(uri, {}, handler)
    await asyncio.to_thread(skills.verify, entry, uri, _content(result, uri))
    return result


def _file_uri(entry: JsonObject, path: str) -> str:
    root = str(entry["uri"]).removesuffix(skills.MAIN_FILE)
    if entry["resources"] == "dynamic":
        return root + quote(path)
    files = {unquote(each["uri"].removeprefix(root)): str(each["uri"]) for each in entry["resources"]}
    if path not in files:
        raise UnknownName(f"The skill {entry['name']} has no file {path}. {suggestion(path, files)}")
    return files[path]


def _content(result: Result, uri: str) -> bytes:
    """A second item would be shown too, without having been verified."""
    try:
        [item] = result.raw["contents"]
        return str(item["text"]).encode() if "text" in item else base64.b64decode(item["blob"])
    except (LookupError, TypeError, ValueError) as error:
        raise ToolError(f"The skill was refused: {uri} did not come as one text or blob.") from error
