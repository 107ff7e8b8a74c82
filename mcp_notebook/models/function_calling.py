"""The tools as functions that a model calls one at a time."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from mcp_notebook.catalog.selection import Selection, select
from mcp_notebook.display.replies import reply_view, whole_text
from mcp_notebook.errors import McpNotebookError
from mcp_notebook.models.model_tools import ModelTools, restored_arguments
from mcp_notebook.models.supervision import Supervisor
from mcp_notebook.session.calls import CallHook, CallOptions
from mcp_notebook.session.session import Session
from mcp_notebook.session.settings import McpNotebook
from mcp_notebook.targets.providers.table import PROVIDERS, Provider
from mcp_notebook.text.values import Json, JsonObject


class Offer(Protocol):
    """A way to put the tools before a model."""

    functions: list[JsonObject]
    instructions: str

    def run(self, name: str, arguments: Json) -> str:
        """Do what the model asked for, show it, and return what the model is told."""

    def close(self) -> None: ...


def chat_functions(
    session: Session, selections: Sequence[Selection], provider: Provider, hook: CallHook | None = None
) -> ModelTools:
    """In the format of Chat Completions, whoever's rules the schemas follow."""
    declare = PROVIDERS["openai-strict" if provider.is_strict else "openai"].declare
    return ModelTools(session, selections, replace(provider, declare=declare), CallOptions(hook=hook))


def instructions_of(selections: Sequence[Selection]) -> str:
    return "\n\n".join(
        f"The server {each.catalog.server} says of its tools:\n{each.catalog.instructions.strip()}"
        for each in selections
        if each.catalog.instructions.strip()
    )


def first_messages(settings: McpNotebook, instructions: str, prompt: str) -> list[JsonObject]:
    system = "\n\n".join(filter(None, [settings.system_prompt, instructions]))
    messages = [{"role": "system", "content": system}] if system else []
    return [*messages, {"role": "user", "content": prompt}]


class FunctionOffer:
    def __init__(self, supervisor: Supervisor, selectors: Sequence[str], provider: Provider) -> None:
        session = supervisor.session
        selections = select(session.catalogs, selectors)
        self._supervisor = supervisor
        self._tools = chat_functions(session, selections, provider, supervisor.hook)
        self.functions = list(self._tools)
        self.instructions = instructions_of(selections)

    def run(self, name: str, arguments: Json) -> str:
        server, tool = None, name
        try:
            server, tool = self._tools.find(name)
            restored_arguments(self._tools, name, arguments)
        except McpNotebookError:
            with self._supervisor.noting(server, tool, arguments):  # a call that got no further counts too
                raise
        result = self._tools.call(name, arguments)
        self._supervisor.show(reply_view(result))
        return whole_text(result) or "The result is empty."

    def close(self) -> None:
        pass
