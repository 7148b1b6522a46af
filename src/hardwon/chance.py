"""How far a count can be trusted: exact intervals and tests for shares."""

import math

CONFIDENCE = 0.95


def interval(right: float, of: float) -> tuple[float, float]:
    """The Clopper-Pearson interval, which covers the true share at least as often as it claims."""
    # Slow to import, and most commands need none.
    from scipy.special import betaincinv

    tail, wrong = (1 - CONFIDENCE) / 2, of - right
    low = float(betaincinv(right, wrong + 1, tail)) if right > 1e-9 else 0.0
    high = float(betaincinv(right + 1, wrong, 1 - tail)) if wrong > 1e-9 else 1.0
    return low, high


def of_so_lopsided(more: int, fewer: int) -> float:
    """The chance that a fair coin gives at least `more` heads in `more + fewer` throws."""
    throws = more + fewer
    total: int = 2**throws
    return sum(math.comb(throws, heads) for heads in range(more, throws + 1)) / total


def log_of_so_many(hits: int, drawn: int, marked: int, of: int) -> float:
    """The log of the chance that at least `hits` of those `drawn` at random are among the `marked`."""
    terms = [
        _log_choose(marked, count) + _log_choose(of - marked, drawn - count)
        for count in range(max(hits, drawn - (of - marked)), min(drawn, marked) + 1)
    ]
    largest = max(terms)
    return largest + math.log(sum(math.exp(term - largest) for term in terms)) - _log_choose(of, drawn)


def _log_choose(of: int, count: int) -> float:
    return math.lgamma(of + 1) - math.lgamma(count + 1) - math.lgamma(of - count + 1)
