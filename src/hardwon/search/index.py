"""Searches Markdown and text files by keywords and meaning, catching up with the disk each time."""

import re
import sqlite3
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from filelock import FileLock

from hardwon.errors import HardwonError, InputError
from hardwon.search import keywords
from hardwon.search.catalog import Shelf, opened
from hardwon.search.hit import Hit
from hardwon.search.meaning import Meaning
from hardwon.search.ranking import rank
from hardwon.text.language import is_latin

MAX_QUERY_CHARACTERS = 1000
_MOST_NAMED = 10
_UNENCODABLE = re.compile("[\0\ud800-\udfff]")
# A damaged schema can put bytes that are not UTF-8 in SQLite's own message.
_DAMAGE = (sqlite3.DatabaseError, UnicodeDecodeError)


class Index:
    """Covers `folders` of `root`, and the `shared` folders, whose files' paths start with their prefix.

    All that it keeps in `state` is derived, and may be deleted.
    """

    def __init__(
        self, root: Path, folders: Sequence[str], state: Path, shared: Mapping[str, Path] | None = None
    ) -> None:
        self._state = state.absolute()
        self._shelves: list[Shelf] = [("", root.absolute(), tuple(folders))]
        self._shelves += [(prefix, folder, (".",)) for prefix, folder in (shared or {}).items()]
        self._database = self._state / "index.sqlite"
        self._meaning = Meaning(self._state)
        self._lock = threading.Lock()

    def search(
        self, query: str, limit: int = 5, allow: Callable[[str], bool] | None = None
    ) -> tuple[list[Hit], list[str]]:
        """Hits, best first and one per file, and notices. A path that `allow` rejects is in neither."""
        if limit < 0:
            raise InputError(f"The limit of a search cannot be negative, and is {limit}.")
        query, cut = _UNENCODABLE.sub(" ", query).strip(), []
        if len(query) > MAX_QUERY_CHARACTERS:
            query = query[:MAX_QUERY_CHARACTERS]
            cut = [f"Only the first {MAX_QUERY_CHARACTERS:,} characters of the query were used."]
        if not (terms := keywords.terms(query)):
            return [], cut
        try:
            self._state.mkdir(parents=True, exist_ok=True)
            with self._lock, FileLock(self._state / "index.lock"):
                try:
                    hits, notices = self._search(query, terms, limit, allow)
                except _DAMAGE:
                    self._discard()
                    hits, notices = self._search(query, terms, limit, allow)
        except (OSError, *_DAMAGE) as error:
            raise HardwonError(f"The search index cannot be kept in {self._state}: {error}") from error
        return hits, cut + notices

    def close(self) -> None:
        """Free the vectors held in memory. No file stays open between searches."""
        with self._lock:
            self._meaning = Meaning(self._state)

    def _search(
        self, query: str, terms: list[str], limit: int, allow: Callable[[str], bool] | None
    ) -> tuple[list[Hit], list[str]]:
        with opened(self._database) as catalog:
            files, problems = catalog.refresh(self._shelves)
            left_out = [problems[path] for path in sorted(problems) if not allow or allow(path)]
            notices = [f"Not searched: {problem}" for problem in left_out[:_MOST_NAMED]]
            if len(left_out) > _MOST_NAMED:
                notices.append(f"Not searched: {len(left_out) - _MOST_NAMED:,} more.")
            if not (files := [file for file in files if not allow or allow(file.path)]):
                return [], notices
            closeness = None
            try:
                # To the embedder, any two texts in another script are close, as are two numbers.
                if is_latin(query):
                    closeness = self._meaning.closeness(catalog, files, query)
                elif any(map(str.isalpha, query)):
                    notices.append("Searched by keywords alone. The embedder reads only the Latin alphabet.")
            except HardwonError as error:
                notices.append(f"Searched by keywords alone. {error}")
            return rank(catalog, files, terms, closeness, limit), notices

    def _discard(self) -> None:
        self._state.mkdir(parents=True, exist_ok=True)
        for suffix in ("-journal", ""):
            Path(f"{self._database}{suffix}").unlink(missing_ok=True)
        self._meaning = Meaning(self._state)
