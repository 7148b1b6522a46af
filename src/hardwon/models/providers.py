"""Builds pydantic-ai's model for a name, importing only that provider's library."""

import os
import re
from functools import cache

import httpx2
from pydantic_ai.models import Model

from hardwon.models.faults import refuse_false_success


def build_model(provider: str, model: str, url: str, key: str) -> Model:
    """Retries are turned off on the client: as a request's setting, that copies the client for each call."""
    if provider == "bedrock":
        return _bedrock_model(model, url, key)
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
    if provider in ("google", "vertex"):
        return _google_model(provider, model, url, key, http)
    if provider == "openrouter":
        from pydantic_ai.models.openrouter import OpenRouterModel
        from pydantic_ai.providers.openrouter import OpenRouterProvider

        from hardwon.models.chat_model import MendingChatModel

        class RoutedModel(MendingChatModel, OpenRouterModel):  # type: ignore[misc]
            pass

        router = OpenRouterProvider(api_key=key, base_url=url, http_client=http)
        router.client.max_retries = 0
        return RoutedModel(model, provider=router)
    if provider == "azure":
        from pydantic_ai.models.openai import OpenAIResponsesModel
        from pydantic_ai.providers.azure import AzureProvider

        # The portal shows the address in several forms. The v1 API needs no dated version.
        endpoint = re.sub(r"(?<!/)/openai(/.*)?$", "", url.rstrip("/")) + "/openai/v1"
        azure = AzureProvider(azure_endpoint=endpoint, api_key=key, http_client=http)
        azure.client.max_retries = 0
        return OpenAIResponsesModel(model, provider=azure)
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
        from pydantic_ai.providers.ollama import OllamaProvider

        from hardwon.models.chat_client import ChatClient
        from hardwon.models.chat_model import OllamaChatModel

        # Ollama's own tools print its address without the path of its chat-completions API.
        url = url.rstrip("/").removesuffix("/v1") + "/v1"
        return OllamaChatModel(model, provider=OllamaProvider(openai_client=ChatClient(url, key, http)))
    return _compatible_model(model, url, key, http)


def _google_model(provider: str, model: str, url: str, key: str, http: httpx2.AsyncClient) -> Model:
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider
    from pydantic_ai.providers.google_cloud import GoogleCloudProvider

    google: GoogleProvider | GoogleCloudProvider
    if provider == "google":
        google = GoogleProvider(api_key=key, base_url=url, http_client=http)
    elif key:
        google = GoogleCloudProvider(api_key=key, base_url=url or None, http_client=http)
    else:
        # Naming the project keeps a key for the Gemini API from being sent to Vertex.
        project, location = os.environ["GOOGLE_CLOUD_PROJECT"], os.environ.get("GOOGLE_CLOUD_LOCATION")
        google = GoogleCloudProvider(
            project=project, location=location or "global", base_url=url or None, http_client=http
        )
    return GoogleModel(model, provider=google, settings={"max_retries": 0})


def _bedrock_model(model: str, url: str, key: str) -> Model:
    """The client is built here, since pydantic-ai's own keeps botocore's retries and ten connections."""
    import boto3
    from botocore.config import Config
    from pydantic_ai.models.bedrock import BedrockConverseModel
    from pydantic_ai.providers.bedrock import BedrockProvider

    config = Config(
        retries={"total_max_attempts": 1},
        connect_timeout=10,
        read_timeout=3600,
        max_pool_connections=64,
        signature_version="bearer" if key else None,
    )
    # botocore reads the API key from the environment itself, but would still search for other credentials.
    unused = {"aws_access_key_id": "unused", "aws_secret_access_key": "unused"} if key else {}
    session = boto3.Session(region_name=os.environ.get("AWS_REGION") or None)
    client = session.client("bedrock-runtime", endpoint_url=url or None, config=config, **unused)
    return BedrockConverseModel(model, provider=BedrockProvider(bedrock_client=client))


def _compatible_model(model: str, url: str, key: str, http: httpx2.AsyncClient) -> Model:
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    from hardwon.models.chat_client import ChatClient
    from hardwon.models.chat_model import CompatibleModel

    # A name says nothing sure about an unknown server, so assume only the common protocol.
    profile = OpenAIModelProfile(
        supports_json_schema_output=True, openai_chat_supports_max_completion_tokens=False
    )
    server = OpenAICompatibleProvider(
        "compat", openai_client=ChatClient(url, key, http), profile=lambda _: profile
    )
    return CompatibleModel(model, provider=server)


@cache
def _http_client(url: str) -> httpx2.AsyncClient:
    """One pool of connections for each server. A request's own deadline is what bounds a call."""
    return httpx2.AsyncClient(
        timeout=httpx2.Timeout(3600, connect=10),
        limits=httpx2.Limits(max_connections=None, max_keepalive_connections=64),
        event_hooks={"response": [refuse_false_success]},
    )
