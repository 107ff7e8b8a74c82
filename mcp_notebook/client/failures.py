"""What was seen when a request failed. `diagnosis.py` decides what each of these means."""

from collections.abc import Mapping
from dataclasses import dataclass

from mcp_notebook.text.values import Json, brief

METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602


class Failure(Exception):
    """The base class of these failures."""


class NotSent(Failure):
    """The connection had ended before the request was written to it."""


class Unreachable(Failure):
    """No connection to the URL could be made. The library's error is the cause."""

    def __init__(self, proxy: str | None) -> None:
        self.proxy = proxy


class UnreadableCertificates(Unreachable):
    def __init__(self, file: str) -> None:
        super().__init__(proxy=None)
        self.file = file


class Broken(Failure):
    """The process or the connection ended after the request was written."""


class Unusable(Failure):
    """An answer that we can do nothing with. The text follows the server's name in a sentence."""


class NoEventStream(Unusable):
    """A URL gave something else when it was asked for one."""


class WebPage(Failure):
    """HTML came in place of an answer. The text is what the page says."""


@dataclass(eq=False)
class ErrorAnswer(Failure):
    """A JSON-RPC error."""

    code: Json
    message: str
    data: Json = None

    @classmethod
    def read(cls, error: Json) -> "ErrorAnswer":
        """Some servers send just a text, or leave out the code or the message."""
        fields = error if isinstance(error, dict) else {"message": error}
        message = fields.get("message")
        text = message if isinstance(message, str) and message else brief(error, 500)
        return cls(fields.get("code"), text, fields.get("data"))

    def __str__(self) -> str:
        return self.message


@dataclass(eq=False)
class HttpRefusal(Failure):
    """An HTTP status other than 2xx."""

    status: int
    headers: Mapping[str, str]
    text: str
    """What the body says."""
    error: ErrorAnswer | None = None
    is_addressed: bool = False
    """Whether that error bears the request's id, which shows that the MCP server itself read it."""
    had_session: bool = False
    proxy: str | None = None

    def __str__(self) -> str:
        return f"HTTP {self.status} {self.text}".strip()


def error_in(failure: Failure) -> ErrorAnswer | None:
    """The JSON-RPC error, whether or not it came under an HTTP status."""
    return failure if isinstance(failure, ErrorAnswer) else getattr(failure, "error", None)


@dataclass(eq=False)
class SignInFailed(Failure):
    reason: str
    refusal: HttpRefusal | None = None
    """What made us sign in."""
    is_transient: bool = False

    def __str__(self) -> str:
        return self.reason
