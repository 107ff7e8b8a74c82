"""The demo's types, chosen to show most of what a schema can say."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

Priority = Literal["low", "normal", "high"]
State = Literal["open", "closed"]
IssueNumber = Annotated[int, Field(description="The issue's number.", ge=1, examples=[1])]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Milestone(_Strict):
    """A release that issues are planned for."""

    title: str = Field(examples=["v1.0"])
    due_on: str | None = Field(None, description="A date, such as 2027-03-01.")


class Issue(_Strict):
    """A bug report or a request."""

    number: int
    title: str
    body: str | None
    state: State
    priority: Priority
    labels: list[str]
    assignee: str | None
    milestone: Milestone | None
    comment_count: int


class IssueList(_Strict):
    issues: list[Issue]
    total_count: int


class Fixed(_Strict):
    """The fault is gone."""

    kind: Literal["fixed"]
    commit: str = Field(pattern="^[0-9a-f]{7,40}$", examples=["1a2b3c4"])


class Duplicate(_Strict):
    """Another issue covers it."""

    kind: Literal["duplicate"]
    duplicate_of: IssueNumber


class Comment(_Strict):
    """A comment, and the replies to it."""

    body: str
    replies: list[Comment]


class Thread(_Strict):
    issue_number: int
    comments: list[Comment]
