"""Catches items that look like known ones and mean something else: a negation, an amount, a new value."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from hardwon.no_loss.cues import NEGATION
from hardwon.student.features import Cells, amount_in

_CONTRACTION = re.compile(
    r"n['\u2019`]t\b|(?<=\bcan)not\b|\b(?:do|does|did|is|was|has|have|ca|wo|are|could|would|should)nt\b"
)
_WORD = re.compile(r"\w+")
_MOST_CHARACTERS = 8000
# How many words a negation is taken to reach, and the shortest that can carry a meaning.
_REACH, _SHORTEST = 3, 4
# A word that this many look-alikes have is part of what they ask for.
_COMMON = 3
# From Thai onward, scripts may run their words together.
_UNSPACED = "\u0e00"


@dataclass(frozen=True)
class Traits:
    """What sets one cell apart, however alike its wording is to another's."""

    words: frozenset[str] = frozenset()
    is_negated: bool = False
    # The words within a negation's reach, and of those the first after each.
    negated_words: frozenset[str] = frozenset()
    first_negated: frozenset[str] = frozenset()
    amount: float | None = None


def traits_of(item: Cells) -> dict[str, Traits]:
    return {column: _traits(cell) for column, cell in item.items()}


def negated_words(rows: Iterable[dict[str, Traits]]) -> Counter[str]:
    return Counter(word for row in rows for traits in row.values() for word in traits.negated_words)


def oddity(
    item: dict[str, Traits],
    alike: Sequence[dict[str, Traits]],
    negated: Counter[str],
    key_columns: Collection[str],
) -> str | None:
    """How an item differs from all of the nearest rows that have the answer that it would get.

    `negated` counts the words that any rows with that answer negate.
    """
    for column in sorted({*item, *(name for other in alike for name in other)} - {*key_columns}):
        others = [other[column] for other in alike if column in other]
        if column not in item:
            if len(others) == len(alike):
                return "empty"
        elif not others:
            return "unlike"
        elif _negates_differently(item[column], others, negated):
            return "negation"
        elif _is_out_of_range(item[column].amount, others):
            return "amount"
    return None


@lru_cache(maxsize=2**14)
def _traits(cell: str) -> Traits:
    words = _WORD.findall(_CONTRACTION.sub(" not", cell[:_MOST_CHARACTERS].casefold()))
    text = " ".join(words)
    reaches = [text[cue.end() : cue.end() + 100].split()[:_REACH] for cue in NEGATION.finditer(text)]
    reached = [
        [word for word in reach if len(word) >= _SHORTEST and word[0] < _UNSPACED] for reach in reaches
    ]
    negated = frozenset(word for reach in reached for word in reach)
    first = frozenset(reach[0] for reach in reached if reach)
    return Traits(frozenset(words), bool(reaches), negated, first, amount_in(cell))


def _negates_differently(own: Traits, others: Sequence[Traits], negated: Counter[str]) -> bool:
    if not own.is_negated:
        return all(other.is_negated for other in others)
    # Where a script has no spaces, or the negation comes last, only its presence can be told.
    if not (own.negated_words and negated) and not any(other.is_negated for other in others):
        return True
    # "Do not cancel", among rows that say "cancel" and negate only other things.
    for word in own.negated_words:
        common = _COMMON if word in own.first_negated else len(others) / 2
        if not negated[word] and sum(word in other.words for other in others) >= common:
            return True
    return False


def _is_out_of_range(amount: float | None, others: Sequence[Traits]) -> bool:
    known = [other.amount for other in others if other.amount is not None]
    if amount is None:
        return len(known) == len(others)
    if not known:
        return True
    slack = (max(known) - min(known)) / 2
    return not min(known) - slack <= amount <= max(known) + slack
