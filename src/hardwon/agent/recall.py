"""The notes and lessons that an item needs, for a step that may read them and has no tool to look with."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from hardwon.errors import InputError
from hardwon.layout import NOTES, STATE_FOLDER
from hardwon.ledger.disk import digest
from hardwon.memory import as_needed, brain
from hardwon.memory.registry import registry
from hardwon.plan.places import Places
from hardwon.search import files
from hardwon.text.language import is_latin
from hardwon.text.markdown import Block, blocks

if TYPE_CHECKING:
    from hardwon.search.relevance import Excerpt, Relevance

BUDGET = 4_000
# A note up to this size is handed whole, and a longer one by the fact.
_WHOLE_NOTE = 600
# How many are handed for their likeness alone, and how many of those beside notes that the item names.
_MOST_ALIKE, _MOST_BESIDE_NAMED = 3, 1
# One is alike if it is this close, this far above the usual excerpt, and this near the closest.
_CLOSE, _ABOVE_THE_USUAL, _NEAR_THE_BEST = 0.3, 0.15, 0.1
_CLOSE_BY_WORDS, _FEWEST_FOR_A_USUAL, _MOST_READ = 0.1, 8, 200_000


@dataclass(frozen=True)
class Recalled:
    """`texts` has, by path, what is handed of each file."""

    texts: dict[str, str] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)
    # The excerpts that bear on the item, and did not fit.
    left_out: int = 0


def notes_of(places: Places) -> dict[str, str]:
    """The text of each note by its name, Brain's too. The registry is handed by the entry, and is not one."""
    own = _texts_under(places.root, "knowledgebase")
    found = {
        path: text for path, text in own.items() if path.removeprefix("knowledgebase/") not in registry.FILES
    }
    if places.brain:
        shared = _texts_under(places.brain, ".")
        found |= {brain.reference(path.removeprefix("./")): text for path, text in shared.items()}
    return found


def lessons_of(places: Places) -> dict[str, str]:
    """A skill's own file is handed or listed as a skill, and a guide that is sent as needed is one step's."""
    texts = _texts_under(places.root, "learnings").items()
    return {
        path: text for path, text in texts if not path.endswith("/SKILL.md") and not as_needed.is_marked(text)
    }


def topic_of(path: str) -> str:
    return Path(path.removeprefix(brain.PREFIX).removeprefix(f"{NOTES}/")).name.removesuffix(".md")


def version_of(text: str) -> str:
    return str(digest(text.encode(errors="replace")))[:12]


class Recall:
    """One conversation's. It hands nothing twice, nor the facts that the step is `told` already."""

    def __init__(self, root: Path, texts: Mapping[str, str], told: Collection[str] = ()) -> None:
        self._texts, self._handed = texts, set[int]()
        self._relevance = _relevance(root, tuple(texts.items()), frozenset(told)) if texts else None

    def for_subject(self, subject: str, budget: int = BUDGET) -> Recalled:
        if not self._relevance or not self._relevance.excerpts or not subject.strip():
            return Recalled()
        excerpts, chosen = self._relevance.excerpts, []
        wanted = [
            one for one in _bearing_on(self._relevance, subject[:_MOST_READ]) if one not in self._handed
        ]
        for place in wanted:
            if len(excerpts[place].text) <= budget:
                budget -= len(excerpts[place].text)
                chosen.append(place)
        self._handed.update(chosen)
        by_path: dict[str, list[Excerpt]] = {}
        for place in sorted(chosen):
            by_path.setdefault(excerpts[place].path, []).append(excerpts[place])
        return Recalled(
            {path: _joined(some) for path, some in by_path.items()},
            {path: version_of(self._texts[path]) for path in by_path},
            len(wanted) - len(chosen),
        )


def _bearing_on(relevance: "Relevance", subject: str) -> list[int]:
    """First what the subject names, and then a few that stand out as like it."""
    import numpy as np

    from hardwon.search.relevance import MOST_STRETCHES, in_words, stretches

    parts = stretches(in_words(subject))[:MOST_STRETCHES]
    meaning = relevance.by_meaning(parts) if is_latin("".join(parts[:4])) else None
    if meaning is None:
        scores = relevance.by_words(subject)
        least = _CLOSE_BY_WORDS
    else:
        scores = (meaning + np.array([relevance.by_words(part) for part in parts])).max(axis=0)
        usual = float(np.median(scores)) if len(scores) >= _FEWEST_FOR_A_USUAL else 0
        least = max(_CLOSE, usual + _ABOVE_THE_USUAL)
    named = relevance.named(subject)
    # The closest of each file's come first, so that one long note cannot crowd out the others.
    turns: dict[str, list[int]] = {}
    for place in sorted(named, key=lambda place: -scores[place]):
        turns.setdefault(relevance.excerpts[place].path, []).append(place)
    order = {place: turn for places in turns.values() for turn, place in enumerate(places)}
    # Beside "Acme Steel", the note on "Bolt Steel" is close only by its name.
    passed_over = {*named, *relevance.namesakes(subject)}
    others = [place for place in np.argsort(-scores, kind="stable").tolist() if place not in passed_over]
    alike = [
        place
        for place in others[: _MOST_BESIDE_NAMED if named else _MOST_ALIKE]
        if scores[place] >= max(least, scores[others[0]] - _NEAR_THE_BEST)
    ]
    return [*sorted(named, key=order.__getitem__), *alike]


@lru_cache(maxsize=4)
def _relevance(root: Path, texts: tuple[tuple[str, str], ...], told: frozenset[str]) -> "Relevance":
    # Imported here, so that a step with nothing to recall loads no NumPy.
    from hardwon.search.relevance import Excerpt, Relevance

    excerpts = [
        Excerpt(path, titles, part)
        for path, text in texts
        for titles, part, said in _parts(topic_of(path), text, path.startswith("learnings/"))
        if said not in told
    ]
    return Relevance(excerpts, root / STATE_FOLDER / "search")


@lru_cache(maxsize=50_000)
def _parts(topic: str, text: str, is_lessons: bool) -> list[tuple[tuple[str, ...], str, str]]:
    """Each part's titles, its text, and its words on one line."""
    found = [block for block in blocks(text) if block.kind not in ("heading", "rule")]
    if found and len(text) <= _WHOLE_NOTE and not is_lessons and len({one.headings for one in found}) == 1:
        whole = "\n".join(text.split("\n")[found[0].start : found[-1].end])
        return [((topic, *found[0].headings), whole, "")]
    return [((topic, *block.headings), part, block.text) for block, part in _facts(found)]


def _facts(found: list[Block]) -> Iterator[tuple[Block, str]]:
    """Each fact with what it needs to be understood: a row its table's header, an item its lead-in."""
    lead = ""
    for at, block in enumerate(found):
        if at and block.headings != found[at - 1].headings:
            lead = ""
        follows = at + 1 < len(found) and found[at + 1].headings == block.headings
        if block.kind == "paragraph" and follows and block.text.rstrip("*_ ").endswith(":"):
            lead += f"{block.source}\n"
            continue
        if block.kind == "table":
            header, rule, *rows = block.source.split("\n")
            parts = [f"{header}\n{rule}\n{row}" for row in rows]
        elif block.kind == "paragraph" and len(block.source) > _WHOLE_NOTE:
            from hardwon.search.relevance import stretches

            parts = [part for line in block.source.split("\n") for part in stretches(line)]
        else:
            parts = [block.source]
        yield from ((block, lead + part) for part in parts)
        if not (block.kind == "item" and follows and found[at + 1].kind == "item"):
            lead = ""


def _joined(excerpts: "list[Excerpt]") -> str:
    lines, above, before = [], tuple[str, ...](), list[str]()
    for excerpt in excerpts:
        headings, own = excerpt.titles[1:], excerpt.text.split("\n")
        if headings != above:
            lines.append(f"# {' > '.join(headings)}")
            above, before = headings, []
        # A table's header or a lead-in is given once.
        same = 0
        while same < min(len(own), len(before)) - 1 and own[same] == before[same]:
            same += 1
        lines += own[same:]
        before = own
    return "\n".join(lines)


def _texts_under(root: Path, folder: str) -> dict[str, str]:
    """One that cannot be read is left out, as it is from search. `health` reports those."""
    found = {}
    for path, stamp in sorted(files.scan(root, [folder])[0].items()):
        with suppress(InputError):
            name = path.removeprefix("./")
            found[path] = _settled(root, name, stamp) if stamp else files.read(root, name)
    return {path: text for path, text in found.items() if text.strip()}


@lru_cache(maxsize=50_000)
def _settled(root: Path, path: str, stamp: str) -> str:
    return files.read(root, path)
