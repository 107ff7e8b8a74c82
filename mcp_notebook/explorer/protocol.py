"""What passes between the kernel and the browser. A test holds `frontend/protocol.ts` to these types.

A user's values travel as JSON text, since a browser would round a large number as it parsed the message.
"""

from typing import Literal, TypeAlias

from typing_extensions import TypedDict

from mcp_notebook.display.parameters import ParameterRow
from mcp_notebook.targets.links import Link, Note, Span

OfferKind: TypeAlias = Literal["resource", "prompt", "skill"]


class ToolEntry(TypedDict):
    name: str
    identifier: str
    title: str
    summary: str
    badges: list[str]


class ServerEntry(TypedDict):
    name: str
    version: int
    """Changes whenever its tools do."""
    isConnected: bool
    count: int
    total: int
    """More than `count`, if a selector leaves some of its tools out."""
    tools: list[ToolEntry]
    offers: list[OfferKind]
    instructionsHtml: str
    problems: list[str]


class PaneKind(TypedDict):
    name: str
    title: str
    option: str | None
    """Kinds that share a title share a pane, and the user chooses among them by this."""
    language: str


class File(TypedDict):
    name: str
    text: str


class Pane(TypedDict):
    file: File
    spans: list[Span | None]
    """One for each link."""
    notes: list[Note]
    problem: str | None


class Finding(TypedDict):
    severity: str
    provider: str | None
    pointer: str
    message: str
    fix: str


class Checks(TypedDict):
    tokens: int
    findings: list[Finding]
    """For every provider."""


class Detail(TypedDict):
    server: str
    tool: str
    version: int
    label: str
    title: str
    descriptionHtml: str
    badges: list[str]
    problems: list[str]
    parameters: list[ParameterRow]
    resultFields: list[ParameterRow] | None
    inferredFrom: int | None
    source: str | None
    form: str | None
    links: list[Link]
    panes: dict[str, Pane]
    checks: Checks | None
    """Absent, as some panes are, from the detail that an explorer opens with."""


class Target(TypedDict):
    server: str
    kind: Literal["tool", "resource", "prompt", "skill"]
    name: str


class Offer(TypedDict):
    """A resource, a resource template, a prompt or a skill."""

    name: str
    title: str
    description: str
    mediaType: str
    form: str | None
    isWatched: bool | None
    """`None` if its server announces no changes to it."""


class ValidationIssue(TypedDict):
    path: list[str | int]
    message: str


class Review(TypedDict):
    issues: list[ValidationIssue]
    python: str
    typescript: str
    risk: str | None
    """Why the user is asked first."""


class PastCall(TypedDict):
    number: int
    outcome: str
    summary: str
    arguments: str
    isMasked: bool


class RecordedCalls(TypedDict):
    """What a replayed snapshot can answer."""

    calls: list[PastCall]
    total: int


class Progress(TypedDict):
    done: float
    total: float | None
    text: str


class Question(TypedDict):
    number: int
    server: str
    message: str
    url: str | None
    form: str | None
    defaults: str


class TablePage(TypedDict):
    columns: list[str]
    moreColumns: int
    rows: list[list[str]]
    start: int
    size: int
    total: int
    sortedBy: int | None
    isDescending: bool


class Outcome(TypedDict):
    kind: Literal["done", "failed", "cancelled"]
    seconds: float
    error: str | None
    html: str | None
    table: TablePage | None
    files: list[str]
    """The names of its images, sounds and embedded files."""
    hasData: bool
    """Whether it holds more than those."""
    python: str | None
    """A line that gives this very result."""


class Run(TypedDict):
    """A request to a server. The kernel holds it, so that a reloaded page finds it again."""

    id: str
    revision: int
    target: Target
    arguments: str
    isMasked: bool
    progress: Progress | None
    question: Question | None
    remarks: list[str]
    outcome: Outcome | None


class AppConsent(TypedDict):
    """A call that an app would make, if the user allows it."""

    number: int
    tool: str
    isDestructive: bool
    arguments: str
    others: int
    """How many more wait behind it."""


class AppState(TypedDict):
    id: str
    revision: int
    server: str
    tool: str
    isOpen: bool
    domains: list[str]
    allowed: list[str]
    ignored: list[str]
    consent: AppConsent | None
    runs: list[Run]
    link: str | None
    messagesHtml: list[str]
    contextHtml: str | None
    refusal: str | None
    """Why its latest failed request failed, since an app may not say."""


class Probed(TypedDict):
    html: str
    isRunning: bool


class SyntaxIssue(TypedDict):
    line: int | None
    message: str
    isFatal: bool


class Verdicts(TypedDict):
    schema: list[str]
    typescript: list[str]
    lesson: str | None


class Edits(TypedDict):
    magic: str
    language: Literal["yaml", "typescript"]
    original: str
    text: str
    sample: str
    syntaxIssues: list[SyntaxIssue]


class State(TypedDict):
    servers: list[ServerEntry]
    runs: list[Run]
    edits: Edits | None


class Opening(TypedDict):
    """What shows before the kernel has answered anything."""

    id: str
    release: str
    state: State
    paneKinds: list[PaneKind]
    firstPanes: list[str]
    infer: bool
    details: list[Detail]
    exports: dict[str, dict[str, File]]
    """By server and pane."""


class Request(TypedDict):
    id: str
    method: str
    params: dict[str, object]


class Received(TypedDict):
    kind: Literal["received"]
    id: str


class Answered(TypedDict):
    kind: Literal["answered"]
    id: str
    result: object


class Refused(TypedDict):
    kind: Literal["refused"]
    id: str
    message: str


class Changed(TypedDict):
    kind: Literal["changed"]


class Called(TypedDict):
    kind: Literal["called"]
    tools: list[tuple[str, str]]
    """The server and the name of each tool that has a new result."""


class Ran(TypedDict):
    kind: Literal["ran"]
    run: Run


class AppChanged(TypedDict):
    kind: Literal["app"]
    app: AppState


Message: TypeAlias = Received | Answered | Refused | Changed | Called | Ran | AppChanged
