"""Builds pydantic-ai's model for a name, importing only that provider's library."""

from functools import cache

import httpx2
from pydantic_ai.models import Model

from hardwon.models.faults import refuse_false_success


def build_model(provider: str, model: str, url: str, key: str) -> Model:
    """Retries are turned off on the client: as a request's setting, that copies the client for each call."""
    http = _http_client(url)
    if provider == "anthropic":
        from anthropic.types.beta import BetaMessage
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        anthropic = AnthropicProvider(api_key=key, base_url=url, http_client=http)
        anthropic.client.max_retries = 0
        # Otherwise the first answer builds the validators, while the other answers wait.
        BetaMessage.construct(content=[{"type": "text", "text": ""}])
        return AnthropicModel(model, provider=anthropic)
    if provider == "google":
        from pydantic_ai.models.google import GoogleModel
        from pydantic_ai.providers.google import GoogleProvider

        google = GoogleProvider(api_key=key, base_url=url, http_client=http)
        return GoogleModel(model, provider=google, settings={"max_retries": 0})
    if provider == "openrouter":
        from pydantic_ai.models.openrouter import OpenRouterModel
        from pydantic_ai.providers.openrouter import OpenRouterProvider

        router = OpenRouterProvider(api_key=key, base_url=url, http_client=http)
        router.client.max_retries = 0
        return OpenRouterModel(model, provider=router)
    if provider == "openai":
        from openai.types.responses import Response
        from pydantic_ai.models.openai import OpenAIResponsesModel
        from pydantic_ai.providers.openai import OpenAIProvider

        openai = OpenAIProvider(api_key=key, base_url=url, http_client=http)
        openai.client.max_retries = 0
        # As for Anthropic, the first answer would wait for this.
        Response.model_rebuild()
        return OpenAIResponsesModel(model, provider=openai)
    if provider == "ollama":
        from pydantic_ai.models.ollama import OllamaModel
        from pydantic_ai.providers.ollama import OllamaProvider

        from hardwon.models.chat_client import ChatClient

        # Ollama's own tools print its address without the path of its chat-completions API.
        url = url.rstrip("/").removesuffix("/v1") + "/v1"
        return OllamaModel(model, provider=OllamaProvider(openai_client=ChatClient(url, key, http)))
    return _compatible_model(model, url, key, http)


def _compatible_model(model: str, url: str, key: str, http: httpx2.AsyncClient) -> Model:
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    from hardwon.models.chat_client import ChatClient

    # A name says nothing sure about an unknown server, so assume only the common protocol.
    profile = OpenAIModelProfile(
        supports_json_schema_output=True, openai_chat_supports_max_completion_tokens=False
    )
    server = OpenAICompatibleProvider(
        "compat", openai_client=ChatClient(url, key, http), profile=lambda _: profile
    )
    return OpenAIChatModel(model, provider=server)


@cache
def _http_client(url: str) -> httpx2.AsyncClient:
    """One pool of connections for each server. A request's own deadline is what bounds a call."""
    return httpx2.AsyncClient(
        timeout=httpx2.Timeout(3600, connect=10),
        limits=httpx2.Limits(max_connections=None, max_keepalive_connections=64),
        event_hooks={"response": [refuse_false_success]},
    )
