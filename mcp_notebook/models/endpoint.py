"""Requests to an OpenAI-compatible endpoint."""

import json
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

from mcp_notebook.errors import ConnectError, UsageError
from mcp_notebook.models.completion import Completion, Usage, read_usage
from mcp_notebook.session.settings import McpNotebook
from mcp_notebook.targets.providers.table import COMPATIBLE, PROVIDERS, Provider, find_provider
from mcp_notebook.targets.providers.tokens import estimated_tokens
from mcp_notebook.text.doors import by_door, setting
from mcp_notebook.text.values import JsonObject, brief, sendable

TRY_AGAIN = "Try again, or offer fewer tools."
_TIMEOUT = 600
_OLD_LIMIT, _NEW_LIMIT = "max_tokens", "max_completion_tokens"
_EFFORT = "reasoning_effort"
_OLLAMA_PORT = 11434
_SETTING_AT_FAULT = {401: "api_key", 403: "api_key", 404: "model"}

# A count below this share of our estimate means a cut. Others than Ollama may rewrite tools far more briefly.
_LEAST_SHARE_ON_OLLAMA, _LEAST_SHARE = 0.75, 0.35
_LEAST_TOKENS_LOST = 1_000


class Endpoint:
    def __init__(self, settings: McpNotebook, provider: str | None = None) -> None:
        """With no `provider`, the address decides by whose rules the tools are repaired."""
        try:
            import openai  # noqa: F401
        except ImportError as error:
            raise UsageError("Asking a model needs the openai library. Run: pip install openai") from error
        try:
            address = urlsplit(settings.base_url)
            host, port = f".{address.hostname}", address.port
        except ValueError as error:
            raise UsageError(f"{setting('base_url')} is not a URL: {error}.") from error
        self.settings = settings
        # Ollama's address is often given without the `/v1` of its OpenAI-compatible routes.
        self._url = settings.base_url if address.path.strip("/") else settings.base_url.rstrip("/") + "/v1"
        self._is_openai = host.endswith(".openai.com")
        has_openai_models = self._is_openai or host.endswith(".openai.azure.com")
        self._is_ollama = port == _OLLAMA_PORT or host.endswith(".ollama.com") or provider == "ollama"
        usual = PROVIDERS["ollama"] if self._is_ollama else COMPATIBLE
        usual = PROVIDERS["openai"] if has_openai_models else usual
        self.provider: Provider = usual if provider is None else find_provider(provider)
        # OpenAI's newer models refuse the old name, while Ollama ignores the new one.
        self.limit_name = _NEW_LIMIT if has_openai_models else _OLD_LIMIT
        self._effort: str | None = None
        self.warnings: dict[str, str] = {}
        """What the replies have shown that the user should know, by topic."""

    async def complete(self, messages: list[JsonObject], tools: list[JsonObject]) -> Completion:
        import openai

        where, fields = f"The model endpoint {self._url}", self._fields()
        try:
            answer = await self._request(messages, tools, fields)
            if failure := _failure_in(answer):
                raise ConnectError(f"{where} reported an error: {brief(failure, 300)}")
            choice, usage = answer["choices"][0], read_usage(answer.get("usage"))
            completion = Completion(
                _with_tool_calls(choice["message"]), str(choice.get("finish_reason", "")), usage
            )
        except openai.APIStatusError as error:
            if error.status_code in (400, 422) and self._follows_advice(str(error.body), fields):
                return await self.complete(messages, tools)
            at_fault = _SETTING_AT_FAULT.get(error.status_code)
            advice = f"Check {setting(at_fault)}." if at_fault else TRY_AGAIN
            said = f"{where} answered HTTP {error.status_code}: {brief(error.body, 300)}"
            raise ConnectError(f"{said}\n{advice}") from error
        except openai.APIConnectionError as error:
            advice = f"Start it (for Ollama: ollama serve), or set {setting('base_url')}."
            raise ConnectError(f"{where} did not answer. {advice}") from error
        except (AttributeError, LookupError, TypeError, ValueError, openai.OpenAIError) as error:
            advice = f"Check {setting('base_url')}."
            raise ConnectError(f"{where} did not send a chat completion. {advice}") from error
        if completion.has_lost_its_calls:
            raise ConnectError(f"{where} said that the model called a tool, but sent no call.")
        if answer.get("system_fingerprint") == "fp_ollama":
            self._notice_ollama(has_tools=bool(tools))
        self._notice_cut(messages, tools, usage)
        return completion

    def _fields(self) -> JsonObject:
        settings = self.settings
        ours = {
            "temperature": settings.temperature,
            self.limit_name: settings.max_tokens,
            _EFFORT: self._effort,
        }
        return {name: value for name, value in ours.items() if value is not None} | settings.extra_body

    def _follows_advice(self, refusal: str, sent: JsonObject) -> bool:
        """Change the fields as a refusal asks. Returns whether they now differ from those that were sent."""
        if _OLD_LIMIT in sent and _NEW_LIMIT in refusal:
            self.limit_name = _NEW_LIMIT
        if _EFFORT not in sent and _EFFORT in refusal and "none" in refusal:
            self._effort = "none"
            self.warnings["effort"] = (
                f'{self.settings.model} takes tools here only with {_EFFORT} "none", so it did not reason.'
            )
        return self._fields().keys() != sent.keys()

    def _notice_ollama(self, *, has_tools: bool) -> None:
        self._is_ollama = True
        if has_tools and self.provider is COMPATIBLE:
            choice = by_door('provider="ollama"', "--for ollama")
            self.warnings["ollama"] = (
                f"The endpoint is Ollama, which drops a parameter's limits and default. Use {choice}."
            )

    def _notice_cut(self, messages: list[JsonObject], tools: list[JsonObject], usage: Usage | None) -> None:
        if not (usage and (count := usage["prompt_tokens"])):
            return
        texts = [json.dumps(tools, ensure_ascii=False, separators=(",", ":"))]
        sent = sum(map(_tokens_in, texts + [str(message["content"] or "") for message in messages]))
        share = _LEAST_SHARE_ON_OLLAMA if self._is_ollama else _LEAST_SHARE
        if count < share * sent and sent - count > _LEAST_TOKENS_LOST:
            self.warnings["cut"] = (
                f"The endpoint counted {count:,} tokens in a prompt of about {sent:,}, so it has probably "
                "cut the prompt. Raise its context length (for Ollama: OLLAMA_CONTEXT_LENGTH), "
                "or offer fewer tools."
            )

    async def _request(self, messages: list[JsonObject], tools: list[JsonObject], fields: JsonObject) -> Any:
        """The SDK itself tries again after a lost connection, a rate limit or a server's error."""
        import openai

        from mcp_notebook.client.routing import RoutingTransport

        async with openai.AsyncOpenAI(
            base_url=self._url,
            api_key=self.settings.api_key or "unused",
            timeout=_TIMEOUT,
            http_client=openai.DefaultAsyncHttpxClient(transport=RoutingTransport()),
        ) as client:
            if not self._is_openai:  # the SDK reads these from the environment, and sends them to any host
                client.organization = client.project = None
            answer = await client.chat.completions.create(
                model=self.settings.model,
                messages=sendable(messages),
                tools=sendable(tools) or openai.omit,
                extra_body=sendable(fields),
            )
        return answer.model_dump(exclude_none=True, warnings=False)


_tokens_in = lru_cache(maxsize=32)(estimated_tokens)


def _with_tool_calls(message: JsonObject) -> JsonObject:
    """Some endpoints still send a call in the older form, as `function_call`."""
    if message.get("tool_calls") or not (function := message.get("function_call")):
        return dict(message)
    return message | {"tool_calls": [{"id": "call_0", "type": "function", "function": function}]}


def _failure_in(answer: JsonObject) -> object:
    """Some endpoints send an error with status 200, at the top or inside the choice."""
    choice = (answer.get("choices") or [{}])[0]
    has_failed = choice.get("finish_reason") == "error"
    return answer.get("error") or choice.get("error") or (has_failed and "it gave no reason")
