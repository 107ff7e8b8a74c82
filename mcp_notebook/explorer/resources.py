"""A server's resources, prompts and skills, each with the form that using it takes."""

from typing import Literal

from mcp_notebook.client.request_context import NOBODY
from mcp_notebook.client.sdk.templates import template_variables
from mcp_notebook.explorer.browsing import form_text
from mcp_notebook.explorer.protocol import Offer, OfferKind, Target
from mcp_notebook.masking import mask
from mcp_notebook.schema.schema import Schema
from mcp_notebook.session.server import Server
from mcp_notebook.session.session import Session
from mcp_notebook.session.skills import listed_skills
from mcp_notebook.session.subscriptions import Subscription
from mcp_notebook.text.values import Json, JsonObject


class Offers:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._true_names: dict[tuple[str, str], str] = {}
        """A URI may hold a secret, and the browser knows it only masked."""
        self.watched: dict[tuple[Server, str], Subscription] = {}

    async def offers(self, server: str, kind: OfferKind) -> list[Offer]:
        found = self._session.find(server)
        if kind == "skill":
            return [self._offer(found, kind, entry) for entry in await listed_skills(found, NOBODY)]
        lists = ["prompts"] if kind == "prompt" else ["resourceTemplates", "resources"]
        return [self._offer(found, kind, entry) for n in lists for entry in await found.listing(n, NOBODY)]

    async def complete(self, target: Target, argument: str, values: dict[str, str]) -> list[str]:
        """What the server suggests, less what holds a secret, which masked would be another value."""
        kind: Literal["prompt", "resource"] = "prompt" if target["kind"] == "prompt" else "resource"
        others = {name: value for name, value in values.items() if name != argument}
        server, name = self._session.find(target["server"]), self.true_name(target)
        found = await server.complete(kind, name, argument, values.get(argument, ""), others, NOBODY)
        return [value for value in dict.fromkeys(found) if mask(value) == value]

    def true_name(self, target: Target) -> str:
        return self._true_names.get((target["server"], target["name"]), target["name"])

    def _offer(self, server: Server, kind: OfferKind, entry: JsonObject) -> Offer:
        if kind == "prompt":
            name, title, listed = _text(entry, "name"), _text(entry, "title"), entry.get("arguments")
            fields = [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []
        else:
            name, title = _text(entry, "uriTemplate", "uri"), _text(entry, "title", "name")
            variables = template_variables(_text(entry, "uriTemplate"))
            fields = [{"name": each, "required": is_required} for each, is_required in variables.items()]
        shown = mask(name)
        while self._true_names.setdefault((server.name, shown), name) != name:
            shown += "*"
        announces = server.connection.info.get("capabilities", {}).get("resources", {}).get("subscribe")
        return Offer(
            name=shown,
            title=mask(title),
            description=mask(_text(entry, "description")),
            mediaType=_text(entry, "mimeType"),
            form=form_text(_schema_of(fields)) if fields else None,
            isWatched=(server, name) in self.watched
            if kind == "resource" and announces and not fields
            else None,
        )


def _text(entry: JsonObject, *keys: str) -> str:
    return next((str(entry[key]) for key in keys if entry.get(key)), "")


def _schema_of(fields: list[Json]) -> Schema:
    """The arguments of a prompt and the variables of a template are all text."""
    properties = {
        _text(field, "name"): {"type": "string"}
        | {k: mask(_text(field, k)) for k in ("title", "description")}
        for field in fields
    }
    required = dict.fromkeys(_text(field, "name") for field in fields if field.get("required") is True)
    return Schema({"type": "object", "properties": properties, "required": list(required)})
