"""`model_tools` and `ask`: the tools as a model is given them, and what it does with them."""

import re
from collections.abc import Sequence
from contextlib import closing

from mcp_notebook import masking
from mcp_notebook.catalog.selection import select
from mcp_notebook.errors import UsageError
from mcp_notebook.models.conversation import converse
from mcp_notebook.models.endpoint import Endpoint
from mcp_notebook.models.function_calling import FunctionOffer, Offer
from mcp_notebook.models.model_tools import ModelTools
from mcp_notebook.models.supervision import Supervisor
from mcp_notebook.models.trial import Trial
from mcp_notebook.session.session import Session
from mcp_notebook.session.settings import McpNotebook
from mcp_notebook.sources.configs.variables import from_environment
from mcp_notebook.targets.providers.table import find_provider, for_responses
from mcp_notebook.text.doors import by_door, option
from mcp_notebook.text.words import listed


def model_tools(
    session: Session, *selectors: str, provider: str = "openai", api: str | None = None
) -> ModelTools:
    """The selected tools, or all, as a list in a provider's format, repaired so that it takes them.

    The providers are `openai`, `openai-strict`, `claude`, `claude-strict`, `gemini` and `ollama`. With
    `api="responses"`, the format is that of OpenAI's Responses API. Each tool is named `server__tool`, and
    `.call(name, arguments)` undoes the repairs and makes the call.
    """
    if api not in (None, "responses"):
        raise UsageError(f'api is "responses", or None for the provider\'s usual format, not {api!r}.')
    rules = find_provider(provider)
    return ModelTools(session, select(session.catalogs, selectors), for_responses(rules) if api else rules)


def ask(
    session: Session,
    /,
    prompt: str,
    *selectors: str,
    allow: str | Sequence[str] = (),
    code: bool = False,
    provider: str | None = None,
    watch: bool = False,
    **settings: object,
) -> Trial:
    """Send a prompt to a model that may use the selected tools, or all, and return what it did.

    A call that `allow` does not select is made only if you agree to it. With `code`, the model gets compact
    types and writes TypeScript. `watch` shows each step as it happens. Other keywords, such as `model`,
    change `settings` for this question.
    """
    if not (isinstance(prompt, str) and prompt.strip()):
        raise UsageError(
            by_door("Give the question first, as a string.", "Put the question below %%mcp_ask.")
        )
    if code and provider:
        repairing = by_door("provider=", "--for")
        raise UsageError(
            f"{option('code', True)} sends types, and no schema for {repairing} to repair. Leave out one."
        )
    endpoint = Endpoint(model_settings(session, settings), provider)
    supervisor = Supervisor(
        session, select(session.catalogs, listed(allow)) if allow else (), is_watched=watch
    )
    if code:
        from mcp_notebook.models.code_offer import CodeOffer  # which brings a web server with it

        offer: Offer = CodeOffer(supervisor, selectors)
    else:
        offer = FunctionOffer(supervisor, selectors, endpoint.provider)
    with closing(offer):
        return converse(supervisor, offer, prompt.strip(), endpoint)


def model_settings(session: Session, changes: dict[str, object]) -> McpNotebook:
    """With the key read from the environment, if it names a variable."""
    settings = session.settings.changed(**changes)
    settings.api_key = re.sub(r"\$\{(\w+)\}", lambda match: from_environment(match[1]), settings.api_key)
    masking.note_value("", settings.base_url)
    return settings
