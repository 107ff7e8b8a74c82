"""The tools as a model is given them."""

from mcp_notebook.api import session
from mcp_notebook.catalog.selection import select
from mcp_notebook.models.model_tools import ModelTools
from mcp_notebook.targets.providers.table import PROVIDERS, find_provider


def model_tools(*selectors: str, provider: str = "openai") -> ModelTools:
    """The selected tools, or all, as a list in a provider's format, mended so that it takes them.

    The providers are `openai`, `openai-strict`, `claude`, `claude-strict` and `gemini`. Each tool is named
    `server__tool`, and `.call(name, arguments)` undoes the mending and makes the call.
    """
    return ModelTools(session, select(session.catalogs, selectors), find_provider(provider))


def openai_tools(*selectors: str) -> ModelTools:
    """As `model_tools` for `openai`, but `.call` also takes camelCase and snake_case spellings."""
    return ModelTools(session, select(session.catalogs, selectors), PROVIDERS["openai"], respell=True)
