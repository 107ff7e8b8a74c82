"""What a refusal means: a fault of the tool, or a value that the probe lacks."""

import re

from mcp_notebook.probing.records import Attempt, ToolRecord
from mcp_notebook.text.values import canonical


def judge(record: ToolRecord) -> None:
    """A refusal is a finding only if no call succeeded, nothing was guessed, and it asks for nothing more."""
    record.findings = [each for each in record.attempts if each.rule not in (None, "error")]
    record.note, record.needs, record.is_stuck = "", [], False
    if record.findings or record.results:
        return
    if any(each.was_asked for each in record.attempts):
        record.note, record.is_stuck = "It asked a question, which was declined.", True
    elif sure := [each for each in record.attempts if not (each.plan.guessed or _asked_for(record, each))]:
        record.findings = sure[:1]
    else:
        best = min(record.attempts, key=lambda each: len(each.plan.guessed))
        values, guessed = best.plan.arguments, best.plan.guessed
        blamed = [name for name in guessed if _mentions(best.message, name, str(values[name]))]
        needs = blamed + _asked_for(record, best) or guessed
        record.note, record.needs, record.is_stuck = best.message, needs, True


def _asked_for(record: ToolRecord, refused: Attempt) -> list[str]:
    """The parameters that were left out, and that the refusal names, as in "give id or slug"."""
    said = refused.message.removeprefix(f"Error executing tool {record.tool.name}")  # the Python SDK's words
    left_out = (name for name in record.tool.arguments.names if name not in refused.plan.choices)
    return [name for name in left_out if _mentions(said, name)]


def _mentions(message: str, *words: str) -> bool:
    return any(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", message, re.IGNORECASE) for word in words)


def is_same_refusal(edge: Attempt, control: Attempt) -> bool:
    """Whether they differ only in their values, as "no issue 0" and "no issue 987654" do."""
    values = [each.plan.arguments[str(edge.plan.edge)] for each in (edge, control)]
    quoted = set(re.findall(r"\w+", f"{values} {canonical(values)}"))
    one, other = ([w for w in re.findall(r"\w+", a.message) if w not in quoted] for a in (edge, control))
    return control.rule == "error" and one == other
