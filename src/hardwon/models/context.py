"""How many tokens a model's context holds: as stated, as its server says, or by the list in genai-prices."""

import os
import re
import threading
import time
from functools import cache
from typing import Any, Literal, NamedTuple

from hardwon.models import model_files
from hardwon.models.names import (
    CHARACTERS_PER_TOKEN,
    PROVIDERS,
    check_name,
    is_own,
    listed_under,
    missing_setting,
    split_name,
)
from hardwon.models.stated import Stated

_MOST_CHARACTERS_PER_TOKEN, _MOST_CHARACTERS_SERVED = 6, 1_000_000
_SECONDS_TO_ANSWER = 5
# Ollama knows a model's context only once a call has loaded it.
_SECONDS_BEFORE_ASKING_AGAIN = 60
# In a list of models: vLLM's name for it, OpenRouter's and Together's, Groq's, and Mistral's.
_FIELDS = ("max_model_len", "context_length", "context_window", "max_context_length")

# By model and address: what the server said, and when.
_said: dict[tuple[str, str], tuple[int | None, float]] = {}
_asking = threading.Lock()


class Context(NamedTuple):
    tokens: int
    source: Literal["stated", "file", "server", "list", "assumed"]

    @property
    def characters(self) -> int:
        return self.tokens * CHARACTERS_PER_TOKEN


def context_of(name: str, stated: Stated) -> Context:
    check_name(name)
    provider, model = split_name(name)
    if provider == "local":
        # The embedded model is loaded with a context of its own, which a setting can only narrow.
        loaded = model_files.context_tokens(model_files.parse_source(model))
        if not stated.context or loaded < stated.context:
            return Context(loaded, "file")
    if stated.context:
        return Context(stated.context, "stated")
    if not is_own(name) and (listed := _listed(model, *listed_under(name))):
        return Context(listed, "list")
    if provider in ("ollama", "compat", "openrouter") and (served := _served(name)):
        return Context(served, "server")
    return Context(PROVIDERS[provider].context_tokens, "assumed")


def most_characters(name: str, stated: Stated) -> int:
    """A size past which no text fits. A served model's context may be only a guess, so it gets more."""
    known = context_of(name, stated).tokens * _MOST_CHARACTERS_PER_TOKEN
    return known if split_name(name)[0] == "local" else max(known, _MOST_CHARACTERS_SERVED)


@cache
def _listed(model: str, provider: str | None, url: str | None) -> int | None:
    from genai_prices.data_snapshot import get_snapshot

    try:
        return get_snapshot().find_provider_model(model, None, provider, url)[1].context_window
    except LookupError:
        return None


def _served(name: str) -> int | None:
    if missing_setting(name, os.environ):
        return None
    kind, model = split_name(name)
    url, key = PROVIDERS[kind].url(os.environ).rstrip("/"), PROVIDERS[kind].key(os.environ)
    with _asking:
        tokens, asked_at = _said.get((name, url), (None, None))
        if asked_at is None or (not tokens and time.monotonic() - asked_at > _SECONDS_BEFORE_ASKING_AGAIN):
            found = _of_ollama(model, url, key) if kind == "ollama" else _of_listing(model, url, key)
            tokens = found if type(found) is int and found > 0 else None
            _said[name, url] = tokens, time.monotonic()
    return tokens


def _of_ollama(model: str, url: str, key: str) -> object:
    """The size that it runs the model with, which is often far below the size that the model allows."""
    root = url.removesuffix("/v1")
    for running in _entries(_ask(f"{root}/api/ps", key), "models"):
        if running.get("name") in (model, f"{model}:latest"):
            return running.get("context_length")
    parameters = _ask(f"{root}/api/show", key, {"model": model}).get("parameters")
    found = re.search(r"^num_ctx\s+(\d+)", str(parameters), re.MULTILINE)
    return int(found[1]) if found else None


def _of_listing(model: str, url: str, key: str) -> object:
    listed = _entries(_ask(f"{url}/models", key), "data")
    # llama.cpp serves its one model under any name.
    for entry in listed if len(listed) == 1 else (one for one in listed if one.get("id") == model):
        match entry:
            case {"meta": {"n_ctx": tokens}}:
                return tokens
        return next((entry[field] for field in _FIELDS if entry.get(field)), None)
    return None


def _entries(body: dict[str, Any], field: str) -> list[dict[str, Any]]:
    entries = body.get(field)
    return [one for one in entries if isinstance(one, dict)] if isinstance(entries, list) else []


def _ask(url: str, key: str, body: object = None) -> dict[str, Any]:
    """Nothing, where the server does not say. What is wrong with it is for the first call to report."""
    import httpx2

    headers = {"Authorization": f"Bearer {key}"} if key else {}
    try:
        reply = httpx2.request(
            "POST" if body else "GET", url, json=body, headers=headers, timeout=_SECONDS_TO_ANSWER
        )
        said = reply.raise_for_status().json()
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError):
        return {}
    return said if isinstance(said, dict) else {}
