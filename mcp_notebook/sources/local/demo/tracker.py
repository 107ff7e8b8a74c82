"""The demo's tools. Their annotations and docstrings are what a user sees as schemas."""

import asyncio
import base64
from collections import Counter
from typing import Annotated

from pydantic import Field

from mcp_notebook.results.reply import Reply, text_block
from mcp_notebook.sources.local.demo.chart import bar_chart
from mcp_notebook.sources.local.demo.models import (
    Comment,
    Duplicate,
    Fixed,
    Issue,
    IssueList,
    IssueNumber,
    Milestone,
    Priority,
    State,
    Thread,
)
from mcp_notebook.sources.local.toolbox import ToolFailure, report_progress

Title = Annotated[str, Field(min_length=1, max_length=200, examples=["Crash on save"])]


class Tracker:
    def __init__(self) -> None:
        self.issues: list[Issue] = []
        self._threads: dict[int, list[Comment]] = {}
        self.create_issue("Search ignores accents", labels=["bug"], priority="high")
        self.create_issue(
            "Add a dark theme", labels=["feature", "ui"], milestone=Milestone(title="v1.0", due_on=None)
        )
        self.create_issue("Buttons overlap on small screens", labels=["bug", "ui"], priority="low")
        reply = Comment(body="Yes, and naïve too.", replies=[])
        self._threads[1] = [Comment(body="Does it miss café?", replies=[reply])]
        self.issues[0].comment_count = 2

    def create_issue(
        self,
        title: Title,
        body: str | None = None,
        labels: Annotated[list[str], Field(examples=[["bug", "ui"]])] = [],  # noqa: B006
        priority: Priority = "normal",
        assignee: str | None = None,
        milestone: Milestone | None = None,
    ) -> Issue:
        """Open an issue in the demo tracker, which lives in memory and is not GitHub.

        Args:
            title: What is wrong, in one line.
            body: The details, in Markdown.
            labels: Words to find it by.
            priority: How soon it matters.
            assignee: Who is to work on it.
            milestone: The release that it is planned for.
        """
        issue = Issue(
            number=len(self.issues) + 1,
            title=title,
            body=body,
            state="open",
            priority=priority,
            labels=labels,
            assignee=assignee,
            milestone=milestone,
            comment_count=0,
        )
        self.issues.append(issue)
        return issue

    def get_issue(self, issue_number: IssueNumber) -> Issue:
        """Read one issue. A number that no issue has makes this tool fail."""
        if issue_number > len(self.issues):
            raise ToolFailure(f"There is no issue {issue_number}. The last one is {len(self.issues)}.")
        return self.issues[issue_number - 1]

    def list_issues(
        self,
        state: State | None = None,
        label: str | None = None,
        per_page: Annotated[int, Field(ge=1, le=100)] = 30,
    ) -> IssueList:
        """List the issues, oldest first.

        Args:
            state: Only open or only closed ones.
            label: Only those with this label.
            per_page: The most to return.
        """
        found = [i for i in self.issues if state in (None, i.state) and label in (None, *i.labels)]
        return IssueList(issues=found[:per_page], total_count=len(found))

    def close_issue(self, issue_number: IssueNumber, resolution: Fixed | Duplicate) -> Issue:
        """Close an issue, as fixed or as a duplicate.

        Args:
            resolution: Why it is closed. `kind` tells the two choices apart.
        """
        issue = self.get_issue(issue_number)
        if isinstance(resolution, Duplicate):
            self.get_issue(resolution.duplicate_of)
        issue.state = "closed"
        return issue

    def get_comments(self, issue_number: IssueNumber) -> Thread:
        """Read an issue's comments, each with its replies to any depth."""
        issue = self.get_issue(issue_number)
        return Thread(issue_number=issue.number, comments=self._threads.get(issue.number, []))

    def chart_labels(self) -> Reply:
        """Draw how many issues have each label. The result is an image, and has no schema."""
        counts = Counter(label for issue in self.issues for label in issue.labels).most_common(12)
        picture = base64.b64encode(bar_chart([count for _, count in counts])).decode()
        legend = text_block(", ".join(f"{label}: {count}" for label, count in counts))
        return Reply({"content": [{"type": "image", "mimeType": "image/png", "data": picture}, legend]})

    async def rebuild_index(self, seconds: Annotated[float, Field(ge=0, le=30)] = 1) -> Reply:
        """Pretend to rebuild the search index, reporting progress on the way.

        Args:
            seconds: How long to take.
        """
        steps = 10
        for step in range(1, steps + 1):
            await asyncio.sleep(seconds / steps)
            await report_progress(step, steps, f"Part {step} of {steps}")
        return Reply({"content": [text_block(f"Indexed {len(self.issues)} issues.")]})
