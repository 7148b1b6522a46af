"""Orders files by the sum of three z-scores: BM25 of the file, BM25 of its best passage, and meaning."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hardwon.search.catalog import STRIDE, Catalog, File, Matches
from hardwon.search.hit import Hit
from hardwon.search.meaning import Closeness

# With no keyword match, some passage must be this close, or the query is taken to be about something else.
_CLOSE = 0.27
# Once the query is known to be on the subject, a file that shares no word with it needs only this.
_RELATED = 0.2

Scores = NDArray[np.float64]


def rank(
    catalog: Catalog, files: Sequence[File], terms: Sequence[str], closeness: Closeness | None, limit: int
) -> list[Hit]:
    """`files` is in order of id. No other file is a hit or counts toward a z-score."""
    ids = np.array([file.id for file in files])
    in_passages = catalog.matches("passage_words", terms)
    whole, passage = _best(ids, catalog.matches("file_words", terms)), _best(ids, in_passages)
    meaning = np.zeros(len(files))
    if closeness:
        meaning += np.maximum.reduceat(closeness.cosines, closeness.bounds[:-1])
    if not whole.any() and meaning.max() < _CLOSE:
        return []
    scores = _z(whole) + _z(passage) + _z(meaning)
    found = np.flatnonzero((whole > 0) | (meaning >= _RELATED)).tolist()
    hits = []
    for place in sorted(found, key=lambda place: (-scores[place], files[place].path))[:limit]:
        file, texts = files[place], catalog.texts(files[place])
        fit = np.zeros(len(texts))
        own = in_passages[(in_passages["id"] >= file.id) & (in_passages["id"] < file.id + len(texts))]
        fit[own["id"] - file.id] = own["score"] / (passage.max() or 1)
        if closeness:
            fit += closeness.cosines[closeness.bounds[place] : closeness.bounds[place + 1]]
        hits.append(Hit(file.path, texts[fit.argmax()], float(scores[place])))
    return hits


def _best(ids: NDArray[np.int64], matches: Matches) -> Scores:
    """Each file's highest score, or 0."""
    owners = matches["id"] // STRIDE * STRIDE
    wanted = np.isin(owners, ids)
    best = np.zeros(len(ids))
    np.maximum.at(best, np.searchsorted(ids, owners[wanted]), matches["score"][wanted])
    return best


def _z(scores: Scores) -> Scores:
    # Rounding alone must not be stretched into a difference.
    if (spread := scores.std()) <= 1e-6 * np.abs(scores).max():
        return np.zeros_like(scores)
    return (scores - float(scores.mean())) / float(spread)
