"""Ranks tools by some words, with SQLite's full-text search."""

import re
import sqlite3
import threading
from collections.abc import Sequence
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


def _columns(catalog: Catalog, tool: Tool) -> list[str]:
    nodes = tool.input.nodes if tool.input else []
    choices = (value for node in nodes for value in node.values or () if isinstance(value, str))
    said = (str(node.keywords.get(key, "")) for node in nodes for key in ("title", "description"))
    parameters = " ".join(name for node in nodes for name in node.properties)
    texts = (tool.name, tool.title, catalog.server, tool.description, parameters, " ".join([*said, *choices]))
    return [_spelt_out(text[:_LONGEST_TEXT]) for text in texts]


def _spelt_out(text: str) -> str:
    """`GitHub` is found by `github` and by `hub`, and `per_page` by `page` and by `perpage`."""
    compounds = (words_of(token) for token in re.findall(r"\w*(?:_|[a-z][A-Z])\w*", text))
    return well_formed(" ".join([text, *(f"{' '.join(words)} {''.join(words)}" for words in compounds)]))


class _Index:
    """All servers share one table, so that their tools' scores can be compared."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._database: sqlite3.Connection | None = None
        self._first_rows: WeakKeyDictionary[Catalog, int] = WeakKeyDictionary()
        self._next_row = 0
        self._gone: list[tuple[int, int]] = []

    def scores(self, catalogs: Sequence[Catalog], query: str) -> dict[tuple[Catalog, str], float]:
        """For each tool that matches. Lower is better."""
        with self._lock:
            database = self._up_to_date(catalogs)
            ranking = f"bm25(tools, {', '.join(map(str, _WEIGHTS.values()))})"
            by_row = dict(database.execute(f"SELECT rowid, {ranking} FROM tools(?)", [query]))
        rows = ((c, name, row) for c in catalogs for row, name in enumerate(c.tools, self._first_rows[c]))
        return {(catalog, name): by_row[row] for catalog, name, row in rows if row in by_row}

    def _up_to_date(self, catalogs: Sequence[Catalog]) -> sqlite3.Connection:
        if self._database is None:
            self._database = sqlite3.connect(":memory:", check_same_thread=False, isolation_level=None)
            finalize(self, self._database.close)
            self._database.execute(
                f"CREATE VIRTUAL TABLE tools USING fts5({', '.join(_WEIGHTS)}, tokenize=porter)"
            )
        while self._gone:
            self._database.execute("DELETE FROM tools WHERE rowid >= ? AND rowid < ?", self._gone.pop())
        for catalog in (catalog for catalog in catalogs if catalog not in self._first_rows):
            first, self._next_row = self._next_row, self._next_row + len(catalog.tools)
            finalize(catalog, self._gone.append, (first, self._next_row))
            rows = [[row, *_columns(catalog, tool)] for row, tool in enumerate(catalog.tools.values(), first)]
            insert = f"INSERT INTO tools(rowid, {', '.join(_WEIGHTS)}) VALUES (?{', ?' * len(_WEIGHTS)})"
            self._database.executemany(insert, rows)
            self._first_rows[catalog] = first
        return self._database


_INDEX = _Index()


def ranked(selections: Sequence[Selection], text: str) -> list[tuple[Catalog, Tool]]:
    """The selected tools that have any of the words, the most relevant first. With no words, all of them.

    A word may be unfinished, as while someone types. The tools whose names hold the text itself come first.
    """
    tools = [(selection.catalog, tool) for selection in selections for tool in selection.tools]
    if not text.strip():
        return tools
    tokens = re.findall(r"\w+", well_formed(text))[:MOST_WORDS]
    tokens = [token for token in tokens if token.lower() not in _FILLERS] or tokens
    # `listIssues` is the phrase "list issues", or one word. Quotes keep any word from being an operator.
    phrases = (joint.join(words_of(token)) for token in tokens for joint in (" ", ""))
    terms = dict.fromkeys(f'"{phrase}"{"*" * (len(phrase) > 2)}' for phrase in phrases if phrase)
    scores = _INDEX.scores([s.catalog for s in selections], " OR ".join(terms)) if terms else {}
    wanted = _letters(text)

    def rank(entry: tuple[Catalog, Tool]) -> tuple[int, float]:
        catalog, tool = entry
        name = _letters(tool.name)
        is_exact = wanted in (name, _letters(catalog.server) + name)
        return 0 if is_exact else 1 if wanted and wanted in name else 2, scores.get((catalog, tool.name), 0)

    ranks = {entry: rank(entry) for entry in tools}
    return sorted((entry for entry in tools if ranks[entry] < (2, 0)), key=ranks.__getitem__)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).lower()
