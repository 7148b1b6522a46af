"""Which of some excerpts bear on a text. Unlike a search, it may well answer "none", or "these seven"."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hardwon.errors import HardwonError
from hardwon.progress import say
from hardwon.search import embedder, keywords
from hardwon.search.meaning import load_embedder
from hardwon.search.passages import passages

# A text is compared a stretch at a time, so that each of its subjects finds its own excerpts.
STRETCH, MOST_STRETCHES = 500, 32
_LONGEST_TITLE = 8
_PROPER = re.compile(r"[^\W_]+")
# A name that more files or more excerpts have than this singles out none of them.
_MOST_FILES_WITH_A_NAME, _MOST_EXCERPTS_WITH_A_NAME = 3, 20
# What the rarest word adds to a cosine, in the text and in a heading, and the most that words can add.
_FOR_A_WORD, _FOR_A_HEADING, _MOST_FOR_WORDS = 0.06, 0.15, 0.3

Scores = NDArray[np.float64]


@dataclass(frozen=True)
class Excerpt:
    """`titles` say what it is about: its file's topic, and the headings that it stands under."""

    path: str
    titles: tuple[str, ...]
    text: str


class Relevance:
    """`state` is where vectors are kept."""

    def __init__(self, excerpts: Sequence[Excerpt], state: Path) -> None:
        self.excerpts, self._state = excerpts, state
        self._titled: dict[tuple[str, ...], list[int]] = {}
        self._in_text: dict[str, list[int]] = {}
        self._in_title: dict[str, list[int]] = {}
        self._names: dict[str, list[int]] = {}
        for place, excerpt in enumerate(excerpts):
            titles = {keywords.stems(title) for title in excerpt.titles}
            for title in filter(None, titles):
                self._titled.setdefault(title, []).append(place)
            for stem in {stem for title in titles for stem in title}:
                self._in_title.setdefault(stem, []).append(place)
            for stem in {*keywords.stems(excerpt.text)}:
                self._in_text.setdefault(stem, []).append(place)
            for name in _names_in(" ".join([*excerpt.titles, excerpt.text])):
                self._names.setdefault(name, []).append(place)
        self._vectors: tuple[embedder.Vectors, NDArray[np.int64]] | None = None
        self._has_warned = False

    def titled(self, text: str) -> list[int]:
        """Those with a title that the text has, word for word."""
        return [place for title in self._titles_in(text) for place in self._titled[title]]

    def named(self, text: str) -> list[int]:
        """Those, and then the ones that share a rare name or number with the text."""
        titles, sharing = self._titles_in(text), Counter[int]()
        found = [place for title in titles for place in self._titled[title]]
        for name in sorted(_names_in(text).difference(*titles)):
            sharing.update(self._singled_out(self._names.get(name, [])))
        # What is named by a whole title is looked for in other notes only by all of its words.
        for title in titles:
            having = set.intersection(*({*self._names.get(stem, ())} for stem in title)) - {*found}
            sharing.update(self._singled_out(sorted(having)))
        return list(dict.fromkeys([*found, *(place for place, _ in sharing.most_common())]))

    def namesakes(self, text: str) -> set[int]:
        """Those whose title shares a word with a title that the text has."""
        return {place for title in self._titles_in(text) for stem in title for place in self._in_title[stem]}

    def _titles_in(self, text: str) -> list[tuple[str, ...]]:
        """The rarest first."""
        said = keywords.stems(text)
        spans = [
            (start, end)
            for start in range(len(said))
            if said[start] in self._in_title
            for end in range(min(start + _LONGEST_TITLE, len(said)), start, -1)
            if said[start:end] in self._titled
        ]
        titles, reached = dict[tuple[str, ...], None](), 0
        for start, end in spans:
            # "Acme Steel" does not name the note on "Steel".
            if end > reached:
                titles[said[start:end]], reached = None, end
        return sorted(titles, key=self._commonness)

    def by_words(self, text: str) -> Scores:
        """For each excerpt, what the words that it shares with the text add to its closeness."""
        scores, total = np.zeros(len(self.excerpts)), len(self.excerpts) + 1
        for stem in sorted({*keywords.stems(text)}):
            for having, weight in ((self._in_text, _FOR_A_WORD), (self._in_title, _FOR_A_HEADING)):
                if places := having.get(stem):
                    scores[places] += weight * math.log(total / len(places)) / math.log(total)
        return np.minimum(scores, _MOST_FOR_WORDS)

    def by_meaning(self, texts: Sequence[str]) -> Scores | None:
        """A row for each text, with the cosine of each excerpt's best passage. None with no embedder."""
        try:
            load_embedder(self._state)
        except HardwonError as error:
            if not self._has_warned:
                self._has_warned = True
                say(f"What an item needs is chosen without regard to meaning. {error}")
            return None
        if self._vectors is None:
            cut = [_passages(excerpt) for excerpt in self.excerpts]
            starts = np.cumsum([0, *map(len, cut[:-1])])
            self._vectors = embedder.embed([text for some in cut for text in some], self._state), starts
        matrix, starts = self._vectors
        cosines = np.einsum("pd,td->tp", matrix, embedder.compute(texts))
        return np.maximum.reduceat(cosines, starts, axis=1).astype(np.float64)

    def _commonness(self, title: tuple[str, ...]) -> int:
        return min(len(self._in_text.get(stem, ())) for stem in title)

    def _singled_out(self, places: list[int]) -> list[int]:
        if len(places) > _MOST_EXCERPTS_WITH_A_NAME:
            return []
        return places if len({self.excerpts[one].path for one in places}) <= _MOST_FILES_WITH_A_NAME else []


def in_words(text: str) -> str:
    """Less its lines with no letter, such as a row's number, which would only blur its meaning."""
    return "\n".join(line for line in text.split("\n") if any(map(str.isalpha, line)))


def stretches(text: str) -> list[str]:
    return re.findall(rf"(?s)\S.{{0,{STRETCH - 1}}}(?!\S)|\S{{1,{STRETCH}}}", text)


def _names_in(text: str) -> set[str]:
    """The stems of its capitalised words, and of its codes and long numbers."""
    words = {*_PROPER.findall(text)}
    names = (one for one in words if one[0].isupper() or (len(one) > 3 and any(map(str.isdigit, one))))
    return {*keywords.stems(" ".join(sorted(one for one in names if one.casefold() not in keywords.COMMON)))}


@lru_cache(maxsize=100_000)
def _passages(excerpt: Excerpt) -> list[str]:
    title = ", ".join(excerpt.titles[-2:])
    return [f"{title:.99}\n{one.text}" for one in passages("excerpt.txt", excerpt.text)] or [title]
