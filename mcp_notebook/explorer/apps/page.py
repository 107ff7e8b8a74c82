"""An app's page as its resource gives it, and the Content Security Policy that it runs under."""

import base64
import re
from collections.abc import Collection
from dataclasses import dataclass

from mcp_notebook.catalog.apps import MEDIA_TYPE
from mcp_notebook.client.framing import object_or_empty
from mcp_notebook.errors import ToolError
from mcp_notebook.results.paths import find
from mcp_notebook.text.values import Json, JsonObject, brief

# For each directive: what needs no network, and the list of declared domains that may be added.
_DIRECTIVES = {
    "default-src": ("", None),
    "script-src": ("'unsafe-inline'", "resourceDomains"),
    "style-src": ("'unsafe-inline'", "resourceDomains"),
    "img-src": ("data: blob:", "resourceDomains"),
    "media-src": ("data: blob:", "resourceDomains"),
    "font-src": ("data:", "resourceDomains"),
    "worker-src": ("blob:", None),
    "connect-src": ("data: blob:", "connectDomains"),
    "frame-src": ("", "frameDomains"),
    "base-uri": ("", "baseUriDomains"),
    "form-action": ("", None),
}
_LISTS = list(dict.fromkeys(name for _, name in _DIRECTIVES.values() if name))
_DOMAIN = re.compile(
    r"((https?|wss?)://)?(\*\.)?[a-z0-9-]+(\.[a-z0-9-]+)*(:(\d+|\*))?(/[\w./%@~-]*)?",
    re.ASCII | re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Page:
    html: str
    declared: dict[str, list[str]]
    """The domains of each list, such as `connectDomains`."""
    ignored: list[str]
    """What was declared and is no domain, such as `*`, or text that would add a directive."""

    @classmethod
    def read(cls, uri: str, resource: JsonObject) -> "Page":
        content = _html_content(uri, resource)
        csp = object_or_empty(find(content, ("_meta", "ui", "csp")))
        given = {name: csp[name] for name in _LISTS if isinstance(csp.get(name), list)}
        declared = {name: list(filter(_is_domain, entries)) for name, entries in given.items()}
        ignored = [brief(each) for entries in given.values() for each in entries if not _is_domain(each)]
        return cls(_text_of(uri, content), declared, ignored)

    @property
    def domains(self) -> list[str]:
        return list(dict.fromkeys(domain for each in self.declared.values() for domain in each))

    def granted(self, allowed: Collection[str]) -> dict[str, list[str]]:
        return {name: [d for d in domains if d in allowed] for name, domains in self.declared.items()}

    def policy(self, allowed: Collection[str]) -> str:
        granted = self.granted(allowed)
        directives = []
        for directive, (offline, listed_in) in _DIRECTIVES.items():
            sources = [*offline.split(), *granted.get(listed_in or "", [])] or ["'none'"]
            directives.append(" ".join([directive, *sources]))
        return "; ".join(directives)


def _is_domain(entry: Json) -> bool:
    return isinstance(entry, str) and bool(_DOMAIN.fullmatch(entry))


def _html_content(uri: str, resource: JsonObject) -> JsonObject:
    listed = resource.get("contents")
    contents = [object_or_empty(each) for each in listed] if isinstance(listed, list) else []
    for content in contents:
        if str(content.get("mimeType")).replace(" ", "").lower().startswith(MEDIA_TYPE):
            return content
    found = f"its type is {brief(contents[0].get('mimeType'))}" if contents else "it is empty"
    raise ToolError(f"{uri} is no app: {found}. The server must serve it as {MEDIA_TYPE}.")


def _text_of(uri: str, content: JsonObject) -> str:
    if isinstance(text := content.get("text"), str):
        return text
    try:
        return base64.b64decode(content["blob"]).decode()
    except (KeyError, TypeError, ValueError) as error:
        raise ToolError(f"{uri} has neither text nor a blob of UTF-8. Tell the server's author.") from error
