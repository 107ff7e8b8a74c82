"""What a check finds, and what a rule is made of."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic, Literal, NamedTuple, TypeAlias, TypeVar

Severity: TypeAlias = Literal["error", "warning"]
Checked = TypeVar("Checked")


@dataclass(frozen=True, slots=True)
class Finding:
    tool: str | None
    """`None` for a finding about all the tools together."""
    pointer: str
    """Into the tool's definition, as in `/inputSchema/properties/title`."""
    rule: str
    severity: Severity
    provider: str | None
    """`None` for what hurts any model or client."""
    message: str
    fix: str


class Flag(NamedTuple):
    """A finding as a rule yields it, before the tool and the severity are added."""

    pointer: str
    message: str
    fix: str


class Rule(NamedTuple, Generic[Checked]):
    find: Callable[[Checked], Iterator[Flag]]
    severity: Severity = "error"
