"""What the owner states about a model in `models`: what cannot be looked up, or overrides it."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from hardwon.errors import InputError
from hardwon.models.names import check_name
from hardwon.text.formats import Strict

_Price = Annotated[float, Field(ge=0, le=10**6)]


class Prices(Strict):
    """In US dollars for a million tokens. Cached tokens cost as much as `input`, unless they are named."""

    input: _Price
    output: _Price
    cache_read: _Price | None = None
    cache_write: _Price | None = None


class Stated(Strict):
    context: int | None = Field(default=None, ge=1, le=10**9)
    # The longest reply, thinking included.
    max_tokens: int | None = Field(default=None, ge=1, le=10**9)
    reasoning: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"] | None = None
    usd_per_million: Prices | None = None


def _named_in_full(models: dict[str, Stated]) -> dict[str, Stated]:
    """A name with no provider would match no model, and its price would bound nothing."""
    try:
        for name in models:
            check_name(name)
    except InputError as error:
        raise ValueError(str(error)) from None
    return models


StatedModels = Annotated[dict[str, Stated], AfterValidator(_named_in_full)]
NOTHING_STATED = Stated.model_construct()
