"""`%%mcp_ask` and `%mcp_eval`, which read the notebook's variables."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mcp_notebook.api import asking, evaluations
from mcp_notebook.commands.words import split_words
from mcp_notebook.errors import UsageError
from mcp_notebook.models.evaluation import Evaluation
from mcp_notebook.models.trial import Trial
from mcp_notebook.session.session import Session
from mcp_notebook.text.documents import parse_document

_PLACEHOLDER = re.compile(r"\{(?P<escaped>\{[^\W\d]\w*\})\}|(?<!\$)\{(?P<name>[^\W\d]\w*)\}")


def ask(
    session: Session, cell: str, *selectors: str, variables: Mapping[str, object], **options: Any
) -> Trial:
    def filled(match: re.Match[str]) -> str:
        if match["escaped"]:
            return match["escaped"]
        if match["name"] in variables:
            return split_words(match[0], variables)[0]
        session.console.tell(f"{match[0]} is sent as typed, as {match['name']} is not a Python variable.")
        return match[0]

    return asking.ask(session, _PLACEHOLDER.sub(filled, cell), *selectors, watch=True, **options)


def evaluate(session: Session, *words: str, variables: Mapping[str, object], **options: Any) -> Evaluation:
    if not words:
        raise UsageError("Give the cases first: a file, or the name of a variable. See %mcp_eval?")
    report = evaluations.evaluate(session, _cases(words[0], variables), *words[1:], **options)
    if "min_accuracy" in options and not report.passed:
        session.console.show(report)
        raise report._failure(f"The evaluation failed, under --min-accuracy {options['min_accuracy']:g}.")
    return report


def _cases(word: str, variables: Mapping[str, object]) -> object:
    if word.startswith("["):  # `{cases}` on the line has become JSON
        return parse_document(word, "The list of cases", suffix=".json")
    return variables.get(word, Path(word))
