"""Measures how close each passage is to a query, embedding those that have no vector yet."""

import time
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hardwon.errors import HardwonError
from hardwon.progress import task
from hardwon.search import embedder
from hardwon.search.catalog import Catalog, File

SECONDS_BETWEEN_DOWNLOADS = 600
_BATCH = 256


@dataclass(frozen=True)
class Closeness:
    """The cosine of each passage. Those of file `n` run from `bounds[n]` up to `bounds[n + 1]`."""

    cosines: embedder.Vectors
    bounds: NDArray[np.int64]


class Meaning:
    """Holds the vectors of the files last searched in one matrix."""

    def __init__(self, state: Path) -> None:
        self._state = state
        self._places: dict[bytes, int] = {}
        self._matrix = np.zeros((0, embedder.DIMENSIONS), np.float32)
        self._bounds = np.zeros(1, np.int64)

    def closeness(self, catalog: Catalog, files: Sequence[File], query: str) -> Closeness:
        """Raises HardwonError if there is no embedder."""
        load_embedder(self._state)
        if [file.digest for file in files] != list(self._places):
            _embed(catalog, catalog.unembedded(file for file in files if file.digest not in self._places))
            held, ends = self._matrix, self._bounds.tolist()
            rows = [
                catalog.vectors(file)
                if (place := self._places.get(file.digest)) is None
                else held[ends[place] : ends[place + 1]]
                for file in files
            ]
            self._matrix, self._bounds, self._places = (
                np.concatenate(rows),
                np.cumsum([0, *map(len, rows)]),
                {file.digest: place for place, file in enumerate(files)},
            )
        # Unlike `@`, this starts no threads to compete with the embedder's, and equal rows come out equal.
        return Closeness(np.einsum("pd,d->p", self._matrix, embedder.compute([query])[0]), self._bounds)


def load_embedder(state: Path) -> None:
    """Raises HardwonError if there is none. A download that failed is not tried again at once."""
    # A file, so that the next process does not wait for the same failure.
    failed = state / "download-failed"
    download = (
        abs(time.time() - (failed.stat().st_mtime if failed.exists() else 0)) >= SECONDS_BETWEEN_DOWNLOADS
    )
    try:
        embedder.load(download)
    except HardwonError:
        if download:
            state.mkdir(parents=True, exist_ok=True)
            failed.touch()
        raise


def _embed(catalog: Catalog, texts: list[str]) -> None:
    """Each batch is kept as it is done, so an interrupted search loses little."""
    shown = task("Indexing for search", len(texts)) if len(texts) > _BATCH else nullcontext(lambda _: None)
    with shown as advance:
        for start in range(0, len(texts), _BATCH):
            batch = texts[start : start + _BATCH]
            catalog.keep(batch, embedder.compute(batch))
            advance(len(batch))
