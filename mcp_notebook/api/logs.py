"""The call history and the servers' own output, to look at and as data."""

import json
import secrets
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, overload

from mcp_notebook.catalog.selection import server_identifiers
from mcp_notebook.display import html
from mcp_notebook.display.code import python_call, typescript_call
from mcp_notebook.display.html import View, code_block, details, joined, prose_block, remark
from mcp_notebook.display.report import Report
from mcp_notebook.errors import UsageError
from mcp_notebook.masking import mask, printable
from mcp_notebook.results.dataframe import data_frame
from mcp_notebook.session.history import Call
from mcp_notebook.session.result import Result
from mcp_notebook.session.session import Session
from mcp_notebook.text.doors import by_door, option
from mcp_notebook.text.values import JsonObject, brief

_COLUMNS = ["number", "started", "server", "tool", "arguments", "outcome", "seconds", "error", "kind"]
# Every kernel numbers its calls from 1, so a line that is there to be copied also says whose call it means.
_THIS_KERNEL = secrets.token_hex(3)


class Log(Report):
    """A list of calls, each a dict. It has passed if there is one, and each succeeded."""

    def __init__(self, session: Session, names: Sequence[str], *, last: int, with_messages: bool) -> None:
        calls = session.history.calls(with_running=True)
        past = {call.server for call in calls}
        wanted = {
            name if isinstance(name, str) and name in past else session.find(name).name for name in names
        }
        self._calls = [call for call in calls if not wanted or call.server in wanted]
        self._servers = {name: s for name, s in session.servers.items() if not wanted or name in wanted}
        self._identifiers = server_identifiers(session.catalogs)
        self._properties = session.settings.properties
        self._history = session.history
        self.judged = bool(self._calls)
        self.passed = self.judged and all(call.outcome == "ok" for call in self._calls)
        self._last = last
        self._with_messages = with_messages

    def __len__(self) -> int:
        return len(self._calls)

    def __bool__(self) -> bool:
        """As for any list."""
        return bool(self._calls)

    @overload
    def __getitem__(self, index: int) -> JsonObject: ...
    @overload
    def __getitem__(self, index: slice) -> list[JsonObject]: ...
    def __getitem__(self, index: int | slice) -> object:
        if isinstance(index, slice):
            return [self[at] for at in range(len(self))[index]]
        call = self._calls[index]
        made = {"tool": _name(call), "seconds": _seconds(call), "error": call.error and printable(call.error)}
        return {column: made[column] if column in made else getattr(call, column) for column in _COLUMNS}

    def __iter__(self) -> Iterator[JsonObject]:
        return (self[index] for index in range(len(self)))

    def to_frame(self) -> Any:
        return data_frame(list(self), _COLUMNS)

    def to_json(self) -> JsonObject:
        return {"calls": [call | {"started": call["started"].isoformat()} for call in self]}

    def result(self, number: int | str) -> Result:
        """What a call returned, without making it again. Takes `12`, or `"12@3fa9c1"` as the log shows it."""
        number, _, kernel = str(number).partition("@")
        if kernel and kernel != _THIS_KERNEL:
            raise UsageError(f"Call {number} was made in another kernel, and is gone. Make the call again.")
        call = self._history.find(int(number)) if number.isdecimal() else None
        if call is None:
            raise UsageError(f"The log has no call {number}. It keeps only this kernel's newest calls.")
        if (result := call.result()) is None:
            raise UsageError(f"Call {number} has no result. Its outcome is: {call.error or call.outcome}")
        return result

    def _view(self) -> View:
        shown = self._calls[-self._last :]
        views = [self._call_view(call) for call in shown] or [remark("No calls have been made.")]
        if len(shown) < len(self):
            views.insert(
                0, remark(f"The last {len(shown)} of {len(self)} calls. {option('last')} shows more.")
            )
        for name, server in self._servers.items():
            if lines := server.connection.log.lines[-100:]:
                block = prose_block("\n".join(f"[{line.stream}] {line.text}" for line in lines))
                title = f"Output of {name}"
                views.append(View(details(html.escape(title), block.html), f"\n{title}:\n{block.text}"))
        return joined(views)

    def _call_view(self, call: Call) -> View:
        what = f"{call.server}{'.' if call.kind == 'tool' else f' {call.kind} '}{_name(call)}"
        what += "" if call.kind == "resource" else f"({brief(call.arguments, 100)})"
        how = f"{call.outcome}, {_seconds(call) * 1000:,.0f} ms"
        exchange = "\n".join(f"{'→' if m.is_outgoing else '←'} {m.text}" for m in list(call.messages))
        parts = [prose_block(call.error, 2_000)] if call.error else []
        parts += self._as_code(call)
        if call.has_result:
            parts += [remark("Its result"), _code(result_code(call.number))]
        parts += [remark("Protocol messages"), prose_block(exchange, 8_000)] if exchange else []
        summary = f"{call.number}. {html.code(what)} {html.escape(how)}"
        body = f'<div style="margin-left:1.2em">{joined(parts).html}</div>'
        text = f"{call.number}. {what}  {how}"
        if self._with_messages:
            text += "\n" + joined(parts).text
        return View(details(summary, body, is_open=self._with_messages), text)

    def _as_code(self, call: Call) -> list[View]:
        server = self._servers.get(call.server)
        if server is None:
            return []
        if call.kind != "tool":
            return [remark("As Python"), _code(_fetching_code(call))]
        if call.name not in server.catalog.tools:
            return []
        place = (self._identifiers[call.server], server.catalog, server.catalog.tools[call.name])
        arguments = json.loads(call.arguments_text)
        return [
            remark("As Python"),
            _code(python_call(*place, arguments, parse=call.parse, failed=call.failed)),
            remark("As TypeScript"),
            _code(typescript_call(*place, arguments, self._properties), "typescript"),
        ]


def log(session: Session, *servers: str, last: int = 20, messages: bool = False) -> Log:
    """The calls of these servers, or of all. It shows the `last` of them, unfolded with `messages`."""
    return Log(session, servers, last=max(last, 1), with_messages=messages)


def result_code(number: int) -> str:
    """The line that gets a logged call's result."""
    call = f"{number}@{_THIS_KERNEL}"
    return by_door(f'result = mcp_notebook.log().result("{call}")', f"result = %mcp_log --result {call}")


def _name(call: Call) -> str:
    """A resource's URI may hold a secret."""
    return mask(call.name) if call.kind == "resource" else call.name


def _seconds(call: Call) -> float:
    return (datetime.now(UTC) - call.started).total_seconds() if call.outcome == "running" else call.seconds


def _code(source: str, language: str = "python") -> View:
    """Never shortened, since it is there to be pasted."""
    return code_block(source, language, limit=len(source))


def _fetching_code(call: Call) -> str:
    is_resource = call.kind == "resource"
    fetch = (
        f"resources.read({_name(call)!r})"
        if is_resource
        else f"prompts.get({call.name!r}, {call.arguments!r})"
    )
    return f"from mcp_notebook import servers\nservers[{call.server!r}].{fetch}"
