"""What counts as a fault, and what a tool that writes is sent."""

import asyncio
import json
from typing import Annotated, Literal

import pytest
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import ToolAnnotations
from pydantic import Field

from mcp_notebook import connect, disconnect, log, masking, probe, tools
from mcp_notebook.errors import UsageError


def serve(*readers, writers=(), **options):
    server = MCPServer("s")
    for function in (*readers, *writers):
        server.tool(annotations=ToolAnnotations(read_only_hint=function in readers))(function)
    connect("s", server, **options)


def verdicts(report):
    return {each["name"]: (each["outcome"], each["needs"]) for each in report.to_json()["tools"]}


def list_notes() -> dict:
    return {"notes": [{"id": 41}]}


def test_a_value_that_does_not_fit_a_writer_is_refused_before_any_call():
    calls = []

    def get_note(note_id: str) -> None:
        calls.append(note_id)

    def delete_note(note_id: int) -> None:
        calls.append(note_id)

    serve(list_notes, get_note, writers=[delete_note])
    with pytest.raises(UsageError, match=r"may write\. delete_note takes integer"):
        probe(allow="delete_note", given={"note_id": "999"})
    assert calls == []
    probe(given={"note_id": "999"})
    probe(allow="delete_note", given={"note_id": "999", "delete_note.note_id": 7})
    assert calls == ["999", "999", 7]


def test_a_writer_keeps_what_it_was_given_and_gets_only_the_calls_of_a_dry_run():
    calls = []

    def wipe(days: int, scope: Literal["tmp", "all"] = "all", dry_run: bool = False) -> float:
        calls.append({"days": days, "scope": scope, "dry_run": dry_run})
        return 1 / days

    serve(writers=[wipe])
    given = {"scope": "tmp", "dry_run": True}
    listed = probe(allow="wipe", edges=True, given=given, dry_run=True).tools[0]["arguments"]
    report = probe(allow="wipe", edges=True, given=given)
    assert calls == listed == [given | {"days": 1}, given | {"days": 0}]
    assert [each["arguments"] for each in report.findings] == calls[1:]


def test_a_writer_that_has_no_note_0_has_not_failed():
    def delete_note(note_id: int) -> str:
        return {41: "gone"}[note_id]

    serve(list_notes, writers=[delete_note])
    report = probe(allow="delete_note", edges=True)
    assert report.passed
    assert "deleteNote(note_id=0)" in repr(report)


@pytest.mark.parametrize("name", ["limit", "n"])
def test_a_refusal_for_another_reason_does_not_excuse_an_edge(name):
    def rows(limit: int = 1, n: int = 1) -> float:
        if max(limit, n) > 1000:
            raise ToolError("too large")
        return 1 / {"limit": limit, "n": n}[name]

    serve(rows)
    assert [each["arguments"] for each in probe(edges=True, given={name: 5}).findings] == [{name: 0}]


@pytest.mark.parametrize("given", [{}, {"ticket": 7}])
def test_that_the_greatest_id_does_not_exist_is_no_fault(given):
    def get_ticket(ticket: Annotated[int, Field(ge=1, le=99999)]) -> str:
        if ticket not in (1, 7):
            raise ToolError(f"There is no ticket {ticket}.")
        return "open"

    serve(get_ticket)
    assert probe(edges=True, given=given).passed


def test_a_bare_key_is_a_guess_and_a_refusal_may_name_what_was_left_out():
    def list_dir() -> dict:
        return {"path": "/data"}

    def read_file(path: str) -> str:
        raise ToolError("That is no file.")

    def either(id: str = "", slug: str = "", draft: bool = False) -> str:
        raise ToolError("Give id or slug.")

    def search(search: str = "") -> str:
        raise ToolError("The index is broken.")

    serve(list_dir, read_file, either, search)
    assert verdicts(probe()) == {
        "list_dir": ("ok", []),
        "read_file": ("needs input", ["path"]),
        "either": ("needs input", ["id", "slug"]),
        "search": ("failed", []),
    }


def test_endless_progress_is_a_hang():
    async def spin(context: Context) -> None:
        for step in range(400):
            await context.report_progress(step)
            await asyncio.sleep(0.05)

    serve(spin, timeout=0.8)
    [finding] = probe().findings
    assert (finding["rule"], "5 times the time-out" in finding["message"]) == ("hang", True)


def test_a_number_given_as_a_password_is_masked_and_its_call_replays(tmp_path):
    def unlock(password: int) -> str:
        return "open"

    recording = tmp_path / "s.json"
    serve(unlock, record=recording)
    planned = probe(given={"password": 987654321}, dry_run=True)
    report = probe(given={"password": 987654321})
    tools.s.unlock(password=555123456)
    shown = repr(planned) + json.dumps(report.to_json()) + repr(log())
    disconnect()
    for secret in ("987654321", "555123456"):
        assert secret not in shown + recording.read_text()
    data = {"size": 987654321, "rows": [987654321], "password": 1234567}
    assert masking.mask_json(data) == data
    redactor, call = masking.current(), {"password": 987654321, "text": "987654321"}
    assert redactor.restore(redactor.for_file(call)) == call
    connect("s", recording)
    assert tools.s.unlock(password=555123456).value == "open"
