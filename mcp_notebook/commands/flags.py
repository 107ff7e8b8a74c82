"""The flags that several commands have."""

from pathlib import Path
from typing import Any, get_args

from mcp_notebook.client.addresses import HttpTransport, Protocol, SignIn
from mcp_notebook.commands.command import Flag
from mcp_notebook.gateway.permissions import GRANTS
from mcp_notebook.targets.table import FORMS, LANGUAGES


def switch(*names: str, help: str) -> Flag:
    return Flag(*names, action="store_true", help=help)


def repeated(*names: str, metavar: str, help: str, **settings: Any) -> Flag:
    return Flag(*names, action="append", metavar=metavar, help=help, **settings)


OUTPUT = Flag("-o", "--output", metavar="FILE", type=Path, help="write to a file", is_doors=True)
FORMAT = Flag(
    "--format", dest="report_format", choices=("text", "json"), help="json has everything", is_doors=True
)
BIND = Flag("-o", "--output", dest="variable", metavar="NAME", help="bind it to a variable", is_doors=True)
INFER = switch("--infer", help="infer missing result types from the results so far")
INFER_FROM = Flag("--infer-from", metavar="FILE", help="infer missing result types from a snapshot's calls")
PROPERTIES = Flag("--properties", choices=("camel", "wire"), help="how TypeScript names properties (camel)")

TARGETS = [
    Flag(
        "--language", choices=list(LANGUAGES), help="what to write (as the suffix of -o says, or typescript)"
    ),
    *(
        Flag(f"--{form}", dest="form", action="store_const", const=form, help=target.about, exclusive=True)
        for form, target in FORMS.items()
    ),
]

SCRIPT = [
    switch("--check", help="only type-check"),
    INFER,
    INFER_FROM,
    *(
        Flag(f"--allow-{kind}", metavar="LIST", help=f"Deno's --allow-{kind}, alone or with =LIST")
        for kind in GRANTS
    ),
]

CONNECTING = [
    switch("--demo", help="the built-in offline issue tracker"),
    Flag("--config", nargs="?", const="", metavar="FILE", help="the servers in another client's config"),
    repeated("--env", metavar="K[=V]", help="a variable for a command; K alone passes yours on"),
    Flag("--env-file", metavar="FILE", help="variables for a command, from a .env file"),
    Flag("--cwd", metavar="DIR", help="where a command runs"),
    Flag("--container", metavar="NAME", help="run the command in this container, by docker exec -i"),
    repeated("--header", metavar='"K: V"', help="an HTTP header for a URL"),
    Flag("--transport", choices=get_args(HttpTransport), help="auto tries http, then sse"),
    Flag("--oauth", choices=get_args(SignIn), help="how to sign in to a URL"),
    switch("--keep-tokens", help="keep OAuth tokens on disk, for later kernels"),
    Flag("--client-id", metavar="ID", help="sign in as this OAuth client, registered beforehand"),
    Flag("--client-secret", metavar="SECRET", help="that client's secret, as ${VAR}"),
    Flag("--client-metadata-url", metavar="URL", help="sign in as the OAuth client that this page describes"),
    switch("--assume-pkce", help="sign in though the provider does not advertise PKCE"),
    switch("--ignore-issuer", help="sign in though the provider's metadata names another issuer"),
    Flag("--ca-file", metavar="FILE", help="trust this certificate authority too, for this server"),
    repeated("--root", dest="roots", metavar="DIR", help="a folder to offer a server that asks"),
    switch("--apps", help="tell the server that we host MCP Apps, and show them"),
    Flag("--protocol", choices=get_args(Protocol), help="legacy is 2025-11-25 or older"),
    Flag("--timeout", type=float, metavar="SECONDS", help="for connecting, and for each call (60)"),
    repeated("--include", metavar="TOOL", help="only these tools; takes * and commas"),
    repeated("--exclude", metavar="TOOL", help="not these tools"),
    Flag("--record", metavar="FILE", help="write each call to a snapshot; MCP_NOTEBOOK_REPLAY=1 replays it"),
    switch("--resume", help="with --record, make only the calls that it lacks"),
]
"""Of `%mcp_connect`, and of every SOURCE on the command line."""
