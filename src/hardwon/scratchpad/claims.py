"""Finds the specific claims in a text that the user's own words do not support."""

import re
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Claim:
    """A sentence, `text[start:end]`, and the numbers, names, dates and quotations in it that are new."""

    start: int
    end: int
    specifics: tuple[str, ...]


def unsupported(text: str, given: Sequence[str]) -> list[Claim]:
    known, found = "\n".join(given).casefold(), []
    for sentence in re.finditer(r"[^\s#*>-].*?(?:[.!?](?=\s|$)|$)", text, re.MULTILINE):
        specifics = re.findall(r"\$?\d[\d,.]*\d%?|\d%?|(?<= )[A-Z]\w+", sentence[0])
        if new := tuple(one for one in specifics if one.casefold() not in known):
            found.append(Claim(sentence.start(), sentence.start() + len(sentence[0].rstrip()), new))
    return found
