"""Finds the JSON objects and lists that stand in other text."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

# A bracket that opens JSON, and not an aside such as "[see above]" or a "{placeholder}".
_OPENING = re.compile(r"""\{\s*["'}]|\{\s*\w+\s*:|\[\s*(?:["{\[\]]|-?\d|true\b|false\b|null\b)""")
_BRACKET = re.compile(r'"(?:[^"\\\n]++|\\.)*+"|[\[\]{}]')


class Found(NamedTuple):
    start: int
    end: int
    # If not, it only begins like JSON: it is cut off, or has a fault.
    is_whole: bool


def values_in(text: str) -> Iterator[Found]:
    """The outermost only, so that a sound part of a broken value is never taken for the value."""
    position = 0
    while opening := _OPENING.search(text, position):
        start, position = opening.start(), _end_of(text, opening.start())
        try:
            json.loads(text[start:position])
        except (ValueError, RecursionError):
            yield Found(start, position, False)
        else:
            yield Found(start, position, True)


def _end_of(text: str, start: int) -> int:
    depth = 0
    for token in _BRACKET.finditer(text, start):
        if token[0] in ("[", "{"):
            depth += 1
        elif token[0] in ("]", "}"):
            depth -= 1
            if not depth:
                return token.end()
    return len(text)
