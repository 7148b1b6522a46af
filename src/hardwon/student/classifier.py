"""Kernel ridge regression over all of an item's columns, with a held-out guess for every row it learned."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import linalg
from sklearn.kernel_ridge import KernelRidge

from hardwon.student.familiarity import Traits, negated_words, oddity, traits_of
from hardwon.student.features import SLIGHT, Cells, Embed, Floats, views_of
from hardwon.student.form import Label

_RIDGE = 0.1
# The columns' weights are chosen on a sample. One changes only for a clear gain, which few rows cannot show.
_FEWEST_TO_TUNE, _MOST_TO_TUNE, _CLEAR_GAIN = 40, 600, 0.97
# A row is nearby if no more than this share of the rows with the guessed answer are nearer.
_NEARBY = 0.25
_NEIGHBOURS, _NAMED, _BLOCK = 20, 3, 512
# A column with no more values than this is a closed list, so a new one is news even if none mattered so far.
_FEW_VALUES = 12


@dataclass(frozen=True)
class Example:
    mark: str
    name: str
    cells: Cells
    label: Label
    is_confirmed: bool
    change: int


@dataclass(frozen=True)
class Guess:
    label: Label
    # The lead of the best option over the next, at the closest of the answer's decisions.
    margin: float
    # The similarity, from 0 to 1, of the nearest example, and of the nearest with another answer.
    closeness: float
    rival: float
    # Why the item is not like those examples, whatever the margin.
    oddity: str | None
    # The names of the nearest examples with this answer.
    alike: tuple[str, ...]


@dataclass(frozen=True)
class Fitted:
    """All that fitting finds. With the same examples, it makes the classifier again."""

    weights: list[float]
    coefficients: Floats


class Classifier:
    def __init__(
        self, examples: Sequence[Example], sizes: Sequence[int], embed: Embed, key_columns: Collection[str]
    ) -> None:
        self.examples, self._key_columns = examples, key_columns
        self._bounds = np.cumsum([0, *sizes])
        cells = [example.cells for example in examples]
        self._views = views_of(cells, embed)
        self._known = [view.read(cells) for view in self._views]
        self._numbers: dict[Label, int] = {}
        numbers = [self._numbers.setdefault(one.label, len(self._numbers)) for one in examples]
        self._answers = np.array(numbers)
        self._confirmed = np.array([one.is_confirmed for one in examples])
        self._changes = np.array([one.change for one in examples])
        self._traits = cache(lambda index: traits_of(cells[index]))
        self._negated = cache(
            lambda label: negated_words(
                self._traits(n) for n, one in enumerate(examples) if one.label == label
            )
        )
        self._values = {
            view.column: Counter(one.get(view.column, "").casefold() for one in cells)
            for view in self._views
            if view.kind == "category"
        }
        self.fitted: Fitted

    def fit(self) -> list[Guess]:
        """Gives each example's guess as it would be had the classifier never seen that example."""
        count = len(self.examples)
        targets = np.zeros((count, self._bounds[-1]), np.float32)
        options = np.array([example.label for example in self.examples]) + self._bounds[:-1]
        np.put_along_axis(targets, options, 1, axis=1)
        weights = self._tuned(targets)
        kernel = np.empty((count, count), np.float32)
        for rows in _blocks(count):
            kernel[rows] = self._similarities([known[rows] for known in self._known], weights)
        coefficients, held_out = _solved(kernel, targets)
        self.fitted = Fitted(weights, coefficients)
        np.fill_diagonal(kernel, -1)
        return [
            self._guess(example.cells, scores, similarities, own=example)
            for example, scores, similarities in zip(self.examples, held_out, kernel, strict=True)
        ]

    def guess(self, items: Sequence[Cells]) -> list[Guess]:
        guesses: list[Guess] = []
        for rows in _blocks(len(items)):
            block = items[rows]
            kernel = self._similarities([view.read(block) for view in self._views], self.fitted.weights)
            guesses += map(self._guess, block, kernel @ self.fitted.coefficients, kernel)
        return guesses

    def _similarities(self, read: Sequence[Floats], weights: Sequence[float]) -> Floats:
        total = np.zeros((len(read[0]), len(self.examples)), np.float32)
        for view, some, known, weight in zip(self._views, read, self._known, weights, strict=True):
            if weight:
                total -= weight * view.distances(some, known)
        return np.exp(total, out=total)

    def _tuned(self, targets: Floats) -> list[float]:
        """Weighs each view by how well rows are then predicted, so an id or a date drowns out nothing."""
        columns = len({view.column for view in self._views})
        weights = [view.weights[0] / columns for view in self._views]
        if len(targets) < _FEWEST_TO_TUNE:
            return weights
        sample = np.random.default_rng(0).permutation(len(targets))[:_MOST_TO_TUNE]
        sampled = zip(self._views, (known[sample] for known in self._known), strict=True)
        distances = [view.distances(known, known) for view, known in sampled]

        def error(total: Floats) -> float:
            return float(np.square(_solved(np.exp(-total), targets[sample])[1] - targets[sample]).sum())

        total = np.sum([weight * apart for weight, apart in zip(weights, distances, strict=True)], axis=0)
        best = error(total)
        # Twice, since a column may show its worth only once the noise of another is gone.
        for place in [*range(len(weights))] * min(columns, 2):
            for weight in self._views[place].weights:
                tried = total + (weight - weights[place]) * distances[place]
                if weight != weights[place] and (found := error(tried)) < best * _CLEAR_GAIN:
                    weights[place], total, best = weight, tried, found
        return weights

    def _guess(self, item: Cells, scores: Floats, similarities: Floats, own: Example | None = None) -> Guess:
        """`own` is the example that the item is, if any. Its similarity to that one is below 0."""
        label, lead = self._best(scores)
        agreeing = np.flatnonzero((self._answers == self._numbers.get(label, -1)) & (similarities >= 0))
        nearest = agreeing[np.argsort(-similarities[agreeing], kind="stable")[:_NEIGHBOURS]]
        odd: str | None
        if not len(nearest) or self._has_new_value(item, int(own is not None)):
            odd = "unlike"
        elif self._is_overruled(agreeing, similarities):
            odd = "overruled"
        else:
            alike: list[dict[str, Traits]] = [self._traits(int(index)) for index in nearest]
            traits, negated = traits_of(item), self._negated(label)
            if own and own.label == label and (own_words := negated_words([traits])):
                negated = negated - own_words
            odd = oddity(traits, alike, negated, self._key_columns)
        names = tuple(self.examples[index].name for index in nearest[:_NAMED])
        rival = float(np.delete(similarities, agreeing).max(initial=0))
        return Guess(label, lead, float(similarities.max()), rival, odd, names)

    def _best(self, scores: Floats) -> tuple[Label, float]:
        decisions = np.split(scores, self._bounds[1:-1])
        leads = (float(np.diff(np.sort(options)[-2:])[0]) for options in decisions if len(options) > 1)
        return tuple(int(options.argmax()) for options in decisions), min(leads, default=0)

    def _has_new_value(self, item: Cells, own: int) -> bool:
        for view, weight in zip(self._views, self.fitted.weights, strict=True):
            if view.kind == "category":
                values = self._values[view.column]
                matters = weight != SLIGHT or len(values) <= _FEW_VALUES
                if matters and values[item.get(view.column, "").casefold()] <= own:
                    return True
        return False

    def _is_overruled(self, agreeing: NDArray[np.intp], similarities: Floats) -> bool:
        """Whether a nearby confirmed row has another answer, and the model has not spoken since.

        The model is now shown that row, so what it said before of such items may no longer be its answer.
        """
        against = self._confirmed & (self._answers != self._answers[agreeing[0]])
        if not against.any() or self._confirmed.all():
            return False
        nearest = np.where(against, similarities, -1).argmax()
        current = agreeing[self._confirmed[agreeing] | (self._changes[agreeing] >= self._changes[nearest])]
        is_nearby = (similarities[agreeing] > similarities[nearest]).mean() <= _NEARBY
        return bool(is_nearby and similarities[nearest] > similarities[current].max(initial=0))


def _solved(kernel: Floats, targets: Floats) -> tuple[Floats, Floats]:
    """The coefficients, and each row's scores with that row left out, which ridge gives in closed form."""
    coefficients = KernelRidge(alpha=_RIDGE, kernel="precomputed").fit(kernel, targets).dual_coef_
    ridged = kernel.copy()
    ridged[np.diag_indices_from(ridged)] += _RIDGE
    leverage = np.diag(linalg.inv(ridged, overwrite_a=True, check_finite=False, assume_a="pos"))
    return coefficients, targets - coefficients / leverage[:, None]


def _blocks(count: int) -> Iterator[slice]:
    return (slice(start, start + _BLOCK) for start in range(0, count, _BLOCK))
