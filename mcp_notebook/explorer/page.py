"""The explorer in one HTML file, which needs no kernel and no network."""

import base64
import gzip
import hashlib
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain

from mcp_notebook.catalog.selection import Selection
from mcp_notebook.client.request_context import Progress
from mcp_notebook.display.html import escape
from mcp_notebook.display.tools import tool_list
from mcp_notebook.errors import McpNotebookError
from mcp_notebook.explorer.browsing import Browsing, bare_opening
from mcp_notebook.explorer.panes import PANES
from mcp_notebook.explorer.protocol import OfferKind, ServerEntry, State
from mcp_notebook.explorer.resources import Offers
from mcp_notebook.explorer.run import explained
from mcp_notebook.explorer.subjects import Fixed, Subject
from mcp_notebook.installation import BUNDLED
from mcp_notebook.masking import well_formed
from mcp_notebook.schema.properties import Properties
from mcp_notebook.session.session import Session
from mcp_notebook.targets.bulk_cache import BulkTypeCache
from mcp_notebook.text.values import Json, JsonObject, strict_json

_TOOLS_PER_UPDATE = 20
_PAGE = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'">
<title>{title}</title>
<style>{style}</style>
<body class="mcpn-page">
<header><h1>{title}</h1></header>
<main><noscript>{listing}</noscript></main>
<script type="application/gzip" id="opening">{opening}</script>
<script type="module">{script}</script>
</html>
"""


def explorer_page(
    session: Session, subject: Subject, selections: Sequence[Selection], properties: Properties
) -> str:
    """`selections` are the subject's, with the result types that the page is to show."""
    browsing = Browsing(BulkTypeCache(selections), Fixed(selections))
    servers = browsing.servers()
    for server, selection in zip(servers, selections, strict=True):
        server["offers"] = subject.offers(selection)
    opening = bare_opening(State(servers=servers, runs=[], edits=None), properties, infer=False)
    offers = [
        ["offers", server["name"], kind, _listed(session, server["name"], kind)]
        for server in servers
        for kind in server["offers"]
    ]
    with closing(session.console.progress_bar("Writing the explorer")) as bar:
        packed = _packed(chain([opening], offers, _parts(browsing, servers, bar.update)))
    script = (BUNDLED / "page.js").read_text(encoding="utf-8")
    return _PAGE.format(
        title=escape(f"Tools of {', '.join(server['name'] for server in servers)}"),
        style=(BUNDLED / "explorer.css").read_text(encoding="utf-8"),
        listing=tool_list(selections, limit=None).html,
        opening=packed,
        script=script,
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _listed(session: Session, server: str, kind: OfferKind) -> JsonObject:
    """A list that cannot be had does not cost the user the rest of the page."""
    try:
        return {"value": session.wait(lambda _: Offers(session).offers(server, kind))}
    except McpNotebookError as error:
        problem = f"The {kind}s of {server} could not be listed. {explained(error)}"
        session.console.tell(problem)
        return {"problem": problem}


def _parts(
    browsing: Browsing, servers: Sequence[ServerEntry], report: Callable[[Progress], None]
) -> Iterator[Json]:
    """Each tool's detail and each server's exports, as `page.tsx` reads them."""
    done, total = 0, sum(server["count"] for server in servers)
    for server in servers:
        name = server["name"]
        for tool in server["tools"]:
            if done % _TOOLS_PER_UPDATE == 0:
                report(Progress(done, total, f"{done:,} of {total:,} tools"))
            yield ["detail", browsing.detail(name, tool["name"], False, PANES, with_checks=True)]
            done += 1
        for pane in PANES:
            report(Progress(done, total, f"the downloads of {name}"))
            yield ["export", name, pane, browsing.export(name, pane, infer=False)]


def _packed(values: Iterable[Json]) -> str:
    """JSON lines, gzipped and in base64. Each is compressed as it comes, so none is kept."""
    packed = io.BytesIO()
    with gzip.GzipFile(fileobj=packed, mode="wb", compresslevel=6, mtime=0) as lines:
        for value in values:
            text = strict_json(value, ensure_ascii=False, separators=(",", ":"), check_circular=False)
            lines.write(f"{well_formed(text)}\n".encode())
    return base64.b64encode(packed.getbuffer()).decode()
