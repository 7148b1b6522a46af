"""What a model's name means, and which settings it needs. Importing this loads no model library."""

import ipaddress
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from urllib.parse import urlsplit

from hardwon.errors import InputError, did_you_mean
from hardwon.models import model_files

DEFAULT_MODEL = "local:HuggingFaceTB/SmolLM3-3B"
CHARACTERS_PER_TOKEN = 3


@dataclass(frozen=True)
class Provider:
    """Where a provider's settings are in the environment, and what to assume of its models."""

    key_variables: tuple[str, ...]
    url_variable: str
    # None means that it must be set, and "" that the provider's library works it out.
    default_url: str | None
    needs_key: bool = True
    context_tokens: int = 128_000
    answer_tokens: int = 16_000
    example_url: str = "http://localhost:8000/v1"
    # Its name in genai-prices. Without one, only the address says whose list applies.
    listed_as: str | None = None
    # The provider whose rules for a response format it shares.
    formats_like: str | None = None
    # A cloud that signs in by itself needs one of these, and the variables of its secrets are hidden.
    place_variables: tuple[str, ...] = ()
    secret_variables: tuple[str, ...] = ()

    @property
    def variables(self) -> tuple[str, ...]:
        return (*self.key_variables, self.url_variable, *self.place_variables, *self.secret_variables)

    def key(self, environ: Mapping[str, str]) -> str:
        return next(filter(None, (environ.get(name, "").strip() for name in self.key_variables)), "")

    def url(self, environ: Mapping[str, str]) -> str:
        return environ.get(self.url_variable, "").strip() or self.default_url or ""


PROVIDERS = {
    "anthropic": Provider(
        ("ANTHROPIC_API_KEY",), "ANTHROPIC_BASE_URL", "https://api.anthropic.com", listed_as="anthropic"
    ),
    "openai": Provider(
        ("OPENAI_API_KEY",), "OPENAI_BASE_URL", "https://api.openai.com/v1", listed_as="openai"
    ),
    "google": Provider(
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        "GOOGLE_GEMINI_BASE_URL",
        "https://generativelanguage.googleapis.com",
        listed_as="google",
    ),
    "azure": Provider(
        ("AZURE_OPENAI_API_KEY",),
        "AZURE_OPENAI_ENDPOINT",
        None,
        example_url="https://NAME.openai.azure.com",
        listed_as="azure",
        formats_like="openai",
    ),
    "bedrock": Provider(
        ("AWS_BEARER_TOKEN_BEDROCK",),
        "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
        "",
        needs_key=False,
        answer_tokens=8_000,
        listed_as="aws",
        formats_like="anthropic",
        place_variables=("AWS_REGION", "AWS_DEFAULT_REGION", "AWS_PROFILE"),
        secret_variables=("AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"),
    ),
    "vertex": Provider(
        ("GOOGLE_CLOUD_API_KEY",),
        "GOOGLE_VERTEX_BASE_URL",
        "",
        needs_key=False,
        listed_as="google",
        formats_like="google",
        place_variables=("GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_API_KEY"),
    ),
    "openrouter": Provider(
        ("OPENROUTER_API_KEY",),
        "OPENROUTER_BASE_URL",
        "https://openrouter.ai/api/v1",
        context_tokens=32_000,
        answer_tokens=8_000,
        listed_as="openrouter",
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
_OTHER_NAMES = {"gemini": "google", "aws": "bedrock", "google-cloud": "vertex", "google-vertex": "vertex"}
_PRIVATE_DOMAINS = (".localhost", ".local", ".internal", ".lan", ".home.arpa")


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
        hint = did_you_mean(_OTHER_NAMES.get(provider, provider), [*PROVIDERS, "local"])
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
    if provider.place_variables and not any(environ.get(one) for one in provider.place_variables):
        return f'Model "{name}" needs {" or ".join(provider.place_variables)}, in the environment or in .env.'
    url = provider.url(environ)
    if (url or provider.default_url is None) and not _is_web_address(url):
        return (
            f'Model "{name}" needs its server\'s address: set {provider.url_variable} '
            f"to a URL such as {provider.example_url}."
        )
    return None


def is_own(name: str) -> bool:
    """Whether the model runs on the owner's own machines, where nobody charges for a call."""
    provider, model = split_name(name)
    if provider == "ollama":
        is_cloud = model.endswith(("-cloud", ":cloud")) or "ollama.com" in PROVIDERS[provider].url(os.environ)
        return not is_cloud
    return provider == "local" or (provider == "compat" and _is_nearby(PROVIDERS[provider].url(os.environ)))


def listed_under(name: str) -> tuple[str | None, str | None]:
    """The provider to look for in genai-prices, or else the address: any server can name a model "gpt-4o"."""
    provider = PROVIDERS[split_name(name)[0]]
    return (provider.listed_as, None) if provider.listed_as else (None, provider.url(os.environ))


def is_cached(name: str) -> bool:
    """Whether the model can be used with no download or conversion. Served models always can."""
    provider, model = split_name(name)
    return provider != "local" or model_files.gguf_path(model_files.parse_source(model)).is_file()


@cache
def _is_nearby(url: str) -> bool:
    """Hosted services use TLS and public names. A server that people run for themselves seldom does."""
    if not _is_web_address(url) or urlsplit(url).scheme == "https":
        return False
    host = urlsplit(url).hostname or ""
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith(_PRIVATE_DOMAINS)


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
