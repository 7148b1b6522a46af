"""Whether a text is one that the embedder, and lists of English cue words, can be trusted with."""

import re
import unicodedata

_ENGLISH = frozenset(
    re.findall(
        r"\w+",
        """the and of to is are for with use it that when were we you your this not from have has be can if or
        my our please what how should""",
    )
)
_FEWEST_WORDS_TO_TELL, _LEAST_SHARE, _MOST_READ = 8, 0.04, 20_000


def is_latin(text: str) -> bool:
    """Whether most of its letters are."""
    scripts = [unicodedata.name(char, "").startswith("LATIN") for char in text if char.isalpha()]
    return sum(scripts) * 2 > len(scripts)


def reads_as_english(text: str) -> bool:
    """A few words in the Latin alphabet are too few to tell by, and pass."""
    text = text[:_MOST_READ]
    words = re.findall(r"[^\W\d_]+", text.casefold())
    if words and not is_latin(text):
        return False
    return len(words) < _FEWEST_WORDS_TO_TELL or sum(map(_ENGLISH.__contains__, words)) >= _LEAST_SHARE * len(
        words
    )
