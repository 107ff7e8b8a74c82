"""Tab completion of servers, tools, flags and arguments."""

import json
import re
import shlex
from collections.abc import Iterable
from typing import Any

from IPython.core import completer
from IPython.core.interactiveshell import InteractiveShell

from mcp_notebook.api.completions import Completions, completions_for, listed_values
from mcp_notebook.api.default import session
from mcp_notebook.catalog.selection import select_tool, server_identifiers
from mcp_notebook.commands.table import CONNECT, MAGICS
from mcp_notebook.errors import McpNotebookError
from mcp_notebook.targets.flags import listed_flags

_MAGIC = re.compile(r"(?:^|=)\s*%%?(mcp_\w+)\s+(.*?)(\S*)$")


def _selectors(typed: str) -> list[str]:
    """Servers at first, and their tools once a dot is typed."""
    names = server_identifiers(session.catalogs)
    if "." not in typed:
        return list(names.values())
    return [
        f"{server}.{tool}"
        for catalog in session.catalogs
        for server in {names[catalog.server], catalog.server}
        for tool in catalog.identifiers.values()
    ]


def _after_magic(name: str, earlier: list[str], typed: str) -> Iterable[str]:
    from mcp_notebook.magics.running import parser_for  # late, so that loading stays quick

    entry, parser = MAGICS[name], parser_for(name)
    if entry.has("tool") and (named := parser.positionals(earlier)):
        flags = dict(listed_flags(select_tool(session.catalogs, earlier[named[0]])[1].arguments))
        if (field := flags.get(earlier[-1].removeprefix("--"))) and not typed.startswith("-"):
            values = listed_values(field.shape) or listed_values(field.shape.at_index(0))
            if values:
                return [
                    shlex.quote(value) if isinstance(value, str) else json.dumps(value) for value in values
                ]
        return [f"--{flag}" for flag in flags]
    if typed.startswith("-"):
        return [option for option in parser.options if option.startswith("--")]
    return _selectors(typed) if entry.has("selectors", "tool") else list(session.servers)


def _offered(code: str, token: str, variables: dict[str, object]) -> Completions:
    """`code` ends at the cursor. IPython replaces its `token`, which need not be our word."""
    line = _MAGIC.search(code.rpartition("\n")[2])
    try:
        if line and line[1] in MAGICS:
            takes_files = MAGICS[line[1]] is CONNECT or MAGICS[line[1]].has("file", "source")
            texts = tuple(_after_magic(line[1], line[2].split(), line[3]))
            found = Completions(line[3], texts, "keyword", is_exclusive=not takes_files)
        else:
            found = completions_for(code, variables)
    except McpNotebookError:
        return Completions()
    fitting = dict.fromkeys(t for t in found.texts if t.startswith(found.typed) and t.isprintable())
    return found._replace(texts=tuple(token + text.removeprefix(found.typed) for text in fitting))


def matchers_for(shell: InteractiveShell) -> list[tuple[list[Any], object]]:
    """Each of our matchers, and the list of the shell's completer that it belongs in."""
    theirs: Any = shell.Completer

    def match(context: Any) -> dict[str, object]:
        code = "\n".join([*context.full_text.split("\n")[: context.cursor_line], context.text_until_cursor])
        found = _offered(code, context.token, shell.user_ns)
        completions = [completer.SimpleCompletion(text, type=found.kind) for text in found.texts]
        return {"completions": completions, "suppress": bool(completions) and found.is_exclusive}

    def match_line(*, is_exclusive: bool) -> list[str]:
        code = theirs.text_until_cursor
        found = _offered(code, theirs.splitter.split_line(code), shell.user_ns)
        return list(found.texts) if found.is_exclusive == is_exclusive else []

    if hasattr(completer, "context_matcher"):
        return [
            (theirs.custom_matchers, completer.context_matcher(priority=1, identifier="mcp_notebook")(match))
        ]
    # IPython 7, as on Colab, shows a matcher one line, and only those of the first list silence the others.
    return [
        (theirs.magic_arg_matchers, lambda _: match_line(is_exclusive=True)),
        (theirs.custom_matchers, lambda _: match_line(is_exclusive=False)),
    ]
