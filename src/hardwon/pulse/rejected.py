"""What a rejected answer shows: the rule that it broke, and whether a later answer only dodges that."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce
from operator import getitem
from typing import Any

from hardwon.errors import InputError
from hardwon.run.exchanges import Exchange
from hardwon.text.json_schema import Schema
from hardwon.text.markdown import unfenced
from hardwon.text.reading import parse_json


def broken_rule(schema: Schema, rejected: Sequence[Exchange]) -> str:
    """The schema's demands that these answers missed, as a step can be told them. It may be ""."""
    answers = (answer for one in rejected if (answer := _answer(one)) is not None)
    return " ".join(dict.fromkeys(unmet.as_rule for answer in answers for unmet in schema.unmet(answer)))


def made_up_values(schema: Schema, rejected: Sequence[Exchange], passed: Sequence[Exchange]) -> Iterator[str]:
    """Told a bound or a ban, a model can pass with any value that keeps to it.

    Only a number that stands in the item or the rejected answer, but for its sign, is not made up. One of
    another scale is a guess at a unit. A text that broke a ban may only lose characters, or change case.
    """
    later = {one.key: _answer(one) for one in passed}
    for exchange in rejected:
        answer = _answer(exchange)
        for unmet in schema.unmet(answer):
            with suppress(LookupError, TypeError):
                old, new = (reduce(getitem, unmet.path, one) for one in (answer, later[exchange.key]))
                known = _numbers_in(f"{old} {exchange.asked}")
                if type(new) in (int, float) and abs(new) not in known:
                    yield f"It answers {new} in place of {old}, which is not in {exchange.asked:.200}"
                if unmet.is_ban and type(old) is type(new) is str and not _is_cut_from(old, new):
                    yield f'It answers "{new:.200}" in place of "{old:.200}", which is other text.'


def _is_cut_from(old: str, new: str) -> bool:
    characters = iter(old.casefold())
    return bool(new.strip()) and all(one in characters for one in new.casefold())


def _numbers_in(text: str) -> set[float]:
    """A comma may part thousands, or begin the decimals."""
    numbers = set()
    for written in re.findall(r"\d(?:[\d.,]*\d)?", text):
        for plain in (written.replace(",", ""), written.replace(",", ".")):
            with suppress(ValueError):
                numbers.add(float(plain))
    return numbers


def _answer(exchange: Exchange) -> Any:
    try:
        return parse_json(unfenced(exchange.answer), "The answer")
    except InputError:
        return None
