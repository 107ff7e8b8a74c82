"""What `evaluate` returns, and the comparison of two such reports."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

from mcp_notebook.display import html
from mcp_notebook.display.html import View, heading, joined, remark
from mcp_notebook.display.report import Report
from mcp_notebook.errors import UsageError
from mcp_notebook.masking import clip, mask_json, shorten
from mcp_notebook.models.cases import Case
from mcp_notebook.models.completion import total_usage, usage_sentence
from mcp_notebook.models.scoring import Score
from mcp_notebook.models.statistics import CONFIDENCE, sign_test, wilson_interval
from mcp_notebook.results.dataframe import data_frame
from mcp_notebook.text.doors import by_door
from mcp_notebook.text.phrases import counted
from mcp_notebook.text.values import JsonObject

NO_CALL = "(no call)"
_MOST_ROWS = 20
_MOST_TOOLS = 20


class Try(NamedTuple):
    number: int
    """Its case's place in the list."""
    repeat: int
    case: Case
    score: Score


class Evaluation(Report):
    """How well a model chose. It has passed if every try was judged, and the accuracy is high enough."""

    def __init__(
        self, model: str, tries: Sequence[Try], warnings: Sequence[str], min_accuracy: float
    ) -> None:
        self._model = model
        self._tries = tries
        self._scored = scored = [each for each in tries if each.score.passed is not None]
        self._min_accuracy = min_accuracy
        self.warnings = list(warnings)
        self.accuracy = fmean(bool(each.score.passed) for each in scored) if scored else None
        """The share of the judged tries that passed, or `None` if none was judged."""
        # Repeats of one case mostly agree, so counting them as independent would overstate what is known.
        cases = len({each.number for each in scored})
        self.interval = None if self.accuracy is None else wilson_interval(self.accuracy, cases)
        """The 95% interval of the accuracy."""
        self.outcomes = dict(Counter(each.score.outcome for each in tries).most_common())
        answered = [each.score for each in tries if each.score.usage or each.score.passed is not None]
        self.usage = total_usage(score.usage for score in answered) if answered else None
        self.judged = len(scored) == len(tries)
        self.passed = self.judged and (self.accuracy or 0) >= min_accuracy

    @property
    def confusion(self) -> dict[str, dict[str, int]]:
        """For each expected tool, how often each tool was chosen."""
        counts: dict[str, Counter[str]] = {}
        for each, (expected, chosen) in zip(self._tries, self._labels(), strict=True):
            if each.score.passed is not None:
                counts.setdefault(expected or NO_CALL, Counter())[chosen or NO_CALL] += 1
        return {expected: dict(chosen) for expected, chosen in counts.items()}

    def compare(self, before: "Evaluation") -> "Comparison":
        """This report against an earlier one on the same prompts, case by case."""
        if not isinstance(before, Evaluation):
            raise UsageError(f"compare takes another report of evaluate, not a {type(before).__name__}.")
        old, new = before._by_case(), self._by_case()
        if old.keys() != new.keys():
            prompt, _ = next(key for key in old | new if key not in old or key not in new)
            raise UsageError(
                f"Only one of the reports has the case {shorten(prompt, 60)!r}. Use the same cases for both."
            )
        both = [key for key in new if old[key] and new[key]]
        pairs = [Pair(key[0], fmean(old[key]), fmean(new[key])) for key in both]
        return Comparison(pairs, left_out=len(new) - len(both))

    def _by_case(self) -> dict[tuple[str, int], list[bool]]:
        """The judged tries of each case, by its prompt and by how many cases before it have that prompt."""
        seen: Counter[str] = Counter()
        verdicts: dict[tuple[str, int], list[bool]] = {}
        for _, repeat, case, score in self._tries:
            seen[case.prompt] += repeat == 0
            judged = verdicts.setdefault((case.prompt, seen[case.prompt]), [])
            judged += [] if score.passed is None else [score.passed]
        return verdicts

    def _labels(self) -> list[tuple[str | None, str | None]]:
        """Each try's expected and chosen tool. A tool is `server.name` if several servers occur."""
        servers = {server for each in self._tries for server in (each.case.server, each.score.server)}

        def label(server: str | None, tool: str | None) -> str | None:
            return f"{server}.{tool}" if server and len(servers - {None}) > 1 else tool

        return [
            (label(case.server, case.tool.name if case.tool else None), label(score.server, score.tool))
            for _, _, case, score in self._tries
        ]

    def _rows(self) -> list[JsonObject]:
        return [
            {
                "case": number,
                "repeat": repeat,
                "prompt": mask_json(case.prompt),
                "expected": expected,
                "chosen": chosen if score.server else mask_json(chosen),
                "arguments": mask_json(score.arguments),
                "passed": score.passed,
                "outcome": score.outcome,
                "reason": mask_json(score.reason),
                "tokens": score.usage["total_tokens"] if score.usage else None,
            }
            for (number, repeat, case, score), (expected, chosen) in zip(
                self._tries, self._labels(), strict=True
            )
        ]

    def to_json(self) -> JsonObject:
        return {
            "model": self._model,
            "accuracy": self.accuracy,
            "interval": self.interval and list(self.interval),
            "outcomes": self.outcomes,
            "usage": self.usage,
            "confusion": mask_json(self.confusion),
            "warnings": mask_json(self.warnings),
            "tries": self._rows(),
        }

    def to_frame(self) -> Any:
        """A row for each try, in the order of the cases."""
        return data_frame(self._rows())

    def _view(self) -> View:
        outcomes = ", ".join(f"{outcome}: {count:,}" for outcome, count in self.outcomes.items())
        views = [heading(self._headline()), remark(f"{outcomes}. {usage_sentence(self.usage)}")]
        views += [remark(f"Warning: {warning}") for warning in self.warnings]
        if self._scored:
            views += [heading("Which tool was chosen"), _confusion_view(self.confusion)]
        if failed := [row for row in self._rows() if row["passed"] is False]:
            cells = [
                [str(row["case"]), shorten(row["prompt"], 50), row["outcome"], shorten(row["reason"], 90)]
                for row in failed[:_MOST_ROWS]
            ]
            views += [heading("What went wrong"), html.table(["Case", "Prompt", "Outcome", "Why"], cells)]
            views += _more(len(failed))
        return joined(views)

    def _headline(self) -> str:
        if self.accuracy is None or self.interval is None:
            return f"{self._model}: no try could be judged."
        passes, (low, high) = self.outcomes.get("passed", 0), self.interval
        short = f" That is below {self._min_accuracy:.1%}." if self.accuracy < self._min_accuracy else ""
        return (
            f"{self._model}: {passes:,} of {len(self._scored):,} passed, {self.accuracy:.0%} "
            f"({CONFIDENCE:.0%} interval {low:.0%} to {high:.0%}).{short}"
        )


class Pair(NamedTuple):
    """The share of one case's tries that passed, in each of two reports."""

    prompt: str
    before: float
    after: float


class Comparison(Report):
    """Two evaluations, case by case. It has passed unless the later one is worse by more than chance."""

    def __init__(self, pairs: Sequence[Pair], left_out: int) -> None:
        self._pairs = pairs
        self._left_out = left_out
        self.better = sum(pair.after > pair.before for pair in pairs)
        self.worse = sum(pair.after < pair.before for pair in pairs)
        self.p_value = sign_test(self.better, self.worse)
        self.could_be_chance = self.p_value >= 1 - CONFIDENCE
        self.judged = bool(pairs)
        self.passed = self.judged and (self.could_be_chance or self.better > self.worse)

    def to_json(self) -> JsonObject:
        return {
            "better": self.better,
            "worse": self.worse,
            "p_value": self.p_value,
            "could_be_chance": self.could_be_chance,
            "cases": mask_json([pair._asdict() for pair in self._pairs]),
        }

    def to_frame(self) -> Any:
        """A row for each case that both reports judged."""
        return data_frame(self.to_json()["cases"], list(Pair._fields))

    def _view(self) -> View:
        if not self._pairs:
            return heading("No case was judged in both reports.")
        before, after = fmean(p.before for p in self._pairs), fmean(p.after for p in self._pairs)
        changes = (
            f"of {counted(len(self._pairs), 'case')}, {self.better:,} got better and {self.worse:,} worse"
        )
        verdict = "could be chance" if self.could_be_chance else "is unlikely to be chance"
        views = [
            heading(f"From {before:.0%} to {after:.0%}: {changes}."),
            remark(f"The difference {verdict} (sign test, p = {self.p_value:.2g})."),
        ]
        if self._left_out:
            views.append(remark(f"Left out: {counted(self._left_out, 'case')} that a report did not judge."))
        if changed := [pair for pair in self._pairs if pair.before != pair.after]:
            cells = [[shorten(p.prompt, 70), f"{p.before:.0%}", f"{p.after:.0%}"] for p in changed]
            views += [html.table(["Prompt", "Before", "After"], cells[:_MOST_ROWS]), *_more(len(cells))]
        return joined(views)


def _more(rows: int) -> list[View]:
    whole = by_door(".to_frame()", ".to_frame()", "--format json")
    return [remark(f"And {rows - _MOST_ROWS:,} more. {whole} has them all.")] if rows > _MOST_ROWS else []


def _confusion_view(counts: dict[str, dict[str, int]]) -> View:
    """A row for each expected tool and a numbered column for each chosen one, shaded by the row's share."""

    def mistakes(expected: str) -> int:
        return sum(count for chosen, count in counts[expected].items() if chosen != expected)

    expected = sorted(counts, key=mistakes, reverse=True)[:_MOST_TOOLS]
    names = list(dict.fromkeys([*expected, *(chosen for each in expected for chosen in counts[each])]))
    header = ["Expected ↓ chosen →", *(str(number) for number in range(1, len(names) + 1))]
    texts, cells = [header], []
    for number, name in enumerate(names, start=1):
        row, title = counts[name] if name in expected else {}, f"{number} {clip(name, 50)}"
        texts.append([title, *(str(row.get(chosen, "·")) for chosen in names)])
        shaded = (_shaded(row.get(chosen, 0), sum(row.values()), chosen == name) for chosen in names)
        cells.append([html.escape(title), *shaded])
    picture = View(html.html_table(header, cells), html.text_table(texts))
    if len(counts) == len(expected):
        return picture
    return joined([picture, remark(f"These are the {_MOST_TOOLS} tools with the most mistakes.")])


def _shaded(count: int, total: int, is_right: bool) -> str:
    if not count:
        return ""
    colour = f"rgba({'56,142,60' if is_right else '211,47,47'},{0.15 + 0.5 * count / total:.2f})"
    return f'<div style="background:{colour};min-width:2em;text-align:center">{count:,}</div>'
