"""`mcp_notebook.settings`, which `%config McpNotebook` lists and sets too."""

import json
from typing import Any, cast

from traitlets import Bool, Dict, Enum, Float, Int, TraitError, Unicode, validate
from traitlets.config import Configurable

from mcp_notebook import masking
from mcp_notebook.client.settings import DEFAULT_TIMEOUT
from mcp_notebook.errors import UsageError
from mcp_notebook.schema.properties import Properties
from mcp_notebook.text.names import suggestion


class _Key(str):
    """`%config` prints each setting's repr."""

    def __repr__(self) -> str:
        return repr(masking.MASK if self and not self.startswith("${") else str(self))


class McpNotebook(Configurable):
    """Settings of mcp-notebook."""

    timeout = Float(
        DEFAULT_TIMEOUT, min=0.001, config=True, help="Seconds, for servers connected from now on."
    )
    properties = cast(
        Properties, Enum(["camel", "wire"], "camel", config=True, help="How TypeScript names properties.")
    )
    replay = Bool(False, config=True, help="Whether a connection with --record is answered from that file.")

    model = Unicode("llama3.2", config=True, help="The model that %%mcp_ask and %mcp_eval use.")
    base_url = Unicode("http://localhost:11434/v1", config=True, help="An OpenAI-compatible endpoint.")
    api_key = Unicode("", config=True, help="The endpoint's key, or '${NAME}' for an environment variable.")
    temperature = Float(None, allow_none=True, config=True, help="The model's temperature.")
    max_tokens = Int(None, allow_none=True, config=True, help="The most tokens in one answer of the model.")
    system_prompt = Unicode("", config=True, help="What the model is told first.")
    extra_body = Dict(config=True, help="More fields for each request, such as reasoning_effort.")
    max_steps = Int(8, min=1, config=True, help="How many times one %%mcp_ask cell may ask the model.")

    @validate("api_key")
    def _mask_key(self, proposal: Any) -> str:
        if not proposal["value"].startswith("${"):
            masking.add_secret(proposal["value"], "api key")
        return _Key(proposal["value"])

    @validate("extra_body")
    def _check_fields(self, proposal: Any) -> Any:
        fields = proposal["value"]
        if ours := fields.keys() & {"model", "messages", "tools", "stream"}:
            raise TraitError(f"It cannot hold {min(ours)}, which mcp-notebook decides.")
        try:
            json.dumps(fields, allow_nan=False)
        except (TypeError, ValueError) as error:
            raise TraitError(f"It must be JSON: {error}.") from error
        for name, value in fields.items():
            if isinstance(value, str):
                masking.note_value(str(name), value)
        return fields

    def __setattr__(self, name: str, value: object) -> None:
        """A misspelt name is refused, or it would be set and have no effect."""
        if not (name.startswith("_") or hasattr(type(self), name)):
            raise UsageError(f"There is no setting {name}. {suggestion(name, self.trait_names(config=True))}")
        try:
            super().__setattr__(name, value)
        except TraitError as error:
            raise UsageError(f"{name} cannot be set so. {error}") from error

    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.trait_names(config=True)}

    def changed(self, **changes: object) -> "McpNotebook":
        """A copy, for one operation."""
        copy = McpNotebook()
        for name, value in (self.values() | changes).items():
            setattr(copy, name, value)
        return copy

    def __repr__(self) -> str:
        return masking.mask("\n".join(f"{name} = {value!r}" for name, value in self.values().items()))
