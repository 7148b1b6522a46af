"""What a model's name means, and which settings it needs. Importing this loads no model library."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit

from hardwon.errors import InputError, did_you_mean
from hardwon.models import model_files

DEFAULT_MODEL = "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"
CHARACTERS_PER_TOKEN = 3


@dataclass(frozen=True)
class Provider:
    """Where a provider's settings are in the environment, and what to assume of its models."""

    key_variables: tuple[str, ...]
    url_variable: str
    default_url: str | None
    needs_key: bool = True
    context_tokens: int = 128_000
    answer_tokens: int = 16_000

    def key(self, environ: Mapping[str, str]) -> str:
        return next(filter(None, (environ.get(name, "").strip() for name in self.key_variables)), "")

    def url(self, environ: Mapping[str, str]) -> str:
        return environ.get(self.url_variable, "").strip() or self.default_url or ""


PROVIDERS = {
    "anthropic": Provider(("ANTHROPIC_API_KEY",), "ANTHROPIC_BASE_URL", "https://api.anthropic.com"),
    "openai": Provider(("OPENAI_API_KEY",), "OPENAI_BASE_URL", "https://api.openai.com/v1"),
    "google": Provider(
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        "GOOGLE_GEMINI_BASE_URL",
        "https://generativelanguage.googleapis.com",
    ),
    "openrouter": Provider(
        ("OPENROUTER_API_KEY",),
        "OPENROUTER_BASE_URL",
        "https://openrouter.ai/api/v1",
        context_tokens=32_000,
        answer_tokens=8_000,
    ),
    "ollama": Provider(
        ("OLLAMA_API_KEY",),
        "OLLAMA_BASE_URL",
        "http://localhost:11434/v1",
        needs_key=False,
        context_tokens=4_096,
        answer_tokens=4_096,
    ),
    "compat": Provider(
        ("HARDWON_API_KEY",),
        "HARDWON_BASE_URL",
        None,
        needs_key=False,
        context_tokens=32_000,
        answer_tokens=4_096,
    ),
}


def split_name(name: str) -> tuple[str, str]:
    """The provider, and its own name for the model, which may hold more colons."""
    provider, _, model = name.partition(":")
    return provider, model


def check_name(name: str) -> None:
    """Raise InputError unless the name is well formed. No provider is asked whether it exists."""
    provider, model = split_name(name)
    if not model.strip():
        raise InputError(f'Model "{name}" must be written provider:name, as in "{DEFAULT_MODEL}".')
    if provider == "local":
        model_files.parse_source(model)
    elif provider not in PROVIDERS:
        hint = did_you_mean({"gemini": "google"}.get(provider, provider), [*PROVIDERS, "local"])
        raise InputError(f'Model "{name}": unknown provider "{provider}".{hint}')
    elif model != model.strip() or (provider != "compat" and re.search(r"\s", model)):
        raise InputError(f'Model "{name}" has a stray space in its name.')
    elif provider == "openrouter" and "/" not in model:
        raise InputError(f'Model "{name}" must name its maker too: "openrouter:<maker>/{model}".')


def missing_setting(name: str, environ: Mapping[str, str]) -> str | None:
    """A sentence naming the environment variable that must be set first, if there is one."""
    provider = PROVIDERS.get(split_name(name)[0])
    if provider is None:
        return None
    key, key_variable = provider.key(environ), " or ".join(provider.key_variables)
    if provider.needs_key and not key:
        return f'Model "{name}" needs a key: set {key_variable}, in the environment or in .env.'
    if not (key.isascii() and key.isprintable()):
        return f'Model "{name}": set {key_variable} again. It holds a character that no key has.'
    if not _is_web_address(provider.url(environ)):
        return (
            f'Model "{name}" needs its server\'s address: set {provider.url_variable} '
            "to a URL such as http://localhost:8000/v1."
        )
    return None


def context_tokens(name: str) -> int:
    """The context size to plan for: exact for an embedded model on disk, cautious for the rest."""
    provider, model = split_name(name)
    if provider == "local":
        return model_files.context_tokens(model_files.parse_source(model))
    return PROVIDERS[provider].context_tokens


def is_cached(name: str) -> bool:
    """Whether the model can be used with no download or conversion. Served models always can."""
    provider, model = split_name(name)
    return provider != "local" or model_files.gguf_path(model_files.parse_source(model)).is_file()


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
