"""The settings that one served model is sent: its cap, its effort, its temperature and its caching."""

import hashlib
from dataclasses import dataclass
from typing import Any, cast

from pydantic_ai.profiles import ModelProfile
from pydantic_ai.settings import ModelSettings

from hardwon.models.call import Request
from hardwon.models.names import PROVIDERS

# Tokens to think in, beyond those of the answer. The more is for a high effort, or once that was too few.
_ROOM, _MORE_ROOM = 16_000, 48_000
_SPEAK_OPENAI = ("openai", "azure", "ollama", "compat")


@dataclass
class RequestSettings:
    """It also keeps what the server has shown of the model, which no workflow's settings change."""

    provider: str
    profile: ModelProfile
    takes_max_tokens: bool = True
    takes_temperature: bool = True
    has_thought: bool = False

    @property
    def marks_cache_points(self) -> bool:
        return self.profile.get("supports_cache", False)

    def cap(self, request: Request) -> int:
        return request.answer_tokens(PROVIDERS[self.provider].answer_tokens, self._room(request))

    def can_have_more_room(self, request: Request) -> bool:
        return not request.stated.max_tokens and self._room(request) < _MORE_ROOM

    def of(self, request: Request, cap: int) -> ModelSettings:
        # Only a tool loop sends the same turns again, and writing to a cache costs extra.
        settings: dict[str, Any] = {"cache": {"messages": bool(request.tools)}}
        if self.takes_max_tokens:
            settings["max_tokens"] = cap
        else:
            settings["extra_body"] = {"max_completion_tokens": cap}
        if request.temperature is not None and self.takes_temperature:
            settings["temperature"] = request.temperature
        if effort := request.stated.reasoning:
            if self.provider in _SPEAK_OPENAI and not self.profile.get("supports_thinking"):
                # pydantic-ai sends an effort only to a model that it knows by name.
                settings["openai_reasoning_effort"] = effort
            else:
                settings["thinking"] = False if effort == "none" else effort
        if self.provider == "openai":
            # OpenAI caches by itself, and finds a prefix more often when calls that share it share this.
            system = str(getattr(request.messages[0].parts[0], "content", ""))
            settings["openai_prompt_cache_key"] = hashlib.sha256(system.encode(errors="replace")).hexdigest()[
                :32
            ]
        return cast(ModelSettings, settings)

    def _room(self, request: Request) -> int:
        effort = request.stated.reasoning
        if request.needs_room or effort in ("high", "xhigh", "max"):
            return _MORE_ROOM
        by_default = self.has_thought or self.profile.get("thinking_enabled_by_default")
        thinks = effort != "none" if effort else by_default
        return _ROOM if thinks or self.profile.get("thinking_always_enabled") else 0
