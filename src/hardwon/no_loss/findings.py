"""What the check finds, in the order of its gravity, and the ids by which the owner accepts a finding."""

import hashlib
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from hardwon.errors import InputError, some
from hardwon.no_loss import cues
from hardwon.no_loss.additions import CONTRADICTION, EXCEPTION
from hardwon.no_loss.words import key, words

Kind = Literal["lost", "changed", "added"]
REWORDED = "the words changed"


@dataclass(frozen=True)
class Finding:
    """A lost or changed rule of the old side, or an added rule of the new side.

    `line` counts from 1, and `source` is the index of the text on its side.
    Only a changed rule has `new_line`, `new_source` and `new_text`.
    """

    line: int
    source: int
    text: str
    why: str
    removed_words: list[str] = field(default_factory=list)
    added_words: list[str] = field(default_factory=list)
    new_line: int | None = None
    new_source: int | None = None
    new_text: str | None = None


class Ranked(NamedTuple):
    """`id` follows from the finding's words, so it outlasts edits elsewhere in the text."""

    id: str
    kind: Kind
    finding: Finding


@dataclass(frozen=True)
class NoLossReport:
    """Each list has its worst finding first."""

    ok: bool
    lost: list[Finding]
    changed: list[Finding]
    added: list[Finding]

    @property
    def findings(self) -> list[Ranked]:
        """All of them, worst first."""
        return _ranked({"lost": self.lost, "changed": self.changed, "added": self.added})


def report_of(found: dict[Kind, list[Finding]], allow_added: bool, accept: Collection[str]) -> NoLossReport:
    ranked = _ranked(found)
    if unknown := sorted({*accept} - {one.id for one in ranked}):
        raise InputError(f"No finding has the id {some(unknown)}. A finding's id changes with its words.")
    lost, changed, added = (
        [one.finding for one in ranked if one.kind == kind and one.id not in accept]
        for kind in ("lost", "changed", "added")
    )
    failing = [one for one in added if not allow_added or one.why in (CONTRADICTION, EXCEPTION)]
    return NoLossReport(not (lost or changed or failing), lost, changed, added)


def _ranked(found: dict[Kind, list[Finding]]) -> list[Ranked]:
    ranked, seen = [], Counter[str]()
    for kind, findings in found.items():
        for one in findings:
            said = "\0".join([kind, one.text, one.why, one.new_text or "", *one.added_words])
            mark = hashlib.sha256(said.encode(errors="replace")).hexdigest()[:8]
            seen[mark] += 1
            ranked.append(Ranked(mark if seen[mark] == 1 else f"{mark}-{seen[mark]}", kind, one))
    return sorted(ranked, key=lambda one: _mildness(one.kind, one.finding))


def _mildness(kind: Kind, finding: Finding) -> int:
    """A rule that now says something else is worse than one that is gone, and a rewording is the least."""
    if kind == "changed":
        if finding.why in cues.CHANGES:
            return 0
        return 5 if finding.why == REWORDED else 4
    if kind == "added":
        return 2 if finding.why in (CONTRADICTION, EXCEPTION) else 6
    said = key(words(finding.text[:500]))
    is_binding = cues.NEGATION.search(said) or cues.FORCE.search(said) or any(map(str.isdigit, said))
    return 1 if is_binding else 3
