"""What the browser is told of an app, besides its state. A test holds `frontend/apps/protocol.ts` to it."""

from typing import Literal, TypeAlias

from typing_extensions import TypedDict

Verdict: TypeAlias = Literal["once", "always", "refuse"]


class AppPage(TypedDict):
    html: str
    policy: str
    """The Content Security Policy."""


class HostContext(TypedDict):
    """What only the browser knows, under the specification's names."""

    theme: Literal["light", "dark"]
    styles: dict[str, dict[str, str]]
    containerDimensions: dict[str, float]
    locale: str
    timeZone: str


class Exchanged(TypedDict):
    number: int
    isFromApp: bool
    title: str
    text: str
