"""One request to an OpenAI-compatible endpoint."""

from typing import Any, NamedTuple
from urllib.parse import urlsplit

from mcp_notebook.errors import ConnectError, UsageError
from mcp_notebook.session.settings import McpNotebook
from mcp_notebook.text.doors import setting
from mcp_notebook.text.values import Json, JsonObject, brief, sendable

_TIMEOUT = 600
_OLD_LIMIT, _NEW_LIMIT = "max_tokens", "max_completion_tokens"
_OPENAI_HOSTS = (".openai.com", ".openai.azure.com")
_SETTING_AT_FAULT = {401: "api_key", 403: "api_key", 404: "model"}


class Completion(NamedTuple):
    message: JsonObject
    finish_reason: Json
    usage: Json


class Endpoint:
    def __init__(self, settings: McpNotebook) -> None:
        try:
            import openai  # noqa: F401
        except ImportError as error:
            raise UsageError("Asking a model needs the openai library. Run: pip install openai") from error
        try:
            address = urlsplit(settings.base_url)
        except ValueError as error:
            raise UsageError(f"{setting('base_url')} is not a URL: {error}.") from error
        self._settings = settings
        # Ollama's address is often given without the `/v1` of its OpenAI-compatible routes.
        self._url = settings.base_url if address.path.strip("/") else settings.base_url.rstrip("/") + "/v1"
        # OpenAI's newer models refuse the old name aloud, while Ollama ignores the new one in silence.
        self.limit_name = _NEW_LIMIT if (address.hostname or "").endswith(_OPENAI_HOSTS) else _OLD_LIMIT

    async def complete(self, messages: list[JsonObject], tools: list[JsonObject]) -> Completion:
        import openai

        where = f"The model endpoint {self._url}"
        try:
            answer = await self._request(messages, tools)
            if failure := getattr(answer, "error", None):  # some endpoints send theirs with status 200
                raise ConnectError(f"{where} reported an error: {brief(failure, 300)}")
            whole = answer.model_dump(exclude_none=True, warnings=False)
            choice = whole["choices"][0]
            return Completion(dict(choice["message"]), choice.get("finish_reason"), whole.get("usage"))
        except openai.APIStatusError as error:
            if error.status_code in (400, 422) and self._is_told_the_new_name(str(error.body)):
                self.limit_name = _NEW_LIMIT
                return await self.complete(messages, tools)
            at_fault = _SETTING_AT_FAULT.get(error.status_code)
            advice = f"Check {setting(at_fault)}." if at_fault else "Try again, or offer fewer tools."
            said = f"{where} answered HTTP {error.status_code}: {brief(error.body, 300)}"
            raise ConnectError(f"{said}\n{advice}") from error
        except openai.APIConnectionError as error:
            advice = f"Start it (for Ollama: ollama serve), or set {setting('base_url')}."
            raise ConnectError(f"{where} did not answer. {advice}") from error
        except (AttributeError, LookupError, TypeError, ValueError, openai.OpenAIError) as error:
            advice = f"Check {setting('base_url')}."
            raise ConnectError(f"{where} did not send a chat completion. {advice}") from error

    def _is_told_the_new_name(self, refusal: str) -> bool:
        was_sent = self.limit_name == _OLD_LIMIT and self._settings.max_tokens is not None
        return was_sent and _NEW_LIMIT in refusal

    async def _request(self, messages: list[JsonObject], tools: list[JsonObject]) -> Any:
        """The SDK itself tries again after a lost connection, a rate limit or a server's error."""
        import openai

        settings = self._settings
        chosen = {
            "messages": messages,
            "tools": tools or None,
            "temperature": settings.temperature,
            self.limit_name: settings.max_tokens,
        }
        given = {name: value for name, value in chosen.items() if value is not None}
        key = settings.api_key or "unused"
        async with openai.AsyncOpenAI(base_url=self._url, api_key=key, timeout=_TIMEOUT) as client:
            return await client.chat.completions.create(model=settings.model, **sendable(given))
