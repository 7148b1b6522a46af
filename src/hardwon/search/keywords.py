"""Turns notes and queries into the words that FTS5 compares."""

import re
import sqlite3
import threading
import unicodedata
from functools import cache, lru_cache
from itertools import pairwise

# Marks are part of a word: in many scripts they are its vowels.
TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* M*'"
# Thai, Lao, Tibetan, Burmese, Khmer, Japanese, Chinese and Korean, where spaces do not set each word apart.
_UNSPACED = re.compile(
    "([\u0e00-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
    "\U00020000-\U000323af]+)"
)
# The trade mark sign and the selectors that follow emoji would otherwise join the word beside them.
_CLINGING = re.compile("[\u2122\ufe00-\ufe0f]")
COMMON = frozenset(
    re.findall(
        r"\w+",
        """a about also am an and any are as at be been being but by can could d did do does doing for from
        had has have having he her hers him his how i if in into is it its ll m me my of on or our re s she
        should so some t than that the their them then there these they this those to ve was we were what
        when where which who whom whose why with would you your""",
    )
)
_stemming = threading.Lock()


def indexed(text: str) -> str:
    """Text as it is stored, with each character of an unspaced script as a word."""
    return _UNSPACED.sub(lambda run: f" {' '.join(run[0])} ", _folded(text))


def terms(query: str) -> list[str]:
    """The query's words and pairs of unspaced characters. Common words count only if there is no other."""
    found = _words(query)
    return list(dict.fromkeys([term for term in found if term not in COMMON] or found))


def stems(text: str) -> tuple[str, ...]:
    """Its words in order, less the common ones, as the index would compare them."""
    return tuple(_stem(word) for word in _words(text) if word not in COMMON)


def _words(text: str) -> list[str]:
    letters = "".join(char if unicodedata.category(char)[0] in "LNM" else " " for char in _folded(text))
    found: list[str] = []
    for word in _UNSPACED.sub(r" \1 ", letters).split():
        in_pairs = len(word) > 1 and _UNSPACED.match(word)
        found += map(" ".join, pairwise(word)) if in_pairs else [word]
    return found


@lru_cache(maxsize=200_000)
def _stem(word: str) -> str:
    """SQLite offers its stemmer only through a table, so the word passes through one."""
    with _stemming:
        stemmer = _stemmer()
        stemmer.execute("INSERT INTO words VALUES (?)", (word,))
        found = stemmer.execute("SELECT term FROM stems ORDER BY offset").fetchall()
        stemmer.rollback()
    return " ".join(term for (term,) in found) or word


@cache
def _stemmer() -> sqlite3.Connection:
    connection = sqlite3.connect(":memory:", check_same_thread=False)
    connection.execute(f'CREATE VIRTUAL TABLE words USING fts5 (word, tokenize = "{TOKENIZER}")')
    connection.execute("CREATE VIRTUAL TABLE stems USING fts5vocab (words, instance)")
    return connection


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", _CLINGING.sub(" ", text)).casefold()
