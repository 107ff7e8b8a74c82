"""What each magic does. Heavy modules load when their magic is first used."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from IPython.core.interactiveshell import InteractiveShell

from mcp_notebook import api
from mcp_notebook.api import session
from mcp_notebook.catalog.catalog import Catalog
from mcp_notebook.catalog.names import is_python_name
from mcp_notebook.catalog.selection import select
from mcp_notebook.catalog.values import JsonObject, plain_json
from mcp_notebook.commands import grammar
from mcp_notebook.errors import Fault, UnknownName, UsageError
from mcp_notebook.magics import parsers
from mcp_notebook.magics.completion import matcher_for
from mcp_notebook.magics.settings import McpNotebook
from mcp_notebook.magics.words import split_words
from mcp_notebook.results import Result

if TYPE_CHECKING:
    from mcp_notebook.gateway.gateway import Gateway

# No selector starts like JSON, a fence or a YAML list, or holds YAML's `key: value`.
_DOCUMENT_LINE = re.compile(r"^[{\[`-]|:(\s|$)|^(true|false)$")


class Magics:
    """Each method takes the line's words, the line as typed, and the cell's body if there is one."""

    def __init__(self, shell: InteractiveShell) -> None:
        self._shell = shell
        self._gateway: Gateway | None = None
        self.settings = McpNotebook(parent=shell)
        self.matcher = matcher_for(shell.user_ns)

    def connect(self, words: list[str], typed: str, cell: str | None) -> None:
        from mcp_notebook.magics.connect import connect

        connect(words, typed, cell, self.settings)

    def disconnect(self, words: list[str], typed: str, cell: str | None) -> None:
        named = parsers.DISCONNECT.read(words).names
        names = [session.find(name).name for name in named or session.servers]
        api.disconnect(*names)
        print(f"Disconnected {', '.join(names)}." if names else "Nothing was connected.")

    def types(self, words: list[str], typed: str, cell: str | None) -> None:
        from mcp_notebook.views.subjects import Connected, Pasted, Subject

        options = parsers.TYPES.read(words)
        lines = [line.strip() for line in (cell or "").splitlines() if not line.strip().startswith("#")]
        subject: Subject
        if cell is not None and any(map(_DOCUMENT_LINE.search, lines)):
            subject = Pasted(cell)
        else:
            selectors = options.selectors + split_words(" ".join(lines), self._shell.user_ns)
            select(session.catalogs, selectors)
            subject = Connected(session, selectors)
        properties = options.properties or session.properties
        if session.console.is_notebook:
            from mcp_notebook.views.explorer import Explorer

            session.console.show(Explorer(session, subject, properties, infer=options.infer))
        else:
            from mcp_notebook.render.tools import fallback

            session.console.show(fallback(subject.parts(infer=options.infer), session.types, properties))

    def call(self, words: list[str], typed: str, cell: str | None) -> Result | None:
        from mcp_notebook.commands.calling import call_by_flags

        split = next((at + 1 for at in parsers.CALL.positionals(words)), len(words))
        options = parsers.CALL.read(words[:split])
        return call_by_flags(options.tool, words[split:], options, None)

    def ts(self, words: list[str], typed: str, cell: str | None) -> None:
        from mcp_notebook.commands.running import run
        from mcp_notebook.gateway.scripts import Script

        options = parsers.TS.read(words)
        if cell is None:
            raise UsageError("Put the script below %%mcp_ts, in the same cell. See %%mcp_ts?")
        names = [name for given in options.input for name in given.split(",")]
        for name in (*names, *filter(None, [options.output])):
            if not is_python_name(name):
                raise UsageError(f"{name} cannot be a variable's name. -i and -o each take a plain name.")
        script = Script(cell, None, self._values(names), bool(options.output), grammar.granted(options))
        self._gateway = self._gateway or api.start_gateway()
        exported = run(script, self._gateway, check_only=options.check)
        if options.output and not options.check:
            self._shell.user_ns[options.output] = exported

    def _values(self, names: list[str]) -> JsonObject:
        from mcp_notebook.sources.rows import rows_of

        values = {}
        faults: list[Fault] = []
        for name in names:
            if name not in self._shell.user_ns:
                raise UsageError(f"The Python variable {name} is not defined, so -i cannot pass it in.")
            value = self._shell.user_ns[name]
            value = value.data if isinstance(value, Result) else value
            try:
                values[name] = (
                    rows_of(value, name) if hasattr(value, "columns") else plain_json(value, faults, (name,))
                )
            except RecursionError:
                break
        if faults:
            raise UsageError(f"-i passes JSON values only. {faults[0]}")
        return values

    def log(self, words: list[str], typed: str, cell: str | None) -> object:
        from mcp_notebook.proxy.log import Log

        options = parsers.LOG.read(words)
        return Log(session, options.servers, last=max(options.last, 1), with_messages=options.messages)

    def save(self, words: list[str], typed: str, cell: str | None) -> None:
        from mcp_notebook.commands.snapshots import save

        options = parsers.SAVE.read(words)
        print(save(session.find(options.name), Path(options.file), options))

    def diff(self, words: list[str], typed: str, cell: str | None) -> object:
        from mcp_notebook.commands.snapshots import Diff, catalog_in

        def catalog(name: str) -> Catalog:
            try:
                return session.find(name).catalog
            except UnknownName:
                if Path(name).suffix or Path(name).expanduser().is_file():
                    return catalog_in(Path(name))
                raise

        options = parsers.DIFF.read(words)
        return Diff(catalog(options.old), catalog(options.new))

    def ask(self, words: list[str], typed: str, cell: str | None) -> None:
        from mcp_notebook import chat, masking
        from mcp_notebook.sources.configs.variables import from_environment

        options, given = parsers.ASK.read(words), self.settings
        if cell is None:
            raise UsageError("Put the question below %%mcp_ask, in the same cell. See %%mcp_ask?")
        key = re.sub(r"\$\{(\w+)\}", lambda match: from_environment(match[1]), given.api_key)
        masking.add_secret(key)
        masking.note_value("", given.base_url)
        model = chat.ModelSettings(
            model=options.model or given.model,
            base_url=given.base_url,
            api_key=key,
            temperature=given.temperature,
            max_tokens=given.max_tokens,
            system_prompt=given.system_prompt,
            max_steps=options.max_steps or given.max_steps,
        )
        chat.ask(session, cell.strip(), options.selectors, options.allow, model)
