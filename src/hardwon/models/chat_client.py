"""OpenAI's client with a shorter path for a chat completion that is not streamed.

pydantic-ai builds the request and reads the reply, as ever. What is left out is the client's own work
between the two: it walks each request against its type hints, which changes nothing in plain JSON, and
works out the same address and headers again. That costs more than sending the request does.
"""

from typing import Any, Self

import httpx2
from openai import AsyncOpenAI, NotGiven, Omit
from openai.types import CompletionUsage
from openai.types.chat import ChatCompletion
from pydantic import ValidationError
from pydantic_ai.models import get_user_agent
from pydantic_ai.models.openai import LenientChatCompletion


class ChatClient(AsyncOpenAI):
    """Serves `client.chat.completions.create(...)`, the one call that pydantic-ai's chat model makes."""

    def __init__(self, url: str, key: str, http: httpx2.AsyncClient) -> None:
        # Without a key of its own, the client would send OPENAI_API_KEY.
        super().__init__(base_url=url, api_key=key or "api-key-not-set", http_client=http, max_retries=0)
        self._address = self._prepare_url("/chat/completions")
        self._headers = httpx2.Headers(http.headers)
        for name, value in {**self.auth_headers, **self.default_headers}.items():
            # Each header is checked again on every call, and these only describe the client.
            if isinstance(value, str) and not name.startswith("X-Stainless-"):
                self._headers[name] = value
        self._headers["User-Agent"] = get_user_agent()
        # Otherwise the first answer builds these, while the other answers wait.
        LenientChatCompletion.model_rebuild()
        CompletionUsage.model_rebuild()

    @property
    def chat(self) -> Self:  # type: ignore[override]
        return self

    @property
    def completions(self) -> Self:  # type: ignore[override]
        return self

    async def create(self, **fields: Any) -> object:
        if fields["stream"]:
            from openai.resources.chat import AsyncCompletions

            return await AsyncCompletions(self).create(**fields)
        # Hardwon sets neither, so they hold only the user agent and the HTTP client's own timeout.
        del fields["extra_headers"], fields["timeout"]
        fields.update(fields.pop("extra_body") or {})
        body = {name: value for name, value in fields.items() if not isinstance(value, Omit | NotGiven)}
        request = httpx2.Request(
            "POST", self._address, headers=self._headers, cookies=self._client.cookies, json=body
        )
        response = await self._client.send(request)
        if not response.is_success:
            raise self._make_status_error_from_response(response)
        return _completion(response)


def _completion(response: httpx2.Response) -> object:
    """A reply that is not valid goes on as OpenAI's client gives it, for pydantic-ai to mend or refuse."""
    try:
        body = response.json()
    except ValueError:
        return response.text
    # LiteLLM's proxy reports a call's cost in a header.
    cost = response.headers.get("x-litellm-response-cost")
    if cost and isinstance(body, dict) and isinstance(body.get("usage"), dict):
        body["usage"].setdefault("cost", cost)
    try:
        return LenientChatCompletion.model_validate(body)
    except ValidationError:
        return ChatCompletion.construct(**body) if isinstance(body, dict) else body
