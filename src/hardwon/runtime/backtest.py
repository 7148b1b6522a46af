"""Decides when precedents can be trusted, by testing each confirmed row against the others."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from hardwon.search.embedder import Vectors

Floats = NDArray[np.float32]
Indexes = NDArray[np.intp]
# An answer's score blends its nearest precedent with the centre of all its precedents.
_CENTRE_WEIGHTS = (0.0, 0.25, 0.5, 0.75)
_TEMPERATURES = np.geomspace(0.01, 0.5, 24)
_MOST_TESTED = 1000
# The share of rightly answered rows that lie too far from their precedents to count as close.
_FAR_SHARE = 0.05


@dataclass(frozen=True)
class Verdict:
    answer: int
    # The chance that the answer is right; 0 for an item unlike any precedent.
    confidence: float
    similarities: Floats


class Lookup:
    """`answers` numbers each precedent's answer from 0. `unseen` is the share of choices with none."""

    def __init__(self, vectors: Vectors, answers: Indexes, unseen: float = 0.0) -> None:
        self._vectors, self._answers = vectors, answers
        self._order = np.argsort(answers, kind="stable")
        self._starts = np.flatnonzero(np.diff(answers[self._order], prepend=-1))
        self._sums = np.add.reduceat(vectors[self._order], self._starts)
        self._fit(unseen)

    def judge(self, vector: Floats) -> Verdict:
        similarities = self._vectors @ vector
        nearest = self._nearest(similarities)
        centres = self._sums @ vector / np.linalg.norm(self._sums, axis=1)
        chances = _softmax(_blend(nearest, centres, self._weight) / self._temperature)
        answer = int(chances.argmax())
        close_and_agreed = nearest[answer] >= max(self._floor, nearest.max())
        return Verdict(answer, float(chances[answer] * self._evidence * close_and_agreed), similarities)

    def _nearest(self, similarities: Floats) -> Floats:
        """For each answer, the similarity of its nearest precedent."""
        return np.maximum.reduceat(similarities[self._order], self._starts)

    def _held_out(self, row: int, similarities: Floats) -> tuple[Floats, Floats]:
        vector, own = self._vectors[row], self._answers[row]
        # Repeats of one text would vouch for each other, and say nothing of new text.
        twins = similarities > 0.9999
        similarities[twins] = -1
        sums = self._sums.copy()
        sums[own] -= vector * np.count_nonzero(twins & (self._answers == own))
        lengths = np.linalg.norm(sums, axis=1)
        return self._nearest(similarities), np.where(
            lengths > 0.01, sums @ vector / np.maximum(lengths, 0.01), -1
        )

    def _fit(self, unseen: float) -> None:
        count = len(self._answers)
        tested = np.linspace(0, count - 1, min(count, _MOST_TESTED)).astype(np.intp)
        # A row at a time, reading all the vectors from memory again would be most of the work.
        blocks = (self._vectors[rows] @ self._vectors.T for rows in np.array_split(tested, 10))
        held_out = map(self._held_out, tested, chain.from_iterable(blocks))
        nearest, centres = map(np.array, zip(*held_out, strict=True))
        truth = (np.arange(len(tested)), self._answers[tested])

        def surprise(setting: tuple[float, float]) -> float:
            chances = _softmax(_blend(nearest, centres, setting[0]) / setting[1])
            # Bounded, so that one mislabelled row cannot decide the fit.
            return float(-np.log(chances[truth] + 0.01).sum())

        self._weight, self._temperature = min(
            ((w, t) for w in _CENTRE_WEIGHTS for t in _TEMPERATURES), key=surprise
        )
        guesses = _blend(nearest, centres, self._weight).argmax(axis=1)
        right = (guesses == truth[1]) & (nearest[truth] > -1)
        self.tested, self.right = len(tested), int(right.sum())
        # A handful of hits is weak evidence, however clean.
        self._evidence = self.right / (self.right + 1)
        self._floor = (
            float(np.quantile(nearest[truth][right], _FAR_SHARE, method="lower")) if self.right else 1.0
        )
        if unseen and len(self._starts) > 1:
            # An item whose answer has no precedent looks like a row held out with all of its kind.
            nearest[truth] = -1
            self._floor = max(self._floor, float(np.quantile(nearest.max(axis=1), unseen)))


def _blend(nearest: Floats, centres: Floats, weight: float) -> Floats:
    return (1 - weight) * nearest + weight * centres


def _softmax(scores: Floats) -> Floats:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    chances: Floats = powers / powers.sum(axis=-1, keepdims=True)
    return chances
