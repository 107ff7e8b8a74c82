"""The settings that `%config McpNotebook` lists and sets."""

from typing import Any

from traitlets import Enum, Float, Int, Unicode, observe, validate
from traitlets.config import Configurable

from mcp_notebook import masking
from mcp_notebook.api import session
from mcp_notebook.sources.plan import DEFAULT_TIMEOUT


class _Key(str):
    """`%config` prints each setting's repr."""

    def __repr__(self) -> str:
        return repr(masking.MASK if self and not self.startswith("${") else str(self))


class McpNotebook(Configurable):
    """Settings of mcp-notebook."""

    timeout = Float(
        DEFAULT_TIMEOUT,
        min=0.001,
        help="Seconds for connecting and for calls, for servers connected from now on.",
    ).tag(config=True)
    properties = Enum(["camel", "wire"], "camel", help="How TypeScript names properties.").tag(config=True)
    model = Unicode("llama3.2", help="The model that %%mcp_ask uses.").tag(config=True)
    base_url = Unicode("http://localhost:11434/v1", help="An OpenAI-compatible endpoint.").tag(config=True)
    api_key = Unicode("", help="The endpoint's key. Write '${NAME}' to read it from the environment.").tag(
        config=True
    )
    temperature = Float(None, allow_none=True, help="The model's temperature.").tag(config=True)
    max_tokens = Int(None, allow_none=True, help="The most tokens in one answer of the model.").tag(
        config=True
    )
    system_prompt = Unicode("", help="What the model is told first.").tag(config=True)
    max_steps = Int(8, min=1, help="How many times one %%mcp_ask cell may ask the model.").tag(config=True)

    @observe("timeout", "properties")
    def _pass_on(self, change: Any) -> None:
        setattr(session, change["name"], change["new"])

    @validate("api_key")
    def _hide(self, proposal: Any) -> str:
        if not proposal["value"].startswith("${"):
            masking.add_secret(proposal["value"])
        return _Key(proposal["value"])
