"""The statistics of the promise: how many held-out guesses, surest first, can be let through.

Every array has a place for each held-out item, and is sorted by margin, the surest first.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import special
from sklearn.isotonic import isotonic_regression

Numbers = NDArray[np.float64]
CONFIDENCE = 0.9
# The paired bound does not rise steadily with the share let through, so the best cut is partly luck.
_PAIRED_CONFIDENCE = 0.95
_IN_A_STRATUM, _IN_A_BIN, _MOST_BINS = 50, 15, 20


def fewest_answers(max_error: float) -> float:
    """How many answers, without one error, it takes to show this bound."""
    return math.ceil(-math.log(1 - CONFIDENCE) / max_error) if max_error else math.inf


def pooled(weights: Numbers, margins: Numbers) -> Numbers:
    """Each weight as the mean of those whose margins, now and when they were drawn, are alike.

    An audit stands for many items, so one miss among audits would swing the estimate. Pooling errs on the
    safe side: at equal margins, the items that were asked for certain are those that were once in doubt.
    """
    means = weights.copy()
    if len(weights):
        for stratum in np.array_split(np.argsort(margins), max(1, len(weights) // _IN_A_STRATUM)):
            means[stratum] = weights[stratum].mean()
    return means


def disagreement_bounds(missed: Numbers, weights: Numbers, total: float) -> Numbers:
    """For each cut, an upper bound on the share of all items that are let through and missed.

    This is Fay and Feuer's gamma interval for a weighted sum of rare events. It allows for one more miss
    than was seen, at the mean weight (Tiwari's form), and with equal weights it is the exact Poisson bound.
    """
    counts = np.arange(1, len(weights) + 1)
    mean = np.cumsum(weights * missed) + np.cumsum(weights) / counts
    variance = np.cumsum(weights**2 * missed) + np.cumsum(weights**2) / counts
    bounds: Numbers = special.gammaincinv(mean**2 / variance, CONFIDENCE) * variance / mean / total
    return bounds


def net_loss_bounds(lost: Numbers, gained: Numbers, total: int) -> Numbers:
    """For each cut, an upper bound on the share of all items lost to the model, less those gained on it.

    Each share has its Clopper-Pearson limit, and the two are joined as Newcombe joins paired shares.
    """
    losses, gains = np.cumsum(lost), np.cumsum(gained)
    most = special.betaincinv(losses + 1, np.maximum(total - losses, 1e-9), _PAIRED_CONFIDENCE)
    least = special.betaincinv(np.maximum(gains, 1e-9), total - gains + 1, 1 - _PAIRED_CONFIDENCE)
    loss, gain = losses / total, gains / total
    up, down = most - loss, gain - least
    opposed = np.sqrt(loss * gain / np.maximum((1 - loss) * (1 - gain), 1e-9))
    bounds: Numbers = loss - gain + np.sqrt(up**2 + down**2 + 2 * opposed * up * down)
    return bounds


def widest_cut(bounds: Numbers, max_error: float) -> int:
    """How many can be let through."""
    within = np.flatnonzero(bounds <= max_error)
    return int(within[-1]) + 1 if len(within) else 0


@dataclass(frozen=True)
class Curve:
    """The chance of a miss at each margin, as held-out guesses show it."""

    margins: Numbers
    chances: Numbers

    @classmethod
    def of(cls, margins: Numbers, missed: Numbers) -> "Curve | None":
        if not len(margins):
            return None
        bins = np.array_split(np.argsort(margins), np.clip(len(margins) // _IN_A_BIN, 1, _MOST_BINS))
        sizes = np.array([len(one) for one in bins])
        rates = np.array([missed[one].mean() for one in bins])
        falling = isotonic_regression(rates, sample_weight=sizes, increasing=False)
        # Half a miss is added to each level stretch, so that no run of hits passes for certainty.
        level = np.array([sizes[falling == rate].sum() for rate in falling])
        chances = np.minimum.accumulate((falling * level + 0.5) / (level + 1))
        return cls(np.array([margins[one].mean() for one in bins]), chances)

    def at(self, margin: float) -> float:
        return float(np.interp(margin, self.margins, self.chances))
