"""The tools as compact types, and one function that runs the model's TypeScript."""

from collections.abc import Sequence

from mcp_notebook.catalog.selection import select
from mcp_notebook.display import html
from mcp_notebook.errors import GenerationError, InvalidArguments, McpNotebookError, UnknownName
from mcp_notebook.gateway.deno_run import Line, Script
from mcp_notebook.gateway.gateway import Gateway
from mcp_notebook.gateway.output import Screen
from mcp_notebook.gateway.scripts import run_script
from mcp_notebook.models.model_tools import parsed_arguments
from mcp_notebook.models.supervision import Supervisor
from mcp_notebook.session.console import ConsoleHandler
from mcp_notebook.targets.providers.table import PROVIDERS
from mcp_notebook.targets.table import TARGETS
from mcp_notebook.text.values import Json

FUNCTION = "run_typescript"
_DESCRIPTION = (
    "Type-checks a TypeScript module and runs it. `tools` is in scope, top-level await works, and nothing"
    " else can be reached. You get back what it prints, and its default export. Nothing is kept between runs."
)
_PARAMETERS = {"type": "object", "properties": {"code": {"type": "string"}}, "required": ["code"]}


class CodeOffer:
    def __init__(self, supervisor: Supervisor, selectors: Sequence[str]) -> None:
        session = supervisor.session
        selections = select(session.catalogs, selectors)
        types = TARGETS["compact"].write(session.types, selections, session.settings.properties)
        self.instructions = f"Use the tools by writing code for {FUNCTION}. These are their types:\n\n{types}"
        self.functions = [PROVIDERS["openai"].declare(FUNCTION, _DESCRIPTION, _PARAMETERS)]
        self._supervisor = supervisor
        self._gateway = Gateway(session, selectors=selectors, hook=supervisor.hook)

    def run(self, name: str, arguments: Json) -> str:
        supervisor, printed = self._supervisor, list[Line]()
        script = Script(self._code_in(name, arguments), wants_export=True)
        supervisor.show(html.code_block(script.source, "typescript"))
        try:
            exported = supervisor.session.wait(
                lambda handler: self._execute(script, handler, printed), "script"
            )
            ending = [f"Default export: {exported}"] if exported else []
        except McpNotebookError as error:
            ending = [f"{type(error).__name__}: {error}"]
        told = "\n".join([*(line for _, line in printed), *ending]) or "It printed and exported nothing."
        supervisor.show(html.prose_block(told))
        return told

    def _code_in(self, name: str, arguments: Json) -> str:
        try:
            if name != FUNCTION:
                raise UnknownName(f"There is no function {name}. Call the tools from code, with {FUNCTION}.")
            given = parsed_arguments(arguments)
            if not (isinstance(given, dict) and isinstance(code := given.get("code"), str)):
                raise InvalidArguments(f'{FUNCTION} takes the script as a string: {{"code": "…"}}.')
        except McpNotebookError:
            with self._supervisor.noting(None, name, arguments):
                raise
        return code

    async def _execute(self, script: Script, handler: ConsoleHandler, printed: list[Line]) -> str | None:
        async def keep(lines: list[Line]) -> None:
            printed.extend(lines)

        try:
            async with self._supervisor.time_limit():
                return await run_script(script, self._gateway, handler, Screen(keep, is_limited=True))
        except TimeoutError as error:
            raise GenerationError(
                f"The script was stopped after {self._supervisor.timeout:g} seconds with no call."
            ) from error

    def close(self) -> None:
        self._gateway.stop()
