"""Where a live server is: behind a command, at a URL, or in this process."""

import os
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from mcp_notebook import masking
from mcp_notebook.errors import UsageError
from mcp_notebook.text.doors import option

LARGEST_MESSAGE = 128_000_000

Protocol: TypeAlias = Literal["auto", "legacy", "modern"]
HttpTransport: TypeAlias = Literal["auto", "http", "sse"]
SignIn: TypeAlias = Literal["auto", "browser", "paste", "client-credentials", "off"]

_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")


@dataclass(frozen=True, repr=False)
class Command:
    argv: tuple[str, ...]
    env: Mapping[str, str] = field(default_factory=dict)
    cwd: str | None = None
    container: str | None = None

    def __post_init__(self) -> None:
        for name, value in self.env.items():
            # As in `env={"ACCESS": os.environ["ACCESS"]}`, which is as good as `--env ACCESS`.
            is_from_environment = value in os.environ.values()
            (masking.note_variable if is_from_environment else masking.note_value)(name, value)
        masking.note_words(self.argv)
        if not self.argv or not self.argv[0]:
            raise UsageError("The command is empty. Name the program that starts the server.")
        if bad := [name for name in self.env if not name or "=" in name]:
            raise UsageError(f"{bad[0]!r} cannot be the name of a variable.")
        if any("\0" in text for text in (*self.argv, *self.env, *self.env.values())):
            raise UsageError("A command and its variables cannot hold a NUL character.")


@dataclass(frozen=True, repr=False)
class Url:
    url: str
    headers: Mapping[str, str] = field(default_factory=dict)
    transport: HttpTransport = "auto"
    oauth: SignIn = "auto"
    keep_tokens: bool = False
    client_id: str | None = None
    """Of an OAuth client that was registered beforehand."""
    client_secret: str | None = None
    client_metadata_url: str | None = None
    scopes: tuple[str, ...] = ()
    """What to ask for at sign-in, in place of what the server suggests."""
    redirect_uri: str | None = None
    """Where the browser is sent back to. A registered client often has a fixed one."""
    assume_pkce: bool = False
    """Whether to sign in at a provider that does not advertise PKCE."""
    ignore_issuer: bool = False
    """Whether to sign in at a provider whose metadata names another issuer."""
    ca_file: str | None = None
    fresh_headers: Callable[[], Mapping[str, object]] | None = None
    """Asked for more headers at each request."""

    def __post_init__(self) -> None:
        masking.add_secret(self.client_secret or "", "client secret")
        masking.note_value("", self.url)
        check_headers(self.headers)
        if not re.fullmatch(r"https?://[^\s/]+\S*", self.url, re.IGNORECASE):
            raise UsageError(f"{self.url} is not an http:// or https:// address.")
        self._check_oauth_client()

    def _check_oauth_client(self) -> None:
        if self.client_secret and not self.client_id:
            raise UsageError(f"A client secret needs its {option('client_id')}.")
        if self.oauth == "client-credentials" and not self.client_secret:
            needed = f"{option('client_id')} and {option('client_secret')}"
            raise UsageError(f"{option('oauth', 'client-credentials')} needs {needed}.")
        if self.client_metadata_url and not re.fullmatch(r"https://[^\s/]+/\S+", self.client_metadata_url):
            raise UsageError(
                f"{self.client_metadata_url} cannot be a client's metadata URL, which is an https:// "
                "address with a path, such as https://example.com/client.json."
            )


def check_headers(headers: Mapping[str, str]) -> None:
    """Their secrets are masked from now on."""
    for name, value in headers.items():
        masking.note_value(name, value)
    for name, value in headers.items():
        if not _HEADER_NAME.fullmatch(name):
            raise UsageError(f'{name!r} cannot be the name of a header. Write "Name: value".')
        if not (value.isascii() and value.isprintable()):
            raise UsageError(f"The header {name} holds a line break or a non-ASCII character.")


@dataclass(frozen=True, repr=False)
class InProcess:
    """A server in this process. `serve` is given its end of a pair of message streams."""

    kind: str
    serve: Callable[[Any, Any], Awaitable[None]]


LiveTarget: TypeAlias = Command | Url | InProcess
