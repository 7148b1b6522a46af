"""pydantic-ai's chat-completions model, for the replies that servers other than OpenAI's send."""

import json
from contextlib import suppress

from openai.types.chat import ChatCompletion, ChatCompletionChunk
from pydantic_ai.models.ollama import OllamaModel
from pydantic_ai.models.openai import LenientChatCompletion, OpenAIChatModel, OpenAIStreamedResponse
from pydantic_ai.usage import RequestUsage

from hardwon.models.prices import reported_cost


class MendingChatModel(OpenAIChatModel):
    def validate_completion(self, response: ChatCompletion) -> LenientChatCompletion:
        # A reply of another shape altogether is for pydantic-ai to refuse.
        with suppress(AttributeError, IndexError, TypeError):
            choice = response.choices[0]
            if isinstance(text := choice.message.content, str) and "<think>" in text:
                choice.message.content = _with_true_tags(text, is_cut_off=choice.finish_reason == "length")
            for call in choice.message.tool_calls or ():
                function = call.function  # type: ignore[union-attr]
                if not isinstance(function.arguments, str):
                    function.arguments = json.dumps(function.arguments or {}, ensure_ascii=False)
        return super().validate_completion(response)


class _CostedStream(OpenAIStreamedResponse):
    def _map_usage(self, response: ChatCompletionChunk) -> RequestUsage:
        return _with_cost(super()._map_usage(response), response)


class CompatibleModel(MendingChatModel):
    """It also reads the cost that a gateway reports."""

    @property
    def streamed_response_cls(self) -> type[OpenAIStreamedResponse]:
        return _CostedStream

    def _map_usage(self, response: ChatCompletion) -> RequestUsage:
        return _with_cost(super()._map_usage(response), response)


class OllamaChatModel(CompatibleModel, OllamaModel):
    pass


def _with_true_tags(text: str, *, is_cut_off: bool) -> str:
    """pydantic-ai takes every pair of tags for thinking, and thinking that was cut off for an answer."""
    if is_cut_off and text.lstrip().startswith("<think>") and "</think>" not in text:
        return f"{text}</think>"
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return text
    # In JSON the tag can only be inside a string, where this means the same.
    return text.replace("<think>", "\\u003cthink>")


def _with_cost(usage: RequestUsage, response: ChatCompletion | ChatCompletionChunk) -> RequestUsage:
    if usage.cost is None and response.usage and response.usage.model_extra:
        usage.cost = reported_cost(response.usage.model_extra)
    return usage
