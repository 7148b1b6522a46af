"""Measures of instruction text, with no model. Each is a trigger for tidying, and never a gate."""

import re
import statistics
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate

from hardwon.errors import InputError, some
from hardwon.text.markdown import blocks, plain_title

LAYOUT = ("Goal", "Inputs", "Output", "Rules", "Done when", "Guides")
SIZE_FLOOR, TIMES_THE_MEDIAN = 12_000, 3
SHORTEST_REPEAT = 300
MOST_CHARACTERS = 4_000_000
DATED = re.compile(
    r"(?<![\w-])(?:19|20)\d\d-[01]\d-[0-3]\d(?!\d)|\bmeasured\b|\bobserved on\b"
    r"|\b\d{8}-\d{6}-[0-9a-f]{6}\b|\brun(?:[ _-]?id:? ?| ?#|[_-])[\w-]*\d[\w-]*|\biteration-\d+",
    re.IGNORECASE,
)
# Where a repeat may begin: at a word, or at any letter of a script that has no spaces.
_START = re.compile(r"(?<!\S)\S|[\u0e00-\u0eff\u3000-\u9fff]")


@dataclass(frozen=True)
class Trigger:
    """`subject` is a step's id or a file's path. `focus` is the kind of review that it calls for."""

    kind: str
    subject: str
    detail: str
    line: int | None = None
    characters: int = 0
    focus: str = "prompt_design"


def measure(texts: Mapping[str, str], *, layout: bool) -> list[Trigger]:
    if (total := sum(map(len, texts.values()))) > MOST_CHARACTERS:
        raise InputError(
            f"These are {total:,} characters of instructions; health takes {MOST_CHARACTERS:,} at a time."
        )
    budget, repeated = size_budget(texts), repeats(texts)
    found = []
    for name, text in texts.items():
        if len(text) > budget:
            detail = f"{len(text):,} characters, over the budget of {budget:,}"
            found.append(Trigger("oversized", name, detail, characters=len(text)))
        found += _dated(name, text)
        for first, _, size, others in repeated[name]:
            found.append(
                Trigger(
                    "duplicated",
                    name,
                    f"{size:,} characters are also in {some(sorted(others))}",
                    first + 1,
                    size,
                )
            )
        if layout and (missing := _missing_sections(text)):
            found.append(Trigger("layout", name, f"no section {', '.join(missing)}"))
    return found


def size_budget(texts: Mapping[str, str]) -> int:
    sizes = sorted(map(len, texts.values()))
    # Of one or two texts, the larger would set its own budget, and could never be over it.
    usual = statistics.median(sizes) if len(sizes) > 2 else sum(sizes[:-1])
    return max(SIZE_FLOOR, int(TIMES_THE_MEDIAN * usual))


def repeats(texts: Mapping[str, str]) -> dict[str, list[tuple[int, int, int, set[str]]]]:
    """For each text, the stretches that others have too: first line, last line, size and those others."""
    lines = {name: [" ".join(line.split()) for line in text.split("\n")] for name, text in texts.items()}
    flat = {name: " ".join(filter(None, some_lines)) for name, some_lines in lines.items()}
    first_in: dict[int, str] = {}
    shared: dict[int, set[str]] = {}
    for name, text in flat.items() if len(flat) > 1 else ():
        for _, mark in _windows(text):
            if (first := first_in.setdefault(mark, name)) != name:
                shared.setdefault(mark, {first}).add(name)
    found: dict[str, list[tuple[int, int, int, set[str]]]] = {}
    for name, text in flat.items():
        spans: list[tuple[int, int, set[str]]] = []
        for start, mark in _windows(text) if shared else ():
            if mark in shared:
                begin, _, others = spans.pop() if spans and start <= spans[-1][1] else (start, 0, set())
                others.update(shared[mark])
                spans.append((begin, start + SHORTEST_REPEAT, others))
        ends = list(accumulate(len(line) + 1 if line else 0 for line in lines[name]))
        found[name] = [
            (bisect_right(ends, a), bisect_right(ends, b - 1), b - a, others - {name})
            for a, b, others in spans
        ]
    return found


def _windows(text: str) -> Iterator[tuple[int, int]]:
    for start in _START.finditer(text, 0, len(text) - SHORTEST_REPEAT + 1):
        yield start.start(), hash(text[start.start() : start.start() + SHORTEST_REPEAT])


def _dated(name: str, text: str) -> Iterator[Trigger]:
    """A date in a code block is an example of a format, not a diary."""
    for block in blocks(text) if DATED.search(text) else ():
        for number, line in (
            enumerate(block.source.split("\n"), block.start + 1) if block.kind != "code" else ()
        ):
            if marks := DATED.findall(line):
                yield Trigger(
                    "dated", name, f"dated or incident text: {some(dict.fromkeys(marks), 3)}", number
                )


def _missing_sections(text: str) -> list[str]:
    titles = {plain_title(block.headings[-1]).removesuffix("s") for block in blocks(text) if block.level}
    return [title for title in LAYOUT if title.casefold().removesuffix("s") not in titles]
