"""`%%mcp_ask`."""

import re
from contextlib import closing

from mcp_notebook import masking
from mcp_notebook.api import session
from mcp_notebook.catalog.selection import select
from mcp_notebook.commands.grammar import Options
from mcp_notebook.errors import UsageError
from mcp_notebook.magics.magic import Invocation, Magic, magic_parser
from mcp_notebook.magics.settings import McpNotebook
from mcp_notebook.models import ask as chat
from mcp_notebook.models.endpoint import ModelSettings
from mcp_notebook.models.function_calling import FunctionOffer, Offer
from mcp_notebook.models.supervision import Supervised
from mcp_notebook.models.trial import Trial
from mcp_notebook.sources.configs.variables import from_environment
from mcp_notebook.targets.providers.table import find_provider
from mcp_notebook.text.names import is_python_name

ASK = magic_parser(
    "%%mcp_ask",
    "[SELECTOR…] [options]",
    """
Send the cell to a model that may use the selected tools, and watch what it does.

  %%mcp_ask github --allow github.list* -o trial
  Which bugs are open?

It returns what the model did: .answer, .calls, .usage, .steps, .ending and .messages.
%config McpNotebook sets the model, its address and its key.
""",
)
ASK.add_argument("selectors", nargs="*", metavar="SELECTOR")
ASK.add_argument("--allow", action="append", default=[], metavar="SELECTOR", help="call these without asking")
ASK.add_argument("--model", help="for this cell only")
ASK.add_argument("--max-steps", type=int, metavar="N", help="how many times to ask the model")
ASK.add_argument("--for", dest="provider", metavar="PROVIDER", help="whose rules to mend by (openai)")
ASK.add_argument("--code", action="store_true", help="give it compact types, and a tool that runs TypeScript")
ASK.add_argument("-o", "--output", metavar="NAME", help="bind what the model did")


def ask(given: Invocation) -> Trial:
    options = ASK.read(given.words)
    if given.cell is None:
        raise UsageError("Put the question below %%mcp_ask, in the same cell. See %%mcp_ask?")
    if options.output and not is_python_name(options.output):
        raise UsageError(f"{options.output} cannot be a variable's name. -o takes a plain name.")
    if options.max_steps is not None and options.max_steps < 1:
        raise UsageError(f"--max-steps takes a number above 0, not {options.max_steps}.")
    if options.code and options.provider:
        raise UsageError("--code sends types, and no schema for --for to mend. Leave out one of them.")
    settings = _settings(given.settings, options)
    supervised = Supervised(session, select(session.catalogs, options.allow) if options.allow else ())
    if options.code:
        from mcp_notebook.models.code_offer import CodeOffer  # which brings a web server with it

        offer: Offer = CodeOffer(supervised, options.selectors)
    else:
        offer = FunctionOffer(supervised, options.selectors, find_provider(options.provider or "openai"))
    with closing(offer):
        trial = chat.ask(supervised, offer, given.cell.strip(), settings)
    if options.output:
        given.variables[options.output] = trial
    return trial


def _settings(settings: McpNotebook, options: Options) -> ModelSettings:
    key = re.sub(r"\$\{(\w+)\}", lambda match: from_environment(match[1]), settings.api_key)
    masking.add_secret(key)
    masking.note_value("", settings.base_url)
    return ModelSettings(
        model=options.model or settings.model,
        base_url=settings.base_url,
        api_key=key,
        temperature=settings.temperature,
        max_tokens=settings.max_tokens,
        system_prompt=settings.system_prompt,
        max_steps=options.max_steps or settings.max_steps,
    )


MAGICS = [Magic(ASK, ask, "selectors")]
