"""The pieces that every view is built from. None holds a script.

JupyterLab's export prints most tags as text, `<p>` and `<th>` among them, so we do without those.
"""

import html
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from mcp_notebook.masking import plain, printable, sealed, shorten

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from pygments.lexer import Lexer

LONGEST_HIGHLIGHTED = 200_000
# These classes stop Jupyter and nbconvert from reading the text between two dollars as maths.
NO_MATHS = "tex2jax_ignore mathjax_ignore"
_LEFT = 'style="text-align:left;vertical-align:top"'


@dataclass(frozen=True, slots=True, repr=False)
class View:
    """Something to show, in a notebook or in a terminal. It is masked each time that it is shown."""

    html: str
    text: str

    def __repr__(self) -> str:
        return str(sealed(plain(self.text)))

    def _repr_html_(self) -> str:
        return f'<div class="{NO_MATHS}">{sealed(self.html)}</div>'


def joined(views: Iterable[View]) -> View:
    views = list(views)
    return View("".join(view.html for view in views), "\n".join(v.text for v in views if v.text))


def escape(text: str) -> str:
    return html.escape(printable(text))


def code(text: str) -> str:
    return f"<code>{escape(text)}</code>"


def remark(text: str) -> View:
    return View(
        f'<div style="opacity:.75;margin:.3em 0;font-size:.9em">{escape(text)}</div>', printable(text)
    )


def heading(text: str) -> View:
    return View(f'<div style="margin:.8em 0 .3em"><strong>{escape(text)}</strong></div>', printable(text))


def details(summary: str, body: str, *, is_open: bool = False) -> str:
    return f"<details{' open' if is_open else ''}><summary>{summary}</summary>{body}</details>"


def html_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The header is text, and the cells are HTML."""
    head = "".join(f'<td role="columnheader" {_LEFT}><strong>{escape(name)}</strong></td>' for name in header)
    body = "".join(f"<tr>{''.join(f'<td {_LEFT}>{c}</td>' for c in row)}</tr>" for row in rows)
    return f'<table style="margin-left:0"><tr>{head}</tr>{body}</table>'


def text_table(rows: Sequence[Sequence[str]]) -> str:
    cells = [[printable(" ".join(cell.split())) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> View:
    """The header and the cells are text."""
    escaped = [[escape(cell) for cell in row] for row in rows]
    return View(html_table(header, escaped), text_table([header, *rows]))


@cache
def _lexer(language: str) -> "Lexer":
    from pygments.lexers import get_lexer_by_name

    return get_lexer_by_name(language, stripnl=False)


def highlighted_lines(source: str, language: str) -> list[str]:
    """HTML for each line, in the Pygments classes that Jupyter's themes colour. Nothing is masked."""
    from pygments.token import STANDARD_TYPES

    source = plain(source).removesuffix("\n")
    if len(source) > LONGEST_HIGHLIGHTED:
        return html.escape(source).split("\n")
    lines = [""]
    for token, text in _lexer(language).get_tokens(source):
        style = STANDARD_TYPES.get(token, "") if text.strip() else ""
        for number, piece in enumerate(html.escape(text, quote=False).split("\n")):
            if number:
                lines.append("")
            lines[-1] += f'<span class="{style}">{piece}</span>' if style and piece else piece
    return lines[: source.count("\n") + 1]


def prose_block(text: str, limit: int = 20_000) -> View:
    """What a server or a user wrote, masked."""
    return _block(text, printable(shorten(text, limit)), None, limit)


def code_block(source: str, language: str, limit: int = 20_000) -> View:
    """Code or JSON that we made from masked parts, and that masking again could only break."""
    return _block(source, source if len(source) <= limit else source[: limit - 1] + "…", language, limit)


def _block(source: str, shown: str, language: str | None, limit: int) -> View:
    body = "\n".join(highlighted_lines(shown, language)) if language else html.escape(shown)
    block = View(f'<div class="highlight"><pre style="white-space:pre-wrap">{body}</pre></div>', shown)
    if len(source) <= limit:
        return block
    return joined([block, remark(f"Shortened from {len(source):,} characters.")])


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # No raw HTML, and no images: loading one would tell its host that someone looked.
    return MarkdownIt("js-default", {"html": False, "breaks": True}).disable("image")


def markdown(text: str, limit: int = 20_000) -> str:
    rendered = str(_markdown().render(printable(shorten(text, limit))))
    return rendered.replace("<a href=", '<a target="_blank" rel="noopener noreferrer" href=')
