"""Ranks tools by some words, with SQLite's full-text search.

With no kernel, `frontend/store/ranking.ts` stands in. Both are tested on the same cases.
"""

import re
import sqlite3
import threading
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from weakref import WeakKeyDictionary, finalize

from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.selection import Selection
from mcp_notebook.catalog.tool import Tool
from mcp_notebook.masking import well_formed
from mcp_notebook.text.names import words_of

MOST_WORDS = 40

# The fields that are searched, with their weights.
_WEIGHTS = {"name": 8.0, "title": 4.0, "server": 2.0, "description": 1.5, "parameters": 1.0, "details": 0.3}
_FILLERS = frozenset("a an and are at by for from i in is it me my of on or that the this to with".split())  # noqa: SIM905
_LONGEST_TEXT = 20_000
# Marks are part of a word, or Hindi and Thai would fall apart at each vowel.
_TOKENIZER = "unicode61 categories 'L* N* M*'"
# An unfinished word needs the table without stems: `compressi` does not start the stem `compress`.
_TABLES = {"stems": f"porter {_TOKENIZER}", "words": _TOKENIZER}
_UNFINISHED_WEIGHT = 0.5
# Thai, Lao, Myanmar, Khmer, kana and Han have no spaces between words, and Hangul none before a particle.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff"
    "\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U000323af]+"
)


def _columns(catalog: Catalog, tool: Tool) -> list[str]:
    nodes = tool.input.nodes if tool.input else []
    choices = (value for node in nodes for value in node.values or () if isinstance(value, str))
    said = (str(node.keywords.get(key, "")) for node in nodes for key in ("title", "description"))
    parameters = " ".join(name for node in nodes for name in node.properties)
    texts = (tool.name, tool.title, catalog.server, tool.description, parameters, " ".join([*said, *choices]))
    return [_spelt_out(text[:_LONGEST_TEXT]) for text in texts]


def _spelt_out(text: str) -> str:
    """`GitHub` is found by `github` and by `hub`, and `per_page` by `page` and by `perpage`."""
    text = _UNSPACED.sub(lambda run: f" {_pairs(run[0])} {run[0][-1]} ", _normalized(text))
    compounds = (words_of(token) for token in re.findall(r"\b\w*(?:_|[a-z][A-Z])\w*", text))
    return " ".join([text, *(f"{' '.join(words)} {''.join(words)}" for words in compounds)])


def _normalized(text: str) -> str:
    """Full-width and half-width letters become the ordinary ones."""
    return unicodedata.normalize("NFKC", well_formed(text))


def _pairs(run: str) -> str:
    """Each two neighbours count as a word: `天气预报` has `天气`, `气预` and `预报`."""
    return " ".join(run[at : at + 2] for at in range(max(len(run) - 1, 1)))


def _terms(text: str) -> dict[str, bool]:
    """Each phrase to look for, and whether it may be unfinished."""
    text = _UNSPACED.sub(lambda run: f" {_pairs(run[0])} ", _normalized(text[:_LONGEST_TEXT]))
    typed = "".join(c if c == "_" or unicodedata.category(c)[0] in "LNM" else " " for c in text).split()
    tokens = [token for token in typed[:MOST_WORDS] if token.lower() not in _FILLERS] or typed[:MOST_WORDS]
    return {
        # A short word starts too many others, so it counts as unfinished only while it is being typed.
        joint.join(words_of(token)): len(token) > 2 or token == typed[-1] or bool(_UNSPACED.match(token))
        for token in tokens
        for joint in (" ", "")  # `listIssues` is the phrase "list issues", or one word
    }


class _Index:
    """All servers share one table, so that their tools' scores can be compared."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._database: sqlite3.Connection | None = None
        self._first_rows: WeakKeyDictionary[Catalog, int] = WeakKeyDictionary()
        self._next_row = 0
        self._gone: list[tuple[int, int]] = []

    def scores(self, catalogs: Sequence[Catalog], terms: dict[str, bool]) -> dict[tuple[Catalog, str], float]:
        """For each tool that matches. Lower is better."""
        by_row: dict[int, float] = defaultdict(float)
        with self._lock:
            database = self._up_to_date(catalogs)
            for phrase, is_unfinished in terms.items():
                # Quotes keep any word from being an operator.
                started = _matches(database, "words", f'"{phrase}"*') if is_unfinished else ()
                found = {row: score * _UNFINISHED_WEIGHT for row, score in started}
                found.update(_matches(database, "stems", f'"{phrase}"' + "*" * (len(phrase) > 2)))
                for row, score in found.items():
                    by_row[row] += score
        rows = ((c, name, row) for c in catalogs for row, name in enumerate(c.tools, self._first_rows[c]))
        return {(catalog, name): by_row[row] for catalog, name, row in rows if row in by_row}

    def _up_to_date(self, catalogs: Sequence[Catalog]) -> sqlite3.Connection:
        if self._database is None:
            self._database = sqlite3.connect(":memory:", check_same_thread=False, isolation_level=None)
            finalize(self, self._database.close)
            for table, tokenizer in _TABLES.items():
                layout = f'{", ".join(_WEIGHTS)}, tokenize="{tokenizer}"'
                self._database.execute(f"CREATE VIRTUAL TABLE {table} USING fts5({layout})")
        while self._gone:
            gone = self._gone.pop()
            for table in _TABLES:
                self._database.execute(f"DELETE FROM {table} WHERE rowid >= ? AND rowid < ?", gone)
        for catalog in (catalog for catalog in catalogs if catalog not in self._first_rows):
            first, self._next_row = self._next_row, self._next_row + len(catalog.tools)
            finalize(catalog, self._gone.append, (first, self._next_row))
            rows = [[row, *_columns(catalog, tool)] for row, tool in enumerate(catalog.tools.values(), first)]
            for table in _TABLES:
                insert = (
                    f"INSERT INTO {table}(rowid, {', '.join(_WEIGHTS)}) VALUES (?{', ?' * len(_WEIGHTS)})"
                )
                self._database.executemany(insert, rows)
            self._first_rows[catalog] = first
        return self._database


def _matches(database: sqlite3.Connection, table: str, query: str) -> Iterable[tuple[int, float]]:
    ranking = f"bm25({table}, {', '.join(map(str, _WEIGHTS.values()))})"
    return database.execute(f"SELECT rowid, {ranking} FROM {table}(?)", [query])


_INDEX = _Index()


def ranked(selections: Sequence[Selection], text: str) -> list[tuple[Catalog, Tool]]:
    """The selected tools that have any of the words, the most relevant first. With no words, all of them.

    A word may be unfinished, as while someone types. The tools whose names hold the text itself come first.
    """
    tools = [(selection.catalog, tool) for selection in selections for tool in selection.tools]
    if not text.strip():
        return tools
    scores = _INDEX.scores([selection.catalog for selection in selections], _terms(text))
    wanted = _letters(text)

    def rank(entry: tuple[Catalog, Tool]) -> tuple[int, float]:
        catalog, tool = entry
        name = _letters(tool.name)
        is_exact = wanted in (name, _letters(catalog.server) + name)
        return 0 if is_exact else 1 if wanted and wanted in name else 2, scores.get((catalog, tool.name), 0)

    ranks = {entry: rank(entry) for entry in tools}
    return sorted((entry for entry in tools if ranks[entry] < (2, 0)), key=ranks.__getitem__)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", _normalized(text)).lower()
