"""What a call costs: as the provider reports it, as the owner states it, or by the list in genai-prices."""

import math
from collections.abc import Mapping
from decimal import Decimal

from genai_prices import calc_price
from pydantic_ai.messages import ModelResponse
from pydantic_ai.usage import RequestUsage

from hardwon.models.names import is_own, listed_under, split_name
from hardwon.models.stated import NOTHING_STATED, Prices, Stated

# The library remembers a model that it found, but searches the whole list again for one that it did not.
_unlisted: set[tuple[str, str | None, str | None]] = set()


def usd(name: str, usage: RequestUsage, stated: Stated = NOTHING_STATED) -> float | None:
    """What a call of this size should cost, or None when the model has no known price."""
    if stated.usd_per_million:
        return _at(stated.usd_per_million, usage)
    if is_own(name):
        return 0.0
    model, (provider, url) = split_name(name)[1], listed_under(name)
    if (model, provider, url) in _unlisted:
        return None
    try:
        if provider:
            return float(calc_price(usage, model, provider_id=provider).total_price)
        return float(calc_price(usage, model, provider_api_url=url).total_price)
    except LookupError:
        _unlisted.add((model, provider, url))
        return None
    except ValueError:
        return None


def of_reply(name: str, response: ModelResponse, stated: Stated, *, is_counted: bool) -> float | None:
    """Without a count of its tokens, only a reported cost or a free model has a known one."""
    usage = response.usage
    # A gateway reports 0 for a model whose price it does not know.
    if usage.cost or (usage.cost is not None and not stated.usd_per_million):
        return float(usage.cost)
    if not is_counted:
        return 0.0 if usd(name, RequestUsage(input_tokens=1, output_tokens=1), stated) == 0 else None
    price = usd(name, usage, stated)
    if price is None and response.model_name and split_name(name)[0] == "azure":
        # A deployment has a name of its owner's choosing, and the reply says which model it is.
        return usd(f"azure:{response.model_name}", usage, stated)
    return price


def reported_cost(usage: Mapping[str, object]) -> Decimal | None:
    """From the `usage` of a chat completion, in the forms of OpenRouter, Perplexity and DeepInfra."""
    cost = usage.get("cost", usage.get("estimated_cost"))
    if isinstance(cost, dict):
        cost = cost.get("total_cost")
    try:
        return Decimal(str(cost)) if 0 <= float(str(cost)) < math.inf else None
    except ValueError:
        return None


def is_assumed_free(name: str, stated: Stated) -> bool:
    """A server nearby may run the model itself, or be a gateway to one that is paid for."""
    return split_name(name)[0] == "compat" and not stated.usd_per_million and is_own(name)


def _at(prices: Prices, usage: RequestUsage) -> float:
    read, written = usage.cache_read_tokens, usage.cache_write_tokens
    millionths = (
        max(0, usage.input_tokens - read - written) * prices.input
        + read * (prices.input if prices.cache_read is None else prices.cache_read)
        + written * (prices.input if prices.cache_write is None else prices.cache_write)
        + usage.output_tokens * prices.output
    )
    return millionths / 1e6
