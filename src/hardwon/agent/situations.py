"""Chooses the sections of a guide that an item or a turn needs. In doubt, it needs them all."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from hardwon.layout import STATE_FOLDER
from hardwon.memory.as_needed import Section, sections
from hardwon.text.language import reads_as_english

if TYPE_CHECKING:
    from hardwon.search.relevance import Relevance

# A section is needed if it is this close to a stretch of the subject, and this near the closest.
_CLOSE, _NEAR_THE_BEST = 0.22, 0.12


def waiting(guide: str) -> list[Section]:
    """The sections that not every item is sent whole."""
    return [section for section in sections(guide) if section.always != section.text]


def needed(root: Path, guide: str, subject: str) -> list[Section]:
    """Those chosen, each with the opening of all that it stands under, which may say when it holds."""
    from hardwon.search.relevance import MOST_STRETCHES, in_words, stretches

    candidates, parts = waiting(guide), stretches(in_words(subject))
    if not candidates or not parts:
        return candidates
    relevance = _relevance(root, guide)
    can_tell = len(parts) <= MOST_STRETCHES and reads_as_english(subject)
    if not can_tell or (meaning := relevance.by_meaning(parts)) is None:
        return candidates
    chosen = {*relevance.titled(subject)}
    for part, cosines in zip(parts, meaning, strict=True):
        scores = cosines + relevance.by_words(part)
        chosen.update((scores >= max(_CLOSE, scores.max() - _NEAR_THE_BEST)).nonzero()[0].tolist())
    chains = {candidates[place].headings for place in chosen}
    above = {chain[:depth] for chain in chains for depth in range(1, len(chain) + 1)}
    for headings in above:
        chosen.update([place for place, one in enumerate(candidates) if one.headings == headings][:1])
    return [candidates[place] for place in sorted(chosen)]


@lru_cache(maxsize=16)
def _relevance(root: Path, guide: str) -> "Relevance":
    from hardwon.search.relevance import Excerpt, Relevance

    excerpts = [Excerpt("", section.headings, section.text) for section in waiting(guide)]
    return Relevance(excerpts, root / STATE_FOLDER / "search")
