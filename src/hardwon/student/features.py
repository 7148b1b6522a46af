"""How far apart two items are: by meaning, by characters, and by their categories and numbers."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize

Floats = NDArray[np.float32]
Cells = dict[str, str]
Embed = Callable[[Sequence[str]], Floats]

_NUMBER = re.compile(r"(\d{1,3}(?:[,. ']\d{3})+(?!\d)|\d+)(?:[.,](\d+))?")
_MOST_CHARACTERS, _HASHED, _SKETCHED = 8000, 2**18, 2048
_NGRAMS = HashingVectorizer(
    analyzer="char_wb",
    ngram_range=(2, 4),
    n_features=_HASHED,
    alternate_sign=False,
    norm=None,
    dtype=np.float32,
)
# A category has each of its values this often, on average, and none longer than this.
_REPEATS_IN_A_CATEGORY, _LONGEST_CATEGORY = 3, 30
SLIGHT = 0.02


@dataclass(frozen=True)
class View:
    """One way to compare one column. `weights` are those worth trying, the usual one first."""

    column: str
    kind: str
    weights: tuple[float, ...]
    encode: Callable[[Sequence[str]], Floats]

    def read(self, items: Sequence[Cells]) -> Floats:
        return self.encode([item.get(self.column, "") for item in items])

    def distances(self, some: Floats, others: Floats) -> Floats:
        """From 0 to about 1, with a row for each of `some`."""
        if some.ndim == 2:
            return 1 - some @ others.T
        apart: Floats = np.minimum(np.abs(some[:, None] - others[None, :]), 1)
        return apart


def views_of(items: Sequence[Cells], embed: Embed) -> list[View]:
    """Each column's kind is read from its values."""
    views = []
    for column in sorted({name for item in items for name in item}):
        cells = [item.get(column, "") for item in items]
        filled = [cell for cell in cells if cell]
        values = sorted({cell.casefold() for cell in cells})
        is_repeated = len(values) * _REPEATS_IN_A_CATEGORY <= len(cells)
        units = Counter(unit for unit in map(_unit_of, filled) if unit is not None)
        if len(values) > 2 and max(units.values(), default=0) >= 0.9 * len(filled):
            views.append(View(column, "number", (1, SLIGHT, 4), _ranks(cells)))
        elif is_repeated and max(map(len, values)) <= _LONGEST_CATEGORY:
            views.append(View(column, "category", (1, SLIGHT), _places(values)))
        else:
            views.append(View(column, "meaning", (1.6, SLIGHT), embed))
            views.append(View(column, "characters", (0.4, SLIGHT, 2), _characters(cells)))
            if sum(amount_in(cell) is not None for cell in filled) >= 0.1 * len(filled):
                views.append(View(column, "amount", (0, 1, 4), _ranks(cells)))
    return views


def amount_in(cell: str) -> float | None:
    """The number that a cell is, or the largest in its text. It is only compared, and never saved."""
    try:
        number = float(cell)
    except ValueError:
        found = _NUMBER.findall(cell[:_MOST_CHARACTERS])
        spelled = (re.sub(r"\D", "", whole) + "." + fraction for whole, fraction in found)
        number = max(map(float, spelled), default=math.nan)
        if cell.startswith("-") and _unit_of(cell) is not None:
            number = -number
    return number if math.isfinite(number) else None


def _unit_of(cell: str) -> str | None:
    """The currency or unit beside a cell's one number. None if the cell is more than that."""
    rest, count = _NUMBER.subn("", cell[:100])
    return rest.strip("+- ") if count == 1 and len(rest) <= 5 else None


def _ranks(known: Sequence[str]) -> Callable[[Sequence[str]], Floats]:
    """Ranks, so that a threshold is as easy to learn among small amounts as among large ones."""
    amounts = np.sort([amount for amount in map(amount_in, known) if amount is not None])

    def encode(cells: Sequence[str]) -> Floats:
        ranks = [
            -1 if amount is None else np.searchsorted(amounts, amount) / len(amounts)
            for amount in map(amount_in, cells)
        ]
        return np.array(ranks, np.float32)

    return encode


def _places(values: Sequence[str]) -> Callable[[Sequence[str]], Floats]:
    places = {value: place for place, value in enumerate(values)}
    return lambda cells: np.array([places.get(cell.casefold(), -1) for cell in cells], np.float32)


def _characters(known: Sequence[str]) -> Callable[[Sequence[str]], Floats]:
    """TF-IDF of short runs of characters, which needs no knowledge of a script's words."""
    known_counts = _counted(known)
    weighing = TfidfTransformer(sublinear_tf=True).fit(known_counts)

    def encode(cells: Sequence[str]) -> Floats:
        counts = known_counts if cells == known else _counted(cells)
        sketched: Floats = normalize((weighing.transform(counts) @ _sketch()).toarray().astype(np.float32))
        return sketched

    return encode


def _counted(cells: Sequence[str]) -> Any:
    return _NGRAMS.transform([cell[:_MOST_CHARACTERS] or "\0" for cell in cells])


@cache
def _sketch() -> Any:
    """Folds the counts into a short dense vector, since long texts make sparse products slow."""
    folding = linalg.clarkson_woodruff_transform(sparse.eye_array(_HASHED, format="csc"), _SKETCHED, rng=0)
    return folding.T.tocsr().astype(np.float32)
