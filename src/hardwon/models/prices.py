"""What a call costs, from the price list that ships in genai-prices."""

import os

from genai_prices import calc_price
from pydantic_ai.usage import RequestUsage

from hardwon.models.names import PROVIDERS, split_name

# The library remembers a model that it found, but searches the whole list again for one that it did not.
_unlisted: set[tuple[str, str | None]] = set()


def usd(name: str, usage: RequestUsage) -> float | None:
    """The list price in US dollars, or None when there is none."""
    provider, model = split_name(name)
    if provider == "local":
        return 0.0
    # Any server can call its model "gpt-4o": only the address says whose prices apply.
    url = PROVIDERS[provider].url(os.environ) if provider in ("compat", "ollama") else None
    if url == "" or (name, url) in _unlisted:
        return None
    try:
        if url:
            return float(calc_price(usage, model, provider_api_url=url).total_price)
        return float(calc_price(usage, model, provider_id=provider).total_price)
    except LookupError:
        _unlisted.add((name, url))
        return None
    except ValueError:
        return None
