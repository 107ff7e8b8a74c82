"""`servers["github"]`: a server's state and identity, its resources and its prompts."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from mcp_notebook.catalog.selection import nothing_connected
from mcp_notebook.client.request_context import RequestContext
from mcp_notebook.display.html import View, joined, remark, table
from mcp_notebook.errors import SchemaIssue, UsageError
from mcp_notebook.masking import mask_json, shorten
from mcp_notebook.session.result import Result
from mcp_notebook.session.server import Server
from mcp_notebook.session.session import Session
from mcp_notebook.session.skills import listed_skills, read_skill
from mcp_notebook.session.subscriptions import Subscription
from mcp_notebook.session.tasks import Task, picked_up
from mcp_notebook.text.callbacks import refuse_async
from mcp_notebook.text.values import JsonObject

if TYPE_CHECKING:
    from mcp_notebook.api.diffs import Diff

MOST_PROBLEMS_SHOWN = 10


class Entry(JsonObject):
    """A listed resource, template or prompt. It holds what the server sent, and shows it masked."""

    def __repr__(self) -> str:
        return repr(mask_json(dict(self)))

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.pretty(mask_json(dict(self)))


def _entries(session: Session, server: Server, kind: str) -> list[JsonObject]:
    return list(map(Entry, session.wait(partial(server.listing, kind), f"Listing {server.name}")))


class Resources:
    def __init__(self, session: Session, server: Server) -> None:
        self._session = session
        self._server = server

    def templates(self) -> list[JsonObject]:
        """Each resource template, with its `uriTemplate`."""
        return _entries(self._session, self._server, "resourceTemplates")

    def list(self) -> list[JsonObject]:
        """Each resource, with its `uri` and `name`."""
        return _entries(self._session, self._server, "resources")

    def read(self, uri: str, /, **variables: Any) -> Result:
        """Read a resource, or fill in a template: `read("demo://issues/{number}", number=1)`."""
        return self._session.wait(lambda handler: self._server.read_resource(uri, variables, handler), uri)

    def subscribe(self, uri: str, on_update: Callable[[str], object], /) -> Subscription:
        """Call `on_update(uri)`, on a thread, each time that the server says the resource has changed."""
        if not callable(on_update):
            raise UsageError(f"subscribe takes a function of the URI, not {on_update!r}.")
        refuse_async(on_update, "The function of subscribe")
        subscription = Subscription(self._session, self._server, uri, on_update)
        self._session.wait(subscription.start)
        return subscription

    def complete(self, template: str, variable: str, typed: str = "", /, **others: Any) -> Sequence[str]:
        """The values that the server suggests for a template's variable, given its start."""
        ask = partial(self._server.complete, "resource", template, variable, typed, others)
        return self._session.wait(ask)

    def __repr__(self) -> str:
        return (
            f"<the resources of {self._server.name}: .list(), .templates(), .read(uri), .subscribe(uri, fn)>"
        )


class Prompts:
    def __init__(self, session: Session, server: Server) -> None:
        self._session = session
        self._server = server

    def list(self) -> list[JsonObject]:
        """Each prompt, with its `name` and `arguments`."""
        return _entries(self._session, self._server, "prompts")

    def get(self, name: str, arguments: Mapping[str, Any] | None = None, /, **named: Any) -> Result:
        """Fill in a prompt. `.text` is its text, and `.raw["messages"]` has the roles too."""
        given = {**(arguments or {}), **named}
        return self._session.wait(lambda handler: self._server.get_prompt(name, given, handler), name)

    def complete(self, name: str, argument: str, typed: str = "", /, **others: Any) -> Sequence[str]:
        """The values that the server suggests for a prompt's argument, given its start."""
        return self._session.wait(partial(self._server.complete, "prompt", name, argument, typed, others))

    def __repr__(self) -> str:
        return f"<the prompts of {self._server.name}: .list(), .get(name, …)>"


class Skills:
    def __init__(self, session: Session, server: Server) -> None:
        self._session = session
        self._server = server

    def list(self) -> list[JsonObject]:
        """Each skill, with its `name`, `description`, `uri` and files. None of those is fetched."""
        return list(map(Entry, self._session.wait(partial(listed_skills, self._server))))

    def read(self, name: str, path: str = "SKILL.md") -> Result:
        """A skill's instructions, or another of its files. One that does not match its digest is refused."""
        return self._session.wait(partial(read_skill, self._server, name, path))

    def __repr__(self) -> str:
        return f"<the skills of {self._server.name}: .list(), .read(name)>"


class ServerProxy:
    def __init__(self, session: Session, server: Server) -> None:
        self._session = session
        self._server = server
        self.name = server.name
        self.resources = Resources(session, server)
        self.prompts = Prompts(session, server)
        self.skills = Skills(session, server)

    @property
    def state(self) -> str:
        """`connected`; `lost`, until the next call reconnects; or `disconnected`."""
        return self._server.connection.state

    @property
    def info(self) -> JsonObject:
        """The server's own `name`, `version`, `protocol`, `instructions` and `capabilities`."""
        return dict(mask_json(self._server.connection.info))

    @property
    def problems(self) -> list[SchemaIssue]:
        """What is wrong with any of its tools."""
        return list(self._server.catalog.problems)

    @property
    def stderr(self) -> str:
        """The last lines that its process wrote to stderr."""
        return self._server.connection.log.text("stderr")

    def task(self, id: str) -> Task:
        """A task that was started earlier, perhaps by another kernel, if the server has kept it."""
        return picked_up(self._session, self._server, str(id))

    def sign_out(self) -> None:
        """Forget its OAuth tokens, on disk too. The next call signs in again."""
        context = RequestContext(self._server.settings.timeout)
        self._session.wait(lambda _: self._server.connection.sign_out(context))

    def reload(self) -> "Diff":
        """Start it afresh with the same settings, and return what changed."""
        from mcp_notebook.api.diffs import reload  # late, so that the extension loads quickly

        return reload(self._session, self._server)

    def __repr__(self) -> str:
        return repr(status_view([self._server]))

    def _repr_html_(self) -> str:
        return status_view([self._server])._repr_html_()


class Servers(Mapping[str, ServerProxy]):
    """The connected servers, by their given or camelCase names."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def __getitem__(self, name: str) -> ServerProxy:
        return ServerProxy(self._session, self._session.find(name))

    def __iter__(self) -> Iterator[str]:
        return iter(self._session.servers)

    def __len__(self) -> int:
        return len(self._session.servers)

    def __repr__(self) -> str:
        return repr(status_view(list(self._session.servers.values())))

    def _repr_html_(self) -> str:
        return status_view(list(self._session.servers.values()))._repr_html_()


def identity(server: Server) -> str:
    info = server.connection.info
    return shorten(" ".join(str(info[key]) for key in ("name", "version") if info.get(key)), 80)


def problem_lines(server: Server) -> list[str]:
    lines = [f"Problem in {server.name}: {problem}" for problem in server.catalog.problems]
    lines += [f"In {server.name}, {notice}" for notice in server.catalog.notices]
    hidden = len(lines) - MOST_PROBLEMS_SHOWN
    more = [f"… and {hidden} more. servers[{server.name!r}].problems has them all."] if hidden > 0 else []
    return lines[:MOST_PROBLEMS_SHOWN] + more


def status_view(servers: Sequence[Server]) -> View:
    if not servers:
        return remark(nothing_connected())
    rows = [
        (
            server.name,
            server.connection.state,
            str(len(server.catalog.tools)),
            server.connection.transport,
            str(server.connection.info.get("protocol") or ""),
            identity(server),
        )
        for server in servers
    ]
    problems = [remark(line) for server in servers for line in problem_lines(server)]
    return joined([table(("Server", "State", "Tools", "Over", "Protocol", "It says it is"), rows), *problems])
